"""Sums in positional notation, whose coefficient at each place depends on that place's digit."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from curvesmith.verify.proofs.multiples.cases import Cases
from curvesmith.verify.proofs.multiples.engine import Engine
from curvesmith.verify.proofs.multiples.forms import UNIT, Form, Named, numeral
from curvesmith.verify.proofs.multiples.stuck import StuckError
from curvesmith.verify.solve.obligation import Obligation, Strategy, any_of, script
from curvesmith.verify.symbolic import terms

_OFFSET = 128  # makes each coefficient a byte
_NOT_POSITIONAL = "a sum has no place of its own for each digit"
_Pairs = frozenset[tuple[int, int]]


@dataclass(frozen=True)
class _Coefficient:
    place: int  # a power of two
    values: Sequence[int]  # for each value of the digit


class Places:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._digits: dict[int, list[int]] = {}  # the bits of the scalar at each place
        self._coefficients: dict[Named, _Coefficient] = {}
        self._shown: set[object] = set()

    def term(self, cases: Cases, amounts: Sequence[int]) -> Form:
        """What a sum gains, given the amount for each value of one digit."""
        if not any(amounts):
            return Form.of(0)
        place = min(amount & -amount for amount in amounts if amount)
        values = [amount // place for amount in amounts]
        is_own = self._digits.setdefault(place, cases.bits) == cases.bits
        if not is_own or max(map(abs, values)) >= _OFFSET:
            raise StuckError(_NOT_POSITIONAL)
        table = [terms.const(_OFFSET + value, 8) for value in values]
        chosen = terms.lookup(cases.index, table) if cases.bits else table[0]
        named = Named(self._engine.selector.number(chosen) - _OFFSET)
        self._coefficients[named] = _Coefficient(place, values)
        return named.form * place

    def show_apart(self, p: Form, q: Form) -> None:
        """That n divides p + q or p - q only if p is 0.

        Both are smaller than n, in units of the lowest place, which is prime to n. So they would be
        0 as integers, and that is refuted a place at a time.
        """
        columns = self._columns(p, q)
        places = sorted(columns)
        radices = [higher // place for place, higher in pairwise(places)] + [0]
        shapes = {(columns[place], radix) for place, radix in zip(places, radices, strict=False)}
        for pairs, radix in shapes - self._shown:
            self._engine.facts.discharge(_no_cancellation(pairs, radix))
        sizes = tuple(
            (place // places[0], max(abs(a) + abs(b) for a, b in columns[place]))
            for place in places
        )
        if sizes not in self._shown:
            self._engine.facts.discharge(_below(sizes, self._engine.curve.order))
        self._shown |= {*shapes, sizes}

    def _columns(self, *forms: Form) -> dict[int, _Pairs]:
        """At each place, the pairs of coefficients that the two forms can have there."""
        parts: dict[int, list[tuple[int, int, Sequence[int]]]] = {}
        for side, form in enumerate(forms):
            for monomial, factor in form.terms.items():
                bits, named = monomial
                if monomial == UNIT:
                    found = _Coefficient(factor & -factor, [1])
                elif bits or named not in self._coefficients:
                    raise StuckError(_NOT_POSITIONAL)
                else:
                    found = self._coefficients[named]
                times, rest = divmod(factor, found.place)
                if rest:
                    raise StuckError(_NOT_POSITIONAL)
                parts.setdefault(found.place, []).append((side, times, found.values))
        return {place: _pairs(each) for place, each in parts.items()}


def _pairs(parts: Sequence[tuple[int, int, Sequence[int]]]) -> _Pairs:
    """A constant has one value, which serves for every digit."""
    totals = [[0, 0] for _ in range(max(len(values) for _, _, values in parts))]
    for side, times, values in parts:
        for digit, total in enumerate(totals):
            total[side] += times * values[digit % len(values)]
    return frozenset((a, b) for a, b in totals)


def _no_cancellation(pairs: _Pairs, radix: int) -> Obligation:
    """The step of an induction from the top, where the radix is 0.

    Above this place, `rest` is what p + q or p - q has, and `own` what p has.
    """
    fails = [
        f"(and (= (+ {numeral(total)} (* {radix} rest)) 0)"
        f" (distinct (+ {numeral(a)} (* {radix} own)) 0))"
        for a, b in sorted(pairs)
        for total in (a + b, a - b)
    ]
    known = ["(declare-const rest Int)", "(declare-const own Int)"]
    known.append("(assert (=> (= rest 0) (= own 0)))")
    name = "an addition meets no equal or opposite points"
    return Obligation(name, script(known, [], any_of(fails)), Strategy.SEARCH, "\n".join(known))


def _below(sizes: Sequence[tuple[int, int]], order: int) -> Obligation:
    known = [
        f"(declare-const c{i} Int) (assert (<= {numeral(-size)} c{i} {size}))"
        for i, (_, size) in enumerate(sizes)
    ]
    total = " ".join(f"(* {place} c{i})" for i, (place, _) in enumerate(sizes))
    beyond = f"(not (< {numeral(-order)} (+ 0 0 {total}) {order}))"
    name = "the operands of an incomplete addition are small"
    return Obligation(name, script(known, [], beyond), Strategy.SEARCH, "\n".join(known))
