"""The cheapest way found to make the points of some digits in Z[tau], each from an earlier one."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

from curvesmith.generator.algorithms.scalars.tau import Number, Ring

# In squarings, roughly. A Frobenius map is 3 of them on a whole point, and 2 on an affine one.
_CONJUGATE, _AFFINE_SUM, _MIXED_SUM = 26, 33, 58
_POWERS = range(1, 7)


class Step(NamedTuple):
    """tau^power times entry `source`, plus `sign` times the point itself, which is entry 0.

    With a sign of 0 it is 2 / tau times that entry. The result may be the opposite of the digit:
    negation is cheaper once the entry is affine.
    """

    entry: int
    value: Number
    source: int
    power: int = 0
    sign: int = 0


@cache
def steps(ring: Ring, digits: Sequence[Number], has_conjugate: bool) -> tuple[Step, ...] | None:
    """`digits` begins with 1. None if one of them is not a single step from the others."""
    entry_of = {(s * r0, s * r1): i for i, (r0, r1) in enumerate(digits) for s in (1, -1)}
    held, taken = {0: digits[0]}, []

    def ways(source: int) -> Iterator[tuple[int, Step]]:
        if has_conjugate:
            value = ring.times(ring.conjugate((0, 1)), held[source])
            yield _CONJUGATE, Step(entry_of.get(value, 0), value, source)
        for power, sign in product(_POWERS, (1, -1)):
            r0, r1 = ring.times_tau(held[source], power)
            cost = _MIXED_SUM + 3 * power if source else _AFFINE_SUM + 2 * power
            yield cost, Step(entry_of.get((r0 + sign, r1), 0), (r0 + sign, r1), source, power, sign)

    while len(held) < len(digits):
        # The latest entry comes first, since it is still at hand.
        new = [way for source in reversed(held) for way in ways(source) if way[1].entry not in held]
        if not new:
            return None
        _, step = min(new, key=lambda way: way[0])
        held[step.entry] = step.value
        taken.append(step)
    return tuple(taken)
