"""Arithmetic modulo the curve's order n, in constant time.

Three kernels do the work: a step of Montgomery's product, a sum, and a step of a division by n - 1.
Each leaves its result reduced, so that it is proved once, and its callers by its contract. On AVR a
short product is one kernel, which is faster.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache

from curvesmith.generator.algorithms.order import arithmetic, conversions, powers, scalars
from curvesmith.generator.algorithms.order.layout import Layout
from curvesmith.generator.ir.routines import Local, Names, Routine, Struct
from curvesmith.generator.ir.words import Function
from curvesmith.generator.machine import Machine
from curvesmith.model import Kernel


def routines(kernel: Kernel, names: Names, machine: Machine) -> list[Routine]:
    curve, layout = kernel.curve, _layout(kernel, machine)
    assert curve
    found = [
        *([] if layout.is_straight else [powers.multiply(names, layout)]),
        powers.invert(names, layout),
        *conversions.routines(names, curve, layout),
        scalars.from_seed(names, curve, layout),
        scalars.times_cofactor(names, curve, layout),
    ]
    return [replace(routine, types=(layout.struct,)) for routine in found]


def times_power_of_two(
    kernel: Kernel, names: Names, machine: Machine, exponent: int
) -> list[Routine]:
    """`scalar_times_power_N` for this exponent, with all that it may call."""
    layout = _layout(kernel, machine)
    meaning, power = f"2^{exponent} R mod n", 1 << exponent + layout.bits
    load = conversions.constant(names, layout, "power", meaning, power)
    own = load, scalars.times_power_of_two(names, layout, exponent, load.name)
    return [*routines(kernel, names, machine), *(replace(r, types=(layout.struct,)) for r in own)]


def kernels(kernel: Kernel, machine: Machine) -> Mapping[str, Function]:
    return _kernels(_layout(kernel, machine))


def local(names: Names, kernel: Kernel, machine: Machine, name: str) -> Local:
    return _layout(kernel, machine).local(names, name)


def struct(kernel: Kernel, machine: Machine) -> Struct:
    return _layout(kernel, machine).struct


def _layout(kernel: Kernel, machine: Machine) -> Layout:
    assert kernel.curve
    return Layout.of(kernel.curve, machine)


@cache
def _kernels(layout: Layout) -> Mapping[str, Function]:
    product = arithmetic.multiply if layout.is_straight else arithmetic.step
    built = (build(layout) for build in (product, arithmetic.add, arithmetic.shift_in))
    return {function.name: function for function in built}
