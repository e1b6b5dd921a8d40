"""The stand-ins by which the engine for multiples follows halves into buckets, and their sum.

From the first halving to the conversion of the result, logarithms count in a unit: the base divided
by so high a power of two that they stay integers.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from math import gcd

from curvesmith.verify.interface import Interface
from curvesmith.verify.proofs.group import PointFormula
from curvesmith.verify.proofs.halving.places import Places
from curvesmith.verify.proofs.multiples.engine import Engine
from curvesmith.verify.proofs.multiples.forms import Form
from curvesmith.verify.proofs.multiples.holdings import Held
from curvesmith.verify.proofs.multiples.laws import take_xy
from curvesmith.verify.proofs.multiples.logs import Log
from curvesmith.verify.proofs.multiples.stuck import StuckError
from curvesmith.verify.proofs.order import POWER_OF_TWO
from curvesmith.verify.readers.c.machine import Summary
from curvesmith.verify.readers.c.unit import Function
from curvesmith.verify.symbolic import terms
from curvesmith.verify.symbolic.memory import Address, Cell, Window
from curvesmith.verify.symbolic.terms import Term

_UNIT = "the unit of halving"
_AXIS = _UNIT, 0
_FINITE = "a point is finite where it must be"


class Buckets:
    def __init__(
        self,
        engine: Engine,
        formulas: Mapping[str, PointFormula],
        interfaces: Mapping[str, Interface],
    ) -> None:
        self._engine, self._formulas, self._interfaces = engine, formulas, interfaces
        takes = formulas["point_add_mixed_masked"].takes
        self._whole, self._pair = takes["p"], takes["q"]
        self._places, self._depth = Places(engine), 2 * engine.curve.order.bit_length()
        self._base: Log | None = None  # 2^depth units
        self._roots: dict[Term, Log] = {}  # of z^2 + z = a + the x of each point

    def stand_ins(self) -> Iterator[tuple[str, Summary]]:
        engine, program = self._engine, self._engine.program
        for name, interface in self._interfaces.items():
            if match := POWER_OF_TWO.fullmatch(name):
                yield name, engine.stand_in(interface, partial(self._shift, int(match[1])))
        for name, action in ("point_halve_xy", self._start), ("point_halve", self._halve):
            yield name, engine.stand_in(self._interfaces[name], action)
        for name in ("point_add_masked", "point_add_mixed_masked"):
            formula = self._formulas[name]
            yield name, engine.stand_in(formula.interface, partial(self._add, formula))
        yield "point_to_xy", engine.stand_in(self._formulas["point_to_xy"].interface, self._to_xy)
        for name in ("bucket_start", "bucket_add"):
            if (function := program.unit.functions.get(program.symbol(name))) and function.body:
                yield name, partial(self._for_each_digit, function)

    def _shift(self, exponent: int, out: Address, k: Address) -> None:
        """n is odd, so the factor has an inverse, and keeps k from 0."""
        engine, n = self._engine, self._engine.curve.order
        scalar = engine.unit_at(k)
        stored, product = engine.new_scalar(engine.origins[engine.scalar_term(k)])
        engine.facts.assume(engine.facts.between(1, product, n - 1))
        engine.facts.assume(engine.facts.divides(product * pow(2, -exponent, n) - scalar))
        out.store(stored)

    def _start(self, p: Address, s: Address, x: Address, y: Address) -> None:
        base = take_xy(self._engine, x, y).log
        if _UNIT in base.bases or self._base not in (None, base):
            raise StuckError("halving starts from two points")
        self._base = base
        self._give_half(1 << self._depth, p, s)

    def _halve(self, p: Address, s: Address) -> None:
        engine = self._engine
        log, (root,) = engine.take(self._pair, p).log, engine.load(s)
        if self._roots.get(root) not in (log, -log):
            raise StuckError("a point is halved with the root of another")
        self._give_half(self._known(log), p, s)

    def _give_half(self, units: int, p: Address, s: Address) -> None:
        engine = self._engine
        if units % 2:
            raise StuckError("a point is halved more often than any scalar needs")
        half, root = Log.of(_UNIT).times(units // 2), engine.points.element()
        held, one = Held(half, is_finite=True), terms.const(1, engine.program.field.bits)
        engine.give(self._pair, held, p)
        engine.points.declare(self._whole, [*engine.load(p, 2), one], held)
        engine.store(s, root)
        self._roots[root] = half

    def _add(self, formula: PointFormula, first: Address, second: Address) -> None:
        engine = self._engine
        p, q = engine.take(self._whole, first), engine.take(formula.takes["q"], second)
        if formula.takes["q"] is self._pair:
            engine.finite(q, _FINITE)
        self._places.show_apart(self._units(p.log), self._units(q.log))
        engine.give(self._whole, Held(p.log + q.log), first)

    def _to_xy(self, x: Address, y: Address, p: Address) -> None:
        engine, n = self._engine, self._engine.curve.order
        point = engine.take(self._whole, p)
        if point.log.bases == [_UNIT] and self._base:
            units = self._units(point.log)
            twos = gcd(1 << self._depth, *units.terms.values())
            odd = Form({monomial: factor // twos for monomial, factor in units.terms.items()})
            if not self._base.is_known:
                raise StuckError("a product is multiplied again")
            # The other factor is a power of two, which brings no point to infinity.
            engine.finite(Held(self._base.times(odd)), _FINITE)
            point = Held(self._base.times(odd * (twos * pow(2, -self._depth, n) % n)), True)
        engine.give(engine.points.plain, engine.finite(point, _FINITE), x, y)

    def _for_each_digit(self, function: Function, arguments: Sequence[Address | Term]) -> None:
        """Runs it for each value of the digit. Each bucket gains a term for what it gained then."""
        engine, size = self._engine, 3 * self._engine.program.element.size
        match arguments:
            case [Address() as start, Address() as p, Term() as digit] if (
                start.region is not p.region
            ):
                buckets, entry = (Window(a, len(a.region.cells) - a.offset) for a in (start, p))
            case _:
                raise StuckError(f"{function.name} is not given buckets, a point and a digit")
        places = range(0, len(buckets.cells), size)
        # A point that was never written is a spare, and counts as unwritten afterwards too.
        spares = [at for at in places if buckets.read(at, size) == [None] * size]
        slots = [Address(buckets, (at,)) for at in places if at not in spares]
        before = [engine.take(self._whole, slot).log for slot in slots]
        saved, kept = _contents(buckets), _contents(entry)
        cases, gains = engine.selector.tabulate([digit]), {}
        others = {name: call for name, call in engine.calls.items() if name != function.name}
        machine = engine.program.machine(engine.run, others)
        for (value,) in dict.fromkeys(cases.rows):
            machine.enter(function, [buckets, entry, terms.const(value, digit.width)])
            if _contents(entry) != kept:
                raise StuckError(f"{function.name} changes its point")
            gains[value] = [
                self._known(engine.take(self._whole, slot).log - old)
                for slot, old in zip(slots, before, strict=True)
            ]
            buckets.write(0, saved)
        for j, (slot, old) in enumerate(zip(slots, before, strict=True)):
            term = self._places.term(cases, [gains[value][j] for (value,) in cases.rows])
            engine.give(self._whole, Held(old + Log({_AXIS: term})), slot)

    def _units(self, log: Log) -> Form:
        if log.parts.keys() - {_AXIS}:
            raise StuckError("a point among the buckets is no sum of halves")
        return log[_AXIS]

    def _known(self, log: Log) -> int:
        if (units := self._units(log).known) is None:
            raise StuckError("a half, or what a bucket gains, depends on the scalar")
        return units


def _contents(window: Window) -> list[Cell]:
    """Its own cells stay empty, and so may those of the region that it looks into."""
    return window.read(0, len(window.cells))
