"""Where a search starts: the designs that the cost model finds worth their memory."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from curvesmith.errors import InputError
from curvesmith.generator import budget, pareto, search
from curvesmith.generator.ir.routines import Names
from curvesmith.generator.space import Space
from curvesmith.model import Kernel
from curvesmith.tune.neighbours import with_choices


class Seed(NamedTuple):
    kernel: Kernel  # its budgets are its own sizes, so it takes no table that it can do without
    cycles: float
    flash: int
    ram: int


def modelled_front(kernel: Kernel) -> list[Seed]:
    """The fastest comes first. Empty if the kernel's choices conflict."""
    try:
        space = Space(kernel, Names("ec"))
        designs = [d for d in search.trade_offs(space) if budget.fits(space.kernel, d)]
    except InputError:
        return []
    seeds = []
    for design in designs:
        flash, ram = design.footprint.flash, design.footprint.ram
        choices = vars(design.choices) | {"max_flash": flash, "max_ram": ram}
        seeds.append(Seed(with_choices(kernel, **choices), design.speed.cycles, flash, ram))
    return pareto.front(seeds, lambda seed: seed[1:])


def spread_out(fronts: Sequence[Sequence[Seed]]) -> list[Seed]:
    """The fastest of each front, and then always the seed least like those before it.

    A front has a long tail of very slow designs, which count for less.
    """
    taken = [front[0] for front in fronts if front]
    left = [seed for front in fronts for seed in front[1:]]

    def novelty(seed: Seed) -> float:
        return min(_distance(seed, other) for other in taken) / math.sqrt(seed.cycles + 1)

    while left:
        taken.append(max(left, key=novelty))
        left = [seed for seed in left if seed is not taken[-1]]
    return taken


def _distance(first: Seed, second: Seed) -> float:
    pairs = zip(first[1:], second[1:], strict=True)
    return math.hypot(*(math.log((a + 1) / (b + 1)) for a, b in pairs))
