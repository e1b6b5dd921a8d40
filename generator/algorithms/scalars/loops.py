"""The variable-time loops over the digits of a scalar."""

from dataclasses import replace

from curvesmith.generator.algorithms.points.layout import Layout, set_infinity
from curvesmith.generator.algorithms.scalars.digits import Digits, binary
from curvesmith.generator.algorithms.scalars.tables import Table
from curvesmith.generator.ir.routines import (
    Assign,
    For,
    If,
    Local,
    Routine,
    Statement,
    invoke,
)


def left_to_right(table: Table) -> list[Routine]:
    """Horner's rule."""
    layout, digits = table.layout, table.digits
    shifts, additions = _share(digits, digits.significant), _share(digits, digits.weight)
    shift: Statement = invoke(digits.radix, "r")
    if layout.system.refresh:
        chance = min(additions / shifts, 1) if shifts else 0
        shift = If("digit != 0", [invoke(layout.double_to_add, "r")], [shift], chance)
    turn = [
        If("started != 0", [shift], chance=shifts),
        If("digit != 0", [table.add("r", "digit"), Assign("started", "1")], chance=additions),
    ]
    adding = table.signed_addition(table.shape.add, "r = r + the point of this odd digit")
    return [adding, *_from_the_top(table, turn, Assign("started", "0", "uint8_t"))]


def doubling_and_adding_at_once(layout: Layout, digits: Digits) -> list[Routine]:
    table = Table.of(layout, digits)
    chance = _share(digits, digits.weight)
    turn = [If("digit != 0", [table.add("r", "digit")], [invoke("point_double", "r")], chance)]
    adding = table.signed_addition("point_double_add", "r = 2r + digit * p, for a digit of 1 or -1")
    return [adding, *_from_the_top(table, turn)]


def right_to_left(layout: Layout) -> list[Routine]:
    whole, digits = layout.whole, binary(layout.names, layout.curve)
    turn: list[Statement] = [
        If("i != 0", [invoke("point_double", "&power")], chance=_share(digits, digits.length)),
        If(
            invoke("scalar_digit", "k", "i"),
            [invoke("point_add", "r", "&power")],
            chance=_share(digits, digits.weight),
        ),
    ]
    body = [
        set_infinity("r"),
        layout.convert(whole, "&power", layout.affine, "p"),
        For("i", digits.length, turn),
    ]
    method = "Adds 2^i p for each set bit i, from the bottom."
    return [*digits.routines, multiplication(layout, body, method, whole.local("power"))]


def clobbering(multiply: Routine, layout: Layout) -> Routine:
    """The same `point_multiply`, which may use the place of p for other points."""
    parameters = *multiply.parameters[:-1], layout.affine.output("p")
    return replace(multiply, parameters=parameters, method=f"{multiply.method} Clobbers p.")


def multiplication(layout: Layout, body: list[Statement], method: str, *stack: Local) -> Routine:
    k = layout.names.bytes_in("k", "SCALAR_BYTES")
    parameters = layout.whole.output("r"), k, layout.affine.input("p")
    summary = "r = k p, for a point of order n and k in 1 .. n - 1"
    return Routine("point_multiply", summary, parameters, body, method=method, locals=stack)


def _from_the_top(table: Table, turn: list[If], *before: Statement) -> list[Routine]:
    digits, position = table.digits, f"{table.digits.length - 1} - i"
    routines, body, stack = list(digits.routines), list[Statement](), list[Local]()
    read = Assign("digit", invoke("scalar_digit", "k", position), "const int")
    if digits.is_stored:
        stack.append(Local("int8_t", "digits", digits.length, digits.length))
        body.append(invoke("scalar_recode", "digits", "k"))
        read = Assign("digit", f"digits[{position}]", "const int")
    if table.length > 1:
        routines += table.filling()
        stack.append(table.shape.local("table", table.length))
        body.append(invoke("table_fill", "table", "r", "p"))
    body.append(set_infinity("r"))
    if digits.is_shortened:
        largest = f"&table[{table.length - 1}]"
        start = table.layout.convert(table.layout.whole, "r", table.shape, largest)
        body.append(If(invoke("scalar_shorten", "digits"), [start], chance=0.5))
    body += [*before, For("i", digits.length, [read, *turn])]
    return [*routines, multiplication(table.layout, body, digits.method, *stack)]


def _share(digits: Digits, turns: float) -> float:
    """The chance of a step that this many turns take. The first meets infinity, and is free."""
    return min(max(turns - 1, 0) / digits.length, 1)
