"""The contracts of the recoding's two helpers, on arrays of limbs, as linear bounds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from curvesmith.verify.program import Program
from curvesmith.verify.proofs.tau.ring import Digits
from curvesmith.verify.proofs.verdict import Ledger
from curvesmith.verify.readers.c.machine import Summary
from curvesmith.verify.solve.integers.polynomials import Polynomial, combine, constant
from curvesmith.verify.solve.integers.translate import Translation
from curvesmith.verify.solve.words import word_obligation
from curvesmith.verify.symbolic import terms, walks
from curvesmith.verify.symbolic.memory import Region
from curvesmith.verify.symbolic.run import Run
from curvesmith.verify.symbolic.terms import Op, Term
from curvesmith.verify.trouble import UnreadableError


def holding(name: str, value: Term, *, writable: bool = False) -> Region:
    region = Region(f"`{name}`", value.width // 8)
    region.store(0, value)
    region.writable = writable
    return region


def contents(region: Region) -> Term:
    return region.load(0, len(region.cells))


def call(
    program: Program,
    run: Run,
    name: str,
    regions: Sequence[Region],
    stand_ins: Mapping[str, Summary] | None = None,
) -> Term | None:
    function = program.unit.functions[program.symbol(name)]
    return program.machine(run, stand_ins or {}).enter(function, regions)


@dataclass(frozen=True)
class Bounds:
    """Proves bounds on the integers that a run has computed."""

    program: Program
    ledger: Ledger
    refute: Callable[..., None]  # raises if it finds a scalar that is recoded wrongly

    def digit(self, digits: Digits, bits: int) -> None:
        """Both parts are held plus half their range."""
        run, size, offset = Run(), 1 << digits.shift, constant(1 << bits - 1)
        before = terms.concat([terms.TRUE, run.input("r0", bits - 1)]), run.input("r1", bits)
        regions = [holding(f"r{i}", part, writable=True) for i, part in enumerate(before)]
        result = call(self.program, run, "tau_digit", regions)
        assert result
        after = [contents(region) for region in regions]
        translation, values = self.integers(run, [*before, *after, result, terms.bit(after[0], 0)])
        r0, r1, s0, s1 = (combine([(1, value), (-1, offset)]) for value in values[:4])
        (a, c), (b, d) = (digits.ring.times_conjugate(r, digits.shift) for r in ((1, 0), (0, 1)))
        code, parity = values[4:]
        claims = [
            (combine([(a, r0), (b, r1), (-size, s0), (-2, code)]), -size, 1 - size),
            (combine([(c, r0), (d, r1), (-size, s1)]), -size // 2, size // 2 - 1),
            (code, 0, size - 1),
            (parity, 1, 1),
        ]
        holds = all(translation.prover.within(value, (low, high)) for value, low, high in claims)
        self.conclude(translation, holds, f"tau_digit divides by tau^{digits.shift} and rounds")

    def rounding(self, reciprocal: Term, quotient_bits: int, bits: int) -> None:
        """`bits` are those of the number that is multiplied, and of the reciprocal's fraction."""
        run, q = Run(), Region("`q`", quotient_bits // 8)
        odd = run.input("odd", bits)
        call(
            self.program,
            run,
            "tau_round",
            [q, holding("odd", odd), holding("reciprocal", reciprocal)],
        )
        translation, (number, quotient) = self.integers(run, [odd, contents(q)])
        error, half = combine([(reciprocal.ones, number), (-(1 << bits), quotient)]), 1 << bits - 1
        holds = translation.prover.within(error, (-half, half - 1))
        self.conclude(translation, holds, "tau_round gives the nearest integer")

    def integers(self, run: Run, roots: Sequence[Term]) -> tuple[Translation, list[Polynomial]]:
        """The values of these terms, once the run is known to have no fault."""
        if run.route:
            raise UnreadableError("a branch of the recoding depends on the scalar")
        risks = [word_obligation(f"never: {fault}", risk) for risk, fault in run.risks]
        for obligation in (*run.lemmas.values(), *risks):
            self.ledger.discharge(obligation, self.refute)
        translation = _Linear()
        return translation, translation.values(_with_plain_bits(roots), {})

    def conclude(self, translation: Translation, holds: bool, claim: str) -> None:
        if not holds:
            self.refute()
            raise self.ledger.unfinished(f"nothing shows that {claim}")
        for obligation in translation.lemmas.obligations(claim):
            self.ledger.discharge(obligation, self.refute)


class _Linear(Translation):
    """Every product here has a constant factor, so the other need not become an atom."""

    def _factor(self, term: Term) -> Polynomial:
        return self._forms[term]


def _with_plain_bits(roots: Sequence[Term]) -> list[Term]:
    """Constant bits are set by clearing and adding them, which is linear."""
    done: dict[Term, Term] = {}
    for term in walks.postorder(roots):
        args = [done[arg] for arg in term.args]
        if term.op is Op.OR and (bits := next((a for a in args if a.known is not None), None)):
            other = args[args[0] is bits]
            done[term] = terms.or_(terms.and_(other, terms.invert(bits)), bits)
        else:
            done[term] = term if args == list(term.args) else walks.rebuild(term, args)
    return [done[root] for root in roots]
