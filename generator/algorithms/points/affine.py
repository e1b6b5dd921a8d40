"""Affine coordinates: the chord and the tangent, with a division in each."""

from curvesmith.generator.algorithms.formulas import Coefficients
from curvesmith.generator.algorithms.points.system import Pair, Point, Sum, System
from curvesmith.generator.ir.formula import Element


def double(p: Point, curve: Coefficients) -> Point:
    """1I + 2M + 1S"""
    slope = p.y / p.x + p.x
    return _on_line(p, slope, slope**2 + slope + curve.a)


def add(p: Point, q: Point, curve: Coefficients) -> Sum:
    """1I + 2M + 1S"""
    dx, dy = p.x + q.x, p.y + q.y
    slope = dy / dx
    return Sum(_on_line(p, slope, slope**2 + slope + dx + curve.a), dx, dy)


def double_add(p: Point, q: Point, curve: Coefficients) -> tuple[Sum, Element]:
    """(P + Q) + P without the y of P + Q, after Eisenträger, Lauter and Montgomery: 2I + 3M + 2S.

    Also gives the difference of the x of P + Q and of P, which is 0 if the result is infinite.
    """
    dx, dy = p.x + q.x, p.y + q.y
    first = dy / dx
    gap = first**2 + first + q.x + curve.a
    second = (gap + p.x) / gap + first
    return Sum(_on_line(p, second, second**2 + second + gap + curve.a), dx, dy), gap


def _on_line(p: Point, slope: Element, x: Element) -> Point:
    """The opposite of the point at x on the line through p."""
    return Point(x, slope * (p.x + x) + x + p.y, p.z)


def _normalise(p: Point) -> Pair:
    return p.x, p.y


SYSTEM = System(
    "(x, y)", double, add, lambda p: p.y + p.x, _normalise, axes="xy", double_add=double_add
)
