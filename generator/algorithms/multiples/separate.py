"""Multiples by the kernel's own scalar method, which needs no table of G."""

from dataclasses import replace

from curvesmith.generator.algorithms.points.layout import Layout
from curvesmith.generator.algorithms.validate import flag
from curvesmith.generator.ir.routines import (
    Assign,
    Copy,
    For,
    If,
    Local,
    Names,
    Return,
    Routine,
    Statement,
    invoke,
)
from curvesmith.model import Curve


def base_multiply(names: Names) -> Routine:
    body: list[Statement] = [
        invoke("load_gx", "x"),
        invoke("load_gy", "y"),
        invoke("affine_multiply", "x", "y", "k"),
    ]
    return base_routine(names, body)


def affine_multiply(names: Names, curve: Curve) -> Routine:
    body: list[Statement] = [
        invoke("scalar_multiply", "product", "k", "x", "y"),
        invoke("fe_from_bytes", "x", "product + 1"),
        invoke("fe_from_bytes", "y", f"product + 1 + {names.macro('FE_BYTES')}"),
    ]
    size = 1 + 2 * curve.field.element_bytes
    return replace(in_place(names, "affine_multiply", body), locals=(bytes_of("product", size),))


def joint_multiply(layout: Layout, multiply: str = "affine_multiply") -> Routine:
    body: list[Statement] = [
        Copy("x", "qx"),
        Copy("&y", "qy"),
        invoke(multiply, "x", "&y", "u2"),
        Assign("bits", "0", "unsigned"),
        For("i", layout.curve.scalar_bytes, [Assign("bits", "u1[i]", operator="|=")]),
        If("bits == 0", [Return("0")], chance=0),
        flag("is_infinite", invoke("joint_add_base", "x", "&y", "u1")),
        Return("is_infinite"),
    ]
    routine = joint_routine(layout.names, body, "Two multiplications and a sum.")
    return replace(routine, elements=("y",))


def add_base(names: Names) -> Routine:
    """On its own, so that the multiple of G takes no stack while Q is multiplied."""
    body: list[Statement] = [
        invoke("base_multiply", "&gx", "&gy", "k"),
        flag("is_infinite", invoke("affine_sum", "x", "y", "&gx", "&gy", 0)),
        Return("is_infinite"),
    ]
    summary = "(x, y) gains k G, for k in 1 .. n - 1; 1 if the sum is infinite, and otherwise 0"
    routine = in_place(names, "joint_add_base", body)
    return replace(routine, summary=summary, elements=("gx", "gy"), returns="uint8_t")


def in_place(names: Names, name: str, body: list[Statement]) -> Routine:
    parameters = *map(names.output, "xy"), names.bytes_in("k", "SCALAR_BYTES")
    summary = "(x, y) = k (x, y), for a point of order n and k in 1 .. n - 1"
    return Routine(name, summary, parameters, body)


def base_routine(names: Names, body: list[Statement]) -> Routine:
    return replace(
        in_place(names, "base_multiply", body), summary="(x, y) = k G, for k in 1 .. n - 1"
    )


def joint_routine(names: Names, body: list[Statement], method: str) -> Routine:
    parameters = (
        names.output("x"),
        *(names.bytes_in(name, "SCALAR_BYTES") for name in ("u1", "u2")),
        *map(names.input, ("qx", "qy")),
    )
    summary = "x = the x of u1 G + u2 (qx, qy); 1 if that is infinite, and otherwise 0"
    method += " For a public point of order n, u1 in 0 .. n - 1 and u2 in 1 .. n - 1."
    return Routine("joint_multiply", summary, parameters, body, returns="uint8_t", method=method)


def bytes_of(name: str, length: int) -> Local:
    return Local("uint8_t", name, length, length)
