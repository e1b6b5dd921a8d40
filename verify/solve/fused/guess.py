"""Which field elements the code multiplies, and which it gives, by simulation.

Nothing here is trusted: `claims` states each guess for Z3, so a bad one fails, and never passes.
"""

import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import xor
from typing import Generic, TypeVar

from curvesmith.verify.reference import Field
from curvesmith.verify.solve.fused.lanes import WORD, Lane, is_product, lane
from curvesmith.verify.solve.holes import positions
from curvesmith.verify.symbolic import terms, walks
from curvesmith.verify.symbolic.terms import Op, Term
from curvesmith.verify.trouble import UnreadableError

# A sum of sources, each squared so many times. A source is an input's name, or a product's number.
Element = frozenset[tuple[str | int, int]]
T = TypeVar("T")

_MOST_SQUARINGS = 7  # in a row
_FEWEST_TRIALS, _TOP_BITS_TRIED = 6, 32


@dataclass(frozen=True)
class Formula:
    products: tuple[tuple[Element, Element], ...]  # each of inputs and earlier products
    outputs: Mapping[str, Element]


class Evaluator:
    """Gives elements as terms, from a term for each source."""

    def __init__(self, field: Field, source: Callable[[str | int], Term]) -> None:
        self._field, self._source = field, source
        self._known: dict[Element, Term] = {frozenset(): terms.const(0, field.degree)}

    def __call__(self, element: Element) -> Term:
        if element not in self._known:
            plain = sorted((source for source, times in element if not times), key=str)
            root = self(frozenset((source, times - 1) for source, times in element if times))
            square = terms.field_mul(self._field, root, root)
            self._known[element] = reduce(terms.xor, map(self._source, plain), square)
        return self._known[element]


class _Span(Generic[T]):
    """Finds which of some vectors over GF(2) have a given sum."""

    def __init__(self, vectors: Iterable[tuple[T, int]] = ()) -> None:
        self._names: list[T] = []
        self._pivots: dict[int, tuple[int, int]] = {}
        for name, vector in vectors:
            self.add(name, vector)

    def add(self, name: T, vector: int) -> None:
        rest, chosen = self._eliminate(vector)
        if rest:
            self._pivots[rest.bit_length()] = rest, chosen | 1 << len(self._names)
            self._names.append(name)

    def solve(self, vector: int) -> frozenset[T] | None:
        rest, chosen = self._eliminate(vector)
        return None if rest else frozenset(self._names[i] for i in positions(chosen))

    def _eliminate(self, vector: int) -> tuple[int, int]:
        chosen = 0
        while pivot := self._pivots.get(vector.bit_length()):
            vector, chosen = vector ^ pivot[0], chosen ^ pivot[1]
        return vector, chosen


class Guess:
    """Every way to multiply has the product of the two lowest words, which names the factors."""

    def __init__(self, field: Field, outputs: Mapping[str, Term]) -> None:
        self._field, order = field, walks.postorder(outputs.values())
        self._samples: dict[tuple[str | int, int], list[int]] = {}
        self._lowest: _Span[tuple[str | int, int]] = _Span()
        self._spans: dict[Element, _Span[int]] = {}
        self._count = max(_FEWEST_TRIALS, _TOP_BITS_TRIED // (field.degree % WORD or WORD))
        generator = random.Random(0)
        for name in sorted({term.detail for term in order if term.op is Op.VAR}):
            self._add(name, [generator.getrandbits(field.degree) for _ in range(self._count)])
        self._trials = [self._simulate(order, trial) for trial in range(self._count)]
        products = self._products([term for term in order if is_product(term)])
        found = {name: self._element(lane(term)) for name, term in outputs.items()}
        if None in found.values():
            raise UnreadableError("an output is no sum of products of the operands")
        self.formula = Formula(products, {n: e for n, e in found.items() if e is not None})

    def indices(self, word: Lane, element: Element) -> frozenset[int] | None:
        """The words of the element that this one seems to be the sum of."""
        if element not in self._spans:
            values, lows = self._values(element), range(0, self._field.degree, WORD)
            self._spans[element] = _Span(enumerate(_joined(values, low) for low in lows))
        return self._spans[element].solve(self._vector(word))

    def _products(self, waiting: Sequence[Term]) -> tuple[tuple[Element, Element], ...]:
        found: list[tuple[Element, Element]] = []
        before = None
        while before != len(found):
            before = len(found)
            for term in waiting:
                a, b = (self._element(lane(arg)) for arg in term.args)
                if a and b and (a, b) not in found and (b, a) not in found:
                    samples = map(self._field.mul, self._values(a), self._values(b))
                    self._add(len(found), list(samples))
                    found.append((a, b))
        return tuple(found)

    def _add(self, source: str | int, samples: list[int]) -> None:
        for times in range(_MOST_SQUARINGS + 1):
            self._samples[source, times] = samples
            self._lowest.add((source, times), _joined(samples, 0))
            samples = [self._field.mul(sample, sample) for sample in samples]

    def _simulate(self, order: Sequence[Term], trial: int) -> dict[Term, Term]:
        done: dict[Term, Term] = {}
        for term in order:
            if term.op is Op.VAR:
                done[term] = terms.const(self._samples[term.detail, 0][trial], term.width)
            else:
                done[term] = walks.rebuild(term, [done[arg] for arg in term.args])
        return done

    def _element(self, word: Lane) -> Element | None:
        return self._lowest.solve(self._vector(word))

    def _values(self, element: Element) -> list[int]:
        columns = zip([0] * self._count, *(self._samples[part] for part in element), strict=True)
        return [reduce(xor, column) for column in columns]

    def _vector(self, word: Lane) -> int:
        term, low = word
        return _joined([trial[term].ones for trial in self._trials], low)


def _joined(values: Sequence[int], low: int) -> int:
    """One word of each trial's value, side by side."""
    return sum((value >> low & terms.mask(WORD)) << WORD * n for n, value in enumerate(values))
