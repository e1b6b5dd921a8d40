"""Arithmetic modulo p, and the arrays of numbers that the kernels work on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from curvesmith.generator.algorithms.oef import reduction
from curvesmith.generator.ir.builder import Builder
from curvesmith.generator.ir.native_numbers import numbers_for
from curvesmith.generator.ir.numbers import ZERO, Number, Numbers
from curvesmith.generator.ir.words import Array, Cell, Index
from curvesmith.generator.machine import Machine
from curvesmith.model import ExtensionField

_BATCH_BITS = 64


class Loops(Enum):
    """Which loops over coefficients are kept, rather than written out."""

    NONE = auto()
    OUTER = auto()
    ALL = auto()


@dataclass(frozen=True)
class Style:
    """What the kernels of one design have in common."""

    field: ExtensionField
    machine: Machine
    folds: bool  # if not, it reduces by division steps alone
    loops: Loops

    def reduction_cost(self, limit: int) -> int:
        return reduction.plan(self.machine, self.field.prime, limit, folds=self.folds).cost

    def can_hold(self, limit: int) -> bool:
        widest = self.machine.widest_number
        return widest is None or limit >> widest == 0


@dataclass(frozen=True)
class Vector:
    """Numbers of one size, side by side in an array."""

    numbers: Numbers
    array: Array
    count: int
    limit: int
    start: int = 0  # in words

    @property
    def stride(self) -> int:
        return self.numbers.length(self.limit)

    @property
    def pointer(self) -> Cell:
        return Cell(self.array, self.start)

    def __getitem__(self, i: Index) -> Number:
        return self.load(i, self.limit)

    def __setitem__(self, i: Index, value: Number) -> None:
        assert value.limit <= self.limit
        self.numbers.store(self.array, i * self.stride + self.start, value, self.stride)

    def load(self, i: Index, limit: int) -> Number:
        """Where more is known of this number than of the others."""
        return self.numbers.load(self.array, i * self.stride + self.start, limit)

    def load_all(self) -> list[Number]:
        return [self.numbers.named(self[i], f"{self.array.name}{i}") for i in range(self.count)]

    def part(self, first: int, count: int) -> "Vector":
        return replace(self, count=count, start=self.start + first * self.stride)


class Sum:
    """A running sum of products. A long one takes them in batches that fit 64 bits."""

    def __init__(self, numbers: Numbers) -> None:
        self._numbers = numbers
        self._batch = self._rest = ZERO

    def add(self, a: Number, b: Number) -> None:
        numbers, most = self._numbers, a.limit * b.limit
        has_batches = numbers.code.machine.carry_chain is None and 2 * most >> _BATCH_BITS == 0
        if has_batches and self._batch.limit + most >> _BATCH_BITS:
            self._batch, self._rest = ZERO, numbers.named(self.value(), "total")
        total = numbers.multiply_add(self._batch, a, b)
        self._batch = numbers.named(total, "sum") if self._batch.limit else total

    def scale(self, factor: int) -> None:
        if factor != 1:
            scaled = self._numbers.times(self._numbers.named(self.value(), "sum"), factor)
            self._batch, self._rest = self._numbers.named(scaled, "sum"), ZERO

    def value(self) -> Number:
        return self._numbers.add(self._rest, self._batch)


class Subfield:
    """Builds one function."""

    def __init__(
        self, style: Style, name: str, summary: str, method: str = "", *, helper: bool = False
    ) -> None:
        self.style = style
        self.code = Builder(style.machine, name, summary, method, helper=helper)
        self.numbers = numbers_for(self.code)
        self.function = self.code.function
        self.p, self.m, self.w = style.field.prime, style.field.degree, style.field.w
        self.is_straight = style.loops is Loops.NONE

    def element(self, name: str, *, writable: bool = False) -> Vector:
        array = self.code.element(name, self._bits(self.m, self.p - 1), writable=writable)
        return Vector(self.numbers, array, self.m, self.p - 1)

    def pointer(self, name: str, count: int, limit: int, *, writable: bool = False) -> Vector:
        array = self.code.pointer(name, self._bits(count, limit), writable=writable)
        return Vector(self.numbers, array, count, limit)

    def local(self, name: str, count: int, limit: int) -> Vector:
        array = self.code.local(name, count * self.numbers.length(limit))
        return Vector(self.numbers, array, count, limit)

    def each(self, turns: int) -> Iterator[Index]:
        """An outer loop."""
        return iter(range(turns)) if self.is_straight else self.code.loop(turns, rolled=True)

    def dot(
        self, turns: int, factors: Callable[[Index], tuple[Number, Number]], most: int
    ) -> Number:
        """The sum of the products of pairs of numbers, none of which is above `most`."""

        def add_term(total: Number, i: Index) -> Number:
            return self.numbers.named(self.numbers.multiply_add(total, *factors(i)), "sum")

        if self.style.loops is Loops.ALL:
            return self.numbers.sum_up(turns, most**2, add_term)
        total = Sum(self.numbers)
        for i in range(turns):
            total.add(*factors(i))
        return total.value()

    def add(self, a: Number, b: Number) -> Number:
        numbers, has_guard_bits = self.numbers, self.style.machine.widest_number is not None
        if numbers.length(2 * self.p) > numbers.length(self.p) and not has_guard_bits:
            return self.subtract(a, self.complement(b))  # which spares a word for the carry
        return numbers.reduce_once(numbers.add(a, b), self.p)

    def subtract(self, a: Number, b: Number) -> Number:
        return self.numbers.subtract_modulo(a, b, self.p)

    def complement(self, a: Number) -> Number:
        """p - a, which is -a, but is not below p."""
        return self.numbers.subtract(self.numbers.constant(self.p), a)

    def times(self, a: Number, factor: int, plus: Number = ZERO) -> Number:
        """plus + a * factor, not reduced. A factor just below p counts as a small negative one."""
        if (self.p - factor).bit_length() < factor.bit_length() // 2:
            a, factor = self.complement(a), self.p - factor
        return self.numbers.times(a, factor, plus)

    def reduce(self, a: Number) -> Number:
        numbers, style = self.numbers, self.style
        for step in reduction.plan(style.machine, self.p, a.limit, folds=style.folds).steps:
            if isinstance(step, reduction.Divide):
                a = numbers.reduce_once(a, self.p << step.shift)
                continue
            a, parts = numbers.named(a, "t"), {}
            for cut in reversed(step.cuts):
                a, parts[cut] = numbers.split(a, cut)
            for cut in step.cuts:
                a = numbers.times(parts[cut], pow(2, cut, self.p), a)
        assert a.limit < self.p
        return a

    def _bits(self, count: int, limit: int) -> int:
        return count * self.numbers.length(limit) * self.code.word
