"""The ring Z[tau] of a Koblitz curve, where tau is the Frobenius map and tau^2 = mu tau - 2."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import ceil, sqrt

from curvesmith.generator.algorithms.points.layout import is_koblitz
from curvesmith.generator.algorithms.scalars.digits import Recipe
from curvesmith.model import Curve

Number = tuple[int, int]  # r0 + r1 tau

# Every digit is among these, and so is every short remainder.
_SMALL: list[Number] = list(product(range(-9, 10), range(-9, 10)))


__all__ = ["Number", "Ring", "Window", "is_koblitz", "spell"]


@dataclass(frozen=True)
class Ring:
    mu: int

    @classmethod
    def of(cls, curve: Curve) -> "Ring":
        return cls(1 if curve.a else -1)

    def norm(self, number: Number) -> int:
        r0, r1 = number
        return r0 * r0 + self.mu * r0 * r1 + 2 * r1 * r1

    def times_tau(self, number: Number, power: int = 1) -> Number:
        r0, r1 = number
        for _ in range(power):
            r0, r1 = -2 * r1, r0 + self.mu * r1
        return r0, r1

    def conjugate(self, number: Number) -> Number:
        return number[0] + self.mu * number[1], -number[1]

    def times(self, a: Number, b: Number) -> Number:
        c0, c1 = self.times_tau(b)
        return a[0] * b[0] + a[1] * c0, a[0] * b[1] + a[1] * c1

    def gcd(self, a: Number, b: Number) -> Number:
        """By Euclid's algorithm, with the nearest of the four quotients around the exact one."""
        while norm := self.norm(b):
            q0, q1 = (part // norm for part in self.times(a, self.conjugate(b)))
            multiples = (self.times(q, b) for q in product((q0, q0 + 1), (q1, q1 + 1)))
            a, b = b, min(((a[0] - r0, a[1] - r1) for r0, r1 in multiples), key=self.norm)
        return a

    def modulus(self, degree: int) -> Number:
        """(tau^m - 1) / (tau - 1), which takes every point of odd order to infinity."""
        r0, r1 = 0, 0
        for _ in range(degree):
            r0, r1 = self.times_tau((r0, r1))
            r0 += 1
        return r0, r1


@dataclass(frozen=True)
class Window:
    """Solinas's digits: the odd u stands for the least number that is u modulo tau^width."""

    ring: Ring
    width: int

    @cached_property
    def tau(self) -> int:
        """The integer that is tau modulo tau^width."""
        size = 1 << self.width
        return next(t for t in range(0, size, 2) if (t * t - self.ring.mu * t + 2) % size == 0)

    @cached_property
    def values(self) -> dict[int, Number]:
        """Of the positive and the negative digits."""
        least: dict[int, Number] = {}
        for r0, r1 in sorted(_SMALL, key=self.ring.norm):
            if r0 % 2 and (digit := self.digit((r0, r1))) not in least:
                least[digit], least[-digit] = (r0, r1), (-r0, -r1)
        return least

    def digit(self, number: Number) -> int:
        """The lowest digit of a number whose r0 is odd."""
        half = 1 << self.width - 1
        return (number[0] + self.tau * number[1] + half) % (2 * half) - half

    def expansion(self, number: Number) -> list[int]:
        (r0, r1), digits = number, []
        while r0 or r1:
            digits.append(self.digit((r0, r1)) if r0 % 2 else 0)
            d0, d1 = self.values.get(digits[-1], (0, 0))
            half = (r0 - d0) // 2
            r0, r1 = r1 - d1 + self.ring.mu * half, -half
        return digits

    def most_digits(self, norm_bits: int) -> int:
        """For any number whose norm is below 2^norm_bits.

        Each digit divides the absolute value by sqrt(2). After `norm_bits` of them, less than 1 is
        left of the number, plus a geometric series of the digits that were taken off.
        """
        largest = sqrt(max(map(self.ring.norm, self.values.values())))
        radius = 1 + largest / sqrt(2) / (1 - sqrt(2) ** -self.width)
        left = (r for r in _SMALL if self.ring.norm(r) <= ceil(radius**2))
        return norm_bits + max(len(self.expansion(number)) for number in left)

    def recipes(self) -> tuple[Recipe, ...]:
        """Each positive digit from two that come before it, with one addition."""
        digit_of = {value: digit for digit, value in self.values.items()}
        known, recipes = [1, -1], []
        while len(known) < len(self.values):
            for power, first, second in product(range(1, self.width + 1), known, known):
                r0, r1 = self.ring.times_tau(self.values[first], power)
                total = r0 + self.values[second][0], r1 + self.values[second][1]
                if (digit := digit_of.get(total, 0)) > 0 and digit not in known:
                    break
            else:
                raise AssertionError(f"a digit of width {self.width} takes two additions")
            meaning = f"the digit {digit} is {spell(total)}"
            recipes.append(Recipe(digit, first, power, second, meaning))
            known += digit, -digit
        return tuple(recipes)


def spell(number: Number) -> str:
    r0, r1 = number
    factor = "" if abs(r1) == 1 else f"{abs(r1)} "
    return f"{r0} {'+' if r1 > 0 else '-'} {factor}tau" if r1 else str(r0)
