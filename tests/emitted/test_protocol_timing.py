"""What the protocols cost, and that no secret shows in it."""

import random
from collections import defaultdict

import pytest

from curvesmith.measure.api import Buffer
from curvesmith.verify.reference.protocols import Protocols
from tests.support.exchanges import answer, full_kernel, one_of_each, scalar

pytestmark = pytest.mark.xdist_group("protocols")
full = pytest.mark.full


def secret_calls(session):
    """Each call, under a name that it shares with those which must look the same."""
    curve, rng = session.kernel.curve, random.Random(6)
    reference, n = Protocols(curve), curve.order
    secrets = [1, 2, n - 2, n - 1, rng.randrange(1, n), rng.randrange(1, n)]
    digest, peer = rng.randbytes(32), reference.public_key(scalar(session, 5))
    for k, j in zip(secrets, secrets[2:] + secrets[:2], strict=True):
        key, nonce = scalar(session, k), scalar(session, j)
        plain = reference.public_key(key)
        yield "keygen", "", [(k - 1 + (n - 1) * (j % 2**128)).to_bytes(reference.seed_bytes)]
        yield "public_key", "", [key]
        yield "ecdh", "", [key, peer]
        yield "ecdh_cofactor", "", [key, peer]
        yield "ecdsa_sign_with_nonce", "", [key, digest, nonce]
        yield "elgamal_encrypt", "", [plain, peer, nonce]
        yield "elgamal_decrypt", "", [peer + reference.public_key(scalar(session, 7)), key]
        if size := session.header.sizes.get(Buffer.MESSAGE):
            yield "point_extract", "", [answer(session, "point_embed", key[-1:] * size)]
            yield "point_embed", "", [key[-1:] * size]
    # A nonce is drawn again until it is in range, and how often is public.
    by_rejections = defaultdict(list)
    for key in (scalar(session, k) for k in [*secrets, *range(3, 40)]):
        nonces = map(int.from_bytes, reference.nonces(key, digest))
        by_rejections[next(i for i, nonce in enumerate(nonces) if 0 < nonce < n)].append(key)
    for rejections in (0, 1):
        for key in by_rejections[rejections][:3]:
            yield "ecdsa_sign", f"after {rejections} rejections", [key, digest]


@pytest.mark.parametrize(
    ("curve", "target", "compiler", "settings"),
    [
        ("k83", "atmega128", None, []),
        pytest.param("k83", "cortex-m4", None, [], marks=full),
        pytest.param("k163", "atmega128", None, [], marks=full),
        pytest.param("sect113r1", "atmega328p", None, [], marks=full),
        pytest.param("k83", "atmega128", None, ["language=c"], marks=full),
        pytest.param("oef134", "atmega128", None, [], marks=full),
        pytest.param("k83", "cortex-m0plus", None, [], marks=full),
        pytest.param("k83", "cortex-m0plus", "clang", [], marks=full),
        pytest.param("k83", "cortex-m3", "clang", ["language=c"], marks=full),
        pytest.param("k83", "xscale", None, [], marks=full),
        pytest.param("oef186", "cortex-m4", None, [], marks=full),
        pytest.param("k83", "aarch64", None, [], marks=full),
        pytest.param("k83", "rv32imc", None, [], marks=full),
        pytest.param("k83", "rv32imc", None, ["language=c"], marks=full),
    ],
)
def test_every_secret_takes_the_same_path(curve, target, compiler, settings):
    """Where the part has a cache, the addresses that it would see are the same too."""
    seen = defaultdict(list)
    with full_kernel(curve, target, *settings).start(compiler, traced=True) as session:
        is_cached = session.kernel.target.has_cache or session.kernel.target.has_flash_cache
        for function, kind, inputs in secret_calls(session):
            result = session.call(function, *inputs)
            assert result.status == 0, (function, inputs)
            addresses = result.trace.addresses if is_cached else None
            seen[function, kind].append((result.cycles, result.trace.path, addresses))
    assert all(len(runs) > 1 for runs in seen.values())
    varying = {call: [run[0] for run in runs] for call, runs in seen.items() if len(set(runs)) > 1}
    assert not varying


def test_k163_signs_and_verifies_within_its_cycle_counts(running):
    session = running("k163", "atmega128")
    cases = one_of_each(session)
    for function, most in (("ecdsa_sign_with_nonce", 5_000_000), ("ecdsa_verify", 7_000_000)):
        result = session.call(function, *cases[function].inputs)
        assert (result.status, result.output) == (0, cases[function].output)
        assert result.cycles <= most, function
