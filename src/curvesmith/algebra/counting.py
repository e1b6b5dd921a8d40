"""What can be learnt cheaply about the number of points on a curve."""

import math
import random
from collections.abc import Iterator

from flint import fmpz

from curvesmith.algebra import affine, gf2, weierstrass
from curvesmith.model import Curve, ExtensionField, binary

_LARGEST_COUNTED_FIELD = 1024


def is_prime(n: int) -> bool:
    """The Baillie-PSW test, which no known composite passes. A proof would take seconds."""
    return n > 1 and bool(fmpz(n).is_probable_prime())


def annihilates(scalar: int, point: affine.Point, curve: Curve) -> bool:
    """Whether scalar · point is the point at infinity."""
    multiply = weierstrass.multiply if isinstance(curve.field, ExtensionField) else affine.multiply
    return multiply(scalar, point, curve) is None


def possible_cofactors(curve: Curve) -> range:
    """Each h for which h·n is within the Hasse bound and, on a binary curve, agrees with Tr(a).

    There the point (0, √b) has order 2, and some point has order 4 exactly when Tr(a) = 0.
    """
    q, n = curve.field.size, curve.order
    slack = math.isqrt(4 * q)
    least = max(1, -(-(q + 1 - slack) // n))
    most = (q + 1 + slack) // n
    if isinstance(curve.field, ExtensionField):
        return range(least, most + 1)
    residue = 2 * gf2.trace(curve.a, binary(curve.field).polynomial)
    return range(least + (residue - least) % 4, most + 1, 4)


def certain_cofactor(curve: Curve) -> int | None:
    """The true cofactor, where that is cheap to find. The curve's order must be right."""
    if curve.field.size <= _LARGEST_COUNTED_FIELD:
        return count_points(curve) // curve.order
    possible = possible_cofactors(curve)
    return possible[0] if possible[0] == possible[-1] else None


def count_points(curve: Curve) -> int:
    """The exact count, infinity included. It tries every x, so the field must be tiny."""
    if isinstance(curve.field, ExtensionField):
        return weierstrass.count_points(curve)
    modulus = binary(curve.field).polynomial
    xs = range(1, curve.field.size)
    return 2 + 2 * sum(gf2.trace(_reduced_right_side(x, curve), modulus) == 0 for x in xs)


def sample_points(curve: Curve, tries: int) -> Iterator[tuple[int, int]]:
    """Points above pseudo-random x, the same on every run. About half of the tries give one."""
    if isinstance(curve.field, ExtensionField):
        yield from weierstrass.sample_points(curve, tries)
        return
    modulus = binary(curve.field).polynomial
    generator = random.Random(0)
    for _ in range(tries):
        x = generator.randrange(1, curve.field.size)
        z = gf2.solve_quadratic(_reduced_right_side(x, curve), modulus)
        if z is not None:
            yield x, gf2.multiply(x, z, modulus)


def _reduced_right_side(x: int, curve: Curve) -> int:
    """With y = xz the curve's equation is z^2 + z = x + a + b/x^2."""
    modulus = binary(curve.field).polynomial
    return x ^ curve.a ^ gf2.multiply(curve.b, gf2.invert(gf2.square(x), modulus), modulus)
