"""Stand-ins for the formulas on whole points. Each promises what its cases prove, for odd order."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

from curvesmith.verify.proofs.group import PointFormula
from curvesmith.verify.proofs.multiples.engine import Engine
from curvesmith.verify.proofs.multiples.holdings import Held, Part
from curvesmith.verify.proofs.multiples.logs import trace_of_frobenius
from curvesmith.verify.proofs.multiples.stuck import StuckError
from curvesmith.verify.proofs.points import FROBENIUS_RUNS
from curvesmith.verify.symbolic import terms
from curvesmith.verify.symbolic.memory import Address
from curvesmith.verify.symbolic.terms import Term

Action = Callable[..., Term | None]
_FINITE = "a point is finite where it must be"


def _same(engine: Engine, p: Held) -> list[Held]:
    return [p]


def _double(engine: Engine, p: Held) -> list[Held]:
    return [Held(p.log.times(2), p.is_finite)]


def _negate(engine: Engine, p: Held) -> list[Held]:
    return [Held(-p.log, p.is_finite)]


def _frobenius(engine: Engine, p: Held, power: int = 1) -> list[Held]:
    log = p.log
    for _ in range(power):
        log = log.frobenius(trace_of_frobenius(engine.curve))
    return [Held(log, p.is_finite)]


def _conjugate(engine: Engine, p: Held) -> list[Held]:
    """Its product with tau is 2, so it keeps a point of odd order finite."""
    mu = trace_of_frobenius(engine.curve)
    return [Held(p.log.times(mu) - p.log.frobenius(mu), p.is_finite)]


def _add(engine: Engine, p: Held, q: Held) -> list[Held]:
    return [Held(p.log + q.log)]


def _add_distinct(engine: Engine, p: Held, q: Held) -> list[Held]:
    return [engine.distinct_sum(p, q)]


# From the points that a formula takes to those that it gives. `affine_negate` is run as code.
_LAWS: Mapping[str, Callable[..., list[Held]]] = {
    "point_from_affine": _same,
    "point_from_affine_masked": _same,
    "point_to_affine": _same,
    "point_refresh": _same,
    "point_double": _double,
    "point_double_masked": _double,
    "point_double_to_add": _double,
    "point_negate": _negate,
    "point_frobenius": _frobenius,
    "affine_frobenius": _frobenius,
    **{f"point_frobenius_{n}": partial(_frobenius, power=n) for n in FROBENIUS_RUNS},
    "point_conjugate": _conjugate,
    "point_sum_distinct": _add_distinct,
    "point_add": _add,
    "point_add_mixed": _add,
    "point_add_complete": _add,
    "point_add_mixed_complete": _add,
    "point_add_distinct": _add_distinct,
    "point_add_mixed_distinct": _add_distinct,
    "point_double_add": lambda _, p, q: [Held(p.log.times(2) + q.log)],
    "point_ladder_step": lambda engine, p, q: _double(engine, p) + _add(engine, p, q),
}


def point_laws(
    engine: Engine, formulas: Mapping[str, PointFormula]
) -> Iterator[tuple[str, Action]]:
    for name, formula in formulas.items():
        if name in _LAWS:
            yield name, partial(_follow, engine, formula)
        elif name == "affine_from_xy":
            yield name, partial(_from_xy, engine, formula)
        elif name == "point_to_xy":
            yield name, partial(_to_xy, engine, formula)
    yield "affine_sum", partial(_affine_sum, engine)
    yield "fe_is_zero", partial(_is_zero, engine)


def _follow(engine: Engine, formula: PointFormula, *arguments: Address) -> None:
    places = {p.name: a for p, a in zip(formula.interface.parameters, arguments, strict=True)}
    operands = [engine.take(shape, places[name]) for name, shape in formula.takes.items()]
    results = _LAWS[formula.interface.name](engine, *operands)
    for (name, shape), point in zip(formula.gives.items(), results, strict=True):
        engine.give(shape, point, places[name])


def take_xy(engine: Engine, x: Address, y: Address) -> Held:
    return engine.finite(engine.take(engine.points.plain, x, y), _FINITE)


def _from_xy(engine: Engine, formula: PointFormula, r: Address, x: Address, y: Address) -> None:
    point, pair = take_xy(engine, x, y), formula.gives["r"]
    if pair.second is engine.points.plain.second:
        engine.store(r, *engine.load(x), *engine.load(y))
    else:
        engine.give(pair, point, r)


def _to_xy(engine: Engine, formula: PointFormula, x: Address, y: Address, p: Address) -> None:
    point = engine.finite(engine.take(formula.takes["p"], p), _FINITE)
    engine.give(engine.points.plain, point, x, y)


def give_xy_unless(engine: Engine, fails: Term, point: Held, *places: Address) -> list[Term]:
    """Where it `fails`, the coordinates are any elements. Returns those of the point."""
    members = engine.points.make(engine.points.plain, point)
    for place, member in zip(places, members, strict=True):
        engine.store(place, terms.choose(fails, engine.points.element(), member))
    return members


def _affine_sum(
    engine: Engine, x: Address, y: Address, qx: Address, qy: Address, subtract: Term
) -> Term:
    if subtract.known not in (0, 1):
        raise StuckError("affine_sum is not told plainly whether to subtract")
    p, q = take_xy(engine, x, y), take_xy(engine, qx, qy)
    total = p.log - q.log if subtract.known else p.log + q.log
    is_infinite = engine.facts.infinity_flag(total)
    give_xy_unless(engine, is_infinite, Held(total, is_finite=True), x, y)
    return is_infinite


def _is_zero(engine: Engine, a: Address) -> Term:
    (value,) = engine.load(a)
    try:
        point = engine.points.recognise(Part.MARKER, [value], "an element")
    except StuckError:
        return terms.is_zero(value)
    return terms.FALSE if point.is_finite else engine.facts.infinity_flag(point.log)
