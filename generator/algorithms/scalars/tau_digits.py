"""Digits in Z[tau] that are never 0, and how many of them a scalar takes.

A step divides an odd remainder by tau^shift, and rounds to an odd number again: r0 to the nearest
odd integer, and r1 to the nearest integer. The digit is what the rounding leaves over, so finding
it takes no table. Its code is the bits 1 .. shift of the first part of r conj(tau)^shift.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from itertools import product
from math import isqrt, sqrt

from curvesmith.generator.algorithms.scalars.tau import Number, Ring
from curvesmith.model import Curve

NARROWEST = 3  # with the digits 1 and -1 alone, the parity of their number depends on the scalar
SPARE_BITS = 4  # of the reciprocals: a quotient is off by at most 1/2 + 2^-(SPARE_BITS + 1)
_MARGIN = 1.001  # for the rounding of floats


@dataclass(frozen=True)
class Alphabet:
    ring: Ring
    shift: int  # Frobenius maps between two additions

    @cached_property
    def matrix(self) -> tuple[Number, Number]:
        """The rows of the product with conj(tau)^shift, which is 2^shift / tau^shift."""
        factor = self.ring.conjugate(self.ring.times_tau((1, 0), self.shift))
        (a, c), (b, d) = factor, self.ring.times_tau(factor)
        return (a, b), (c, d)

    @cached_property
    def _by_code(self) -> list[Number]:
        size = 1 << self.shift
        errors = product(range(1 - size, size, 2), range(-size // 2, size // 2))
        scaled = (self.ring.times_tau(error, self.shift) for error in errors)
        return [(r0 // size, r1 // size) for r0, r1 in scaled if r0 % size == r1 % size == 0]

    @property
    def entries(self) -> int:
        """Of the table, which holds one of each two opposite digits."""
        return 1 << self.shift - 1

    @property
    def flip(self) -> int:
        """A code is stored with these bits flipped, which makes the point itself entry 0."""
        return self._by_code.index((1, 0)) ^ self.entries

    @cached_property
    def values(self) -> list[Number]:
        """Entry i is stored as `entries` + i, and its opposite as the complement of that."""
        return [self._by_code[self.entries + i ^ self.flip] for i in range(self.entries)]

    @cached_property
    def largest(self) -> int:
        return max(map(self.ring.norm, self.values))

    @cached_property
    def least_other(self) -> int:
        """The least norm of an odd number that is no digit."""
        reach = 2 * isqrt(self.largest) + 3
        odd = product(range(1, reach, 2), range(-reach, reach))
        return min(self.ring.norm(r) for r in odd if self.digit(r) is None)

    def digit(self, number: Number) -> int | None:
        """2i + 1 for entry i, and minus that for its opposite."""
        for sign in 1, -1:
            if (value := (sign * number[0], sign * number[1])) in self.values:
                return sign * (2 * self.values.index(value) + 1)
        return None


@dataclass(frozen=True)
class Expansion:
    """The regular expansions of the scalars of one curve."""

    curve: Curve
    alphabet: Alphabet

    @staticmethod
    @cache
    def of(curve: Curve, window: int) -> "Expansion":
        return Expansion(curve, Alphabet(Ring.of(curve), window - 1))

    @cached_property
    def basis(self) -> tuple[Number, Number]:
        """Of the even numbers that take a point of order n to infinity."""
        ring = self.alphabet.ring
        delta = ring.gcd(ring.modulus(self.curve.field.degree), (self.curve.order, 0))
        return (2 * delta[0], 2 * delta[1]), ring.times_tau(delta)

    @property
    def reciprocals(self) -> tuple[Fraction, Fraction]:
        """The coordinates of 1 in that basis."""
        (a, b), (c, d) = self.basis
        return Fraction(d, a * d - b * c), Fraction(-b, a * d - b * c)

    @cached_property
    def radii(self) -> list[float]:
        """Bounds on the absolute value of each remainder. The last remainder is the top digit."""
        alphabet = self.alphabet
        radii = [sqrt(8) * (1 + 2**-SPARE_BITS) / 2 * isqrt(self.curve.order << 64) / 2**32]
        while radii[-1] ** 2 * _MARGIN >= alphabet.least_other:
            radii.append((radii[-1] + sqrt(alphabet.largest)) / sqrt(2) ** alphabet.shift)
        return radii

    @property
    def length(self) -> int:
        return len(self.radii)

    @property
    def exceptional(self) -> int:
        """How many of the last additions can meet equal, opposite or infinite points.

        Digit i is added to an even number. The sum is remainder i, and the difference is that less
        twice the digit. Both are odd, so while their norms are below n neither gives infinity.
        """
        reach, limit = 2 * sqrt(self.alphabet.largest), isqrt(self.curve.order)
        return sum((radius + reach) * _MARGIN >= limit for radius in self.radii[:-1])

    @property
    def is_possible(self) -> bool:
        """The points of order n must be one cyclic group, with room for the table's sums."""
        alphabet, curve = self.alphabet, self.curve
        points = 2 * alphabet.ring.norm(alphabet.ring.modulus(curve.field.degree))
        return (
            alphabet.shift >= NARROWEST - 1
            and points % curve.order**2 != 0
            and curve.order > (sqrt(alphabet.largest) + 2) ** 2
        )
