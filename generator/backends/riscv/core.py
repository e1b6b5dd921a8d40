"""An RV32 core, as the shared passes see it."""

from curvesmith.generator.backends.load_store.core import Core, Mnemonics
from curvesmith.isa import riscv

CORE = Core(
    Mnemonics("mv", "lw", "sw", "call", "slli", "srli", "xor", "and", "or"),
    # First those that need no saving, and of them the ones that 16-bit instructions can name.
    (*riscv.ARGUMENT_REGISTERS, *riscv.TEMPORARY_REGISTERS, *riscv.SAVED_REGISTERS, riscv.RA),
    riscv.ARGUMENT_REGISTERS,
    riscv.SP,
    offsets=riscv.IMMEDIATES,
    stack_offsets=riscv.IMMEDIATES,
)
