"""The word IR on 128-bit vectors, each of two 64-bit halves.

A vector kernel is a function whose word has 128 bits. Loads, stores, XOR, AND and masks are those
of the word IR. An element's last vector is a lone half if the element has an odd number of them.

Where a register has two lanes of 128 bits, each operation does the same in both. Loads and stores
use the low lane, and a constant is in both.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

from curvesmith.generator.ir.builder import Builder
from curvesmith.generator.ir.folding import ones, possible
from curvesmith.generator.ir.words import Cell, Note, Op, Operand, Value
from curvesmith.generator.machine import Machine

VECTOR, HALF, QUARTER = 128, 64, 32
LOW, HIGH = 0, 1


@dataclass(eq=False, slots=True)
class HalfProduct(Op):
    """The carry-less product of one half of each operand."""

    halves: tuple[int, int]


@dataclass(eq=False, slots=True)
class Join(Op):
    """One half of the first operand, below one half of the second."""

    halves: tuple[int, int]


@dataclass(eq=False, slots=True)
class ShiftHalves(Op):
    """Shifts each half on its own: left, or right if the amount is negative."""

    amount: int


@dataclass(eq=False, slots=True)
class Pack(Op):
    """One lane of the first operand, below one lane of the second."""

    lanes: tuple[int, int]


@dataclass(eq=False, slots=True)
class HighLane(Op):
    """Brings it down to the low one."""


@dataclass(eq=False, slots=True)
class Signs(Op):
    """Fills each quarter with its top bit."""


@dataclass(eq=False, slots=True)
class Spread(Op):
    """Fills a vector with one of its quarters."""

    quarter: int


@dataclass(eq=False, slots=True)
class Fill(Op):
    """Puts a byte that is an argument into each quarter."""


@dataclass(eq=False, slots=True)
class Entry(Op):
    """In a loop: a constant of its own for each turn, and in that for each lane."""

    turns: Sequence[tuple[int, ...]]


class Half(NamedTuple):
    vector: Operand
    which: int

    @property
    def possible(self) -> int:
        return possible(self.vector) >> self.which * HALF & ones(HALF)


NOTHING = Half(0, LOW)


def of_vectors(machine: Machine) -> Machine:
    """The machine as a vector kernel sees it."""
    return replace(machine, word=VECTOR, unroll_limit=None)


def is_lone_half(cell: Cell) -> bool:
    assert isinstance(cell.index, int)
    return cell.array.bits - cell.index * VECTOR <= HALF


class VectorBuilder(Builder):
    """Tracks known zeros in each half, and computes no product or move twice."""

    def __init__(self, machine: Machine, name: str, summary: str) -> None:
        super().__init__(of_vectors(machine), name, summary)
        self.function.word = VECTOR
        self._known: dict[object, Value] = {}
        self._sums: dict[Half, frozenset[Half]] = {}

    def add_vectors(self, a: Operand, b: Operand) -> Operand:
        """XOR, which remembers the terms of each half: equal sums then share their products."""
        total = self.xor(a, b)
        for which in (LOW, HIGH):
            terms = self._terms(Half(a, which)) ^ self._terms(Half(b, which))
            self._sums[Half(total, which)] = terms
        return total

    def product(self, a: Half, b: Half) -> Operand:
        if not (a.possible and b.possible):
            return 0
        reach = ones(a.possible.bit_length() + b.possible.bit_length() - 1)
        op = HalfProduct((), (a.vector, b.vector), (a.which, b.which))
        return self._once(frozenset((self._terms(a), self._terms(b))), op, reach)

    def join(self, low: Half, high: Half) -> Operand:
        reach = low.possible | high.possible << HALF
        for vector in (low.vector, high.vector):
            places = (Half(vector, LOW), low), (Half(vector, HIGH), high)
            if all(has == wants or not (has.possible or wants.possible) for has, wants in places):
                return vector
        if not reach:
            return 0
        low, high = (half if half.possible else NOTHING for half in (low, high))
        op = Join((), (low.vector, high.vector), (low.which, high.which))
        return self._once((low, high), op, reach)

    def shift_halves(self, a: Operand, amount: int) -> Operand:
        if amount == 0:
            return a
        low, high = (
            Half(a, which).possible << HALF + amount >> HALF & ones(HALF) for which in (LOW, HIGH)
        )
        reach = low | high << HALF
        return self._once((a, amount), ShiftHalves((), (a,), amount), reach) if reach else 0

    def pack(self, a: Operand, b: Operand, lanes: tuple[int, int]) -> Operand:
        if a is b and lanes == (LOW, HIGH):
            return a
        return self._once((a, b, lanes), Pack((), (a, b), lanes), possible(a) | possible(b))

    def high_lane(self, a: Operand) -> Operand:
        return self._once((HighLane, a), HighLane((), (a,)), possible(a))

    def signs(self, a: Operand) -> Operand:
        return self._once((Signs, a), Signs((), (a,)), ones(VECTOR))

    def spread(self, a: Operand, quarter: int) -> Operand:
        return self._once((Spread, a, quarter), Spread((), (a,), quarter), ones(VECTOR))

    def fill(self, argument: Value) -> Operand:
        reach = sum(argument.possible << low for low in range(0, VECTOR, QUARTER))
        return self._once((Fill, argument), Fill((), (argument,)), reach)

    def entry(self, turns: Sequence[tuple[int, ...]]) -> Operand:
        return self._once(object(), Entry((), (), turns), ones(VECTOR))

    @contextmanager
    def without_notes(self) -> Iterator[None]:
        body = self.function.body
        start = len(body)
        yield
        body[start:] = [op for op in body[start:] if not isinstance(op, Note)]

    def _terms(self, half: Half) -> frozenset[Half]:
        return self._sums.get(half, frozenset([half] if half.possible else []))

    def _once(self, key: object, op: Op, reach: int) -> Value:
        if key not in self._known:
            self._known[key] = result = Value(VECTOR, reach)
            op.results = (result,)
            self._emit(op)
        return self._known[key]
