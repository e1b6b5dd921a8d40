"""Vector registers for straight-line code, in one pass.

When none is free, the value whose next use is furthest away gives way. Constants and operands are
loaded again from where they are, and anything else goes to the stack.
"""

from collections import defaultdict, deque

from curvesmith.generator.backends.vector.core import Core
from curvesmith.generator.backends.vector.steps import Line, Selection, Step, Transfer
from curvesmith.generator.ir.words import Value
from curvesmith.isa.vectors import VECTOR_BYTES, Instruction, Memory, Register


def allocate(core: Core, selection: Selection) -> tuple[list[Line], int]:
    """The code, and the bytes of stack that it spills to."""
    allocator = _Allocator(core, selection)
    for step in selection.steps:
        if isinstance(step, Line):
            allocator.lines.append(step)
        elif isinstance(step, Transfer):
            allocator.transfer(step)
        else:
            allocator.compute(step)
    return allocator.lines, allocator.spilled


class _Allocator:
    def __init__(self, core: Core, selection: Selection) -> None:
        self.lines: list[Line] = []
        self.spilled = 0
        self._core = core
        self._free = set(core.registers)
        self._free_slots: list[Memory] = []
        self._held: dict[Value, Register] = {}
        self._homes = selection.addresses()
        self._uses: dict[Value, deque[int]] = defaultdict(deque)
        # By offset alone, since any element may be any other.
        self._first_stores: dict[int, int] = {}
        for time, step in enumerate(selection.steps):
            if isinstance(step, Step):
                for source in step.sources:
                    self._uses[source].append(time)
            elif isinstance(step, Transfer) and step.is_store:
                self._uses[step.value].append(time)
                self._first_stores.setdefault(step.memory.offset, time)

    def transfer(self, step: Transfer) -> None:
        value = step.value
        if step.is_store:
            self._move(step.memory, self._fetch(value, ()), value.name)
            self._release((value,))
            return
        self._held[value] = register = self._vacant(())
        self._move(register, step.memory, value.name)
        last_use = self._uses[value][-1]
        if last_use <= self._first_stores.get(step.memory.offset, last_use):
            self._homes[value] = step.memory

    def compute(self, step: Step) -> None:
        if step.swapped and self._awkwardness(step.swapped) < self._awkwardness(step):
            step = step.swapped
        sources = step.sources
        operands: list[Register | Memory] = [
            self._homes[source]
            if step.takes_memory and i == len(sources) - 1 and self._is_addressable(source)
            else self._fetch(source, sources)
            for i, source in enumerate(sources)
            if i or not step.is_tied
        ]
        if step.is_tied:
            target = self._expendable(sources[0], sources)
        self._release(sources)
        if not step.is_tied:
            target = self._vacant(())
        self._held[step.result] = target
        instruction = Instruction(step.mnemonic, (target, *operands, *step.rest))
        self.lines.append(Line(instruction, step.result.name))

    def _awkwardness(self, step: Step) -> int:
        """The moves and loads that a tied step of two sources needs."""
        first, second = step.sources
        is_ready = second in self._held or self._is_addressable(second)
        return (first not in self._held or not self._dies(first, step.sources)) + (not is_ready)

    def _is_addressable(self, value: Value) -> bool:
        return value not in self._held and self._homes[value].is_aligned

    def _dies(self, value: Value, sources: tuple[Value, ...]) -> bool:
        return len(self._uses[value]) == sources.count(value)

    def _expendable(self, value: Value, sources: tuple[Value, ...]) -> Register:
        """A register that holds the value, and may be overwritten."""
        if value in self._held and self._dies(value, sources):
            return self._held.pop(value)
        register = self._vacant(sources)
        self._move(register, self._held.get(value) or self._homes[value])
        return register

    def _fetch(self, value: Value, kept: tuple[Value, ...]) -> Register:
        if value not in self._held:
            self._held[value] = register = self._vacant(kept)
            self._move(register, self._homes[value], value.name)
        return self._held[value]

    def _vacant(self, kept: tuple[Value, ...]) -> Register:
        if self._free:
            self._free.remove(number := min(self._free))
            return Register(number)
        victim = max((v for v in self._held if v not in kept), key=lambda v: self._uses[v][0])
        register = self._held.pop(victim)
        if victim not in self._homes:
            self._homes[victim] = slot = self._slot()
            self._move(slot, register, f"spill {victim.name}".strip())
        return register

    def _slot(self) -> Memory:
        if self._free_slots:
            return self._free_slots.pop()
        self.spilled += VECTOR_BYTES
        return Memory(self._core.stack_pointer, self.spilled - VECTOR_BYTES, is_aligned=True)

    def _release(self, sources: tuple[Value, ...]) -> None:
        for value in sources:
            self._uses[value].popleft()
            if self._uses[value]:
                continue
            if register := self._held.pop(value, None):
                self._free.add(register.number)
            if (home := self._homes.get(value)) and home.base == self._core.stack_pointer:
                self._free_slots.append(home)

    def _move(self, target: Register | Memory, source: Register | Memory, remark: str = "") -> None:
        self.lines.append(Line(self._core.move(target, source), remark))
