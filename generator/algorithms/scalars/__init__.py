"""Scalar multiplication: each method is written once, over the functions on points."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from curvesmith.generator.algorithms import encoding, ladder
from curvesmith.generator.algorithms.points import SYSTEMS, group
from curvesmith.generator.algorithms.points.layout import Layout
from curvesmith.generator.algorithms.scalars import (
    digits,
    ladders,
    loops,
    regular_tau,
    tnaf,
    tnaf_loop,
)
from curvesmith.generator.algorithms.scalars.digits import Digits
from curvesmith.generator.algorithms.scalars.regular_tau import Secrecy
from curvesmith.generator.algorithms.scalars.tables import Table
from curvesmith.generator.ir.routines import Names, Routine, Statement, invoke
from curvesmith.model import Algorithm, Curve

TableOf = Callable[[Layout, Digits], Table]


@cache
def routines(
    names: Names,
    curve: Curve,
    coordinates: str,
    scalar: Algorithm,
    element_bytes: int,
    secrecy: Secrecy | None,
) -> list[Routine]:
    """`scalar_multiply`, and what it may need beyond the field and the x-only projective ladder."""
    if (scalar.name, coordinates) == ("ladder", "lopez_dahab"):
        return [ladder.recovery(names), ladder.multiply(names)]
    layout = Layout(names, curve, SYSTEMS[coordinates], element_bytes)
    on_points = group.routines(layout).values()
    if scalar.name == "ladder" and layout.is_affine:
        return [*on_points, *ladders.affine(layout)]
    if scalar.name == "tnaf" and secrecy and isinstance(window := scalar.get("window"), int):
        regular = regular_tau.multiply(layout, window, secrecy)
        return [*on_points, *regular, between_encodings(layout)]
    return [*on_points, *multiplication(layout, scalar, Table.of), between_encodings(layout)]


def multiplication(layout: Layout, scalar: Algorithm, table_of: TableOf) -> list[Routine]:
    """`point_multiply`, and the routines under it. Only the ladder takes constant time."""
    width = scalar.get("window")
    match scalar.name:
        case "tnaf" if isinstance(width, int) and tnaf_loop.is_possible(layout, width):
            return tnaf_loop.multiply(layout, width)
        case "ladder":
            return ladders.whole(layout)
        case "binary_rl":
            return loops.right_to_left(layout)
        case "naf_2qp":
            return loops.doubling_and_adding_at_once(layout, _digits(layout, scalar))
    return loops.left_to_right(table_of(layout, _digits(layout, scalar)))


def _digits(layout: Layout, scalar: Algorithm) -> Digits:
    names, curve = layout.names, layout.curve
    match scalar.name, scalar.get("window"):
        case "binary_lr", _:
            return digits.binary(names, curve)
        case "booth", _:
            return digits.booth(names, curve)
        case "naf" | "naf_2qp", _:
            return digits.non_adjacent(names, curve, 2)
        case "mary", int(bits):
            return digits.fixed_window(names, curve, bits)
        case "signed_window", int(bits):
            signed = digits.non_adjacent(names, curve, bits + 1)  # the sign is a bit more
            is_shortened = not layout.is_binary and signed.length > bits + 1
            return digits.shortened(signed) if is_shortened else signed
        case "tnaf", int(bits):
            return tnaf.digits(names, curve, bits)
    raise ValueError(f"`scalar = {scalar}` is not resolved")


def between_encodings(layout: Layout) -> Routine:
    body: list[Statement] = [
        invoke("affine_from_xy", "&point", "x", "y"),
        invoke("point_multiply", "&product", "k", "&point"),
        invoke("point_to_xy", "&point.x", "&point.y", "&product"),
    ]
    routine = encoding.product(layout.names, body, "&point.x", "&point.y")
    return replace(routine, locals=(layout.affine.local("point"), layout.whole.local("product")))
