"""Pornin's (x, s) coordinates: x = X / Z, and s = y + x^2 = S / Z^2, which is held in place of y.

The curve is s^2 + xs = x^4 + ax^2 + b. The addition fails only where the two points differ by the
point of order 2, so among points of odd order it has no case for equal or opposite ones.
"""

from curvesmith.generator.algorithms.formulas import Coefficients
from curvesmith.generator.algorithms.points import lopez_dahab
from curvesmith.generator.algorithms.points.system import Pair, Point, System
from curvesmith.generator.ir.formula import Element


def conjugate(p: Point, curve: Coefficients) -> Point:
    """The point whose members, squared, are those of 2P: 3M + 2S. It needs a free a."""
    zz = curve.sqrt_b * p.z**2
    t = p.x * p.z
    x3 = p.x**2 + zz
    return Point(x3, (p.y + curve.a * t) * x3 + zz * t, t)


def double(p: Point, curve: Coefficients) -> Point:
    """3M + 5S, and a product with the root of b. Where a is not free, 1S and a product more."""
    if curve.a_is_free:
        root = conjugate(p, curve)
        return Point(root.x**2, root.y**2, root.z**2)
    g = curve.b * (p.z**2) ** 2
    z3 = (p.x * p.z) ** 2
    x3 = (p.x**2) ** 2 + g
    return Point(x3, (p.y**2 + curve.a * z3) * x3 + g * z3, z3)


def add(p: Point, q: Point, curve: Coefficients) -> Point:
    """9M + 2S, or 7M + 2S if mixed, and products with a and b. 1M less where a is 0."""
    t1 = p.x * p.z
    xx = p.x * q.x
    t2 = q.x * q.z
    both = p.y + t1
    ss = p.y * q.y
    u = ss + curve.a * (t1 * t2)
    g = curve.b * (p.z * q.z) ** 2
    z3 = both * (q.y + t2) + ss
    x3 = xx**2 + g
    return Point(x3, u * x3 + g * z3, z3)


def _swap_y_and_s(x: Element, y: Element) -> Pair:
    return x, y + x**2


SYSTEM = System(
    "whose x is .x / .z and whose y + x^2 is .y / .z^2",
    double,
    add,
    lopez_dahab.SYSTEM.negated_y,
    lopez_dahab.SYSTEM.normalise,
    affine_meaning="whose x is .x and whose y + x^2 is .y",
    from_xy=_swap_y_and_s,
    to_xy=_swap_y_and_s,
    conjugate=conjugate,
)
