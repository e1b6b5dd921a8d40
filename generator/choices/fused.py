"""Where `reduce = fixed(fused = 1)` applies."""

from curvesmith.errors import Diagnostic, InputError
from curvesmith.generator.algorithms.vector import fused
from curvesmith.generator.algorithms.vector.kernels import is_carryless
from curvesmith.generator.choices.arithmetic import Arithmetic
from curvesmith.generator.ir.vectors import HALF
from curvesmith.generator.machine import Machine
from curvesmith.generator.options import place_of
from curvesmith.model import Algorithm, Kernel

_OPEN = (None, Algorithm("fixed"))
_UNFUSED = Algorithm("fixed", (("fused", 0),))
_WORDS = range(2, 17)
# A longer formula outgrows the cache of decoded instructions, and calls are faster.
_MOST_IN_ONE_LANE = 7


def widened(
    kernel: Kernel, machine: Machine, tiers: list[list[Arithmetic]]
) -> list[list[Arithmetic]]:
    """The same tiers with the fused forms, or those alone if they were asked for."""
    asked = kernel.choices.reduce
    words = -(-kernel.field.degree // HALF)
    applies = machine.vector_product and kernel.has_points and words in _WORDS
    pays = machine.lanes > 1 or words <= _MOST_IN_ONE_LANE

    def can_fuse(a: Arithmetic) -> bool:
        is_on_vectors = is_carryless(a.mul) and is_carryless(a.sqr) and a.reduce.name == "fixed"
        return bool(applies) and is_on_vectors

    def both(a: Arithmetic) -> list[Arithmetic]:
        forms = (_UNFUSED, fused.REDUCTION) if can_fuse(a) else (a.reduce,)
        return [a._replace(reduce=form) for form in forms]

    if asked in _OPEN and pays:
        return [[form for a in tier for form in both(a)] for tier in tiers]
    if not fused.is_asked(asked):
        return tiers
    if found := [kept for tier in tiers if (kept := [*filter(can_fuse, tier)])]:
        return found
    message = f"`reduce = {asked}` does not apply to this kernel"
    cause = (
        "it needs points over a field of 65 to 1,024 bits, and `clmul` in both `mul` and `sqr`, "
        "in assembly for `x86-64` or `aarch64`"
    )
    raise InputError(Diagnostic(message, place_of(kernel, "reduce"), cause, "set `reduce = fixed`"))
