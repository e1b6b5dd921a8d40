"""The values of the code's conditions, for each setting of the few bits that they depend on."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from curvesmith.verify.proofs.multiples.facts import Facts
from curvesmith.verify.proofs.multiples.stuck import StuckError
from curvesmith.verify.solve.words import word_obligation, word_text
from curvesmith.verify.symbolic import terms, walks
from curvesmith.verify.symbolic.evaluate import evaluator
from curvesmith.verify.symbolic.terms import Op, Term

_MOST_BITS = 10
_SAMPLES = 8
_MOST_SUSPECTS = 8


@dataclass(frozen=True)
class Cases:
    bits: list[int]  # by their numbers in the facts
    index: Term  # the same bits, the first lowest
    rows: list[tuple[int, ...]]  # for each value of the index, that of each condition

    def holds(self, case: int) -> Term:
        return terms.equal(self.index, terms.const(case, self.index.width))


class Tabulator:
    """Z3 checks a table once for all conditions of one shape."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._tables: dict[str, tuple[list[int], list[int]]] = {}

    def __call__(self, conditions: Sequence[Term]) -> Cases:
        if not conditions:
            return Cases([], terms.FALSE, [()])
        shape, numbers = self._abstract(conditions)
        if (key := word_text(shape)) not in self._tables:
            used = _bits_used(shape)
            if len(used) > _MOST_BITS:
                message = "a selection depends on too many bits of the scalar"
                raise StuckError(message, rare_events(conditions))
            self._tables[key] = used, self._tabulate(shape, used, len(numbers))
        used, table = self._tables[key]
        bits = [numbers[i] for i in used]
        index = terms.concat([self._facts.all_bits[bit] for bit in bits] or [terms.FALSE])
        fields, low = [], 0
        for condition in conditions:
            fields.append((low, terms.mask(condition.width)))
            low += condition.width
        return Cases(bits, index, [tuple([v >> at & ones for at, ones in fields]) for v in table])

    def _abstract(self, conditions: Sequence[Term]) -> tuple[Term, list[int]]:
        """The conditions over variables of one bit, and the number of the bit behind each."""
        fresh: dict[int, Term] = {}
        done: dict[Term, Term] = {}
        for term in walks.postorder(conditions, _is_variable):
            if not _is_variable(term):
                done[term] = walks.rebuild(term, [done[arg] for arg in term.args])
                continue
            variable, low = (term, 0) if term.op is Op.VAR else (term.args[0], term.detail)
            if variable not in self._facts.first_bit:
                raise StuckError("a selection depends on something other than the scalar")
            first = self._facts.first_bit[variable] + low
            for number in range(first, first + term.width):
                if number not in fresh:
                    fresh[number] = terms.var(str(len(fresh)), 1)
            done[term] = terms.concat(fresh[first + i] for i in range(term.width))
        return terms.concat(done[condition] for condition in conditions), list(fresh)

    def _tabulate(self, shape: Term, used: list[int], count: int) -> list[int]:
        evaluate, others = evaluator(shape), dict.fromkeys(map(str, range(count)), 0)
        table = [
            evaluate(others | {str(bit): case >> i & 1 for i, bit in enumerate(used)})
            for case in range(1 << len(used))
        ]
        index = terms.concat([terms.var(str(bit), 1) for bit in used] or [terms.FALSE])
        listed = terms.lookup(index, [terms.const(value, shape.width) for value in table])
        name = "a selection's conditions take the listed values"
        self._facts.discharge(word_obligation(name, terms.invert(terms.equal(shape, listed))))
        return table


def _is_variable(term: Term) -> bool:
    return (term.args[0] if term.op is Op.EXTRACT else term).op is Op.VAR


def _bits_used(shape: Term) -> list[int]:
    """A guess, from the bits of its arguments that each operation needs."""
    needed: dict[Term, int] = defaultdict(int, {shape: -1})
    used = set()
    for term in reversed(walks.postorder([shape])):
        if not (wanted := needed[term] & term.ones):
            continue
        if term.op is Op.VAR:
            used.add(int(term.detail))
        low = 0
        for position, arg in enumerate(term.args):
            needed[arg] |= _needs(term, position, wanted, low)
            low += arg.width
    return sorted(used)


def _needs(term: Term, position: int, wanted: int, low: int) -> int:
    match term.op:
        case Op.XOR | Op.AND | Op.OR:
            return wanted
        case Op.ADD | Op.SUB | Op.MUL:
            return terms.mask(wanted.bit_length())
        case Op.EXTRACT:
            return wanted << int(term.detail)
        case Op.CONCAT:
            return wanted >> low
        case Op.CHOOSE | Op.LOOKUP if position:
            return wanted
    return -1


def rare_events(roots: Sequence[Term]) -> list[Term]:
    """For the outermost parts that random inputs leave at one value: that they take another."""
    order, generator = walks.postorder(roots), random.Random(0)
    seen: dict[Term, set[int]] = defaultdict(set)
    for _ in range(_SAMPLES):
        values: dict[Term, Term] = {}
        for term in order:
            drawn = term.op is Op.VAR and terms.const(generator.getrandbits(term.width), term.width)
            values[term] = drawn or walks.rebuild(term, [values[arg] for arg in term.args])
            seen[term].add(values[term].ones)
    steady = [term for term in reversed(order) if len(seen[term]) == 1 and term.op is not Op.CONST]
    inner = {arg for term in steady for arg in term.args}
    events = [
        terms.invert(terms.equal(term, terms.const(min(seen[term]), term.width)))
        for term in steady
        if term not in inner
    ][:_MOST_SUSPECTS]
    return [*events, reduce(terms.and_, events)] if len(events) > 1 else events
