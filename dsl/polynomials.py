"""The values of expressions as polynomials with integer coefficients, which OEFs are written in."""

from flint import fmpz_poly

from curvesmith.dsl import expressions, syntax
from curvesmith.dsl.limits import MAX_OEF_DEGREE, MIN_DEGREE
from curvesmith.dsl.report import error
from curvesmith.dsl.source import Span

# Up to here a degree that is too high is left to the caller, which can say more about it.
_MOST_DEGREE = 2 * MAX_OEF_DEGREE


def coefficients(node: syntax.Node) -> list[int]:
    """The lowest degree comes first, and the last is not 0."""
    value = _value(node) if expressions.has_variable(node) else [expressions.integer(node)]
    return [int(coefficient) for coefficient in fmpz_poly(value).coeffs()]


def _value(node: syntax.Node) -> fmpz_poly:
    match node:
        case syntax.Variable():
            return fmpz_poly([0, 1])
        case syntax.Sum(span, terms, subtracted):
            signed = zip(map(_value, terms), subtracted, strict=True)
            return _bounded(sum((-t if minus else t for t, minus in signed), fmpz_poly()), span)
        case syntax.Product(span, factors):
            product = fmpz_poly([1])
            for factor in factors:
                product = _bounded(product * _value(factor), span)
            return product
        case syntax.Power(span, tower):
            base = _value(tower[0])
            exponent = expressions.tower_value(tower[1:], span)
            if base.degree() < 1:
                return fmpz_poly([expressions.power(int(base[0]), exponent, span)])
            expressions.check_power(1 << base.height_bits() - 1, exponent, span)
            _check_degree(base.degree() * exponent, span)
            return _bounded(base**exponent, span)
    return fmpz_poly([expressions.integer(node)])


def _bounded(value: fmpz_poly, span: Span) -> fmpz_poly:
    _check_degree(value.degree(), span)
    expressions.bounded((1 << value.height_bits()) - 1, span)
    return value


def _check_degree(degree: int, span: Span) -> None:
    if degree > _MOST_DEGREE:
        raise error(
            "the degree is too high for a field with `prime`",
            span,
            help=f"its polynomial has degree {MIN_DEGREE} to {MAX_OEF_DEGREE}, "
            "and its elements have less; a binary field has no `prime`",
        )
