"""The AArch64 instructions that kernels use: NEON and PMULL, timed as on a Neoverse N1."""

from curvesmith.isa.vectors import Timing

# The low halves of v8 to v15 belong to the caller.
VECTOR_REGISTERS = (*range(8), *range(16, 32))
ARGUMENT_REGISTERS = ("x0", "x1", "x2", "x3", "x4", "x5")
STACK_POINTER = "sp"
INSTRUCTION_BYTES = 4
LARGEST_ADDEND = 4095

INSTRUCTIONS = {
    "ldr": Timing(5, 0.5),
    "str": Timing(2, 1),
    **dict.fromkeys(("eor", "and", "mov", "movi", "ext", "zip1", "zip2"), Timing(2, 0.5)),
    **dict.fromkeys(("shl", "ushr", "pmull", "pmull2"), Timing(2, 1)),
    "dup": Timing(3, 1),
    **dict.fromkeys(("neg", "add", "sub", "adrp"), Timing(1, 1 / 3)),
    "ret": Timing(1, 1),
}
