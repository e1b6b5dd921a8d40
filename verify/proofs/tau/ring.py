"""Z[tau], where tau^2 = mu tau - 2, and the digits that a regular recoding writes."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import product
from math import isqrt
from typing import Any

from curvesmith.model import Curve

Number = tuple[Any, Any]  # r0 + r1 tau, in integers or in expressions

SHIFTS = range(2, 6)  # how many Frobenius maps may stand between two additions
# The most that a coordinate of the reduced scalar may be, in a basis of the multiples of tau delta.
SLACK = Fraction(17, 32)
_PRECISION = 32  # bits of a radius after its point


@dataclass(frozen=True)
class Ring:
    mu: int

    @classmethod
    def of(cls, curve: Curve) -> "Ring":
        return cls(1 if curve.a else -1)

    def norm(self, r: Number) -> Any:
        return r[0] * r[0] + self.mu * r[0] * r[1] + 2 * r[1] * r[1]

    def times_tau(self, r: Number, power: int) -> Number:
        for _ in range(power):
            r = -2 * r[1], r[0] + self.mu * r[1]
        return r

    def times_conjugate(self, r: Number, power: int) -> Number:
        """The conjugate is mu - tau, which is 2 / tau."""
        for _ in range(power):
            r = self.mu * r[0] + 2 * r[1], -r[0]
        return r


def root_above(square: Fraction | int) -> Fraction:
    return Fraction(isqrt(int(square * 4**_PRECISION)) + 1, 2**_PRECISION)


@dataclass(frozen=True)
class Digits:
    """A digit is what is left when a quotient by tau^shift is rounded to an odd number."""

    ring: Ring
    shift: int

    def step(self, r: Number) -> tuple[Number, int]:
        """The next remainder, and the code of the digit."""
        (t0, t1), size = self.ring.times_conjugate(r, self.shift), 1 << self.shift
        return (t0 // size | 1, (t1 + size // 2) // size), t0 // 2 % size

    @cached_property
    def by_code(self) -> list[Number]:
        size, found = 1 << self.shift, {}
        for r in product(range(1, 2 * size, 2), range(size)):
            rest, code = self.step(r)
            found[code] = tuple(
                a - b for a, b in zip(r, self.ring.times_tau(rest, self.shift), strict=True)
            )
        return [(found[code][0], found[code][1]) for code in range(size)]

    @property
    def top_bit(self) -> int:
        return 1 << self.shift - 1

    @property
    def flip(self) -> int:
        """A code is stored with these bits flipped, so that the top bit alone stands for 1."""
        return self.by_code.index((1, 0)) ^ self.top_bit

    @cached_property
    def values(self) -> list[Number]:
        """By what is stored."""
        return [self.by_code[stored ^ self.flip] for stored in range(1 << self.shift)]

    @cached_property
    def radius(self) -> Fraction:
        return root_above(max(map(self.ring.norm, self.values)))

    def radii(self, order: int, length: int) -> list[Fraction]:
        """What the absolute value of each remainder may be. The last is the top digit."""
        return self._after_steps(root_above(8 * SLACK**2 * order), length)

    def drifts(self, length: int) -> list[Fraction]:
        """How far each remainder may be from the exact quotient of the first by a power of tau."""
        return self._after_steps(Fraction(0), length)

    def _after_steps(self, first: Fraction, length: int) -> list[Fraction]:
        radii = [first]
        while len(radii) < length:
            radii.append(root_above((radii[-1] + self.radius) ** 2 / 2**self.shift))
        return radii

    def remainders(self, stored: list[int]) -> list[Number]:
        """The sum of the digits from each one up, the whole sum first."""
        sums: list[Number] = [(0, 0)]
        for digit in reversed(stored):
            (r0, r1), (d0, d1) = self.ring.times_tau(sums[-1], self.shift), self.values[digit]
            sums.append((r0 + d0, r1 + d1))
        return sums[:0:-1]
