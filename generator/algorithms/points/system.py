"""What a system of coordinates consists of.

An affine point is one whose z is the constant 1. That folds away, so one formula gives both the
full and the mixed addition. Each formula names its values in an order that needs few temporaries.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from curvesmith.generator.algorithms.formulas import Coefficients
from curvesmith.generator.ir.formula import Element


class Point(NamedTuple):
    x: Element
    y: Element
    z: Element
    # Some systems keep these beside the coordinates.
    zz: Element | None = None  # z^2
    zzz: Element | None = None  # z^3
    azzzz: Element | None = None  # a z^4

    @property
    def is_affine(self) -> bool:
        return self.z.value == 1


class Sum(NamedTuple):
    """Of two finite points. It is right unless `dx` is 0, and then they are equal if `dy` is 0.

    Outside affine coordinates, a `dx` of 0 makes z 0.
    """

    point: Point
    dx: Element
    dy: Element


def point_of(total: Sum | Point) -> Point:
    return total.point if isinstance(total, Sum) else total


Pair = tuple[Element, Element]


def _unchanged(x: Element, y: Element) -> Pair:
    return x, y


@dataclass(frozen=True)
class System:
    meaning: str  # of the members of a point, for the output's comment
    double: Callable[[Point, Coefficients], Point]  # keeps a z of 0
    # Of two finite points. A formula that is right for equal and opposite ones gives a `Point`.
    add: Callable[[Point, Point, Coefficients], Sum | Point]
    negated_y: Callable[[Point], Element]
    normalise: Callable[[Point], Pair]  # to affine; a z of 0 gives (0, 0)
    axes: Sequence[str] = "xyz"  # the members of `Point` that it holds
    affine_meaning: str = "(x, y)"
    from_xy: Callable[[Element, Element], Pair] = _unchanged
    to_xy: Callable[[Element, Element], Pair] = _unchanged
    # From an affine point, with every member that the system holds.
    lift: Callable[[Point, Coefficients], Point] = lambda p, _: p
    # (P + Q) + P, and the difference of the x of P + Q and of P, which is 0 if that is infinite.
    double_add: Callable[[Point, Point, Coefficients], tuple[Sum, Element]] | None = None
    # Makes the members beyond x, y and z anew. With it, an addition never reads them, so the
    # doubling before an addition need not write them.
    refresh: Callable[[Point, Coefficients], Point] | None = None
    # On a Koblitz curve, the multiple by 2 / tau. It keeps a z of 0.
    conjugate: Callable[[Point, Coefficients], Point] | None = None
