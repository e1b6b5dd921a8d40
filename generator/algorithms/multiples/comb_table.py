"""The shape of a signed comb, and the multiples of G that its table holds.

An odd k below 2^N is the sum of s(j) 2^j for j below N, where s(N - 1) is 1 and any other s(j) is 1
or -1 as bit j + 1 of k is set or not. With N = teeth * columns, column i is the sum of
s(i + t columns) 2^(t columns) over the teeth t, and k is the sum of 2^i times column i.
"""

from dataclasses import dataclass

from curvesmith.algebra import affine, weierstrass
from curvesmith.algebra.affine import Point
from curvesmith.generator.ir.folding import ones
from curvesmith.model import BinaryField, Curve


@dataclass(frozen=True)
class Comb:
    curve: Curve
    teeth: int

    @property
    def columns(self) -> int:
        return -(-self.curve.order.bit_length() // self.teeth)

    @property
    def rows(self) -> int:
        """Of the table, which holds the columns whose top tooth is 1. The rest are opposites."""
        return 1 << self.teeth - 1

    def multiple(self, row: int) -> int:
        signs = (1 if (row | self.rows) >> tooth & 1 else -1 for tooth in range(self.teeth))
        return sum(sign << tooth * self.columns for tooth, sign in enumerate(signs))

    @property
    def exceptional_columns(self) -> int:
        """How many of the last additions can meet equal, opposite or infinite points.

        Column i is added to an even multiple of G. Their sum and their difference are odd, so
        not 0, and at most 2^(columns - i) - 1 times the largest column in size. While that is
        below n, both points are finite and their x differ.
        """
        largest = self.multiple(self.rows - 1)
        reaches = (ones(self.columns - i) * largest for i in range(self.columns - 1))
        return sum(reach >= self.curve.order for reach in reaches)

    def points(self) -> list[Point]:
        curve = self.curve
        law = affine if isinstance(curve.field, BinaryField) else weierstrass
        base = curve.gx, curve.gy
        points = [law.multiply(self.multiple(0) % curve.order, base, curve)]
        step = law.multiply(2, base, curve)
        for _ in range(self.teeth - 1):
            points += [law.add(point, step, curve) for point in points]
            step = law.multiply(1 << self.columns, step, curve)
        return points
