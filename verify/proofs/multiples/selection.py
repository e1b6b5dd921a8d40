"""One form for a value that the code selects among several. These forms are the loop invariant."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from math import gcd
from typing import TypeVar

from curvesmith.verify.proofs.multiples.cases import Cases, Tabulator
from curvesmith.verify.proofs.multiples.facts import Facts
from curvesmith.verify.proofs.multiples.forms import (
    UNIT,
    Form,
    Monomial,
    Named,
    Span,
    Spelling,
    numeral,
)
from curvesmith.verify.proofs.multiples.logs import Log
from curvesmith.verify.proofs.multiples.stuck import StuckError
from curvesmith.verify.solve.obligation import Obligation, Strategy, any_of, script
from curvesmith.verify.symbolic import walks
from curvesmith.verify.symbolic.terms import Op, Term

T = TypeVar("T")
SELECTING = (Op.CHOOSE, Op.LOOKUP)


class Selector:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self.tabulate = Tabulator(facts)
        self._names: dict[Form, Named] = {}
        self.last_entry: tuple[Cases, Sequence[Log]] | None = None  # that came from a table

    def number(self, term: Term) -> Form:
        """The value, without a sign, of a term of a few unknown bits."""
        cases = self.tabulate([term])
        return self._interpolate(cases.bits, [Form.of(value) for (value,) in cases.rows])

    def split(
        self, values: Sequence[Term], recognise: Callable[[list[Term]], T | None], what: str
    ) -> tuple[Cases, list[T]]:
        """What the values are in each case of the selections in them."""
        conditions = list(dict.fromkeys(_conditions(values)))
        cases = self.tabulate(conditions)
        found: dict[tuple[int, ...], T] = {}
        for case, row in enumerate(cases.rows):
            if row not in found:
                setting = dict(zip(conditions, row, strict=True))
                meaning = recognise([settled(value, setting.__getitem__) for value in values])
                if meaning is None:
                    raise StuckError(f"{what} is no known multiple", [cases.holds(case)])
                found[row] = meaning
        return cases, [found[row] for row in cases.rows]

    def merge(self, cases: Cases, logs: Sequence[Log]) -> Log:
        """One logarithm that is each of these in its case."""
        distinct = dict.fromkeys(logs)
        if len(distinct) == 1:
            return logs[0]
        # An entry of a table gets a name, under which its bounds are known.
        is_entry = len(cases.bits) > 1 and all(log.is_known for log in distinct)
        if is_entry:
            self.last_entry = cases, logs
        own, parts = sum(1 << bit for bit in cases.bits), {}
        for axis in sorted({axis for log in distinct for axis in log.parts}):
            short = {log: self._shorten(log[axis], own) for log in distinct}
            forms = [short[log] for log in logs]
            span = _span_of({form.known or 0 for form in forms}) if is_entry else None
            form = self._interpolate(cases.bits, forms, span)
            parts[axis] = Named(form, span).form if span else form
        return Log(parts)

    def _shorten(self, form: Form, own: int) -> Form:
        """Names all that does not concern these bits, such as the scalar's bits above them."""
        if form.known is not None:
            return form
        groups: dict[int, dict[Monomial, int]] = defaultdict(dict)
        for (bits, named), factor in form.terms.items():
            groups[bits & own][bits & ~own, named] = factor
        short: dict[Monomial, int] = {}
        for bits, group in groups.items():
            short[bits, None] = group.pop(UNIT, 0)
            if group:
                factor, name = self._name(group)
                short[bits, name] = factor
        return Form(short)

    def _name(self, group: dict[Monomial, int]) -> tuple[int, Named]:
        """The sum as a multiple of a named integer. Its other multiples get the same name."""
        first = min(
            group, key=lambda monomial: (monomial[0], monomial[1].age if monomial[1] else -1)
        )
        content = gcd(*group.values()) * (1 if group[first] > 0 else -1)
        if len(group) == 1 and first[1] and not first[0]:
            return content, first[1]
        primitive = Form({monomial: factor // content for monomial, factor in group.items()})
        if primitive not in self._names:
            self._names[primitive] = Named(primitive)
        return content, self._names[primitive]

    def _interpolate(self, bits: list[int], forms: list[Form], span: Span | None = None) -> Form:
        form, spell = _through(bits, forms), Spelling()
        tree = _tree([spell.bit(bit) for bit in bits], [spell(each) for each in forms])
        wrong = [f"(distinct {spell(form)} selected)"]
        if span:
            wrong.append(f"(not (<= {numeral(span.low)} selected {numeral(span.high)}))")
        if span and span.parity is not None:
            wrong.append(f"(distinct (mod selected 2) {span.parity})")
        text = script(spell.declarations(), [("selected", tree)], any_of(wrong))
        self._facts.discharge(Obligation("a selection keeps the invariant", text, Strategy.SEARCH))
        return form


def settled(term: Term, value_of: Callable[[Term], int]) -> Term:
    """The term with each selection made."""
    while term.op in SELECTING:
        value = value_of(term.args[0])
        term = term.args[2 - value if term.op is Op.CHOOSE else 1 + value]
    if not term.args:
        return term
    return walks.rebuild(term, [settled(arg, value_of) for arg in term.args])


def _conditions(values: Sequence[Term]) -> Iterator[Term]:
    waiting, seen = list(values), set()
    while waiting:
        if (term := waiting.pop()) not in seen:
            seen.add(term)
            if is_selection := term.op in SELECTING:
                yield term.args[0]
            waiting += term.args[is_selection:]


def _span_of(values: set[int]) -> Span:
    parities = {value % 2 for value in values}
    return Span(min(values), max(values), min(parities) if len(parities) == 1 else None)


def _through(bits: list[int], forms: list[Form]) -> Form:
    """The last bit picks the half."""
    if not bits:
        return forms[0]
    *rest, bit = bits
    half = len(forms) // 2
    clear, set_ = _through(rest, forms[:half]), _through(rest, forms[half:])
    if clear is set_:
        return clear
    clear = clear.given(bit, 0)
    return clear + Form.bit(bit) * (set_.given(bit, 1) - clear)


def _tree(bits: list[str], leaves: list[str]) -> str:
    for bit in bits:
        pairs = zip(leaves[::2], leaves[1::2], strict=True)
        leaves = [no if no == yes else f"(ite {bit} {yes} {no})" for no, yes in pairs]
    return leaves[0]
