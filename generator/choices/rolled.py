"""The candidates for `mul` that keep their loops, and so make every field kernel small."""

from collections.abc import Sequence

from curvesmith.errors import Diagnostic, InputError
from curvesmith.generator.algorithms.rolled_comb import row_words
from curvesmith.generator.machine import Machine
from curvesmith.generator.options import place_of
from curvesmith.model import Algorithm, Kernel

_MOST_STRIPS = 8


def is_asked(mul: Algorithm | None) -> bool:
    return bool(mul and (mul.get("loops") or mul.get("strips")))


def check(kernel: Kernel) -> None:
    mul = base = kernel.choices.mul
    while base and isinstance(inner := base.get("base"), Algorithm):
        base = inner
    if base is None or not is_asked(base):
        return
    place = place_of(kernel, "mul")
    if base is not mul:
        cause = "a multiplier in loops takes operands of any length whole"
        way_out = f"choose `mul = {base}` alone, or leave its loops out"
        raise InputError(
            Diagnostic(f"`{base}` cannot be the base of `karatsuba`", place, cause, way_out)
        )
    if base.get("loops") == 0:
        message = f"`strips = {base.get('strips')}` conflicts with `loops = 0`"
        way_out = "leave `strips` out, or set `loops = 1`"
        raise InputError(Diagnostic(message, place, "only a comb in loops has strips", way_out))


def forms(kernel: Kernel, machine: Machine, muls: Sequence[Algorithm]) -> list[Algorithm]:
    """Of those multipliers that have any, with all of their parameters set."""
    found = []
    for mul in muls:
        if mul.get("loops") == 0 or mul.get("aligned"):
            continue
        if mul.name == "comb":
            found += _combs(kernel, machine, mul)
        elif mul.name in ("comb_lr", "shift_add"):
            found.append(Algorithm(mul.name, tuple({**dict(mul.parameters), "loops": 1}.items())))
    return found


def _combs(kernel: Kernel, machine: Machine, comb: Algorithm) -> list[Algorithm]:
    window, loops, strips = map(comb.get, ("window", "loops", "strips"))
    assert isinstance(window, int)
    return [
        Algorithm("comb", (("window", window), ("loops", depth), ("strips", count)))
        for depth in ([loops] if loops else (1, 2))
        for count in ([strips] if strips else _strips(machine, kernel.field.degree, window))
    ]


def _strips(machine: Machine, bits: int, window: int) -> list[int]:
    """The fewest whose rows fit the registers, and one more for a smaller table."""
    counts = range(1, min(machine.words(bits), _MOST_STRIPS) + 1)
    fitting = [n for n in counts if row_words(machine, bits, window, n) < machine.held_words]
    return fitting[:2] or [counts[-1] if machine.held_words else 1]
