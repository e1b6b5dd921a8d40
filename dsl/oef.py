"""Checking the prime, the polynomial and the elements of an optimal extension field."""

from dataclasses import replace
from itertools import count

from curvesmith.algebra import counting, oef
from curvesmith.dsl import expressions, polynomials
from curvesmith.dsl.entries import single
from curvesmith.dsl.limits import MAX_OEF_DEGREE, MAX_PRIME_BITS, MIN_DEGREE
from curvesmith.dsl.report import error, quote
from curvesmith.dsl.syntax import Entry
from curvesmith.errors import InputError
from curvesmith.model import ExtensionField

_DEGREES = range(MIN_DEGREE, MAX_OEF_DEGREE + 1)


def check_extension_field(name: str, prime: Entry, polynomial: Entry) -> ExtensionField:
    # With `prime = 2` the polynomial is a binary one, and would only add misleading messages.
    p = _prime(prime)
    binomial = _binomial(polynomial)
    _check_coefficients(binomial, p, polynomial)
    field = ExtensionField(name, p, len(binomial) - 1, -binomial[0] % p)
    if not oef.is_irreducible(p, field.degree, field.w):
        raise _reducible(field, polynomial)
    return field


def _prime(entry: Entry) -> int:
    p = expressions.integer(single(entry))
    if p == 2:
        way_out = "remove `prime`: a field without it is binary"
        raise error("`prime` must be odd", entry.span, help=way_out)
    if p >= 1 << MAX_PRIME_BITS:
        raise error(
            "`prime` is too large",
            entry.span,
            label=f"it has {p.bit_length()} bits",
            help=f"give a prime below 2^{MAX_PRIME_BITS}, such as 2^32 - 5; "
            "the field gets its size from the polynomial's degree",
        )
    if not counting.is_prime(p):
        below = next((n for n in range(p, 2, -1) if counting.is_prime(n)), None)
        above = next(n for n in count(max(p, 3)) if counting.is_prime(n))
        near = [str(n) for n in (below, above) if n and n < 1 << MAX_PRIME_BITS]
        raise error(
            f"{p if p > -(1 << MAX_PRIME_BITS) else 'a negative number'} is not a prime",
            entry.span,
            label=f"{oef.prime_factors(p)[0]} divides it" if p > 1 else "",
            help=f"try {' or '.join(near)}",
        )
    return p


def _binomial(entry: Entry) -> list[int]:
    coefficients = polynomials.coefficients(single(entry))
    degree = max(0, len(coefficients) - 1)
    if degree not in _DEGREES:
        raise error(
            f"the polynomial has degree {degree}",
            entry.span,
            help=f"with `prime`, write x^m - w for an m from {_DEGREES[0]} to {_DEGREES[-1]}",
        )
    if any(coefficients[1:-1]) or coefficients[-1] != 1:
        middle = [0, *coefficients[1:-1]]
        raise error(
            "the polynomial is not of the form x^m - w",
            entry.span,
            label=f"it also has {quote(oef.format_polynomial(middle))}"
            if any(middle)
            else "its leading coefficient is not 1",
            help=f"with `prime`, write x^{degree} - w; a binary field has no `prime`",
        )
    return coefficients


def _reducible(field: ExtensionField, entry: Entry) -> InputError:
    p, m = field.prime, field.degree
    if w := oef.least_w(p, m):
        r = next(r for r in oef.prime_factors(m) if pow(field.w, (p - 1) // r, p) <= 1)
        power = {2: "a square", 3: "a cube"}.get(r, f"a power y^{r}")
        reason = f"{oef.signed(field.w, p)} is {power} modulo {p}" if field.w else "x divides it"
        way_out = f"{oef.format_modulus(replace(field, w=w))} is irreducible"
    else:
        missing = next((r for r in oef.prime_factors(m) if p % r != 1), 4)
        reason = f"no w will do: the degree is a multiple of {missing}, and {p} - 1 is not"
        degrees = ", ".join(str(d) for d in _DEGREES if oef.has_irreducible_binomial(p, d))
        way_out = f"choose another prime, or a degree that this one allows: {degrees}"
    message = f"the polynomial is not irreducible modulo {p}"
    return error(message, entry.span, label=reason, help=way_out)


def _check_coefficients(coefficients: list[int], p: int, entry: Entry) -> None:
    """They are not reduced unasked, since one that is too large is most likely mistyped."""
    for i, coefficient in enumerate(coefficients):
        if abs(coefficient) >= p:
            which = {0: "constant term", 1: "coefficient of x"}.get(i, f"coefficient of x^{i}")
            reduced = coefficient % (p if coefficient > 0 else -p)
            raise error(
                f"the {which} is out of range for the prime {p}",
                entry.span,
                label=f"coefficients run from {1 - p} to {p - 1}",
                help=f"check its digits, or reduce it to {reduced}",
            )


def element(entry: Entry, field: ExtensionField) -> int:
    node = single(entry)
    coefficients = polynomials.coefficients(node)
    if not expressions.has_variable(node) and sum(coefficients) >= field.prime:
        raise _ambiguous(coefficients[0], field, entry)
    if len(coefficients) > field.degree:
        raise error(
            f"`{entry.name}` is not an element of the field `{field.name}`",
            entry.span,
            label=f"it has degree {len(coefficients) - 1}",
            help=f"an element has degree {field.degree - 1} at most; check the exponents",
        )
    _check_coefficients(coefficients, field.prime, entry)
    return field.element(coefficients)


def _ambiguous(number: int, field: ExtensionField, entry: Entry) -> InputError:
    p, bits = field.prime, 8 * field.coefficient_bytes
    readings = [f"as a constant modulo {p}, it is {number % p}"]
    if number < field.size:
        readings.append(f"as digits in base {p}, it is {oef.format_element(number, field)}")
    packed = [number >> shift & (1 << bits) - 1 for shift in range(0, number.bit_length(), bits)]
    if len(packed) <= field.degree and max(packed) < p:
        readings.append(f"as the bytes of an element, it is {oef.format_polynomial(packed)}")
    return error(
        f"`{entry.name}` is ambiguous: an integer stands for an element only below the prime",
        entry.span,
        notes=readings,
        help="write the element as a polynomial in x",
    )
