"""Numbers too long for any register file, worked on a limb at a time."""

from collections.abc import Iterator
from functools import cache

from curvesmith.generator.ir.builder import Builder
from curvesmith.generator.ir.folding import ones
from curvesmith.generator.ir.native_numbers import numbers_for
from curvesmith.generator.ir.numbers import ZERO, Carry, Number, Numbers
from curvesmith.generator.ir.words import Array, Function, Index, Operand, Value
from curvesmith.generator.machine import Machine


class Limbs:
    """In rolled loops the modulus is an array on the stack: on AVR a constant one takes RAM."""

    def __init__(self, code: Builder, modulus: int, bits: int, limb: int, *, rolled: bool) -> None:
        self.code, self.numbers = code, numbers_for(code)
        self.bits, self.count, self.most = limb, bits // limb, ones(limb)
        self._modulus, self._words = modulus, limb // code.word
        self._stored: Array | None = None
        if rolled and self.count > 1:
            self._stored = code.local("modulus", bits // code.word)
            plain = Numbers(code)
            plain.store(self._stored, 0, plain.constant(modulus), self._stored.words)

    def each(self, *carries: Carry, start: int = 0) -> Iterator[Index]:
        turns = self.numbers.loop(self.count - start, *carries, rolled=bool(self._stored))
        return (i + start for i in turns)

    def load(self, array: Array, i: Index) -> Number:
        return self.numbers.load(array, i * self._words, self.most)

    def modulus(self, i: Index) -> Number:
        if isinstance(i, int):
            return self.numbers.constant(self._modulus >> self.bits * i & self.most)
        assert self._stored
        return self.load(self._stored, i)

    def carry_on(self, total: Number, carry: Carry) -> Number:
        """The low limb of the total. The rest becomes the carry."""
        low, carry.value = self.numbers.split(self.numbers.named(total, "sum"), self.bits)
        return low

    def store(self, array: Array, i: Index, limb: Number) -> None:
        self.numbers.store(array, i * self._words, limb, self._words)

    def reduce(self, r: Array, top: Number) -> None:
        """r, with `top` as a further limb, is below twice the modulus. It is left below it."""
        code, numbers = self.code, self.numbers
        code.note("subtract the modulus, by adding its complement")
        carry = Carry("carry", numbers.constant(1), 1)
        for i in self.each(carry):
            limb = self.modulus(i)
            complement = (
                numbers.constant(self.most - limb.limit)
                if isinstance(i, int)
                else numbers.subtract(numbers.constant(self.most), limb)
            )
            total = numbers.add(numbers.add(self.load(r, i), complement), carry.value)
            self.store(r, i, self.carry_on(total, carry))

        code.note("add it back if that did not carry out")
        mask = self._unless(numbers.split(numbers.add(top, carry.value), 1)[0])
        carry = Carry("carry", ZERO, 1)
        for i in self.each(carry):
            limb = self.modulus(i)
            masked = Number(tuple(code.and_(word, mask) for word in limb.words), limb.limit)
            total = numbers.add(numbers.add(self.load(r, i), masked), carry.value)
            self.store(r, i, self.carry_on(total, carry))

    def _unless(self, bit: Number) -> Operand:
        """All ones for 0, and zero for 1."""
        code, [flag] = self.code, bit.words
        assert isinstance(flag, Value)
        mask = code.xor(code.mask_of(flag), ones(flag.bits))
        if code.machine.integers:
            mask = code.apply(_opaque(code.machine, flag.bits), mask)
        return code.named(mask, "mask")


@cache
def _opaque(machine: Machine, bits: int) -> Function:
    method = "A compiler that knew a mask to have two values could branch on it."
    code = Builder(machine, "sc_opaque", "the mask, unchanged", method, helper=True)
    code.function.hides_scalars = True
    code.give(code.scalar("mask", bits))
    return code.function
