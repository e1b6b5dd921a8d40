"""Unsigned integers of any size, each with its greatest value, built from words.

The bounds decide how many words a result has, so nothing overflows and no zero word is computed.
"""

from dataclasses import dataclass

from curvesmith.generator.ir.builder import Builder
from curvesmith.generator.ir.folding import ones
from curvesmith.generator.ir.words import (
    Add,
    Array,
    Index,
    MultiplyAdd,
    OnNumbers,
    Operand,
    Subtract,
    SubtractModulo,
)


@dataclass(frozen=True)
class Number:
    words: tuple[Operand, ...]  # the lowest first
    limit: int  # its greatest value


ZERO = Number((), 0)


class Numbers:
    def __init__(self, code: Builder) -> None:
        self.code = code
        self.word = code.word

    def length(self, limit: int) -> int:
        """The words of a number that goes up to this."""
        return self.code.machine.words(limit.bit_length())

    def constant(self, value: int) -> Number:
        shifts = range(0, value.bit_length(), self.word)
        return Number(tuple(value >> shift & ones(self.word) for shift in shifts), value)

    def load(self, array: Array, index: Index, limit: int) -> Number:
        """From the words at `index` and up."""
        words = [self.code.load(array, index + i) for i in range(self.length(limit))]
        return self.bounded(Number(tuple(words), limit), limit)

    def store(self, array: Array, index: Index, a: Number, length: int) -> None:
        for i in range(length):
            self.code.store(array, index + i, a.words[i] if i < len(a.words) else 0)

    def bounded(self, a: Number, limit: int) -> Number:
        """The same number, which the mathematics keeps at or below a limit."""
        limit = min(limit, a.limit)
        if limit == 0:
            return ZERO
        return Number(tuple(self.code.bounded(a.words, limit.bit_length())), limit)

    def add(self, a: Number, b: Number) -> Number:
        if not (a.limit and b.limit):
            return a if a.limit else b
        return self._operate(Add, (a, b), a.limit + b.limit)

    def subtract(self, a: Number, b: Number, limit: int | None = None) -> Number:
        """For a >= b."""
        if not b.limit:
            return a
        return self._operate(Subtract, (a, b), a.limit if limit is None else limit)

    def subtract_modulo(self, a: Number, b: Number, modulus: int) -> Number:
        """For -modulus <= a - b < modulus."""
        return self._operate(SubtractModulo, (a, b, self.constant(modulus)), modulus - 1)

    def reduce_once(self, a: Number, modulus: int) -> Number:
        """For a below twice the modulus."""
        assert a.limit < 2 * modulus
        return a if a.limit < modulus else self.subtract_modulo(a, self.constant(modulus), modulus)

    def multiply_add(self, c: Number, a: Number, b: Number) -> Number:
        """c + a * b."""
        if not (a.limit and b.limit):
            return c
        return self._operate(MultiplyAdd, (c, a, b), c.limit + a.limit * b.limit)

    def shift_left(self, a: Number, amount: int) -> Number:
        whole, rest = divmod(amount, self.word)
        words = (*[0] * whole, *self.code.shift(a.words, rest))
        return self.bounded(Number(words, a.limit << amount), a.limit << amount)

    def split(self, a: Number, bits: int) -> tuple[Number, Number]:
        """a modulo 2^bits, and a divided by it."""
        if a.limit >> bits == 0:
            return a, ZERO
        whole, rest = divmod(bits, self.word)
        low, high = a.words[:whole], a.words[whole:]
        if rest:
            low += (self.code.and_(high[0], ones(rest)),)
            high = tuple(self.code.shift(high, self.word - rest)[1:])
        return Number(low, ones(bits)), self.bounded(Number(high, a.limit >> bits), a.limit >> bits)

    def _operate(self, kind: type[OnNumbers], numbers: tuple[Number, ...], limit: int) -> Number:
        words = self.code.arithmetic(kind, [(n.words, n.limit) for n in numbers], limit)
        return Number(words, limit)
