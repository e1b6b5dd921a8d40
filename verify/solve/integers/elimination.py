"""A polynomial from which variables are eliminated, the latest first, with a record of how."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from math import gcd

from curvesmith.verify.solve.integers.lemmas import Multiple
from curvesmith.verify.solve.integers.polynomials import Monomial, Polynomial, merged
from curvesmith.verify.solve.integers.system import Split, System

_VISITS_PER_SPLIT = 8


class Elimination:
    """`left` is always `scale` times the goal, less the multiples that are on record.

    With a modulus, the terms that are multiples of `scale` times the modulus go to `quotient`.
    """

    def __init__(self, system: System, goal: Polynomial, modulus: int | None = None) -> None:
        self._system, self._modulus = system, modulus
        self.scale = 1
        self.left: Polynomial = {}
        self.quotient: Polynomial = defaultdict(int)
        self._most = 0  # of `left`, by the bounds of its atoms
        self._equations: list[tuple[int, Multiple]] = []  # each with the scale at its time
        self._inequalities: list[tuple[int, Multiple]] = []
        self._holding: dict[int, set[Monomial]] = defaultdict(set)
        self._queue: list[int] = []
        self._queued: set[int] = set()
        self._add(1, (), goal)
        self.best = self.bound  # the least that the caller has seen

    @property
    def bound(self) -> int:
        """The most that the goal can be, as far as has been found."""
        return self._most // self.scale

    @property
    def equations(self) -> list[Multiple]:
        return [(c * (self.scale // then), m, p) for then, (c, m, p) in self._equations]

    @property
    def inequalities(self) -> list[Multiple]:
        return [(c * (self.scale // then), m, p) for then, (c, m, p) in self._inequalities]

    def has(self, number: int) -> bool:
        return bool(self._holding.get(number))

    def splits(self) -> Iterator[Split]:
        """Those that define a variable of what is left. They change as the caller eliminates."""
        for _ in range(_VISITS_PER_SPLIT * len(self._system.splits)):
            if not self._queue:
                return
            index = -heapq.heappop(self._queue)
            yield self._system.splits[index]
            self._queued.remove(index)

    def eliminate(self, number: int, equation: Polynomial) -> None:
        """By an equation that is linear in the variable."""
        while self.has(number):
            for monomial in self._by_degree(number):
                if monomial in self.left:
                    self._cancel(monomial, number, equation, self._equations)

    def limit(self, number: int, inequality: Polynomial) -> None:
        """Replaces the variable by its upper bound, wherever that can only add to the sum."""
        for _ in range(2):  # a square leaves the variable behind once
            for monomial in self._by_degree(number):
                is_natural = all(self._system.ranges[other][0] >= 0 for other in monomial)
                if self.left.get(monomial, 0) > 0 and is_natural:
                    self._cancel(monomial, number, inequality, self._inequalities)

    def _by_degree(self, number: int) -> list[Monomial]:
        return sorted(self._holding[number], key=lambda m: (-m.count(number), m))

    def _cancel(
        self, monomial: Monomial, number: int, by: Polynomial, record: list[tuple[int, Multiple]]
    ) -> None:
        lead, modulus = by[number,], self._modulus
        if modulus and modulus % 2 and self.left[monomial] % lead:
            factor = self.left[monomial] * pow(lead, -1, modulus) % modulus
        else:
            self._rescale(abs(lead) // gcd(lead, self.left[monomial]))
            factor = self.left[monomial] // lead
            if modulus and abs(factor) > modulus * self.scale:
                factor %= modulus * self.scale
        position = monomial.index(number)
        rest = monomial[:position] + monomial[position + 1 :]
        record.append((self.scale, (factor, rest, by)))
        self._add(-factor, rest, by)

    def _rescale(self, factor: int) -> None:
        if factor > 1:
            self.scale *= factor
            self._most *= factor
            self.left = {monomial: c * factor for monomial, c in self.left.items()}

    def _add(self, factor: int, cofactor: Monomial, polynomial: Polynomial) -> None:
        left, system = self.left, self._system
        for own, coefficient in polynomial.items():
            monomial = merged(own, cofactor)
            old = left.get(monomial, 0)
            new = old + factor * coefficient
            if self._modulus is None:
                ends = system.range_of(monomial)
                self._most += new * ends[new > 0] - old * ends[old > 0]
            elif new % (self._modulus * self.scale) == 0:
                self.quotient[monomial] += new // (self._modulus * self.scale)
                new = 0
            if new:
                left[monomial] = new
            elif old:
                del left[monomial]
                for number in monomial:
                    self._holding[number].discard(monomial)
            if new and not old:
                self._enter(monomial)

    def _enter(self, monomial: Monomial) -> None:
        for number in monomial:
            self._holding[number].add(monomial)
            split = self._system.origins[number]
            if split and split.index not in self._queued:
                self._queued.add(split.index)
                heapq.heappush(self._queue, -split.index)
