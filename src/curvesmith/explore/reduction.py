"""What one reduction modulo p costs, which no exported function shows by itself."""

from curvesmith.generator.algorithms.oef.subfield import Loops, Style, Subfield
from curvesmith.generator.backends.mac2424 import Mac2424Backend
from curvesmith.isa.mac2424 import LOAD, LOAD_PART, STORE
from curvesmith.model import Kernel, extension


def reduction_cycles(kernel: Kernel) -> int:
    """Of the greatest sum in a column, from an accumulator to an accumulator."""
    field, backend = extension(kernel.field), Mac2424Backend(kernel.target)
    folds = str(kernel.choices.reduce) == "fold"
    f = Subfield(Style(field, backend.machine, folds, Loops.NONE), "reduce", "r = sum mod p")
    most = (1 + field.w * (field.degree - 1)) * (field.prime - 1) ** 2
    r, total = f.pointer("r", 1, field.prime - 1, writable=True), f.pointer("sum", 1, most)
    r[0] = f.reduce(f.numbers.add(total[0], f.numbers.constant(1)))
    runs = backend.primitives(f.function)
    arithmetic = sum(p.cycles * n for p, n in runs.items() if p not in (LOAD, LOAD_PART, STORE))
    return arithmetic - 1  # the addition only brings the sum into an accumulator
