"""Numbers in C's own integer types, whatever the width of the words in memory.

A number of up to 64 bits is one value. A longer one is two: its low 32 bits, and the rest.
"""

from curvesmith.generator.ir import masked_products
from curvesmith.generator.ir.builder import Builder
from curvesmith.generator.ir.folding import ones
from curvesmith.generator.ir.numbers import ZERO, Number, Numbers
from curvesmith.generator.ir.words import Array, Index, Operand, Value
from curvesmith.generator.machine import Integers

_LONG = 64
_LOW = 32
_HALF = 16
WIDEST_NUMBER = _LOW + _LONG - 1  # the sign of a difference takes the last bit


def numbers_for(code: Builder) -> Numbers:
    integers = code.machine.integers
    return NativeNumbers(code, integers) if integers else Numbers(code)


class NativeNumbers(Numbers):
    def __init__(self, code: Builder, integers: Integers) -> None:
        super().__init__(code)
        self._integers = integers

    def constant(self, value: int) -> Number:
        words = (value & ones(_LOW), value >> _LOW) if value >> _LONG else (value,)
        return Number(words, value) if value else ZERO

    def load(self, array: Array, index: Index, limit: int) -> Number:
        words = [self.code.load(array, index + i) for i in range(self.length(limit))]
        if limit >> _LONG == 0:
            return self._join_words(words, limit)
        if self.word > _LOW:
            low, middle = self.split(Number((words[0],), ones(_LONG)), _LOW)
            high = self._join(middle, self._single(words[1], limit >> _LONG), _LOW)
        else:
            low = self._join_words(words[: _LOW // self.word], ones(_LOW))
            high = self._join_words(words[_LOW // self.word :], limit >> _LOW)
        return self._pair(low, high, limit)

    def store(self, array: Array, index: Index, a: Number, length: int) -> None:
        parts = [a] if len(a.words) < 2 else self.split(a, max(_LOW, self.word))
        words: list[Operand] = []
        for part in parts:
            for shift in range(0, part.limit.bit_length(), self.word):
                words.append(self.code.resize(self.code.shr(part.words[0], shift), self.word))
        super().store(array, index, Number(tuple(words), a.limit), length)

    def bounded(self, a: Number, limit: int) -> Number:
        limit = min(limit, a.limit)
        if len(a.words) < 2:
            return self._single(a.words[0], limit) if limit else ZERO
        return self._pair(*self._halves(a), limit)

    def add(self, a: Number, b: Number) -> Number:
        if not (a.limit and b.limit):
            return a if a.limit else b
        limit = a.limit + b.limit
        if limit >> _LONG == 0:
            bits = self._width(limit)
            return self._single(self.code.add(*self._operands(a, b, bits), bits), limit)
        a_low, a_high = self.split(a, _LOW)
        # A single value that has room takes the low part of the other whole.
        b_low, b_high = self.split(b, _LOW) if b.limit + a_low.limit >> _LONG else (b, ZERO)
        low, carry = self.split(self.named(self.add(a_low, b_low), "low"), _LOW)
        return self._pair(low, self.add(self.add(a_high, b_high), carry), limit)

    def subtract(self, a: Number, b: Number, limit: int | None = None) -> Number:
        limit = a.limit if limit is None else limit
        if not b.limit:
            return a
        if max(a.limit, b.limit) >> _LONG == 0:
            bits = self._width(max(a.limit, b.limit))
            return self._single(self.code.sub(*self._operands(a, b, bits), bits), limit)
        (a_low, a_high), (b_low, b_high) = self.split(a, _LOW), self.split(b, _LOW)
        # The low part borrows beforehand, so that neither part is ever negative.
        difference = self.subtract(self.add(a_low, self.constant(1 << _LOW)), b_low)
        low, unused = self.split(self.named(difference, "low"), _LOW)
        high = self.subtract(self.add(a_high, unused), self.add(b_high, self.constant(1)))
        return self._pair(low, high, limit)

    def subtract_modulo(self, a: Number, b: Number, modulus: int) -> Number:
        if modulus >> _LONG - 1:
            assert modulus % (1 << _LOW) == 0 and b == self.constant(modulus)
            low, high = self.split(a, _LOW)
            return self._pair(low, self.reduce_once(high, modulus >> _LOW), modulus - 1)
        code, bits = self.code, self._width(max(2 * modulus - 1, a.limit))
        difference = code.named(code.sub(*self._operands(a, b, bits), bits), "d")
        mask = code.mask_of(code.shr(difference, bits - 1))
        return self._single(code.add(difference, code.and_(mask, modulus), bits), modulus - 1)

    def multiply_add(self, c: Number, a: Number, b: Number) -> Number:
        if not (a.limit and b.limit):
            return c
        most, widest = a.limit * b.limit, self._integers.widest_product
        if most >> widest == 0:
            return self.add(c, self._product(a, b, min(widest, self._width(c.limit + most))))
        if not widest and isinstance(factor := b.words[0], int) and factor.bit_count() == 1:
            return self.add(c, self.shift_left(a, factor.bit_length() - 1))
        if not widest and max(a.limit, b.limit) >> _HALF == 0:
            value = masked_products.multiply(self.code, self._as(a, _LOW), self._as(b, _LOW))
            return self.add(c, self._single(value, most))
        piece = _LOW if widest == _LONG else _HALF
        if a.limit >= b.limit or (isinstance(b.words[0], int) and a.limit >> piece):
            pieces = [(part, b) for part in self.split(a, piece)]
        else:
            pieces = [(a, part) for part in self.split(b, piece)]
        low, high = (self.multiply_add(ZERO, *factors) for factors in pieces)
        product = self.bounded(self.add(self.shift_left(high, piece), low), most)
        return self.add(c, product)

    def shift_left(self, a: Number, amount: int) -> Number:
        limit = a.limit << amount
        if not (a.limit and amount):
            return a
        if limit >> _LONG == 0:
            return self._single(self.code.shl(self._as(a, self._width(limit)), amount), limit)
        if amount >= _LOW:
            return self._pair(ZERO, self.shift_left(a, amount - _LOW), limit)
        low, high = self.split(a, _LOW - amount)
        return self._pair(self.shift_left(low, amount), high, limit)

    def split(self, a: Number, bits: int) -> tuple[Number, Number]:
        if a.limit >> bits == 0:
            return a, ZERO
        if len(a.words) == 1:
            low = self.code.and_(self._as(a, self._width(ones(bits))), ones(bits))
            high = self.code.shr(a.words[0], bits)
            return self._single(low, ones(bits)), self._single(high, a.limit >> bits)
        bottom, top = self._halves(a)
        if bits >= _LOW:
            middle, rest = self.split(top, bits - _LOW) if bits > _LOW else (ZERO, top)
            return self._join(bottom, middle, _LOW), rest
        rest, middle = self.split(bottom, bits)
        return rest, self.bounded(self._join(middle, top, _LOW - bits), a.limit >> bits)

    def _widths(self, limit: int) -> list[int]:
        return [_LOW, self._width(limit >> _LOW)] if limit >> _LONG else [self._width(limit)]

    def _width(self, limit: int) -> int:
        return max(self._integers.narrowest, 1 << (limit.bit_length() - 1).bit_length())

    def _as(self, a: Number, bits: int) -> Operand:
        return self.code.resize(a.words[0], bits) if a.limit else 0

    def _operands(self, a: Number, b: Number, bits: int) -> tuple[Operand, Operand]:
        """C widens one operand to match the other, so that one needs no cast."""
        x, y = (n.words[0] if n.limit else 0 for n in (a, b))
        if max((v.bits for v in (x, y) if isinstance(v, Value)), default=bits) == bits:
            return x, y
        return self._as(a, bits), y if isinstance(x, Value) and _fits(y, bits) else self._as(
            b, bits
        )

    def _product(self, a: Number, b: Number, bits: int) -> Number:
        """As wide as the sum that it joins, so that a compiler can make one instruction of both."""
        x, y = (n.words[0] if _fits(n.words[0], bits) else self._as(n, bits) for n in (a, b))
        return Number((self.code.mul(x, y, bits),), a.limit * b.limit)

    def _single(self, value: Operand, limit: int) -> Number:
        if isinstance(value, int):
            return self.constant(value)
        if value.bits > self._width(limit):
            value = self.code.resize(value, self._width(limit))
        assert isinstance(value, Value)
        value.possible &= ones(limit.bit_length())
        return Number((value,), limit)

    def _halves(self, a: Number) -> tuple[Number, Number]:
        return self._single(a.words[0], ones(_LOW)), self._single(a.words[1], a.limit >> _LOW)

    def _pair(self, low: Number, high: Number, limit: int) -> Number:
        high = self.bounded(high, limit >> _LOW)
        if limit >> _LONG == 0:
            joined = self.add(self.shift_left(high, _LOW), low)
            return self.bounded(joined, limit)
        return Number((self._as(low, _LOW), self._as(high, self._width(limit >> _LOW))), limit)

    def _join(self, low: Number, high: Number, bits: int) -> Number:
        return self.add(self.shift_left(high, bits), low)

    def _join_words(self, words: list[Operand], limit: int) -> Number:
        bits = self._width(limit)
        value = words[0] if len(words) == 1 else self.code.resize(words[0], bits)
        for i, word in enumerate(words[1:], 1):
            value = self.code.or_(value, self.code.shl(self.code.resize(word, bits), i * self.word))
        return self._single(value, limit)


def _fits(operand: Operand, bits: int) -> bool:
    return isinstance(operand, int) or operand.bits <= bits
