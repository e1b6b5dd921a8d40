"""Optimal extension fields: GF(p^m) modulo x^m - w, on FLINT's finite fields."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import count

from flint import fmpz, fmpz_mod_poly_ctx, fmpz_poly, fq_default, fq_default_ctx

from curvesmith.model import ExtensionField


def prime_factors(n: int) -> list[int]:
    return sorted(int(prime) for prime, _ in fmpz(n).factor())


def has_irreducible_binomial(p: int, m: int) -> bool:
    """Lidl and Niederreiter, Finite Fields, Theorem 3.75, as is the next function."""
    return all(p % r == 1 for r in prime_factors(m)) and (m % 4 != 0 or p % 4 == 1)


def is_irreducible(p: int, m: int, w: int) -> bool:
    """Of x^m - w: w must be no r-th power, for each prime r that divides m."""
    is_no_power = all(pow(w, (p - 1) // r, p) > 1 for r in prime_factors(m))
    return has_irreducible_binomial(p, m) and is_no_power


def least_w(p: int, m: int) -> int | None:
    """The least w for which x^m - w is irreducible, if there is any."""
    if not has_irreducible_binomial(p, m):
        return None
    return next(w for w in count(2) if is_irreducible(p, m, w))


def signed(coefficient: int, p: int) -> int:
    """The value of least size that is congruent to it."""
    return (coefficient + p // 2) % p - p // 2


def format_polynomial(coefficients: Sequence[int]) -> str:
    """The lowest degree comes first in the sequence, and last in the text."""
    text = ""
    for i, c in reversed(list(enumerate(coefficients))):
        power = "" if i == 0 else "x" if i == 1 else f"x^{i}"
        term = power if power and abs(c) == 1 else f"{abs(c)}*{power}".rstrip("*")
        if c:
            text += f" {'-' if c < 0 else '+'} {term}" if text else "-" * (c < 0) + term
    return text or "0"


def format_modulus(field: ExtensionField) -> str:
    return format_polynomial([-signed(field.w, field.prime), *[0] * (field.degree - 1), 1])


def format_element(element: int, field: ExtensionField) -> str:
    return format_polynomial(field.coefficients(element))


@lru_cache(maxsize=16)
def _context(field: ExtensionField) -> fq_default_ctx:
    modulus = fmpz_mod_poly_ctx(field.prime)([-field.w, *[0] * (field.degree - 1), 1])
    # For a small field FLINT would choose tables of logarithms, which need x to be primitive.
    return fq_default_ctx(modulus=modulus, fq_type="FQ_NMOD")


def to_flint(element: int, field: ExtensionField) -> fq_default:
    return _context(field)(fmpz_poly(field.coefficients(element)))


def from_flint(element: fq_default, field: ExtensionField) -> int:
    return field.element(map(int, element.to_list()))
