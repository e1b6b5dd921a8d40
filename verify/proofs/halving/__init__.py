"""Scalar multiplication by point halving: its linear map, its halvings, and its buckets."""

from collections.abc import Iterator, Sequence
from functools import partial

from curvesmith.model import Curve
from curvesmith.verify.entries import Entry
from curvesmith.verify.interface import Interface, Kind, Parameter
from curvesmith.verify.program import Program
from curvesmith.verify.proofs import multiples
from curvesmith.verify.proofs.contracts import Contract, Family, Method, element
from curvesmith.verify.proofs.group import PointFormula
from curvesmith.verify.proofs.halving import halves, slopes
from curvesmith.verify.proofs.halving.buckets import Buckets
from curvesmith.verify.proofs.identity import prove_formula
from curvesmith.verify.proofs.multiples.engine import Engine
from curvesmith.verify.proofs.points import point_formulas
from curvesmith.verify.proofs.scene import Formula, Subject
from curvesmith.verify.proofs.verdict import Ledger
from curvesmith.verify.readers.c.machine import Summary
from curvesmith.verify.reference import Field
from curvesmith.verify.report import FunctionReport
from curvesmith.verify.symbolic import terms


def contracts(program: Program) -> list[Contract]:
    """Of the kernels that only halving has."""
    if not (found := _subject(program)):
        return []
    field, curve = found
    operands = element(field, "r", reads=False, writes=True), element(field, "a")
    add_bit = Contract(
        Interface("fe_add_bit", (*operands, Parameter("bit", Kind.NUMBER, 1))),
        "r = a + bit",
        lambda a, bit: {"r": terms.xor(a, terms.resize(bit, a.width))},
        Method.BITS,
    )
    copy = Contract(Interface("fe_copy", operands), "r = a", lambda a: {"r": a}, Method.BITS)
    return [add_bit, copy, *(slopes.contract(field, curve.a, name) for name in slopes.NAMES)]


def entries(program: Program, callees: Sequence[Family]) -> Iterator[Entry]:
    """Every multiplication of a kernel that halves, since any of them may."""
    if not (found := _subject(program)):
        return
    field, curve = found
    on_points = {
        f.interface.name: f for f in point_formulas(program) if isinstance(f, PointFormula)
    }
    halvings = halves.formulas(program, on_points["point_add_mixed_masked"].takes["q"])
    proved = [*(formula.interface for formula in halvings), *(f.interface for f in callees)]
    interfaces = {interface.name: interface for interface in proved}

    def prove(formula: Formula, ledger: Ledger) -> FunctionReport:
        prove_formula(Subject(program, curve, formula, callees, ledger))
        ledger.discharge(slopes.solves_its_equation(field, curve.a))
        return ledger.proved(formula.statement, "every finite point, by the trace criterion")

    def stand_ins(engine: Engine) -> dict[str, Summary]:
        return dict(Buckets(engine, on_points, interfaces).stand_ins())

    for formula in halvings:
        yield Entry(formula.interface.name, formula.interface, partial(prove, formula))
    yield from multiples.entries_with(program, callees, stand_ins)


def _subject(program: Program) -> tuple[Field, Curve] | None:
    """With Tr(a) = 0, a point of odd order would have two halves that are doubles."""
    field, curve, choices = program.field, program.kernel.curve, program.kernel.choices
    if not (curve and choices.scalar and choices.coordinates and isinstance(field, Field)):
        return None
    is_chosen = (choices.scalar.name, choices.coordinates.name) == ("halving", "lambda")
    return (field, curve) if is_chosen and field.trace(curve.a) else None
