"""What is known of the unknown integers on one path, and what must follow from it."""

from collections.abc import Sequence

from curvesmith.errors import ProofUnfinishedError
from curvesmith.model import Curve
from curvesmith.verify.proofs.multiples.forms import Form, Named, Spelling
from curvesmith.verify.proofs.multiples.logs import Log, eigenvalue
from curvesmith.verify.proofs.multiples.stuck import StuckError
from curvesmith.verify.proofs.multiples.wholes import expanded, identities, in_wholes
from curvesmith.verify.proofs.verdict import Ledger
from curvesmith.verify.solve.obligation import Obligation, Strategy, script
from curvesmith.verify.symbolic import terms
from curvesmith.verify.symbolic.terms import Term

_LONGEST_FORM = 48  # on a sum of more bits, Z3 could search for ever
# Whether a G + b Q is at infinity, for a and b that are not 0. First comes the number of (G, Q).
_CANCELS = "(declare-fun cancels (Int Int Int) Bool)"


class Facts:
    """Statements are SMT-LIB text."""

    def __init__(self, curve: Curve, ledger: Ledger) -> None:
        self.curve, self._ledger = curve, ledger
        self.first_bit: dict[Term, int] = {}  # the number of each variable's lowest bit
        self.all_bits: list[Term] = []
        self._wholes: dict[Named, Form] = {}
        self._short: dict[Form, Form] = {}
        self._unchecked: dict[Form, Form] = {}
        self._spell = Spelling()
        self._assumed: list[str] = []
        self._flags: dict[Log, Term] = {}
        self._pairs: dict[tuple[str, ...], int] = {}  # of bases, each with its number

    def bits(self, name: str, width: int) -> Term:
        """Fresh bits, on which selections and logarithms may depend."""
        variable = terms.var(f"{name} #{len(self.first_bit)}", width)
        self.first_bit[variable] = len(self.all_bits)
        self.all_bits += terms.bits(variable)
        return variable

    def binary(self, variable: Term) -> Form:
        """The number that these fresh bits spell."""
        first = self.first_bit[variable]
        return Form({(1 << first + i, None): 1 << i for i in range(variable.width)})

    def whole(self, definition: Form) -> Form:
        """Names a long sum. Statements speak of it, and not of its bits."""
        named = Named(definition)
        self._wholes[named] = expanded(definition)
        return named.form

    def spell(self, form: Form) -> str:
        if form not in self._short:
            short = in_wholes(form, self._wholes)
            if len(short.terms) > _LONGEST_FORM:
                raise StuckError("a point is no multiple that the scalars give")
            self._short[form] = short
            if short != form:
                self._unchecked[form] = short
        return self._spell(self._short[form])

    def residue(self, log: Log, base: str | None = None) -> Form:
        """The integer by which it multiplies this base, or its only one."""
        (base,) = [base] if base else log.bases or [""]
        by_tau = log[base, 1]
        return log[base, 0] + (by_tau * eigenvalue(self.curve) if by_tau.terms else 0)

    def divides(self, form: Form) -> str:
        """That n divides it."""
        return f"(= {self._modulo_order(form)} 0)"

    def between(self, low: int, form: Form, high: int) -> str:
        return f"(<= {low} {self.spell(form)} {high})"

    def agree(self, left: Log, right: Log) -> str:
        """That the two are one point, whatever the bases are."""
        gap = left - right
        return f"(and true true {' '.join(self.divides(self.residue(gap, b)) for b in gap.bases)})"

    def infinite(self, log: Log) -> str:
        if len(log.bases) < 2:
            return self.divides(self.residue(log))
        if len(log.bases) > 2:
            raise StuckError("a point is a sum of multiples of three others")
        pair = self._pairs.setdefault(tuple(log.bases), len(self._pairs))
        a, b = (self._modulo_order(self.residue(log, base)) for base in log.bases)
        return f"(ite (= {a} 0) (= {b} 0) (and (distinct {b} 0) (cancels {pair} {a} {b})))"

    def is_evidently_infinite(self, log: Log) -> bool | None:
        """None where it depends on something."""
        if len(log.bases) > 1 or not log.is_known:
            return None
        return (self.residue(log).known or 0) % self.curve.order == 0

    def infinity_flag(self, log: Log) -> Term:
        """A bit that is 1 if the point is at infinity."""
        if (evident := self.is_evidently_infinite(log)) is not None:
            return terms.const(evident, 1)
        if log not in self._flags:
            self._flags[log] = flag = self.bits("at infinity", 1)
            self.assume(f"(= {self._spell.bit(self.first_bit[flag])} {self.infinite(log)})")
        return self._flags[log]

    def assume(self, statement: str) -> None:
        self._assumed.append(statement)

    def show(self, name: str, statement: str, suspects: Sequence[Term] = ()) -> None:
        """It must follow from what has been assumed so far."""
        self.check_spellings()
        known = [_CANCELS, *self._spell.declarations(), *(f"(assert {s})" for s in self._assumed)]
        text = script(known, [], f"(not {statement})")
        self.discharge(Obligation(name, text, Strategy.SEARCH, "\n".join(known)), suspects)

    def check_spellings(self) -> None:
        if self._unchecked:
            self.discharge(identities(self._unchecked))
            self._unchecked = {}

    def discharge(self, obligation: Obligation, suspects: Sequence[Term] = ()) -> None:
        try:
            self._ledger.discharge(obligation)
        except ProofUnfinishedError:
            raise StuckError(f"Z3 does not confirm that {obligation.name}", suspects) from None

    def _modulo_order(self, form: Form) -> str:
        return f"(mod {self.spell(form)} {self.curve.order})"
