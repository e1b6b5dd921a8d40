"""Scalar multiplication by the Montgomery ladder, on x alone."""

from collections.abc import Iterable

from curvesmith.generator.algorithms import encoding, formulas
from curvesmith.generator.algorithms.formulas import Coefficients
from curvesmith.generator.ir.formula import Formula
from curvesmith.generator.ir.routines import (
    Assign,
    Comment,
    Copy,
    For,
    Invoke,
    Names,
    Parameter,
    Routine,
    Statement,
    invoke,
)
from curvesmith.generator.passes.temporaries import lower_formula
from curvesmith.model import Curve

STATE = ("x1", "z1", "x2", "z2")
STATE_POINTERS = tuple(f"&{name}" for name in STATE)


def step(names: Names, curve: Coefficients) -> Routine:
    x1, z1, x2, z2, x = map(curve.formula.input, (*STATE, "x"))
    total = formulas.differential_add(x1, z1, x2, z2, x)
    doubled = formulas.double(x1, z1, curve)
    other = formulas.differential_add_on_one_factor(x1, z1, x2, z2, x)
    plain, variant = (dict(zip(STATE, (*doubled, *each), strict=True)) for each in (total, other))
    lowered = lower_formula(plain, variants=[variant])
    return Routine(
        "ladder_step",
        "(x2 : z2) += (x1 : z1), and then (x1 : z1) is doubled",
        (*_state(names), names.input("x")),
        lowered.body,
        lowered.temporaries,
        method="x is the affine x of their difference. With u = x1 z2 and v = x2 z1:\n"
        "  sum    = (x (u + v)^2 + u v : (u + v)^2)\n"
        "  double = ((x1 + b^(1/4) z1)^4 : (x1 z1)^2)",
    )


def recovery(names: Names) -> Routine:
    x3, y3 = formulas.recover(*map(Formula().input, (*STATE, "x", "y")))
    lowered = lower_formula({"x1": x3, "z1": y3}, scratch=("x2", "z2"))
    return Routine(
        "ladder_recover",
        "(x1, z1) = kP = (x3, y3), from kP = (x1 : z1), (k + 1)P = (x2 : z2) and P = (x, y)",
        (*_state(names), names.input("x"), names.input("y")),
        lowered.body,
        lowered.temporaries,
        method="  x3 = x1 / z1\n"
        "  y3 = y + (x + x3) (((x + x3) x2 / z2 + y) / x + x3)\n"
        "Needs z2 != 0. Clobbers x2 and z2.",
    )


def climb(curve: Curve, pairs: Iterable[tuple[str, str]], rung: Invoke) -> list[Statement]:
    """One rung for each bit of k. The elements of each pair change places for a bit of 1."""
    bits = curve.order.bit_length()
    swaps = [invoke("fe_cswap", *pair, "swap") for pair in pairs]
    byte = f"k[{curve.scalar_bytes - 1} - position / 8]"
    turn: list[Statement] = [
        Assign("position", f"{bits - 1} - i", "const unsigned"),
        Assign("bit", f"(uint8_t)(({byte} >> (position % 8)) & 1)", "const uint8_t"),
        Comment("undo the last swap and make this one, in one move"),
        Assign("swap", "bit", operator="^="),
        *swaps,
        rung,
        Assign("swap", "bit"),
    ]
    return [Assign("swap", "0", "uint8_t"), For("i", bits, turn), *swaps]


def describe(curve: Curve) -> str:
    return f"Montgomery ladder: {curve.order.bit_length()} steps, whatever k is."


def ladder(names: Names, curve: Curve) -> Routine:
    body: list[Statement] = [
        Comment("start from infinity and P, so that leading zeros need no special case"),
        invoke("load_one", "x1"),
        invoke("load_zero", "z1"),
        Copy("x2", "x"),
        invoke("load_one", "z2"),
        *climb(curve, [("x1", "x2"), ("z1", "z2")], invoke("ladder_step", *STATE, "x")),
    ]
    return Routine(
        "ladder",
        "(x1 : z1) = kP and (x2 : z2) = (k + 1)P, for a point P whose affine x is not 0",
        (*_state(names), names.input("x"), names.bytes_in("k", "SCALAR_BYTES")),
        body,
        method=describe(curve),
    )


def multiply(names: Names) -> Routine:
    return encoding.product(names, _product(), "&x1", "&z1", STATE)


def multiply_in_place(names: Names) -> Routine:
    """It stands in for the general one, whose product passes through bytes on the stack."""
    body = [*_product(), Copy("x", "&x1"), Copy("y", "&z1")]
    parameters = names.output("x"), names.output("y"), names.bytes_in("k", "SCALAR_BYTES")
    summary = "(x, y) = k (x, y), for a point of order n and k in 1 .. n - 1"
    return Routine("affine_multiply", summary, parameters, body, STATE)


def _product() -> list[Statement]:
    """Leaves k (x, y) in (x1, z1)."""
    return [
        invoke("ladder", *STATE_POINTERS, "x", "k"),
        Assign("is_last", invoke("fe_is_zero", "&z2"), "const uint8_t"),
        invoke("ladder_recover", *STATE_POINTERS, "x", "y"),
        Comment("for k = n - 1 the recovery divides by zero, and the answer is -P = (x, x + y)"),
        invoke("fe_add", "&z2", "x", "y"),
        invoke("fe_cmov", "&x1", "x", "is_last"),
        invoke("fe_cmov", "&z1", "&z2", "is_last"),
    ]


def _state(names: Names) -> tuple[Parameter, ...]:
    return tuple(map(names.output, STATE))
