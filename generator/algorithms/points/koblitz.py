"""The functions on points that only the tau-adic methods call."""

from dataclasses import replace
from functools import cache

from curvesmith.generator.algorithms.formulas import Coefficients
from curvesmith.generator.algorithms.points.layout import Layout, Shape
from curvesmith.generator.algorithms.points.lowering import routine_of, store
from curvesmith.generator.algorithms.points.system import point_of
from curvesmith.generator.ir.routines import Routine

_LONGEST_RUN = 6  # of Frobenius maps in one call


def frobenius_name(power: int) -> str:
    return "point_frobenius" + f"_{power}" * (power > 1)


@cache
def routines(layout: Layout) -> list[Routine]:
    powers = range(1, _LONGEST_RUN + 1)
    built = [
        *(_frobenius(layout, layout.whole, frobenius_name(power), power) for power in powers),
        _frobenius(layout, layout.affine, "affine_frobenius", 1),
        _sum_of_affine(layout),
        *([_conjugate(layout)] if layout.system.conjugate else []),
    ]
    return [replace(routine, types=layout.types) for routine in built]


def _frobenius(layout: Layout, shape: Shape, name: str, power: int) -> Routine:
    members = map(Coefficients.of(layout.curve).formula.input, shape.members("p"))
    lowered = store(shape, "p", [member ** (1 << power) for member in members])
    summary = "p = tau p, which squares each coordinate"
    if power > 1:
        summary = f"p = tau^{power} p, which squares each coordinate {power} times"
    return routine_of(name, summary, [shape.output("p")], lowered)


def _sum_of_affine(layout: Layout) -> Routine:
    whole, pair, curve = layout.whole, layout.affine, Coefficients.of(layout.curve)
    total = layout.system.add(pair.traced(curve, "p"), pair.traced(curve, "q"), curve)
    parameters = whole.output("r"), pair.input("p"), pair.input("q")
    summary = "r = p + q, where both are finite and their x differ"
    return routine_of("point_sum_distinct", summary, parameters, store(whole, "r", point_of(total)))


def _conjugate(layout: Layout) -> Routine:
    whole, curve = layout.whole, Coefficients.of(layout.curve)
    assert layout.system.conjugate
    lowered = store(whole, "p", layout.system.conjugate(whole.traced(curve, "p"), curve))
    summary = f"p = ({'1' if layout.curve.a else '-1'} - tau) p, which is 2p / tau"
    return routine_of("point_conjugate", summary, [whole.output("p")], lowered)
