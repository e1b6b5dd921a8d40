"""What the formulas on y^2 = x^3 + ax + b share."""

from curvesmith.generator.algorithms.formulas import Coefficients
from curvesmith.generator.ir.formula import Element
from curvesmith.model import extension

SPELLED = "y^2 - x^3 - ax - b"
_SPARSE = 4  # `fe_mul_a` is worth its code if at most one term of a in so many is not 0


def residual(x: Element, y: Element, curve: Coefficients) -> Element:
    """Zero exactly on the curve."""
    right = (x**2 + curve.a) * x + curve.b
    return y**2 - right


def times_a(value: Element, curve: Coefficients) -> Element:
    if curve.a_is_free or value.value is not None:
        return curve.a * value
    if _a_is_minus_3(curve):
        return -(3 * value)
    field = extension(curve.curve.field)
    terms = sum(coefficient != 0 for coefficient in field.coefficients(curve.curve.a))
    is_sparse = terms * _SPARSE <= field.degree
    return curve.formula.record("mul_a", value) if is_sparse else curve.a * value


def rise(x: Element, scale: Element, curve: Coefficients) -> Element:
    """3x^2 + a scale^2: the numerator of the tangent's slope at x / scale."""
    if _a_is_minus_3(curve) and scale.value is None:
        return 3 * ((x - scale) * (x + scale))
    return times_a(scale**2, curve) + 3 * x**2


def _a_is_minus_3(curve: Coefficients) -> bool:
    return curve.a.value == extension(curve.curve.field).prime - 3
