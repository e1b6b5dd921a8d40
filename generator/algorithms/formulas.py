"""Formulas on the curve y^2 + xy = x^3 + ax^2 + b. A point (X : Z) has the affine x = X / Z."""

from dataclasses import dataclass
from functools import cache, cached_property

from curvesmith.algebra import gf2
from curvesmith.generator.ir.formula import Element, Formula
from curvesmith.model import BinaryField, Curve, binary


@dataclass(frozen=True)
class Coefficients:
    """Of a curve of either family."""

    curve: Curve
    a: Element
    b: Element
    one: Element

    @classmethod
    def of(cls, curve: Curve) -> "Coefficients":
        """The constants of a new formula."""
        formula = Formula(is_binary=isinstance(curve.field, BinaryField))
        values = {"a": curve.a, "b": curve.b, "one": 1}
        return cls(curve, *(_constant(formula, name, value) for name, value in values.items()))

    @cached_property
    def sqrt_b(self) -> Element:
        return _constant(self.formula, "sqrt_b", sqrt_b(self.curve))

    @cached_property
    def fourth_root_b(self) -> Element:
        return _constant(self.formula, "fourth_root_b", fourth_root_b(self.curve))

    @property
    def formula(self) -> Formula:
        return self.one.formula

    @property
    def a_is_free(self) -> bool:
        """Whether a product with a costs nothing."""
        return self.a.value in (0, 1)

    @property
    def b_is_free(self) -> bool:
        return self.b.value == 1


def _constant(formula: Formula, name: str, value: int) -> Element:
    return formula.constant("one" if value == 1 else name, value)


@cache
def sqrt_b(curve: Curve) -> int:
    return gf2.square_root(curve.b, binary(curve.field).polynomial)


@cache
def fourth_root_b(curve: Curve) -> int:
    return gf2.square_root(sqrt_b(curve), binary(curve.field).polynomial)


def residual(x: Element, y: Element, curve: Coefficients) -> Element:
    """Zero exactly on the curve."""
    return (y + x) * y + (x + curve.a) * x**2 + curve.b


def double(x: Element, z: Element, curve: Coefficients) -> tuple[Element, Element]:
    """López-Dahab doubling: (X^4 + bZ^4 : X^2 Z^2). Both products have the factor Z."""
    scaled = curve.fourth_root_b * z
    product = x * z
    return ((x + scaled) ** 2) ** 2, product**2


def differential_add(
    x1: Element, z1: Element, x2: Element, z2: Element, x: Element
) -> tuple[Element, Element]:
    """López-Dahab addition of two points whose difference has the affine x."""
    left, right = x1 * z2, x2 * z1
    cross = left * right
    z3 = (left + right) ** 2
    return x * z3 + cross, z3


def differential_add_on_one_factor(
    x1: Element, z1: Element, x2: Element, z2: Element, x: Element
) -> tuple[Element, Element]:
    """The same for one more squaring, with a factor common to the last two products."""
    left = x1 * z2
    gap = left + x2 * z1
    return (x * gap + left) * gap + left**2, gap**2


def recover(
    x1: Element, z1: Element, x2: Element, z2: Element, x: Element, y: Element
) -> tuple[Element, Element]:
    """The affine kP, from kP = (x1 : z1), (k + 1)P = (x2 : z2) and P = (x, y)."""
    # In this order it needs no temporary, where the stack is deepest.
    first, second, zz = x1 * z2, x2 * z1, z1 * z2
    inverse = (x * zz) ** -1
    x3 = first * inverse * x
    ratio, slope = second * inverse, zz * inverse * y
    gap = x + x3
    return x3, (ratio * gap + slope + x3) * gap + y


def double_affine(x: Element, curve: Coefficients) -> Element:
    """x^2 + b / x^2, which keeps 0 for infinity."""
    return (x + curve.sqrt_b / x) ** 2


def differential_add_affine(x1: Element, gap: Element, x: Element) -> Element:
    """The sum of two points whose x differ by `gap`, which is not 0, and whose difference has x."""
    ratio = x1 / gap
    return ratio**2 + ratio + x


def recover_affine(x1: Element, x2: Element, x: Element, y: Element) -> Element:
    """The y of kP, from the x of kP and of (k + 1)P, and P = (x, y)."""
    first = x1 + x
    return (first * (x2 + x) + x**2 + y) * first / x + y
