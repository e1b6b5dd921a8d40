"""Compressed points, against OpenSSL and PARI."""

import random
from collections import defaultdict

import pytest

from curvesmith.model import BinaryField
from tests.support import lifting, oef, oef_checks, openssl, points
from tests.support.checks import check_constant_time, check_refused
from tests.support.kernels import SANITIZERS, sources
from tests.support.lifting import ENCODING, NOT_IN_SUBGROUP, encode

full = pytest.mark.full


def start(curve, target, *settings):
    built = sources(curve, target, "api=point", *settings, proved=False)
    return built.start(flags=SANITIZERS if target == "c" else ())


def check_pairs(session, pairs):
    """Each is a point and its compressed form."""
    cycles = defaultdict(set)
    for n, (point, short) in enumerate(pairs):
        directions = ("point_compress", point, short), ("point_decompress", short, point)
        for function, given, expected in directions:
            result = session.call(function, given, alias=0 if n % 3 == 0 else None)
            assert (result.status, result.output.hex()) == (0, expected.hex()), given.hex()
            cycles[function].add(result.cycles)
    if session.kernel.choices.timing == "constant":
        check_constant_time(session, cycles)


def check_error(session, compressed, error):
    result = session.call("point_decompress", compressed, alias=0 if compressed[0] % 2 else None)
    assert (result.status, any(result.output)) == (error, False), compressed.hex()


def check_against_pari(session, xs):
    curve, pairs = session.kernel.curve, []
    for x, ys in zip(xs, lifting.above(curve, xs), strict=True):
        for bit in (0, 1):
            short = encode(curve.field, 2 + bit, x)
            if isinstance(ys, int):
                check_error(session, short, ys)
            else:
                pairs.append((encode(curve.field, 4, x, ys[bit]), short))
    assert pairs
    check_pairs(session, pairs)


def some_x(curve, count):
    rng = random.Random(curve.order)
    return [0, curve.gx, *(rng.randrange(curve.field.size) for _ in range(count))]


@pytest.mark.parametrize(
    ("name", "target", "settings"),
    [
        ("sect163k1", "c", ()),
        ("c2pnb176v1", "c", ("word=64",)),  # an even degree, and a cofactor of 16 bits
        pytest.param("sect163k1", "atmega128", (), marks=full),
        pytest.param("sect233k1", "cortex-m4", (), marks=full),
        pytest.param("sect571r1", "c", ("word=16",), marks=full),
        pytest.param("c2tnb191v3", "c", ("word=8", "timing=variable"), marks=full),
        pytest.param("c2pnb208w1", "cortex-m0plus", (), marks=full),
    ],
)
def test_both_directions_agree_with_openssl(name, target, settings):
    curve = openssl.curve(name)
    with start(curve, target, *settings) as session:
        keys = [openssl.public_key(name, k) for k in (1, 2, 3, 5, curve.order - 1)]
        pairs = [(key, openssl.convert(name, key, "compressed")) for key in keys]
        assert {short[0] for _, short in pairs} == {2, 3}
        check_pairs(session, pairs)
        check_against_pari(session, some_x(curve, 4))


@pytest.mark.parametrize("name", ["sect163k1", pytest.param("sect233k1", marks=full)])
def test_what_is_no_point_of_order_n_is_refused(name):
    curve = openssl.curve(name)
    field = curve.field
    with start(curve, "c") as session:
        for why, point in points.bad_points(name).items():
            check_refused(session, "point_compress", point, why=why)
        for prefix in set(range(256)) - {2, 3}:
            check_error(session, encode(field, prefix, curve.gx), ENCODING)
        for x in (curve.gx ^ field.polynomial, curve.gx | 1 << 8 * field.element_bytes - 1):
            check_error(session, encode(field, 2, x), ENCODING)
        check_error(session, encode(field, 2, 0), NOT_IN_SUBGROUP)


@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("oef160", "c"),
        pytest.param("oef134", "atmega128", marks=full),
        pytest.param("oef186", "cortex-m4", marks=full),
        pytest.param("oef160", "mac2424", marks=full),
    ],
)
def test_shipped_oef_curves_agree_with_pari(name, target):
    with start(name, target) as session:
        curve = session.kernel.curve
        check_against_pari(session, some_x(curve, 8))
        for bad in oef_checks.bad_encodings(curve.field, curve.gx):
            check_error(session, b"\2" + bad, ENCODING)


@full
@pytest.mark.parametrize(
    ("p", "m", "word"),
    [
        (65537, 2, 8),  # 2^17 divides p^m - 1
        (65537, 4, 32),
        (12289, 3, 16),  # an odd degree, and 2^12 divides p - 1
        (2**32 - 5, 2, 16),
        (251, 5, 64),
        (19, 9, 8),
        (13, 12, 32),
    ],
)
def test_square_roots_are_found_for_any_prime_and_degree(p, m, word):
    curve = lifting.curve(oef.field(p, m))
    with start(curve, "c", f"word={word}") as session:
        check_against_pari(session, some_x(curve, 40))


@pytest.mark.parametrize(
    ("polynomial", "cofactor"),
    [(0x11B, 4), *(pytest.param(*c, marks=full) for c in [(0x83, 2), (0x211, 4), (0x43, 6)])],
)
def test_every_x_of_a_tiny_binary_curve(polynomial, cofactor):
    curve = lifting.curve(BinaryField("f", polynomial), cofactor)
    with start(curve, "c") as session:
        check_against_pari(session, range(curve.field.size))


@pytest.mark.parametrize(
    ("p", "m", "cycles"),
    [
        (5, 4, (2, 2)),
        *(pytest.param(*c, marks=full) for c in [(7, 3, (2,)), (17, 2, (3,)), (7, 2, ())]),
    ],
)
def test_every_x_of_a_tiny_oef_curve(p, m, cycles):
    curve = lifting.curve(oef.field(p, m), *cycles)
    with start(curve, "c") as session:
        check_against_pari(session, range(curve.field.size))
