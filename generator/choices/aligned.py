"""The combs whose table is aligned to pages: faster on AVR, for more RAM."""

from collections.abc import Sequence

from curvesmith.errors import Diagnostic, InputError
from curvesmith.generator.algorithms import nibble_comb
from curvesmith.generator.choices import rolled
from curvesmith.generator.machine import Machine
from curvesmith.generator.options import place_of
from curvesmith.model import Algorithm, Kernel

_PLAIN = Algorithm("comb", (("window", nibble_comb.WINDOW),))
_ALIGNED = Algorithm("comb", (*_PLAIN.parameters, ("aligned", 1)))


def check(kernel: Kernel, machine: Machine) -> None:
    comb = kernel.choices.mul
    while comb and isinstance(inner := comb.get("base"), Algorithm):
        comb = inner
    if comb is None or not comb.get("aligned"):
        return
    if not nibble_comb.applies(machine, nibble_comb.WINDOW):
        cause = "only AVR assembly finds a row faster on a page"
    elif comb.get("window") not in (None, nibble_comb.WINDOW):
        cause = f"the rows fill a page only with `window = {nibble_comb.WINDOW}`"
    elif rolled.is_asked(comb):
        cause = "a comb in loops walks its table with a pointer"
    else:
        return
    message = f"`aligned = 1` does not apply to `{comb}` on target {kernel.target.name}"
    raise InputError(Diagnostic(message, place_of(kernel, "mul"), cause, "leave `aligned` out"))


def forms(kernel: Kernel, machine: Machine, muls: Sequence[Algorithm]) -> list[Algorithm]:
    """Of the multipliers that `auto` found. One that was asked for is taken as it stands."""
    if kernel.choices.mul or not nibble_comb.applies(machine, nibble_comb.WINDOW):
        return []
    over = (dict(mul.parameters) for mul in muls if mul.get("base") == _PLAIN)
    karatsubas = [Algorithm("karatsuba", tuple({**p, "base": _ALIGNED}.items())) for p in over]
    return [_ALIGNED] * (_PLAIN in muls) + karatsubas
