"""Unsigned integers of any size, each with its greatest value, built from words.

The bounds decide how many words a result has, so nothing overflows and no zero word is computed.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, repeat

from curvesmith.generator.ir.builder import Builder, Carried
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


@dataclass(eq=False)
class Carry:
    """A number that a loop hands from turn to turn. The body reads `value`, and assigns to it."""

    name: str
    value: Number
    limit: int  # its greatest value in any turn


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

    def named(self, a: Number, name: str) -> Number:
        for word in a.words:
            self.code.named(word, name)
        return a

    def sum_up(self, turns: int, most: int, add_term: Callable[[Number, Index], Number]) -> Number:
        """Adds up terms of at most `most` each, in a rolled loop."""
        if turns < 2:
            return add_term(ZERO, 0) if turns else ZERO
        widths = self._widths(turns * most)
        carried = [Carried("sum", 0, bits) for bits in widths]
        for i in self.code.loop(turns, rolled=True, carrying=carried):
            so_far = Number(tuple(word.value for word in carried), turns * most)
            total = add_term(self.bounded(so_far, (turns - 1) * most), i)
            for word, value in zip(carried, total.words, strict=True):
                word.value = value
        return self.bounded(Number(tuple(w.value for w in carried), turns * most), turns * most)

    def loop(self, turns: int, *carries: Carry, rolled: bool = True) -> Iterator[Index]:
        if turns < 2 or not rolled:
            yield from range(turns)
            return
        held = {c: [Carried(c.name, 0, bits) for bits in self._widths(c.limit)] for c in carries}

        def put() -> None:
            for carry, words in held.items():
                values = chain(self.bounded(carry.value, carry.limit).words, repeat(0))
                for word, value in zip(words, values, strict=False):
                    word.value = self.code.resize(value, word.bits or self.word)

        def get() -> None:
            for carry, words in held.items():
                number = Number(tuple(word.value for word in words), carry.limit)
                carry.value = self.bounded(number, carry.limit)

        put()
        for i in self.code.loop(turns, rolled=True, carrying=[*chain(*held.values())]):
            get()
            yield i
            put()
        get()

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

    def times(self, a: Number, factor: int, plus: Number = ZERO) -> Number:
        """plus + a * factor."""
        if factor == 2 and not (plus.limit or self.code.machine.is_compiled):
            return self.add(a, a)
        shift = factor.bit_length() - 1
        is_cheap = self.code.machine.carry_chain is None or shift % self.word < 2
        if factor.bit_count() == 1 and is_cheap:
            return self.add(plus, self.shift_left(a, shift))
        return self.multiply_add(plus, a, self.constant(factor))

    def shift_left(self, a: Number, amount: int) -> Number:
        if not (a.limit and amount):
            return a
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

    def _widths(self, limit: int) -> list[int]:
        """The bits of each value that holds a part of such a number."""
        return [self.word] * self.length(limit)

    def _operate(self, kind: type[OnNumbers], numbers: tuple[Number, ...], limit: int) -> Number:
        words = self.code.arithmetic(kind, [(n.words, n.limit) for n in numbers], limit)
        return Number(words, limit)
