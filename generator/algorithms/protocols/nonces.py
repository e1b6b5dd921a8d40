"""The nonces of RFC 6979, section 3.2, with HMAC-SHA-256."""

from curvesmith.generator.algorithms.protocols.sha256 import BLOCK_BYTES, DIGEST_BYTES
from curvesmith.generator.ir.routines import (
    Assign,
    Comment,
    CopyBytes,
    For,
    If,
    Invoke,
    Local,
    Names,
    Parameter,
    Routine,
    Statement,
    Struct,
    invoke,
)
from curvesmith.generator.machine import Machine
from curvesmith.model import Curve, Kernel

STRUCT = Struct(
    "nonces",
    "K and V of RFC 6979, and whether they have given a candidate.",
    others=(
        Local("uint8_t", "key", DIGEST_BYTES, DIGEST_BYTES),
        Local("uint8_t", "value", DIGEST_BYTES, DIGEST_BYTES),
        Local("uint8_t", "is_used", 1),
    ),
)
# A hash takes its input whole, so each lies in one buffer: the padded key, V, and then a suffix.
_SUFFIX = BLOCK_BYTES + DIGEST_BYTES


def routines(kernel: Kernel, names: Names, machine: Machine) -> list[Routine]:
    assert kernel.curve
    return [_hmac(names), _update(names), _start(names, kernel.curve), _next(names, kernel.curve)]


def local(names: Names, name: str) -> Local:
    return Local(names.symbol(STRUCT.name), name, sum(member.size for member in STRUCT.others))


def _hmac(names: Names) -> Routine:
    inner = [
        Assign("buffer[i]", "(uint8_t)(g->key[i] ^ 0x36)"),
        Assign(f"buffer[{DIGEST_BYTES} + i]", "0x36"),
        Assign(f"buffer[{BLOCK_BYTES} + i]", "g->value[i]"),
    ]
    body: list[Statement] = [
        For("i", DIGEST_BYTES, inner),
        invoke("sha256", "out", "buffer", f"{_SUFFIX} + suffix"),
        Comment("the inner pad becomes the outer one"),
        For("i", BLOCK_BYTES, [Assign("buffer[i]", "0x36 ^ 0x5c", operator="^=")]),
        CopyBytes(f"buffer + {BLOCK_BYTES}", "out", str(DIGEST_BYTES)),
        invoke("sha256", "out", "buffer", _SUFFIX),
    ]
    parameters = names.bytes_out("out", DIGEST_BYTES), _state(names, "const "), *_buffer()
    summary = "out = HMAC(K, V || suffix); out may be K or V"
    method = f"The buffer has {_SUFFIX} bytes to work in, and then the suffix."
    return Routine("nonces_hmac", summary, parameters, body, method=method, types=(STRUCT,))


def _update(names: Names) -> Routine:
    body = [invoke("nonces_hmac", "g->key", "g", "buffer", "suffix"), _advance()]
    summary = "K = HMAC(K, V || suffix), and then V = HMAC(K, V)"
    return Routine("nonces_update", summary, (_state(names), *_buffer()), body, types=(STRUCT,))


def _start(names: Names, curve: Curve) -> Routine:
    size, suffix = names.macro("SCALAR_BYTES"), 1 + 2 * curve.scalar_bytes
    turn: list[Statement] = [
        Assign(f"buffer[{_SUFFIX}]", "(uint8_t)i"),
        invoke("nonces_update", "g", "buffer", f"1 + 2 * {size}"),
    ]
    body: list[Statement] = [
        For("i", DIGEST_BYTES, [Assign("g->key[i]", "0"), Assign("g->value[i]", "1")]),
        Assign("g->is_used", "0"),
        Comment("the suffix is 00 || k || h, and then 01 || k || h"),
        CopyBytes(f"buffer + {_SUFFIX + 1}", "k", size),
        CopyBytes(f"buffer + {_SUFFIX + 1} + {size}", "h", size),
        For("i", 2, turn),
    ]
    return Routine(
        "nonces_start",
        "seeds g with the key k, and with h, the digest modulo n",
        (_state(names), *(names.bytes_in(name, "SCALAR_BYTES") for name in "kh")),
        body,
        method="RFC 6979, section 3.2, steps b to g.",
        locals=(_space(suffix),),
        types=(STRUCT,),
    )


def _next(names: Names, curve: Curve) -> Routine:
    size, spare = curve.scalar_bytes, -curve.order.bit_length() % 8
    rejected: list[Statement] = [
        Assign(f"buffer[{_SUFFIX}]", "0"),
        invoke("nonces_update", "g", "buffer", 1),
    ]
    body: list[Statement] = [If("g->is_used != 0", rejected, chance=0.5), Assign("g->is_used", "1")]
    for start in range(0, size, DIGEST_BYTES):
        target = f"nonce + {start}" if start else "nonce"
        body += [_advance(), CopyBytes(target, "g->value", str(min(DIGEST_BYTES, size - start)))]
    if spare:
        turn = [
            Assign("byte", "nonce[i]", "const uint8_t"),
            Assign("nonce[i]", f"(uint8_t)(carry | (byte >> {spare}))"),
            Assign("carry", f"(uint8_t)(byte << {8 - spare})"),
        ]
        body += [
            Comment(f"the leftmost {curve.order.bit_length()} bits"),
            Assign("carry", "0", "uint8_t"),
            For("i", size, turn),
        ]
    return Routine(
        "nonces_next",
        "nonce = the next candidate, which may be outside 1 .. n - 1",
        (names.bytes_out("nonce", "SCALAR_BYTES"), _state(names)),
        body,
        method="RFC 6979, section 3.2, step h.",
        locals=(_space(1),),
        types=(STRUCT,),
    )


def _advance() -> Invoke:
    return invoke("nonces_hmac", "g->value", "g", "buffer", 0)


def _state(names: Names, qualifier: str = "") -> Parameter:
    return Parameter(f"{qualifier}{names.symbol(STRUCT.name)} *", "g")


def _buffer() -> tuple[Parameter, Parameter]:
    return Parameter("uint8_t *", "buffer"), Parameter("size_t ", "suffix")


def _space(suffix: int) -> Local:
    return Local("uint8_t", "buffer", _SUFFIX + suffix, _SUFFIX + suffix)
