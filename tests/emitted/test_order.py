"""Arithmetic modulo the order, run on each target against Python's integers."""

import random
from itertools import product

import pytest

from curvesmith.verify.reference import field_of
from tests.support.order import probes

full = pytest.mark.full
MACHINES = [
    "c",
    "c word=8",
    "c word=16",
    "c word=64",
    "atmega128",
    "atmega128 language=c",
    "cortex-m0plus",
    "cortex-m0plus language=c",
    "cortex-m3",
    "cortex-m3 language=c",
    "cortex-m4",
    "xscale",
    "xscale language=c",
    "mac2424",
]
QUICK = ("c", "atmega128", "cortex-m3")
# Primes at both ends of a limb and of a byte, with cofactors of each form. The last has 1,024 bits.
ORDERS = [
    (3, 6),
    (251, 1),
    (65537, 12),
    (2**32 - 5, 2**70 + 12345),
    (2**96 - 17, 4),
    (2**192 + 133, 3),
    (2**1024 - 105, 2),
]


def operands(n, size, rng):
    def runs():
        return int.from_bytes(rng.choices(b"\0\1\x7f\x80\xfe\xff\xff", k=size))

    return [0, 1, n - 1, n, 256**size - 1, n // 2, runs(), runs(), rng.randrange(n)]


def check(output, inverses=3):
    curve, rng = output.kernel.curve, random.Random(0)
    n, size, field = curve.order, curve.scalar_bytes, field_of(curve.field)
    values = operands(n, size, rng)
    times = {"product": set(), "inverse": set(), "seed": set()}

    def halves(result):
        return int.from_bytes(result.output[:size]), int.from_bytes(result.output[size:])

    def leftmost(digest):
        return int.from_bytes(digest) >> max(0, 8 * len(digest) - n.bit_length())

    with output.start() as session:
        for a, b in product(values, repeat=2) if size < 40 else zip(values, values, strict=True):
            digest = (b << -n.bit_length() % 8).to_bytes(size + 1)[1:]
            result = session.call(
                "ecdsa_sign_with_nonce", a.to_bytes(size), digest, b.to_bytes(size)
            )
            total = (a + leftmost(digest)) % n
            assert (*halves(result), result.status) == (a * b % n, total, total == 0), (a, b)
            times["product"].add(result.cycles)
        for length in (0, 1, size - 1, size + 1, size + 40):
            digest = b"\xff"[:length] + rng.randbytes(max(0, length - 1))
            result = session.call("ecdsa_sign_with_nonce", bytes(size), digest, bytes(size))
            assert halves(result) == (0, leftmost(digest) % n), length
        for a in (values[-1], 0, n - 1)[:inverses]:
            result, inverse = session.call("ecdsa_sign", a.to_bytes(size), b""), pow(a, n - 2, n)
            assert halves(result) == (inverse, inverse * curve.cofactor % n), a
            times["inverse"].add(result.cycles)
        top = 256 ** (size + 16) - 1
        multiple = top - top % (n - 1)
        elements = (0, 1, curve.field.size - 1, rng.randrange(curve.field.size))
        for x, seed in zip(elements, (0, top, multiple, multiple - 1), strict=True):
            result = session.call("signature_from_der", field.encode(x) + seed.to_bytes(size + 16))
            assert halves(result) == (x % n, seed % (n - 1) + 1), (x, seed)
            times["seed"].add(result.cycles)
    if output.kernel.target.name != "c":
        assert all(len(cycles) <= 1 for cycles in times.values()), times


@pytest.mark.parametrize(
    "machine", [pytest.param(m, marks=() if m in QUICK else full) for m in MACHINES]
)
def test_the_order_of_a_shipped_curve(machine):
    check(probes("oef160" if machine == "mac2424" else "k163", *machine.split()))


@full
@pytest.mark.parametrize("machine", ["c word=64", "atmega128", "cortex-m3", "mac2424"])
@pytest.mark.parametrize(("n", "cofactor"), ORDERS, ids=lambda value: value.bit_length())
def test_orders_of_every_size(machine, n, cofactor):
    spec = "oef160" if machine in ("mac2424", "c word=64") else "k163"
    inverses = 3 if n.bit_length() < 256 else int(machine == "c word=64")
    check(probes(spec, *machine.split(), n=n, cofactor=cofactor), inverses)


def test_an_inverse_on_avr_keeps_to_its_cycles():
    with probes("k163", "atmega128").start() as session:
        assert session.call("ecdsa_sign", bytes(21), b"").cycles < 1_100_000
