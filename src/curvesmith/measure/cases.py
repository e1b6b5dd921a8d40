"""Seeded inputs for each function, with the reference interpreter's answers."""

import random
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from curvesmith.model import Curve, ExtensionField, FiniteField, Kernel
from curvesmith.verify.reference import Group, embedding, field_of
from curvesmith.verify.reference.protocols import Protocols

_SEED = 163
# Of field operations, of point operations and of protocols. With 16 scalars, the mean of
# double-and-add, which varies most, has a standard error of about 1%.
_SAMPLES = {"constant": (8, 3, 2), "variable": (64, 16, 4)}
_DIGEST_BYTES = 32


@dataclass(frozen=True)
class KnownAnswer:
    """A call, and what the reference interpreter says that it gives."""

    function: str
    inputs: tuple[bytes, ...]
    output: bytes


def known_answers(kernel: Kernel, functions: Collection[str]) -> Sequence[KnownAnswer]:
    timing = kernel.choices.timing or "constant"
    return _known_answers(kernel.field, kernel.curve, timing, frozenset(functions))


# The reference interpreter is slow, and `explore` asks it the same for each combination.
@lru_cache(maxsize=8)
def _known_answers(
    field: FiniteField, curve: Curve | None, timing: str, functions: frozenset[str]
) -> Sequence[KnownAnswer]:
    rng, (field_samples, point_samples, protocol_samples) = random.Random(_SEED), _SAMPLES[timing]
    cases = list(_field_cases(field, rng, field_samples))
    if curve and "public_key" in functions:
        cases += _point_cases(curve, rng, point_samples)
    if curve:
        cases += _protocol_cases(curve, functions, protocol_samples)
    cases.append(KnownAnswer("self_test", (), b""))
    return [case for case in cases if case.function in functions]


def _field_cases(spec: FiniteField, rng: random.Random, samples: int) -> Iterator[KnownAnswer]:
    field = field_of(spec)

    def case(function: str, answer: int, *operands: int) -> KnownAnswer:
        return KnownAnswer(function, tuple(map(field.encode, operands)), field.encode(answer))

    for _ in range(samples):
        a, b = (rng.randrange(1, spec.size) for _ in range(2))
        yield case("fe_add", field.add(a, b), a, b)
        if isinstance(spec, ExtensionField):  # in a binary field it is fe_add
            yield case("fe_sub", field.sub(a, b), a, b)
        yield case("fe_mul", field.mul(a, b), a, b)
        yield case("fe_sqr", field.sqr(a), a)
        yield case("fe_inv", field.inv(a), a)


def _point_cases(curve: Curve, rng: random.Random, samples: int) -> Iterator[KnownAnswer]:
    group = Group(curve)
    for _ in range(samples):
        private, k = (rng.randrange(1, curve.order) for _ in range(2))
        point = group.multiply(private, group.generator)
        public, product = group.encode(point), group.encode(group.multiply(k, point))
        yield KnownAnswer("point_mul", (k.to_bytes(curve.scalar_bytes), public), product)
        yield KnownAnswer("public_key", (private.to_bytes(curve.scalar_bytes),), public)
        yield KnownAnswer("point_check", (public,), b"")


def _protocol_cases(
    curve: Curve, functions: Collection[str], samples: int
) -> Iterator[KnownAnswer]:
    """On a curve of a few points an input may be degenerate. Then more are drawn."""
    reference, rng = Protocols(curve), random.Random(_SEED)
    counts: dict[str, int] = {}
    for sample in range(32 * samples):
        whole = True
        for function, inputs, output in _exchange(reference, rng, functions):
            whole &= output is not None
            if output is not None and counts.get(function, 0) < samples:
                counts[function] = counts.get(function, 0) + 1
                yield KnownAnswer(function, inputs, output)
        if whole and sample + 1 >= samples:
            return


def _exchange(
    reference: Protocols, rng: random.Random, functions: Collection[str]
) -> Iterator[tuple[str, tuple[bytes, ...], bytes | None]]:
    """One key's use of each protocol. A function's inputs do not depend on the others wanted."""
    group, curve = reference.group, reference.group.curve
    k, nonce = (rng.randrange(1, curve.order).to_bytes(curve.scalar_bytes) for _ in range(2))
    sizes = (reference.seed_bytes, _DIGEST_BYTES, embedding.message_bytes(curve))
    seed, digest, message = map(rng.randbytes, sizes)
    if not {"point_compress", "ecdh", "ecdsa_sign", "elgamal_encrypt"} & set(functions):
        return
    public = reference.public_key(k)
    assert public

    if "point_compress" in functions and (compressed := reference.point_compress(public)):
        yield "point_compress", (public,), compressed
        yield "point_decompress", (compressed,), public
    if "keygen" in functions:
        yield "keygen", (seed,), b"".join(reference.keygen(seed))
    if "ecdh" in functions:
        yield "ecdh", (nonce, public), reference.ecdh(nonce, public)
        yield "ecdh_cofactor", (nonce, public), reference.ecdh_cofactor(nonce, public)
    if "ecdsa_sign" in functions:
        signature = reference.ecdsa_sign_with_nonce(k, digest, nonce)
        yield "ecdsa_sign", (k, digest), reference.ecdsa_sign(k, digest)
        yield "ecdsa_sign_with_nonce", (k, digest, nonce), signature
        if signature and (der := reference.signature_to_der(signature)):
            yield "ecdsa_verify", (signature, public, digest), b""
            yield "signature_to_der", (signature,), der
            yield "signature_from_der", (der,), signature
    if "elgamal_encrypt" in functions:
        carrier = embedding.embed(group, message) if message else None
        plain = group.encode(carrier or group.generator)
        hidden = reference.elgamal_encrypt(plain, public, nonce)
        yield "elgamal_encrypt", (plain, public, nonce), hidden
        if hidden:
            yield "elgamal_decrypt", (hidden, k), plain
        if carrier:
            yield "point_embed", (message,), plain
            yield "point_extract", (plain,), message
