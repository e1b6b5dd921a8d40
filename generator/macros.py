"""The sizes and error codes that the header defines: those that its functions have a use for."""

from typing import NamedTuple

from curvesmith.generator.algorithms.protocols import sizes as protocol_sizes
from curvesmith.generator.program import Program
from curvesmith.generator.watchdog import Interval
from curvesmith.model import Kernel


class Macro(NamedTuple):
    name: str
    value: int
    remark: str = ""


def sizes(kernel: Kernel, program: Program) -> list[Macro]:
    macros = [Macro("FE_BYTES", kernel.field.element_bytes)]
    if not (kernel.curve and kernel.has_points):
        return macros
    size = protocol_sizes.of(kernel.curve)
    # Each with the exported function that brings it.
    wanted = (
        ("SCALAR_BYTES", "", None),
        ("POINT_BYTES", "SEC 1, uncompressed: 04 || x || y", None),
        ("COMPRESSED_BYTES", "SEC 1, compressed: 02 or 03 || x", "point_compress"),
        ("SIGNATURE_BYTES", "r || s", "ecdsa_verify"),
        ("DER_MAX_BYTES", "the longest signature in DER", "ecdsa_verify"),
        ("CIPHERTEXT_BYTES", "ElGamal: two points", "elgamal_encrypt"),
        ("MESSAGE_BYTES", "what a point can carry", "point_embed"),
        ("SEED_BYTES", "of randomness, for a key", "keygen"),
    )
    present = (None, *program.exported)
    return macros + [Macro(name, size[name], text) for name, text, use in wanted if use in present]


def errors(kernel: Kernel, program: Program) -> list[Macro]:
    api = kernel.api
    encodings = (
        "a field element, a point or DER" if "ecdsa" in api else "a field element or a point"
    )
    macros = [
        (True, "ENCODING", f"not {encodings if kernel.has_points else 'a field element'}"),
        (kernel.has_points, "SCALAR", "a key or a nonce outside 1 .. n - 1"),
        (kernel.has_points, "NOT_ON_CURVE", ""),
        (kernel.has_points, "NOT_IN_SUBGROUP", "on the curve, but not of order n"),
        ("ecdsa" in api, "SIGNATURE", "it does not verify"),
        (
            bool({*api} - {"field", "point"}),
            "DEGENERATE",
            "no result: try another nonce or message",
        ),
        ("self_test" in program.exported, "SELF_TEST", "a known answer came out wrong"),
    ]
    return [
        Macro(f"ERROR_{name}", code, remark)
        for code, (is_used, name, remark) in enumerate(macros, 1)
        if is_used
    ]


def intervals(kernel: Kernel, interval: Interval | None) -> list[Macro]:
    if interval is None:
        return []
    macros = [Macro("WATCHDOG_MULTIPLICATIONS", interval.multiplications, "in the field")]
    if kernel.target.isa == "avr" and kernel.choices.language == "asm":
        macros.append(Macro("WATCHDOG_CYCLES", interval.cycles, "with avr-gcc -Os"))
    return macros
