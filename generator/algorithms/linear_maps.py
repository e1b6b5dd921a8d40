"""Any GF(2)-linear map of a field element, from a table of its columns.

Column k is the image of x^k. The operand is cut into digits, and the image is the sum of one row
of constants for each. A digit of one bit masks its row, so no address depends on it.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from curvesmith.algebra import gf2
from curvesmith.generator.ir.builder import Builder, Carried
from curvesmith.generator.ir.folding import ones
from curvesmith.generator.ir.words import Array, Function, Index, Operand, Table, Value
from curvesmith.generator.machine import Machine
from curvesmith.model import BinaryField

MASKED = 1  # the only width of a digit that is safe where constants are cached
_DIGITS_A_TURN = 4


def squaring_columns(field: BinaryField, times: int) -> list[int]:
    """Of a -> a^(2^times)."""
    step, columns = gf2.reduce(0b10, field.polynomial), [1]
    for _ in range(times):
        step = gf2.reduce(gf2.square(step), field.polynomial)
    while len(columns) < field.degree:
        columns.append(gf2.multiply(columns[-1], step, field.polynomial))
    return columns


def kernel(
    machine: Machine, name: str, summary: str, columns: Sequence[int], digit: int
) -> Function:
    """`name(r, a)`, for a map from the field to itself."""
    code = Builder(machine, name, summary, f"{describe(digit)}.")
    r, a = code.element("r", len(columns), writable=True), code.element("a", len(columns))
    code.store_all(r, image(code, a, columns, r.bits, digit))
    return code.function


def describe(digit: int) -> str:
    if digit == MASKED:
        return "The map is linear, so each bit of a adds a row of a table, under a mask"
    return f"The map is linear, so each digit of a, of up to {digit} bits, adds a row of a table"


def table_bytes(machine: Machine, inputs: int, outputs: int, digit: int) -> int:
    """For a map between so many bits."""
    words = sum(_stride(machine, strip, digit) for strip in _strips(machine, outputs))
    return _Shape(machine.word, digit).rows(inputs) * words * machine.word // 8


def image(code: Builder, a: Array, columns: Sequence[int], bits: int, digit: int) -> list[Operand]:
    """The words of the image of a, which has a column of so many `bits` for each of its own."""
    shape, strips = _Shape(code.word, digit), _strips(code.machine, bits)
    rows, words = list(shape.tabulate(columns)), []
    for number, strip in enumerate(strips):
        stride = _stride(code.machine, strip, digit)
        padding = [0] * (stride - len(strip))
        entries = [
            entry
            for row in rows
            for entry in (*(row >> j * code.word & ones(code.word) for j in strip), *padding)
        ]
        meaning = f"Words {strip[0]}..{strip[-1]} of the image of each value of each digit."
        name = f"{code.function.name}_rows{number if len(strips) > 1 else ''}"
        table = code.constants(Table(name, meaning, code.word, tuple(entries)), stride)
        words += _Sum(code, shape, table, strip).of(a)
    return code.bounded(words, bits)


def _strips(machine: Machine, bits: int) -> list[range]:
    """The words of the image, in as few parts as fit the registers beside a word of a row."""
    words = machine.words(bits)
    count = -(-words // max(machine.held_words - (machine.word == 8), 1))
    return [range(words * i // count, words * (i + 1) // count) for i in range(count)]


def _stride(machine: Machine, strip: range, digit: int) -> int:
    """Without a multiplier, finding a row takes a shift."""
    if machine.may_multiply or digit == MASKED:
        return len(strip)
    return 1 << (len(strip) - 1).bit_length()


@dataclass(frozen=True)
class _Shape:
    """No digit spans two words."""

    word: int
    digit: int

    def digits(self, bits: int) -> Iterator[tuple[int, int]]:
        """The start and the width of each."""
        for low in range(0, bits, self.word):
            end = min(low + self.word, bits)
            yield from ((at, min(self.digit, end - at)) for at in range(low, end, self.digit))

    def rows(self, bits: int) -> int:
        return bits if self.digit == MASKED else sum(1 << width for _, width in self.digits(bits))

    def tabulate(self, columns: Sequence[int]) -> Iterator[int]:
        for start, width in self.digits(len(columns)):
            rows = [0]
            for column in columns[start : start + width]:
                rows += [row ^ column for row in rows]
            yield from rows[self.digit == MASKED :]


class _Sum:
    """One strip of the image. On a cramped machine it lies in memory, and takes rows in groups."""

    def __init__(self, code: Builder, shape: _Shape, table: Array, strip: range) -> None:
        self._code, self._shape, self._table, self._length = code, shape, table, len(strip)
        self._memory: Array | None = None
        self._held = [Carried(f"sum{j}", 0) for j in strip]
        if code.machine.is_cramped:
            self._memory, self._held = code.local(f"sum{strip[0]}", len(strip)), []
            code.store_all(self._memory, [0] * len(strip))

    def of(self, a: Array) -> list[Operand]:
        code, shape = self._code, self._shape
        together = -(-_DIGITS_A_TURN // len([*shape.digits(code.word)]))
        turns = a.bits // (together * code.word)
        for i in code.loop(turns, rolled=True, carrying=self._held):
            for j in range(together):
                self._add_word(a, i * together + j, code.word)
        for j in range(turns * together, a.words):
            self._add_word(a, j, min(code.word, a.bits - j * code.word))
        return code.load_all(self._memory) if self._memory else [word.value for word in self._held]

    def _add_word(self, a: Array, index: Index, bits: int) -> None:
        code, shape = self._code, self._shape
        first = index * (shape.rows(code.word) * self._table.words)
        word = code.named(code.load(a, index), "word")
        if shape.digit == MASKED:
            self._add_bits(Carried("rest", word), bits, first)
            return
        digits, size = [*shape.digits(bits)], _DIGITS_A_TURN if self._memory else 1
        for group in range(0, len(digits), size):
            rows = []
            # Bytes are loaded again, since a register costs more than that.
            word = code.load(a, index) if group and code.word == 8 else word
            for start, width in digits[group : group + size]:
                digit = code.named(code.field_of(word, start, width), "digit")
                assert isinstance(digit, Value)
                rows.append(partial(self._entry, first, digit))
                first += self._table.words << width
            self._add(rows)

    def _add_bits(self, rest: Carried, bits: int, first: Index) -> None:
        code = self._code
        for i in code.loop(bits, rolled=True, carrying=[*self._held, rest]):
            mask = code.named(code.mask_of(code.field_of(rest.value, 0, 1)), "mask")
            self._add([partial(self._masked, first + i * self._table.words, mask)])
            rest.value = code.shr(rest.value, 1)

    def _entry(self, first: Index, digit: Value, j: int) -> Operand:
        return self._code.load(self._table, first + j, digit)

    def _masked(self, first: Index, mask: Operand, j: int) -> Operand:
        return self._code.and_(self._code.load(self._table, first + j), mask)

    def _add(self, rows: Sequence[Callable[[int], Operand]]) -> None:
        code = self._code
        for j in range(self._length):
            total = code.load(self._memory, j) if self._memory else self._held[j].value
            for row in rows:
                total = code.xor(total, row(j))
            if self._memory:
                code.store(self._memory, j, total)
            else:
                self._held[j].value = total
