"""Curves so small that every scalar and every point can be tried."""

import itertools

import pytest
from flint import fmpz

from curvesmith.model import BinaryField, Curve
from curvesmith.verify.reference import Group
from tests.support import checks
from tests.support.kernels import sources


def all_points(group):
    lifted = filter(None, map(group.lift, range(1 << group.field.degree)))
    return sorted({point for p in lifted for point in (p, group.negate(p))})


def find_curve(polynomial, cofactor):
    field = BinaryField("f", polynomial)
    elements = range(1 << field.degree)
    for b, a in itertools.product(elements[1:], (0, *(1 << i for i in range(field.degree)))):
        group = Group(Curve("tiny", field, a, b, 0, 0, 0, 0))
        on_curve = all_points(group)
        order, rest = divmod(len(on_curve) + 1, cofactor)
        if not rest and fmpz(order).is_prime():
            generator = next(filter(None, (group.multiply(cofactor, p) for p in on_curve)))
            return Curve("tiny", field, a, b, *generator, order, cofactor)
    raise AssertionError(f"no curve over {polynomial:#x} has cofactor {cofactor}")


# Each cofactor has its own test of the subgroup, and even degrees have no half-trace.
@pytest.mark.parametrize(
    ("polynomial", "cofactor", "target"),
    [
        (0b10000011, 2, "atmega328p"),
        (0b10000011, 4, "c"),
        (0b100011011, 2, "c"),
        pytest.param(0b100011011, 4, "atmega328p", marks=pytest.mark.full),
        (0b100011011, 6, "c"),
        (0b100011011, 8, "atmega328p"),
    ],
)
def test_every_scalar_and_every_point(polynomial, cofactor, target):
    curve = find_curve(polynomial, cofactor)
    group = Group(curve)
    multiples = [group.encode(group.multiply(k, group.generator)) for k in range(curve.order)]
    with sources(curve, target).start() as session:
        for k in range(256):
            if not 0 < k < curve.order:
                checks.check_refused(session, "public_key", bytes([k]))
                continue
            assert session.call("public_key", bytes([k])).output == multiples[k]
            product = session.call("point_mul", bytes([k]), multiples[k])
            assert (product.status, product.output) == (0, multiples[k * k % curve.order])
        for x, y in all_points(group):
            for point in (group.encode((x, y)), group.encode((x, y ^ 2))):
                accepted = session.call("point_check", point).status == 0
                assert accepted == (point in multiples), point.hex()
