"""Fields of odd characteristic."""

import random
from collections.abc import Iterable
from functools import cache


class OptimalField:
    """GF(p)[x] modulo x^m - w. The digits of an element are its coefficients.

    They are digits in base p, as in a spec, or in base 2^stride, as in memory.
    """

    def __init__(self, prime: int, degree: int, w: int, stride: int | None = None) -> None:
        self.prime, self.degree, self.w = prime, degree, w
        self.radix = prime if stride is None else 1 << stride
        self.stride = (self.radix - 1).bit_length()
        self.bits = degree * self.stride  # of an element
        self.size: int = prime**degree
        self.coefficient_bytes = (prime.bit_length() + 7) // 8
        self.element_bytes = degree * self.coefficient_bytes
        self.images = cache(self._images)

    def coefficients(self, a: int) -> list[int]:
        """The lowest degree comes first."""
        return _digits(a, self.radix, self.degree)

    def join(self, coefficients: Iterable[int]) -> int:
        return _join([c % self.prime for c in coefficients], self.radix)

    def element(self, number: int) -> int:
        """The element that a spec writes as this number, which is below the size."""
        return self.join(_digits(number, self.prime, self.degree))

    def number(self, a: int) -> int:
        return _join(self.coefficients(a), self.prime)

    def encode(self, a: int) -> bytes:
        return b"".join(c.to_bytes(self.coefficient_bytes) for c in self.coefficients(a)[::-1])

    def decode(self, data: bytes) -> int | None:
        coefficients = _digits(int.from_bytes(data), 256**self.coefficient_bytes, self.degree)
        return self.join(coefficients) if max(coefficients) < self.prime else None

    def add(self, a: int, b: int) -> int:
        return self.join(map(int.__add__, self.coefficients(a), self.coefficients(b)))

    def sub(self, a: int, b: int) -> int:
        return self.join(map(int.__sub__, self.coefficients(a), self.coefficients(b)))

    def mul(self, a: int, b: int) -> int:
        """Horner's rule over the coefficients of a."""
        factor, product = self.coefficients(b), [0] * self.degree
        for c in reversed(self.coefficients(a)):
            times_x = [product[-1] * self.w, *product[:-1]]
            product = [t + c * f for t, f in zip(times_x, factor, strict=True)]
        return self.join(product)

    def sqr(self, a: int) -> int:
        return self.mul(a, a)

    def power(self, a: int, exponent: int) -> int:
        result = 1
        for digit in f"{exponent:b}":
            result = self.mul(self.sqr(result), a) if digit == "1" else self.sqr(result)
        return result

    def frobenius(self, a: int, times: int = 1) -> int:
        """a^(p^times). The map is linear over GF(p)."""
        terms = zip(self.coefficients(a), self.images(times), strict=True)
        rows = [[c * entry for entry in image] for c, image in terms]
        return self.join(map(sum, zip(*rows, strict=True)))

    def _images(self, times: int) -> list[list[int]]:
        """The coefficients of (x^i)^(p^times), for each i below the degree."""
        image, powers = self.power(self.radix, self.prime**times), [1]
        while len(powers) < self.degree:
            powers.append(self.mul(powers[-1], image))
        return [self.coefficients(power) for power in powers]

    def inv(self, a: int) -> int:
        """The solution of the linear system a * r = 1, by elimination; 0 for 0."""
        if a == 0:
            return 0
        p, m, c = self.prime, self.degree, self.coefficients(a)
        rows = [
            [c[i - j] * (self.w if j > i else 1) for j in range(m)] + [i == 0] for i in range(m)
        ]
        for j in range(m):
            found = next(i for i in range(j, m) if rows[i][j] % p)
            rows[found], pivot = rows[j], rows[found]
            scale = pow(pivot[j], -1, p)
            pivot = [entry * scale % p for entry in pivot]
            rows = [[(e - row[j] * f) % p for e, f in zip(row, pivot, strict=True)] for row in rows]
            rows[j] = pivot
        return self.join(row[m] for row in rows)

    def sqrt(self, a: int) -> int | None:
        """A square root, if there is one: Cipolla's (t + u)^((q + 1) / 2), with u^2 = t^2 - a."""
        if a == 0 or not self.is_square(a):
            return None if a else 0
        generator, t = random.Random(0), 0
        while self.is_square(u_squared := self.sub(self.sqr(t), a)):
            t = self.element(generator.randrange(self.size))

        def times(x: tuple[int, int], y: tuple[int, int]) -> tuple[int, int]:
            rational = self.add(self.mul(x[0], y[0]), self.mul(self.mul(x[1], y[1]), u_squared))
            return rational, self.add(self.mul(x[0], y[1]), self.mul(x[1], y[0]))

        result = 1, 0
        for digit in f"{(self.size + 1) // 2:b}":
            result = times(result, result)
            result = times(result, (t, 1)) if digit == "1" else result
        return result[0]

    def is_square(self, a: int) -> bool:
        return self.power(a, self.size // 2) in (0, 1)


def _digits(number: int, base: int, count: int) -> list[int]:
    digits = []
    for _ in range(count):
        number, digit = divmod(number, base)
        digits.append(digit)
    return digits


def _join(digits: list[int], base: int) -> int:
    number = 0
    for digit in reversed(digits):
        number = number * base + digit
    return number
