"""Checks of the scalars and points that come from outside."""

from collections.abc import Callable
from itertools import pairwise

from curvesmith.generator.algorithms import formulas
from curvesmith.generator.algorithms.chains import addition_chain
from curvesmith.generator.algorithms.formulas import Coefficients
from curvesmith.generator.algorithms.ladder import STATE, STATE_POINTERS
from curvesmith.generator.ir.formula import Element
from curvesmith.generator.ir.routines import (
    Assign,
    Comment,
    Data,
    For,
    If,
    Invoke,
    Names,
    Return,
    Routine,
    Statement,
    invoke,
)
from curvesmith.generator.passes.temporaries import lower_formula
from curvesmith.model import Curve


def scalar_check(names: Names, curve: Curve) -> Routine:
    difference = f"(unsigned)k[at] - {names.symbol('order')}[at] - borrow"
    turn = [
        Assign("at", f"{curve.scalar_bytes - 1} - i", "const unsigned"),
        Assign("borrow", f"(({difference}) >> 8) & 1u"),
        Assign("bits", "k[at]", operator="|="),
    ]
    body: list[Statement] = [
        Assign("borrow", "0", "unsigned"),
        Assign("bits", "0", "unsigned"),
        For("i", curve.scalar_bytes, turn),
        Comment("k - n borrows, and some bit is set"),
        Assign("valid", "borrow & ((bits + 0xffu) >> 8)", "const unsigned"),
        Return(f"(int)((valid - 1u) & {names.macro('ERROR_SCALAR')})"),
    ]
    return Routine(
        "scalar_check",
        "0 if k is in 1 .. n - 1",
        (names.bytes_in("k", "SCALAR_BYTES"),),
        body,
        data=(order_data(curve),),
        returns="int",
        method="It has no branch, so a caller can join two verdicts.",
    )


def curve_residual(
    names: Names,
    curve: Coefficients,
    residual: Callable[[Element, Element, Coefficients], Element] = formulas.residual,
    spelled: str = "y^2 + xy + x^3 + ax^2 + b",
) -> Routine:
    x, y = map(curve.formula.input, "xy")
    lowered = lower_formula({"r": residual(x, y, curve)})
    parameters = names.output("r"), names.input("x"), names.input("y")
    summary = f"r = {spelled}, which is 0 on the curve"
    return Routine("curve_residual", summary, parameters, lowered.body, lowered.temporaries)


def point_read(names: Names, curve: Curve) -> Routine:
    return point_read_with(names, subgroup_check(names, curve))


def point_read_with(names: Names, subgroup: Routine | None) -> Routine:
    """`subgroup` is None where every point of the curve has order n."""
    encoding = names.macro("ERROR_ENCODING")
    body: list[Statement] = [
        Assign("bad_x", invoke("fe_from_bytes", "x", "point + 1"), "const int"),
        Assign(
            "bad_y",
            invoke("fe_from_bytes", "y", f"point + 1 + {names.macro('FE_BYTES')}"),
            "const int",
        ),
        Comment("the point may be a plaintext, so nothing tells which part is wrong"),
        If("((point[0] ^ 0x04) | bad_x | bad_y) != 0", [Return(encoding)], chance=0),
        invoke("curve_residual", "&residual", "x", "y"),
        flag("on_curve", invoke("fe_is_zero", "&residual")),
        If("on_curve == 0", [Return(names.macro("ERROR_NOT_ON_CURVE"))], chance=0),
    ]
    if subgroup:
        coordinates = [parameter.name for parameter in subgroup.parameters]
        body += [
            flag("in_subgroup", invoke(subgroup.name, *coordinates)),
            If("in_subgroup == 0", [Return(names.macro("ERROR_NOT_IN_SUBGROUP"))], chance=0),
        ]
    body.append(Return("0"))
    parameters = names.output("x"), names.output("y"), names.bytes_in("point", "POINT_BYTES")
    summary = "(x, y) = the point of order n that these bytes encode; 0 if there is one"
    return Routine("point_read", summary, parameters, body, ("residual",), returns="int")


def subgroup_check(names: Names, curve: Curve) -> Routine:
    # Below this order, Hasse's bound leaves room for a cofactor other than the one stated.
    is_pinned = curve.order**2 > 16 << curve.field.degree
    if is_pinned and curve.cofactor == 2:
        return _by_one_trace(names)
    if is_pinned and curve.cofactor == 4 and curve.field.degree % 2:
        return _by_halving(names, curve)
    return _by_order(names, curve)


def _by_one_trace(names: Names) -> Routine:
    method = "With cofactor 2 the subgroup is the doubles: the points with Tr(x) = Tr(a) = 1."
    body: list[Statement] = [flag("trace", invoke("fe_trace", "x")), Return("trace")]
    return subgroup_routine(names, "x", body, method)


def _by_halving(names: Names, curve: Curve) -> Routine:
    coefficients = Coefficients.of(curve)
    x, y = map(coefficients.formula.input, "xy")
    slope_is = "The slope is the half-trace of x + a."
    if not curve.a:
        # Tr(x x^(2^j)) = Tr(x x^(2^(m - j))), so the even j above m / 2 give way to odd ones below.
        slope_is = (
            "The slope is the half-trace of x, but the sum of x^(2^j) for j < m / 2 gives the "
            "same Tr(x slope) in half the squarings."
        )
    slope = _conjugate_sum(x + coefficients.a, curve.field.degree, 2 if curve.a else 1)
    lowered = lower_formula({"&slope": slope * x + y})
    body: list[Statement] = [
        flag("not_double", invoke("fe_trace", "x")),
        Comment("a half of the point has an x with the trace of y + x slope"),
        *lowered.body,
        flag("half_not_double", invoke("fe_trace", "&slope")),
        Return("(uint8_t)((not_double | half_not_double) ^ 1u)"),
    ]
    method = (
        "With cofactor 4 the subgroup is the points that can be halved twice. "
        f"A point can be halved if Tr(x) = Tr(a) = 0. {slope_is}"
    )
    return subgroup_routine(names, "xy", body, method, ("slope", *lowered.temporaries))


def _conjugate_sum(value: Element, degree: int, squarings: int) -> Element:
    """Of (degree + 1) / 2 terms, each so many squarings on from the one before.

    It follows the chain of the inversion where it can, so that both take the same long runs.
    """
    half, chain = degree // 2, addition_chain(degree - 1)
    chain = chain[:-1] if chain[-2] == half else addition_chain(half)
    total = {1: value}
    for last, terms in pairwise(chain):
        total[terms] = total[last] ** (1 << squarings * (terms - last)) + total[terms - last]
    return total[half] ** (1 << squarings) + value


def _by_order(names: Names, curve: Curve) -> Routine:
    body: list[Statement] = [
        Comment("x = 0 is the point of order 2, for which the ladder's answer does not count"),
        flag("has_order_2", invoke("fe_is_zero", "x")),
        invoke("ladder", *STATE_POINTERS, "x", names.symbol("order")),
        flag("is_infinity", invoke("fe_is_zero", "&z1")),
        Return("(uint8_t)(is_infinity & (has_order_2 ^ 1u))"),
    ]
    return subgroup_routine(names, "x", body, "Multiplies by n.", STATE, (order_data(curve),))


def subgroup_routine(
    names: Names,
    coordinates: str,
    body: list[Statement],
    method: str,
    elements: tuple[str, ...] = (),
    data: tuple[Data, ...] = (),
) -> Routine:
    summary = "1 if this point of the curve has order n, and otherwise 0"
    parameters = tuple(map(names.input, coordinates))
    return Routine("in_subgroup", summary, parameters, body, elements, data, "uint8_t", method)


def flag(name: str, call: Invoke) -> Assign:
    return Assign(name, call, "const uint8_t")


def order_data(curve: Curve) -> Data:
    items = tuple(curve.order.to_bytes(curve.scalar_bytes))
    return Data("order", "n, the order of G, big-endian.", items)
