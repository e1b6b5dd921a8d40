"""The candidates for `mul` and `reduce` on an optimal extension field."""

from curvesmith.errors import Diagnostic, InputError
from curvesmith.generator.algorithms.oef.reduction import product_cost
from curvesmith.generator.algorithms.oef.subfield import Loops
from curvesmith.generator.choices.arithmetic import Arithmetic
from curvesmith.generator.machine import Machine
from curvesmith.generator.options import place_of
from curvesmith.model import Algorithm, ExtensionField, Kernel, extension

_COLUMN = Algorithm("column")
_FOLD = Algorithm("fold")
# In multiply instructions. A longer product is never written out in full.
_LONGEST_STRAIGHT = 1300
# Karatsuba's sums go through memory, which cheaper products than this do not repay.
_DEAR_PRODUCT = 4
_SHORTEST_PIECE = 3


def tiers(kernel: Kernel, machine: Machine) -> list[list[Arithmetic]]:
    """Each tier keeps more loops than the last, so it is smaller and slower."""
    field = extension(kernel.field)
    # Folding ends in division steps where those are cheaper, so `divide` never beats it.
    reduce = kernel.choices.reduce or _FOLD
    cost = product_cost(machine, field.prime, field.prime)
    is_short = machine.held_words > 0 and cost * field.degree**2 <= _LONGEST_STRAIGHT
    return [
        [Arithmetic(mul, None, reduce, loops) for mul in _multipliers(kernel, field, cost)]
        for loops in Loops
        if is_short or loops is not Loops.NONE
    ]


def _multipliers(kernel: Kernel, field: ExtensionField, cost: int) -> list[Algorithm]:
    asked = kernel.choices.mul
    depths = [d for d in range(1, 4) if field.degree >> d >= _SHORTEST_PIECE]
    if asked is None:
        return [_COLUMN, *(_karatsuba(d, _COLUMN) for d in depths if cost >= _DEAR_PRODUCT)]
    if asked.name != "karatsuba":
        return [asked]
    depth, base = asked.get("depth"), asked.get("base") or _COLUMN
    assert isinstance(base, Algorithm) and not isinstance(depth, Algorithm)
    deepest = (field.degree - 1).bit_length()
    if depth and depth > deepest:
        message = f"`mul = {asked}` does not apply to a field of degree {field.degree}"
        cause = f"an element has {field.degree} coefficients, and a piece at least one"
        way_out = f"the largest that applies is `depth = {deepest}`"
        raise InputError(Diagnostic(message, place_of(kernel, "mul"), cause, way_out))
    return [_karatsuba(levels, base) for levels in ([depth] if depth else depths or [1])]


def _karatsuba(depth: int, base: Algorithm) -> Algorithm:
    return Algorithm("karatsuba", (("depth", depth), ("base", base)))
