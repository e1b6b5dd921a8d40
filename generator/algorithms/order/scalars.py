"""Scalars made from other bytes by additions alone, and so in little code."""

from curvesmith.generator.algorithms.order.layout import Layout
from curvesmith.generator.algorithms.protocols import sizes
from curvesmith.generator.ir.routines import (
    Assign,
    Clear,
    Copy,
    Data,
    For,
    If,
    Names,
    Routine,
    Statement,
    invoke,
)
from curvesmith.model import Curve

_SCALAR = "SCALAR_BYTES"
_MOST_WRITTEN_OUT = 4  # bits of a cofactor


def from_seed(names: Names, curve: Curve, layout: Layout) -> Routine:
    bit = invoke("sc_shift_in", "&t", f"(uint8_t)({_bit('seed')})")
    byte = "t.w[i]"
    if (each := layout.machine.word // 8) > 1:
        byte = f"(uint8_t)(t.w[i / {each}] >> (8 * (i % {each})))"
    increment = [
        Assign("carry", byte, operator="+="),
        Assign(f"k[{curve.scalar_bytes - 1} - i]", "(uint8_t)carry"),
        Assign("carry", "8", operator=">>="),
    ]
    body: list[Statement] = [
        Clear("&t", "sizeof t"),
        For("i", 8 * sizes.of(curve)["SEED_BYTES"], [bit]),
        Assign("carry", "1", "unsigned"),
        For("i", curve.scalar_bytes, increment),
    ]
    return Routine(
        "scalar_from_seed",
        "k = seed mod (n - 1) + 1",
        (names.bytes_out("k", _SCALAR), names.bytes_in("seed", "SEED_BYTES")),
        body,
        method="FIPS 186-5, A.2.1. The seed is divided a bit at a time.",
        locals=(layout.local(names, "t"),),
    )


def times_cofactor(names: Names, curve: Curve, layout: Layout) -> Routine:
    h, size = curve.cofactor % curve.order, names.macro(_SCALAR)
    double, add = invoke("sc_add", "&t", "&t", "&t"), invoke("sc_add", "&t", "&t", "&once")
    data: tuple[Data, ...] = ()
    body: list[Statement] = [invoke("sc_unpack", "&t", "k", size)]
    is_power = h.bit_count() == 1
    if is_power:
        body += [For("i", h.bit_length() - 1, [double])] * (h > 1)
    else:
        body.append(Copy("&once", "&t"))
    if not is_power and 0 < h.bit_length() <= _MOST_WRITTEN_OUT:
        body += [call for bit in f"{h:b}"[1:] for call in (double, add)[: 1 + int(bit)]]
    elif not is_power:
        items = tuple(h.to_bytes(h.bit_length() // 8 + 1))
        data = (Data("cofactor", "The cofactor mod n, big-endian.", items),)
        is_set = f"({_bit(names.symbol('cofactor'))}) != 0"
        turn: list[Statement] = [double, If(is_set, [add], chance=h.bit_count() / 8 / len(items))]
        body += [Clear("&t", "sizeof t"), For("i", 8 * len(items), turn)]
    return Routine(
        "scalar_times_cofactor",
        "out = h k mod n, for the cofactor h, and k below n",
        (names.bytes_out("out", _SCALAR), names.bytes_in("k", _SCALAR)),
        [*body, invoke("sc_pack", "out", "&t")],
        data=data,
        locals=tuple(layout.local(names, name) for name in ("t", "once")[: 2 - is_power]),
    )


def times_power_of_two(names: Names, layout: Layout, exponent: int, load: str) -> Routine:
    """`load` names the routine that gives the power as a residue."""
    body = [
        invoke("sc_unpack", "&t", "k", names.macro(_SCALAR)),
        invoke(load, "&power"),
        invoke("sc_mul", "&power", "&power", "&t"),
        invoke("sc_pack", "out", "&power"),
    ]
    return Routine(
        f"scalar_times_power_{exponent}",
        f"out = 2^{exponent} k mod n",
        (names.bytes_out("out", _SCALAR), names.bytes_in("k", _SCALAR)),
        body,
        locals=tuple(layout.local(names, name) for name in ("t", "power")),
    )


def _bit(array: str) -> str:
    """Bit i, from the left."""
    return f"({array}[i / 8] >> (7 - i % 8)) & 1u"
