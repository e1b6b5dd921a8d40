"""The comb with a window of half a byte, where a shift costs by the bit and a multiply does not.

The high digits go up through a, and leave the low words of their sum behind. The low digits come
back down, and each word of that sum is shifted just where it is needed again. A top word that is
final can be folded at once, so that nothing else leaves the registers.
"""

from collections.abc import Iterator
from dataclasses import replace

from curvesmith.algebra import gf2
from curvesmith.generator.algorithms.reduce import gap_of, tail_of
from curvesmith.generator.ir.builder import Builder
from curvesmith.generator.ir.folding import ones
from curvesmith.generator.ir.words import PAGE, Array, Operand, Value
from curvesmith.generator.machine import Machine
from curvesmith.model import BinaryField

WINDOW = 4
# A row that the registers cannot hold is added in two bands. Beyond so many words, Karatsuba is
# about as fast in less than half the flash.
LONGEST_ROW = 32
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
    """The same table, aligned. Its pages are as few as can be, and then so are its strips."""
    words, room = machine.words(table.bits), PAGE >> WINDOW
    pages = -(-words // room)
    return replace(table, words=words, paged=max(-(-words // pages), 2 * _STRIP + 1))


def _strips(table: Array, width: int) -> Iterator[range]:
    """None lies on two pages."""
    start = 0
    while start < width:
        page_end = (start // table.paged + 1) * table.paged if table.paged else width
        stop = min(start + _STRIP + (start == 0), page_end, width)
        yield range(start, stop)
        start = stop


def fill(code: Builder, table: Array, b: Array) -> None:
    """table[u] = u * b, a few words of every row at a time."""
    width = code.machine.words(table.bits)
    code.note("table[0] = 0")
    for j in reversed(range(width)):
        code.store(table, j, 0)
    for strip in _strips(table, width):
        code.note(f"table[u] = u * b, words {strip[0]}..{strip[-1]}")
        first = max(strip.start - 1, 0)
        rows = {1: [code.load(b, j) for j in range(first, strip.stop)]}
        for u, *sources in _WALK:
            if len(sources) == 1:
                rows[u] = code.shift(rows[sources[0]], 1)[:-1]
            else:
                rows[u] = list(map(code.xor, *(rows[source] for source in sources)))
            # Row 1 waits for the shift, which loads the words of b in their order.
            for row in (1, 2) if u == 2 else (u,):
                for j in strip:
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
        self._page = self._width - 1  # a word of a row, on the page that was last used

    def run(self) -> list[Operand]:
        code, words, width = self._code, self._a.words, self._width
        middle = width if width <= code.machine.held_words else width // 2
        low, high = range(middle), range(middle, width)
        for band, downward in ((low, False), (high, True)):
            for i in sorted(range(words), reverse=downward) if band else ():
                if digit := self._digit(i, WINDOW, band):
                    for j in self._order(band, is_free=True):
                        self._add(i + j, code.load(self._table, j, digit))
        self._unshifted = {i: word for i, word in enumerate(self._total) if word != 0}
        self._total = [0] * len(self._total)
        for i in range(words) if high else ():
            self._low_column(i, high, None, is_free=i > 0)
        for i in reversed(range(words)):
            self._low_column(i, low, self._field, is_free=0 < i < words - 1)
        if self._field is None:
            return code.bounded(self._total, self._bits)
        return self._total[:words]

    def _low_column(self, i: int, band: range, field: BinaryField | None, is_free: bool) -> None:
        code, words = self._code, self._a.words
        digit = self._digit(i, 0, band)
        assert digit is not None
        excess: Operand = 0
        for count, j in enumerate(self._order(band, is_free)):
            if i == words - 1 or not field:
                self._shift_in(i + j)
            self._add(i + j, code.load(self._table, j, digit))
            if field and count == 0:
                # Only now, so that no product is in the way of the one that finds the row.
                self._fold_word(i + self._width, field)
            if field and i == 0 and j == min(words, band.stop) - 1:
                excess = self._finish_top(field)
        if field and excess:
            code.note(f"fold the bits of word {words - 1} from x^{field.degree} up")
            self._add_multiple(excess, words - 1, field)

    def _digit(self, i: int, start: int, band: range) -> Value | None:
        code = self._code
        if i * code.word + start >= self._a.bits:
            return None
        part = f", words {band[0]}..{band[-1]}" if len(band) < self._width else ""
        text = f"column {i}{part}: add b times bits {start}..{start + WINDOW - 1} of a[{i}]"
        # The result waits for the last digit, since a has the only pointer that is left.
        code.note(text, fence=(i, start, band.start) == (0, 0, 0))
        word = code.load(self._a, i)
        if self._table.paged:
            digit = code.and_(word, ones(WINDOW) << WINDOW) if start else code.shl(word, WINDOW)
        else:
            digit = code.field_of(word, start, WINDOW)
        assert isinstance(digit, Value)
        return digit

    def _order(self, band: range, is_free: bool) -> list[int]:
        """From the top. A column that is free to starts on the page where the last one ended."""
        order, paged = list(reversed(band)), self._table.paged
        if paged and is_free:
            order.sort(key=lambda j: abs(j // paged - self._page // paged))
        self._page = order[-1]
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

    def _finish_top(self, field: BinaryField) -> Operand:
        """Leaves the top word of the result final, and gives its bits from x^m up."""
        code, top = self._code, self._a.words - 1
        self._fold_word(top + 1, field)
        self._shift_from(0)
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
