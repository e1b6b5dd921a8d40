"""Checking a `field` block."""

from curvesmith.algebra import gf2, oef
from curvesmith.algebra.search import nearby_irreducible
from curvesmith.dsl import expressions
from curvesmith.dsl.entries import all_keys, meant_keys, single
from curvesmith.dsl.limits import MAX_DEGREE, MIN_DEGREE
from curvesmith.dsl.oef import check_extension_field
from curvesmith.dsl.report import Report, already_reported, error
from curvesmith.dsl.syntax import Block, Entry
from curvesmith.model import BinaryField, FiniteField

_KEYS = ("polynomial", "prime")
_MOST_TERMS_SHOWN = 9


def check_field(block: Block) -> FiniteField:
    with Report() as report:
        entries = all_keys(block, ["polynomial"], report, optional=["prime"])
        # Without its prime, an OEF's polynomial would be misread as a binary one.
        is_prime_misspelt = "prime" not in entries and "prime" in meant_keys(block, _KEYS)
        if "polynomial" not in entries or is_prime_misspelt:
            raise already_reported()
        if "prime" in entries:
            return check_extension_field(block.name.text, entries["prime"], entries["polynomial"])
        return BinaryField(block.name.text, _irreducible(entries["polynomial"]))


def spell_field(field: FiniteField) -> dict[str, str]:
    """Its keys, with their values as the language writes them."""
    if isinstance(field, BinaryField):
        return {"polynomial": gf2.format_polynomial(field.polynomial)}
    return {"prime": str(field.prime), "polynomial": oef.format_modulus(field)}


def _irreducible(entry: Entry) -> int:
    polynomial = expressions.polynomial(single(entry))
    degree = max(0, gf2.degree(polynomial))
    if not MIN_DEGREE <= degree <= MAX_DEGREE:
        raise error(
            f"the polynomial has degree {degree}",
            entry.span,
            help=f"give one of degree {MIN_DEGREE} to {MAX_DEGREE}",
        )
    factor = gf2.smallest_factor(polynomial)
    if factor != polynomial:
        raise error(
            "the polynomial is not irreducible",
            entry.span,
            label=f"{_readable(factor)} divides it",
            help=f"{_readable(nearby_irreducible(polynomial))} is irreducible",
        )
    return polynomial


def _readable(polynomial: int) -> str:
    sparse = polynomial.bit_count() <= _MOST_TERMS_SHOWN
    return gf2.format_polynomial(polynomial) if sparse else hex(polynomial)
