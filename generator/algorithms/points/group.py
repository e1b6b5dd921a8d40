"""The functions on points: each system's formulas, with the cases that those leave out."""

from dataclasses import replace
from functools import cache

from curvesmith.generator.algorithms.formulas import Coefficients
from curvesmith.generator.algorithms.points import branch_free, koblitz
from curvesmith.generator.algorithms.points.layout import Layout, Shape
from curvesmith.generator.algorithms.points.lowering import (
    EVERY_CASE,
    is_zero,
    refreshing,
    routine_of,
    store,
)
from curvesmith.generator.algorithms.points.system import Sum, point_of
from curvesmith.generator.ir.routines import (
    Comment,
    If,
    Invoke,
    Return,
    Routine,
    Statement,
    invoke,
)
from curvesmith.generator.passes.temporaries import Guards, lower_formula


@cache
def routines(layout: Layout) -> dict[str, Routine]:
    whole, pair = layout.whole, layout.affine
    built = [
        _double(layout),
        _add(layout, whole),
        _negate(layout, whole),
        _negate(layout, pair),
        _from_xy(layout),
        _to_xy(layout),
        branch_free.ladder_step(layout),
    ]
    if layout.is_koblitz:
        built += koblitz.routines(layout)
    if layout.system.refresh:
        built += _double_to_add(layout), _refresh(layout)
    if layout.is_affine:
        built.append(_double_add(layout))
    else:
        built += _add(layout, pair), _to_affine(layout)
        built.append(_from_affine(layout) if layout.is_binary else branch_free.from_affine(layout))
    return {routine.name: replace(routine, types=layout.types) for routine in built}


def _double(layout: Layout) -> Routine:
    whole, curve = layout.whole, Coefficients.of(layout.curve)
    doubled = layout.system.double(whole.traced(curve, "p"), curve)
    lowered = store(whole, "p", doubled, fuse=True)
    # In odd characteristic the inverse of 0, which is 0, keeps a y of 0 as it is.
    first = [_leave_if(whole.is_infinite("p"))] * (layout.is_affine and layout.is_binary)
    return routine_of("point_double", "p = 2p", [whole.output("p")], lowered, first)


def _double_to_add(layout: Layout) -> Routine:
    whole, curve = layout.whole, Coefficients.of(layout.curve)
    lowered = store(layout.bare, "p", layout.system.double(whole.traced(curve, "p"), curve))
    summary = "p = 2p, in x, y and z alone, which is all that an addition reads"
    return routine_of(layout.double_to_add, summary, [whole.output("p")], lowered)


def _refresh(layout: Layout) -> Routine:
    whole, bare, curve = layout.whole, layout.bare, Coefficients.of(layout.curve)
    assert layout.system.refresh
    lowered = store(whole, "p", layout.system.refresh(bare.traced(curve, "p"), curve))
    summary = "makes the rest of p from its x, y and z"
    return routine_of("point_refresh", summary, [whole.output("p")], lowered)


def _add(layout: Layout, second: Shape) -> Routine:
    whole, curve = layout.whole, Coefficients.of(layout.curve)
    total = layout.system.add(whole.traced(curve, "p"), layout.operand(second, curve, "q"), curve)
    take_q = layout.convert(whole, "p", second, "q")

    def same_x(dx: str, dy: str) -> Statement:
        equal: list[Statement] = [Comment("p was q"), take_q, invoke("point_double", "p")]
        opposite: list[Statement] = [Comment("p was -q"), invoke("load_zero", whole.marker("p"))]
        return _leave_if(is_zero(dx), If(is_zero(dy), equal, opposite))

    guards: Guards = {(total.dx, total.dy): same_x} if isinstance(total, Sum) else {}
    lowered = store(layout.bare, "p", point_of(total), guards, fuse=True)
    last = refreshing(layout, "p")
    first = [_leave_if(second.is_infinite("q"), *last), _leave_if(whole.is_infinite("p"), take_q)]
    parameters = whole.output("p"), second.input("q")
    return routine_of(second.add, "p = p + q", parameters, lowered, first, EVERY_CASE, last)


def _double_add(layout: Layout) -> Routine:
    whole, curve = layout.whole, Coefficients.of(layout.curve)
    assert layout.system.double_add
    total, gap = layout.system.double_add(whole.traced(curve, "p"), whole.traced(curve, "q"), curve)
    take_q, double = whole.copy("p", "q"), invoke("point_double", "p")

    def same_x(dx: str, dy: str) -> Statement:
        equal: list[Statement] = [Comment("p was q"), take_q, double, invoke("point_add", "p", "q")]
        opposite: list[Statement] = [Comment("p was -q"), take_q, invoke("affine_negate", "p")]
        return _leave_if(is_zero(dx), If(is_zero(dy), equal, opposite))

    def cancels(gap: str) -> Statement:
        vanish = invoke("load_zero", whole.marker("p"))
        return _leave_if(is_zero(gap), Comment("p + q was -p"), vanish)

    guards: Guards = {(total.dx, total.dy): same_x, (gap,): cancels}
    lowered = store(whole, "p", total.point, guards, fuse=True)
    first = [_leave_if(whole.is_infinite("q"), double), _leave_if(whole.is_infinite("p"), take_q)]
    parameters = whole.output("p"), layout.affine.input("q")
    method = f"As (p + q) + p, without the y of p + q. {EVERY_CASE}"
    return routine_of("point_double_add", "p = 2p + q", parameters, lowered, first, method)


def _negate(layout: Layout, shape: Shape) -> Routine:
    p = shape.traced(Coefficients.of(layout.curve), "p")
    lowered = lower_formula({p.y.name: layout.system.negated_y(p)})
    return routine_of(shape.negate, "p = -p", [shape.output("p")], lowered)


def _from_affine(layout: Layout) -> Routine:
    whole, pair = layout.whole, layout.affine
    lowered = store(pair, "r", pair.traced(Coefficients.of(layout.curve), "p"))
    zero, one = (invoke(f"load_{value}", whole.marker("r")) for value in ("zero", "one"))
    first = [If(pair.is_infinite("p"), [zero], [one], chance=0)]
    return routine_of(
        "point_from_affine", "r = p", (whole.output("r"), pair.input("p")), lowered, first
    )


def _to_affine(layout: Layout) -> Routine:
    whole, pair = layout.whole, layout.affine
    p = whole.traced(Coefficients.of(layout.curve), "p")
    lowered = store(pair, "r", layout.system.normalise(p))
    method = "The inverse of 0 is 0, so infinity needs no case of its own."
    parameters = pair.output("r"), whole.input("p")
    return routine_of("point_to_affine", "r = p", parameters, lowered, method=method)


def _from_xy(layout: Layout) -> Routine:
    names, formula = layout.names, Coefficients.of(layout.curve).formula
    lowered = store(layout.affine, "r", layout.system.from_xy(*map(formula.input, "xy")))
    parameters = layout.affine.output("r"), names.input("x"), names.input("y")
    return routine_of("affine_from_xy", "r = (x, y)", parameters, lowered)


def _to_xy(layout: Layout) -> Routine:
    names, system = layout.names, layout.system
    x, y = system.to_xy(*system.normalise(layout.whole.traced(Coefficients.of(layout.curve), "p")))
    parameters = names.output("x"), names.output("y"), layout.whole.input("p")
    summary = "(x, y) = p, which is finite"
    return routine_of("point_to_xy", summary, parameters, lower_formula({"x": x, "y": y}))


def _leave_if(condition: Invoke, *body: Statement) -> Statement:
    return If(condition, [*body, Return()], chance=0)
