"""The frame of a kernel. It calls nothing, and uses no register that it would have to save."""

from curvesmith.generator.backends.vector.core import Frame
from curvesmith.isa.aarch64 import LARGEST_ADDEND, STACK_POINTER
from curvesmith.isa.vectors import Instruction

TABLE_REGISTER = "x10"


def frame(spills: int, table: str | None) -> Frame:
    assert spills <= LARGEST_ADDEND
    opening, closing = (
        [Instruction(mnemonic, (STACK_POINTER, STACK_POINTER, spills))] if spills else []
        for mnemonic in ("sub", "add")
    )
    if table:
        opening += [
            Instruction("adrp", (TABLE_REGISTER, table)),
            Instruction("add", (TABLE_REGISTER, TABLE_REGISTER, f":lo12:{table}")),
        ]
    return Frame(opening, [*closing, Instruction("ret")], spills)
