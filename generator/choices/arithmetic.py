"""One candidate for the field kernels, of either family."""

from typing import NamedTuple

from curvesmith.generator.algorithms.oef.subfield import Loops
from curvesmith.model import Algorithm


class Arithmetic(NamedTuple):
    """The choices that shape the field kernels."""

    mul: Algorithm
    sqr: Algorithm | None  # None on an OEF, where it follows `mul`
    reduce: Algorithm
    loops: Loops = Loops.NONE  # on an OEF. No key sets it: it follows from the budgets
