"""Builds one function of the word IR."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from curvesmith.generator.ir import folding
from curvesmith.generator.ir.folding import ones, possible
from curvesmith.generator.ir.primitives import Primitive
from curvesmith.generator.ir.words import (
    Affine,
    Array,
    Call,
    Cell,
    Compute,
    Continue,
    Function,
    Index,
    Intrinsic,
    Load,
    Lookup,
    Loop,
    Note,
    OnNumbers,
    Op,
    Opcode,
    Operand,
    Part,
    Return,
    Shift,
    Storage,
    Store,
    Table,
    Value,
)
from curvesmith.generator.machine import Machine

_COUNTERS = "ijkluv"
_LONGEST_ROW = 256
_COMMUTATIVE = (Opcode.XOR, Opcode.AND, Opcode.OR, Opcode.MUL)


@dataclass(eq=False)
class Carried:
    """A word that a loop hands from turn to turn. The body reads `value`, and assigns to it."""

    name: str
    value: Operand
    bits: int | None = None  # if it is not as wide as a word


class Builder:
    def __init__(
        self, machine: Machine, name: str, summary: str, method: str = "", *, helper: bool = False
    ) -> None:
        self.machine = machine
        self.word = machine.word
        self.function = Function(name, summary, method, helper)
        self._blocks: list[list[Op]] = [self.function.body]

    # Declarations

    def element(self, name: str, bits: int, *, writable: bool = False, struct: str = "fe") -> Array:
        """A parameter that points to a field element, or to another struct of words."""
        words = self.machine.words(bits)
        array = Array(name, Storage.ELEMENT, words, bits, writable=writable, struct=struct)
        self.function.arrays.append(array)
        return array

    def pointer(self, name: str, bits: int, *, writable: bool = False) -> Array:
        """A parameter that points to bare words."""
        array = Array(name, Storage.WORDS, self.machine.words(bits), bits, writable=writable)
        self.function.arrays.append(array)
        return array

    def prepared(self, name: str, shape: Array, struct: str, *, writable: bool = False) -> Array:
        """A parameter that points to a table of rows, which C sees as a struct."""
        array = replace(shape, name=name, storage=Storage.WORDS, writable=writable, struct=struct)
        self.function.arrays.append(array)
        return array

    def row(self, name: str, *, writable: bool = False) -> Array:
        """A parameter that points to as many bare words as a count says."""
        bits = _LONGEST_ROW * self.word
        array = Array(name, Storage.WORDS, _LONGEST_ROW, bits, writable=writable, is_sized=False)
        self.function.arrays.append(array)
        return array

    def scalar(self, name: str, bits: int, possible: int | None = None) -> Value:
        value = Value(bits, ones(bits) if possible is None else possible, name)
        self.function.scalars.append(value)
        return value

    def count(self, name: str) -> Affine:
        """A parameter from 1 to 255: the turns of a loop, and after that loop, an index too."""
        return Affine(((self.scalar(name, 8).name, 1),))

    def local(
        self, name: str, words: int, *, bits: int | None = None, rows: int | None = None
    ) -> Array:
        array = Array(name, Storage.LOCAL, words, bits or words * self.word, rows)
        self.function.locals.append(array)
        return array

    def constants(self, table: Table, words: int) -> Array:
        """A table of words, for `load`. Each row has so many."""
        bits = len(table.entries) * self.word
        array = Array(table.name, Storage.CONSTANT, words, bits, writable=False, table=table)
        self.function.constants.append(array)
        return array

    # Control

    def note(self, text: str, *, fence: bool = False) -> None:
        self._emit(Note((), (), text, fence))

    def loop(
        self,
        turns: Index,
        *,
        rolled: bool = False,
        carrying: Sequence[Carried] = (),
        part: Part | None = None,
    ) -> Iterator[Index]:
        """Yields one counter for a loop that is kept, or each number for one that is unrolled.

        `turns` is a number, what `count` gave, or one less than that.
        """
        count = None
        if isinstance(turns, Affine):
            [count] = (s for s in self.function.scalars if turns.terms == ((s.name, 1),))
            turns = turns.constant
            assert turns in (0, -1)
        elif (limit := 1 if rolled else self.machine.unroll_limit) is None or turns <= limit:
            yield from range(turns)
            return

        def renew() -> tuple[Value, ...]:
            widths = [(word.bits or self.word, word.name) for word in carrying]
            values = tuple(Value(bits, ones(bits), name) for bits, name in widths)
            for word, value in zip(carrying, values, strict=True):
                word.value = value
            return values

        initial = tuple(word.value for word in carrying)
        loop = Loop((), initial, _COUNTERS[len(self._blocks) - 1], turns, [], renew(), count, part)
        self._emit(loop)
        self._blocks.append(loop.body)
        yield Affine(((loop.counter, 1),))
        if carrying:
            self._emit(Continue((), tuple(word.value for word in carrying)))
        self._blocks.pop()
        loop.results = renew()

    def call(self, callee: Function, *pointers: Array | Cell) -> None:
        cells = tuple(Cell(p) if isinstance(p, Array) else p for p in pointers)
        self._emit(Call((), (), callee, cells))

    def apply(self, callee: Function, *operands: Operand) -> Value:
        """Calls a function of words alone."""
        bits = callee.returned_bits
        assert bits is not None
        result = Value(bits, ones(bits))
        self._emit(Call((result,), operands, callee, ()))
        return result

    def give(self, value: Operand) -> None:
        self._emit(Return((), (value,)))

    # Memory

    def load(self, array: Array, index: Index, row: Index | Value = 0) -> Operand:
        bits = self.word
        if isinstance(index, int):
            bits = min(bits, array.bits - index * self.word)
        if bits <= 0:
            return 0
        result = Value(self.word, ones(bits))
        operands = (row,) if isinstance(row, Value) else ()
        self._emit(Load((result,), operands, Cell(array, index, row)))
        return result

    def load_all(self, array: Array) -> list[Operand]:
        return [self.load(array, i) for i in range(array.words)]

    def store(self, array: Array, index: Index, value: Operand, row: Index = 0) -> None:
        self._emit(Store((), (value,), Cell(array, index, row)))

    def store_all(self, array: Array, words: Sequence[Operand]) -> None:
        for i, word in enumerate(words):
            self.store(array, i, word)

    def add_to(self, array: Array, index: Index, value: Operand) -> None:
        if value != 0:
            self.store(array, index, self.xor(self.load(array, index), value))

    def lookup(self, table: Table, index: Operand) -> Operand:
        if isinstance(index, int):
            return table.entries[index]
        reach = 0
        for position, entry in enumerate(table.entries):
            if position & ~index.possible == 0:
                reach |= entry
        result = Value(table.bits, reach)
        self._emit(Lookup((result,), (index,), table))
        return result

    # Arithmetic

    def xor(self, first: Operand, *rest: Operand) -> Operand:
        for operand in rest:
            first = self._compute(Opcode.XOR, first, operand)
        return first

    def and_(self, a: Operand, b: Operand) -> Operand:
        return self._compute(Opcode.AND, a, b)

    def or_(self, a: Operand, b: Operand) -> Operand:
        return self._compute(Opcode.OR, a, b)

    def add(self, a: Operand, b: Operand, bits: int) -> Operand:
        """One of them has that many bits, and the other no more."""
        return self._compute(Opcode.ADD, a, b, bits)

    def sub(self, a: Operand, b: Operand, bits: int | None = None) -> Operand:
        return self._compute(Opcode.SUB, a, b, bits)

    def shl(self, a: Operand, amount: int) -> Operand:
        return self._compute(Opcode.SHL, a, amount)

    def shr(self, a: Operand, amount: int) -> Operand:
        return self._compute(Opcode.SHR, a, amount)

    def shift_by(self, a: Operand, amount: Operand, *, left: bool) -> tuple[Operand, Operand]:
        """By less than a word. Gives what stays in the word, and what it hands to its neighbour."""
        if isinstance(amount, int):
            stay, leave = (self.shl, self.shr) if left else (self.shr, self.shl)
            return stay(a, amount), leave(a, self.word - amount)
        by, out = (Opcode.SHL_BY, Opcode.SHL_OUT) if left else (Opcode.SHR_BY, Opcode.SHR_OUT)
        return self._compute(by, a, amount, self.word), self._compute(out, a, amount, self.word)

    def top_bit(self, a: Operand) -> Operand:
        """The index of the top set bit, and 0 for 0, as a byte."""
        if self.machine.has(Primitive.TOP_BIT):
            return self.resize(self.intrinsic(Primitive.TOP_BIT, a)[0], 8)
        return self._compute(Opcode.TOP_BIT, a, 0, 8)

    def above(self, a: Operand, b: Operand) -> Operand:
        """1 if a > b, and otherwise 0, as a byte. A compiler may branch on it."""
        return self._compute(Opcode.ABOVE, a, b, 8)

    def swap_halves(self, a: Operand) -> Operand:
        return self._compute(Opcode.SWAP, a, 0)

    def split(self, a: Operand, bits: int) -> tuple[Operand, Operand]:
        """Its lowest bits, and the others where they are. Only the first takes a mask."""
        low = self.and_(a, ones(bits))
        high = self.xor(a, low)
        if isinstance(high, Value):
            high.possible &= ~ones(bits)
        return low, high

    def field_of(self, a: Operand, start: int, width: int) -> Operand:
        return self.and_(self.shr(a, start), ones(width))

    def mask_of(self, bit: Operand) -> Operand:
        """All ones for 1, and zero for 0."""
        return self._compute(Opcode.NEG, bit, 0)

    def mul(self, a: Operand, b: Operand, bits: int | None = None) -> Operand:
        return self._compute(Opcode.MUL, a, b, bits or 2 * self._width(a, b))

    def resize(self, a: Operand, bits: int) -> Operand:
        return self._compute(Opcode.RESIZE, a, 0, bits)

    def funnel(self, high: Operand, low: Operand, amount: int) -> Operand:
        """`high` shifted left, with the top bits of `low` coming in."""
        return self.or_(self.shl(high, amount), self.shr(low, self.word - amount))

    def shift(self, words: Sequence[Operand], amount: int) -> list[Operand]:
        """A number of n words, shifted left by less than a word, as n + 1 words."""
        if amount == 0:
            return [*words, 0]
        pairs = list(zip([*words, 0], [0, *words], strict=True))
        if self.machine.carry_chain is None:
            return [self.funnel(high, low, amount) for high, low in pairs]
        results: list[Operand] = []
        for high, low in pairs:
            reach = possible(high) << amount | possible(low) >> self.word - amount
            reach &= ones(self.word)
            results.append(Value(self.word, reach) if reach else 0)
        self._emit(Shift(tuple(results), tuple(words), amount))
        return results

    def arithmetic(
        self, kind: type[OnNumbers], numbers: Sequence[tuple[Sequence[Operand], int]], limit: int
    ) -> tuple[Operand, ...]:
        """Each number is its words and its greatest value. `limit` is that of the result."""
        reach = ones(limit.bit_length())
        shifts = range(0, limit.bit_length(), self.word)
        results = tuple(Value(self.word, reach >> shift & ones(self.word)) for shift in shifts)
        operands = tuple(word for words, _ in numbers for word in words)
        lengths = tuple(len(words) for words, _ in numbers)
        self._emit(kind(results, operands, lengths, tuple(most for _, most in numbers)))
        return results

    def intrinsic(self, primitive: Primitive, *operands: Operand) -> tuple[Operand, ...]:
        """For a primitive that the machine has."""
        if not any(isinstance(operand, Value) for operand in operands):
            return primitive.evaluate(self.word, *map(possible, operands))
        reaches = primitive.possible(self.word, *map(possible, operands))
        results = tuple(Value(self.word, reach) if reach else 0 for reach in reaches)
        if any(results):
            self._emit(Intrinsic(results, operands, primitive))
        return results

    # What the algorithm knows of a value

    def named(self, operand: Operand, name: str) -> Operand:
        if isinstance(operand, Value) and not operand.name:
            operand.name = name
        return operand

    def bounded(self, words: Sequence[Operand], bits: int) -> list[Operand]:
        """The words of a number that the mathematics keeps below 2^bits."""
        *full, top = words[: self.machine.words(bits)]
        if isinstance(top, Value):
            top.possible &= ones(bits - len(full) * self.word)
        return [*full, top if possible(top) else 0]

    def _compute(self, opcode: Opcode, a: Operand, b: Operand, bits: int | None = None) -> Operand:
        if opcode in _COMMUTATIVE and isinstance(a, int) and isinstance(b, Value):
            a, b = b, a
        bits = bits or self._width(a, b)
        known = folding.simplify(opcode, a, b, bits)
        if known is not None:
            return known
        result = Value(bits, folding.possible_result(opcode, a, b, bits))
        self._emit(Compute((result,), (a, b), opcode))
        return result

    def _width(self, a: Operand, b: Operand) -> int:
        if isinstance(a, Value):
            assert isinstance(b, int) or a.bits == b.bits, "operands differ in width"
            return a.bits
        return b.bits if isinstance(b, Value) else self.word

    def _emit(self, op: Op) -> None:
        self._blocks[-1].append(op)
