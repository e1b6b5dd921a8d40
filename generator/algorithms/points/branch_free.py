"""The functions on points for constant time: masks tell the cases apart, or the caller does."""

from dataclasses import replace
from functools import partial

from curvesmith.generator.algorithms.formulas import Coefficients
from curvesmith.generator.algorithms.points.layout import Layout, Shape
from curvesmith.generator.algorithms.points.lowering import (
    EVERY_CASE,
    is_zero,
    refreshing,
    routine_of,
    store,
)
from curvesmith.generator.algorithms.points.system import Point, Sum, point_of
from curvesmith.generator.ir.routines import Assign, Comment, Routine, Statement, invoke
from curvesmith.generator.passes.temporaries import Guards, Lowered

# A compiler that knows a value to be 0 or 1 may turn a mask made of it into a branch.
HIDDEN_BIT = "const volatile uint8_t"

_WITHOUT_BRANCHES = f"{EVERY_CASE} No branch tells them apart."
_ARE_FINITE = Assign(
    "are_finite", "(uint8_t)((p_is_infinite | q_is_infinite) ^ 1u)", "const uint8_t"
)


def for_secrets(layout: Layout) -> tuple[list[Routine], dict[str, str]]:
    """The additions of an affine point, and the calls that a constant-time loop must redirect."""
    added = [add_distinct(layout, layout.affine), add_complete(layout, layout.affine)]
    if not layout.is_binary:
        return added, {}
    # The usual ones branch on infinity.
    if layout.is_affine:
        masked, calls = double_affine(layout), {"point_double": "point_double_masked"}
    else:
        masked, calls = from_affine(layout), {"point_from_affine": "point_from_affine_masked"}
    return [_with_hidden_flags(routine) for routine in (*added, masked)], calls


def _with_hidden_flags(routine: Routine) -> Routine:
    """The `fe_cmov` of a binary field does not hide its bit from the compiler."""
    body = [
        replace(line, type=HIDDEN_BIT) if isinstance(line, Assign) else line
        for line in routine.body
    ]
    return replace(routine, body=body)


def ladder_step(layout: Layout) -> Routine:
    whole = layout.whole
    total = _sum_and_flags(layout, whole, whole)
    equal: list[Statement] = [
        Comment(
            "the sum of equal points is the double; that of opposite ones already has "
            f"{whole.zero_axis} = 0"
        ),
        Assign("are_equal", "(uint8_t)(same_x & same_y)", "const uint8_t"),
        *whole.move_if("&sum", "p", "are_equal"),
    ]
    body = [
        *total.body,
        Comment("if either point is infinite, q becomes the other and stays so"),
        *whole.move_if("q", "p", "q_is_infinite"),
        _ARE_FINITE,
        invoke("point_double", "p"),
        *equal * (not is_unified(layout)),
        *whole.move_if("q", "&sum", "are_finite"),
    ]
    return Routine(
        "point_ladder_step",
        "q = p + q, and then p = 2p",
        (whole.output("p"), whole.output("q")),
        body,
        total.temporaries,
        method=_WITHOUT_BRANCHES,
        locals=(whole.local("sum"),),
    )


def add_complete(layout: Layout, second: Shape) -> Routine:
    whole, bare = layout.whole, layout.bare
    infinite = [
        Comment("if either point is infinite, the sum is the other"),
        *bare.move_if("&sum", "p", "q_is_infinite"),
        layout.convert(whole, "p", second, "q"),
        *bare.move_if("&sum", "p", "p_is_infinite"),
    ]
    if is_unified(layout):
        add = whole.copy("&sum", "p"), invoke("point_add_distinct", "&sum", "q")
        total = Lowered([*_infinity_flags(layout, second), *add], ())
        body = [*total.body, *infinite, whole.copy("p", "&sum")]
    else:
        total = _sum_and_flags(layout, bare, second)
        body = [
            *total.body,
            *infinite,
            Comment("the sum of equal points is the double"),
            invoke("point_double", "p"),
            _ARE_FINITE,
            Assign("differ", "(uint8_t)((are_finite & same_x & same_y) ^ 1u)", "const uint8_t"),
            *bare.move_if("p", "&sum", "differ"),
            *refreshing(layout, "p"),
        ]
    return Routine(
        "point_add_complete",
        "p = p + q",
        (whole.output("p"), second.input("q")),
        body,
        total.temporaries,
        method=_WITHOUT_BRANCHES,
        locals=(whole.local("sum"),),
    )


def add_distinct(layout: Layout, second: Shape) -> Routine:
    lowered = store(layout.bare, "p", point_of(_sum(layout, second)), fuse=True)
    parameters = layout.whole.output("p"), second.input("q")
    summary = "p = p + q, where both are finite" + " and their x differ" * (not is_unified(layout))
    last = refreshing(layout, "p")
    return routine_of("point_add_distinct", summary, parameters, lowered, last=last)


def from_affine(layout: Layout) -> Routine:
    whole, pair = layout.whole, layout.affine
    lowered = store(whole, "r", layout.operand(pair, Coefficients.of(layout.curve), "p"))
    last = [
        _flag("is_infinite", pair.marker("p")),
        invoke("fe_cmov", whole.marker("r"), pair.marker("p"), "is_infinite"),
    ]
    parameters = whole.output("r"), pair.input("p")
    return routine_of("point_from_affine", "r = p", parameters, lowered, last=last)


def double_affine(layout: Layout) -> Routine:
    """For affine points of a binary curve, where the tangent's formula does not keep infinity."""
    whole, curve = layout.whole, Coefficients.of(layout.curve)
    lowered = store(whole, "p", layout.system.double(whole.traced(curve, "p"), curve), fuse=True)
    body = [
        _flag("is_infinite", whole.marker("p")),
        *lowered.body,
        invoke("load_zero", "&zero"),
        invoke("fe_cmov", whole.marker("p"), "&zero", "is_infinite"),
    ]
    temporaries = (*lowered.temporaries, "zero")
    return Routine("point_double_masked", "p = 2p", (whole.output("p"),), body, temporaries)


def _sum(layout: Layout, second: Shape) -> Sum | Point:
    curve = Coefficients.of(layout.curve)
    p, q = layout.whole.traced(curve, "p"), layout.operand(second, curve, "q")
    return layout.system.add(p, q, curve)


def _sum_and_flags(layout: Layout, result: Shape, second: Shape) -> Lowered:
    """`sum` is right if p and q are finite and not equal. The flags say whether they are."""
    total = _sum(layout, second)
    guards: Guards = {}
    if isinstance(total, Sum):
        guards = {(total.dx,): partial(_flag, "same_x"), (total.dy,): partial(_flag, "same_y")}
    lowered = store(result, "&sum", point_of(total), guards, fuse=True)
    body = [*_infinity_flags(layout, second), *lowered.body]
    if not layout.is_affine:
        return replace(lowered, body=body)
    body += (
        invoke("load_zero", "&zero"),
        invoke("fe_cmov", result.marker("&sum"), "&zero", "same_x"),
    )
    return Lowered(body, (*lowered.temporaries, "zero"))


def is_unified(layout: Layout) -> bool:
    """Whether the addition's formula is right for equal points too."""
    return isinstance(_sum(layout, layout.affine), Point)


def _infinity_flags(layout: Layout, second: Shape) -> list[Statement]:
    markers = {"p": layout.whole.marker("p"), "q": second.marker("q")}
    return [_flag(f"{name}_is_infinite", marker) for name, marker in markers.items()]


def _flag(name: str, element: str) -> Statement:
    return Assign(name, is_zero(element), "const uint8_t")
