"""SHA-256 and the candidates of RFC 6979, against hashlib and hmac."""

import hashlib
import hmac
import itertools
import random

import pytest

from curvesmith.generator.algorithms.protocols import nonces
from curvesmith.generator.ir.routines import For, Return, Routine, invoke
from tests.support.kernels import SANITIZERS
from tests.support.probes import NAMES, Probe

full = pytest.mark.full
OUT = NAMES.bytes_out("out", "SIGNATURE_BYTES")
HASH = Routine(
    "signature_from_der",
    "out = the digest of the data",
    (OUT, *NAMES.string_in("data")),
    [invoke("sha256", "out", "data", "len"), Return("0")],
    returns="int",
)
DRAW = Routine(
    "ecdsa_sign",
    "out = the first candidate, and the one after as many rejections as h has spare bytes",
    (OUT, NAMES.bytes_in("k", "SCALAR_BYTES"), *NAMES.string_in("h")),
    [
        invoke("nonces_start", "&g", "k", "h"),
        invoke("nonces_next", "out", "&g"),
        For("i", "len - EC_SCALAR_BYTES", [invoke("nonces_next", "out + EC_SCALAR_BYTES", "&g")]),
        Return("0"),
    ],
    returns="int",
    locals=(nonces.local(NAMES, "g"),),
)
BUILDS = [
    ("c", (), SANITIZERS),
    ("atmega328p", (), ()),
    ("atmega128", ("language=c",), ()),
    ("cortex-m0plus", (), ()),
    pytest.param("atmega128", (), ("-O0",), marks=full),
    pytest.param("atmega128", ("language=c",), ("-O2",), marks=full),
    pytest.param("cortex-m4", (), ("-O2",), marks=full),
    pytest.param("xscale", (), (), marks=full),
]


def hasher(target, settings=()):
    return Probe(2**127 + 1, target, [HASH.name], [HASH], settings)


def drawer(bits, target, settings=()):
    return Probe(2 ** (bits - 1) + 1, target, [DRAW.name], [DRAW], settings)


def candidates(bits, k, h):
    """Section 3.2 of the RFC, as it is written."""
    v, key = b"\1" * 32, bytes(32)
    for separator in (b"\0", b"\1"):
        key = hmac.digest(key, v + separator + k + h, "sha256")
        v = hmac.digest(key, v, "sha256")
    while True:
        t = b""
        while 8 * len(t) < bits:
            v = hmac.digest(key, v, "sha256")
            t += v
        yield (int.from_bytes(t) >> 8 * len(t) - bits).to_bytes(len(k))
        key = hmac.digest(key, v + b"\0", "sha256")
        v = hmac.digest(key, v, "sha256")


@pytest.mark.parametrize(("target", "settings", "flags"), BUILDS)
def test_digests_at_the_edges_of_the_padding(target, settings, flags):
    lengths = (
        [*range(200), 2**13, 2**15] if target == "c" else [0, 1, 55, 56, 63, 64, 119, 120, 353]
    )
    with hasher(target, settings).start(flags) as session:
        for length in lengths:
            data = random.Random(length).randbytes(length)
            assert session.call(HASH.name, data).output == hashlib.sha256(data).digest()
        if target.startswith("atmega"):
            assert session.program.static_ram == 0


@pytest.mark.parametrize(
    ("bits", "target"),
    [
        *((bits, "c") for bits in (2, 163, 256, 257, 1024)),
        (163, "atmega328p"),
        (570, "cortex-m0plus"),
        *(pytest.param(bits, "c", marks=full) for bits in (7, 8, 9, 232, 255, 512, 513, 1023)),
        *(pytest.param(bits, "atmega128", marks=full) for bits in (2, 281, 1024)),
    ],
)
def test_candidates_for_orders_of_every_size(bits, target):
    generator, size = random.Random(bits), -(-bits // 8)
    with drawer(bits, target).start(SANITIZERS if target == "c" else ()) as session:
        for rejections in (1, 3):
            k, h = generator.randbytes(size), generator.randbytes(size)
            expected = list(itertools.islice(candidates(bits, k, h), rejections + 1))
            drawn = session.call(DRAW.name, k, h + bytes(rejections)).output
            assert drawn == expected[0] + expected[-1]


@pytest.mark.parametrize(
    "target", ["atmega128", "cortex-m0plus", pytest.param("xscale", marks=full)]
)
def test_only_rejections_change_the_path_and_the_estimates_hold(target):
    probe = drawer(163, target)
    secrets = [bytes(21), b"\xff" * 21, random.Random(1).randbytes(21)]
    with probe.start(traced=True) as session:
        runs = [session.call(DRAW.name, secret, secret + b"\0") for secret in secrets]
        assert len({(run.cycles, run.trace.path, run.trace.addresses) for run in runs}) == 1
        assert session.program.flash <= probe.footprint.flash
        assert session.program.static_ram + runs[0].stack <= probe.footprint.ram
