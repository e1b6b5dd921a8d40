"""No byte of the dead stack depends on a secret."""

import random
from dataclasses import replace
from functools import cache

import pytest

from curvesmith.verify.reference import embedding
from curvesmith.verify.reference.protocols import Protocols
from tests.support.kernels import FULL_API, Sources, sources

# The simulators fill free memory at random, so a byte counts if it is steady for each secret.
REPEATS = 3
DIGEST = bytes(range(32))
LEVELS = {"O0": ("-O0",), "Os": ("-Os",), "O2": ("-O2",), "lto": ("-O2", "-flto")}


@cache
def calls(curve, seed):
    """Each function that takes a secret, with secrets from this seed and fixed public inputs."""
    reference, rng = Protocols(curve), random.Random(seed)
    k, nonce = (rng.randrange(1, curve.order).to_bytes(curve.scalar_bytes) for _ in range(2))
    peer = reference.public_key((5).to_bytes(curve.scalar_bytes))
    message = rng.randbytes(embedding.message_bytes(curve))
    plain = reference.group.encode(embedding.embed(reference.group, message))
    return {
        "point_mul": (k, peer),
        "public_key": (k,),
        "keygen": (rng.randbytes(reference.seed_bytes),),
        "ecdh": (k, peer),
        "ecdh_cofactor": (k, peer),
        "ecdsa_sign": (k, DIGEST),
        "ecdsa_sign_with_nonce": (k, DIGEST, nonce),
        "elgamal_encrypt": (plain, peer, nonce),
        "elgamal_decrypt": (peer + peer, k),
        "point_embed": (message,),
        "point_extract": (plain,),
    }


def telling_bytes(session, name, inputs, others):
    """How many bytes of the dead stack tell these inputs from the others."""

    def columns(arguments):
        results = [session.call(name, *arguments, dead_stack=True) for _ in range(REPEATS)]
        assert all(result.status == 0 for result in results)
        return [set(column) for column in zip(*(r.dead_stack for r in results), strict=True)]

    pairs = zip(columns(inputs), columns(others), strict=True)
    return sum(len(one) == len(other) == 1 and one != other for one, other in pairs)


def case(curve, target, level, compiler=None, *settings, is_quick=False):
    name = "-".join(filter(None, (curve, target, level, compiler, *settings)))
    marks = () if is_quick else pytest.mark.full
    return pytest.param(curve, target, level, compiler, settings, id=name, marks=marks)


CASES = [
    *(case("k163", "c", level, is_quick=level == "O0") for level in LEVELS),
    *(case("oef134", "c", level, "clang", "word=64") for level in ("O0", "O2")),
    *(case("k163", "atmega128", level) for level in LEVELS),
    *(case("k163", "cortex-m4", level) for level in LEVELS),
    *(case("k163", target, "O2") for target in ("x86-64", "aarch64")),
    case("k163", "rv32imc", "Os", None, "extensions=zbb,zbc"),
    case("k163", "c", "O2", None, "watchdog=hook"),
    case("b163", "atmega128", "Os", None, "scalar=halving(window=3,bits=4)", "watchdog=hook"),
]


@pytest.mark.parametrize(("curve", "target", "level", "compiler", "settings"), CASES)
def test_the_dead_stack_says_nothing_of_the_secrets(curve, target, level, compiler, settings):
    built = sources(curve, target, FULL_API, *settings, proved=False)
    first, second = (calls(built.kernel.curve, seed) for seed in (1, 2))
    # The simulators are slow, and all these functions share one wipe.
    names = first if target == "c" else ("ecdsa_sign", "elgamal_encrypt")
    with built.start(compiler, LEVELS[level]) as session:
        found = {name: telling_bytes(session, name, first[name], second[name]) for name in names}
    assert found == dict.fromkeys(names, 0)


@pytest.mark.parametrize("target", ["c", pytest.param("atmega128", marks=pytest.mark.full)])
def test_without_the_wipe_the_same_search_finds_secrets(target):
    built = sources("k163", target, FULL_API, proved=False)
    text = built.files["ec.c"].replace("    wipe_stack();", "    (void)wipe_stack;")
    unwiped = Sources("ec", replace(built.generated, files={**built.files, "ec.c": text}))
    first, second = (calls(built.kernel.curve, seed)["public_key"] for seed in (1, 2))
    with unwiped.start() as session:
        assert telling_bytes(session, "public_key", first, second) > 2 * len(first[0])


@pytest.mark.full
def test_the_wipe_reaches_below_a_frame_that_gcc_finds_too_large_to_inline():
    built = sources("b163", "atmega128", "api=ecdh", proved=False)
    first, second = (calls(built.kernel.curve, seed)["ecdh_cofactor"] for seed in (1, 2))
    with built.start() as session:
        assert telling_bytes(session, "ecdh_cofactor", first, second) == 0
