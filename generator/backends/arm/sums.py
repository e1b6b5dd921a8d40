"""Sums and differences of numbers in virtual registers, through the carry flag.

Between the steps of a chain there are only loads, stores, moves and constants, which keep the flag.
"""

from curvesmith.generator.backends.arm.arithmetic import Arithmetic
from curvesmith.generator.backends.load_store.numbers import Word, Words, bounded, limit_of
from curvesmith.isa.arm import WORD_MASK


class Sums:
    """Each result is cut off after `length` words."""

    def __init__(self, code: Arithmetic) -> None:
        self._code = code
        self.zero = self.constant(0)

    def constant(self, value: int) -> Word:
        return Word(self._code.constant(value), value)

    def padded(self, number: Words, length: int) -> list[Word]:
        return [*number, *[self.zero] * length][:length]

    def add(self, a: Words, b: Words, length: int) -> list[Word]:
        code, carry = self._code, 0
        length = min(length, max(len(a), len(b)) + 1)
        total = []
        for i, (x, y) in enumerate(
            zip(self.padded(a, length), self.padded(b, length), strict=True)
        ):
            most = x.limit + y.limit + carry
            carries_on = most > WORD_MASK and i + 1 < length
            if carry or carries_on:
                mnemonic = ("adc" if carry else "add") + "s" * carries_on
                register = code.chained(mnemonic, x.register, y.register)
            elif x.limit and y.limit:
                register = code.plus(x.register, y.register)
            else:
                register = x.register if x.limit else y.register
            total.append(Word(register, min(most, WORD_MASK)))
            carry = int(carries_on)
        return bounded(total, limit_of(a) + limit_of(b))

    def subtract(self, a: Words, b: Words, length: int) -> list[Word]:
        """For a >= b."""
        difference = self._difference(a, b, min(length, len(a)), keeps_borrow=False)
        return bounded(difference, limit_of(a))

    def subtract_modulo(self, a: Words, b: Words, d: Words, length: int) -> list[Word]:
        """a - b, plus d if that is negative. The difference is at least -d, and below d."""
        code, size = self._code, len(d)
        if limit_of(d) <= 1 << 32 * size - 1 or max(len(a), len(b)) > size:
            size += limit_of(d) > 1 << 32 * size - 1
            difference = self._difference(a, b, size, keeps_borrow=False)
            mask = code.shift("asr", difference[-1].register, 31)
        else:
            difference = self._difference(a, b, size, keeps_borrow=True)
            mask = code.chained("sbc", difference[-1].register, difference[-1].register)
        masked = [Word(code.bitwise("and", mask, word.register), word.limit) for word in d]
        return self.add(difference, masked, min(length, len(d)))

    def _difference(self, a: Words, b: Words, length: int, *, keeps_borrow: bool) -> list[Word]:
        code, borrows = self._code, False
        difference = []
        for i, (x, y) in enumerate(
            zip(self.padded(a, length), self.padded(b, length), strict=True)
        ):
            is_last = i + 1 == length
            if not (borrows or y.limit or (is_last and keeps_borrow)):
                difference.append(x)
                continue
            if borrows or keeps_borrow or not is_last:
                mnemonic = ("sbc" if borrows else "sub") + "s" * (keeps_borrow or not is_last)
                register = code.chained(mnemonic, x.register, y.register)
            else:
                register = code.minus(x.register, y.register)
            difference.append(Word(register, WORD_MASK))
            borrows = True
        return difference
