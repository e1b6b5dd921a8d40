"""The reference interpreter against oracles that share nothing with it."""

import random

import pytest
from flint import nmod_poly

from curvesmith.verify.reference import Field, Group, field_of
from tests.support import oef, oef_checks, openssl

POLYNOMIALS = [0b111, 0b11111, 0x11B, 1 << 163 | 0xC9, 1 << 233 | 1 << 159 | 1]


def to_flint(value):
    return nmod_poly([value >> i & 1 for i in range(value.bit_length())], 2)


@pytest.mark.parametrize("polynomial", POLYNOMIALS)
def test_field_agrees_with_flint(polynomial):
    field, modulus, rng = Field(polynomial), to_flint(polynomial), random.Random(polynomial)
    for _ in range(20):
        a, b = rng.randrange(1, 1 << field.degree), rng.getrandbits(field.degree)
        assert to_flint(field.mul(a, b)) == to_flint(a) * to_flint(b) % modulus
        assert to_flint(field.inv(a)) == to_flint(a).xgcd(modulus)[1]
        assert to_flint(field.sqrt(a)) ** 2 % modulus == to_flint(a)
        conjugate, trace = to_flint(a), to_flint(0)
        for _ in range(field.degree):
            conjugate, trace = conjugate**2 % modulus, trace + conjugate
        assert to_flint(field.trace(a)) == trace
        root = field.solve_quadratic(a)
        assert root is None if field.trace(a) else field.sqr(root) ^ root == a
    assert field.inv(0) == 0


@pytest.mark.parametrize("name", ["sect163k1", "sect233r1", "c2pnb176v1"])
def test_group_agrees_with_openssl(name):
    curve = openssl.curve(name)
    group, rng = Group(curve), random.Random(name)
    for k in (1, 2, curve.order - 1, rng.randrange(1, curve.order)):
        assert group.encode(group.multiply(k, group.generator)) == openssl.public_key(name, k)
    assert group.multiply(curve.order, group.generator) is None
    lifted = [group.lift(rng.getrandbits(group.field.degree)) for _ in range(12)]
    for point in filter(None, [group.generator, group.lift(0), *lifted]):
        encoded = group.encode(point)
        assert openssl.is_on_curve(name, encoded)
        assert (group.decode(encoded) == point) == openssl.is_in_subgroup(name, encoded)


def assert_gives(spec, answers):
    field = field_of(spec)
    for case in answers:
        u, v = case.u, case.v
        of_both = field.add(u, v), field.sub(u, v), field.mul(u, v)
        assert oef.Answers(u, v, *of_both, field.sqr(u), field.inv(u), field.frobenius(u)) == case
        assert field.encode(u) == oef.encode(spec, u)
        assert field.decode(field.encode(u)) == u
    assert all(field.decode(data) is None for data in oef_checks.bad_encodings(spec, 1))


@pytest.mark.parametrize("name", oef.SHIPPED)
def test_oefs_agree_with_their_vector_files(name):
    vectors = oef.vector_file(name)
    assert_gives(vectors.curve.field, vectors.answers)
    group = Group(vectors.curve)
    for k, multiple in vectors.multiples.items():
        assert group.multiply(k, group.generator) == multiple


@pytest.mark.parametrize(
    ("p", "m", "least_w"), [(3, 2, 1), (5, 32, 1), (127, 9, 60), (65537, 4, 1), (2**32 - 5, 5, 1)]
)
def test_oefs_agree_with_pari(p, m, least_w):
    spec = oef.field(p, m, least_w)
    answers = oef.answers(spec, oef_checks.operand_pairs(spec, 3))
    assert_gives(spec, answers)
    field, last = field_of(spec), answers[-1]
    assert field.sqrt(last.square) in (last.u, field.sub(0, last.u))


@pytest.mark.parametrize(("p", "m", "cofactor"), [(5, 2, 1), (257, 4, 2), (127, 3, 3)])
def test_oef_groups_agree_with_pari(p, m, cofactor):
    curve = oef.curve(oef.field(p, m), cofactor)
    group, n = Group(curve), curve.order
    scalars = [1, 2, n // 3, n - 1, n]
    multiples = [group.multiply(k, group.generator) for k in scalars]
    assert multiples == oef.multiples(curve, scalars)
    for point in multiples[:-1]:
        assert group.decode(oef.encode_point(curve.field, point)) == point
        assert group.lift(point[0]) in (point, group.negate(point))
    for point in oef.outside_the_subgroup(curve) if cofactor > 1 else ():
        assert group.residual(*point) == 0
        assert group.decode(oef.encode_point(curve.field, point)) is None
