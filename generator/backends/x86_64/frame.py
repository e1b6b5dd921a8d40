"""The frame of a kernel. It calls nothing, and every vector register is the caller's to save."""

from curvesmith.generator.backends.vector.core import Frame
from curvesmith.isa.vectors import VECTOR_BYTES, Instruction
from curvesmith.isa.x86_64 import RETURN_ADDRESS_BYTES, STACK_POINTER


def frame(spills: int, table: str | None) -> Frame:
    """Constants are addressed from rip, so the table needs no register."""
    if not spills:
        return Frame([], [Instruction("ret")], RETURN_ADDRESS_BYTES)
    size = spills + VECTOR_BYTES - RETURN_ADDRESS_BYTES  # which aligns the spills
    down, up = (Instruction(mnemonic, (STACK_POINTER, size)) for mnemonic in ("subq", "addq"))
    return Frame([down], [up, Instruction("ret")], size + RETURN_ADDRESS_BYTES)
