"""Karatsuba's method on vectors that each hold one word of a, below the same word of b.

One XOR then sums words of both factors, and a product needs one register, which it may overwrite.
"""

from collections.abc import Sequence
from itertools import combinations, zip_longest

from curvesmith.generator.algorithms.vector.sums import Sum
from curvesmith.generator.ir.vectors import HALF, HIGH, LOW, Half, VectorBuilder
from curvesmith.generator.ir.words import Operand

Words = Sequence[Operand]

_MOST_SUMS_HELD = 5


def multiply(code: VectorBuilder, a: Sequence[Half], b: Sequence[Half], depth: int) -> Sum:
    pairs = zip(a, b, strict=True)
    return _product(code, [code.join(*pair) for pair in pairs if pair[0].possible], depth)


def _product(code: VectorBuilder, words: Words, depth: int) -> Sum:
    """A split in three takes 6 products, as two levels of halving do, but fewer additions."""
    if depth == 0 or len(words) == 1:
        return _schoolbook(code, words)
    ways = 3 if depth > 1 and len(words) % 3 == 0 else 2
    size, depth = -(-len(words) // ways), depth - (ways - 1)
    parts = [words[start : start + size] for start in range(0, len(words), size)]
    pairs = list(combinations(range(ways), 2))[::-1]
    product, outer = Sum(code), Sum(code)

    def total(i: int, j: int) -> Words:
        return [code.add_vectors(*two) for two in zip_longest(parts[i], parts[j], fillvalue=0)]

    # The sums come before the products of their terms, which are then free to overwrite those.
    held = {pair: total(*pair) for pair in pairs if len(pairs) * size <= _MOST_SUMS_HELD}
    for i, j in () if held else pairs:
        product.add_sum((i + j) * size, _product(code, total(i, j), depth))
    for i in reversed(range(ways)):  # the reduction starts from the top
        outer.add_sum(i * size, _product(code, parts[i], depth))
    for (i, j), sums in held.items():
        product.add_sum((i + j) * size, _product(code, sums, depth))
    # The sum of (a_i + a_j)(b_i + b_j) X^(i + j), plus that of a_i b_i X^i times 1 + X + ...
    for i in range(ways):
        product.add_sum(i * size, outer)
    product.bound(*(_bits(words, which) for which in (LOW, HIGH)))
    return product


def _schoolbook(code: VectorBuilder, words: Words) -> Sum:
    product = Sum(code)
    for i, left in enumerate(words):
        for j, right in enumerate(words):
            product.add(i + j, code.product(Half(left, LOW), Half(right, HIGH)))
    return product


def _bits(words: Words, which: int) -> int:
    return HALF * (len(words) - 1) + Half(words[-1], which).possible.bit_length()
