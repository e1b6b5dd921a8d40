"""The instructions of the steps that touch no pointer register."""

from curvesmith.generator.backends.avr.steps import (
    RESULT_REGISTER,
    Action,
    Added,
    Instruction,
    Step,
    note,
    op,
)
from curvesmith.generator.extensions.macros import mnemonic
from curvesmith.generator.extensions.recognise import Match


def expand(step: Step) -> list[Instruction]:
    results, sources = step.results, step.sources
    match step.action:
        case Action.ALU if step.number is not None:
            return [op(step.text, *sources, f"0x{step.number:02x}")]
        case Action.ALU:
            return [op(step.text, *sources)]
        case Action.CHAIN:
            return _chain(sources, step.number or 0)
        case Action.SUM:
            return _sum(step)
        case Action.MULTIPLY:
            product = [op("mul", *sources), *_chain((0, 1), step.number or 0)]
            return [*product, op("mov", results[0], 0), op("mov", results[1], 1)]
        case Action.ADDED if step.match:
            return [_added(step.match, sources, results)]
        case Action.COMPARE:
            return [op("cp", *sources[1:]), op("rol", *results)]
        case Action.POWER:
            return _power(sources[0], sources[1], is_reversed=step.number == -1)
        case Action.MOVE:
            return [op("mov", *results, *sources)]
        case Action.CONSTANT if step.number:
            return [op("ldi", *results, f"0x{step.number:02x}")]
        case Action.CONSTANT:
            return [op("clr", *results)]
        case Action.RETURN:
            return [op("mov", RESULT_REGISTER, *sources)]
        case Action.NOTE:
            return [note(step.text)]
    raise AssertionError(f"{step.action} needs addressing")


def _sum(step: Step) -> list[Instruction]:
    lines = []
    for link, register in zip(step.links, step.results, strict=False):
        if link.constant is not None:
            lines.append(op(link.mnemonic, register, f"0x{link.constant:02x}"))
        elif link.other is not None:
            lines.append(op(link.mnemonic, register, step.sources[link.other]))
        else:
            lines.append(op(link.mnemonic, register))
    masks = step.results[step.tied :]
    return [*lines, *(op("sbc", mask, mask, remark="the carry as a mask") for mask in masks)]


def _added(match: Match, sources: tuple[int, ...], results: tuple[int, ...]) -> Instruction:
    """An operand that plays no part is given any register."""
    placed = dict(zip((*match.inputs, *match.written), (*sources, *results), strict=True))
    opcode = match.opcode
    operands = tuple(placed.get(o.letter, o.registers[0]) for o in opcode.operands)
    return Instruction(mnemonic(opcode), operands, added=Added(opcode.cycles, results))


def _power(one: int, exponent: int, *, is_reversed: bool) -> list[Instruction]:
    """Skipping one of these instructions takes as long as running it."""
    skip = "sbrs" if is_reversed else "sbrc"
    remark = "2^(7 - shift)" if is_reversed else "2^shift"
    return [
        *(op(skip, exponent, "1"), op("ldi", one, "0x04")),
        *(op(skip, exponent, "0"), op("lsl", one)),
        *(op(skip, exponent, "2"), op("swap", one, remark=f"a product with {remark} is a shift")),
    ]


def _chain(registers: tuple[int, ...], distance: int) -> list[Instruction]:
    first, others = ("lsl", "rol") if distance > 0 else ("lsr", "ror")
    leader, *followers = registers if distance > 0 else registers[::-1]
    return [op(first, leader), *(op(others, register) for register in followers)] * abs(distance)
