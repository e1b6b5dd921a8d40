"""Terms as polynomials over the integers."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from curvesmith.verify.reference import OptimalField
from curvesmith.verify.reference.residues import Residues
from curvesmith.verify.solve.integers.lemmas import Lemmas
from curvesmith.verify.solve.integers.polynomials import (
    Polynomial,
    combine,
    constant,
    negated,
    plus,
    times,
    variables,
)
from curvesmith.verify.solve.integers.prover import Prover
from curvesmith.verify.solve.integers.system import Range, System
from curvesmith.verify.solve.integers.truncation import Truncations
from curvesmith.verify.symbolic.terms import Op, Term, mask
from curvesmith.verify.symbolic.walks import postorder, shared

_MOST_MONOMIALS = 4096  # of one product


class Translation:
    """The form of a term equals it modulo 2^width, so a sum is truncated only when that shows.

    What has no form, such as the XOR of two unknown words, is any number of its width.
    """

    def __init__(self) -> None:
        self.system = System()
        self.lemmas = Lemmas(self.system)
        self.prover = Prover(self.system, self.lemmas)
        self._truncations = Truncations(self.system, self.lemmas, self.prover)
        self._forms: dict[Term, Polynomial] = {}
        self._values: dict[Term, Polynomial] = {}  # the forms that are known to need no truncation
        self._digits: dict[Term, dict[int, Polynomial]] = {}  # by their lowest bit
        self._rests: dict[Term, dict[int, Polynomial]] = {}  # all from that bit up

    def elements(self, fields: Mapping[str, OptimalField]) -> dict[str, Polynomial]:
        """Inputs that are made of coefficients."""
        return {
            name: combine(
                (1 << i * own.stride, self.system.unknown(own.prime - 1)) for i in range(own.degree)
            )
            for name, own in fields.items()
        }

    def values(self, roots: Sequence[Term], inputs: Mapping[str, Polynomial]) -> list[Polynomial]:
        """`inputs` has the value of each variable that it names."""
        roots = shared(roots)
        order = postorder(roots)
        cuts = _cuts(order, roots)
        for term in order:
            is_given = term.op is Op.VAR and term.detail in inputs
            form = inputs[term.detail] if is_given else self._form(term)
            if is_given or term.op not in (Op.ADD, Op.SUB, Op.MUL, Op.XOR, Op.CONCAT):
                self._values[term] = form
            self._forms[term] = form
            if term in cuts and term.op is not Op.CONST:
                self._take_apart(term, sorted(cuts[term] - {0}))
            else:
                self._truncations.used |= variables(form)
        values = [self._value(root) for root in roots]
        self._truncations.settle()
        return values

    def is_within(self, value: Polynomial, bounds: Range) -> bool:
        """If need be, for each value of the last mask in turn."""
        masks = self._truncations.masks | self._truncations.spread
        return self.prover.within(value, bounds) or (
            bool(masks) and self.prover.within_by_cases(value, bounds, max(masks))
        )

    def _take_apart(self, term: Term, cuts: Sequence[int]) -> None:
        rest, digits = self._forms[term], {}
        self._rests[term] = rests = {0: rest}
        for low, high in pairwise((0, *cuts)):
            is_all = high == term.width and term in self._values
            rest, digits[low] = ({}, rest) if is_all else self._truncations.divide(rest, high - low)
            rests[high] = rest
        self._digits[term] = digits
        # In terms of its digits, so that what is learnt of them holds for what is made from it.
        form = combine((1 << low, digit) for low, digit in digits.items())
        if term not in self._values:
            self._forms[term] = form if cuts[-1] == term.width else plus(form, rest, 1 << cuts[-1])
            if cuts[-1] == term.width:
                self._values[term] = form

    def _value(self, term: Term) -> Polynomial:
        if term not in self._values:
            self._values[term] = self._truncations.divide(self._forms[term], term.width)[1]
        self._truncations.used |= variables(self._values[term])
        return self._values[term]

    def _bits(self, term: Term, low: int, high: int) -> Polynomial:
        rests, digits = self._rests[term], self._digits[term].items()
        # A word that is also read bit by bit stays one atom, or its products would be many.
        if (
            len(whole := plus(rests[low], rests[high], -(1 << high - low))) == 1
            and term.op is Op.VAR
        ):
            return whole
        return combine((1 << at - low, digit) for at, digit in digits if low <= at < high)

    def _form(self, term: Term) -> Polynomial:
        match term.op, term.args:
            case Op.CONST, _:
                return constant(term.ones)
            case Op.EXTRACT, [whole]:
                return self._bits(whole, term.detail, term.detail + term.width)
            case Op.CONCAT, [*lower, top]:
                parts, position = [], 0
                for part in lower:
                    parts.append((1 << position, self._value(part)))
                    position += part.width
                return combine([*parts, (1 << position, self._forms[top])])
            case Op.ADD, [a, b]:
                return plus(self._addend(a, b), self._addend(b, a))
            case Op.SUB, [a, b]:
                return plus(self._operand(a), self._operand(b), -1)
            case Op.MUL, [a, b] if len(self._forms[a]) * len(self._forms[b]) <= _MOST_MONOMIALS:
                return times(self._factor(a), self._factor(b))
            case Op.AND, [a, b] if (form := self._and(a, b)) is not None:
                return form
            case Op.XOR | Op.OR, [a, b] if self._are_disjoint(a, b):
                return plus(self._value(a), self._value(b))
            case Op.XOR, [a, b] if mask(term.width) in (a.known, b.known):
                return plus(constant(mask(term.width)), self._value(b if a.known else a), -1)
            case Op.XOR, [a, b] if b.known is not None and not a.ones & ~b.ones:
                return plus(constant(b.ones), self._value(a), -1)
            case Op.FIELD_ADD | Op.FIELD_MUL, [a, b] if isinstance(ring := term.detail, Residues):
                x, y = self._value(a), self._value(b)
                is_sum = term.op is Op.FIELD_ADD
                exact = plus(x, y) if is_sum else combine([(ring.scale, times(x, y))])
                return self._truncations.modulo(exact, ring.prime)
            case Op.BELOW, [a, b]:
                difference = plus(self._value(a), self._value(b), -1)
                return negated(self._truncations.divide(difference, a.width)[0])
        return self.system.unknown(term.ones)

    def _operand(self, term: Term) -> Polynomial:
        """A number that a mask has corrected is finished, and gets bounds of its own."""
        form = self._forms[term]
        is_corrected = term not in self._digits and self._truncations.mask_in(form) is not None
        return self._value(term) if is_corrected and len(form) > 1 else form

    def _factor(self, term: Term) -> Polynomial:
        """That a word is not negative may take rounding to show, which a product would hide."""
        form = self._operand(term)
        if self.system.interval(form)[0] < 0:
            return self._value(term)
        return self._truncations.as_factor(form)

    def _addend(self, term: Term, other: Term) -> Polynomial:
        if term.op is Op.CONST:
            return constant(term.ones - (term.ones >> term.width - 1 << term.width))
        is_carried_into = other.ones == 1 and other.op is not Op.CONST
        is_open = is_carried_into and self._truncations.correction_in(self._forms[term]) is None
        return self._forms[term] if is_open else self._operand(term)

    def _and(self, a: Term, b: Term) -> Polynomial | None:
        system = self.system
        if not (self._forms[a] and self._forms[b]):
            return {}
        for chooser, other in ((b, a), (a, b)):
            form = self._forms[chooser]
            if (flag := system.flag_of(form)) is None:
                continue
            patterns = [value & mask(a.width) for value in system.outcomes(form, flag)]
            if other.known is not None:
                self._truncations.masks.add(flag)
                return system.either(flag, *(constant(other.ones & p) for p in patterns))
            if all(p & other.ones in (0, other.ones) for p in patterns):
                value = self._value(other)
                return system.either(flag, *(value if p & other.ones else {} for p in patterns))
        if b.known is None:
            return None
        return combine((1 << low, self._bits(a, low, high)) for low, high in _runs(b.ones))

    def _are_disjoint(self, a: Term, b: Term) -> bool:
        """A bound on one of the two can show it, where their bits alone do not."""
        if not a.ones & b.ones:
            return True
        low, high = sorted((a, b), key=lambda term: term.ones & -term.ones)
        room = high.ones & -high.ones
        if room == 1:
            return False
        value = self._value(low)
        self._truncations.settle()
        return self.prover.at_most(value, room - 1)


def _cuts(order: Sequence[Term], roots: Sequence[Term]) -> dict[Term, set[int]]:
    """Where the code takes each term apart. A cut at its width means that its value is needed."""
    cuts: dict[Term, set[int]] = defaultdict(set)
    for term in order:
        if term.op is Op.EXTRACT:
            cuts[term.args[0]] |= {term.detail, term.detail + term.width}
        elif term.op is Op.AND and term.args[1].known:
            cuts[term.args[0]].update(*_runs(term.args[1].ones))
        elif term.op is Op.CONCAT:
            for part in term.args[:-1]:
                cuts[part].add(part.width)
    for root in roots:
        cuts[root].add(root.width)
    return cuts


def _runs(pattern: int) -> Iterator[tuple[int, int]]:
    """Where each run of ones starts and stops."""
    edges = pattern ^ pattern << 1
    positions = [i for i in range(edges.bit_length()) if edges >> i & 1]
    return zip(positions[::2], positions[1::2], strict=True)
