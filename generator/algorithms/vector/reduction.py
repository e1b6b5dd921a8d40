"""Reduction in vectors by f = x^m + tail, in whichever way takes least work for this f."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from curvesmith.algebra import gf2
from curvesmith.generator.algorithms.reduce import gap_of, quotient_of, tail_of
from curvesmith.generator.algorithms.vector.products import halves, square
from curvesmith.generator.algorithms.vector.sums import Sum
from curvesmith.generator.ir.folding import ones
from curvesmith.generator.ir.vectors import (
    HALF,
    HIGH,
    LOW,
    VECTOR,
    Half,
    HalfProduct,
    VectorBuilder,
)
from curvesmith.generator.ir.words import Note, Operand
from curvesmith.generator.machine import Machine
from curvesmith.generator.passes.dead_code import remove_dead_code
from curvesmith.model import BinaryField

# Folding goes over a vector again for each gap between the two top terms of f that fits in it.
_MOST_ROUNDS = 8


class Reduction(NamedTuple):
    method: str
    run: Callable[[VectorBuilder, Sum, BinaryField], list[Operand]]


def squared(code: VectorBuilder, a: Sequence[Operand], field: BinaryField, times: int) -> Sum:
    """a^(2^times), not reduced. On the way it may be reduced only until it fits its words."""
    whole, modulus = square(code, a), before_squaring(code.machine, field)
    with code.without_notes():
        for _ in range(times - 1):
            whole = square(code, cheapest(code.machine, modulus).run(code, whole, modulus))
    return whole


@cache
def before_squaring(machine: Machine, field: BinaryField) -> BinaryField:
    """f, or the multiple of f by a power of x whose degree is a whole number of words."""
    if cheapest(machine, field).run is not _fold:
        return field  # the quotient is exact only for a product of two elements
    loose = replace(field, polynomial=field.polynomial << -field.degree % HALF)
    return min(loose, field, key=lambda f: _work(machine, f, cheapest(machine, f)))


def _work(machine: Machine, field: BinaryField, reduction: Reduction) -> int:
    code = VectorBuilder(machine, "trial", "")
    c = code.pointer("c", 2 * field.degree - 1, writable=True)
    code.store_all(c, reduction.run(code, Sum(code, code.load_all(c)), field))
    ops = (op for op in remove_dead_code(code.function.body) if not isinstance(op, Note))
    return sum(_product_work(code) if isinstance(op, HalfProduct) else 1 for op in ops)


@cache
def cheapest(machine: Machine, field: BinaryField) -> Reduction:
    by_quotient = Reduction("The quotient comes from the reciprocal of f.", _barrett)
    if min(VECTOR, field.degree) > _MOST_ROUNDS * gap_of(field):
        return by_quotient
    return min(
        Reduction("The high part is folded down.", _fold),
        by_quotient,
        key=partial(_work, machine, field),
    )


def _fold(code: VectorBuilder, c: Sum, field: BinaryField) -> list[Operand]:
    """Replaces x^m by the tail, from the top down, until no bit from m up can be set."""
    m, tail = field.degree, tail_of(field)
    while c.bits > m:
        index = (c.bits - 1) // VECTOR
        start = index * VECTOR
        code.note(f"fold x^{max(start, m)} .. x^{c.bits - 1}")
        vector = code.named(c.take(index), f"c{index}")
        if start >= m:
            _add_multiple(code, c, halves([vector]), tail << start - m)
            continue
        kept = m - start
        c.add(2 * index, code.and_(vector, ones(kept)))
        if kept <= HALF:
            _add_multiple(code, c, [Half(vector, HIGH)], tail << HALF - kept)
        if kept != HALF:
            excess = Half(code.shift_halves(vector, -(kept % HALF)), kept // HALF)
            _add_multiple(code, c, [excess], tail)
    code.note("gather the result")
    return c.take_all(code.machine.words(m))


def _barrett(code: VectorBuilder, c: Sum, field: BinaryField) -> list[Operand]:
    """c - q f. Polynomials have no carries, so the quotient q is exact."""
    m, size = field.degree, code.machine.words(field.degree)
    vectors = c.take_all(2 * size)
    code.note(f"q = c / x^{m}, for a start")
    shifted = Sum(code)
    for index in range(m // VECTOR, 2 * size):
        _add_shifted(code, shifted, vectors[index], index * VECTOR - m)
    start = shifted.take_all(size)

    code.note(f"times x^{2 * m} / f, over x^{m}")
    scaled = Sum(code, [0] * size + start)
    reciprocal = quotient_of(1 << 2 * m, field.polynomial) ^ 1 << m
    for index, vector in enumerate(start):
        _add_multiple(code, scaled, halves([vector]), reciprocal << (size + index) * VECTOR - m)
    quotient = [code.named(scaled.take(size + index), f"q{index}") for index in range(size)]

    code.note(f"r = c + q f, below x^{m}")
    rest = Sum(code, vectors[:size])
    for index, vector in enumerate(quotient):
        _add_multiple(code, rest, halves([vector]), tail_of(field) << index * VECTOR & ones(m))
    *full, top = rest.take_all(size)
    return [*full, code.and_(top, ones(m - len(full) * VECTOR))]


def _add_multiple(code: VectorBuilder, total: Sum, parts: list[Half], factor: int) -> None:
    """total += factor * a polynomial of one or two halves, by products or else by shifts."""
    words = {at // HALF: factor >> at & ones(HALF) for at in range(0, factor.bit_length(), HALF)}
    products = [
        (place + i, part, word)
        for place, word in words.items()
        for i, part in enumerate(parts)
        if word and part.possible
    ]
    exponents = gf2.exponents(factor)
    shifts = sum(2 for exponent in exponents if exponent % HALF)
    # Either kind is followed by an addition.
    if len(products) * (_product_work(code) + 1) <= 2 * shifts + len(parts) % 2:
        for place, part, word in products:
            # With the constant in both halves, a machine may pair low with low and high with high.
            total.add(place, code.product(part, Half(word << HALF | word, part.which)))
        return
    if len(parts) == 1:
        _add_shifted_half(code, total, parts[0], exponents)
        return
    for exponent in exponents:
        _add_shifted(code, total, code.join(*parts), exponent)


def _add_shifted_half(
    code: VectorBuilder, total: Sum, half: Half, exponents: Sequence[int]
) -> None:
    """It is shifted where it lies, and moves once."""
    sums: dict[int, Operand] = {}
    for place, amount in (divmod(exponent, HALF) for exponent in exponents):
        for spill in (LOW, HIGH):
            shifted = code.shift_halves(half.vector, amount - HALF * spill)
            if Half(shifted, half.which).possible:
                sums[place + spill] = code.xor(sums.get(place + spill, 0), shifted)
    for place, vector in sums.items():
        total.add_half(place, Half(vector, half.which))


def _add_shifted(code: VectorBuilder, total: Sum, vector: Operand, exponent: int) -> None:
    place, amount = divmod(exponent, HALF)
    total.add(place + LOW, code.shift_halves(vector, amount))
    total.add(place + HIGH, code.shift_halves(vector, amount - HALF))


def _product_work(code: VectorBuilder) -> int:
    assert code.machine.vector_product is not None
    return code.machine.vector_product
