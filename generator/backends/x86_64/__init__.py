"""The x86-64 back end: what the shared vector passes need to know of SSE and PCLMULQDQ."""

from dataclasses import replace

from curvesmith.generator.backends.vector.core import Core
from curvesmith.generator.backends.x86_64 import avx, frame, printer, selector
from curvesmith.isa import x86_64
from curvesmith.isa.vectors import Instruction

EXTENSION = x86_64.EXTENSION
CORE = Core(
    description="x86-64 code with SSE4.1 and PCLMULQDQ",
    convention="System V ABI",
    directives=(),
    registers=x86_64.VECTOR_REGISTERS,
    arguments=x86_64.ARGUMENT_REGISTERS,
    stack_pointer=x86_64.STACK_POINTER,
    table_register=None,
    product_work=4,
    select=selector.select,
    spread_bit=selector.spread_bit,
    move=selector.move,
    frame=frame.frame,
    timing=lambda mnemonic: x86_64.INSTRUCTIONS[mnemonic].timing,
    size=x86_64.total_size,
    spell=printer.spell,
    crosses_halves=True,
    loop=selector.loop,
    row_register=x86_64.ROW_REGISTER,
)
WIDE_CORE = replace(
    CORE,
    description="x86-64 code with AVX2 and VPCLMULQDQ",
    select=avx.select,
    spread_bit=avx.spread_bit,
    move=avx.move,
    lanes=2,
    takes_any_address=True,
    # SSE code is slow while the high lanes are in use.
    after_lanes=(Instruction("vzeroupper"),),
)
