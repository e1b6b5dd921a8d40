"""Standard projective coordinates: (X / Z, Y / Z)."""

from curvesmith.generator.algorithms.formulas import Coefficients
from curvesmith.generator.algorithms.oef.points.equation import rise
from curvesmith.generator.algorithms.points import projective
from curvesmith.generator.algorithms.points.system import Point, Sum, System


def double(p: Point, curve: Coefficients) -> Point:
    """6M + 5S and a product with a; 7M + 3S if a is -3, and 6M + 4S if it is 0."""
    slope = rise(p.x, p.z, curve)
    run = 2 * (p.y * p.z)
    height = p.y * run
    width = 2 * (p.x * height)
    x = slope**2 - width - width
    y3 = slope * (width - x) - 2 * height**2
    x3 = x * run
    return Point(x3, y3, run**2 * run)


def add(p: Point, q: Point, curve: Coefficients) -> Sum:
    """12M + 2S, or 9M + 2S if mixed."""
    x1, y1 = p.x * q.z, p.y * q.z
    dx, dy = q.x * p.z - x1, q.y * p.z - y1
    zz = p.z * q.z
    square = dx**2
    width = square * x1
    cube = square * dx
    x = dy**2 * zz - cube - width - width
    y3 = dy * (width - x) - cube * y1
    return Sum(Point(dx * x, y3, cube * zz), dx, dy)


SYSTEM = System("(x / z, y / z)", double, add, lambda p: -p.y, projective.SYSTEM.normalise)
