"""A long polynomial, as a sum of vectors that may start at any half."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest

from curvesmith.generator.ir.folding import ones, possible
from curvesmith.generator.ir.vectors import HALF, HIGH, LOW, NOTHING, Half, VectorBuilder
from curvesmith.generator.ir.words import Operand, Value


class Sum:
    """Terms at odd places are summed apart, so that they move into line only once."""

    def __init__(self, code: VectorBuilder, vectors: Sequence[Operand] = ()) -> None:
        self._code = code
        self._terms: dict[int, Operand] = {2 * i: vector for i, vector in enumerate(vectors)}
        self._halves: dict[int, list[Half]] = defaultdict(list)

    @property
    def bits(self) -> int:
        """No bit from this one up can be set."""
        reaches = [(place, possible(term)) for place, term in self._terms.items()]
        reaches += [(place, h.possible) for place, halves in self._halves.items() for h in halves]
        return max((HALF * place + r.bit_length() for place, r in reaches if r), default=0)

    def add(self, place: int, vector: Operand) -> None:
        """`place` counts halves."""
        self._terms[place] = self._code.xor(self._terms.get(place, 0), vector)

    def add_half(self, place: int, half: Half) -> None:
        if half.possible:
            self._halves[place].append(half)

    def add_sum(self, place: int, other: "Sum") -> None:
        assert not any(other._halves.values()), "a part of it has been taken"
        for own, term in sorted(other._terms.items()):
            self.add(place + own, term)

    def bound(self, a_bits: int, b_bits: int) -> None:
        """For a product of factors of these lengths, in which Karatsuba's surplus has cancelled.

        Each term is then the sum of the products of halves that belong at its place.
        """
        last = (a_bits - 1) // HALF + (b_bits - 1) // HALF
        self._terms = {place: term for place, term in self._terms.items() if place <= last}
        for place, term in self._terms.items():
            if isinstance(term, Value):
                term.possible &= ones(a_bits + b_bits - 1 - HALF * place)

    def take(self, index: int) -> Operand:
        """Removes one whole vector of the sum, and gives it."""
        low, high = 2 * index, 2 * index + 1
        for place in (low - 1, high):
            straddling = self._terms.pop(place, 0)
            for which in (LOW, HIGH):
                self.add_half(place + which, Half(straddling, which))
        vector = self._terms.pop(low, 0)
        lows, highs = self._halves.pop(low, []), self._halves.pop(high, [])
        # The halves that came last are joined with each other, and added last.
        for pair in reversed([*zip_longest(lows[::-1], highs[::-1], fillvalue=NOTHING)]):
            vector = self._code.xor(vector, self._code.join(*pair))
        return vector

    def take_all(self, count: int) -> list[Operand]:
        return [self.take(index) for index in range(count)]
