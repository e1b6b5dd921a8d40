"""The points that the digits stand for: entry i is that of the digit 2i + 1."""

from dataclasses import dataclass

from curvesmith.generator.algorithms.points import group
from curvesmith.generator.algorithms.points.layout import Layout, Shape
from curvesmith.generator.algorithms.scalars.digits import Digits, Recipe
from curvesmith.generator.ir.routines import (
    Comment,
    For,
    If,
    Parameter,
    Routine,
    Statement,
    count_calls,
    invoke,
)

# What an inversion costs in multiplications, roughly: its chain, and a squaring for each bit.
_CHAIN, _SQUARINGS_PER_PRODUCT = 12, 8


@dataclass(frozen=True)
class Table:
    """With one entry there is no table, and the point itself serves."""

    layout: Layout
    digits: Digits
    shape: Shape

    @classmethod
    def of(cls, layout: Layout, digits: Digits) -> "Table":
        """Its entries are affine where mixed additions save more than the inversions cost."""
        on_points = group.routines(layout)
        full, mixed = (
            count_calls(shape.add, on_points)["fe_mul"] for shape in (layout.whole, layout.affine)
        )
        inversion = _CHAIN + layout.curve.field.degree / _SQUARINGS_PER_PRODUCT
        is_affine = digits.largest // 2 * inversion <= digits.weight * (full - mixed)
        return cls(layout, digits, layout.affine if is_affine else layout.whole)

    @property
    def length(self) -> int:
        return self.digits.largest // 2 + 1

    def add(self, total: str, digit: str) -> Statement:
        """Adds the point of a digit that is not 0, from `table` or else from `p`."""
        if self.digits.is_signed:
            return invoke("point_add_digit", total, self._name, digit)
        return invoke(self.shape.add, total, self._entry(digit))

    def signed_addition(self, operation: str, summary: str) -> Routine:
        shape = self.shape
        subtract: list[Statement] = [
            shape.copy("&opposite", self._entry("-digit")),
            invoke(shape.negate, "&opposite"),
            invoke(operation, "r", "&opposite"),
        ]
        body = [If("digit > 0", [invoke(operation, "r", self._entry("digit"))], subtract, 0.5)]
        parameters = (
            self.layout.whole.output("r"),
            shape.input(self._name),
            Parameter("int ", "digit"),
        )
        return Routine(
            "point_add_digit", summary, parameters, body, locals=(shape.local("opposite"),)
        )

    def filling(self) -> list[Routine]:
        """`table_fill`, and the routines under it."""
        layout, shape, recipes = self.layout, self.shape, self.digits.recipes
        body = [layout.convert(shape, "&table[0]", layout.affine, "p")]
        if recipes:
            body += [statement for recipe in recipes for statement in self._follow(recipe)]
        else:
            body += self._odd_multiples()
        parameters = shape.output("table"), layout.whole.output("work"), layout.affine.input("p")
        entry = "p times the digit 2i + 1" if recipes else "(2i + 1) p"
        summary = f"table[i] = {entry}, for i below {self.length}"
        return [Routine("table_fill", summary, parameters, body, method="Clobbers work.")]

    def _odd_multiples(self) -> list[Statement]:
        layout, shape, whole = self.layout, self.shape, self.layout.whole
        start = layout.convert(whole, "work", shape, "&table[0]")
        if shape.axes == whole.axes:
            turn: list[Statement] = [
                shape.copy("&table[i]", "&table[i - 1]"),
                invoke(shape.add, "&table[i]", "work"),
            ]
            return [start, invoke("point_double", "work"), For("i", self.length, turn, start=1)]
        add = invoke(shape.add, "work", "p")
        store = layout.convert(shape, "&table[i]", whole, "work")
        return [
            Comment("adding p twice is cheaper than making 2p affine"),
            start,
            For("i", self.length, [add, add, store], start=1),
        ]

    def _follow(self, recipe: Recipe) -> list[Statement]:
        layout, shape, whole = self.layout, self.shape, self.layout.whole
        return [
            Comment(recipe.meaning),
            layout.convert(whole, "work", shape, f"&table[{abs(recipe.first) // 2}]"),
            *[invoke("point_frobenius", "work")] * recipe.power,
            *[invoke("point_negate", "work")] * (recipe.first < 0),
            invoke("point_add_digit", "work", "table", recipe.second),
            layout.convert(shape, f"&table[{recipe.digit // 2}]", whole, "work"),
        ]

    @property
    def _name(self) -> str:
        return "table" if self.length > 1 else "p"

    def _entry(self, digit: str) -> str:
        return f"&table[{digit} / 2]" if self.length > 1 else "p"
