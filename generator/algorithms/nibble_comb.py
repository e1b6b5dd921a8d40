"""The comb with a window of half a byte, where a shift costs by the bit and a multiply does not.

The high digits go up through a, and leave the low words of their sum behind. The low digits come
back down, and each word of that sum is shifted just where it is needed again. A top word that is
final can be folded at once, so that nothing else leaves the registers.
"""

from dataclasses import replace

from curvesmith.algebra import gf2
from curvesmith.generator.algorithms.reduce import gap_of, tail_of
from curvesmith.generator.ir.builder import Builder
from curvesmith.generator.ir.folding import ones
from curvesmith.generator.ir.words import PAGE, Array, Operand, Value
from curvesmith.generator.machine import Machine
from curvesmith.model import BinaryField

WINDOW = 4
# Each row, and the two whose sum it is, or the one that it doubles. Only three rows are ever
# alive, each step is one operation, and rows that are near in memory tend to follow each other.
_WALK = (
    *((2, 1), (4, 2), (3, 2, 1), (5, 4, 1), (10, 5), (9, 10, 3), (8, 9, 1)),
    *((11, 8, 3), (6, 3), (7, 6, 1), (12, 11, 7), (14, 7), (15, 14, 1), (13, 1, 12)),
)
# The first strip has one more, since no word below it shifts in.
_STRIP = 7
_MOST_TERMS = 4  # of a tail that is folded word by word


def applies(machine: Machine, window: int) -> bool:
    return bool(machine.carry_chain) and machine.word == 2 * window == 2 * WINDOW


def _folds(machine: Machine, field: BinaryField) -> bool:
    is_sparse = tail_of(field).bit_count() <= _MOST_TERMS
    return machine.may_multiply and is_sparse and gap_of(field) >= machine.word


def on_pages(machine: Machine, table: Array) -> Array:
    """The same table, aligned. No strip lies on two pages."""
    words = machine.words(table.bits)
    return replace(table, words=words, paged=words if words <= PAGE >> WINDOW else 2 * _STRIP + 1)


def fill(code: Builder, table: Array, b: Array) -> None:
    """table[u] = u * b, a few words of every row at a time."""
    width = code.machine.words(table.bits)
    code.note("table[0] = 0")
    for j in reversed(range(width)):
        code.store(table, j, 0)
    starts = [0, *range(_STRIP + 1, width, _STRIP)]
    for start, stop in zip(starts, [*starts[1:], width], strict=True):
        code.note(f"table[u] = u * b, words {start}..{stop - 1}")
        first = max(start - 1, 0)
        rows = {1: [code.load(b, j) for j in range(first, stop)]}
        for u, *sources in _WALK:
            if len(sources) == 1:
                rows[u] = code.shift(rows[sources[0]], 1)[:-1]
            else:
                rows[u] = list(map(code.xor, *(rows[source] for source in sources)))
            # Row 1 waits for the shift, which loads the words of b in their order.
            for row in (1, 2) if u == 2 else (u,):
                for j in range(start, stop):
                    code.store(table, j, rows[row][j - first], row)


def product(code: Builder, a: Array, table: Array, field: BinaryField | None) -> list[Operand]:
    """a times the b of the table, as values. With a field it is reduced, if that pays."""
    return _Comb(code, a, table, field if field and _folds(code.machine, field) else None).run()


class _Comb:
    def __init__(self, code: Builder, a: Array, table: Array, field: BinaryField | None) -> None:
        self._code, self._a, self._table, self._field = code, a, table, field
        self._width = code.machine.words(table.bits)
        self._bits = a.bits + table.bits - WINDOW
        self._total: list[Operand] = [0] * (a.words + self._width + 1)
        self._unshifted: dict[int, Operand] = {}  # the sum of the first pass
        self._is_low_first = False  # which page the next column starts on

    def run(self) -> list[Operand]:
        code, words = self._code, self._a.words
        for i in range(words):
            if digit := self._digit(i, WINDOW):
                for j in self._order(is_free=True):
                    self._add(i + j, code.load(self._table, j, digit))
        self._unshifted = {i: word for i, word in enumerate(self._total) if word != 0}
        self._total = [0] * len(self._total)
        for i in reversed(range(words)):
            self._low_column(i)
        if self._field is None:
            return code.bounded(self._total, self._bits)
        return self._total[:words]

    def _low_column(self, i: int) -> None:
        code, words = self._code, self._a.words
        digit, is_first = self._digit(i, 0), i == words - 1
        assert isinstance(digit, Value)
        excess: Operand = 0
        for count, j in enumerate(self._order(is_free=0 < i < words - 1)):
            if is_first or not self._field:
                self._shift_in(i + j)
            self._add(i + j, code.load(self._table, j, digit))
            if self._field and count == 0:
                # Only now, so that no product is in the way of the one that finds the row.
                self._fold_word(i + self._width, self._field)
            if self._field and i == 0 and j >= words:
                self._fold_word(j, self._field)
            if self._field and i == 0 and j == words - 1:
                self._shift_from(0)
                excess = self._split_top(self._field)
        if self._field and excess:
            code.note(f"fold the bits of word {words - 1} from x^{self._field.degree} up")
            self._add_multiple(excess, words - 1, self._field)

    def _digit(self, i: int, start: int) -> Value | None:
        code, word = self._code, self._code.load(self._a, i)
        if self._table.paged:
            digit = code.and_(word, ones(WINDOW) << WINDOW) if start else code.shl(word, WINDOW)
        else:
            digit = code.field_of(word, start, WINDOW)
        if not isinstance(digit, Value):
            return None
        code.note(f"column {i}: add b times bits {start}..{start + WINDOW - 1} of a[{i}]")
        return digit

    def _order(self, *, is_free: bool) -> list[int]:
        """From the top. On two pages, a column that is free to starts where the last one ended."""
        order = list(reversed(range(self._width)))
        if self._table.paged and is_free and self._is_low_first:
            order.sort(key=lambda j: j >= self._table.paged)
        self._is_low_first = order[-1] == 0
        return order

    def _add(self, position: int, word: Operand) -> None:
        self._total[position] = self._code.xor(self._total[position], word)

    def _add_shifted(self, word: Operand, position: int, amount: int) -> None:
        if word != 0:
            low, high = self._code.shift([word], amount)
            self._add(position + 1, high)
            self._add(position, low)

    def _shift_in(self, position: int) -> None:
        self._add_shifted(self._unshifted.pop(position, 0), position, WINDOW)

    def _shift_from(self, position: int) -> None:
        for waiting in sorted((i for i in self._unshifted if i >= position), reverse=True):
            self._shift_in(waiting)

    def _fold_word(self, position: int, field: BinaryField) -> None:
        self._shift_from(position - 1)
        word, self._total[position] = self._total[position], 0
        if word != 0:
            self._code.note(f"fold word {position}")
            self._add_multiple(word, position, field)

    def _split_top(self, field: BinaryField) -> Operand:
        code, top = self._code, self._a.words - 1
        self._total[top], excess = code.split(self._total[top], field.degree - top * code.word)
        return excess

    def _add_multiple(self, word: Operand, position: int, field: BinaryField) -> None:
        """Adds the word at its position, times the tail over x^m. The lowest copy comes last."""
        code, base = self._code, position * self._code.word - field.degree
        self._shift_from(position - self._a.words + 2)
        for exponent in sorted(gf2.exponents(tail_of(field)), reverse=True):
            target, amount = divmod(base + exponent, code.word)
            # A word of the first pass that needs the same shift shares it.
            shared = self._unshifted.pop(target, 0) if amount == WINDOW else 0
            self._add_shifted(code.xor(shared, word), target, amount)
