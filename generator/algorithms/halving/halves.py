"""Halving a point of odd order, where Tr(a) = 1.

A point is held as x and its slope x + y / x. The slope of its half is a root s of s^2 + s = x + a,
and the square of the half's x is t = x (x + slope + s) or t + x, whichever has trace 1. One linear
map takes that square to the next s, from which a squaring gives x. So no square root is taken.
"""

from curvesmith.generator.algorithms.points.branch_free import HIDDEN_BIT
from curvesmith.generator.algorithms.points.layout import Layout
from curvesmith.generator.ir.routines import Assign, Comment, Routine, Statement, invoke

X, SLOPE = "&p->x", "&p->y"


def start(layout: Layout, slope: str) -> Routine:
    """`slope` names the linear map."""
    names = layout.names
    body: list[Statement] = [
        invoke("fe_sqr", "&t", "x"),
        invoke(slope, "s", "&t"),
        invoke("fe_mul", "&t", "x", "s"),
        invoke("fe_add", "&t", "&t", "y"),
        *_finish(layout, slope, "x"),
    ]
    parameters = layout.affine.output("p"), names.output("s"), *map(names.input, "xy")
    summary = "p = (x, y) / 2, and s^2 + s is the x of p, plus a"
    return Routine("point_halve_xy", summary, parameters, body, ("t",))


def halve(layout: Layout, slope: str) -> Routine:
    body: list[Statement] = [
        invoke("fe_add3", "&t", X, SLOPE, "s"),
        invoke("fe_mul", "&t", "&t", X),
        *_finish(layout, slope, X),
    ]
    return Routine(
        "point_halve",
        "p = p / 2, the half of odd order",
        (layout.affine.output("p"), layout.names.output("s")),
        body,
        ("t",),
        method="Before and after, s^2 + s is the x of p, plus a.",
    )


def _finish(layout: Layout, slope: str, x: str) -> list[Statement]:
    add_a: list[Statement] = [invoke("load_a", "&t"), invoke("fe_add3", X, X, "s", "&t")]
    if layout.curve.a == 1:
        add_a = [invoke("fe_add", X, X, "s"), invoke("fe_add_bit", X, X, 1)]
    return [
        Comment("the half has the slope s and x^2 = t + x, or else s + 1 and x^2 = t"),
        Assign("is_other", invoke("fe_trace", "&t"), HIDDEN_BIT),
        invoke("fe_add_bit", SLOPE, "s", "is_other"),
        invoke("fe_add", X, x, "&t"),
        invoke("fe_cmov", X, "&t", "is_other"),
        Comment("its square gives the next s, and that gives x itself"),
        invoke(slope, "s", X),
        invoke("fe_sqr", X, "s"),
        *add_a,
    ]
