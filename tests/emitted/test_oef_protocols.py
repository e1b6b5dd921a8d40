"""The protocols on OEF curves, against PARI's multiples of G and Python's integers."""

import random

import pytest

from tests.support import oef
from tests.support.exchanges import SIGNATURE, answer, scalar

pytestmark = pytest.mark.xdist_group("protocols")
QUICK = [("oef160", "mac2424")]
FULL = [
    *((curve, "c") for curve in oef.SHIPPED),
    ("oef134", "atmega128"),
    ("oef160", "cortex-m0plus"),
    ("oef160", "cortex-m3"),
    ("oef186", "cortex-m4"),
    ("oef186", "xscale"),
]


@pytest.mark.parametrize(
    ("spec", "target"), [*QUICK, *(pytest.param(*p, marks=pytest.mark.full) for p in FULL)]
)
def test_each_protocol_agrees_with_pari(running, spec, target):
    session, rng = running(spec, target), random.Random(target)
    curve, field = session.kernel.curve, session.kernel.field
    n, seed, digest = curve.order, rng.randbytes(curve.scalar_bytes + 16), rng.randbytes(32)
    k, j, m = int.from_bytes(seed) % (n - 1) + 1, rng.randrange(1, n), rng.randrange(1, n)
    multiples = oef.multiples(curve, [k, j, j * k, m, m + j * k])
    public, hint, _, plain, hidden = (oef.encode_point(field, point) for point in multiples)
    key, nonce = scalar(session, k), scalar(session, j)

    assert answer(session, "keygen", seed) == key + public
    for function in ("ecdh", "ecdh_cofactor"):  # the cofactor is 1
        assert answer(session, function, key, hint) == oef.encode(field, multiples[2][0])

    r, e = multiples[1][0] % n, int.from_bytes(digest) >> 256 - n.bit_length()
    signature = scalar(session, r) + scalar(session, (e + r * k) * pow(j, -1, n) % n)
    assert answer(session, "ecdsa_sign_with_nonce", key, digest, nonce) == signature
    for valid in (signature, answer(session, "ecdsa_sign", key, digest)):
        assert session.call("ecdsa_verify", valid, public, digest).status == 0
    assert session.call("ecdsa_verify", signature, hint, digest).status == SIGNATURE

    assert answer(session, "elgamal_encrypt", plain, public, nonce) == hint + hidden
    assert answer(session, "elgamal_decrypt", hint + hidden, key) == plain

    for x, y in multiples:
        parity = next(filter(None, field.coefficients(y))) % 2
        point, compressed = (
            oef.encode_point(field, (x, y)),
            bytes([2 + parity]) + oef.encode(field, x),
        )
        assert answer(session, "point_compress", point) == compressed
        assert answer(session, "point_decompress", compressed) == point
