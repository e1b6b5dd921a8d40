"""Operations on virtual registers, each in the fewest instructions that the core has for it.

A shift is written out, and remembered. Where every user folds it into an operand, it is dead code.
"""

from curvesmith.generator.backends.arm.core import core_of
from curvesmith.generator.backends.load_store.emitter import Emitter
from curvesmith.generator.backends.load_store.steps import CONSTANT, Step
from curvesmith.isa import arm
from curvesmith.isa.arm import SP, WORD_MASK

_TABLE_LOADS = {8: "ldrb", 16: "ldrh", 32: "ldr"}


class Arithmetic(Emitter):
    def __init__(self, isa: str) -> None:
        super().__init__(core_of(isa))
        self.isa = isa
        self.is_thumb1 = isa == "thumb1"
        self.whole_products: dict[int, Step] = {}  # each `mul` that is known not to overflow
        self._fields: dict[int, tuple[int, int, int]] = {}

    def emit(
        self,
        mnemonic: str,
        *sources: int,
        immediates: tuple[int, ...] = (),
        shift: str = "",
        remark: str = "",
        tied: bool = False,
    ) -> int:
        """`tied` says that Thumb-1 has only a form that overwrites the first source."""
        result = self.fresh()
        ties = int(tied and self.is_thumb1)
        self.steps.append(
            Step(mnemonic, (result,), sources, immediates, shift, remark=remark, tied=ties)
        )
        return result

    def joined(self, low: int, high: int) -> tuple[int, int] | None:
        """The word of which these are the two parts, and the bits of the lower."""
        whole, kind, bits = self._shifts.get(high, (high, "", 0))
        return (
            (whole, bits) if kind == "lsr" and self._fields.get(low) == (whole, 0, bits) else None
        )

    def address_of(self, symbol: str) -> int:
        address = self.fresh()
        self.steps.append(Step("ldr", (address,), symbol=f"={symbol}"))
        return address

    def look_up(self, table: int, index: int, bits: int) -> int:
        load, scale = _TABLE_LOADS[bits], (bits // 8).bit_length() - 1
        if scale and self.isa == "thumb2":
            return self.emit(load, table, index, shift=f"lsl #{scale}")
        return self.emit(load, table, self.shift("lsl", index, scale))

    def shift_by(self, kind: str, a: int, amount: int) -> int:
        return self.emit(kind, a, amount, tied=True)

    def rest_of(self, amount: int) -> int:
        return self.subtract_from(32, amount)

    def shift_out(self, kind: str, a: int, rest: int) -> int:
        """A shift by 32 gives zero."""
        return self.shift_by(kind, a, rest)

    def bitwise(self, mnemonic: str, a: int, b: int) -> int:
        if a in self._known or (b not in self._known and b not in self._shifts):
            a, b = (b, a) if a in self._known or a in self._shifts else (a, b)
        if (value := self._known.get(b)) is not None:
            if value == 0:
                return b if mnemonic == "and" else a
            if mnemonic == "and" and (masked := self._masked(a, value)) is not None:
                return masked
            if arm.is_immediate(self.isa, value):
                return self.emit(mnemonic, a, immediates=(value,))
            a, b = (b, a) if a in self._shifts and not self.is_thumb1 else (a, b)
        return self._with_shifted(mnemonic, a, b, tied=True)

    def add(self, a: int, b: int) -> int:
        if a == SP and self.is_thumb1:
            return self.emit("add", b, SP, tied=True)
        return self._with_shifted("add", a, b)

    def plus(self, a: int, b: int) -> int:
        """Of data, where either may be a constant or a shifted word."""
        a, b = self._flexible_last(a, b)
        return self.add_constant(a, self._known[b]) if b in self._known else self.add(a, b)

    def minus(self, a: int, b: int) -> int:
        if b in self._known and arm.is_addend(self.isa, self._known[b]):
            return self.add_constant(a, -self._known[b])
        if a in self._shifts and b not in self._shifts and not self.is_thumb1:
            return self._with_shifted("rsb", b, a)
        return self._with_shifted("sub", a, b)

    def chained(self, mnemonic: str, a: int, b: int) -> int:
        """One step that takes the carry, or sets it, or both."""
        if mnemonic.startswith("ad"):
            a, b = self._flexible_last(a, b)
        if b in self._known and arm.is_immediate(self.isa, self._known[b]):
            return self.emit(mnemonic, a, immediates=(self._known[b],))
        return self._with_shifted(mnemonic, a, b, tied=mnemonic in arm.TAKES_CARRY)

    def _flexible_last(self, a: int, b: int) -> tuple[int, int]:
        is_flexible = a in self._shifts or (a in self._known and b not in self._shifts)
        return (b, a) if is_flexible else (a, b)

    def add_constant(self, a: int, value: int) -> int:
        mnemonic, size = "add" if value >= 0 else "sub", abs(value)
        if a == SP:
            reaches = size <= arm.NARROW_STACK_REACH and self.is_thumb1
            if value >= 0 and (reaches or arm.is_addend(self.isa, size)):
                return self._remake(Step("add", sources=(SP,), immediates=(size,)))
        elif value == 0:
            return a
        elif arm.is_addend(self.isa, size):
            return self.emit(mnemonic, a, immediates=(size,), tied=size >= 8)
        return self.add(a, self.constant(value))

    def subtract_from(self, value: int, a: int) -> int:
        if value and self.is_thumb1:
            return self.emit("sub", self.constant(value), a)
        return self.emit("rsb", a, immediates=(value,))

    def negate(self, a: int) -> int:
        """The negative of one bit is that bit, copied to all the others."""
        source, kind, amount = self._shifts.get(a, (a, "", 0))
        if (kind, amount) == ("lsr", 31):
            return self.shift("asr", source, 31)
        source, start, width = self._fields.get(a, (a, 0, 0))
        if width != 1:
            return self.subtract_from(0, a)
        if self.isa == "thumb2":
            return self.emit("sbfx", source, immediates=(start, 1))
        return self.shift("asr", self.shift("lsl", source, 31 - start), 31)

    def above(self, a: int, b: int) -> int:
        difference = self.emit("subs", b, a)
        return self.subtract_from(0, self.emit("sbcs", difference, difference, tied=True))

    def top_bit(self, a: int) -> int:
        return self.subtract_from(31, self.emit("clz", self.bitwise("orr", a, self.constant(1))))

    def multiply_long(self, a: int, b: int) -> tuple[int, int]:
        assert not self.is_thumb1, "Thumb-1 has no long multiply"
        results = self.fresh(), self.fresh()
        # Before ARMv6, a product that overwrites its first factor is unpredictable.
        self.steps.append(Step("umull", results, (a, b), keeps_sources=self.isa == "arm"))
        return results

    def multiply(self, a: int, b: int) -> int:
        result = self.emit("mul", a, b, tied=True)
        self.steps[-1].keeps_sources = self.isa == "arm"
        return result

    def multiply_add(self, c: int, a: int, b: int) -> int:
        if self.is_thumb1:
            return self.plus(c, self.multiply(a, b))
        result = self.emit("mla", a, b, c)
        self.steps[-1].keeps_sources = self.isa == "arm"
        return result

    def multiply_subtract(self, c: int, a: int, b: int) -> int:
        if self.isa == "thumb2":
            return self.emit("mls", a, b, c)
        return self.minus(c, self.multiply(a, b))

    def accumulate(self, mnemonic: str, low: int, high: int, a: int, b: int) -> tuple[int, int]:
        results, sources = (self.fresh(), self.fresh()), (low, high, a, b)
        self.steps.append(Step(mnemonic, results, sources, tied=2, keeps_sources=self.isa == "arm"))
        return results

    def zero_above(self, low: int) -> int:
        """A zero that may be overwritten. A whole product gives one for nothing, as `umull`."""
        if step := self.whole_products.pop(low, None):
            step.mnemonic, step.results = "umull", (low, self.fresh())
            return step.results[1]
        return self.emit(CONSTANT, immediates=(0,))

    def _with_shifted(self, mnemonic: str, a: int, b: int, *, tied: bool = False) -> int:
        if b in self._shifts and not self.is_thumb1:
            source, kind, amount = self._shifts[b]
            return self.emit(mnemonic, a, source, shift=f"{kind} #{amount}")
        return self.emit(mnemonic, a, b, tied=tied)

    def _masked(self, a: int, mask: int) -> int | None:
        """a & mask, if that can do without a register for the mask."""
        if mask == WORD_MASK:
            return a
        if mask & mask + 1 == 0:
            source, kind, start = self._shifts.get(a, (a, "lsr", 0))
            source, start = (source, start) if kind == "lsr" else (a, 0)
            width = min(mask.bit_length(), 32 - start)
            result = self._field(a, source, start, width)
            self._fields[result] = source, start, width
            return result
        if not arm.is_immediate(self.isa, mask) and arm.is_immediate(self.isa, mask ^ WORD_MASK):
            return self.emit("bic", a, immediates=(mask ^ WORD_MASK,))
        return None

    def _field(self, shifted: int, source: int, start: int, width: int) -> int:
        if self.isa != "arm" and width in (8, 16) and (start == 0 or self.is_thumb1):
            return self.emit("uxtb" if width == 8 else "uxth", shifted)
        if self.isa == "thumb2":
            return self.emit("ubfx", source, immediates=(start, width))
        if self.isa == "arm" and width <= 8:
            return self.emit("and", shifted, immediates=((1 << width) - 1,))
        return self.shift("lsr", self.shift("lsl", source, 32 - start - width), 32 - width)
