"""The comb for a load-store core whose registers hold a row, but not the whole sum.

A word of the sum is stored when the columns have passed it. It is shifted only when the next pass
comes back to it, as a part of its first addition, where a shifted operand may cost nothing.
"""

from curvesmith.generator.ir.builder import Builder
from curvesmith.generator.ir.folding import possible
from curvesmith.generator.ir.words import Array, Operand, Value
from curvesmith.generator.machine import Machine


def applies(machine: Machine, a: Array, multiples: Array) -> bool:
    is_long = a.words + machine.words(multiples.bits) - 1 > machine.held_words
    return machine.has_slow_loads and multiples.rows is not None and is_long


def product(code: Builder, a: Array, table: Array, bits: int, window: int) -> list[Operand]:
    """Of so many bits."""
    width, total = code.machine.words(table.bits), _Sum(code, code.machine.words(bits))
    code.note("a goes to the stack, which frees the register of its pointer")
    digits = code.local("digits", a.words, bits=a.bits)
    code.store_all(digits, code.load_all(a))
    for start in reversed(range(0, min(code.word, a.bits), window)):
        columns = [i for i in range(a.words) if i * code.word + start < a.bits]
        is_downward = start // window % 2 == 0
        total.begin_pass(window)
        for i in sorted(columns, reverse=is_downward):
            top = min(start + window, code.word) - 1
            code.note(f"column {i}: add b times bits {start}..{top} of a[{i}]")
            digit = code.field_of(code.load(digits, i), start, window)
            assert isinstance(digit, Value)
            span = range(i, min(i + width, total.length))
            is_last = i == (columns[0] if is_downward else columns[-1])
            for position in sorted(span, reverse=is_downward):
                total.add(position, code.load(table, position - i, digit))
                if not is_last and position == (i + width - 1 if is_downward else i):
                    total.park(position)
            for position in range(span.stop, total.length) if i == columns[-1] else ():
                total.add(position, 0)
                if not is_last:
                    total.park(position)
    return code.bounded(total.words(), bits)


def fill(code: Builder, table: Array, b: Array, window: int) -> None:
    """table[u] = u * b, one word of every row at a time."""
    word: Operand = 0
    for j in range(code.machine.words(table.bits)):
        code.note(f"table[u] = u * b, word {j}")
        below, word = word, code.load(b, j)
        shifted = [word, *(code.funnel(word, below, amount) for amount in range(1, window))]
        rows: list[Operand] = [0]
        for u in range(1, 1 << window):
            rows.append(code.xor(rows[u & u - 1], shifted[(u & -u).bit_length() - 1]))
            code.store(table, j, rows[u], u)
    code.note("table[0] = 0")
    for j in range(code.machine.words(table.bits)):
        code.store(table, j, 0, 0)


class _Sum:
    def __init__(self, code: Builder, length: int) -> None:
        self._code, self.length, self._shift = code, length, 0
        self._memory = code.local("sum", length)
        # What the last pass left, and what this one has made so far. A word may be in memory.
        self._old: dict[int, Operand] = {}
        self._new: dict[int, Operand] = {}
        self._old_parked: set[int] = set()
        self._new_parked: set[int] = set()

    def begin_pass(self, shift: int) -> None:
        self._shift, self._old, self._old_parked = shift, self._new, self._new_parked
        self._new, self._new_parked = {}, set()

    def add(self, position: int, word: Operand) -> None:
        code = self._code
        if position in self._new:
            self._new[position] = code.xor(self._new[position], word)
            return
        word = code.xor(word, code.shr(self._fetch(position - 1), code.word - self._shift))
        self._new[position] = code.xor(word, code.shl(self._fetch(position), self._shift))

    def park(self, position: int) -> None:
        if isinstance(word := self._new[position], Value):
            self._code.store(self._memory, position, word)
            self._new_parked.add(position)

    def words(self) -> list[Operand]:
        self.begin_pass(0)
        return [self._fetch(position) for position in range(self.length)]

    def _fetch(self, position: int) -> Operand:
        if position in self._old_parked:
            self._old_parked.remove(position)
            word = self._code.load(self._memory, position)
            assert isinstance(word, Value)
            word.possible, self._old[position] = possible(self._old[position]), word
        return self._old.get(position, 0)
