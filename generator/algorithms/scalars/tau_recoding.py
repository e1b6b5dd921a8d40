"""`tau_recode`: the regular tau-adic digits of a scalar, with no branch and no table.

Numbers are arrays of limbs, the lowest first. Each part of a remainder is held plus half the range
of its array, so nothing is ever negative.
"""

import re
from dataclasses import dataclass
from math import ceil, sqrt

from curvesmith.generator.algorithms.points.branch_free import HIDDEN_BIT
from curvesmith.generator.algorithms.scalars.tau import Number
from curvesmith.generator.algorithms.scalars.tau_digits import SPARE_BITS, Expansion
from curvesmith.generator.algorithms.validate import order_data
from curvesmith.generator.ir.folding import ones
from curvesmith.generator.ir.routines import (
    Assign,
    Clear,
    Comment,
    Data,
    For,
    If,
    Local,
    Names,
    Parameter,
    Return,
    Routine,
    Statement,
    invoke,
)
from curvesmith.generator.machine import Machine

_WIDE = {8: "unsigned", 16: "uint32_t", 32: "uint64_t"}
_WIDEST_SHIFTED = 16  # of a limb that is multiplied by shifts


@dataclass(frozen=True)
class Recoder:
    names: Names
    expansion: Expansion
    bits: int  # of a limb
    may_multiply: bool
    is_unrolled: bool  # whether a step is written out, so that its limbs stay in registers

    @classmethod
    def of(cls, names: Names, expansion: Expansion, machine: Machine) -> "Recoder":
        bits = min(machine.word, machine.secret_factor or _WIDEST_SHIFTED)
        return cls(names, expansion, bits, machine.secret_factor > 0, machine.word > 32)

    def routines(self) -> list[Routine]:
        parts = self._product, self._make_odd, self._round, self._add_product, self._digit
        return [*(part() for part in parts), self._recode()]

    @property
    def _limb(self) -> str:
        return f"uint{self.bits}_t"

    @property
    def _wide(self) -> str:
        return _WIDE[self.bits]

    @property
    def _long(self) -> int:
        """The limbs of the scalar, and of the fraction of a reciprocal."""
        return -(-(self.expansion.curve.order.bit_length() + 1 + SPARE_BITS) // self.bits)

    @property
    def _reciprocals(self) -> list[int]:
        return [round(abs(r) * (1 << self.bits * self._long)) for r in self.expansion.reciprocals]

    @property
    def _short(self) -> int:
        """The limbs of a part of a remainder or of the basis."""
        part = ceil(self.expansion.radii[0] * sqrt(8 / 7))
        part = max(part, *(abs(value) for number in self.expansion.basis for value in number))
        return -(-(2 * part + 1).bit_length() // self.bits)

    @property
    def _quotient(self) -> int:
        """The limbs of a quotient and of a reciprocal."""
        return max(-(-max(self._reciprocals).bit_length() // self.bits), self._short)

    def _array(self, name: str, length: int, qualifier: str = "") -> Parameter:
        return Parameter(f"{qualifier}{self._limb} ", name, str(length))

    def _low(self, target: str, value: str) -> Assign:
        return Assign(target, f"({self._limb}){value}")

    def _sum(
        self, name: str, start: str, *pairs: tuple[str, str], new: str = ""
    ) -> list[Statement]:
        """name = start, plus the product of each secret with its public factor."""
        if self.may_multiply:
            first, *others = (f"({self._wide}){secret} * {factor}" for secret, factor in pairs)
            added = (Assign(name, product, operator="+=") for product in others)
            return [Assign(name, f"{start} + {first}", new), *added]
        calls = (invoke("tau_product", *pair) for pair in pairs)
        return [Assign(name, start, new), *(Assign(name, call, operator="+=") for call in calls)]

    def _product(self) -> Routine:
        add = Assign("sum", f"({self._wide})secret << i", operator="+=")
        body: list[Statement] = [
            Assign("hidden", "factor", f"const volatile {self._limb}"),
            Assign("sum", "0", self._wide),
            For("i", self.bits, [If("((hidden >> i) & 1u) != 0", [add], chance=0.5)]),
            Return("sum"),
        ]
        parameters = Parameter(f"{self._limb} ", "secret"), Parameter(f"{self._limb} ", "factor")
        summary = "secret * factor, without the multiplier, whose time depends on its operands"
        return Routine("tau_product", summary, parameters, body, returns=self._wide)

    def _make_odd(self) -> Routine:
        curve, each = self.expansion.curve, self.bits // 8
        size, order = curve.scalar_bytes, self.names.symbol("order")

        def put(position: int | str, byte: str) -> Statement:
            if each == 1:
                return self._low(f"odd[{position}]", byte)
            shifted = (
                f"({self._limb})(({self._limb})(uint8_t){byte} << (8 * ({position} % {each})))"
            )
            return Assign(f"odd[{position} / {each}]", shifted, operator="|=")

        added = f"k[{size - 1} - i] + ({order}[{size - 1} - i] & mask)"
        body: list[Statement] = [
            Assign("is_even", f"(uint8_t)((k[{size - 1}] & 1u) ^ 1u)", HIDDEN_BIT),
            Assign("mask", "0u - is_even", "const unsigned"),
            Assign("sum", "0", "unsigned"),
            *[Clear("odd", str(self._long * each))] * (self._long * each > size or each > 1),
            For("i", size, [Assign("sum", f"(sum >> 8) + {added}"), put("i", "sum")]),
            *[put(size, "(sum >> 8)")] * (curve.order.bit_length() == 8 * size),
        ]
        parameters = self._array("odd", self._long), self.names.bytes_in("k", "SCALAR_BYTES")
        summary = "odd = whichever of k and k + n is odd"
        return Routine("tau_make_odd", summary, parameters, body, data=(order_data(curve),))

    def _round(self) -> Routine:
        long, short, carry = self._long, self._quotient, f"(sum >> {self.bits})"
        column = [
            *self._sum("sum", f"{carry} + q[j]", ("limb", "reciprocal[j]")),
            self._low("q[j - 1]", "sum"),
        ]
        row: list[Statement] = [
            Assign("limb", "odd[i]", f"const {self._limb}"),
            Assign(
                "half", f"i == {long - 1} ? {1 << self.bits - 1:#x}u : 0u", f"const {self._wide}"
            ),
            *self._sum("sum", "half + q[0]", ("limb", "reciprocal[0]"), new=self._wide),
            *[For("j", short, column, start=1)] * (short > 1),
            self._low(f"q[{short - 1}]", carry),
        ]
        body: list[Statement] = [Clear("q", str(short * self.bits // 8)), For("i", long, row)]
        parameters = (
            self._array("q", short),
            self._array("odd", long, "const "),
            self._array("reciprocal", short, "const "),
        )
        summary = f"q = odd * reciprocal / 2^{long * self.bits}, rounded to the nearest integer"
        return Routine("tau_round", summary, parameters, body)

    def _add_product(self) -> Routine:
        short = self._short
        column = [
            *self._sum("sum", f"(sum >> {self.bits}) + r[i + j]", ("limb", "factor[j]")),
            self._low("r[i + j]", "sum"),
        ]
        row: list[Statement] = [
            Assign("limb", "q[i]", f"const {self._limb}"),
            Assign("sum", "0", self._wide),
            For("j", f"{short} - i", column, turns=(short + 1) / 2),
        ]
        parameters = (
            self._array("r", short),
            *(self._array(a, short, "const ") for a in ("q", "factor")),
        )
        summary = f"r += q * factor, modulo 2^{short * self.bits}"
        return Routine("tau_add_product", summary, parameters, [For("i", short, row)])

    def _digit(self) -> Routine:
        alphabet, short, bits = self.expansion.alphabet, self._short, self.bits
        shift, rows = alphabet.shift, alphabet.matrix
        scaled = [(a << bits - shift, b << bits - shift) for a, b in rows]

        def terms(row: Number, i: int | str) -> list[tuple[str, str]]:
            limbs = (
                f"r{part}[{i}]"
                if factor > 0
                else f"({self._limb})(r{part}[{i}] ^ {ones(bits):#x}u)"
                for part, factor in enumerate(row)
            )
            return [(limb, f"{abs(factor):#x}u") for limb, factor in zip(limbs, row, strict=True)]

        def turn(i: int | str, below: int | str) -> list[Statement]:
            lines: list[Statement] = []
            for part, row in enumerate(scaled):
                lines += self._sum(f"sum{part}", f"(sum{part} >> {bits})", *terms(row, i))
            return lines + [self._low(f"r{part}[{below}]", f"sum{part}") for part in (0, 1)]

        first: list[Statement] = []
        last: list[Statement] = []
        for part, row in enumerate(scaled):
            name, room = f"sum{part}", (1 << bits) - sum(map(abs, row))
            assert room > 0
            start = sum(-factor for factor in row if factor < 0) + (part << bits - 1)
            first += self._sum(name, f"({self._wide}){start:#x}u", *terms(row, 0), new=self._wide)
            last.append(
                self._low(f"r{part}[{short - 1}]", f"(({name} >> {bits}) + {room // 2:#x}u)")
            )
        middle: list[Statement] = [For("i", short, turn("i", "i - 1"), start=1)] * (short > 1)
        if self.is_unrolled:
            middle = [line for i in range(1, short) for line in turn(i, i - 1)]
        body: list[Statement] = [
            Comment("minus a number is its complement plus 1; the second sum also takes a half"),
            *first,
            Assign("fraction", f"({self._limb})sum0", f"const {self._limb}"),
            *middle,
            Comment("the sums hold only a share of the offset, and this is the rest"),
            *last,
            Assign("top", f"(uint8_t)((r0[0] & 1u) << {shift - 1})", "const uint8_t"),
            self._low("r0[0]", f"((r0[0] & {ones(bits) - 1:#x}u) | 1u)"),
            Return(f"(uint8_t)(top | (fraction >> {bits - shift + 1}))"),
        ]
        summary = (
            f"divides an odd r0 + r1 tau by tau^{shift}, and gives the code of what is left over"
        )
        method = (
            f"The quotient is ({_spell(rows[0])}, {_spell(rows[1])}) / {1 << shift}. Its first "
            "part is rounded to an odd integer, and its second to any. Each part is held plus "
            f"2^{short * bits - 1}."
        )
        parameters = self._array("r0", short), self._array("r1", short)
        return Routine("tau_digit", summary, parameters, body, returns="uint8_t", method=method)

    def _recode(self) -> Routine:
        expansion, short, half = self.expansion, self._short, f"{1 << self.bits - 1:#x}u"
        alphabet, length = expansion.alphabet, expansion.length
        start = [Assign("r0[i]", "odd[i]"), Assign("r1[i]", "0")]
        body: list[Statement] = [
            invoke("tau_make_odd", "odd", "k"),
            For("i", short, start),
            self._low(f"r0[{short - 1}]", f"(r0[{short - 1}] + {half})"),
            Assign(f"r1[{short - 1}]", half),
            Comment("take off the nearest multiples of 2 delta and of tau delta"),
        ]
        data: list[Data] = []

        def constant(name: str, summary: str, value: int, count: int = short) -> str:
            limbs = tuple(value >> self.bits * i & ones(self.bits) for i in range(count))
            data.append(Data(name, f"{summary}, lowest limb first.", limbs, self.bits))
            return self.names.symbol(name)

        for j, multiple in enumerate(("2 delta", "tau delta")):
            sign = -1 if expansion.reciprocals[j] > 0 else 1
            summary = f"How often 2^{self._long * self.bits} holds {multiple}, without the sign"
            reciprocal = constant(
                f"tau_reciprocal{j}", summary, self._reciprocals[j], self._quotient
            )
            body.append(invoke("tau_round", "q", "odd", reciprocal))
            for part, value in enumerate(expansion.basis[j]):
                summary = f"The part r{part} of {'-' * (sign < 0)}{multiple}, in two's complement"
                factor = constant(f"tau_step{j}{part}", summary, sign * value)
                body.append(invoke("tau_add_product", f"r{part}", "q", factor))

        turn = [
            Assign("code", invoke("tau_digit", "r0", "r1"), "const uint8_t"),
            Assign("digits[i]", f"(uint8_t)(code ^ {alphabet.flip}u)"),
        ]
        top = f"digits[{length - 1}]"
        body += [
            For("i", length, turn),
            Comment("the last remainder was a digit itself, whose code differs in its top bit"),
            Assign(top, f"(uint8_t)({top} ^ {alphabet.entries}u)"),
        ]
        lengths = {"odd": self._long, "q": self._quotient, "r0": short, "r1": short}
        return Routine(
            "tau_recode",
            f"digits = k modulo delta in powers of tau^{alphabet.shift}, lowest first; none is 0",
            (self.names.bytes_out("digits", length), self.names.bytes_in("k", "SCALAR_BYTES")),
            body,
            data=tuple(data),
            method="delta has the norm n, and takes every point of order n to infinity.",
            locals=tuple(Local(self._limb, a, n * self.bits // 8, n) for a, n in lengths.items()),
        )


def _spell(row: Number) -> str:
    text = f"{row[0]} r0 {'+' if row[1] > 0 else '-'} {abs(row[1])} r1"
    return re.sub(r"\b1 ", "", text)
