"""Whole products of polynomials over the integers: by rows, by columns, or by Karatsuba's method.

Nothing is reduced until the end, when the high half wraps around.
"""

from functools import cache
from itertools import pairwise

from curvesmith.generator.algorithms.oef import column
from curvesmith.generator.algorithms.oef.subfield import Loops, Style, Subfield, Vector
from curvesmith.generator.ir.numbers import ZERO, Number
from curvesmith.generator.ir.words import Function, Index
from curvesmith.model import Algorithm


class Products:
    """The helpers of one design. Where `b` is None, the product is a square."""

    def __init__(self, style: Style, mul: Algorithm) -> None:
        depth, base = mul.get("depth"), mul.get("base") or mul
        assert isinstance(base, Algorithm)
        self._style, self._depth = style, depth if isinstance(depth, int) else 0
        self._base = _by_rows if base.name == "row" else _by_columns
        self._helper = cache(self._build_helper)

    def reduced(self, f: Subfield, r: Vector, a: Vector, b: Vector | None) -> None:
        c = f.local("c", 2 * f.m - 1, f.m * a.limit**2)
        self._product(f, c, a, b, self._depth)
        f.code.note("x^m = w, so r[k] = c[k] + w c[k + m]  mod p")
        for k in f.each(f.m - 1):
            low, high = (c.load(t, _most(c, t)) for t in (k, k + f.m))
            r[k] = f.reduce(column.wrap(f, low, high))
        r[f.m - 1] = f.reduce(c[f.m - 1])

    def _product(self, f: Subfield, c: Vector, a: Vector, b: Vector | None, depth: int) -> None:
        if not depth or a.count == 1:
            self._base(f, c, a, b)
            return
        half, rest = (a.count + 1) // 2, a.count // 2
        operands = [a] if b is None else [a, b]
        f.code.note("the products of the low halves, of the high halves, and of their sums")
        low = self._call(f, "low", [x.part(0, half) for x in operands], depth - 1)
        high = self._call(f, "high", [x.part(half, rest) for x in operands], depth - 1)
        middle = self._call(f, "middle", [_sum_of_halves(f, x) for x in operands], depth - 1)
        _combine(f, c, low, middle, high)

    def _call(self, f: Subfield, name: str, operands: list[Vector], depth: int) -> Vector:
        count, limit = operands[0].count, operands[0].limit
        c = f.local(name, 2 * count - 1, count * limit**2)
        depth = min(depth, (count - 1).bit_length())
        helper = self._helper(count, limit, depth, len(operands) == 1)
        f.code.call(helper, c.pointer, *(x.pointer for x in operands))
        return c

    def _build_helper(self, count: int, limit: int, depth: int, is_square: bool) -> Function:
        kind, formula = ("square", "a^2") if is_square else ("product", "a * b")
        name = f"{kind}_{count}x{limit.bit_length()}" + (f"_depth{depth}" if depth else "")
        summary = f"c = {formula}, not reduced, for {count} coefficients of at most {limit}"
        f = Subfield(self._style, name, summary, helper=True)
        c = f.pointer("c", 2 * count - 1, count * limit**2, writable=True)
        a = f.pointer("a", count, limit)
        self._product(f, c, a, None if is_square else f.pointer("b", count, limit), depth)
        return f.function


def _most(c: Vector, t: Index) -> int:
    """The greatest value of coefficient t of a product. Those near the ends have fewer terms."""
    terms = (c.count + 1) // 2
    return c.limit // terms * min(t + 1, c.count - t) if isinstance(t, int) else c.limit


def _sum_of_halves(f: Subfield, a: Vector) -> Vector:
    half = (a.count + 1) // 2
    total = f.local(f"{a.array.name}_sum", half, 2 * a.limit)
    for i in f.each(a.count // 2):
        total[i] = f.numbers.add(a[i], a[i + half])
    if a.count % 2:
        total[half - 1] = a[half - 1]
    return total


def _combine(f: Subfield, c: Vector, low: Vector, middle: Vector, high: Vector) -> None:
    """Each run of coefficients that draws on the same parts is one loop."""
    numbers, half = f.numbers, (low.count + 1) // 2
    f.code.note(f"c = low + (middle - low - high) x^{half} + high x^{2 * half}")
    ends = (low.count, half, half + high.count, half + low.count, 2 * half, c.count)
    cuts = sorted({0, *(min(end, c.count) for end in ends)})
    for start, stop in pairwise(cuts):
        for i in f.each(stop - start):

            def at(part: Vector, shift: int, start: int = start, i: Index = i) -> Number:
                return part[i + (start - shift)] if 0 <= start - shift < part.count else ZERO

            cross = numbers.subtract(at(middle, half), numbers.add(at(low, half), at(high, half)))
            outer = numbers.add(at(low, 0), at(high, 2 * half))
            total = numbers.add(numbers.bounded(cross, c.limit), outer)
            c[i + start] = numbers.bounded(total, c.limit)


def _by_columns(f: Subfield, c: Vector, a: Vector, b: Vector | None) -> None:
    other = a if b is None else b
    left = a.load_all() if f.is_straight else a
    right = left if b is None else other.load_all() if f.is_straight else other
    for t in range(c.count):
        first = max(0, t - a.count + 1)
        terms = t - 2 * first + 1

        def factors(i: Index, t: int = t, first: int = first) -> tuple[Number, Number]:
            return _pick(left, i + first), _pick(right, t - first - i)

        if b is not None:
            c[t] = f.dot(terms, factors, a.limit)
            continue
        total = f.numbers.times(f.dot(terms // 2, factors, a.limit), 2)
        c[t] = f.numbers.multiply_add(total, *factors(terms // 2)) if terms % 2 else total


def _pick(numbers: Vector | list[Number], i: Index) -> Number:
    if isinstance(numbers, Vector):
        return numbers[i]
    assert isinstance(i, int)
    return numbers[i]


def _by_rows(f: Subfield, c: Vector, a: Vector, b: Vector | None) -> None:
    numbers, n, most = f.numbers, a.count, a.limit**2
    for t in f.each(c.count):
        c[t] = ZERO
    f.code.note("row i adds a[i] times " + ("each later a[j]" if b is None else "b") + " to c")
    for i in range(n - 1) if b is None else f.each(n):
        first = i + 1 if b is None and isinstance(i, int) else 0
        factor = numbers.named(a[i], "factor")
        is_rolled = f.style.loops is Loops.ALL or (b is None and not f.is_straight)
        for j in f.code.loop(n - first, rolled=True) if is_rolled else range(n - first):
            so_far = c.load(i + j + first, c.limit - most) if n > 1 else ZERO
            c[i + j + first] = numbers.multiply_add(so_far, factor, (b or a)[j + first])
    if b is not None:
        return
    f.code.note("each of those products counts twice, and each square once")
    for i in f.each(n):
        twice = numbers.times(c.load(i * 2, (n - 1) // 2 * most), 2) if n > 2 else ZERO
        factor = numbers.named(a[i], "factor")
        c[i * 2] = numbers.multiply_add(twice, factor, factor)
    for i in f.each(n - 1):
        c[i * 2 + 1] = numbers.times(c.load(i * 2 + 1, n // 2 * most), 2)
