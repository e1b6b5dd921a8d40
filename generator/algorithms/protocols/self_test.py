"""Known answers, for a first run on real hardware.

The inputs are a pattern of bytes, and the outputs go into one CRC. So the test needs no table,
which on AVR would take RAM. The reference interpreter supplies the CRC that is due.
"""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from curvesmith.generator.algorithms.protocols import sizes
from curvesmith.generator.ir.routines import (
    Assign,
    Comment,
    For,
    If,
    Invoke,
    Local,
    Names,
    Parameter,
    Return,
    Routine,
    Statement,
    invoke,
)
from curvesmith.model import BinaryField, Curve, FiniteField
from curvesmith.verify.reference import embedding, field_of
from curvesmith.verify.reference.protocols import Protocols

_STEP = 167  # from each byte of the pattern to the next
_START = 91
_PATTERNS_TRIED = 32
_ALL_ONES = 0xFFFFFFFF


@dataclass
class _Script:
    """Calls that must succeed, and the CRC of what they must give."""

    body: list[Statement] = field(default_factory=list)
    crc: int = 0
    left_out: int = 0  # steps that have no result, which happens on tiny curves

    def run(self, name: str, *arguments: str | int) -> None:
        self.body.append(Assign("failed", invoke(name, *arguments), operator="|="))

    def expect(self, pointer: str, size: str, answer: bytes) -> None:
        self.body.append(Assign("crc", invoke("self_test_crc", "crc", pointer, size)))
        self.crc = zlib.crc32(answer, self.crc)

    def step(self, title: str, *, has_result: bool) -> bool:
        self.body += [Comment(title)] * has_result
        self.left_out += not has_result
        return has_result

    def routine(self, name: str, elements: tuple[str, ...], variables: Iterable[Local]) -> Routine:
        body: list[Statement] = [
            Assign("failed", "0", "int"),
            Assign("crc", f"0x{_ALL_ONES:x}u", "uint32_t"),
            *self.body,
            Return(f"failed != 0 || crc != 0x{self.crc ^ _ALL_ONES:08x}u"),
        ]
        summary = f"1 if a known answer of the {name} comes out wrong"
        return Routine(
            f"self_test_{name}", summary, (), body, elements, returns="int", locals=(*variables,)
        )


@cache
def routines(names: Names, finite_field: FiniteField, curve: Curve | None) -> list[Routine]:
    parts = [_of_field(names, finite_field), *([_of_protocols(names, curve)] if curve else [])]
    failure = [Return(names.macro("ERROR_SELF_TEST"))]
    # Opaque, so that the variables of the parts do not add up in one frame.
    calls = [Invoke(part.name, (), is_opaque=len(parts) > 1) for part in parts]
    body: list[Statement] = [*(If(call, failure, chance=0) for call in calls), Return("0")]
    summary = "0 if this build, on this CPU, gives the answers of the reference interpreter"
    whole = Routine("self_test", summary, (), body, returns="int", is_thin=True)
    return [_fill(), _crc(), *parts, whole]


def _of_field(names: Names, finite_field: FiniteField) -> Routine:
    size, macro = finite_field.element_bytes, names.macro("FE_BYTES")
    if isinstance(finite_field, BinaryField):
        width, bits = size, finite_field.degree
    else:
        width, bits = finite_field.coefficient_bytes, finite_field.prime.bit_length() - 1
    mask = (1 << bits - 8 * (width - 1)) - 1
    encoded = bytearray(_pattern(size, _START))
    encoded[::width] = (byte & mask for byte in encoded[::width])
    reference = field_of(finite_field)
    a = reference.decode(bytes(encoded))
    assert a is not None
    square = reference.mul(a, a)
    answer = reference.sub(reference.mul(reference.inv(reference.add(square, a)), square), a)

    top = "bytes[0]" if width == size else f"bytes[{width} * i]" if width > 1 else "bytes[i]"
    cut = Assign(top, f"0x{mask:02x}", operator="&=")
    script = _Script([invoke("self_test_fill", "bytes", macro, _START)])
    script.body.append(cut if width == size else For("i", size // width, [cut]))
    script.run("fe_from_bytes", "&a", "bytes")
    script.body += [
        Comment("a^2 / (a^2 + a) - a"),
        invoke("fe_sqr", "&square", "&a"),
        invoke("fe_add", "&t", "&square", "&a"),
        invoke("fe_inv", "&t", "&t"),
        invoke("fe_mul", "&t", "&t", "&square"),
        invoke("fe_sub", "&t", "&t", "&a"),
        invoke("fe_to_bytes", "bytes", "&t"),
    ]
    script.expect("bytes", macro, reference.encode(answer))
    return script.routine("field", ("a", "square", "t"), [names.buffer("bytes", "FE_BYTES", size)])


def _of_protocols(names: Names, curve: Curve) -> Routine:
    reference, size = Protocols(curve), sizes.of(curve)
    scripts = []
    for start in range(_START, _START + _PATTERNS_TRIED):
        scripts.append(_play(names, curve, reference, start))
        if not scripts[-1].left_out:
            break
    point = size["POINT_BYTES"]
    length = point + max(point, size["DER_MAX_BYTES"], size["SEED_BYTES"])
    variables = [
        sizes.buffer(names, curve, "k", "SCALAR_BYTES"),
        Local("uint8_t", "point", length, length),
    ]
    script = min(scripts, key=lambda script: script.left_out)
    return script.routine("protocols", (), variables)


def _play(names: Names, curve: Curve, reference: Protocols, start: int) -> _Script:
    size, macro = sizes.of(curve), names.macro
    script = _Script([Comment("the public key stays in point, and each result comes after it")])
    script.body += [
        Assign("*const out", f"point + {macro('POINT_BYTES')}", "uint8_t"),
        invoke("self_test_fill", "out", macro("SEED_BYTES"), start),
    ]
    k, point = reference.keygen(_pattern(size["SEED_BYTES"], start))
    script.run("keygen", "k", "point", "out")

    script.step("compress the key, and get it back", has_result=True)
    script.run("point_compress", "out", "point")
    script.expect("out", macro("COMPRESSED_BYTES"), reference.point_compress(point) or b"")
    script.run("point_decompress", "point", "out")
    script.expect("point", macro("POINT_BYTES"), point)

    secret = reference.ecdh_cofactor(k, point)
    if script.step("agree on a secret with oneself", has_result=secret is not None):
        script.run("ecdh_cofactor", "out", "k", "point")
        script.expect("out", macro("FE_BYTES"), secret or b"")

    signature = reference.ecdsa_sign(k, point)
    if script.step("sign the key, pass through DER, and verify", has_result=signature is not None):
        script.run("ecdsa_sign", "out", "k", "point", macro("POINT_BYTES"))
        der = reference.signature_to_der(signature or b"") or b""
        script.body.append(Assign("len", "0", "size_t"))
        script.run("signature_to_der", "out", "&len", "out")
        script.expect("out", str(len(der)), der)
        script.run("signature_from_der", "out", "out", "len")
        script.run("ecdsa_verify", "out", "point", "point", macro("POINT_BYTES"))

    _play_elgamal(script, names, reference, k, point)
    return script


def _play_elgamal(
    script: _Script, names: Names, reference: Protocols, k: bytes, point: bytes
) -> None:
    group, macro = reference.group, names.macro
    message = point[1:][: embedding.message_bytes(group.curve)]
    carrier = embedding.embed(group, message) if message else None
    plain = group.encode(carrier) if carrier else point
    two_points = reference.elgamal_encrypt(plain, point, k)
    if script.step("encrypt, with k for a nonce, and decrypt", has_result=two_points is not None):
        if carrier:
            script.run("point_embed", "out", "point + 1")
        script.run("elgamal_encrypt", "point", "out" if carrier else "point", "point", "k")
        script.expect("point", macro("CIPHERTEXT_BYTES"), two_points or b"")
        script.run("elgamal_decrypt", "point", "point", "k")
        if carrier:
            script.run("point_extract", "point", "point")
        size = macro("MESSAGE_BYTES" if carrier else "POINT_BYTES")
        script.expect("point", size, message if carrier else plain)


def _pattern(size: int, start: int) -> bytes:
    return bytes((start + _STEP * i) % 256 for i in range(size))


def _fill() -> Routine:
    parameters = (
        Parameter("uint8_t *", "bytes"),
        Parameter("unsigned ", "size"),
        Parameter("unsigned ", "start"),
    )
    body = [For("i", "size", [Assign("bytes[i]", f"(uint8_t)(start + {_STEP} * i)")])]
    return Routine("self_test_fill", "writes a pattern", parameters, body)


def _crc() -> Routine:
    parameters = (
        Parameter("uint32_t ", "crc"),
        Parameter("const uint8_t *", "bytes"),
        Parameter("unsigned ", "size"),
    )
    bit = Assign("crc", "(crc >> 1) ^ ((0u - (crc & 1u)) & 0xedb88320u)")
    turn: list[Statement] = [Assign("crc", "bytes[i]", operator="^="), For("j", 8, [bit])]
    body: list[Statement] = [For("i", "size", turn), Return("crc")]
    summary = "the register of CRC-32, after these bytes"
    return Routine("self_test_crc", summary, parameters, body, returns="uint32_t")
