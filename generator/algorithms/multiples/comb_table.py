"""The shape of a signed comb, and its table of multiples of G.

An odd k below 2^N is the sum of s(j) 2^j for j below N, where s(N - 1) is 1 and any other s(j) is 1
or -1 as bit j + 1 of k is set or not. With N = teeth * columns, column i is the sum of
s(i + t columns) 2^(t columns) over the teeth t, and k is the sum of 2^i times column i.
"""

from dataclasses import dataclass

from curvesmith.algebra import affine, gf2, weierstrass
from curvesmith.algebra.affine import Point
from curvesmith.generator.ir.builder import Builder
from curvesmith.generator.ir.folding import ones
from curvesmith.generator.ir.words import Function, Table
from curvesmith.generator.machine import Machine
from curvesmith.model import BinaryField, Curve, FiniteField, binary

_PAGE = 256  # entries in a table, so that a byte is its index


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


def fetch(comb: Comb, machine: Machine, holds_slopes: bool) -> Function:
    """A function of the word IR, so that on AVR its tables stay in flash."""
    field, word, rows = comb.curve.field, machine.word, comb.rows
    words = machine.element_words(field)
    bits = field.degree if isinstance(field, BinaryField) else words * word
    pairs = [point or (0, 0) for point in comb.points()]
    if holds_slopes:
        pairs = [(x, x and _slope(x, y, binary(field))) for x, y in pairs]
    summary = f"(x, y) = this row of the comb's table of {rows} multiples of G"
    method = (
        f"Row r is G times 2^{(comb.teeth - 1) * comb.columns}, plus or minus "
        f"2^({comb.columns} t) as bit t of r is set or not, for t below {comb.teeth - 1}."
    )
    code = Builder(machine, "comb_fetch", summary, method)
    arrays = [code.element(name, bits, writable=True) for name in "xy"]
    row = code.scalar("row", 8, possible=rows - 1)
    per_page = _PAGE // rows
    for axis, array in enumerate(arrays):
        held = [_in_memory(pair[axis], field, machine) for pair in pairs]
        for page, start in enumerate(range(0, words, per_page)):
            span = range(start, min(start + per_page, words))
            entries = tuple(value >> i * word & ones(word) for i in span for value in held)
            meaning = f"Word {start} + i of the {array.name} of row r is entry {rows} i + r."
            table = Table(f"comb_{array.name}{page}", meaning, word, entries)
            for i in span:
                code.store(array, i, code.lookup(table, code.or_(row, (i - start) * rows)))
    return code.function


def _slope(x: int, y: int, field: BinaryField) -> int:
    return x ^ gf2.multiply(y, gf2.invert(x, field.polynomial), field.polynomial)


def _in_memory(element: int, field: FiniteField, machine: Machine) -> int:
    if isinstance(field, BinaryField):
        return element
    stride = machine.element_words(field) // field.degree * machine.word
    return sum(c << i * stride for i, c in enumerate(field.coefficients(element)))
