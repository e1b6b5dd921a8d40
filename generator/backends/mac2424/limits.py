"""The kernels that the coprocessor cannot run."""

from curvesmith.errors import Diagnostic, InputError
from curvesmith.generator.options import may_multiply, place_of
from curvesmith.isa.mac2424 import ACCUMULATOR_BITS, WORD_BITS
from curvesmith.model import ExtensionField, Kernel


def check(kernel: Kernel) -> None:
    field, target = kernel.field, f"`target = {kernel.target.name}`"
    elsewhere = "or another target, such as `c` or `cortex-m4`"
    if not isinstance(field, ExtensionField):
        message = f"the binary field {field.name} conflicts with {target}"
        cause = "the MAC2424's primitives work on integers"
        way_out = f"choose an optimal extension field, such as that of `oef160`, {elsewhere}"
    elif (bits := field.prime.bit_length()) > WORD_BITS:
        message = f"the prime of {field.name} does not fit a word of {target}"
        cause = f"p = {field.prime} has {bits} bits, and the MAC2424 multiplies {WORD_BITS}"
        way_out = f"choose a prime below 2^{WORD_BITS}, such as that of `oef160`, {elsewhere}"
    elif not may_multiply(kernel):
        message = f"`multiplier = variable` conflicts with `timing = constant` on {target}"
        cause = "every product goes through the MAC2424, which takes one cycle for each"
        way_out = "leave `multiplier` out, or set `timing = variable`"
    else:
        _check_depth(kernel, field)
        return
    raise InputError(Diagnostic(message, place_of(kernel, "target"), cause, way_out))


def _check_depth(kernel: Kernel, field: ExtensionField) -> None:
    """Each level of Karatsuba's method adds a bit to the factors."""

    def bits(depth: int) -> int:
        return (-(-field.degree >> depth) * (field.prime - 1 << depth) ** 2).bit_length()

    mul, deepest = kernel.choices.mul, (field.degree - 1).bit_length()
    depth = mul.get("depth") if mul else None
    if isinstance(depth, int) and depth <= deepest and bits(depth) > ACCUMULATOR_BITS:
        message = f"`mul = {mul}` conflicts with `target = {kernel.target.name}`"
        cause = f"its sums need {bits(depth)} bits, and an accumulator has {ACCUMULATOR_BITS}"
        most = max(level for level in range(depth) if bits(level) <= ACCUMULATOR_BITS)
        way_out = f"the largest that fits is `depth = {most}`"
        raise InputError(Diagnostic(message, place_of(kernel, "mul"), cause, way_out))
