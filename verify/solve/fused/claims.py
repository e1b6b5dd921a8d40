"""That code computes a formula, as claims that are all linear.

Say that two operands of a carry-less product are sums of words of the elements A and B. By the
distributive law their product is a sum of products A[i] B[j], of which equal ones cancel; `laws`
states both steps for Z3. Those that are left become unknowns, and all that the code does from
there to its next products and its outputs is linear. Z3 proves each such operand and output to be
the word that the formula gives, whatever the unknowns are. By induction over the order of
execution, the unknowns are then the products that they stand for.
"""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache, reduce
from itertools import product
from typing import NamedTuple

from curvesmith.verify.reference import Field
from curvesmith.verify.solve.blast import Blaster
from curvesmith.verify.solve.circuit import Circuit
from curvesmith.verify.solve.fused import laws
from curvesmith.verify.solve.fused.guess import Element, Evaluator, Guess
from curvesmith.verify.solve.fused.lanes import WORD, Lane, addends, is_product, lane, words
from curvesmith.verify.solve.obligation import Obligation
from curvesmith.verify.symbolic import terms, walks
from curvesmith.verify.symbolic.terms import Op, Term
from curvesmith.verify.trouble import UnreadableError

_NOTHING = terms.const(0, WORD)


class _Part(NamedTuple):
    """One half of A[i] B[place - i], for the factors of the product with this number."""

    number: int
    place: int
    half: int
    i: int


def obligations(
    name: str, field: Field, outputs: Mapping[str, Term], guess: Guess
) -> list[Obligation]:
    claims = _Claims(field, guess)
    claims.read(outputs)
    circuit = Circuit()
    blaster = Blaster(circuit)
    errors = [node for bits in blaster.blast(claims.errors()) for node in bits]
    if circuit.degree(errors) > 1 or blaster.table_excess or any(blaster.columns.lemmas()):
        raise UnreadableError("it is not linear between its carry-less products")
    return [circuit.all_zero(name, errors), claims.cancellation.obligation(), laws.distribution()]


class _Claims:
    def __init__(self, field: Field, guess: Guess) -> None:
        self._field, self._guess = field, guess
        self._widths = [min(WORD, field.degree - low) for low in range(0, field.degree, WORD)]
        self._claims: dict[tuple[Lane, Element, frozenset[int]], None] = {}
        self._sums: dict[Lane, frozenset[Lane | _Part]] = {}
        self.cancellation = laws.Cancellation()
        self._names: dict[frozenset[_Part], str] = {}
        self._positions: dict[Term, int] = {}
        self._linear, self._word = cache(self._linear_term), cache(self._linear_word)
        self._evaluate = Evaluator(field, cache(self._source))

    def read(self, outputs: Mapping[str, Term]) -> None:
        for position, term in enumerate(walks.postorder(outputs.values())):
            self._positions[term] = position
            if is_product(term):
                self._expand(term)
            elif term.op is Op.XOR and not term.width % WORD:
                for low in range(0, term.width, WORD):
                    left, right = map(self._sum, addends((term, low)))
                    self._sums[term, low] = left ^ right
                    self.cancellation.add_sum((term, low))
        for name, term in outputs.items():
            for i in range(len(self._widths)):
                self._claim(lane(term, WORD * i), self._guess.formula.outputs[name], frozenset([i]))

    def errors(self) -> list[Term]:
        errors = []
        for word, element, indices in self._claims:
            wanted = words(self._evaluate(element))
            errors.append(reduce(terms.xor, (wanted[i] for i in indices), self._word(word)))
        return errors

    def _expand(self, term: Term) -> None:
        operands = [lane(arg) for arg in term.args]
        for number, (a, b) in enumerate(self._guess.formula.products):
            for left, right in (operands, operands[::-1]):
                rows, columns = self._guess.indices(left, a), self._guess.indices(right, b)
                if rows and columns:
                    self._claim(left, a, rows)
                    self._claim(right, b, columns)
                    for half in (0, 1):
                        parts = (_Part(number, i + j, half, i) for i, j in product(rows, columns))
                        kept = sorted(filter(self._width, parts))
                        self._sums[term, WORD * half] = frozenset(kept)
                        self.cancellation.add_product((term, WORD * half), kept)
                    return
        raise UnreadableError("it multiplies words that are not those of two elements")

    def _claim(self, word: Lane, element: Element, indices: frozenset[int]) -> None:
        """That the word is the sum of these words of the element. Of a sum, its terms will do."""
        parts = [(part, self._guess.indices(part, element)) for part in addends(word)]
        match parts:
            case [(a, frozenset() as i), (b, frozenset() as j)] if i ^ j == indices:
                self._claim(a, element, i)
                self._claim(b, element, j)
            case _:
                self._claims[word, element, indices] = None

    def _sum(self, word: Lane) -> frozenset[Lane | _Part]:
        return self._sums.get(word, frozenset([word]))

    def _width(self, part: _Part) -> int:
        whole = self._widths[part.i] + self._widths[part.place - part.i] - 1
        return max(0, min(WORD, whole - WORD * part.half))

    def _linear_term(self, term: Term) -> Term:
        """The same, with unknowns in place of its products."""
        if (term, 0) in self._sums:
            return terms.concat(self._word((term, low)) for low in range(0, term.width, WORD))
        return walks.rebuild(term, [self._linear(arg) for arg in term.args])

    def _linear_word(self, word: Lane) -> Term:
        if word not in self._sums:
            return terms.extract(self._linear(word[0]), word[1], WORD)
        self.cancellation.claim(word, self._sums[word])
        diagonals: dict[tuple[int, ...], set[_Part]] = defaultdict(set)
        others = []
        for addend in self._sums[word]:
            if isinstance(addend, _Part):
                diagonals[addend[:3]].add(addend)
            else:
                others.append(addend)
        others.sort(key=lambda other: (self._positions[other[0]], other[1]))
        unknowns = (self._unknown(frozenset(diagonals[key])) for key in sorted(diagonals))
        return reduce(terms.xor, [*unknowns, *map(self._word, others)], _NOTHING)

    def _unknown(self, parts: frozenset[_Part]) -> Term:
        """For their sum."""
        if not parts:
            return _NOTHING
        name = self._names.setdefault(parts, f"sum of products {len(self._names)}")
        return terms.resize(terms.var(name, max(map(self._width, parts))), WORD)

    def _source(self, source: str | int) -> Term:
        """An input; or a product by its definition, from the same unknowns."""
        m, count = self._field.degree, len(self._widths)
        if isinstance(source, str):
            return terms.var(source, m)
        whole = [_NOTHING] * (2 * count)
        for place, half in product(range(2 * count - 1), (0, 1)):
            parts = (_Part(source, place, half, i) for i in range(count) if 0 <= place - i < count)
            unknown = self._unknown(frozenset(filter(self._width, parts)))
            whole[place + half] = terms.xor(whole[place + half], unknown)
        unreduced = terms.resize(terms.concat(whole), 2 * m)
        high = terms.field_mul(
            self._field, terms.extract(unreduced, m, m), terms.const(self._field.powers_of_x[m], m)
        )
        return terms.xor(terms.extract(unreduced, 0, m), high)
