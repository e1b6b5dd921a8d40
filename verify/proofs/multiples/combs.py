"""`comb_fetch`: its rows are read from the code, and the reference says what multiples they are."""

from functools import cache, partial

from curvesmith.model import Curve
from curvesmith.verify.interface import Interface, Kind, Parameter
from curvesmith.verify.proofs.contracts import element
from curvesmith.verify.proofs.group import Coordinates
from curvesmith.verify.proofs.multiples.engine import Engine
from curvesmith.verify.proofs.multiples.holdings import Held
from curvesmith.verify.proofs.multiples.logs import GENERATOR, Log
from curvesmith.verify.proofs.multiples.path import Path
from curvesmith.verify.proofs.multiples.selection import settled
from curvesmith.verify.proofs.multiples.stuck import StuckError
from curvesmith.verify.proofs.points import slope, y_plus_square
from curvesmith.verify.reference import Group, Point, field_of
from curvesmith.verify.symbolic import terms, walks
from curvesmith.verify.symbolic.memory import Address
from curvesmith.verify.symbolic.terms import Op, Term

_TEETH = (7, 5, 3, 8, 6, 4, 2)


def fetch_interface(engine: Engine) -> Interface:
    x, y = (element(engine.program.field, name, reads=False, writes=True) for name in "xy")
    return Interface("comb_fetch", (x, y, Parameter("row", Kind.NUMBER, 8)))


class CombTable:
    """The code is run once for each range of rows, and not for each column."""

    def __init__(self, engine: Engine, pair: Coordinates) -> None:
        self._engine, self._pair = engine, pair
        self._rows: dict[int, list[int]] = {}
        self._members: dict[int, list[Term]] = {}
        self._teeth: list[int] = []

    def fetch(self, x: Address, y: Address, row: Term) -> None:
        width, is_first = max(row.ones.bit_length(), 1), not self._rows
        if terms.mask(width) not in self._rows:
            self._read(width)
        if is_first:
            self._engine.has_read_table = True
            self._teeth = [t for t in _TEETH if self._matches(t, 0) and self._matches(t, 1)][:1]
        if row.known is not None:
            members = self._row(row.known)
        else:
            index, rows = terms.resize(row, width), [self._row(r) for r in range(1 << width)]
            members = [terms.lookup(index, column) for column in zip(*rows, strict=True)]
        self._engine.store(x, members[0])
        self._engine.store(y, members[1])

    def _read(self, width: int) -> None:
        """All the rows whose numbers have so many bits."""
        run, index = Path(), terms.resize(terms.var("row", width), 8)
        outcome = self._engine.program.call(run, fetch_interface(self._engine), {"row": index}, {})
        self._engine.settle(run)
        for row in range(1 << width):
            value_of = cache(partial(_value_in_row, row))
            values = [_value_in_row(row, settled(t, value_of)) for t in outcome.outputs.values()]
            self._rows[row] = values
        if run.route:
            raise StuckError("comb_fetch branches on its row")

    def _row(self, row: int) -> list[Term]:
        if row not in self._members:
            points, bits = self._engine.points, 8 * self._engine.program.element.size
            members = [terms.const(value, bits) for value in self._rows[row]]
            for teeth in self._teeth:
                if self._matches(teeth, row):
                    log = Log.of(GENERATOR).times(_multiple(self._engine.curve, teeth, row))
                    members = points.make(self._pair, Held(log))
            self._members[row] = [terms.resize(member, bits) for member in members]
        return self._members[row]

    def _matches(self, teeth: int, row: int) -> bool:
        curve, field = self._engine.curve, self._engine.program.field
        if row >> teeth - 1:
            return False
        point = _entry(curve, teeth, row)
        x, y = map(field.element, map(_group(curve).field.number, point or (0, 0)))
        if point and self._pair.second is slope:
            y = field.add(x, field.mul(y, field.inv(x)))
        elif self._pair.second is y_plus_square:
            y = field.add(y, field.mul(x, x))
        return self._rows[row] == [x, y]


def _value_in_row(row: int, term: Term) -> int:
    value = walks.substitute(term, {"row": row})
    if value.op is not Op.CONST:
        raise StuckError("what comb_fetch gives depends on more than its row")
    return value.ones


def _spacing(curve: Curve, teeth: int) -> int:
    return -(-curve.order.bit_length() // teeth)


def _signs(teeth: int, row: int) -> list[bool]:
    return [bool(row >> tooth & 1) for tooth in range(teeth - 1)] + [True]


def _multiple(curve: Curve, teeth: int, row: int) -> int:
    signs = enumerate(_signs(teeth, row))
    return sum((1 if is_plus else -1) << tooth * _spacing(curve, teeth) for tooth, is_plus in signs)


def _entry(curve: Curve, teeth: int, row: int) -> Point:
    return _signed_sum(curve, _spacing(curve, teeth), tuple(_signs(teeth, row)))


@cache
def _signed_sum(curve: Curve, spacing: int, signs: tuple[bool, ...]) -> Point:
    if not signs:
        return None
    group, last = _group(curve), _doublings(curve)[spacing * (len(signs) - 1)]
    rest = _signed_sum(curve, spacing, signs[:-1])
    return group.add(rest, last if signs[-1] else group.negate(last))


@cache
def _doublings(curve: Curve) -> list[Point]:
    group = _group(curve)
    points = [group.generator]
    for _ in range(max((teeth - 1) * _spacing(curve, teeth) for teeth in _TEETH)):
        points.append(group.add(points[-1], points[-1]))
    return points


@cache
def _group(curve: Curve) -> Group:
    return Group(curve, field_of(curve.field))
