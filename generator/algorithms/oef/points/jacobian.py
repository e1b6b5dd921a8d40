"""Jacobian coordinates, alone or with powers of Z kept: (X / Z^2, Y / 2Z^3).

Holding twice the usual Y saves four additions in each doubling, for three more in each addition.
The formulas give every power of Z, and a system computes only those that it keeps.
"""

from dataclasses import replace

from curvesmith.generator.algorithms.formulas import Coefficients
from curvesmith.generator.algorithms.oef.points.equation import rise, times_a
from curvesmith.generator.algorithms.points.system import Pair, Point, Sum, System
from curvesmith.generator.ir.formula import Element


def double(p: Point, curve: Coefficients) -> Point:
    """3M + 6S and a product with a; 4M + 4S if a is -3 or aZ^4 is kept, and 3M + 4S if a is 0."""
    slope = 3 * p.x**2 + p.azzzz if p.azzzz else rise(p.x, _square(p), curve)
    z3 = p.y * p.z
    yy = p.y**2
    width = p.x * yy
    height = yy**2
    x3 = slope**2 - width - width
    doubled = _with_powers(Point(x3, 2 * (slope * (width - x3)) - height, z3), curve)
    return doubled._replace(azzzz=p.azzzz * height) if p.azzzz else doubled


def add(p: Point, q: Point, curve: Coefficients) -> Sum:
    """12M + 4S, or 8M + 3S if mixed. Kept powers of Z save 1M + 1S for each operand."""
    x1, y1 = p.x * _square(q), p.y * _cube(q)
    dx, dy = q.x * _square(p) - x1, _cube(p) * q.y - y1
    run = 2 * dx
    z3 = p.z * q.z * run
    square = run**2
    width, cube = x1 * square, dx * square
    height = y1 * cube
    x3 = dy**2 - cube - width - width
    return Sum(_with_powers(Point(x3, 2 * (dy * (width - x3) - height), z3), curve), dx, dy)


def _square(p: Point) -> Element:
    return p.zz or p.z**2


def _cube(p: Point) -> Element:
    return p.zzz or _square(p) * p.z


def _with_powers(p: Point, curve: Coefficients) -> Point:
    zz = p.z**2
    return p._replace(zz=zz, zzz=zz * p.z, azzzz=times_a(zz**2, curve))


def _lift(p: Point, curve: Coefficients) -> Point:
    return _with_powers(p._replace(y=2 * p.y), curve)


def _normalise(p: Point) -> Pair:
    half = (2 * p.z) ** -1
    square = (2 * half) ** 2
    y = p.y * (square * half)
    return p.x * square, y


_MEANING = "(x / z^2, y / 2z^3)"

SYSTEM = System(_MEANING, double, add, lambda p: -p.y, _normalise, lift=_lift)
CHUDNOVSKY = replace(
    SYSTEM, meaning=f"{_MEANING} with zz = z^2 and zzz = z^3", axes=(*"xyz", "zz", "zzz")
)
MODIFIED = replace(SYSTEM, meaning=f"{_MEANING} with azzzz = a z^4", axes=(*"xyz", "azzzz"))
MIXED = replace(MODIFIED, refresh=_with_powers)
