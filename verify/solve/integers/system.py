"""The variables of one function, their bounds, and the equations that define them."""

import random
from dataclasses import dataclass
from math import prod

from curvesmith.verify.solve.integers.polynomials import Monomial, Polynomial, combine, variable

Range = tuple[int, int]  # the least and the greatest value


@dataclass(eq=False)
class Split:
    """whole = size * quotient + remainder, with the remainder in 0 .. size - 1."""

    index: int
    whole: Polynomial
    size: int
    quotient: int
    remainder: int

    @property
    def bits(self) -> int:
        """Of a size that is a power of two."""
        return self.size.bit_length() - 1

    @property
    def equation(self) -> Polynomial:
        return {**self.whole, (self.quotient,): -self.size, (self.remainder,): -1}


class System:
    def __init__(self) -> None:
        self.ranges: list[Range] = []
        self.origins: list[Split | None] = []
        self.splits: list[Split] = []
        # The values on a few inputs. They suggest what is worth trying to prove, and prove nothing.
        self._samples: list[tuple[int, ...]] = []
        self._random = random.Random(0)
        self._products: dict[Monomial, Range] = {}

    def unknown(self, limit: int) -> Polynomial:
        """Any number from 0 to the limit."""
        samples = (limit, self._random.randint(0, limit), self._random.randint(0, limit))
        return variable(self._declare((0, limit), None, samples))

    def split(self, whole: Polynomial, size: int, bounds: Range) -> Split:
        """The caller answers for the bounds of the whole."""
        first = len(self.ranges)
        split = Split(len(self.splits), whole, size, first, first + 1)
        self.splits.append(split)
        quotients, remainders = zip(*(divmod(v, size) for v in self.samples(whole)), strict=True)
        self._declare((bounds[0] // size, bounds[1] // size), split, quotients)
        self._declare((0, size - 1), split, remainders)
        return split

    def narrow(self, number: int, bounds: Range) -> None:
        """The caller answers for them."""
        self.ranges[number] = bounds
        self._products.clear()

    def range_of(self, monomial: Monomial) -> Range:
        if len(monomial) == 1:
            return self.ranges[monomial[0]]
        if monomial not in self._products:
            least = most = 1
            for number in monomial:
                corners = [end * other for end in (least, most) for other in self.ranges[number]]
                least, most = min(corners), max(corners)
            self._products[monomial] = least, most
        return self._products[monomial]

    def interval(self, polynomial: Polynomial) -> Range:
        least = most = 0
        for monomial, coefficient in polynomial.items():
            low, high = self.range_of(monomial)
            least += coefficient * (low if coefficient > 0 else high)
            most += coefficient * (high if coefficient > 0 else low)
        return least, most

    def samples(self, polynomial: Polynomial) -> list[int]:
        values = self._samples
        return [
            sum(c * prod([values[n][i] for n in monomial]) for monomial, c in polynomial.items())
            for i in range(3)
        ]

    def flag_of(self, polynomial: Polynomial) -> int | None:
        """The variable with two values of which this is a linear function, if there is one."""
        if len(polynomial) - (() in polynomial) != 1:
            return None
        first, *others = max(polynomial)
        return first if not others and self.is_flag(first) else None

    def is_flag(self, number: int) -> bool:
        low, high = self.ranges[number]
        return high - low == 1

    def either(self, flag: int, if_low: Polynomial, if_high: Polynomial) -> Polynomial:
        """A polynomial that is the first or the second, by the value of the flag."""
        step = combine(((1, if_high), (-1, if_low)))
        raised = {tuple(sorted((*monomial, flag))): c for monomial, c in step.items()}
        return combine(((1, if_low), (1, raised), (-self.ranges[flag][0], step)))

    def outcomes(self, polynomial: Polynomial, flag: int) -> list[int]:
        """The two values of a linear function of the flag."""
        return [polynomial.get((), 0) + polynomial[flag,] * value for value in self.ranges[flag]]

    def _declare(self, bounds: Range, origin: Split | None, samples: tuple[int, ...]) -> int:
        self.ranges.append(bounds)
        self.origins.append(origin)
        self._samples.append(samples)
        return len(self.ranges) - 1
