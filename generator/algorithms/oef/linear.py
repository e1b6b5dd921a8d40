"""The kernels that are linear in an element: sums, multiples, and maps by constants."""

from collections.abc import Sequence

from curvesmith.algebra import oef
from curvesmith.generator.algorithms.oef.subfield import Style, Subfield, Vector
from curvesmith.generator.ir.numbers import ZERO
from curvesmith.generator.ir.words import Function

_Row = Sequence[tuple[int, int]]  # for one coefficient of r: which of a it sums, with their factors


def add(style: Style) -> Function:
    f = Subfield(style, "fe_add", "r = a + b")
    r, a, b = f.element("r", writable=True), f.element("a"), f.element("b")
    for i in f.each(f.m):
        r[i] = f.add(a[i], b[i])
    return f.function


def subtract(style: Style) -> Function:
    f = Subfield(style, "fe_sub", "r = a - b")
    r, a, b = f.element("r", writable=True), f.element("a"), f.element("b")
    for i in f.each(f.m):
        r[i] = f.subtract(a[i], b[i])
    return f.function


def negate(style: Style) -> Function:
    f = Subfield(style, "fe_neg", "r = -a")
    r, a = f.element("r", writable=True), f.element("a")
    for i in f.each(f.m):
        r[i] = f.subtract(ZERO, a[i])
    return f.function


def times(style: Style, factor: int) -> Function:
    f = Subfield(style, f"fe_times_{factor}", f"r = {factor} a")
    r, a = f.element("r", writable=True), f.element("a")
    for i in f.each(f.m):
        r[i] = f.reduce(f.times(a[i], factor % f.p))
    return f.function


def scale(style: Style) -> Function:
    f = Subfield(style, "fe_scale", "r = a * (the constant coefficient of s)")
    r, a, s = f.element("r", writable=True), f.element("a"), f.element("s")
    factor = f.numbers.named(s[0], "factor")
    for i in f.each(f.m):
        r[i] = f.reduce(f.numbers.multiply_add(ZERO, a[i], factor))
    return f.function


def frobenius(style: Style, power: int) -> Function:
    method = "Each x^i goes to a constant times some x^j, since x^m = w."
    f = Subfield(style, f"fe_frobenius_{power}", f"r = a^(p^{power})", method)
    exponent = f.p**power
    rows = {i * exponent % f.m: [(i, pow(f.w, i * exponent // f.m, f.p))] for i in range(f.m)}
    return _constant_map(f, [rows[j] for j in range(f.m)])


def times_a(style: Style, a: int) -> Function:
    """For a curve whose a has few terms."""
    f = Subfield(style, "fe_mul_a", f"r = a * ({oef.format_element(a, style.field)})")
    terms = [(j, c) for j, c in enumerate(style.field.coefficients(a)) if c]
    rows = [
        [((k - j) % f.m, c * (f.w if j > k else 1) % f.p) for j, c in terms] for k in range(f.m)
    ]
    return _constant_map(f, rows)


def _constant_map(f: Subfield, rows: Sequence[_Row]) -> Function:
    r, a = f.element("r", writable=True), f.element("a")
    if not f.is_straight:
        _constant_map_rolled(f, r, a, rows)
        return f.function
    coefficients = a.load_all()
    for k, row in enumerate(rows):
        total = ZERO
        for i, factor in row:
            total = f.times(coefficients[i], factor, total)
        r[k] = f.reduce(total)
    return f.function


def _constant_map_rolled(f: Subfield, r: Vector, a: Vector, rows: Sequence[_Row]) -> None:
    terms = len(rows[0])
    sources, factors = (f.local(name, max(terms, 1) * f.m, f.p - 1) for name in ("t", "factor"))
    for k, row in enumerate(rows):
        for n, (i, factor) in enumerate(row):
            sources[n * f.m + k], factors[n * f.m + k] = a[i], f.numbers.constant(factor)
    for j in f.each(f.m):
        total = ZERO
        for n in range(terms):
            total = f.numbers.multiply_add(total, sources[j + n * f.m], factors[j + n * f.m])
        r[j] = f.reduce(total)
