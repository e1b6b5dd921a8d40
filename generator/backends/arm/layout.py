"""From steps to lines of known size, with every branch and literal within reach.

Where one would not be, the code jumps over an island. That holds the literals so far, and in
Thumb-1 a stepping stone for the way back of each open loop.
"""

from dataclasses import dataclass, replace
from itertools import count

from curvesmith.generator.backends.arm.core import core_of
from curvesmith.generator.backends.arm.steps import Line
from curvesmith.generator.backends.load_store.steps import CONSTANT, Action, Step
from curvesmith.isa import arm
from curvesmith.isa.arm import SP, WORD_MASK, Instruction

# More than one step, with a new literal and the branches of an island, can add.
_MARGIN = 40
_ALIGNMENT = 4
_IN_CHAINS = (*arm.SETS_CARRY, CONSTANT, "mov", "ldr", "ldrd", "ldm", "ldm!", "str", "stm!")


@dataclass
class _Loop:
    label: int  # of its start, or of the last stepping stone
    position: int
    exit: int | None


def lay_out(steps: list[Step], isa: str, opcode_bytes: dict[str, int]) -> list[Line]:
    layout = _Layout(isa, opcode_bytes)
    core, in_chain = core_of(isa), [False]
    for step in reversed(steps):
        in_chain.append(core.needs_carry(step, in_chain[-1]))
    for step, keeps_carry in zip(steps, in_chain[-2::-1], strict=True):
        layout.add(step, keeps_carry)
    layout.finish()
    return layout.lines


def _constant(isa: str, register: int, value: int, keeps_carry: bool) -> list[Instruction]:
    result = (register,)
    if value < 256 or arm.is_immediate(isa, value):
        return [Instruction("mov", result, (value,))]
    if arm.is_immediate(isa, value ^ WORD_MASK):
        return [Instruction("mvn", result, (value ^ WORD_MASK,))]
    if isa == "thumb2":
        halves = [Instruction("movw", result, (value & 0xFFFF,))]
        return halves + [Instruction("movt", result, (value >> 16,))] * (value > 0xFFFF)
    if isa == "thumb1" and arm.is_shifted_byte(value) and not keeps_carry:
        shift = value.bit_length() - 8
        byte = Instruction("mov", result, (value >> shift,))
        return [byte, Instruction("lsl", (register, register), (shift,))]
    return [Instruction("ldr", result, symbol=f"={value:#010x}")]


class _Layout:
    def __init__(self, isa: str, opcode_bytes: dict[str, int]) -> None:
        self.lines: list[Line] = []
        self._isa, self._opcode_bytes = isa, opcode_bytes
        self._position = 0
        self._labels = count(1)
        self._loops: list[_Loop] = []
        self._literals: dict[str, int] = {}  # with the position of the first use

    def add(self, step: Step, keeps_carry: bool) -> None:
        """`keeps_carry` says that a later step takes the carry flag."""
        assert not keeps_carry or step.mnemonic in _IN_CHAINS or SP in step.sources, step
        if self._needs_island():
            self._island()
        registers = (*step.results, *step.sources[2 * (step.mnemonic in arm.ACCUMULATING) :])
        if step.action is Action.NOTE:
            self._line(Line(remark=step.remark))
        elif step.action is Action.LOOP:
            self._open(step)
        elif step.action is Action.REPEAT:
            self._close(step.sources[0])
        elif step.action is Action.CALL:
            self._emit(Instruction("bl", symbol=step.symbol))
        elif step.spelled is not None:
            instruction = Instruction(step.mnemonic, tuple(registers[i] for i in step.spelled))
            self._line(Line(instruction, size=self._opcode_bytes[step.mnemonic], is_added=True))
        elif step.mnemonic == CONSTANT:
            for instruction in _constant(
                self._isa, step.results[0], step.immediates[0], keeps_carry
            ):
                self._emit(instruction)
        elif step.action is not Action.RETURN:
            parts = registers, step.immediates, step.shift, step.symbol
            self._emit(Instruction(step.mnemonic, *parts), step.remark)

    def finish(self) -> None:
        self._pool()
        if padding := -self._position % _ALIGNMENT:
            self._line(Line(directive=f".balign {_ALIGNMENT}", size=padding))

    def _open(self, step: Step) -> None:
        assert step.turns is not None
        label, exit_label = next(self._labels), None
        if step.turns.at(1) == 0:
            exit_label = next(self._labels)
            self._emit(Instruction("cmp", step.results[:1], (0,)))
            self._emit(Instruction("beq", symbol=f"{exit_label}f"))
        self._line(Line(label=str(label), remark=step.remark, opens=step.turns))
        self._loops.append(_Loop(label, self._position, exit_label))

    def _close(self, counter: int) -> None:
        loop = self._loops.pop()
        self._emit(Instruction("subs", (counter, counter), (1,)))
        back = f"{loop.label}b"
        is_near = self._position + 4 - loop.position <= arm.NARROW_CONDITIONAL_REACH
        assert is_near or loop.exit is None, "a loop that may be skipped is short"
        if is_near or self._isa != "thumb1":
            mnemonic = "bne" if is_near or self._isa == "arm" else "bne.w"
            self._emit(Instruction(mnemonic, symbol=back))
        else:
            loop.exit = next(self._labels)
            self._emit(Instruction("beq", symbol=f"{loop.exit}f"))
            self._emit(Instruction("b", symbol=back))
        self.lines[-1] = replace(self.lines[-1], closes=True)
        if loop.exit:
            self._line(Line(label=str(loop.exit)))

    def _needs_island(self) -> bool:
        end = self._position + 4 * len(self._literals) + _MARGIN
        if end - next(iter(self._literals.values()), end) > arm.LITERAL_REACH[self._isa]:
            return True
        return self._isa == "thumb1" and any(
            end - loop.position > arm.NARROW_BRANCH_REACH for loop in self._loops
        )

    def _island(self) -> None:
        beyond = next(self._labels)
        self._emit(Instruction("b", symbol=f"{beyond}f"))
        self._pool()
        for loop in self._loops if self._isa == "thumb1" else ():
            back, loop.label, loop.position = loop.label, next(self._labels), self._position
            self._line(Line(label=str(loop.label)))
            self._emit(Instruction("b", symbol=f"{back}b"), "on the way back to the loop")
        self._line(Line(label=str(beyond)))

    def _pool(self) -> None:
        if self._literals:
            size = -self._position % _ALIGNMENT + 4 * len(self._literals)
            self._line(Line(directive=".ltorg", size=size))
            self._literals = {}

    def _emit(self, instruction: Instruction, remark: str = "") -> None:
        if instruction.symbol.startswith("="):
            self._literals.setdefault(instruction.symbol, self._position)
        instruction, size = arm.encoded(self._isa, instruction)
        self._line(Line(instruction, remark, size))

    def _line(self, line: Line) -> None:
        self.lines.append(line)
        self._position += line.size
