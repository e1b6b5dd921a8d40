"""Column-major multiplication: each coefficient of the result is summed whole, and reduced once.

Since x^m = w, column k is the sum of a[i] b[j] over i + j = k, plus w times that over
i + j = k + m. Either the wrapped sum is multiplied by w, or one operand is beforehand.
"""

from collections import defaultdict
from itertools import pairwise

from curvesmith.generator.algorithms.oef.reduction import scaling_cost
from curvesmith.generator.algorithms.oef.subfield import Subfield, Sum, Vector
from curvesmith.generator.ir.numbers import ZERO, Number
from curvesmith.generator.ir.words import Index

_HALVES = 3  # the registers that go to multiplying by halves of words
_Terms = dict[int, list[tuple[Number, Number]]]  # the products of each weight


def multiply(f: Subfield, r: Vector, a: Vector, b: Vector) -> None:
    if f.is_straight:
        _multiply_straight(f, r, a.load_all(), b.load_all())
        return
    u, t = _unwrapped(f, b), f.local("t", f.m, f.p - 1)
    f.code.note("column k is the sum of a[i] u[m - 1 + k - i]")
    for k in f.each(f.m):
        t[k] = f.reduce(_column(f, a, u, k))
    f.code.note("r may be a, so it is written last")
    for k in f.each(f.m):
        r[k] = t[k]


def square(f: Subfield, r: Vector, a: Vector) -> None:
    if f.is_straight:
        _square_straight(f, r, a.load_all())
        return
    u = _unwrapped(f, a)
    for parity, name in enumerate(("even", "odd")):
        f.code.note(f"the {name} columns, from the middle of each outwards")
        for half in f.each((f.m + 1 - parity) // 2):
            r[half * 2 + parity] = f.reduce(_square_column(f, u, half + f.m - 1, parity))


def constant_term(f: Subfield, a: Vector, b: Vector) -> Number:
    """Of a * b, reduced."""
    wrapped = f.dot(f.m - 1, lambda i: (a[i + 1], b[f.m - 1 - i]), f.p - 1)
    return f.reduce(wrap(f, f.numbers.multiply_add(ZERO, a[0], b[0]), wrapped))


def wrap(f: Subfield, low: Number, high: Number) -> Number:
    """low + w * high, modulo p but not reduced."""
    if not _scales_sums(f, high.limit, low.limit):
        return f.times(f.reduce(high), f.w, low)
    return f.numbers.times(high, f.w, low)


def _scales_sums(f: Subfield, wrapped: int, rest: int, *, instead: int | None = None) -> bool:
    """Whether w should multiply a sum as it is. If not, a number up to `instead` is reduced."""
    style, total = f.style, wrapped * f.w + rest
    direct = scaling_cost(style.machine, wrapped, f.w) + style.reduction_cost(total)
    other = scaling_cost(style.machine, f.p, f.w) + style.reduction_cost(wrapped + rest)
    return style.can_hold(total) and direct <= other + style.reduction_cost(instead or wrapped)


def _wrapped_operand(f: Subfield, b: list[Number]) -> tuple[list[Number], int]:
    """What stands for b in the wrapped products, and the factor that their sum still needs."""
    most, machine, scaled = (f.p - 1) ** 2, f.style.machine, (f.p - 1) * f.w
    if _scales_sums(f, (f.m - 1) * most, most, instead=scaled):
        return b, f.w
    factor_bits = min(machine.word, machine.secret_factor) * f.numbers.length(f.p)
    fits = scaled >> factor_bits == 0 and f.style.can_hold(f.m * most * f.w)
    products = (f.times(x, f.w) for x in b)
    kept = (x if fits else f.reduce(x) for x in products)
    return [f.numbers.named(x, f"w{j}") for j, x in enumerate(kept)], 1


def _multiply_straight(f: Subfield, r: Vector, a: list[Number], b: list[Number]) -> None:
    """A few columns go together, so that each coefficient in a register serves them all."""
    numbers, m = f.numbers, f.m
    wrapped, factor = _wrapped_operand(f, b)
    for strip in _strips(f):
        f.code.note(f"columns {strip[0]} to {strip[-1]}" if strip[1:] else f"column {strip[0]}")
        sums = {k: Sum(numbers) for k in strip}
        for i in reversed(range(m)):
            for k in strip:
                sums[k].scale(factor if i == k else 1)
                sums[k].add(a[i], (wrapped if i > k else b)[k - i])
        for k in strip:
            r[k] = f.reduce(sums[k].value())


def _strips(f: Subfield) -> list[range]:
    """Each column takes registers for its sum and for one b[j]. All share one a[i]."""
    machine = f.style.machine
    each, total = f.numbers.length(f.p), f.numbers.length(f.m * f.w * f.p**2)
    held = machine.held_words - (_HALVES if machine.widest_factor < machine.word else 0)
    width = 1 if machine.is_compiled else max(1, (held - each) // (total + each))
    # One column more in a wide strip is cheaper than a strip for it alone.
    count = -(-(f.m - (width > 2)) // width)
    return [range(*ends) for ends in pairwise(-(-f.m * n // count) for n in range(count + 1))]


def _square_straight(f: Subfield, r: Vector, a: list[Number]) -> None:
    wrapped, factor = _wrapped_operand(f, a)
    for k in range(f.m):
        f.code.note(f"column {k}")
        terms: _Terms = defaultdict(list)
        for i in range(f.m):
            if i <= (j := (k - i) % f.m):
                weight = (1 if i == j else 2) * (factor if i > k else 1)
                terms[weight].append((a[i], (wrapped if i > k else a)[j]))
        r[k] = f.reduce(_weighted_sum(f, terms))


def _weighted_sum(f: Subfield, terms: _Terms) -> Number:
    """By Horner's rule, as far as each weight divides the last."""
    numbers, total, last = f.numbers, Sum(f.numbers), 0
    rest: _Terms = {}
    for weight in sorted(terms, reverse=True):
        if last % weight:
            rest[weight] = terms[weight]
            continue
        total.scale(last // weight or 1)
        last = weight
        for factors in terms[weight]:
            total.add(*factors)
    return numbers.times(total.value(), last, _weighted_sum(f, rest) if rest else ZERO)


def _unwrapped(f: Subfield, b: Vector) -> Vector:
    """With this, every column is a plain sum of the same length."""
    u, name = f.local("u", 2 * f.m - 1, f.p - 1), b.array.name
    f.code.note(f"u = w {name}[1], ..., w {name}[m - 1], {name}[0], ..., {name}[m - 1]")
    u[f.m - 1] = b[0]
    for j in f.each(f.m - 1):
        u[j + f.m] = coefficient = f.numbers.named(b[j + 1], "c")
        u[j] = f.reduce(f.times(coefficient, f.w))
    return u


def _column(f: Subfield, a: Vector, u: Vector, k: Index) -> Number:
    return f.dot(f.m, lambda i: (a[f.m - 1 - i], u[k + i]), f.p - 1)


def _square_column(f: Subfield, u: Vector, middle: Index, parity: int) -> Number:
    """The pairs lie on both sides of u[middle], or of the gap after it for an odd column."""
    numbers, pairs, below = f.numbers, (f.m - 1 + parity) // 2, middle + (parity - 1)
    total = numbers.times(
        f.dot(pairs, lambda d: (u[below + d * -1], u[middle + d + 1]), f.p - 1), 2
    )
    if not parity:
        centre = numbers.named(u[middle], "c")
        total = numbers.multiply_add(total, centre, centre)
    if f.m % 2 == parity:
        total = numbers.multiply_add(total, u[below - pairs], u[middle + pairs + 1])
    return total
