"""The points that the code holds: unknown coordinates, each set with its logarithm."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache, partial

from curvesmith.verify.proofs.group import Coordinates
from curvesmith.verify.proofs.multiples.facts import Facts
from curvesmith.verify.proofs.multiples.logs import INFINITY, Log
from curvesmith.verify.proofs.multiples.selection import Selector
from curvesmith.verify.proofs.points import slope
from curvesmith.verify.reference import AnyField, Field, OptimalField
from curvesmith.verify.symbolic import terms
from curvesmith.verify.symbolic.run import Run
from curvesmith.verify.symbolic.terms import Op, Term


class Part(Enum):
    """Less than a whole point. It does not tell the point from its opposite."""

    X = auto()  # the affine x; at infinity 0 on a binary curve, and anything on another
    X_AND_Z = auto()  # x z and z; at infinity any unit and 0
    MARKER = auto()  # an element that is 0 at infinity, and nowhere else


Shape = Coordinates | Part
# A constant, plus unknown elements times coefficients of the prime field.
Linear = tuple[int, frozenset[tuple[Term, int]]]
_ZERO: Linear = (0, frozenset())


@dataclass(frozen=True)
class Held:
    log: Log
    is_finite: bool = False  # whether that has been shown


def axes(shape: Shape) -> int:
    return len(shape.axes) if isinstance(shape, Coordinates) else 1 + (shape is Part.X_AND_Z)


class Holdings:
    def __init__(self, field: AnyField, run: Run, facts: Facts, selector: Selector) -> None:
        self._field, self._run, self._facts, self._selector = field, run, facts, selector
        self._is_binary = isinstance(field, Field)
        self.plain = Coordinates("", None, "x" if self._is_binary else "y")
        self._known: dict[tuple[Shape, tuple[Linear | None, ...]], Held] = {}
        self._count = 0

    def element(self) -> Term:
        """Any element."""
        self._count += 1
        name = f"coordinate {self._count}"
        if isinstance(self._field, OptimalField):
            self._run.elements[name] = self._field
        return terms.var(name, self._field.bits)

    def make(self, shape: Shape, point: Held) -> list[Term]:
        """Any coordinates of the point."""
        members = [self.element() for _ in range(axes(shape))]
        self.declare(shape, members, point)
        return members

    def declare(self, shape: Shape, members: Sequence[Term], point: Held) -> None:
        if self._facts.is_evidently_infinite(point.log) is False:
            point = Held(point.log, is_finite=True)
        self._add(Part.MARKER, [members[_marker(shape)]], point)
        if isinstance(shape, Part):
            self._add(shape, members, point)
            return
        views = {_meaning(shape), _meaning(replace(shape, is_stale=True))}
        for view in views:
            self._add(view, members[: axes(view)], point)
        if (opposite := self._opposite(shape, members)) is not None:
            for view in views:
                self._add(view, opposite[: axes(view)], Held(-point.log, point.is_finite))
        if not shape.weights:
            self._add(Part.X, members[:1], point)
            if point.is_finite:
                self._add(Part.X_AND_Z, [members[0], terms.const(1, self._field.bits)], point)

    def recognise(self, shape: Shape, members: Sequence[Term], what: str) -> Held:
        """The point that these are, however the code has selected them."""
        view = _meaning(shape) if isinstance(shape, Coordinates) else shape
        find = partial(self._find, view)
        cases, points = self._selector.split(members[: axes(view)], find, what)
        log = self._selector.merge(cases, [point.log for point in points])
        return Held(log, all(point.is_finite for point in points))

    def linear(self, term: Term) -> Linear | None:
        if term.op is Op.VAR:
            return 0, frozenset([(term, 1)])
        if term.op is Op.CONST:
            return term.ones, frozenset()
        is_sum = term.op in (Op.FIELD_ADD, Op.FIELD_SUB) and term.detail is self._field
        if not (term.op is Op.XOR if self._is_binary else is_sum):
            return None
        left, right = map(self.linear, term.args)
        if left is None or right is None:
            return None
        sign, field = -1 if term.op is Op.FIELD_SUB else 1, self._field
        prime, total = field.prime if isinstance(field, OptimalField) else 2, dict(left[1])
        for unknown, factor in right[1]:
            total[unknown] = (total.get(unknown, 0) + sign * factor) % prime
        constant = (
            (field.add if sign > 0 else field.sub)(left[0], right[0]) if right[0] else left[0]
        )
        return constant, frozenset(item for item in total.items() if item[1])

    def _add(self, shape: Shape, members: Sequence[Term], point: Held) -> None:
        self._known[shape, tuple(map(self.linear, members))] = point

    def _find(self, shape: Shape, members: Sequence[Term]) -> Held | None:
        values = tuple(map(self.linear, members))
        if point := self._known.get((shape, values)):
            return point
        if values[_marker(shape)] != _ZERO or (shape is Part.X and not self._is_binary):
            return None
        return None if shape is Part.X_AND_Z and not members[0].known else Held(INFINITY)

    def _opposite(self, shape: Coordinates, members: Sequence[Term]) -> list[Term] | None:
        """Where it takes no multiplication."""
        x, y, *rest = members
        if not self._is_binary:
            return [x, terms.field_sub(self._field, terms.const(0, y.width), y), *rest]
        if shape.weights:
            return None
        holds_slope = shape.second is slope
        return [x, terms.xor(y, terms.const(1, y.width) if holds_slope else x)]


def _marker(shape: Shape) -> int:
    return shape.axes.index(shape.zero_axis) if isinstance(shape, Coordinates) else axes(shape) - 1


@cache
def _meaning(shape: Coordinates) -> Coordinates:
    """Without the name of its type, and the members that may hold anything."""
    return replace(shape, struct="", kept=() if shape.is_stale else shape.kept, is_stale=False)
