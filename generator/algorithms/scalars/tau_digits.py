"""Digits in Z[tau] that are never 0, and how many of them a scalar takes.

A step divides an odd remainder by tau^shift, and rounds to an odd number again: r0 to the nearest
odd integer, and r1 to the nearest integer. The digit is what the rounding leaves over, so finding
it takes no table. Its code is the bits 1 .. shift of the first part of r conj(tau)^shift.
"""

from cmath import rect
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from itertools import product
from math import ceil, isqrt, radians, sqrt

from curvesmith.generator.algorithms.scalars.tau import Number, Ring
from curvesmith.model import Curve

NARROWEST = 3  # with the digits 1 and -1 alone, the parity of their number depends on the scalar
SPARE_BITS = 4  # of the reciprocals: a quotient is off by at most 1/2 + 2^-(SPARE_BITS + 1)
_MARGIN = 1.001  # for the rounding of floats
_TURNS = [rect(1, radians(angle)) for angle in range(360)]  # in the plane of complex numbers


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

    def others(self, radius: float) -> list[Number]:
        """The odd numbers within this radius that are no digits, one of each two opposites."""
        reach, values = 2 * ceil(radius), self.values
        odd = product(range(1, reach, 2), range(-reach, reach))
        near = (r for r in odd if self.ring.norm(r) <= radius**2 * _MARGIN)
        return [(r0, r1) for r0, r1 in near if (r0, r1) not in values and (-r0, -r1) not in values]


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
        while not self._leaves_a_digit(len(radii) - 1, radii[-1]):
            radii.append((radii[-1] + sqrt(alphabet.largest)) / sqrt(2) ** alphabet.shift)
        return radii

    def _leaves_a_digit(self, steps: int, radius: float) -> bool:
        """Whether the remainder after so many steps, which is within the radius, must be a digit.

        The reduced scalar lies in a parallelogram, and the remainder near its quotient by a power
        of tau. That often rules out the few other numbers within the radius, and saves a digit.
        """
        alphabet, ring = self.alphabet, self.alphabet.ring
        if radius > 2 * sqrt(alphabet.largest):
            return False
        power, tau = alphabet.shift * steps, complex(ring.mu, sqrt(7)) / 2
        divisor = ring.conjugate(ring.times_tau((1, 0), power))
        scaled = (ring.times(side, divisor) for side in self.basis)
        sides = [r0 / 2**power + r1 / 2**power * tau for r0, r1 in scaled]
        drift = sqrt(alphabet.largest) / (sqrt(2) ** alphabet.shift - 1)

        def is_beyond(number: Number, turn: complex) -> bool:
            reach: float = sum(abs((side * turn).real) for side in sides) * (1 + 2**-SPARE_BITS) / 2
            return ((number[0] + number[1] * tau) * turn).real > (reach + drift) * _MARGIN

        return all(any(is_beyond(r, turn) for turn in _TURNS) for r in alphabet.others(radius))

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
