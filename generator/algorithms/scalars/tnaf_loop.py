"""The variable-time loop over Solinas's digits, where the table's entries share one inversion."""

from dataclasses import replace
from math import sqrt

from curvesmith.generator.algorithms.points.koblitz import frobenius_name
from curvesmith.generator.algorithms.points.layout import Layout, set_infinity
from curvesmith.generator.algorithms.renaming import renamed
from curvesmith.generator.algorithms.scalars import tau_table, tnaf
from curvesmith.generator.algorithms.scalars.loops import clobbering, multiplication
from curvesmith.generator.algorithms.scalars.tables import Table
from curvesmith.generator.algorithms.scalars.tau import Number, Ring, Window
from curvesmith.generator.ir.routines import (
    Assign,
    Comment,
    For,
    If,
    Local,
    Routine,
    Statement,
    invoke,
)

_NARROWEST = 4  # a narrower table has one sum at most, and so no inversion to share


def is_possible(layout: Layout, width: int) -> bool:
    """Every sum and difference that the table meets must be finite."""
    if width < _NARROWEST:
        return False
    values = _values(layout, width)
    largest = max(map(Ring.of(layout.curve).norm, values))
    has_room = layout.curve.order > (sqrt(largest) + 2) ** 2
    return has_room and tau_table.steps_for(layout, values) is not None


def multiply(layout: Layout, width: int) -> list[Routine]:
    """`point_multiply`, and the routines under it."""
    pair, digits = layout.affine, tnaf.digits(layout.names, layout.curve, width)
    table, length = Table(layout, digits, pair), digits.length
    # The first addition meets infinity, and is free.
    additions = max(digits.weight - 1, 0)
    singles = max(digits.significant - 1 - additions * width, 0)
    run: list[Statement] = [
        Comment(f"the next {width - 1} digits are 0"),
        invoke(frobenius_name(width), "r"),
        Assign("ahead", str(width)),
    ]
    nonzero: list[Statement] = [
        table.add("r", "digit"),
        Assign("started", "1"),
        If(f"position >= {width}", run),
    ]
    single = If("started != 0", [invoke("point_frobenius", "r")])
    turn: list[Statement] = [
        Assign("position", f"{length - 1} - i", "const unsigned"),
        Assign("digit", "digits[position]", "const int"),
        If("ahead == 0", [single], [Assign("ahead", "1", operator="-=")], singles / length),
        If("digit != 0", nonzero, chance=additions / length),
    ]
    body: list[Statement] = [
        invoke("scalar_recode", "digits", "k"),
        invoke("tau_table_fill", "table", "r", "p"),
        set_infinity("r"),
        Assign("started", "0", "uint8_t"),
        Comment("how many turns have had their Frobenius map already"),
        Assign("ahead", "0", "uint8_t"),
        For("i", length, turn),
    ]
    stack = (
        Local("int8_t", "digits", length, length),
        pair.local("table", table.length),
    )
    filling = tau_table.filling(layout, _values(layout, width))
    return [
        *digits.routines,
        *(
            replace(renamed(r, {"point_add_distinct": pair.add}), types=layout.types)
            for r in filling
        ),
        table.signed_addition(pair.add, "r = r + the point of this odd digit"),
        clobbering(multiplication(layout, body, digits.method, *stack), layout),
    ]


def _values(layout: Layout, width: int) -> tuple[Number, ...]:
    values = Window(Ring.of(layout.curve), width).values
    return tuple(values[digit] for digit in range(1, 1 << width - 1, 2))
