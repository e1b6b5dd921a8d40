"""Products of 16-bit numbers in C, for a multiplier that must not see a secret."""

from functools import cache

from curvesmith.generator.ir.builder import Builder
from curvesmith.generator.ir.folding import possible
from curvesmith.generator.ir.words import Function, Operand
from curvesmith.generator.machine import Machine

_BITS = 32  # of the operands and the product


def multiply(code: Builder, a: Operand, b: Operand) -> Operand:
    if isinstance(b, int):
        return code.apply(_by_constant(code.machine, b), a)
    short, long = sorted((a, b), key=possible)
    return code.apply(_by_masks(code.machine, possible(short).bit_length()), short, long)


@cache
def _by_masks(machine: Machine, bits: int) -> Function:
    method = "Shift-and-add under masks, since the multiplier may finish early."
    code = Builder(machine, f"multiply_{bits}", f"a * b, for a below 2^{bits}", method, helper=True)
    a, b = code.scalar("a", _BITS), code.scalar("b", _BITS)
    total: Operand = 0
    for bit in range(bits):
        term = code.shl(code.and_(b, code.mask_of(code.field_of(a, bit, 1))), bit)
        total = code.named(code.add(total, term, _BITS) if bit else term, "sum")
    code.give(total)
    return code.function


@cache
def _by_constant(machine: Machine, factor: int) -> Function:
    method = "Each term reads a anew, or a compiler would make a multiply of them."
    code = Builder(machine, f"times_{factor}", f"{factor} a", method, helper=True)
    code.function.hides_scalars = True
    a = code.scalar("a", _BITS)
    total: Operand = 0
    for bit in reversed([n for n in range(factor.bit_length()) if factor >> n & 1]):
        term = code.shl(a, bit)
        total = code.named(code.add(total, term, _BITS) if total else term, "sum")
    code.give(total)
    return code.function
