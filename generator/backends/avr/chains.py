"""Arithmetic on bytes through the carry flag, in pieces short enough for the register file.

A piece becomes one step, so nothing is ever put between its instructions. Where a number is too
long for one, the carry goes from piece to piece in a register.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, repeat

from curvesmith.generator.ir.folding import ones, possible
from curvesmith.generator.ir.words import Compute, Op, Opcode, Operand, Value

BYTE = 0xFF
MASK = "mask"  # the link that turns the carry into all ones, whatever its register held
UNARY = ("lsl", "rol", "lsr")
_LONGEST_PIECE = 10  # links, each with up to two registers
# The scheduler puts off what derives from one load alone, but products must keep their order.
_IN_ORDER = Value(8, 0)


@dataclass(eq=False, slots=True)
class Chain(Op):
    """A result and two operands for each instruction, of which it may ignore the second or both."""

    mnemonics: tuple[str, ...]


@dataclass(eq=False, slots=True)
class Product(Op):
    """Of its first two operands: the low byte, and the high."""


def length_of(limit: int) -> int:
    return -(-limit.bit_length() // 8)


class Bytes:
    """Writes operations on bytes, and knows the greatest value of each."""

    def __init__(self) -> None:
        self.ops: list[Op] = []
        self._most: dict[Value, int] = {}
        self._links: list[tuple[str, Operand, Operand, Operand]] = []

    def most(self, byte: Operand) -> int:
        return byte if isinstance(byte, int) else min(byte.possible, self._most.get(byte, BYTE))

    def fresh(self, most: int = BYTE) -> Value:
        value = Value(8, ones(most.bit_length()))
        self._most[value] = most
        return value

    def bounded(self, number: Sequence[Operand], limit: int) -> list[Operand]:
        kept = list(number[: length_of(limit)])
        for position, byte in enumerate(kept):
            if isinstance(byte, Value):
                self._most[byte] = min(self.most(byte), limit >> 8 * position)
        return [byte if self.most(byte) else 0 for byte in kept]

    def product(self, a: Operand, b: Operand) -> list[Operand]:
        most = self.most(a) * self.most(b)
        if isinstance(a, int) and isinstance(b, int):
            return [most & BYTE, most >> 8]
        if 1 in (a, b):
            return [b if a == 1 else a, 0]
        low, high = self.fresh(min(most, BYTE)), self.fresh(most >> 8) if most > BYTE else 0
        self.ops.append(Product((low, high), (a, b, _IN_ORDER)))
        return [low, high]

    def masked(self, byte: Operand, mask: Value) -> Operand:
        if byte in (0, BYTE):
            return mask if byte else 0
        result = Value(8, possible(byte))
        self._most[result] = self.most(byte)
        self.ops.append(Compute((result,), (mask, byte), Opcode.AND))
        return result

    def add(self, a: Iterable[Operand], b: Iterable[Operand], length: int) -> list[Operand]:
        """The low bytes of the sum. The carry runs only as far as it can be set."""
        total: list[Operand] = []
        for left, x, y in _columns(a, b, length):
            if not self._links and 0 in (x, y):
                total.append(x or y)
                continue
            most = self.most(x) + self.most(y) + bool(self._links)
            first, later = ("lsl", "rol") if x == y else ("add", "adc")
            total.append(self._link(first, later, *((x, y) if x else (y, x)), min(most, BYTE)))
            if most <= BYTE:
                self._flush()
            elif left > 1:
                self._break_if_long()
        self._flush()
        return total

    def subtract(self, a: Sequence[Operand], b: Sequence[Operand], length: int) -> list[Operand]:
        difference = self._subtract(a, b, length)
        self._flush()
        return difference

    def compare(self, a: Sequence[Operand], b: Sequence[Operand]) -> tuple[list[Operand], Value]:
        """The difference, and a mask that is all ones if it is negative. b is not 0."""
        return self._subtract(a, b, max(len(a), len(b))), self._mask()

    def shift_out(self, a: Sequence[Operand]) -> tuple[list[Operand], Value]:
        """A short number doubled, and a mask of the bit that leaves it."""
        return [self._link("lsl", "rol", byte, 0) for byte in a], self._mask()

    def _subtract(self, a: Sequence[Operand], b: Sequence[Operand], length: int) -> list[Operand]:
        difference: list[Operand] = []
        for left, x, y in _columns(a, b, length):
            difference.append(self._link("sub", "sbc", x, y) if self._links or y else x)
            if left > 1:
                self._break_if_long()
        return difference

    def _link(self, first: str, later: str, x: Operand, y: Operand, most: int = BYTE) -> Value:
        result = self.fresh(most)
        self._links.append((later if self._links else first, result, x, y))
        return result

    def _mask(self) -> Value:
        assert self._links
        mask = self._link(MASK, MASK, 0, 0)
        self._flush()
        return mask

    def _break_if_long(self) -> None:
        if len(self._links) >= _LONGEST_PIECE - 1:
            carry = self._link("rol", "rol", 0, 0, 1)
            self._flush()
            self._links.append(("lsr", 0, carry, 0))

    def _flush(self) -> None:
        if self._links:
            mnemonics, results, firsts, seconds = zip(*self._links, strict=True)
            self.ops.append(Chain(results, (*firsts, *seconds), mnemonics))
            self._links = []


def _columns(
    a: Iterable[Operand], b: Iterable[Operand], length: int
) -> Iterable[tuple[int, Operand, Operand]]:
    """Each with the number of columns above it. A byte is not asked for until its turn."""
    return zip(reversed(range(length)), chain(a, repeat(0)), chain(b, repeat(0)), strict=False)
