"""Vector registers for straight-line code, in one pass.

When none is free, the value whose next use is furthest away gives way. Constants and operands are
loaded again from where they are, and anything else goes to the stack.
"""

from collections import defaultdict, deque
from dataclasses import replace

from curvesmith.generator.backends.vector.core import Core
from curvesmith.generator.backends.vector.steps import Carry, Line, Selection, Step, Transfer
from curvesmith.generator.ir.words import Value
from curvesmith.isa.vectors import Instruction, Memory, Register


def allocate(core: Core, selection: Selection) -> tuple[list[Line], int]:
    """The code, and the bytes of stack that it spills to."""
    allocator = _Allocator(core, selection)
    for step in selection.steps:
        start = len(allocator.lines)
        if isinstance(step, Line):
            allocator.lines.append(step)
        elif isinstance(step, Transfer):
            allocator.transfer(step)
        elif isinstance(step, Carry):
            allocator.carry(step)
        else:
            allocator.compute(step)
        if (turns := allocator.turns) > 1:
            allocator.lines[start:] = [replace(n, times=turns) for n in allocator.lines[start:]]
    return allocator.lines, allocator.spilled


class _Allocator:
    def __init__(self, core: Core, selection: Selection) -> None:
        self.lines: list[Line] = []
        self.spilled, self.turns = 0, 1
        self._core, self._selection = core, selection
        self._wide = selection.wide | set(selection.constants.values() if selection.wide else ())
        self._free = set(core.registers)
        self._free_slots: list[Memory] = []
        self._held: dict[Value, Register] = {}
        self._homes = selection.addresses()
        self._uses: dict[Value, deque[int]] = defaultdict(deque)
        self._first_stores: dict[object, int] = {}
        for time, step in enumerate(selection.steps):
            if isinstance(step, Step | Carry):
                for source in step.sources:
                    self._uses[source].append(time)
            elif isinstance(step, Transfer) and step.is_store:
                self._uses[step.value].append(time)
                self._first_stores.setdefault(self._cell(step.memory), time)

    def transfer(self, step: Transfer) -> None:
        value = step.value
        if step.is_store:
            self.lines.append(
                Line(self._core.move(step.memory, self._fetch(value, ())), value.name)
            )
            self._free_slots += self._release((value,))
            return
        last_use = self._uses[value][-1]
        if last_use <= self._first_stores.get(self._cell(step.memory), last_use):
            self._homes[value] = step.memory
        else:
            self._held[value] = register = self._vacant(())
            self._move(register, step.memory, value)

    def carry(self, step: Carry) -> None:
        """Within a loop each result replaces its first source, so nothing has to move back."""
        for value, source in zip(step.values, step.sources, strict=True):
            register = self._expendable(source, (source,))
            self._release((source,))
            self._held[value] = register
            if not self._uses[value]:
                self._free.add(self._held.pop(value).number)
        self.turns = step.turns

    def _cell(self, memory: Memory) -> object:
        return memory if self._selection.is_fused else memory.offset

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
        is_in_place = step.is_tied or (self.turns > 1 and self._dies(sources[0], sources))
        if is_in_place:
            target = self._expendable(sources[0], sources)
        slots = self._release(sources)
        if not is_in_place:
            target = self._vacant(())
        self._free_slots += slots  # only now, or that spill could overwrite an operand
        self._held[step.result] = target
        is_wide = step.result in self._wide
        instruction = Instruction(step.mnemonic, (target, *operands, *step.rest), is_wide)
        self.lines.append(Line(instruction, step.result.name))

    def _awkwardness(self, step: Step) -> int:
        """The moves and loads that a step of two sources needs."""
        first, second = step.sources
        is_ready = second in self._held or self._is_addressable(second)
        is_copied = step.is_tied and not self._dies(first, step.sources)
        return (first not in self._held or is_copied) + (not is_ready)

    def _is_addressable(self, value: Value) -> bool:
        if value in self._held or (home := self._homes[value]).is_half:
            return False
        return home.is_aligned or self._core.takes_any_address

    def _dies(self, value: Value, sources: tuple[Value, ...]) -> bool:
        return len(self._uses[value]) == sources.count(value)

    def _expendable(self, value: Value, sources: tuple[Value, ...]) -> Register:
        """A register that holds the value, and may be overwritten."""
        if value in self._held and self._dies(value, sources):
            return self._held.pop(value)
        register = self._vacant(sources)
        self._move(register, self._held.get(value) or self._homes[value], value, "")
        return register

    def _fetch(self, value: Value, kept: tuple[Value, ...]) -> Register:
        if value not in self._held:
            self._held[value] = register = self._vacant(kept)
            self._move(register, self._homes[value], value)
        return self._held[value]

    def _vacant(self, kept: tuple[Value, ...]) -> Register:
        if self._free:
            self._free.remove(number := min(self._free))
            return Register(number)
        victim = max((v for v in self._held if v not in kept), key=lambda v: self._uses[v][0])
        register = self._held.pop(victim)
        if victim not in self._homes:
            self._homes[victim] = slot = self._slot()
            self._move(slot, register, victim, f"spill {victim.name}".strip())
        return register

    def _slot(self) -> Memory:
        if self._free_slots:
            return self._free_slots.pop()
        slot = Memory(self._core.stack_pointer, self.spilled, is_aligned=True)
        self.spilled += self._selection.register_bytes
        return slot

    def _release(self, sources: tuple[Value, ...]) -> list[Memory]:
        """Gives the slots of the stack that are no longer needed."""
        slots = []
        for value in sources:
            self._uses[value].popleft()
            if self._uses[value]:
                continue
            if register := self._held.pop(value, None):
                self._free.add(register.number)
            if (home := self._homes.get(value)) and home.base == self._core.stack_pointer:
                slots.append(home)
        return slots

    def _move(
        self, to: Register | Memory, source: Register | Memory, of: Value, remark: str | None = None
    ) -> None:
        move = replace(self._core.move(to, source), is_wide=of in self._wide)
        self.lines.append(Line(move, of.name if remark is None else remark))
