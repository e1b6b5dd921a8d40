"""From steps to lines of code: constants, and the branches of loops."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from curvesmith.generator.backends.load_store.steps import CONSTANT, Action, Step, Turns
from curvesmith.generator.backends.riscv.arithmetic import signed
from curvesmith.isa import riscv
from curvesmith.isa.riscv import SP, Instruction

_LONGEST_LOOP = riscv.BRANCH_REACH - 16  # without the instructions that count and branch


@dataclass(frozen=True, slots=True)
class Line:
    """An instruction, a label or a comment."""

    instruction: Instruction | None = None
    remark: str = ""
    size: int = 0
    label: str = ""
    loops: tuple[Turns, ...] = ()  # those that it runs in


def lay_out(steps: list[Step]) -> list[Line]:
    return _block(iter(steps), count(1), ())


def _block(steps: Iterator[Step], labels: Iterator[int], loops: tuple[Turns, ...]) -> list[Line]:
    """Up to the end of the innermost loop."""
    lines: list[Line] = []
    for step in steps:
        if step.action is Action.REPEAT:
            break
        if step.action is Action.LOOP:
            lines += _loop(step, steps, labels, loops)
        elif step.action is Action.NOTE:
            lines.append(Line(remark=step.remark))
        else:
            lines += [_line(instruction, loops, step.remark) for instruction in _instructions(step)]
    return lines


def _loop(
    opening: Step, steps: Iterator[Step], labels: Iterator[int], outer: tuple[Turns, ...]
) -> list[Line]:
    """Unlike `bnez`, these branches have one size, whatever the assembler and its flags."""
    assert opening.turns is not None
    inner, counter, start = (*outer, opening.turns), opening.results[:1], next(labels)
    body = _block(steps, labels, inner)
    is_near = sum(line.size for line in body) <= _LONGEST_LOOP
    may_be_skipped = opening.turns.at(1) == 0
    lines = [Line(label=str(start), remark=opening.remark), *body]
    lines.append(_line(Instruction("addi", counter * 2, (-1,)), inner))
    if is_near:
        lines.append(_line(Instruction("bgtz", counter, symbol=f"{start}b"), inner))
    if is_near and not may_be_skipped:
        return lines
    end = next(labels)
    leave = Instruction("blez", counter, symbol=f"{end}f")
    if is_near:
        return [_line(leave, outer), *lines, Line(label=str(end))]
    assert not may_be_skipped, "a loop that may be skipped is short"
    back = Instruction("j", symbol=f"{start}b")
    return [*lines, _line(leave, inner), _line(back, inner), Line(label=str(end))]


def _line(instruction: Instruction, loops: tuple[Turns, ...], remark: str = "") -> Line:
    instruction, size = riscv.encoded(instruction)
    return Line(instruction, remark, size, loops=loops)


def _instructions(step: Step) -> list[Instruction]:
    registers = (*step.results, *step.sources)
    if step.action is Action.RETURN:
        return []
    if step.action is Action.CALL:
        return [Instruction("call", symbol=step.symbol)]
    if step.mnemonic == CONSTANT:
        return _constant(step.results, step.immediates[0])
    if (step.mnemonic, step.sources, step.immediates) == ("addi", (SP,), (0,)):
        return [Instruction("mv", registers)]
    return [Instruction(step.mnemonic, registers, step.immediates, step.symbol)]


def _constant(result: tuple[int, ...], value: int) -> list[Instruction]:
    if signed(value) in riscv.IMMEDIATES:
        return [Instruction("li", result, (signed(value),))]
    high, low = divmod(value + 2048, 4096)
    upper = Instruction("lui", result, (high % 2**20,))
    return [upper] if low == 2048 else [upper, Instruction("addi", result * 2, (low - 2048,))]
