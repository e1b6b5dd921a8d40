"""Products of numbers in virtual registers, on as much of the multiplier as may see a secret."""

from collections.abc import Callable
from enum import Enum, auto

from curvesmith.generator.backends.arm.arithmetic import Arithmetic
from curvesmith.generator.backends.arm.sums import Sums
from curvesmith.generator.backends.load_store.numbers import Word, Words, bounded, limit_of
from curvesmith.generator.ir.folding import ones
from curvesmith.isa.arm import WORD_MASK
from curvesmith.model import Target

_HALF = 16
# A constant with up to this many ones is no slower by shifts than in a register and a multiply.
_SPARSE = {"arm": 2, "thumb1": 1, "thumb2": 1}


class Multiplier(Enum):
    NONE = auto()
    SHORT = auto()  # products of up to 32 bits
    LONG = auto()  # `umull` and `umlal`
    DOUBLY_ADDING = auto()  # and `umaal`


# The same for the signed digits of a constant, where the sum takes more than a word.
_SPARSE_LONG = {Multiplier.SHORT: 2, Multiplier.LONG: 1, Multiplier.DOUBLY_ADDING: 0}


def multiplier_of(target: Target, may_multiply: bool) -> Multiplier:
    if not may_multiply:
        return Multiplier.SHORT if target.constant_time_short_multiplier else Multiplier.NONE
    if target.isa == "thumb1":
        return Multiplier.SHORT
    return Multiplier.DOUBLY_ADDING if target.base == "cortex-m4" else Multiplier.LONG


class Products:
    """Each result is cut off after `length` words."""

    def __init__(
        self, code: Arithmetic, multiplier: Multiplier, call: Callable[[Word, Word], Words]
    ) -> None:
        """`call` multiplies two words without the multiplier. The second is the smaller."""
        self._code, self._multiplier, self._call = code, multiplier, call
        self._sums = Sums(code)
        self._halves: dict[int, list[Word]] = {}
        self._summands: dict[tuple[int, ...], tuple[Word, Word]] = {}

    def forget(self) -> None:
        """At either end of a loop: what it made is gone, and what it is handed takes registers."""
        self._halves, self._summands = {}, {}
        self._code.whole_products.clear()

    def add(self, a: Words, b: Words, length: int) -> list[Word]:
        """A sum of two words is remembered, since `umaal` can take it apart."""
        total = self._sums.add(a, b, length)
        if len(a) == len(b) == 1 and len(total) == 2:
            self._summands[tuple(word.register for word in total)] = a[0], b[0]
        return total

    def subtract(self, a: Words, b: Words, length: int) -> list[Word]:
        return self._sums.subtract(a, b, length)

    def subtract_modulo(self, a: Words, b: Words, d: Words, length: int) -> list[Word]:
        return self._sums.subtract_modulo(a, b, d, length)

    def multiply_add(self, c: Words, a: Words, b: Words, length: int) -> list[Word]:
        """c + a * b."""
        if len(a) == len(b) == 1:
            return self._accumulate(c, a[0], b[0], length)
        a, b = (a, b) if len(a) >= len(b) else (b, a)
        # A row adds to len(a) words, and what it carries out of them is the next word.
        sums, total = self._sums, self._sums.padded(c[: len(a)], len(a) + len(b))
        for j, y in enumerate(b):
            carry = sums.zero
            for i, x in enumerate(a[: max(length - j, 0)]):
                room = min(2, length - i - j)
                addend = self.add([total[i + j]], [carry], room)
                total[i + j], carry = sums.padded(self._accumulate(addend, x, y, room), 2)
            total[len(a) + j] = carry
        total = bounded(total[:length], limit_of(c[: len(a)]) + limit_of(a) * limit_of(b))
        return sums.add(total, [*[sums.zero] * len(a), *c[len(a) :]], length)

    def _accumulate(self, c: Words, x: Word, y: Word, length: int) -> list[Word]:
        code, limit = self._code, limit_of(c) + x.limit * y.limit
        if not (x.limit and y.limit):
            return list(c[:length])
        length = min(length, -(-limit.bit_length() // 32))
        x, y = (y, x) if code.known(x.register) is not None else (x, y)
        factor = code.known(y.register)
        is_long = self._multiplier in (Multiplier.LONG, Multiplier.DOUBLY_ADDING)
        if factor is not None and self._is_better_shifted(factor, length):
            total = self._by_shifts(c, x, factor, length)
        elif self._multiplier is Multiplier.NONE:
            product = self._call(*sorted((x, y), key=lambda word: -word.limit))
            total = self._sums.add(c, product, length)
        elif length == 1:
            total = [Word(self._low(c, x, y), WORD_MASK)]
        elif is_long:
            total = self._long(c, x, y, length)
        else:
            total = self._by_halves(c, x, y, length)
        return bounded(total, limit)

    def _is_better_shifted(self, factor: int, length: int) -> bool:
        if self._multiplier is Multiplier.NONE or factor == 1:
            return True
        if length > 1:
            return len(_signed_digits(factor)) <= _SPARSE_LONG[self._multiplier]
        return factor.bit_count() <= _SPARSE[self._code.isa]

    def _low(self, c: Words, x: Word, y: Word) -> int:
        code = self._code
        if not limit_of(c[:1]):
            product = code.multiply(x.register, y.register)
            if x.limit * y.limit <= WORD_MASK and self._multiplier is Multiplier.DOUBLY_ADDING:
                code.whole_products[product] = code.steps[-1]
            return product
        factor, parts = code.known(y.register), code.joined(c[0].register, x.register)
        if factor is not None and parts and factor < 1 << parts[1] and code.isa != "arm":
            # low + high * factor is the whole less high * (2^bits - factor), which needs no mask.
            whole, bits = parts
            return code.multiply_subtract(whole, x.register, code.constant((1 << bits) - factor))
        return code.multiply_add(c[0].register, x.register, y.register)

    def _long(self, c: Words, x: Word, y: Word, length: int) -> list[Word]:
        code, factors = self._code, (x.register, y.register)
        registers = tuple(word.register for word in c)
        summands = self._summands.get(registers)
        if length > 2 or not limit_of(c):
            if x.limit * y.limit <= WORD_MASK:
                return self._sums.add(c, [self._short(x, y)], length)
            product = [Word(register, WORD_MASK) for register in code.multiply_long(*factors)]
            return self._sums.add(c, bounded(product, x.limit * y.limit), length)
        if summands and self._multiplier is Multiplier.DOUBLY_ADDING:
            made = code.accumulate("umaal", summands[0].register, summands[1].register, *factors)
        else:
            high = registers[1] if len(c) > 1 else code.zero_above(registers[0])
            made = code.accumulate("umlal", registers[0], high, *factors)
        return [Word(register, WORD_MASK) for register in made]

    def _short(self, x: Word, y: Word) -> Word:
        return self._accumulate([], x, y, 1)[0]

    def _by_halves(self, c: Words, x: Word, y: Word, length: int) -> list[Word]:
        """A factor is split only while the product is too long for a word."""
        sums = self._sums
        x, y = (x, y) if x.limit >= y.limit else (y, x)
        if x.limit * y.limit <= WORD_MASK:
            return sums.add(c, [self._short(x, y)], length)
        x_low, x_high = self._split(x)
        if y.limit <= ones(_HALF):
            outer, middle = [self._short(x_low, y)], [self._short(x_high, y)]
        else:
            y_low, y_high = self._split(y)
            outer = [self._short(x_low, y_low), self._short(x_high, y_high)]
            first = self._short(x_low, y_high)
            if first.limit + x_high.limit * y_low.limit <= WORD_MASK:
                middle = self._accumulate([first], x_high, y_low, 1)
            else:
                middle = [first, self._short(x_high, y_low)]
        limit = x.limit * y.limit
        if len(c) > 2:  # so that only one carry runs up to the top
            for word in middle:
                outer = sums.add(outer, self._shifted(word, _HALF), 2)
            return sums.add(c, bounded(outer, limit), length)
        total = sums.add(c, outer, length)
        for word in middle:
            total = sums.add(total, self._shifted(word, _HALF), length)
        return total

    def _split(self, x: Word) -> list[Word]:
        code = self._code
        if (value := code.known(x.register)) is not None:
            return [self._sums.constant(value & ones(_HALF)), self._sums.constant(value >> _HALF)]
        if x.register not in self._halves:
            low = code.bitwise("and", x.register, code.constant(ones(_HALF)))
            high = code.shift("lsr", x.register, _HALF)
            self._halves[x.register] = [Word(low, ones(_HALF)), Word(high, x.limit >> _HALF)]
        return self._halves[x.register]

    def _by_shifts(self, c: Words, x: Word, factor: int, length: int) -> list[Word]:
        sums = self._sums
        if len(c) > 1 and factor.bit_count() > 1:
            return sums.add(c, self._by_shifts([], x, factor, min(length, 2)), length)
        total, limit, taken = list(c), limit_of(c), []
        # A run of ones is a power of two less another, if that overshoot takes no further word.
        signed = _signed_digits(factor)
        most = limit + x.limit * sum(1 << bit for bit, sign in signed if sign > 0)
        if len(signed) < factor.bit_count() and most >> 32 * length == 0:
            added = [bit for bit, sign in signed if sign > 0]
            taken = [bit for bit, sign in signed if sign < 0]
        else:
            added = [bit for bit in range(32) if factor >> bit & 1]
        for bit in added:
            limit += x.limit << bit
            total = bounded(sums.add(total, self._shifted(x, bit), length), limit)
        for bit in taken:
            total = sums.subtract(total, self._shifted(x, bit), length)
        return total

    def _shifted(self, x: Word, amount: int) -> list[Word]:
        code, limit = self._code, x.limit << amount
        low = Word(code.shift("lsl", x.register, amount), min(limit, WORD_MASK >> amount << amount))
        if limit <= WORD_MASK:
            return [low]
        return [low, Word(code.shift("lsr", x.register, 32 - amount), limit >> 32)]


def _signed_digits(value: int) -> list[tuple[int, int]]:
    """The non-adjacent form: the place and the sign of each digit that is not zero."""
    triple = 3 * value
    places = (bit for bit in range(33) if (triple ^ value) >> bit + 1 & 1)
    return [(bit, 1 if triple >> bit + 1 & 1 else -1) for bit in places]
