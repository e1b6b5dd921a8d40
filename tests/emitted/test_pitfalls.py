"""Ways in which small elliptic-curve libraries have failed their users: wrong bytes and answers.

`test_pitfalls_of_building.py` has those that come with a compiler or a part.
"""

import dataclasses
import itertools
import random
import re

import pytest

from curvesmith.dsl import load_kernel
from curvesmith.errors import InputError
from curvesmith.measure.api import Buffer
from tests.support import checks, openssl, points
from tests.support.exchanges import (
    ENCODING,
    NOT_IN_SUBGROUP,
    SCALAR,
    SIGNATURE,
    answer,
    full_kernel,
    one_of_each,
    openssl_name,
    scalar,
)
from tests.support.kernels import spell

pytestmark = pytest.mark.xdist_group("protocols")

K233, EVEN, ON_AVR = ("k233", "c"), ("c2pnb176v1", "c"), ("k163", "atmega128")


def on(*quick, full=()):
    slow = (pytest.param(*pair, marks=pytest.mark.full) for pair in full)
    return pytest.mark.parametrize(("curve", "target"), [*quick, *slow])


@pytest.fixture
def session(running, curve, target):
    return running(curve, target)


@pytest.fixture
def name(curve):
    return openssl_name(curve)


def calls_with(session, kind, value):
    """Calls that are valid but for `value`, in each place where a buffer of this kind is read."""
    for function, case in one_of_each(session).items():
        for place, read in enumerate(session.functions[function].inputs):
            good = case.inputs[place]
            values = [value] if read is kind else []
            if (kind, read) == (Buffer.POINT, Buffer.TWO_POINTS):
                values = [value + good[len(value) :], good[: len(value)] + value]
            for bad in values:
                yield function, (*case.inputs[:place], bad, *case.inputs[place + 1 :])


def check_refused_everywhere(session, kind, value, status):
    """Returns the functions that it called."""
    calls = list(calls_with(session, kind, value))
    for function, inputs in calls:
        result = session.call(function, *inputs)
        assert result.status == status, f"{function} on {value.hex()}"
        assert not any(b"".join(result.buffers)), f"{function} did not zero its output"
    return {function for function, _ in calls}


@on(K233, EVEN)
def test_the_shared_secret_is_x_alone_and_the_cofactor_is_a_choice(session, name):
    k, peer = checks.random_scalar(name), openssl.public_key(name, 3)
    plain, with_cofactor = (
        answer(session, function, scalar(session, k), peer)
        for function in ("ecdh", "ecdh_cofactor")
    )
    assert plain == openssl.derive(name, k, peer)
    assert plain != with_cofactor == openssl.derive(name, k, peer, cofactor=True)


@on(K233, EVEN)
def test_a_leading_zero_byte_is_kept(session, name):
    generator, digest = openssl.public_key(name, 1), bytes(2) + b"\xff" * 30
    k = next(
        k for k in itertools.count(2) if not answer(session, "public_key", scalar(session, k))[1]
    )
    key, point = scalar(session, k), openssl.public_key(name, k)
    assert key[0] == point[1] == 0
    assert answer(session, "ecdh", key, generator) == openssl.derive(name, k, generator)
    assert answer(session, "point_compress", point) == openssl.convert(name, point, "compressed")
    der = answer(session, "signature_to_der", answer(session, "ecdsa_sign", key, digest))
    assert openssl.verifies(name, point, digest, der)


@pytest.mark.parametrize("constant", ["a", "b", "gx", "gy", "order", "cofactor"])
@pytest.mark.parametrize("curve", ["k233", "c2pnb208w1", "b163"])  # a = 0 on the first two
def test_a_mistyped_constant_is_noticed(tmp_path, name, constant):
    right, path = openssl.curve(name), tmp_path / "typed.curve"
    path.write_text(spell(right))
    assert load_kernel(str(path)).curve.a == right.a
    slip = 2 if constant == "order" else 1
    path.write_text(
        spell(dataclasses.replace(right, **{constant: getattr(right, constant) ^ slip}))
    )
    with pytest.raises(InputError):
        load_kernel(str(path))


@on(K233, EVEN, full=[ON_AVR, ("c2tnb191v3", "c")])
def test_a_point_outside_the_subgroup_is_refused_by_every_function(session, name):
    outside = {why: point for why, point in points.bad_points(name).items() if "order" in why}
    assert not any(outside["order 2"][1 : 1 + session.kernel.field.element_bytes])  # (0, √b)
    for point in outside.values():
        called = check_refused_everywhere(session, Buffer.POINT, point, NOT_IN_SUBGROUP)
        assert called >= {"ecdh_cofactor", "ecdsa_verify", "elgamal_decrypt", "point_compress"}
        checks.check_refused(
            session, "point_decompress", openssl.convert(name, point, "compressed")
        )


@on(K233, ON_AVR)
def test_a_coordinate_past_the_field_is_not_reduced(session, name):
    bad, size = points.bad_points(name), session.kernel.field.element_bytes
    for why in ("x + f", "y + f", f"bit {8 * size - 1} of x", f"bit {8 * size - 1} of y"):
        assert "ecdh" in check_refused_everywhere(session, Buffer.POINT, bad[why], ENCODING)
    compressed = b"\2" + bad["x + f"][1 : 1 + size]
    assert check_refused_everywhere(session, Buffer.COMPRESSED, compressed, ENCODING)


@on(K233, EVEN, full=[ON_AVR, ("b163", "cortex-m0plus")])
def test_the_least_and_the_greatest_scalars_work(session, name):
    """`test_every_secret_takes_the_same_path` times them."""
    n, peer, digest = session.kernel.curve.order, openssl.public_key(name, 3), bytes(range(32))
    checks.check_products(session, name, [1, 2, n - 2, n - 1])
    for k in (1, 2, n - 2, n - 1):
        key, point = scalar(session, k), openssl.public_key(name, k)
        assert answer(session, "keygen", (k - 1).to_bytes(len(key) + 16)) == key + point
        assert answer(session, "ecdh", key, peer) == openssl.derive(name, k, peer)
        assert answer(session, "ecdh_cofactor", key, peer) == openssl.derive(name, k, peer, True)
        signature = answer(session, "ecdsa_sign_with_nonce", key, digest, key)
        assert openssl.verifies(name, point, digest, answer(session, "signature_to_der", signature))
        assert session.call("ecdsa_verify", signature, point, digest).status == 0


@on(K233, EVEN, full=[ON_AVR])
def test_a_scalar_out_of_range_is_refused_and_left_as_it_was(session):
    """The session fails any call that changes an input."""
    for bad in points.bad_scalars(session.kernel.curve):
        called = check_refused_everywhere(session, Buffer.SCALAR, bad, SCALAR)
        assert called >= {"ecdh", "ecdsa_sign", "elgamal_encrypt", "elgamal_decrypt"}
        for signature in (bad + scalar(session, 1), scalar(session, 1) + bad):
            assert check_refused_everywhere(session, Buffer.SIGNATURE, signature, SIGNATURE)


@on(K233, full=[("k409", "c")])
def test_a_scalar_may_be_shorter_than_a_coordinate(session, curve):
    """Each buffer is an allocation of just its size, which the address sanitizer guards."""
    macros = re.findall(r"#define EC_(\w+)_BYTES +(\d+)", full_kernel(curve, "c").files["ec.h"])
    size = {macro: int(value) for macro, value in macros}
    assert (size["FE"], size["SCALAR"]) == {"k233": (30, 29), "k409": (52, 51)}[curve]
    assert (size["SIGNATURE"], size["COMPRESSED"]) == (2 * size["SCALAR"], 1 + size["FE"])
    for function, case in one_of_each(session).items():
        assert answer(session, function, *case.inputs) == case.output


@on(EVEN, ON_AVR, full=[K233, ("b283", "c")])
def test_a_long_digest_is_cut_by_bits(session, name):
    k, bits = checks.random_scalar(name), session.kernel.curve.order.bit_length()
    key, point, rng = scalar(session, k), openssl.public_key(name, k), random.Random(name)
    for size in (1, len(key) - 1, len(key), len(key) + 1, 64):
        digest = b"\xff" + rng.randbytes(size - 1)
        signature = answer(session, "ecdsa_sign", key, digest)
        assert openssl.verifies(name, point, digest, answer(session, "signature_to_der", signature))
    for bit, status in ((bits - 1, SIGNATURE), (bits, 0)):  # from the left
        changed = (int.from_bytes(digest) ^ 1 << 511 - bit).to_bytes(64)
        assert session.call("ecdsa_verify", signature, point, changed).status == status


@on(K233, ON_AVR, full=[("b571", "c")])  # where the length may be 128 or more
def test_der_is_openssls_byte_for_byte(session):
    n = session.kernel.curve.order
    top = 1 << (n.bit_length() - 1) // 8 * 8
    pairs = [(1, 0x7F), (0x80, 0x100), (top - 1, top // 2 - 1), (top, 1), (n - 1, n - 1)]
    pairs += [(n - 1, 256**size) for size in range(48, 53) if 256**size < n]
    for r, s in pairs:
        signature, der = scalar(session, r) + scalar(session, s), openssl.signature_in_der(r, s)
        assert answer(session, "signature_to_der", signature) == der
        assert answer(session, "signature_from_der", der) == signature
    for padding in ("3007 02020001 020101", "3006 020180 020101", "308106 020101 020101"):
        checks.check_refused(session, "signature_from_der", bytes.fromhex(padding))


@on(K233, EVEN, full=[("c2pnb208w1", "c")])
def test_the_compression_bit_is_that_of_y_over_x(session, name):
    is_bit_of_y = set()
    for point in (openssl.public_key(name, k) for k in range(1, 9)):
        compressed = openssl.convert(name, point, "compressed")
        assert answer(session, "point_compress", point) == compressed
        assert answer(session, "point_decompress", compressed) == point
        is_bit_of_y.add(compressed[0] % 2 == point[-1] % 2)
    assert False in is_bit_of_y


@on(K233, EVEN, full=[ON_AVR, ("b163", "cortex-m0plus"), ("oef160", "c")])
def test_any_output_may_be_any_input(session):
    for name, case in one_of_each(session).items():
        function = session.functions[name]
        outputs = [i for i, kind in enumerate(function.outputs) if kind is not Buffer.LENGTH]
        for output, place in itertools.product(outputs, range(len(case.inputs))):
            result = session.call(name, *case.inputs, alias={output: place})
            assert (result.status, result.output) == (0, case.output), (name, output, place)
