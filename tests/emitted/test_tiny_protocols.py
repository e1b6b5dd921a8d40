"""The protocols on curves so small that every exceptional case comes up."""

from itertools import product

import pytest

from curvesmith.model import BinaryField, Curve
from curvesmith.verify.reference import Group
from curvesmith.verify.reference.protocols import Protocols
from tests.emitted.test_small_curves import all_points
from tests.support.kernels import FULL_API, sources

DEGENERATE = 6


def tiny_curve(polynomial, order, cofactor):
    field = BinaryField("f", polynomial)
    for a, b in product(range(field.size), range(1, field.size)):
        group = Group(Curve("tiny", field, a, b, 0, 0, 0, 0))
        if len(points := all_points(group)) + 1 == order * cofactor:
            generator = next(p for p in points if group.multiply(order, p) is None)
            return Curve("tiny", field, a, b, *generator, order, cofactor)
    raise AssertionError("there is no such curve")


@pytest.mark.parametrize(
    ("polynomial", "order", "cofactor"),
    [(0b10011, 3, 6), pytest.param(0b1011, 7, 2, marks=pytest.mark.full)],
)
def test_every_key_nonce_and_message(polynomial, order, cofactor):
    curve = tiny_curve(polynomial, order, cofactor)
    reference, keys = Protocols(curve), [bytes([k]) for k in range(1, curve.order)]
    digests = [bytes([e << 8 - curve.order.bit_length()]) for e in range(curve.order)]
    points, refused = [reference.public_key(k) for k in keys], set()
    cases = {
        "ecdh_cofactor": product(keys, points),
        "ecdsa_sign": product(keys, digests),
        "ecdsa_sign_with_nonce": product(keys, digests, keys),
        "elgamal_encrypt": product(points, points, keys),
        "elgamal_decrypt": product(map(b"".join, product(points, points)), keys),
    }
    with sources(curve, "c", FULL_API, proved=False).start() as session:
        assert session.call("self_test").status == 0
        for name, inputs in ((key, each) for key in cases for each in cases[key]):
            expected, result = getattr(reference, name)(*inputs), session.call(name, *inputs)
            zeros = bytes(len(result.output))
            assert (result.status, result.output) == (
                (0, expected) if expected else (DEGENERATE, zeros)
            ), (name, inputs)
            refused |= {name} if result.status else set()
    assert ("ecdsa_sign" in refused) >= (curve.order == 3)  # there, no nonce can work
    assert ("ecdh_cofactor" in refused) == (cofactor % curve.order == 0)
    assert {"ecdsa_sign_with_nonce", "elgamal_encrypt", "elgamal_decrypt"} <= refused
