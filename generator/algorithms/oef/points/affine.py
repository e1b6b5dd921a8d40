"""Affine coordinates: the chord and the tangent, with a division in each."""

from curvesmith.generator.algorithms.formulas import Coefficients
from curvesmith.generator.algorithms.oef.points.equation import rise
from curvesmith.generator.algorithms.points.system import Point, Sum, System
from curvesmith.generator.ir.formula import Element


def double(p: Point, curve: Coefficients) -> Point:
    """1I + 2M + 2S"""
    return tangent(p, (2 * p.y) ** -1, curve)


def add(p: Point, q: Point, curve: Coefficients) -> Sum:
    """1I + 2M + 1S"""
    dx, dy = q.x - p.x, q.y - p.y
    return Sum(on_line(p, q.x, dy / dx), dx, dy)


def double_add(p: Point, q: Point, curve: Coefficients) -> tuple[Sum, Element]:
    """(P + Q) + P without the y of P + Q, after Eisenträger and others: 2I + 3M + 2S."""
    dx, dy = q.x - p.x, q.y - p.y
    first = dy / dx
    middle = first**2 - p.x - q.x
    gap = p.x - middle
    return Sum(on_line(p, middle, 2 * p.y / gap - first), dx, dy), gap


def tangent(p: Point, inverse: Element, curve: Coefficients) -> Point:
    """2P, given 1 / 2y."""
    return on_line(p, p.x, rise(p.x, curve.one, curve) * inverse)


def on_line(p: Point, other_x: Element, slope: Element) -> Point:
    """The sum of p and the point at `other_x`, on the line with this slope."""
    x = slope**2 - p.x - other_x
    return Point(x, slope * (p.x - x) - p.y, p.z)


SYSTEM = System(
    "(x, y)", double, add, lambda p: -p.y, lambda p: (p.x, p.y), axes="xy", double_add=double_add
)
