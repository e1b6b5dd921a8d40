"""Residues from and to bytes, field elements and digests."""

from dataclasses import replace

from curvesmith.generator.algorithms import encoding
from curvesmith.generator.algorithms.order.layout import Layout, operand, output
from curvesmith.generator.ir.routines import (
    Assign,
    Clear,
    Comment,
    For,
    If,
    Names,
    Parameter,
    Return,
    Routine,
    Statement,
    invoke,
)
from curvesmith.model import Curve, ExtensionField

_SCALAR = "SCALAR_BYTES"


def routines(names: Names, curve: Curve, layout: Layout) -> list[Routine]:
    r, size = output(names, "r"), names.macro(_SCALAR)
    read = [invoke("sc_from_bytes", "r", "in", size)]
    return [
        _unpack(names, layout),
        _pack(names, curve, layout),
        constant(names, layout, "r2", "R^2 mod n", 1 << 2 * layout.bits),
        _from_bytes(names, layout),
        Routine("sc_read", "r = in mod n", (r, names.bytes_in("in", _SCALAR)), read),
        _write(names, layout),
        _is_zero(names, layout),
        *_from_element(names, curve, layout),
        _from_digest(names, curve),
    ]


def _counted_bytes(names: Names) -> tuple[Parameter, ...]:
    return output(names, "r"), Parameter("const uint8_t *", "in"), Parameter("unsigned ", "count")


def _unpack(names: Names, layout: Layout) -> Routine:
    byte, kind, each = "in[count - 1 - i]", layout.word_type, layout.machine.word // 8
    store = Assign("r->w[i]", byte)
    if each > 1:
        shifted = f"({kind})(({kind}){byte} << (8 * (i % {each})))"
        store = Assign(f"r->w[i / {each}]", shifted, operator="|=")
    body: list[Statement] = [Clear("r", "sizeof *r"), For("i", "count", [store])]
    summary = "r's words = these big-endian bytes, which fit them"
    return Routine("sc_unpack", summary, _counted_bytes(names), body)


def _pack(names: Names, curve: Curve, layout: Layout) -> Routine:
    each, size = layout.machine.word // 8, curve.scalar_bytes
    byte = "a->w[i]" if each == 1 else f"(uint8_t)(a->w[i / {each}] >> (8 * (i % {each})))"
    body = [For("i", size, [Assign(f"out[{size - 1} - i]", byte)])]
    parameters = names.bytes_out("out", _SCALAR), operand(names, "a")
    return Routine("sc_pack", "out = a's words, as big-endian bytes", parameters, body)


def constant(names: Names, layout: Layout, name: str, meaning: str, value: int) -> Routine:
    words = value % layout.order, layout.words, layout.machine.word
    routine = encoding.constant(names, name, meaning, *words)
    return replace(routine, name=f"sc_load_{name}", parameters=(output(names, "r"),))


def _from_bytes(names: Names, layout: Layout) -> Routine:
    body = [
        invoke("sc_unpack", "&t", "in", "count"),
        invoke("sc_load_r2", "r"),
        invoke("sc_mul", "r", "r", "&t"),
    ]
    summary = f"r = up to {layout.size} big-endian bytes, mod n"
    t = layout.local(names, "t")
    return Routine("sc_from_bytes", summary, _counted_bytes(names), body, locals=(t,))


def _write(names: Names, layout: Layout) -> Routine:
    body: list[Statement] = [
        Comment("a product with the number 1 takes R off"),
        Clear("&t", "sizeof t"),
        Assign("t.w[0]", "1"),
        invoke("sc_mul", "&t", "a", "&t"),
        invoke("sc_pack", "out", "&t"),
    ]
    parameters = names.bytes_out("out", _SCALAR), operand(names, "a")
    t = layout.local(names, "t")
    return Routine("sc_write", "out = a, as big-endian bytes", parameters, body, locals=(t,))


def _is_zero(names: Names, layout: Layout) -> Routine:
    kind, top = layout.word_type, layout.machine.word - 1
    body: list[Statement] = [
        Assign("bits", "0", kind),
        For("i", layout.words, [Assign("bits", "a->w[i]", operator="|=")]),
        Comment("any number but 0, or else its negative, has the top bit set"),
        Return(f"(uint8_t)((({kind})(bits | (0u - bits)) >> {top}) ^ 1u)"),
    ]
    summary = "1 if a = 0, and otherwise 0"
    return Routine("sc_is_zero", summary, (operand(names, "a"),), body, returns="uint8_t")


def _from_element(names: Names, curve: Curve, layout: Layout) -> list[Routine]:
    """By Horner's rule, on the coefficients, or on pieces as long as a residue."""
    field, size, radix, loaders = curve.field, layout.size, "sc_load_r2", []
    if isinstance(field, ExtensionField):
        size, radix = field.element_bytes // field.degree, "sc_load_p"
        loaders.append(constant(names, layout, "p", "p R mod n", field.prime << layout.bits))
    more, first = divmod(field.element_bytes - 1, size)
    body: list[Statement] = [
        invoke("fe_to_bytes", "bytes", "x"),
        invoke("sc_from_bytes", "r", "bytes", first + 1),
    ]
    variables = [names.buffer("bytes", "FE_BYTES", field.element_bytes)]
    if more:
        turn = [
            invoke(radix, "&t"),
            invoke("sc_mul", "r", "r", "&t"),
            invoke("sc_from_bytes", "&t", f"bytes + {first + 1} + {size} * i", size),
            invoke("sc_add", "r", "r", "&t"),
        ]
        body.append(For("i", more, turn))
        variables.append(layout.local(names, "t"))
    parameters = output(names, "r"), names.input("x")
    summary = "r = x as an integer, mod n"
    return [*loaders, Routine("sc_from_element", summary, parameters, body, locals=(*variables,))]


def _from_digest(names: Names, curve: Curve) -> Routine:
    size, excess = names.macro(_SCALAR), -curve.order.bit_length() % 8
    long: list[Statement] = [invoke("sc_read", "r", "digest")]
    if excess:
        joined = f"(uint8_t)((((unsigned)digest[i - 1] << 8) | digest[i]) >> {excess})"
        long = [
            Assign("leftmost[0]", f"(uint8_t)(digest[0] >> {excess})"),
            *[For("i", curve.scalar_bytes, [Assign("leftmost[i]", joined)], start=1)]
            * (curve.scalar_bytes > 1),
            invoke("sc_read", "r", "leftmost"),
        ]
    short = invoke("sc_from_bytes", "r", "digest", "(unsigned)len")
    return Routine(
        "sc_from_digest",
        f"r = the digest, cut to its leftmost {curve.order.bit_length()} bits, mod n",
        (output(names, "r"), *names.string_in("digest")),
        [If(f"len >= {size}", long, [short])],
        method="Only the length steers a branch.",
        locals=(names.buffer("leftmost", _SCALAR, curve.scalar_bytes),) if excess else (),
    )
