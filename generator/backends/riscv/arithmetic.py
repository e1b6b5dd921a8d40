"""Operations on virtual registers, each in the fewest instructions that the core has for it.

Shifts and fields are written out, and remembered. Where every user goes back to their source, they
are dead code.
"""

from curvesmith.generator.backends.load_store.emitter import WORD_MASK, Emitter
from curvesmith.generator.backends.load_store.steps import Step
from curvesmith.generator.backends.riscv.core import CORE
from curvesmith.isa.riscv import IMMEDIATES, SP

_TABLE_LOADS = {8: "lbu", 16: "lhu", 32: "lw"}


def signed(value: int) -> int:
    return value - (value >> 31 << 32)


class Arithmetic(Emitter):
    def __init__(self, *, has_zbb: bool, may_multiply: bool) -> None:
        super().__init__(CORE)
        self._has_zbb, self._may_multiply = has_zbb, may_multiply
        self._fields: dict[int, tuple[int, int, int]] = {}  # the source, the lowest bit, the width
        self._complements: dict[int, int] = {}

    def address_of(self, symbol: str) -> int:
        address = self.fresh()
        self.steps.append(Step("lla", (address,), symbol=symbol))
        return address

    def look_up(self, table: int, index: int, bits: int) -> int:
        entry = self.add(table, self.times(index, bits // 8))
        return self.emit(_TABLE_LOADS[bits], entry, immediates=(0,))

    def bitwise(self, mnemonic: str, a: int, b: int) -> int:
        if a in self._known or (a in self._complements and b not in self._known):
            a, b = b, a
        if (value := self.known(b)) is not None:
            if value == 0:
                return b if mnemonic == "and" else a
            if mnemonic == "and" and value & value + 1 == 0:
                return self._low_bits(a, value.bit_length())
            if signed(value) in IMMEDIATES:
                result = self.emit(f"{mnemonic}i", a, immediates=(signed(value),))
                if (mnemonic, value) == ("xor", WORD_MASK):
                    self._complements[result] = a
                return result
        if self._has_zbb and (fused := self._fused(mnemonic, a, b)) is not None:
            return fused
        return self.emit(mnemonic, a, b)

    def add(self, a: int, b: int) -> int:
        return self.emit("add", a, b)

    def add_constant(self, a: int, value: int) -> int:
        if value not in IMMEDIATES:
            return self.add(a, self.constant(value))
        if a == SP:
            return self._remake(Step("addi", sources=(SP,), immediates=(value,)))
        return self.emit("addi", a, immediates=(value,)) if value else a

    def times(self, a: int, factor: int) -> int:
        if factor.bit_count() > 1 and self._may_multiply:
            return self.multiply(a, self.constant(factor))
        if a in self._fields:
            # The shift that brings a field down may as well leave it scaled.
            (source, start, width), scale = self._fields[a], (factor & -factor).bit_length() - 1
            if scale and (mask := (1 << width) - 1 << scale) in IMMEDIATES:
                moved = self.shift("srli" if start > scale else "slli", source, abs(start - scale))
                a, factor = self.emit("andi", moved, immediates=(mask,)), factor >> scale
        return super().times(a, factor)

    def negate(self, a: int) -> int:
        """The negative of one bit is that bit, copied to all the others."""
        source, kind, amount = self._shifts.get(a, (a, "", 0))
        if (kind, amount) == ("srli", 31):
            return self.shift("srai", source, 31)
        source, start, width = self._fields.get(a, (a, 0, 0))
        if width == 1:
            return self.shift("srai", self.shift("slli", source, 31 - start), 31)
        return self.emit("neg", a)

    def shift_by(self, kind: str, a: int, amount: int) -> int:
        return self.emit(kind.removesuffix("i"), a, amount)

    def rest_of(self, amount: int) -> int:
        return self.emit("xori", amount, immediates=(31,))

    def shift_out(self, kind: str, a: int, rest: int) -> int:
        """In two steps, since a shift by 32 is one by 0."""
        return self.shift_by(kind, self.shift(kind, a, 1), rest)

    def above(self, a: int, b: int) -> int:
        return self.emit("sltu", b, a)

    def top_bit(self, a: int) -> int:
        assert self._has_zbb
        zeros = self.emit("clz", self.emit("ori", a, immediates=(1,)))
        return self.emit("xori", zeros, immediates=(31,))

    def multiply(self, a: int, b: int) -> int:
        return self.emit("mul", a, b)

    def multiply_long(self, a: int, b: int) -> tuple[int, int]:
        high = self.emit("mulhu", a, b)  # in this order a core may fuse the two
        return self.multiply(a, b), high

    def _fused(self, mnemonic: str, a: int, b: int) -> int | None:
        """One instruction of Zbb that takes in what made the operands."""
        if b in self._complements:
            inverted = {"and": "andn", "or": "orn", "xor": "xnor"}[mnemonic]
            return self.emit(inverted, a, self._complements[b])
        if mnemonic != "and" and a in self._shifts and b in self._shifts:
            left, (source, kind, amount) = sorted((self._shifts[a], self._shifts[b]))
            if kind == "srli" and left == (source, "slli", 32 - amount):
                return self.emit("rori", source, immediates=(amount,))
        return None

    def _low_bits(self, a: int, width: int) -> int:
        source, kind, start = self._shifts.get(a, (a, "srli", 0))
        source, start = (source, start) if kind == "srli" else (a, 0)
        if start + width >= 32:
            return a
        if (mask := (1 << width) - 1) in IMMEDIATES:
            result = self.emit("andi", a, immediates=(mask,))
        elif width == 16 and self._has_zbb:
            result = self.emit("zext.h", a)
        else:
            result = self.shift("srli", self.shift("slli", source, 32 - start - width), 32 - width)
        self._fields[result] = source, start, width
        return result
