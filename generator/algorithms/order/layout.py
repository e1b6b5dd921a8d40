"""How a residue modulo the curve's order lies in memory."""

from dataclasses import dataclass, replace

from curvesmith.generator.ir import routines
from curvesmith.generator.ir.builder import Builder
from curvesmith.generator.ir.routines import Local, Names, Struct
from curvesmith.generator.machine import Machine
from curvesmith.model import Curve, ExtensionField

TYPE = "sc"
_WIDEST_WORD = 32  # C99 has no type for the product of two wider ones
_LONGEST_STRAIGHT = 24  # bytes; each takes up to 90 bytes of code
_BYTE_MACHINE_LIMB = 24  # two limbs, two carries and two factors of this size fill AVR's registers


@dataclass(frozen=True)
class Layout:
    """A limb is what one turn of a loop works on, and is a whole number of words."""

    order: int
    machine: Machine  # with the word of a residue
    limb: int  # in bits
    limbs: int

    @classmethod
    def of(cls, curve: Curve, machine: Machine) -> "Layout":
        machine = replace(machine, word=min(machine.word, _WIDEST_WORD))
        if machine.integers:
            limb = max(machine.word, machine.integers.narrowest)
        else:
            limb = _BYTE_MACHINE_LIMB if machine.word == 8 else machine.word
        # It also has room for a coefficient of the field, which a tiny order may be below.
        prime = curve.field.prime if isinstance(curve.field, ExtensionField) else 0
        return cls(curve.order, machine, limb, -(-max(curve.order, prime).bit_length() // limb))

    @property
    def bits(self) -> int:
        """Montgomery's R is 2 to this power."""
        return self.limb * self.limbs

    @property
    def words(self) -> int:
        return self.bits // self.machine.word

    @property
    def size(self) -> int:
        return self.bits // 8

    @property
    def word_type(self) -> str:
        return f"uint{self.machine.word}_t"

    @property
    def is_straight(self) -> bool:
        """Whether a row of the product is written out, and so skips the zero bytes of n."""
        machine = self.machine
        is_avr = machine.word == 8 and not machine.is_compiled
        return is_avr and machine.may_multiply and self.words <= _LONGEST_STRAIGHT

    @property
    def step(self) -> str:
        """The name of the kernel that multiplies by one limb."""
        return f"sc_step_{self.limb}"

    @property
    def struct(self) -> Struct:
        summary = (
            "A number below n, the lowest word first. The residue a is held as a R mod n, "
            f"with R = 2^{self.bits}."
        )
        return Struct(TYPE, summary, others=(Local(self.word_type, "w", self.size, self.words),))

    def local(self, names: Names, name: str, length: int | None = None) -> Local:
        return Local(names.symbol(TYPE), name, self.size * (length or 1), length)

    def builder(self, name: str, summary: str, method: str) -> Builder:
        code = Builder(self.machine, name, summary, method)
        code.function.word = self.machine.word
        return code


def output(names: Names, name: str) -> routines.Parameter:
    return routines.Parameter(f"{names.symbol(TYPE)} *", name)


def operand(names: Names, name: str) -> routines.Parameter:
    return routines.Parameter(f"const {names.symbol(TYPE)} *", name)
