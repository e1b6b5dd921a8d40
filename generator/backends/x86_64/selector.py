"""Vector operations as SSE instructions, most of which overwrite their first source."""

from dataclasses import replace

from curvesmith.generator.backends.vector.steps import Line, Selection, Step
from curvesmith.generator.ir.folding import ones
from curvesmith.generator.ir.vectors import (
    HALF,
    HIGH,
    LOW,
    QUARTER,
    Fill,
    HalfProduct,
    Join,
    ShiftHalves,
    Signs,
    Spread,
)
from curvesmith.generator.ir.words import Compute, Op, Opcode, Value
from curvesmith.isa.vectors import Instruction, Memory, Register
from curvesmith.isa.x86_64 import LOW_BYTES, ROW_REGISTER

_LOGIC = {Opcode.XOR: "pxor", Opcode.AND: "pand"}
_DOUBLE_WORDS = {LOW: 0x4, HIGH: 0xE}  # of each half, as pshufd selects them


def select(selection: Selection, op: Op) -> None:
    [result] = op.defined()
    if isinstance(op, Join):
        selection.steps.append(_join(selection, result, op))
        return
    if isinstance(op, Fill):
        low, argument = replace(result), LOW_BYTES[selection.arguments[op.operands[0]]]
        selection.steps += [
            Line(Instruction("movzbl", ("eax", argument))),
            Step("movd", low, (), ("eax",)),
            Step("pshufd", result, (low,), (0,)),
        ]
        return
    sources = tuple(map(selection.value, op.operands))
    match op:
        case ShiftHalves():
            mnemonic = "psllq" if op.amount > 0 else "psrlq"
            step = Step(mnemonic, result, sources, (abs(op.amount),), is_tied=True)
        case Signs():
            step = Step("psrad", result, sources, (QUARTER - 1,), is_tied=True)
        case Spread():
            step = Step("pshufd", result, sources, (op.quarter * 0x55,), takes_memory=True)
        case HalfProduct(halves=(first, second)):
            step = replace(
                _binary("pclmulqdq", result, sources, first | second << 4),
                swapped=_binary("pclmulqdq", result, sources[::-1], second | first << 4),
            )
        case _:
            assert isinstance(op, Compute)
            step = _binary(_LOGIC[op.opcode], result, sources)
            step = replace(step, swapped=replace(step, sources=sources[::-1]))
    selection.steps.append(step)


def spread_bit(selection: Selection, mask: Value, argument: str) -> None:
    low = replace(mask, name="")
    selection.steps += [
        Line(Instruction("movzbl", ("eax", LOW_BYTES[argument]))),
        Line(Instruction("negq", ("rax",))),
        Step("movq", low, (), ("rax",)),
        _binary("punpcklqdq", mask, (low, low)),
    ]


def loop(table: Memory, row_bytes: int, turns: int) -> tuple[list[Line], list[Line]]:
    opening = [Instruction("leaq", (ROW_REGISTER, table)), Instruction("movl", ("ecx", turns))]
    closing = [
        Instruction("addq", (ROW_REGISTER, row_bytes)),
        Instruction("decl", ("ecx",)),
        Instruction("jnz", ("1b",)),
    ]
    return [*map(Line, opening), Line(None, label="1")], [*map(Line, closing)]


def move(target: Register | Memory, source: Register | Memory) -> Instruction:
    mnemonic = "movdqa"
    for operand in (target, source):
        if isinstance(operand, Memory) and not operand.is_aligned:
            mnemonic = "movq" if operand.is_half else "movdqu"
    return Instruction(mnemonic, (target, source))


def _join(selection: Selection, result: Value, op: Join) -> Step:
    (low, high), (first, second) = op.operands, op.halves
    if high == 0:
        if first == LOW:
            return Step("movq", result, (selection.value(low),))
        return Step("psrldq", result, (selection.value(low),), (8,), is_tied=True)
    if low == 0:
        if second == LOW:
            return Step("pslldq", result, (selection.value(high),), (8,), is_tied=True)
        return _binary("pand", result, tuple(map(selection.value, (high, ones(HALF) << HALF))))
    sources = tuple(map(selection.value, op.operands))
    if low is high:
        order = _DOUBLE_WORDS[first] | _DOUBLE_WORDS[second] << 4
        return Step("pshufd", result, sources[:1], (order,), takes_memory=True)
    if first == second:
        return _binary("punpckhqdq" if first == HIGH else "punpcklqdq", result, sources)
    if first == HIGH:
        return _binary("palignr", result, sources[::-1], 8)
    return _binary("pblendw", result, sources, 0xF0)


def _binary(mnemonic: str, result: Value, sources: tuple[Value, ...], *immediates: int) -> Step:
    return Step(mnemonic, result, sources, immediates, is_tied=True, takes_memory=True)
