"""Compressed points, as in SEC 1: 02 or 03, then x. The first byte's low bit picks one of two y."""

from functools import cache

from curvesmith.generator.algorithms.oef.encoding import coefficient_words
from curvesmith.generator.algorithms.protocols import roots
from curvesmith.generator.algorithms.validate import flag
from curvesmith.generator.ir.routines import (
    Assign,
    Clear,
    Comment,
    For,
    If,
    Invoke,
    Names,
    Parameter,
    Return,
    Routine,
    Statement,
    invoke,
)
from curvesmith.generator.machine import Machine
from curvesmith.model import BinaryField, ExtensionField, FiniteField, Kernel


def routines(kernel: Kernel, names: Names, machine: Machine) -> list[Routine]:
    """`point_compress`, `point_decompress` and `point_lift`, with all but `point_read`."""
    return list(_routines(kernel.field, names, machine))


@cache
def _routines(field: FiniteField, names: Names, machine: Machine) -> list[Routine]:
    if isinstance(field, BinaryField):
        own = [*roots.quadratic(names, field, machine), _binary_lift(names)]
    else:
        own = [*roots.squares(names, field, machine), _sign(names, field, machine)]
        own += [_right_side(names), _extension_lift(names)]
    return [*own, _compress(names, field), _decompress(names, field)]


def write_point(names: Names, out: str) -> list[Statement]:
    """Encodes the local elements x and y."""
    return [
        Assign(f"{out}[0]", "0x04"),
        invoke("fe_to_bytes", f"{out} + 1", "&x"),
        invoke("fe_to_bytes", f"{out} + 1 + {names.macro('FE_BYTES')}", "&y"),
    ]


def refusal(condition: str, out: Parameter, status: str) -> Statement:
    return If(condition, [Clear(out.name, out.length), Return(status)], chance=0)


def _compress(names: Names, field: FiniteField) -> Routine:
    out = names.bytes_out("out", "COMPRESSED_BYTES")
    sign: list[Statement] = [flag("bit", invoke("fe_sign", "&y"))]
    if isinstance(field, BinaryField):
        sign = [
            Comment("the bit is the lowest of y / x"),
            invoke("fe_inv", "&x", "&x"),
            invoke("fe_mul", "&y", "&y", "&x"),
            Assign("bit", "(uint8_t)(y.w[0] & 1u)", "const uint8_t"),
        ]
    body: list[Statement] = [
        Assign("status", invoke("point_read", "&x", "&y", "point"), "const int"),
        refusal("status != 0", out, "status"),
        invoke("fe_to_bytes", "out + 1", "&x"),
        *sign,
        Assign("out[0]", "(uint8_t)(0x02u | bit)"),
        Return("0"),
    ]
    parameters = out, names.bytes_in("point", "POINT_BYTES")
    summary, method = "out = the point, compressed", "Refuses a point that does not have order n."
    return Routine("point_compress", summary, parameters, body, ("x", "y"), (), "int", method)


def _decompress(names: Names, field: FiniteField) -> Routine:
    out = names.bytes_out("out", "POINT_BYTES")
    body: list[Statement] = [
        Assign("bad_x", invoke("fe_from_bytes", "&x", "compressed + 1"), "const int"),
        refusal("(compressed[0] >> 1) != 1 || bad_x != 0", out, names.macro("ERROR_ENCODING")),
    ]
    if isinstance(field, BinaryField):
        body += [
            flag("has_order_2", invoke("fe_is_zero", "&x")),
            refusal("has_order_2 != 0", out, names.macro("ERROR_NOT_IN_SUBGROUP")),
        ]
    body += [
        invoke("point_lift", "&y", "&x", "(uint8_t)(compressed[0] & 1u)"),
        *write_point(names, "out"),
        Comment("if no point has this x, then no y passes"),
        Assign("status", invoke("point_read", "&x", "&y", "out"), "const int"),
        refusal("status != 0", out, "status"),
        Return("0"),
    ]
    parameters = out, names.bytes_in("compressed", "COMPRESSED_BYTES")
    summary = "out = the point that these bytes are the compressed form of"
    method = "Refuses bytes that stand for no point of order n."
    return Routine("point_decompress", summary, parameters, body, ("x", "y"), (), "int", method)


def _binary_lift(names: Names) -> Routine:
    body: list[Statement] = [
        Comment("z = y / x has z^2 + z = (x^3 + ax^2 + b) / x^2"),
        invoke("load_zero", "y"),
        invoke("curve_residual", "&c", "x", "y"),
        invoke("fe_inv", "y", "x"),
        invoke("fe_sqr", "y", "y"),
        invoke("fe_mul", "&c", "&c", "y"),
        invoke("fe_solve", "y", "&c"),
        Comment("the two roots differ in their lowest bit alone"),
        Assign("y->w[0]", "(y->w[0] ^ bit) & 1u", operator="^="),
        invoke("fe_mul", "y", "y", "x"),
    ]
    return _lift(names, body, "x must not be 0.")


def _extension_lift(names: Names) -> Routine:
    body: list[Statement] = [
        invoke("curve_right_side", "&c", "x"),
        invoke("fe_sqrt", "y", "&c"),
        flag("sign", invoke("fe_sign", "y")),
        invoke("fe_neg", "&c", "y"),
        invoke("fe_cmov", "y", "&c", "(uint8_t)(sign ^ bit)"),
    ]
    return _lift(names, body)


def _lift(names: Names, body: list[Statement], method: str = "") -> Routine:
    parameters = names.output("y"), names.input("x"), Parameter("uint8_t ", "bit")
    summary = "y = that of the point with this x and compression bit, if there is one; y is not x"
    return Routine("point_lift", summary, parameters, body, ("c",), method=method)


def _right_side(names: Names) -> Routine:
    body: list[Invoke] = [
        invoke("load_zero", "&zero"),
        invoke("curve_residual", "r", "x", "&zero"),
        invoke("fe_neg", "r", "r"),
    ]
    parameters, summary = (names.output("r"), names.input("x")), "r = x^3 + ax + b; r is not x"
    return Routine("curve_right_side", summary, parameters, body, ("zero",))


def _sign(names: Names, field: ExtensionField, machine: Machine) -> Routine:
    word, words = f"uint{machine.word}_t", coefficient_words("a->w", field, machine)
    is_set = f"(uint8_t)(({word})(bits | (0u - bits)) >> {machine.word - 1})"
    turn = [
        Assign("bits", " | ".join(words), f"const {word}"),
        Assign("sign", f"(uint8_t)({words[0]} & is_first)", operator="|="),
        Assign("is_set", is_set, "const volatile uint8_t"),
        Assign("is_first", "(uint8_t)(is_set ^ 1u)", operator="&="),
    ]
    body: list[Statement] = [
        Assign("sign", "0", "uint8_t"),
        Assign("is_first", "1", "uint8_t"),
        For("i", field.degree, turn),
        Return("sign"),
    ]
    summary = "the parity of the lowest coefficient of a that is not 0"
    return Routine("fe_sign", summary, (names.input("a"),), body, returns="uint8_t")
