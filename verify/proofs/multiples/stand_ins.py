"""All that stands in for a call in a multiplication."""

from collections.abc import Iterator, Sequence
from functools import partial

from curvesmith.verify.interface import Interface
from curvesmith.verify.proofs import oef_points
from curvesmith.verify.proofs.contracts import Family, summaries
from curvesmith.verify.proofs.group import PointFormula
from curvesmith.verify.proofs.ladder import ladder_formulas
from curvesmith.verify.proofs.multiples.combs import CombTable, fetch_interface
from curvesmith.verify.proofs.multiples.digits import for_each_digit, takes_a_digit
from curvesmith.verify.proofs.multiples.encodings import Encodings
from curvesmith.verify.proofs.multiples.engine import Engine, Helpers
from curvesmith.verify.proofs.multiples.holdings import Held
from curvesmith.verify.proofs.multiples.inverses import SharedInverses
from curvesmith.verify.proofs.multiples.laws import Action, point_laws
from curvesmith.verify.proofs.multiples.logs import GENERATOR, Log
from curvesmith.verify.proofs.multiples.rungs import ladder_laws
from curvesmith.verify.proofs.multiples.scalars import make_odd, make_odd_contract
from curvesmith.verify.proofs.points import point_formulas
from curvesmith.verify.proofs.scene import Formula
from curvesmith.verify.readers.c.machine import Summary
from curvesmith.verify.reference import Field
from curvesmith.verify.symbolic.memory import Address


def stand_ins(
    engine: Engine,
    encodings: Encodings,
    callees: Sequence[Family],
    earlier: Sequence[Interface],
    helpers: Helpers | None,
) -> dict[str, Summary]:
    """By symbol. `earlier` are the multiplications that this one may count on."""
    program, formulas = engine.program, _formulas(engine)
    proved = [
        *(family.interface for family in callees),
        *(formula.interface for formula in formulas),
        make_odd_contract(engine.curve).interface,
        *earlier,
    ]
    interfaces = {interface.name: interface for interface in proved}
    on_points = {f.interface.name: f for f in formulas if isinstance(f, PointFormula)}
    found = {
        name: engine.stand_in(interfaces[name], action)
        for name, action in _actions(engine, encodings, on_points)
        if name in interfaces
    }
    if _has_comb_fetch(engine) and (from_xy := on_points.get("affine_from_xy")):
        table = CombTable(engine, from_xy.gives["r"])
        found["comb_fetch"] = engine.apart(fetch_interface(engine), table.fetch)
    found |= helpers(engine) if helpers else {}
    defined = program.definitions()
    calls = summaries(program, engine.run, callees)
    calls |= {s: summary for n, summary in found.items() if (s := program.symbol(n)) in defined}
    engine.calls = calls
    by_digit = {
        symbol: partial(for_each_digit, engine, calls, function)
        for symbol, function in program.unit.functions.items()
        if takes_a_digit(function)
    }
    return {**by_digit, **calls}


def _formulas(engine: Engine) -> list[Formula]:
    program = engine.program
    if isinstance(program.field, Field):
        return [*ladder_formulas(program.field), *point_formulas(program)]
    return oef_points.formulas(program)


def _has_comb_fetch(engine: Engine) -> bool:
    if engine.program.symbol("comb_fetch") not in engine.program.definitions():
        return False
    engine.program.check_declaration("comb_fetch", fetch_interface(engine))
    return True


def _actions(
    engine: Engine, encodings: Encodings, on_points: dict[str, PointFormula]
) -> Iterator[tuple[str, Action]]:
    yield from point_laws(engine, on_points)
    yield from ladder_laws(engine)
    yield from SharedInverses(engine).laws()
    yield from encodings.laws()
    yield "scalar_make_odd", partial(make_odd, engine)
    yield "scalar_multiply", encodings.scalar_multiply
    yield "base_multiply", partial(_base_multiply, engine)


def _base_multiply(engine: Engine, x: Address, y: Address, k: Address) -> None:
    product = Log.of(GENERATOR).times(engine.unit_at(k))
    engine.give(engine.points.plain, Held(product, is_finite=True), x, y)
