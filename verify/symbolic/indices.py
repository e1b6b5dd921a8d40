"""The values that an index or an address can take."""

from dataclasses import dataclass

from curvesmith.verify.solve.words import word_text
from curvesmith.verify.symbolic import terms, walks
from curvesmith.verify.symbolic.run import Run, at_sample_placement
from curvesmith.verify.symbolic.terms import Op, Term
from curvesmith.verify.trouble import UnreadableError

_MAX_SELECTOR_BITS = 10
_ARITHMETIC = (Op.ADD, Op.SUB, Op.MUL)


@dataclass(frozen=True)
class Enumeration:
    selector: Term | None
    values: tuple[int, ...]  # signed; one for each value of the selector


class Enumerator:
    """Finds the few data bits that a term is computed from, and tries each setting of them.

    The result is only a guess until Z3 has proved the lemma that it leaves with the run.
    """

    def __init__(self, run: Run) -> None:
        self._run = run
        self._shapes: dict[str, tuple[int, ...]] = {}

    def enumerate(self, term: Term) -> Enumeration:
        if term.op is Op.CONST:
            return Enumeration(None, (_signed(term),))
        shape, selectors = _abstract(term)
        key = word_text(shape)
        if key not in self._shapes:
            self._shapes[key] = self._tabulate(shape, len(selectors))
        return Enumeration(terms.concat(selectors) if selectors else None, self._shapes[key])

    def _tabulate(self, shape: Term, count: int) -> tuple[int, ...]:
        placed = at_sample_placement(shape)
        table = [
            walks.substitute(placed, {_name(i): setting >> i & 1 for i in range(count)})
            for setting in range(1 << count)
        ]
        index = terms.concat(terms.var(_name(i), 1) for i in range(count)) if count else terms.FALSE
        self._run.assume(
            "an address takes only the enumerated values",
            terms.equal(shape, terms.lookup(index, table)),
        )
        return tuple(_signed(value) for value in table)


def _name(number: int) -> str:
    return f"selector {number}"


def _signed(constant: Term) -> int:
    return constant.ones - (constant.ones >> constant.width - 1 << constant.width)


def _is_plain_data(term: Term) -> bool:
    inner = term.args[0] if term.op is Op.EXTRACT else term
    is_data = bool(term.depends) and not term.depends & terms.PLACEMENT
    return is_data and inner.op not in (*_ARITHMETIC, Op.CONCAT)


def _abstract(root: Term) -> tuple[Term, list[Term]]:
    """The term with a fresh variable for each data bit that enters its arithmetic."""
    selectors: list[Term] = []
    stand_ins: dict[tuple[Term, int], Term] = {}

    def stand_in(term: Term, index: int) -> Term:
        if not term.ones >> index & 1:
            return terms.FALSE
        key = (term.args[0], term.detail + index) if term.op is Op.EXTRACT else (term, index)
        if key not in stand_ins:
            if len(selectors) == _MAX_SELECTOR_BITS:
                raise UnreadableError("an address depends on too many bits of the inputs")
            stand_ins[key] = terms.var(_name(len(selectors)), 1)
            selectors.append(terms.bit(*key))
        return stand_ins[key]

    done: dict[Term, Term] = {}
    for term in walks.postorder([root], _is_plain_data):
        if _is_plain_data(term):
            done[term] = terms.concat(stand_in(term, i) for i in range(term.width))
        else:
            done[term] = walks.rebuild(term, [done[arg] for arg in term.args])
    return done[root], selectors
