"""Addressing without a frame: spills are pushed and popped, and Y stays on a table."""

from curvesmith.generator.backends.avr.layout import Layout
from curvesmith.generator.backends.avr.pointers import Pointers, spell
from curvesmith.generator.backends.avr.steps import Action, Step, Stream, Y, op
from curvesmith.generator.ir.routines import Names
from curvesmith.generator.ir.words import Array


class StackedPointers(Pointers):
    """The code is of use only if it `is_in_order`: each thing comes back once, the last first."""

    def __init__(self, layout: Layout, names: Names, table: Array, arrival: int) -> None:
        super().__init__(layout, names)
        self.code.append(op("movw", Y, arrival, remark=f"Y = {table.name}"))
        self.at = {Y: (Stream(table), 0)}
        self._stack: list[Stream | int | None] = []
        self._has_failed = False

    @property
    def is_in_order(self) -> bool:
        return not (self._has_failed or self._stack)

    def spill(self, step: Step) -> None:
        if step.action is Action.STORE:
            self._stack.append(step.number)
            self.code.append(op("push", *step.sources, remark="spill"))
        else:
            self._take_back(step.number)
            self.code.append(op("pop", *step.results, remark="reload"))

    def keep(self, stream: Stream, pair: int) -> None:
        self._stack.append(stream)
        self.code += [op("push", pair, remark=f"keep {spell(stream)}"), op("push", pair + 1)]

    def copy(self, pair: int, stream: Stream, remark: str) -> int:
        self._take_back(stream)
        self.code += [op("pop", pair + 1, remark=remark), op("pop", pair)]
        return 0

    def add(self, pair: int, stream: Stream, remark: str) -> int:
        self._has_failed |= not self.holds(Y, stream)
        self.code += [op("add", pair, Y), op("adc", pair + 1, Y + 1, remark=remark)]
        return 0

    def _take_back(self, what: Stream | int | None) -> None:
        self._has_failed |= not self._stack or self._stack.pop() != what
