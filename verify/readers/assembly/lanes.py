"""Operations on words and on the lanes of vectors that several instruction sets have."""

from collections.abc import Callable

from curvesmith.verify.symbolic import terms
from curvesmith.verify.symbolic.terms import Term

Binary = Callable[[Term, Term], Term]
Shift = Callable[[Term, int], Term]


def lane(a: Term, width: int, index: int) -> Term:
    return terms.extract(a, width * index, width)


def inserted(a: Term, low: int, value: Term) -> Term:
    """`a` with the value in place of its bits from `low` up."""
    end = low + value.width
    below = [terms.extract(a, 0, low)] if low else []
    above = [terms.extract(a, end, a.width - end)] if end < a.width else []
    return terms.concat([*below, value, *above])


def lanewise(operation: Callable[..., Term], width: int, *vectors: Term) -> Term:
    return terms.concat(map(operation, *(terms.pieces(vector, width) for vector in vectors)))


def repeated(value: Term, width: int) -> Term:
    return terms.concat([value] * (width // value.width))


def interleaved(half: int, width: int, a: Term, b: Term) -> Term:
    """The lanes of the low (0) or the high (1) halves, in turn."""
    first, second = (terms.pieces(lane(x, x.width // 2, half), width) for x in (a, b))
    return terms.concat(part for pair in zip(first, second, strict=True) for part in pair)


def reversed_lanes(width: int, a: Term) -> Term:
    return terms.concat(terms.pieces(a, width)[::-1])


def equal_mask(a: Term, b: Term) -> Term:
    return repeated(terms.equal(a, b), a.width)


def and_not(a: Term, b: Term) -> Term:
    return terms.and_(a, terms.invert(b))


def shift_signed(a: Term, count: int) -> Term:
    return terms.shift_right(a, count, signed=True)


def rotate_right(a: Term, count: int) -> Term:
    return terms.extract(terms.concat([a, a]), count % a.width, a.width)


def carrying_sum(subtracts: bool, a: Term, b: Term, carry: Term) -> tuple[Term, Term, Term]:
    """a + b + carry or a - b - carry, its carry or borrow, and whether it overflows if signed."""
    step, top = terms.sub if subtracts else terms.add, a.width - 1

    def total(width: int) -> Term:
        pair = terms.const(0, width)
        if not (subtracts and terms.same(a, b)):
            pair = step(terms.resize(a, width), terms.resize(b, width))
        return step(pair, terms.resize(carry, width))

    result, out = total(a.width), terms.bit(total(a.width + 1), a.width)
    return result, out, terms.xor(terms.bit(terms.xor(terms.xor(a, b), result), top), out)
