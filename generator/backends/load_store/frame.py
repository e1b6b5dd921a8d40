"""The places of local arrays and of spills."""

from collections.abc import Callable, Mapping

from curvesmith.generator.backends.load_store import homes
from curvesmith.generator.backends.load_store.core import Core
from curvesmith.generator.backends.load_store.steps import WORD_BYTES, Step
from curvesmith.generator.ir.words import Array, Function


def fill(
    function: Function, core: Core, allocate: Callable[[Mapping[Array, int]], list[Step]]
) -> tuple[list[Step], int]:
    """The steps and the size of the frame. Spills lie above the arrays if sp reaches there."""
    below = 0
    while True:
        offsets, end = _place_locals(function, below)
        steps, spills = homes.settle(allocate(offsets), core, 0 if below else end)
        if spills <= below:
            return steps, end
        if not below and end + spills - WORD_BYTES in core.stack_offsets:
            return steps, end + spills
        below = spills


def _place_locals(function: Function, start: int) -> tuple[dict[Array, int], int]:
    """The offset of each array from sp, and where they end. Small ones are within easy reach."""
    offsets = {}
    for array in sorted(function.locals, key=lambda array: array.size):
        offsets[array] = start
        start += array.size * WORD_BYTES
    return offsets, start
