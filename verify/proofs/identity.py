"""Proving a point formula case by case, or finding points on which it is wrong."""

import random
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from curvesmith.errors import ProofUnfinishedError
from curvesmith.verify.interface import RESULT
from curvesmith.verify.proofs.contracts import Family
from curvesmith.verify.proofs.scene import Affine, Element, Scene, Subject
from curvesmith.verify.proofs.verdict import mismatch
from curvesmith.verify.reference import Field, Group
from curvesmith.verify.solve.identities import Identities
from curvesmith.verify.solve.obligation import Obligation
from curvesmith.verify.symbolic import terms
from curvesmith.verify.symbolic.run import Run
from curvesmith.verify.symbolic.terms import Term
from curvesmith.verify.trouble import CodeError, FaultError, UnreadableError

_WITNESS_TRIALS = 64


def prove_formula(subject: Subject) -> None:
    for name, case in subject.formula.cases.items():
        try:
            case(_Proof(subject, name))
        except (CodeError, ProofUnfinishedError):
            # A fault in a later case can be what keeps this one from being read.
            names = list(subject.formula.cases)
            for unproved in names[names.index(name) :]:
                _refute(subject, unproved)
            raise


def _refute(subject: Subject, name: str) -> None:
    """Raises if random points show that this case is wrong."""
    for seed in range(_WITNESS_TRIALS):
        trial = _Trial(subject, name, Run({}, seed))
        try:
            with suppress(_OutsideTheCaseError):
                subject.formula.cases[name](trial)
        except FaultError as fault:
            raise subject.ledger.refuted(fault.message, trial.shown, (), fault.place) from None


class _Proof(Scene):
    def __init__(self, subject: Subject, case: str) -> None:
        super().__init__(subject, case, Run())
        if isinstance(self._field, Field):
            self._in_binary_field(self._field)
        else:
            self._identities = Identities(self._field.bits, {}, self._field.prime)

    def _in_binary_field(self, field: Field) -> None:
        curve = self._subject.curve
        # Code may hold a root of b in place of b, so all are powers of its fourth root.
        square_root = field.sqrt(curve.b)
        fourth_root = field.sqrt(square_root)
        powers = {
            curve.a: ("a", 1),
            fourth_root: ("s", 1),
            square_root: ("s", 2),
            curve.b: ("s", 4),
        }
        self._identities = Identities(field.degree, powers)
        if curve.b == fourth_root != 1:
            self._identities.assume_zero_sum("s", [2, 1, 0])
        self.assume_nonzero(self.b)

    def point(self, name: str) -> Affine:
        point = Affine(self.element(f"x of {name}"), self.element(f"y of {name}"))
        self._identities.assume_zero(self.residual(point).term, solved_for=f"y of {name}")
        return point

    def any_double(self, name: str) -> tuple[Affine, Element]:
        """With any y at all, which claims more and keeps the polynomials small."""
        root = self.element(f"root of {name}")
        return Affine(root**2 + root + self.a, self.element(f"y of {name}")), root

    def assume_zero(self, value: Element) -> None:
        self._identities.assume_zero(value.term)

    def assume_nonzero(self, *values: Element) -> None:
        for value in values:
            self._identities.assume_nonzero(value.term)

    def expect(self, name: str, actual: Element, wanted: Element) -> None:
        self._certify(name, partial(self._identities.zero, name, (actual - wanted).term))

    def expect_nonzero(self, name: str, actual: Element) -> None:
        self._certify(name, partial(self._identities.nonzero, f"{name} is not zero", actual.term))

    def _certify(self, name: str, find: Callable[..., Obligation | None]) -> None:
        if (obligation := find()) is None:
            ledger = self._subject.ledger
            ledger.exhibit(lambda: filter(None, [find(regardless=True)]))
            raise ledger.unfinished(f"no identity gives {name} when {self._case}")
        self._discharge(obligation)

    def _callees(self) -> Sequence[Family]:
        """Within a case, algebra settles which way a test for zero goes."""
        field = self._program.field
        settled: dict[str, Callable[[Term], dict[str, Term]]] = {
            "fe_is_zero": lambda a: {RESULT: self._is_zero(a)},
            "fe_inv": lambda a: {
                "r": self.zero.term if self._is_zero(a).known == 1 else terms.field_inv(field, a)
            },
        }
        settled |= {name: partial(self._assumed, name) for name in self._results}
        return [
            Family.of(replace(family.members[()], meaning=settled[family.interface.name]))
            if family.interface.name in settled
            else family
            for family in self._subject.callees
        ]

    def _assumed(self, callee: str, a: Term) -> dict[str, Term]:
        for argument, result in self._results[callee]:
            gap = Element(self._field, a) - argument
            if obligation := self._identities.zero(f"the operand of {callee}", gap.term):
                self._discharge(obligation)
                if isinstance(result, int):
                    return {RESULT: terms.const(result, 1)}
                return {"r": result.term}
        raise UnreadableError(f"nothing is known of {callee} for this operand")

    def _is_zero(self, value: Term) -> Term:
        name, identities = "a test for zero", self._identities
        for answer, certify in ((terms.TRUE, identities.zero), (terms.FALSE, identities.nonzero)):
            if obligation := certify(name, value):
                self._discharge(obligation)
                return answer
        return terms.is_zero(value)

    def _discharge(self, obligation: Obligation) -> None:
        self._subject.ledger.discharge(obligation)
        while self._identities.inverted:
            divisor = self._identities.inverted.pop()
            self.expect_nonzero("a divisor", Element(self._program.field, divisor))


class _OutsideTheCaseError(Exception):
    """The random values break one of the case's assumptions."""


class _Trial(Scene):
    @property
    def shown(self) -> dict[str, int | None]:
        return {name: term.known for name, term in self.inputs.items()}

    def point(self, name: str) -> Affine:
        return Affine(*map(self._constant, self._draw(name)))

    def _draw(self, name: str) -> tuple[int, int]:
        field, generator = self._field, random.Random(f"{self._run.seed} {name}")
        group = Group(self._subject.curve, field)
        while (point := group.lift(field.element(generator.randrange(field.size)))) is None:
            pass
        return point

    def _x_of_order_two(self) -> Element:
        curve = self._subject.curve
        group, twos = Group(curve, self._field), curve.cofactor & -curve.cofactor
        odd = curve.order * curve.cofactor // twos
        point = group.multiply(odd, self._draw("P")) if twos > 1 else None
        for _ in range(twos.bit_length()):
            if point and point[1] == 0:
                return self._constant(point[0])
            point = group.add(point, point)
        raise _OutsideTheCaseError

    def assume_zero(self, value: Element) -> None:
        if value.term.known != 0:
            raise _OutsideTheCaseError

    def assume_nonzero(self, *values: Element) -> None:
        if any(value.term.known == 0 for value in values):
            raise _OutsideTheCaseError

    def expect(self, name: str, actual: Element, wanted: Element) -> None:
        if actual.term.known != wanted.term.known:
            notes = mismatch(name, wanted.term.known, actual.term.known)
            raise self._subject.ledger.refuted(self._complaint(), self.shown, notes)

    def expect_nonzero(self, name: str, actual: Element) -> None:
        if actual.term.known == 0:
            raise self._subject.ledger.refuted(self._complaint(), self.shown, [f"{name} is 0"])

    def _complaint(self) -> str:
        return f"when {self._case}, it must hold that {self._subject.formula.statement}"
