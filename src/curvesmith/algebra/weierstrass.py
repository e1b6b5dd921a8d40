"""The points of y^2 = x^3 + ax + b over an OEF, for public values only."""

import random
from collections.abc import Iterator

from flint import fq_default

from curvesmith.algebra import oef
from curvesmith.algebra.affine import Point
from curvesmith.model import Curve, extension

_Point = tuple[fq_default, fq_default] | None


def _elements(curve: Curve, *values: int) -> list[fq_default]:
    return [oef.to_flint(value, extension(curve.field)) for value in values]


def _right_side(abscissa: int, curve: Curve) -> fq_default:
    x, a, b = _elements(curve, abscissa, curve.a, curve.b)
    return (x * x + a) * x + b


def is_singular(curve: Curve) -> bool:
    a, b = _elements(curve, curve.a, curve.b)
    return (4 * a**3 + 27 * b**2).is_zero()


def j_degree(curve: Curve) -> int:
    """The degree over GF(p) of the least field that holds the j-invariant."""
    a, b = _elements(curve, curve.a, curve.b)
    j = 6912 * a**3 / (4 * a**3 + 27 * b**2)
    return next(d for d in range(1, curve.field.degree + 1) if j.frobenius(d) == j)


def is_on_curve(point: Point, curve: Curve) -> bool:
    return point is None or _elements(curve, point[1])[0] ** 2 == _right_side(point[0], curve)


def _add(p: _Point, q: _Point, a: fq_default) -> _Point:
    if p is None or q is None:
        return p or q
    (x1, y1), (x2, y2) = p, q
    if x1 == x2 and y1 == -y2:
        return None
    slope = (3 * x1 * x1 + a) / (2 * y1) if x1 == x2 else (y2 - y1) / (x2 - x1)
    x3 = slope * slope - x1 - x2
    return x3, slope * (x1 - x3) - y1


def add(p: Point, q: Point, curve: Curve) -> Point:
    if p is None or q is None:
        return p or q
    a, x1, y1, x2, y2 = _elements(curve, curve.a, *p, *q)
    return _to_integers(_add((x1, y1), (x2, y2), a), curve)


def multiply(scalar: int, point: Point, curve: Curve) -> Point:
    if point is None:
        return None
    a, x, y = _elements(curve, curve.a, *point)
    result: _Point = None
    for bit in f"{scalar:b}":
        result = _add(result, result, a)
        if bit == "1":
            result = _add(result, (x, y), a)
    return _to_integers(result, curve)


def _to_integers(point: _Point, curve: Curve) -> Point:
    field = extension(curve.field)
    return point and (oef.from_flint(point[0], field), oef.from_flint(point[1], field))


def count_points(curve: Curve) -> int:
    """The exact count, infinity included. It tries every x, so the field must be tiny."""
    sides = (_right_side(x, curve) for x in range(curve.field.size))
    return 1 + sum(1 if side.is_zero() else 2 * side.is_square() for side in sides)


def sample_points(curve: Curve, tries: int) -> Iterator[tuple[int, int]]:
    """Points above pseudo-random x, the same on every run. About half of the tries give one."""
    generator = random.Random(0)
    for _ in range(tries):
        x = generator.randrange(curve.field.size)
        if (side := _right_side(x, curve)).is_square():
            yield x, oef.from_flint(side.sqrt(), extension(curve.field))
