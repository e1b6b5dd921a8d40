"""From a formula on points to a routine."""

from collections.abc import Iterable, Sequence

from curvesmith.generator.algorithms.points.layout import Layout, Shape
from curvesmith.generator.algorithms.points.system import Point
from curvesmith.generator.ir.formula import Element
from curvesmith.generator.ir.routines import Invoke, Parameter, Routine, Statement, invoke
from curvesmith.generator.passes.temporaries import Guards, Lowered, lower_formula

EVERY_CASE = "Right for equal, opposite and infinite points too."


def store(
    shape: Shape,
    pointer: str,
    values: Point | Iterable[Element],
    guards: Guards | None = None,
    fuse: bool = False,
) -> Lowered:
    return lower_formula(shape.outputs(pointer, values), guards=guards, fuse=fuse)


def routine_of(
    name: str,
    summary: str,
    parameters: Iterable[Parameter],
    lowered: Lowered,
    first: Sequence[Statement] = (),
    method: str = "",
    last: Sequence[Statement] = (),
) -> Routine:
    body = [*first, *lowered.body, *last]
    return Routine(name, summary, tuple(parameters), body, lowered.temporaries, method=method)


def refreshing(layout: Layout, pointer: str) -> list[Statement]:
    """What follows an addition, which has written the bare members alone."""
    return [invoke("point_refresh", pointer)] if layout.system.refresh else []


def is_zero(element: str) -> Invoke:
    return invoke("fe_is_zero", element)
