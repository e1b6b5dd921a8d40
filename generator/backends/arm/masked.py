"""The product of two words where no multiply may see them, as a subroutine."""

from curvesmith.generator.ir.builder import Builder
from curvesmith.generator.ir.folding import ones
from curvesmith.generator.ir.numbers import ZERO, Number, Numbers
from curvesmith.generator.ir.words import Function, Operand
from curvesmith.generator.machine import Machine


def product(machine: Machine, x_bits: int, y_bits: int, together: int) -> Function:
    """It works on so many bits of y `together`: XScale waits for a word that it is to shift."""
    summary = "x * y, by adding x under a mask from each bit of y"
    code = Builder(machine, f"times_{x_bits}x{y_bits}", summary, helper=True)
    # With no bound on y, its top bit becomes a mask as the others do, and the proof needs none.
    x, y = code.scalar("x", 32, ones(x_bits)), code.scalar("y", 32)
    numbers, total = Numbers(code), ZERO
    for start in range(0, y_bits, together):
        bits = range(start, min(start + together, y_bits))
        masks = [code.mask_of(code.field_of(y, bit, 1)) for bit in bits]
        terms = [Number((code.and_(x, mask),), ones(x_bits)) for mask in masks]
        for bit, term in zip(bits, terms, strict=True):
            total = numbers.add(total, numbers.shift_left(term, bit))
    result: Operand = total.words[0]
    if len(total.words) > 1:
        low, high = (code.resize(word, 64) for word in total.words)
        result = code.or_(low, code.shl(high, 32))
    code.give(result)
    return code.function
