"""What the formulas on y^2 = x^3 + ax + b share."""

from curvesmith.generator.algorithms.formulas import Coefficients
from curvesmith.generator.ir.formula import Element
from curvesmith.model import extension

SPELLED = "y^2 - x^3 - ax - b"


def residual(x: Element, y: Element, curve: Coefficients) -> Element:
    """Zero exactly on the curve."""
    right = (x**2 + curve.a) * x + curve.b
    return y**2 - right


def times_a(value: Element, curve: Coefficients) -> Element:
    if _a_is_minus_3(curve) and value.value is None:
        return -(3 * value)
    return curve.a * value


def rise(x: Element, scale: Element, curve: Coefficients) -> Element:
    """3x^2 + a scale^2: the numerator of the tangent's slope at x / scale."""
    if _a_is_minus_3(curve) and scale.value is None:
        return 3 * ((x - scale) * (x + scale))
    return times_a(scale**2, curve) + 3 * x**2


def _a_is_minus_3(curve: Coefficients) -> bool:
    return curve.a.value == extension(curve.curve.field).prime - 3
