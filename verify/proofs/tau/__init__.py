"""Regular tau-adic windows on Koblitz curves: the recoding, the table and the loop."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from curvesmith.model import Curve
from curvesmith.verify.entries import Entry
from curvesmith.verify.program import Program
from curvesmith.verify.proofs import multiples
from curvesmith.verify.proofs.contracts import Family
from curvesmith.verify.proofs.group import PointFormula
from curvesmith.verify.proofs.identity import prove_formula
from curvesmith.verify.proofs.multiples.engine import Engine
from curvesmith.verify.proofs.multiples.logs import is_koblitz
from curvesmith.verify.proofs.points import point_formulas
from curvesmith.verify.proofs.scene import Subject
from curvesmith.verify.proofs.tau.batch import Batch
from curvesmith.verify.proofs.tau.horner import Horner
from curvesmith.verify.proofs.tau.recoding import Recoding
from curvesmith.verify.proofs.tau.shape import SIGNATURE, Shape, digits_of
from curvesmith.verify.proofs.verdict import Ledger
from curvesmith.verify.readers.c.machine import Summary
from curvesmith.verify.report import FunctionReport
from curvesmith.verify.trouble import FaultError


def entries(program: Program, callees: Sequence[Family]) -> Iterator[Entry]:
    """Every multiplication on a Koblitz curve, since any of them may take these digits."""
    curve, choices = program.kernel.curve, program.kernel.choices
    if curve is None or not is_koblitz(curve):
        return
    proofs = _Proofs(program, curve, callees)
    if choices.coordinates and program.symbol("points_to_affine") in program.definitions():
        yield Entry("points_to_affine", proofs.batch.signature, proofs.to_affine)
    if choices.timing == "variable" or choices.coordinates is None:
        yield from multiples.entries_with(program, callees)
        return
    yield Entry("tau_recode", SIGNATURE, proofs.recoding)
    yield from multiples.entries_with(program, callees, proofs.stand_ins)


@dataclass(frozen=True)
class _Proofs:
    program: Program
    curve: Curve
    callees: Sequence[Family]

    @cached_property
    def _shape(self) -> Shape:
        return Shape.of(self.program, self.curve)

    @cached_property
    def _formulas(self) -> dict[str, PointFormula]:
        formulas = point_formulas(self.program)
        return {f.interface.name: f for f in formulas if isinstance(f, PointFormula)}

    @cached_property
    def batch(self) -> Batch:
        """The table's first entry is the point itself, which is affine already."""
        count = digits_of(self.program, self.curve).top_bit - 1
        shapes = self._formulas["point_add_distinct"].takes
        return Batch(self.program, shapes["p"], shapes["q"], count)

    def recoding(self, ledger: Ledger) -> FunctionReport:
        try:
            shape = self._shape
        except FaultError as fault:
            raise ledger.refuted(fault.message, {"k": 1}, place=fault.place) from None
        return Recoding(self.program, self.curve, shape, ledger).prove()

    def to_affine(self, ledger: Ledger) -> FunctionReport:
        formula = self.batch.formula
        prove_formula(Subject(self.program, self.curve, formula, self.callees, ledger))
        return ledger.proved(formula.statement, "when all are finite")

    def stand_ins(self, engine: Engine) -> dict[str, Summary]:
        if self.program.symbol("tau_recode") not in self.program.definitions():
            return {}
        loop = Horner(engine, self._shape, self._formulas).stand_ins()
        return {**dict(loop), "points_to_affine": self.batch.stand_in(engine)}
