"""The passes for vector kernels, in order, and the file that they make."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache

from curvesmith.generator.backends.backend import Cost, aliasing, heading, render, wrap
from curvesmith.generator.backends.c import CBackend
from curvesmith.generator.backends.vector import allocator, interleaving, selector
from curvesmith.generator.backends.vector.core import Core
from curvesmith.generator.backends.vector.steps import Line, Selection, Step
from curvesmith.generator.ir.folding import ones
from curvesmith.generator.ir.routines import Names
from curvesmith.generator.ir.vectors import HALF, VECTOR
from curvesmith.generator.ir.words import Function, Value
from curvesmith.generator.passes import dead_code, scheduler
from curvesmith.generator.program import Program
from curvesmith.isa.vectors import VECTOR_BYTES
from curvesmith.model import Target

_REMARK_COLUMN = 48
_FOR_A_TURN = 4  # the registers that the body of a loop needs for itself


@dataclass(frozen=True)
class Assembled:
    lines: list[Line]
    constants: list[int]  # one for each lane
    alignment: int  # of those
    cost: Cost


class VectorBackend(CBackend):
    """Takes the kernels on vectors, and leaves those on words to the C printer."""

    writes_assembly = True

    def __init__(self, core: Core, target: Target, names: Names, may_multiply: bool) -> None:
        super().__init__(target, HALF, may_multiply)
        self.machine = replace(
            self.machine,
            vector_product=core.product_work,
            lanes=core.lanes,
            crosses_halves=core.crosses_halves,
        )
        if core.loop:
            held = len(core.registers) - _FOR_A_TURN
            self.machine = replace(self.machine, looped_vectors=held, has_quarters=True)
        self._core, self._names = core, names
        self.assemble = cache(self._assemble)

    def takes(self, function: Function) -> bool:
        return function.word == VECTOR

    def cost(self, function: Function) -> Cost:
        return self.assemble(function).cost if self.takes(function) else super().cost(function)

    def _assemble(self, function: Function) -> Assembled:
        core, table = self._core, self._table(function)
        body = dead_code.remove_dead_code(function.body)
        if function.is_fused:
            body = interleaving.interleave(body, len(core.registers))
        else:
            body = scheduler.schedule(body)
        selection = selector.select(core, function, body, table)
        lines, spilled = allocator.allocate(core, selection)
        frame = core.frame(spilled, table if selection.constants else None)
        closing = [*(core.after_lanes if selection.wide else ()), *frame.closing]
        lines = [*map(Line, frame.opening), *lines, *map(Line, closing)]
        lanes = range(selection.register_bytes // VECTOR_BYTES)
        constants = [*selection.rows, *(n for n in selection.constants for _ in lanes)]

        code = [line.instruction for line in lines if line.instruction]
        runs = ((line.instruction.mnemonic, line.times) for line in lines if line.instruction)
        issue = sum(times * core.timing(mnemonic).throughput for mnemonic, times in runs)
        flash = core.size(code) + VECTOR_BYTES * len(constants)
        cost = Cost(round(max(issue, self._longest_chain(selection))), flash, frame.stack)
        return Assembled(lines, constants, selection.register_bytes, cost)

    def _longest_chain(self, selection: Selection) -> int:
        ready: dict[Value, int] = {}
        for step in selection.steps:
            if isinstance(step, Step):
                start = max((ready.get(source, 0) for source in step.sources), default=0)
                ready[step.result] = start + self._core.timing(step.mnemonic).latency
        return max(ready.values(), default=0)

    def assembly(self, program: Program, context: Mapping[str, object]) -> str:
        functions = [
            {
                "symbol": self._names.symbol(function.name),
                "is_hidden": function.name not in program.exported,
                "comment": self._comment(function),
                "lines": [
                    text for line in self.assemble(function).lines for text in self._print(line)
                ],
                "table": self._table(function),
                "alignment": self.assemble(function).alignment,
                "constants": [
                    f"{constant & ones(HALF):#018x}, {constant >> HALF:#018x}"
                    for constant in self.assemble(function).constants
                ],
            }
            for function in program.functions.values()
            if self.takes(function)
        ]
        if not functions:
            return super().assembly(program, context)
        contents = {"core": self._core, "functions": functions}
        return render("vector", "assembly.S.j2", {**context, **contents})

    def _table(self, function: Function) -> str:
        return self._names.symbol(f"{function.name}_constants")

    def _print(self, line: Line) -> list[str]:
        if line.label:
            return [f"{line.label}:"]
        if not line.instruction:
            return ["", f"    // {line.remark}"]
        text = f"    {self._core.spell(line.instruction)}".rstrip()
        return [f"{text:<{_REMARK_COLUMN - 1}} // {line.remark}" if line.remark else text]

    def _comment(self, function: Function) -> list[str]:
        names = [a.name for a in function.arrays] + [value.name for value in function.scalars]
        places = (f"{name} in {self._core.arguments[i]}" for i, name in enumerate(names))
        cost = self.cost(function)
        return wrap(
            *heading(self._names.symbol(function.name), function),
            f"{function.method} {aliasing(function)}".strip(),
            f"{', '.join(places)}. Code and constants: {cost.flash} bytes. "
            f"Stack: {cost.stack} bytes.",
        )
