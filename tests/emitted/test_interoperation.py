"""The generated code on one side, and the `openssl` command on the other."""

import random

import pytest

from tests.support import nist, openssl
from tests.support.exchanges import SIGNATURE, answer, openssl_name, scalar

QUICK = [
    ("k233", "c"),
    ("c2pnb176v1", "c"),  # even degree, cofactor 65390
    ("k163", "atmega128"),
]
FULL = [
    *((curve, "c") for curve in nist.CURVES if curve != "k233"),
    ("sect113r1", "c"),
    ("sect239k1", "c"),
    ("c2tnb191v3", "c"),  # cofactor 6
    ("c2pnb208w1", "c"),  # even degree, a = 0, cofactor 65096
    ("c2tnb431r1", "c"),  # odd degree, cofactor 10080
    ("c2pnb176v1", "atmega128"),
    ("c2tnb191v3", "cortex-m4"),
    ("b163", "cortex-m0plus"),
]
pytestmark = [
    pytest.mark.xdist_group("protocols"),
    pytest.mark.parametrize(
        ("curve", "target"), [*QUICK, *(pytest.param(*p, marks=pytest.mark.full) for p in FULL)]
    ),
]


class Parties:
    """Our key comes from `keygen`, and OpenSSL's public key from OpenSSL."""

    def __init__(self, session, name):
        self.session, self.name, self.rng = session, name, random.Random(name)
        size = session.kernel.curve.scalar_bytes
        pair = answer(session, "keygen", self.rng.randbytes(size + 16))
        self.our_key, self.our_point = pair[:size], pair[size:]
        self.their_key = self.rng.randrange(1, session.kernel.curve.order)
        self.their_point = openssl.public_key(name, self.their_key)


@pytest.fixture
def parties(running, curve, target):
    return Parties(running(curve, target), openssl_name(curve))


def test_both_sides_derive_the_same_secret(parties):
    session, name, our_point = parties.session, parties.name, parties.our_point
    assert our_point == openssl.public_key(name, int.from_bytes(parties.our_key))
    for function, cofactor in (("ecdh", False), ("ecdh_cofactor", True)):
        ours = answer(session, function, parties.our_key, parties.their_point)
        assert ours == openssl.derive(name, parties.their_key, our_point, cofactor), function


def test_openssl_verifies_our_signatures(parties):
    session, digest = parties.session, parties.rng.randbytes(32)
    nonce = scalar(session, parties.rng.randrange(1, session.kernel.curve.order))
    for function, more in (("ecdsa_sign", []), ("ecdsa_sign_with_nonce", [nonce])):
        signature = answer(session, function, parties.our_key, digest, *more)
        der = answer(session, "signature_to_der", signature)
        assert openssl.verifies(parties.name, parties.our_point, digest, der), function
    assert not openssl.verifies(parties.name, parties.our_point, digest[::-1], der)


def test_we_verify_openssls_signatures(parties):
    session, digest, point = parties.session, parties.rng.randbytes(32), parties.their_point
    der = openssl.sign(parties.name, parties.their_key, digest)
    signature = answer(session, "signature_from_der", der)
    assert answer(session, "signature_to_der", signature) == der
    assert session.call("ecdsa_verify", signature, point, digest).status == 0, der.hex()
    assert session.call("ecdsa_verify", signature, point, digest[::-1]).status == SIGNATURE


def test_each_side_expands_the_others_compressed_points(parties):
    session, name, k = parties.session, parties.name, parties.their_key
    tags = set()
    for point in (openssl.public_key(name, j) for j in (k, session.kernel.curve.order - k)):
        ours = answer(session, "point_compress", point)
        assert ours == openssl.convert(name, point, "compressed")
        assert answer(session, "point_decompress", ours) == point
        assert openssl.convert(name, ours, "uncompressed") == point
        tags.add(ours[0])
    assert tags == {2, 3}
