"""ecdsa_sign gives the signatures of RFC 6979, with our SHA-256 or with the caller's."""

import hashlib

import pytest

from tests.support import nist, rfc6979
from tests.support.kernels import sources

full = pytest.mark.full


def assert_signs_the_vectors(curve, kernel):
    size = kernel.kernel.curve.scalar_bytes
    with kernel.start() as session:
        for vector in rfc6979.vectors(curve):
            digest = hashlib.sha256(vector.message).digest()
            signature = session.call("ecdsa_sign", vector.key.to_bytes(size), digest).output
            assert session.call("signature_to_der", signature).output == vector.der


@pytest.mark.parametrize(
    ("curve", "target"),
    [
        ("k163", "c"),
        *(pytest.param(curve, "c", marks=full) for curve in nist.CURVES if curve != "k163"),
        pytest.param("k163", "atmega128", marks=full),
        pytest.param("k163", "cortex-m0plus", marks=full),
    ],
)
def test_the_vectors(curve, target):
    assert_signs_the_vectors(curve, sources(curve, target, "api=ecdsa", proved=False))


def test_the_callers_hash_takes_the_place_of_ours():
    ours = sources("k163", "c", "api=ecdsa", proved=False)
    theirs = sources("k163", "c", "api=ecdsa", "sha256=external", proved=False)
    assert_signs_the_vectors("k163", theirs)
    for part in ("sha256_compress", "0x428a2f98", "0x6a09e667"):
        assert part in ours.files["ec.c"]
        assert part not in theirs.files["ec.c"]
    assert "ec_sha256(" in theirs.files["ec.h"]
    assert "ec_sha256(" not in ours.files["ec.h"]
