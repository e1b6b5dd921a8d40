"""`tau_recode`, for every scalar: the reduction, each step, and the digits that it stores."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from curvesmith.model import Curve
from curvesmith.verify.program import Program
from curvesmith.verify.proofs.multiples.logs import eigenvalue
from curvesmith.verify.proofs.tau import lemmas
from curvesmith.verify.proofs.tau.limbs import Bounds, call, contents
from curvesmith.verify.proofs.tau.ring import Digits, Number
from curvesmith.verify.proofs.tau.shape import Shape, scalar_region
from curvesmith.verify.proofs.verdict import Ledger, mismatch
from curvesmith.verify.report import FunctionReport
from curvesmith.verify.solve.integers.polynomials import combine, constant
from curvesmith.verify.solve.words import word_obligation
from curvesmith.verify.symbolic import terms, walks
from curvesmith.verify.symbolic.memory import Address, Region
from curvesmith.verify.symbolic.run import Run
from curvesmith.verify.symbolic.terms import Term
from curvesmith.verify.trouble import CodeError, FaultError, UnreadableError

_STATEMENT = "the digits are odd, and their sum is k modulo n with the Frobenius map for tau"
_RANDOM_TRIALS = 12


@dataclass
class _Trace:
    """Stands in for the two helpers, and notes what they are given."""

    shift: int
    roundings: list[tuple[Term, Term, Term]] = field(default_factory=list)  # q, odd, reciprocal
    first: Sequence[Term] = ()  # the parts of the reduced scalar
    latest: Sequence[Term] = ()
    codes: list[Term] = field(default_factory=list)

    def round(self, arguments: Sequence[Address | Term]) -> None:
        q, odd, reciprocal = _arrays("tau_round", arguments)
        if contents(reciprocal).known is None:
            raise UnreadableError("tau_round is given a reciprocal that depends on the scalar")
        quotient = terms.var(f"q{len(self.roundings)}", 8 * len(q.cells))
        self.roundings.append((quotient, contents(odd), contents(reciprocal)))
        q.store(0, quotient)

    def digit(self, arguments: Sequence[Address | Term]) -> Term:
        regions, turn = _arrays("tau_digit", arguments), len(self.codes)
        parts = [contents(region) for region in regions]
        if parts[0].width != parts[1].width or (self.latest and parts != self.latest):
            raise UnreadableError("tau_digit is not given the remainder that it left")
        self.first = self.first or parts
        self.latest = [terms.var(f"r{i} {turn}", part.width) for i, part in enumerate(parts)]
        for region, part in zip(regions, self.latest, strict=True):
            region.store(0, part)
        self.codes.append(terms.var(f"code {turn}", self.shift))
        return self.codes[-1]


def _arrays(name: str, arguments: Sequence[Address | Term]) -> list[Region]:
    regions = [a.region for a in arguments if isinstance(a, Address) and a.offset == 0]
    if len(set(regions)) != len(arguments):
        raise UnreadableError(f"{name} is not given whole arrays, all different")
    return regions


@dataclass(frozen=True)
class Recoding:
    program: Program
    curve: Curve
    shape: Shape
    ledger: Ledger

    def prove(self) -> FunctionReport:
        try:
            self._prove()
        except CodeError:
            self._refute()
            raise
        scope = (
            "every k below n, by linear bounds on the reduction and on one step, and a bound on "
            "the norm of each remainder; the reference confirms the Frobenius map's multiple on G"
        )
        return self.ledger.proved(_STATEMENT, scope)

    @property
    def _digits(self) -> Digits:
        return self.shape.digits

    def _prove(self) -> None:
        program, digits, length = self.program, self._digits, self.shape.length
        run, trace, stored = Run(), _Trace(digits.shift), Region("`digits`", length)
        k = run.input("k", self.curve.order.bit_length())
        stand_ins = {
            program.symbol("tau_round"): trace.round,
            program.symbol("tau_digit"): trace.digit,
        }
        call(program, run, "tau_recode", [stored, scalar_region(self.curve, k)], stand_ins)
        if len(trace.roundings) != 2 or len(trace.codes) != length:
            raise UnreadableError("it does not round two quotients, and take a step for each digit")
        bounds = Bounds(program, self.ledger, self._refute)
        bounds.digit(digits, trace.first[0].width)
        for quotient, odd, reciprocal in trace.roundings:
            bounds.rounding(reciprocal, quotient.width, odd.width)
        steps = self._reduction(bounds, run, k, trace)

        flips = [digits.flip] * (length - 1) + [digits.flip ^ digits.top_bit]
        due = terms.concat(
            terms.xor(terms.resize(code, 8), terms.const(flip, 8))
            for code, flip in zip(trace.codes, flips, strict=True)
        )
        differs = terms.invert(terms.equal(contents(stored), due))
        ratios = [(reciprocal.ones, 1 << odd.width) for _, odd, reciprocal in trace.roundings]
        modulus = self.curve.order, eigenvalue(self.curve)
        for obligation in (
            word_obligation("each code is stored in its place", differs),
            *lemmas.of_reduction(digits, modulus, ratios, steps, trace.first[0].width),
            *lemmas.of_norms(digits.ring, digits.shift),
            *lemmas.of_digits(digits),
            *lemmas.of_radii(digits, self._radii, steps),
        ):
            self.ledger.discharge(obligation, self._refute)

    def _reduction(self, bounds: Bounds, run: Run, k: Term, trace: _Trace) -> list[Number]:
        """The numbers of which the quotients add their multiples to k, or to k + n if k is even."""
        order, size = self.curve.order, 1 << trace.first[0].width

        def at(*quotients: int) -> list[int]:
            values = {"k": 1, "q0": quotients[0], "q1": quotients[1]}
            return [walks.substitute(part, values).ones for part in trace.first]

        def step(*quotients: int) -> Number:
            pairs = zip(at(*quotients), at(0, 0), strict=True)
            s0, s1 = ((there - here + size // 2) % size - size // 2 for there, here in pairs)
            return s0, s1

        steps = [step(1, 0), step(0, 1)]
        quotients, odds, _ = zip(*trace.roundings, strict=True)
        roots = [k, terms.bit(k, 0), *quotients, *odds, *trace.first]
        translation, (scalar, low, q0, q1, *values) = bounds.integers(run, roots)
        odd, prover = (
            combine([(1, scalar), (-order, low), (1, constant(order))]),
            translation.prover,
        )
        holds = all(prover.within(combine([(1, v), (-1, odd)]), (0, 0)) for v in values[:2])
        for part, value in enumerate(values[2:]):
            addends = (1 - part, odd), (steps[0][part], q0), (steps[1][part], q1)
            error = combine([*addends, (1, constant(size // 2)), (-1, value)])
            holds = holds and prover.is_multiple(error, size)
        bounds.conclude(translation, holds, "the reduction is linear in k and in its quotients")
        return steps

    @property
    def _radii(self) -> list[Fraction]:
        return self._digits.radii(self.curve.order, self.shape.length)

    def _refute(self, _: Mapping[str, int] | None = None) -> None:
        order, generator = self.curve.order, random.Random(0)
        drawn = (generator.randrange(1, order) for _ in range(_RANDOM_TRIALS))
        for k in (order - 1, order - 2, 1, 2, *drawn):
            stored = Region("`digits`", self.shape.length)
            given = scalar_region(self.curve, terms.const(k, order.bit_length()))
            try:
                call(self.program, Run({}), "tau_recode", [stored, given])
                found = list(contents(stored).ones.to_bytes(self.shape.length, "little"))
            except FaultError as fault:
                raise self.ledger.refuted(fault.message, {"k": k}, place=fault.place) from None
            if max(found) >= len(self._digits.values):
                raise self.ledger.refuted(f"it stores {max(found)}, which is no digit", {"k": k})
            r0, r1 = self._digits.remainders(found)[0]
            if (total := (r0 + eigenvalue(self.curve) * r1) % order) != k:
                notes = mismatch("sum", k, total)
                raise self.ledger.refuted(f"it must hold that {_STATEMENT}", {"k": k}, notes)
