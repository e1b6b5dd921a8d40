"""The candidates for `mul` and `reduce` on an optimal extension field."""

from itertools import product

from curvesmith.errors import Diagnostic, InputError
from curvesmith.generator.algorithms.oef.reduction import product_cost
from curvesmith.generator.algorithms.oef.subfield import Loops
from curvesmith.generator.choices.arithmetic import Arithmetic
from curvesmith.generator.machine import Machine
from curvesmith.generator.options import place_of
from curvesmith.model import Algorithm, ExtensionField, Kernel, extension

_COLUMN = Algorithm("column")
_FOLD, _DIVIDE = Algorithm("fold"), Algorithm("divide")
# In multiply instructions. A longer product is never written out in full.
_LONGEST_STRAIGHT = 1300
# Karatsuba's sums go through memory, which columns of fewer multiplies than this do not repay.
_DEAR_COLUMN = 128
_SHORTEST_PIECE = 3


def tiers(kernel: Kernel, machine: Machine) -> list[list[Arithmetic]]:
    """Each tier keeps more loops than the last, so it is smaller and slower."""
    field, asked = extension(kernel.field), kernel.choices.reduce
    reducers = [asked] if asked else [_FOLD, *[_DIVIDE] * machine.has_division_step]
    pairs = list(product(_multipliers(kernel, field, machine), reducers))
    length = product_cost(machine, field.prime, field.prime) * field.degree**2
    is_short = machine.held_words > 0 and length <= _LONGEST_STRAIGHT
    return [
        [Arithmetic(mul, None, reduce, loops) for mul, reduce in pairs]
        for loops in Loops
        if is_short or loops is not Loops.NONE
    ]


def _multipliers(kernel: Kernel, field: ExtensionField, machine: Machine) -> list[Algorithm]:
    asked, m = kernel.choices.mul, field.degree
    possible = range(1, (m - 1).bit_length() + 1)
    held = [depth for depth in possible if _is_held(field, machine, depth)]
    depths = [depth for depth in held if m >> depth >= _SHORTEST_PIECE]
    if asked is None:
        column = product_cost(machine, field.prime, field.prime) * m
        may_pay = column >= _DEAR_COLUMN or not machine.secret_factor
        return [_COLUMN, *(_karatsuba(depth, _COLUMN) for depth in depths if may_pay)]
    if asked.name != "karatsuba":
        return [asked]
    depth, base = asked.get("depth"), asked.get("base") or _COLUMN
    assert isinstance(base, Algorithm) and not isinstance(depth, Algorithm)
    if depth and depth not in held:
        message = f"`mul = {asked}` does not apply to a field of degree {m}"
        cause = f"an element has {m} coefficients, and a piece at least one"
        if depth in possible:
            message = f"`mul = {asked}` conflicts with `target = {kernel.target.name}`"
            cause = f"its sums would outgrow an accumulator of {machine.widest_number} bits"
        way_out = f"the largest that applies is `depth = {held[-1]}`"
        raise InputError(Diagnostic(message, place_of(kernel, "mul"), cause, way_out))
    return [_karatsuba(levels, base) for levels in ([depth] if depth else depths or [1])]


def _is_held(field: ExtensionField, machine: Machine, depth: int) -> bool:
    """Each level halves the terms of a sum, and adds a bit to both factors."""
    most = -(-field.degree >> depth) * (field.prime - 1 << depth) ** 2
    return machine.widest_number is None or most >> machine.widest_number == 0


def _karatsuba(depth: int, base: Algorithm) -> Algorithm:
    return Algorithm("karatsuba", (("depth", depth), ("base", base)))
