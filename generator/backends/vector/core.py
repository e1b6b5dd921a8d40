"""What one instruction set brings to the shared passes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from curvesmith.generator.backends.vector.steps import Line, Selection
from curvesmith.generator.ir.words import Op, Value
from curvesmith.isa.vectors import Instruction, Memory, Register, Timing


class Frame(NamedTuple):
    opening: list[Instruction]
    closing: list[Instruction]
    stack: int  # with the return address


@dataclass(frozen=True)
class Core:
    description: str
    convention: str
    directives: tuple[str, ...]
    registers: Sequence[int]  # the vector registers that a function need not save
    arguments: Sequence[str]
    stack_pointer: str
    table_register: str | None  # which the frame points at the constants, if they need one
    product_work: int  # how many plain operations a carry-less product is worth

    # The steps for XOR, AND, or an operation of `ir.vectors`.
    select: Callable[[Selection, Op], None]
    # The steps that fill a vector with the bit that an argument holds.
    spread_bit: Callable[[Selection, Value, str], None]
    move: Callable[[Register | Memory, Register | Memory], Instruction]  # to, from
    frame: Callable[[int, str | None], Frame]  # from the bytes of spills, and the table if any
    timing: Callable[[str], Timing]
    size: Callable[[Sequence[Instruction]], int]
    spell: Callable[[Instruction], str]

    # What opens and closes a loop: from its table, the bytes of a row of that, and its turns.
    # A core that has loops selects the operations on quarters too.
    loop: Callable[[Memory, int, int], tuple[list[Line], list[Line]]] | None = None
    row_register: str = ""  # which that points at each row in turn
    crosses_halves: bool = False  # a product may take a low half and a high one
    lanes: int = 1  # the vectors in a register
    takes_any_address: bool = False  # an operand in memory need not be aligned
    after_lanes: tuple[Instruction, ...] = ()  # what ends a function that has used the high ones
