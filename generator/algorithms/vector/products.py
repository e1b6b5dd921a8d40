"""Products of polynomials that are held in vectors."""

from collections.abc import Sequence
from itertools import zip_longest

from curvesmith.generator.algorithms.multiply import number
from curvesmith.generator.algorithms.vector import zipped
from curvesmith.generator.algorithms.vector.sums import Sum
from curvesmith.generator.ir.folding import possible
from curvesmith.generator.ir.vectors import HIGH, LOW, Half, VectorBuilder
from curvesmith.generator.ir.words import Operand
from curvesmith.model import Algorithm

Vectors = Sequence[Operand]


def depth_of(mul: Algorithm) -> int:
    return number(mul, "depth") if mul.name == "karatsuba" else 0


def multiply(code: VectorBuilder, a: Vectors, b: Vectors, depth: int) -> Sum:
    """So many levels of Karatsuba's method, the last within a vector; below them, schoolbook."""
    if depth and code.machine.crosses_halves:
        return zipped.multiply(code, halves(a), halves(b), depth)
    if depth == 0 or (len(a) == 1 and not Half(a[0], HIGH).possible):
        return schoolbook(code, a, b)
    if len(a) == 1:
        return _within_a_vector(code, a[0], b[0])
    cut = -(-len(a) // 2)
    # The high product comes first, since the reduction starts from the top.
    outer = Sum(code)
    outer.add_sum(2 * cut, multiply(code, a[cut:], b[cut:], depth - 1))
    outer.add_sum(0, multiply(code, a[:cut], b[:cut], depth - 1))
    a_sum, b_sum = (
        [code.add_vectors(*pair) for pair in zip_longest(v[:cut], v[cut:], fillvalue=0)]
        for v in (a, b)
    )
    middle = multiply(code, a_sum, b_sum, depth - 1)
    # (low + high X)(1 + X) + middle X, in which the overlap of low and high is summed only once.
    product = Sum(code)
    product.add_sum(0, outer)
    product.add_sum(2 * cut, outer)
    product.add_sum(2 * cut, middle)
    product.bound(Sum(code, a).bits, Sum(code, b).bits)
    return product


def schoolbook(code: VectorBuilder, a: Vectors, b: Vectors) -> Sum:
    product = Sum(code)
    for i, left in enumerate(halves(a)):
        for j, right in enumerate(halves(b)):
            product.add(i + j, code.product(left, right))
    return product


def square(code: VectorBuilder, a: Vectors) -> Sum:
    return Sum(code, [code.product(half, half) for half in halves(a)])


def halves(vectors: Vectors) -> list[Half]:
    return [Half(vector, which) for vector in vectors for which in (LOW, HIGH)]


def _within_a_vector(code: VectorBuilder, a: Operand, b: Operand) -> Sum:
    low, high = (code.product(Half(a, which), Half(b, which)) for which in (LOW, HIGH))
    a_sum, b_sum = (code.add_vectors(v, code.join(Half(v, HIGH), Half(v, LOW))) for v in (a, b))
    product = Sum(code, [low, high])
    product.add(1, code.xor(code.product(Half(a_sum, LOW), Half(b_sum, LOW)), low, high))
    product.bound(possible(a).bit_length(), possible(b).bit_length())
    return product
