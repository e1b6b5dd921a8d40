"""The group law of y^2 + xy = x^3 + ax^2 + b, for public values only."""

from curvesmith.algebra import gf2
from curvesmith.model import Curve, binary

Point = tuple[int, int] | None  # None is the point at infinity


def is_on_curve(point: Point, curve: Curve) -> bool:
    if point is None:
        return True
    x, y = point
    modulus = binary(curve.field).polynomial
    right = gf2.multiply(gf2.multiply(x, x, modulus), x ^ curve.a, modulus) ^ curve.b
    return gf2.multiply(y, x ^ y, modulus) == right


def add(p: Point, q: Point, curve: Curve) -> Point:
    if p is None or q is None:
        return p or q
    (x1, y1), (x2, y2) = p, q
    modulus = binary(curve.field).polynomial
    if x1 != x2:
        slope = gf2.multiply(y1 ^ y2, gf2.invert(x1 ^ x2, modulus), modulus)
    elif y2 == x1 ^ y1:
        return None
    else:
        slope = x1 ^ gf2.multiply(y1, gf2.invert(x1, modulus), modulus)
    x3 = gf2.reduce(gf2.square(slope), modulus) ^ slope ^ x1 ^ x2 ^ curve.a
    return x3, gf2.multiply(slope, x1 ^ x3, modulus) ^ x3 ^ y1


def multiply(scalar: int, point: Point, curve: Curve) -> Point:
    result: Point = None
    for bit in f"{scalar:b}":
        result = add(result, result, curve)
        if bit == "1":
            result = add(result, point, curve)
    return result
