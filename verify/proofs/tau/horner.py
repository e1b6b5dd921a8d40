"""The stand-ins by which the engine for multiples follows a loop over regular digits.

The invariant is that the sum so far is a remainder of the recoding, whose norm is bounded.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from curvesmith.verify.interface import Interface, Kind, Parameter
from curvesmith.verify.proofs.group import PointFormula
from curvesmith.verify.proofs.multiples.engine import Engine
from curvesmith.verify.proofs.multiples.forms import Form, Named
from curvesmith.verify.proofs.multiples.holdings import Held
from curvesmith.verify.proofs.multiples.logs import Log, eigenvalue
from curvesmith.verify.proofs.multiples.wholes import expanded, identities
from curvesmith.verify.proofs.points import adds_any_finite_points
from curvesmith.verify.proofs.tau import lemmas
from curvesmith.verify.proofs.tau.shape import Shape
from curvesmith.verify.readers.c.machine import Summary
from curvesmith.verify.symbolic import terms
from curvesmith.verify.symbolic.memory import Address
from curvesmith.verify.symbolic.terms import Term

_Pair = tuple[Form, Form]
_OFFSET = 128  # makes each part of a digit a byte


@dataclass(frozen=True)
class _Turn:
    total: _Pair  # by the remainder above, and the digit
    remainder: _Pair  # the same, by name
    radius: Fraction


class Horner:
    def __init__(self, engine: Engine, shape: Shape, formulas: Mapping[str, PointFormula]) -> None:
        self._engine, self._shape, self._formulas = engine, shape, formulas
        self._turns: dict[tuple[_Pair, _Pair], _Turn] = {}  # by the two numbers that they add
        self._remainders: set[Named] = set()

    def stand_ins(self) -> Iterator[tuple[str, Summary]]:
        engine = self._engine
        digits = Parameter("digits", Kind.BYTES, 8 * self._shape.length, False, True)
        k = Parameter("k", Kind.BYTES, 8 * engine.curve.scalar_bytes)
        yield "tau_recode", engine.stand_in(Interface("tau_recode", (digits, k)), self._recode)
        laws = {
            "point_sum_distinct": self._distinct,
            "point_add_distinct": (
                self._finite if adds_any_finite_points(engine.program) else self._distinct
            ),
            "point_add_complete": self._any,
        }
        for name, law in laws.items():
            formula = self._formulas[name]
            yield name, engine.stand_in(formula.interface, partial(self._add, formula, law))

    def _recode(self, stored: Address, k: Address) -> None:
        engine, facts, digits = self._engine, self._engine.facts, self._shape.digits
        order, scalar = engine.curve.order, engine.scalar_at(k)
        facts.show("a scalar is below n", facts.between(0, scalar, order - 1))
        codes = [facts.bits("digit", digits.shift) for _ in range(self._shape.length)]
        for i, code in enumerate(codes):
            (stored + i).store(terms.resize(code, 8))

        radii, remainder = digits.radii(order, len(codes)), self._value(codes[-1])
        for i in reversed(range(len(codes) - 1)):
            even, digit = self._shifted(remainder), self._value(codes[i])
            total = even[0] + digit[0], even[1] + digit[1]
            r0, r1 = map(self._named if i else facts.whole, total)
            remainder = r0, r1
            self._turns[even, digit] = _Turn(total, remainder, radii[i])
        root = eigenvalue(engine.curve)
        facts.assume(facts.divides(remainder[0] + remainder[1] * root - scalar))

        short = [turn.radius for turn in self._turns.values() if self._is_short(turn)]
        for obligation in (
            *lemmas.of_norms(digits.ring, digits.shift),
            lemmas.of_multiples(digits.ring, order, root),
            lemmas.of_operands(digits, short, order),
        ):
            facts.discharge(obligation)

    def _named(self, definition: Form) -> Form:
        self._remainders.add(named := Named(definition))
        return named.form

    def _add(
        self, formula: PointFormula, law: Callable[[Held, Held], Held], *places: Address
    ) -> None:
        """The operands are the last two, and the sum goes to the first."""
        engine, (p, q), (shape,) = self._engine, places[-2:], formula.gives.values()
        total = law(engine.take(formula.takes["p"], p), engine.take(formula.takes["q"], q))
        engine.give(shape, total, places[0])

    def _finite(self, p: Held, q: Held) -> Held:
        """For a formula that is right for equal and opposite points too."""
        turn = self._turn(p, q)
        if turn and not self._is_short(turn) and p.is_finite and q.is_finite:
            return self._any(p, q)
        return self._distinct(p, q)

    def _distinct(self, p: Held, q: Held) -> Held:
        """The sum is a remainder, and the difference is that less twice its digit. Both are odd."""
        turn = self._turn(p, q)
        if turn and self._is_short(turn) and p.is_finite and q.is_finite:
            return Held(self._by_name(p.log + q.log, turn), is_finite=True)
        return self._engine.distinct_sum(p, q)

    def _any(self, p: Held, q: Held) -> Held:
        turn = self._turn(p, q)
        return Held(self._by_name(p.log + q.log, turn) if turn else p.log + q.log)

    def _turn(self, p: Held, q: Held) -> _Turn | None:
        if self._turns and len(p.log.bases) == 1 and q.log.bases == p.log.bases:
            return self._turns.get((self._parts(p.log), self._parts(q.log)))
        return None

    def _by_name(self, total: Log, turn: _Turn) -> Log:
        axes = [(total.bases[0], power) for power in (0, 1)]
        pairs = {total[axis]: due for axis, due in zip(axes, turn.total, strict=True)}
        self._engine.facts.discharge(identities(pairs, self._remainders))
        return Log(dict(zip(axes, turn.remainder, strict=True)))

    def _is_short(self, turn: _Turn) -> bool:
        return (turn.radius + 2 * self._shape.digits.radius) ** 2 < self._engine.curve.order

    def _parts(self, log: Log) -> _Pair:
        r0, r1 = (expanded(log[log.bases[0], power], self._remainders) for power in (0, 1))
        return r0, r1

    def _shifted(self, number: _Pair) -> _Pair:
        digits = self._shape.digits
        (a, c), (b, d) = (digits.ring.times_tau(r, digits.shift) for r in ((1, 0), (0, 1)))
        return number[0] * a + number[1] * b, number[0] * c + number[1] * d

    def _value(self, code: Term) -> _Pair:
        parts = zip(*self._shape.digits.values, strict=True)
        tables = ([terms.const(_OFFSET + value, 8) for value in part] for part in parts)
        r0, r1 = (self._engine.selector.number(terms.lookup(code, t)) - _OFFSET for t in tables)
        return r0, r1
