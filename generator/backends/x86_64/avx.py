"""Vector operations as AVX2 instructions, which have a target of their own, and two lanes."""

from dataclasses import replace

from curvesmith.generator.backends.vector.steps import Selection, Step
from curvesmith.generator.backends.x86_64 import selector
from curvesmith.generator.ir.folding import ones
from curvesmith.generator.ir.vectors import HALF, HIGH, LOW, HighLane, Join, Pack
from curvesmith.generator.ir.words import Compute, Op, Opcode, Value
from curvesmith.isa.vectors import Instruction, Memory, Register


def select(selection: Selection, op: Op) -> None:
    [result], start = op.defined(), len(selection.steps)
    if isinstance(op, HighLane):
        selection.steps.append(Step("vextracti128", result, tuple(op.used()), (HIGH,)))
    elif isinstance(op, Pack):
        selection.steps.append(_pack(result, tuple(op.used()), op.lanes))
    else:
        if isinstance(op, Join) and result in selection.wide and op.operands[1] == 0:
            op = _without_movq(op)
        selector.select(selection, op)
        _extend_from(selection, start)


def spread_bit(selection: Selection, mask: Value, argument: str) -> None:
    start = len(selection.steps)
    selector.spread_bit(selection, mask, argument)
    _extend_from(selection, start)


def move(target: Register | Memory, source: Register | Memory) -> Instruction:
    """The stack is not aligned for two lanes."""
    plain = selector.move(target, source)
    is_whole = plain.mnemonic != "movq" and Memory in (type(target), type(source))
    return replace(plain, mnemonic="vmovdqu" if is_whole else f"v{plain.mnemonic}")


def _without_movq(op: Join) -> Op:
    """That has no form for two lanes."""
    if op.halves[0] == HIGH:
        return op
    return Compute(op.results, (op.operands[0], ones(HALF)), Opcode.AND)


def _pack(result: Value, sources: tuple[Value, ...], lanes: tuple[int, int]) -> Step:
    if lanes == (LOW, LOW):
        return Step("vinserti128", result, sources, (HIGH,), takes_memory=True)
    if lanes == (LOW, HIGH):
        return Step("vpblendd", result, sources, (0xF0,), takes_memory=True)
    control = lanes[0] | 2 + lanes[1] << 4
    return Step("vperm2i128", result, sources, (control,), takes_memory=lanes[1] == HIGH)


def _extended(step: Step) -> Step:
    swapped = step.swapped and _extended(step.swapped)
    return replace(step, mnemonic=f"v{step.mnemonic}", is_tied=False, swapped=swapped)


def _extend_from(selection: Selection, start: int) -> None:
    added = selection.steps[start:]
    selection.steps[start:] = [_extended(s) if isinstance(s, Step) else s for s in added]
