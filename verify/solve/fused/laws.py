"""The two steps that take the products out of a formula's code, each as an obligation."""

from collections.abc import Hashable, Iterable
from functools import cache

from curvesmith.verify.solve.blast import Bits, carryless_product
from curvesmith.verify.solve.circuit import Circuit
from curvesmith.verify.solve.fused.lanes import WORD, Lane, addends
from curvesmith.verify.solve.obligation import Obligation
from curvesmith.verify.symbolic.terms import mask


@cache
def distribution() -> Obligation:
    """(x + y) z = z x + z y. With y = 0 it commutes, so it distributes over sums on both sides."""
    circuit = Circuit()
    x, y, z = (circuit.variable(name, WORD) for name in "xyz")

    def times(a: Bits, b: Bits) -> Bits:
        return carryless_product(circuit, a, b, mask(2 * WORD))

    sides = zip(times(list(map(circuit.xor, x, y)), z), times(z, x), times(z, y), strict=True)
    return circuit.all_zero("a carry-less product distributes", list(map(circuit.total, sides)))


class Cancellation:
    """That a word, as the code sums it, is the sum of the terms that were left after cancelling.

    XOR treats all bits of a word alike, so one bit stands for each term.
    """

    def __init__(self) -> None:
        self._circuit = Circuit()
        self._names: dict[Hashable, str] = {}
        self._nodes: dict[Lane, int] = {}
        self._errors: list[int] = []

    def add_product(self, word: Lane, parts: Iterable[Hashable]) -> None:
        self._nodes[word] = self._total(parts)

    def add_sum(self, word: Lane) -> None:
        """After its addends."""
        nodes = (self._nodes[w] if w in self._nodes else self._term(w) for w in addends(word))
        self._nodes[word] = self._circuit.total(nodes)

    def claim(self, word: Lane, left: Iterable[Hashable]) -> None:
        self._errors.append(self._circuit.xor(self._nodes[word], self._total(left)))

    def obligation(self) -> Obligation:
        return self._circuit.all_zero("equal terms cancel", self._errors)

    def _total(self, terms: Iterable[Hashable]) -> int:
        return self._circuit.total(sorted(map(self._term, terms)))

    def _term(self, term: Hashable) -> int:
        name = self._names.setdefault(term, f"term {len(self._names)}")
        return self._circuit.variable(name, 1)[0]
