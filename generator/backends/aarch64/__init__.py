"""The AArch64 back end: what the shared vector passes need to know of NEON and PMULL."""

from curvesmith.generator.backends.aarch64 import frame, printer, selector
from curvesmith.generator.backends.vector.core import Core
from curvesmith.isa import aarch64

CORE = Core(
    description="AArch64 code with NEON and PMULL",
    convention="AAPCS64",
    directives=(".arch armv8-a+crypto",),
    registers=aarch64.VECTOR_REGISTERS,
    arguments=aarch64.ARGUMENT_REGISTERS,
    stack_pointer=aarch64.STACK_POINTER,
    table_register=frame.TABLE_REGISTER,
    product_work=1,
    select=selector.select,
    spread_bit=selector.spread_bit,
    move=selector.move,
    frame=frame.frame,
    timing=aarch64.INSTRUCTIONS.__getitem__,
    size=lambda code: len(code) * aarch64.INSTRUCTION_BYTES,
    spell=printer.spell,
)
