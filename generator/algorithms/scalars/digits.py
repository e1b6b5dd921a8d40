"""The ways of writing a scalar in powers of 2, with digits that are odd or 0."""

from dataclasses import dataclass, replace
from math import log2

from curvesmith.generator.ir.routines import (
    Assign,
    Clear,
    Comment,
    If,
    Names,
    Parameter,
    Return,
    Routine,
    Statement,
    While,
    invoke,
)
from curvesmith.model import Curve

_POSITION = Parameter("unsigned ", "position")


@dataclass(frozen=True)
class Recipe:
    """The point of `digit` is tau^power times that of `first`, plus that of `second`.

    Those two may be negative.
    """

    digit: int
    first: int
    power: int
    second: int
    meaning: str


@dataclass(frozen=True)
class Digits:
    """A recoding. Its routines hold `scalar_digit`, or `scalar_recode` if it `is_stored`."""

    method: str
    routines: tuple[Routine, ...]
    length: int
    significant: float  # how many are expected, from the first that is not 0
    weight: float  # how many are expected not to be 0
    largest: int = 1
    is_signed: bool = False
    is_stored: bool = False
    radix: str = "point_double"  # multiplies a point by the radix
    recipes: tuple[Recipe, ...] = ()  # where a digit is not that multiple of the point
    is_shortened: bool = False  # whether it has `scalar_shorten`


def binary(names: Names, curve: Curve) -> Digits:
    bit = f"(k[{curve.scalar_bytes - 1} - position / 8] >> (position % 8)) & 1"
    routine = _digit(names, "the bit of k at this position", [Return(bit)])
    bits = _mean_bits(curve)
    return Digits("Double and add.", (routine,), curve.order.bit_length(), bits - 1, bits / 2)


def fixed_window(names: Names, curve: Curve, window: int) -> Digits:
    body: list[Statement] = [
        Assign("offset", f"position % {window}", "const unsigned"),
        Assign("bits", invoke("scalar_bits", "k", "position - offset"), "const unsigned"),
        Assign("value", f"bits & {(1 << window) - 1}u", "const unsigned"),
        Assign("lowest_bit", "value & (0u - value)", "const unsigned"),
        Return("lowest_bit == 1u << offset ? (int)(value >> offset) : 0"),
    ]
    summary = f"the odd part of a window of {window} bits at its lowest set bit, and 0 elsewhere"
    bits = _mean_bits(curve)
    return Digits(
        f"Fixed windows of {window} bits. An even one adds its odd part early, which halves the "
        "table.",
        (scalar_bits(names, curve), _digit(names, summary, body)),
        curve.order.bit_length(),
        bits - window / 2,
        bits / window * (1 - 2**-window) + (window - 1) / (2 * window),
        largest=(1 << window) - 1,
    )


def booth(names: Names, curve: Curve) -> Digits:
    body: list[Statement] = [
        Assign("low", "position - position % 2", "const unsigned"),
        Comment("the pair, with the bit below it; below bit 0 that is 0"),
        Assign("bits", invoke("scalar_bits", "k", "low == 0 ? 0 : low - 1"), "unsigned"),
        If("low == 0", [Assign("bits", "1", operator="<<=")], chance=0),
        Assign(
            "value",
            "(int)((bits & 1u) + ((bits >> 1) & 1u)) - (int)((bits >> 1) & 2u)",
            "const int",
        ),
        Assign("worth", "position == low ? 1 : 2", "const int"),
        Return("(value == worth) - (value == -worth)"),
    ]
    summary = "a pair of bits is worth -2 .. 2: its upper digit takes a 2, and its lower one a 1"
    bits = _mean_bits(curve)
    return Digits(
        "Modified Booth recoding, which reads three bits for a digit and carries nothing.",
        (scalar_bits(names, curve), _digit(names, summary, body)),
        curve.order.bit_length() // 2 * 2 + 2,
        bits - 0.5,
        bits * 3 / 8 + 0.5,
        is_signed=True,
    )


def non_adjacent(names: Names, curve: Curve, width: int) -> Digits:
    """Of any `width` digits in a row, at most one is not 0."""
    length, bits = curve.order.bit_length() + 1, _mean_bits(curve)
    weight = bits / (width + 1) + 0.5
    turns = max(length - weight * (width - 1), weight)
    odd: list[Statement] = [
        Assign("value", f"(bits & {(1 << width) - 1}u) + carry", "const unsigned"),
        Assign("carry", f"value >> {width - 1}"),
        Assign("digits[position]", f"(int8_t)((int)value - (int)(carry << {width}))"),
        Assign("position", str(width), operator="+="),
    ]
    turn: list[Statement] = [
        Assign("bits", invoke("scalar_bits", "k", "position"), "const unsigned"),
        If("(bits & 1u) != carry", odd, [Assign("position", "1", operator="+=")], weight / turns),
    ]
    body: list[Statement] = [
        Clear("digits", str(length)),
        Assign("carry", "0", "unsigned"),
        Assign("position", "0", "unsigned"),
        While(f"position < {length}", turn, turns),
    ]
    form = "non-adjacent form" + f" of width {width}" * (width > 2)
    return Digits(
        f"Add or subtract, by the {form}.",
        (scalar_bits(names, curve), recoding(names, f"the {form} of k", length, body)),
        length,
        bits + 1 - width / 2,
        weight,
        largest=(1 << width - 1) - 1,
        is_signed=True,
        is_stored=True,
    )


def shortened(digits: Digits) -> Digits:
    """Trades the doublings after a small top digit for one addition, after Cohen, Miyaji and Ono.

    The digits are a non-adjacent form, so the `window` of them below the top one are 0.
    """
    largest, window = digits.largest, digits.largest.bit_length()
    saved = 3 / 2 - 2 ** (1 - window)
    lower = [Assign("top", "1", operator="-=")]
    body: list[Statement] = [
        Assign("top", str(digits.length - 1), "unsigned"),
        While("digits[top] == 0", lower, digits.length - digits.significant),
        Assign("value", "digits[top]", "int"),
        If(f"value > {largest // 2} || top < {window}", [Return("0")], chance=0.5),
        Assign("digits[top]", "0"),
        While(f"value <= {largest}", [Assign("value", "2", operator="*="), *lower], saved),
        Assign("digits[top]", f"(int8_t)(value - {largest})"),
        Return("1"),
    ]
    routine = Routine(
        "scalar_shorten",
        f"1 if it has moved a small top digit down, and taken {largest} off it there",
        (Parameter("int8_t ", "digits", str(digits.length)),),
        body,
        returns="uint8_t",
        method="Each place that the digit moves saves a doubling.",
    )
    return replace(
        digits,
        method=f"{digits.method} A short first window is traded for an addition.",
        routines=(*digits.routines, routine),
        significant=digits.significant - saved,
        weight=digits.weight + 0.5,
        is_shortened=True,
    )


def recoding(names: Names, meaning: str, length: int, body: list[Statement]) -> Routine:
    parameters = Parameter("int8_t ", "digits", str(length)), names.bytes_in("k", "SCALAR_BYTES")
    return Routine("scalar_recode", f"digits = {meaning}, lowest first", parameters, body)


def _digit(names: Names, summary: str, body: list[Statement]) -> Routine:
    parameters = names.bytes_in("k", "SCALAR_BYTES"), _POSITION
    return Routine("scalar_digit", summary, parameters, body, returns="int")


def scalar_bits(names: Names, curve: Curve) -> Routine:
    size = curve.scalar_bytes
    upper = Assign("bits", f"(unsigned)k[{size - 2} - byte] << 8", operator="|=")
    body: list[Statement] = [
        Assign("byte", "position / 8", "const unsigned"),
        Assign("bits", "0", "unsigned"),
        If(f"byte < {size}", [Assign("bits", f"k[{size - 1} - byte]")]),
        *[If(f"byte < {size - 1}", [upper])] * (size > 1),
        Return("(uint8_t)(bits >> (position % 8))"),
    ]
    parameters = names.bytes_in("k", "SCALAR_BYTES"), _POSITION
    summary = "the 8 bits of k from this position up, with zeros beyond its end"
    return Routine("scalar_bits", summary, parameters, body, returns="uint8_t")


def _mean_bits(curve: Curve) -> float:
    return log2(curve.order)
