"""Bit-vector expressions, shared as a graph.

The constructors fold constants, so running code on known inputs is ordinary interpretation.
"""

import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import reduce
from typing import Any

from curvesmith.verify.reference import AnyField, Field, OptimalField

# What a term can depend on.
DATA = 1
PLACEMENT = 2  # where the linker or the caller put an object


class Op(Enum):
    CONST = auto()
    VAR = auto()
    XOR = auto()
    AND = auto()
    OR = auto()
    ADD = auto()
    SUB = auto()
    MUL = auto()
    CLMUL = auto()
    EXTRACT = auto()
    CONCAT = auto()
    EQUAL = auto()
    BELOW = auto()
    CHOOSE = auto()
    LOOKUP = auto()
    FIELD_ADD = auto()
    FIELD_SUB = auto()
    FIELD_MUL = auto()
    FIELD_INV = auto()
    FIELD_BASE = auto()
    FROBENIUS = auto()
    APPLY = auto()


FIELD_OPS = (Op.FIELD_ADD, Op.FIELD_SUB, Op.FIELD_MUL, Op.FIELD_INV, Op.FIELD_BASE, Op.FROBENIUS)


@dataclass(frozen=True, eq=False)
class Opaque:
    """A function of which Z3 is told nothing. Those of one name must be one function."""

    name: str
    width: int
    evaluate: Callable[..., int]


class Term:
    """`ones` has a bit for each position that can be 1; for a constant it is the value."""

    __slots__ = ("args", "depends", "detail", "ones", "op", "width")

    def __init__(
        self, op: Op, width: int, ones: int, args: tuple["Term", ...] = (), detail: Any = None
    ) -> None:
        self.op = op
        self.width = width
        self.ones = ones
        self.args = args
        self.detail = detail  # a variable's name, an extract's lowest bit, a field, or an Opaque
        depends = 0
        for arg in args:
            depends |= arg.depends
        self.depends: int = depends

    @property
    def known(self) -> int | None:
        return self.ones if self.op is Op.CONST else None


def mask(width: int) -> int:
    return (1 << width) - 1


def const(value: int, width: int) -> Term:
    return Term(Op.CONST, width, value & ((1 << width) - 1))


def var(name: str, width: int, depends: int = DATA) -> Term:
    term = Term(Op.VAR, width, mask(width), detail=name)
    term.depends = depends
    return term


TRUE, FALSE = const(1, 1), const(0, 1)


def _node(op: Op, width: int, ones: int, *args: Term, detail: Any = None) -> Term:
    return Term(op, width, ones, args, detail) if ones else const(0, width)


def same(a: Term, b: Term) -> bool:
    """Whether the two are equal on sight."""
    if a.op is Op.EXTRACT and b.op is Op.EXTRACT:
        return (a.args, a.detail, a.width) == (b.args, b.detail, b.width)
    return a is b or (a.op is Op.CONST and b.op is Op.CONST and a.ones == b.ones)


def xor(a: Term, b: Term) -> Term:
    if a is b:
        return const(0, a.width)
    if not a.ones or not b.ones:
        return a if a.ones else b
    if a.op is Op.CONST and b.op is Op.CONST:
        return const(a.ones ^ b.ones, a.width)
    return Term(Op.XOR, a.width, a.ones | b.ones, (a, b))


def invert(a: Term) -> Term:
    return xor(a, const(-1, a.width))


def and_(a: Term, b: Term) -> Term:
    if a.op is Op.CONST:
        a, b = b, a
    if a.op is Op.CONST:
        return const(a.ones & b.ones, a.width)
    if a is b or (b.op is Op.CONST and not a.ones & ~b.ones):
        return a
    return _node(Op.AND, a.width, a.ones & b.ones, a, b)


def or_(a: Term, b: Term) -> Term:
    if not a.ones & b.ones:
        return xor(a, b)
    if a.op is Op.CONST and b.op is Op.CONST:
        return const(a.ones | b.ones, a.width)
    return a if a is b else Term(Op.OR, a.width, a.ones | b.ones, (a, b))


def _up_to(bound: int, width: int) -> int:
    return mask(min(bound.bit_length(), width))


def add(a: Term, b: Term) -> Term:
    if a.op is Op.CONST:
        a, b = b, a
    if a.op is Op.CONST:
        return const(a.ones + b.ones, a.width)
    if not b.ones:
        return a
    if b.op is Op.CONST and a.op is Op.ADD and a.args[1].op is Op.CONST:
        return add(a.args[0], add(a.args[1], b))
    return Term(Op.ADD, a.width, _up_to(a.ones + b.ones, a.width), (a, b))


def sub(a: Term, b: Term) -> Term:
    if b.op is Op.CONST:
        return add(a, const(-b.ones, a.width))
    if a.op is Op.ADD and a.args[0] is b:
        return a.args[1]
    return const(0, a.width) if a is b else Term(Op.SUB, a.width, mask(a.width), (a, b))


def mul(a: Term, b: Term) -> Term:
    if a.op is Op.CONST and b.op is Op.CONST:
        return const(a.ones * b.ones, a.width)
    return _node(Op.MUL, a.width, _up_to(a.ones * b.ones, a.width), a, b)


def extract(a: Term, low: int, width: int) -> Term:
    if width == a.width:
        return a
    ones = a.ones >> low & ((1 << width) - 1)
    if a.op is Op.CONST or not ones:
        return const(ones, width)
    if a.op is Op.EXTRACT:
        return extract(a.args[0], a.detail + low, width)
    if a.op is not Op.CONCAT:
        return Term(Op.EXTRACT, width, ones, (a,), low)
    kept = []
    for part in a.args:
        start, end = max(low, 0), min(low + width, part.width)
        if start < end:
            kept.append(extract(part, start, end - start))
        low -= part.width
    return concat(kept)


def concat(parts: Iterable[Term]) -> Term:
    """Join the parts, the least significant first."""
    joined: list[Term] = []
    ones = width = 0
    for part in parts:
        ones |= part.ones << width
        width += part.width
        for piece in part.args if part.op is Op.CONCAT else (part,):
            if joined and (merged := _merge(joined[-1], piece)):
                joined[-1] = merged
            else:
                joined.append(piece)
    return joined[0] if len(joined) == 1 else Term(Op.CONCAT, width, ones, tuple(joined))


def _merge(low: Term, high: Term) -> Term | None:
    if low.op is not high.op:
        return None
    if low.op is Op.CONST:
        return const(low.ones | high.ones << low.width, low.width + high.width)
    if (
        low.op is Op.EXTRACT
        and low.args[0] is high.args[0]
        and low.detail + low.width == high.detail
    ):
        return extract(low.args[0], low.detail, low.width + high.width)
    return None


def bit(a: Term, index: int) -> Term:
    return extract(a, index, 1)


def bits(a: Term) -> list[Term]:
    return [bit(a, index) for index in range(a.width)]


def pieces(a: Term, width: int) -> list[Term]:
    """The least significant comes first."""
    return [extract(a, low, width) for low in range(0, a.width, width)]


def resize(a: Term, width: int, signed: bool = False) -> Term:
    if width <= a.width:
        return extract(a, 0, width)
    if signed and a.ones >> a.width - 1:
        return concat([a, *[bit(a, a.width - 1)] * (width - a.width)])
    return const(a.ones, width) if a.op is Op.CONST else concat([a, const(0, width - a.width)])


def shift_left(a: Term, count: int) -> Term:
    if count == 0 or count >= a.width:
        return const(0, a.width) if count else a
    if a.op is Op.CONST:
        return const(a.ones << count, a.width)
    return concat([const(0, count), extract(a, 0, a.width - count)])


def shift_right(a: Term, count: int, signed: bool = False) -> Term:
    if count >= a.width and not signed:
        return const(0, a.width)
    if a.op is Op.CONST and not signed:
        return const(a.ones >> count, a.width)
    count = min(count, a.width - 1)
    return resize(extract(a, count, a.width - count), a.width, signed)


def shift_by(shift: Callable[[Term, int], Term], a: Term, count: Term) -> Term:
    """A shift by a count that need not be known."""
    if count.op is Op.CONST:
        return shift(a, count.ones)
    for index, digit in enumerate(bits(count)):
        a = choose(digit, shift(a, 1 << index), a)
    return a


def top_bit(a: Term) -> Term:
    """The index of the top set bit, and 0 for 0."""
    result = const(0, a.width)
    for index, digit in enumerate(bits(a)):
        result = choose(digit, const(index, a.width), result)
    return result


def carryless_mul(a: Term, b: Term) -> Term:
    """At twice the width."""
    shifted = [b.ones << i for i in range(a.width) if a.ones >> i & 1]
    if a.op is Op.CONST and b.op is Op.CONST:
        return const(reduce(operator.xor, shifted, 0), 2 * b.width)
    if same(a, b):  # the cross terms come in equal pairs
        return concat(digit for square in bits(a) for digit in (square, FALSE))
    return _node(Op.CLMUL, 2 * b.width, reduce(operator.or_, shifted, 0), a, b)


def equal(a: Term, b: Term) -> Term:
    if same(a, b):
        return TRUE
    if (a.op is Op.CONST and a.ones & ~b.ones) or (b.op is Op.CONST and b.ones & ~a.ones):
        return FALSE
    return Term(Op.EQUAL, 1, 1, (a, b))


def is_zero(a: Term) -> Term:
    return equal(a, const(0, a.width))


def below(a: Term, b: Term) -> Term:
    """Unsigned a < b."""
    if b.op is Op.CONST and a.ones < b.ones:
        return TRUE
    if a.op is Op.CONST and a.ones >= b.ones:
        return FALSE
    return Term(Op.BELOW, 1, 1, (a, b))


def choose(condition: Term, yes: Term, no: Term) -> Term:
    if condition.op is Op.CONST:
        return yes if condition.ones else no
    if same(yes, no):
        return yes
    return Term(Op.CHOOSE, yes.width, yes.ones | no.ones, (condition, yes, no))


def lookup(index: Term, entries: Sequence[Term]) -> Term:
    """One entry for each value of the index."""
    if index.op is Op.CONST:
        return entries[index.ones]
    ones = 0
    for entry in entries:
        ones |= entry.ones
    return _node(Op.LOOKUP, entries[0].width, ones, index, *entries)


def field_add(field: AnyField, a: Term, b: Term) -> Term:
    if isinstance(field, Field):
        return xor(a, b)
    if a.op is Op.CONST and b.op is Op.CONST:
        return const(field.add(a.ones, b.ones), a.width)
    return Term(Op.FIELD_ADD, a.width, mask(a.width), (a, b), field)


def field_sub(field: AnyField, a: Term, b: Term) -> Term:
    if isinstance(field, Field):
        return xor(a, b)
    if a.op is Op.CONST and b.op is Op.CONST:
        return const(field.sub(a.ones, b.ones), a.width)
    return Term(Op.FIELD_SUB, a.width, mask(a.width), (a, b), field)


def field_base(field: OptimalField, a: Term) -> Term:
    """The constant coefficient, as an element."""
    if a.op is Op.CONST:
        return const(field.coefficients(a.ones)[0], a.width)
    return Term(Op.FIELD_BASE, a.width, mask(a.width), (a,), field)


def frobenius(field: OptimalField, a: Term, times: Term) -> Term:
    """a^(p^times), where `times` is known."""
    if a.op is Op.CONST:
        return const(field.frobenius(a.ones, times.ones), a.width)
    return Term(Op.FROBENIUS, a.width, mask(a.width), (a, times), field)


def field_mul(field: AnyField, a: Term, b: Term) -> Term:
    if a.op is Op.CONST and b.op is Op.CONST:
        return const(field.mul(a.ones, b.ones), a.width)
    return Term(Op.FIELD_MUL, a.width, mask(a.width), (a, b), field)


def field_inv(field: AnyField, a: Term) -> Term:
    if a.op is Op.CONST:
        return const(field.inv(a.ones), a.width)
    return Term(Op.FIELD_INV, a.width, mask(a.width), (a,), field)


def apply(function: Opaque, *args: Term) -> Term:
    if all(arg.op is Op.CONST for arg in args):
        return const(function.evaluate(*(arg.ones for arg in args)), function.width)
    return Term(Op.APPLY, function.width, mask(function.width), args, function)
