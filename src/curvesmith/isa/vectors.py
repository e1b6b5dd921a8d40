"""What the descriptions of the vector instruction sets have in common."""

from dataclasses import dataclass
from typing import NamedTuple

VECTOR_BYTES = 16


class Timing(NamedTuple):
    """In cycles, on one typical core. It ranks designs, and predicts no other core's time."""

    latency: int
    throughput: float  # from one to the next, if they are independent


@dataclass(frozen=True, slots=True)
class Register:
    """A vector register. Any other is named by a string."""

    number: int


@dataclass(frozen=True, slots=True)
class Memory:
    base: str  # a register, or the symbol of a table
    offset: int = 0
    is_aligned: bool = False
    is_half: bool = False  # 64 bits, which a load extends with zeros


Operand = Register | Memory | str | int


@dataclass(frozen=True, slots=True)
class Instruction:
    """The destination comes first, and an immediate last."""

    mnemonic: str
    operands: tuple[Operand, ...] = ()
    is_wide: bool = False  # it works on two lanes
