"""Integer arithmetic with no carry flag: `sltu` puts each carry in a register.

The operands' bounds drop the carries and the high words that must be zero.
"""

from curvesmith.generator.backends.load_store.emitter import WORD_MASK
from curvesmith.generator.backends.load_store.numbers import Word, Words, bounded, limit_of
from curvesmith.generator.backends.riscv.arithmetic import Arithmetic
from curvesmith.generator.machine import Machine


class Carries:
    """Each result is cut off after `length` words. What is not used of it is dead code."""

    def __init__(self, code: Arithmetic, machine: Machine) -> None:
        self._code, self._machine = code, machine
        self._zero = Word(code.constant(0), 0)

    def forget(self) -> None:
        """Nothing is remembered from one operation to the next."""

    def add(self, a: Words, b: Words, length: int) -> list[Word]:
        total, carry = [], self._zero
        for i in range(length):
            x, y = self._at(a, i), self._at(b, i)
            most = x.limit + y.limit + carry.limit
            word, first = self._add_words(x, y)
            word, second = self._add_words(word, carry)
            carry = Word(self._add_words(first, second)[0].register, most >> 32)
            total.append(word)
        return bounded(total, limit_of(a) + limit_of(b))

    def subtract(self, a: Words, b: Words, length: int) -> list[Word]:
        """For a >= b."""
        return bounded(self._difference(a, b, min(length, len(a))), limit_of(a))

    def subtract_modulo(self, a: Words, b: Words, d: Words, length: int) -> list[Word]:
        """a - b, plus d if that is negative. The difference is at least -d, and below d."""
        code, size = self._code, len(d)
        difference = self._difference(a, b, size + (limit_of(d) > 1 << 32 * size - 1))
        mask = code.shift("srai", difference[-1].register, 31)
        masked = [Word(code.bitwise("and", mask, word.register), word.limit) for word in d]
        return self.add(difference, masked, min(length, size))

    def multiply_add(self, c: Words, a: Words, b: Words, length: int) -> list[Word]:
        """c + a * b."""
        a, b = (a, b) if len(a) >= len(b) else (b, a)
        if len(a) == 1:
            return self.add(c, self._product(a[0], b[0]) if b else [], length)
        # A row adds to len(a) words, and what it carries out of them is the next word.
        total = [self._at(c, i) for i in range(len(a))]
        for j, y in enumerate(b):
            carry = self._zero
            for i, x in enumerate(a):
                both = self.add(self.add(self._product(x, y), [total[i + j]], 2), [carry], 2)
                total[i + j], carry = self._at(both, 0), self._at(both, 1)
            total.append(carry)
        total = bounded(total, limit_of(c[: len(a)]) + limit_of(a) * limit_of(b))
        return self.add(total, [*[self._zero] * len(a), *c[len(a) :]], length)

    def _at(self, number: Words, i: int) -> Word:
        return number[i] if i < len(number) else self._zero

    def _add_words(self, x: Word, y: Word) -> tuple[Word, Word]:
        """The sum and its carry."""
        if not (x.limit and y.limit):
            return x if x.limit else y, self._zero
        total = self._code.add(x.register, y.register)
        if x.limit + y.limit <= WORD_MASK:
            return Word(total, x.limit + y.limit), self._zero
        return Word(total, WORD_MASK), Word(self._code.above(y.register, total), 1)

    def _subtract_words(self, x: Word, y: Word) -> tuple[Word, Word]:
        """The difference and its borrow."""
        if not y.limit:
            return x, self._zero
        code = self._code
        difference = code.emit("sub", x.register, y.register)
        return Word(difference, WORD_MASK), Word(code.above(y.register, x.register), 1)

    def _difference(self, a: Words, b: Words, length: int) -> list[Word]:
        difference, borrow = [], self._zero
        for i in range(length):
            word, first = self._subtract_words(self._at(a, i), self._at(b, i))
            word, second = self._subtract_words(word, borrow)
            either = self._add_words(first, second)[0]
            borrow = Word(either.register, min(either.limit, 1))
            difference.append(word)
        return difference

    def _product(self, x: Word, y: Word) -> list[Word]:
        code, machine, limit = self._code, self._machine, x.limit * y.limit
        if not limit:
            return []
        x, y = sorted((x, y), key=lambda w: (code.known(w.register) is not None, -w.limit))
        factor = code.known(y.register)
        may_multiply = machine.may_multiply or (machine.may_multiply_halves and limit <= WORD_MASK)
        if may_multiply and (factor is None or factor.bit_count() > 1):
            low, high = code.multiply_long(x.register, y.register)
            return bounded([Word(low, WORD_MASK), Word(high, WORD_MASK)], limit)
        total: list[Word] = []
        for bit in range(y.limit.bit_length()):
            if factor is None:
                mask = code.shift("srai", code.shift("slli", y.register, 31 - bit), 31)
                term = code.bitwise("and", x.register, mask)
            elif factor >> bit & 1:
                term = x.register
            else:
                continue
            halves = code.shift("slli", term, bit), code.shift("srli", term, 32 - bit)
            shifted = bounded([Word(half, WORD_MASK) for half in halves], x.limit << bit)
            total = self.add(total, shifted, 2)
        return bounded(total, limit)
