"""Spells out the operations on numbers as products of bytes and carry chains.

It comes before the scheduler, which can then load and store a long number a piece at a time.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

from curvesmith.generator.backends.avr import products, shift_add
from curvesmith.generator.backends.avr.chains import Bytes, Product
from curvesmith.generator.ir.numbers import Number
from curvesmith.generator.ir.words import (
    Add,
    Compute,
    Loop,
    MultiplyAdd,
    OnNumbers,
    Op,
    Opcode,
    Operand,
    Subtract,
    Value,
)

_PRODUCT_CYCLES = 3  # with the move that most need


def lower(block: list[Op], may_multiply: bool) -> list[Op]:
    """It leaves dead code behind."""
    lowered: list[Op] = []
    for op in block:
        if isinstance(op, Loop):
            lowered.append(replace(op, body=lower(op.body, may_multiply)))
        elif isinstance(op, OnNumbers):
            ways = [_spell_out(op, way) for way in _ways(op, may_multiply)]
            lowered += min(ways, key=_cycles)
        else:
            lowered.append(op)
    return lowered


_Way = Callable[..., list[Operand]]  # takes the code, each number, and the length of the result


def _ways(op: OnNumbers, may_multiply: bool) -> list[_Way]:
    if isinstance(op, Add):
        return [lambda code, a, b, length: code.add(a.words, b.words, length)]
    if isinstance(op, Subtract):
        return [lambda code, a, b, length: code.subtract(a.words, b.words, length)]
    if not isinstance(op, MultiplyAdd):
        return [_subtract_modulo]
    ways: list[_Way] = [products.multiply_add] if may_multiply else []
    for position, factor in enumerate(op.numbers()[1:]):
        known = [byte for byte in factor if isinstance(byte, int)]
        if len(known) == len(factor):
            ways.append(partial(_by_constant, 1 - position, int.from_bytes(known, "little")))
    return ways or [shift_add.by_masks]


def _by_constant(
    other: int, factor: int, code: Bytes, c: Number, a: Number, b: Number, length: int
) -> list[Operand]:
    return shift_add.by_constant(code, c, (a, b)[other], factor, length)


def _subtract_modulo(code: Bytes, a: Number, b: Number, d: Number, length: int) -> list[Operand]:
    if not any(b.words):
        return code.add(a.words, (), length)
    padding = [0] * (length - len(a.words))
    difference, mask = code.compare([*a.words, *padding], b.words)
    masked = cache(partial(code.masked, mask=mask))
    return code.add(difference, map(masked, d.words), length)


def _spell_out(op: OnNumbers, way: _Way) -> list[Op]:
    code = Bytes()
    numbers = [
        Number(tuple(code.bounded(words, limit)), limit)
        for words, limit in zip(op.numbers(), op.limits, strict=True)
    ]
    wanted = {i: result for i, result in enumerate(op.results) if isinstance(result, Value)}
    outcome = way(code, *numbers, max(wanted) + 1)
    for position, result in reversed(wanted.items()):
        # The copy costs nothing. It follows at once, so that the byte can be stored at once.
        byte = outcome[position]
        made = (i for i, step in enumerate(code.ops) if byte and byte in step.results)
        code.ops.insert(next(made, -1) + 1, Compute((result,), (byte, 0), Opcode.RESIZE))
    return code.ops


def _cycles(ops: list[Op]) -> int:
    return sum(_PRODUCT_CYCLES if isinstance(op, Product) else len(op.results) for op in ops)
