"""Vector operations as NEON instructions, which pair low halves with low, and high with high."""

from curvesmith.generator.backends.vector.steps import Line, Selection, Step
from curvesmith.generator.ir.vectors import HIGH, LOW, HalfProduct, Join, ShiftHalves
from curvesmith.generator.ir.words import Compute, Op, Opcode, Value
from curvesmith.isa.vectors import Instruction, Memory, Register

_LOGIC = {Opcode.XOR: "eor", Opcode.AND: "and"}
_PRODUCTS = {LOW: "pmull", HIGH: "pmull2"}
_ZIPS = {LOW: "zip1", HIGH: "zip2"}
_SCRATCH = "x9"


def select(selection: Selection, op: Op) -> None:
    [result] = op.defined()
    sources = tuple(
        selection.once("movi", (), 0) if operand == 0 else selection.value(operand)
        for operand in op.operands
    )
    match op:
        case ShiftHalves():
            step = Step("shl" if op.amount > 0 else "ushr", result, sources, (abs(op.amount),))
        case HalfProduct():
            half, sources = _paired(selection, sources, op.halves)
            step = Step(_PRODUCTS[half], result, sources)
        case Join() if op.halves == (HIGH, LOW):
            step = Step("ext", result, sources, (8,))
        case Join() if 0 in op.operands:  # either half of zero will do
            step = Step(_ZIPS[op.halves[op.operands[0] == 0]], result, sources)
        case Join():
            half, sources = _paired(selection, sources, op.halves)
            step = Step(_ZIPS[half], result, sources)
        case _:
            assert isinstance(op, Compute)
            step = Step(_LOGIC[op.opcode], result, sources)
    selection.steps.append(step)


def spread_bit(selection: Selection, mask: Value, argument: str) -> None:
    selection.steps += [
        Line(Instruction("and", (_SCRATCH, argument, 1))),
        Line(Instruction("neg", (_SCRATCH, _SCRATCH))),
        Step("dup", mask, (), (_SCRATCH,)),
    ]


def move(target: Register | Memory, source: Register | Memory) -> Instruction:
    if isinstance(target, Memory):
        return Instruction("str", (source, target))
    return Instruction("ldr" if isinstance(source, Memory) else "mov", (target, source))


def _paired(
    selection: Selection, sources: tuple[Value, ...], halves: tuple[int, int]
) -> tuple[int, tuple[Value, ...]]:
    """The same halves, both in one place: one source is turned round if need be."""
    first, second = sources
    if halves[0] == halves[1]:
        return halves[0], sources
    if ("ext", first, first) in selection.made:
        return halves[1], (selection.once("ext", (first, first), 8), second)
    return halves[0], (first, selection.once("ext", (second, second), 8))
