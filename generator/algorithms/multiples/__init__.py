"""What the protocols ask of the group: `base_multiply`, `joint_multiply` and `affine_sum`."""

from collections.abc import Mapping
from dataclasses import dataclass

from curvesmith.generator.algorithms.multiples import comb, fetching, joint, separate, sums
from curvesmith.generator.algorithms.multiples.comb_table import Comb
from curvesmith.generator.algorithms.oef import points as oef_points
from curvesmith.generator.algorithms.points import SYSTEMS, group
from curvesmith.generator.algorithms.points.layout import Layout
from curvesmith.generator.algorithms.scalars.regular_tau import Secrecy
from curvesmith.generator.algorithms.scalars.tables import Table
from curvesmith.generator.algorithms.scalars.tau import is_koblitz
from curvesmith.generator.ir.routines import Names, Routine
from curvesmith.generator.ir.words import Function
from curvesmith.generator.machine import Machine
from curvesmith.generator.options import may_index_constants, may_multiply
from curvesmith.model import Algorithm, BinaryField, Kernel

_TEETH = (7, 5, 3)
_MOST_TEETH_SCANNED = 5  # beyond this, reading every entry costs what the shorter loop saves


@dataclass(frozen=True)
class Option:
    """How much memory the multiples of G, and verification, may take."""

    teeth: int = 0  # of the comb, whose table has 2^(teeth - 1) points; 0 for no comb
    is_joint: bool = False  # whether verification has a loop of its own, with a table in RAM

    def __str__(self) -> str:
        if not self.teeth:
            return "no table of G"
        comb = f"a comb of {1 << self.teeth - 1} multiples of G"
        return comb + ", and a loop of its own for verification" * self.is_joint


PLAIN = Option()


def options(kernel: Kernel) -> list[Option]:
    """Largest first, and `PLAIN` last."""
    assert kernel.curve is not None
    most = kernel.curve.order.bit_length() // 2
    if _must_scan(kernel):
        most = min(most, _MOST_TEETH_SCANNED)
    verifies = "ecdsa" in (kernel.choices.api or ("ecdsa",))
    kinds = (True, False) if verifies and not _own_method_is_faster(kernel) else (False,)
    return [*(Option(t, is_joint) for is_joint in kinds for t in _TEETH if t <= most), PLAIN]


def routines(
    kernel: Kernel, names: Names, machine: Machine, option: Option = PLAIN
) -> list[Routine]:
    """They need the field, and the kernel's `scalar_multiply`."""
    layout = _layout(kernel, names, machine)
    found = [sums.affine_sum(names, layout.curve), separate.affine_multiply(names, layout.curve)]
    found.append(separate.add_base(names))
    if not option.teeth:
        return [*found, separate.base_multiply(names), separate.joint_multiply(layout)]
    shape, scans = Comb(layout.curve, option.teeth), _must_scan(kernel)
    found += group.routines(layout).values()
    if not _reads_flash(kernel):
        found.append(fetching.from_array(names, shape, machine, _system(kernel)))
    is_constant_time = kernel.choices.timing != "variable"
    found += comb.routines(
        layout, shape, is_constant_time, scans, oef_points.has_whole_table(kernel)
    )
    if not option.is_joint or _own_method_is_faster(kernel):
        return [*found, separate.joint_multiply(layout)]
    if is_koblitz(layout.curve):
        return [*found, *joint.by_frobenius(layout, Secrecy.of(kernel, machine))]
    table_of = Table.of if layout.is_binary else oef_points.table_for(kernel)
    return [*found, *joint.sharing_doublings(layout, shape, table_of, scans)]


def kernels(kernel: Kernel, machine: Machine, option: Option = PLAIN) -> Mapping[str, Function]:
    """The comb's table depends on `coordinates`."""
    if not option.teeth or not _reads_flash(kernel):
        return {}
    assert kernel.curve is not None
    shape = Comb(kernel.curve, option.teeth)
    return {"comb_fetch": fetching.from_flash(shape, machine, _system(kernel))}


def _reads_flash(kernel: Kernel) -> bool:
    return kernel.target.isa == "avr" and kernel.choices.language == "asm"


def _system(kernel: Kernel) -> str:
    return (kernel.choices.coordinates or Algorithm("lopez_dahab")).name


def _own_method_is_faster(kernel: Kernel) -> bool:
    """Whether the kernel's scalar method and the comb, one after the other, beat a joint loop."""
    curve, choices = kernel.curve, kernel.choices
    assert curve is not None
    if choices.scalar is None or not isinstance(curve.field, BinaryField):
        return False
    if choices.scalar.name == "halving":
        return True
    if is_koblitz(curve):
        return choices.scalar.name == "tnaf"
    return (choices.scalar, choices.coordinates) == (Algorithm("ladder"), Algorithm("lopez_dahab"))


def _layout(kernel: Kernel, names: Names, machine: Machine) -> Layout:
    assert kernel.curve is not None
    if not isinstance(kernel.field, BinaryField):
        return oef_points.layout_of(kernel, names, machine)
    system = SYSTEMS[_system(kernel)]
    return Layout(names, kernel.curve, system, machine.element_bytes(kernel.field))


def _must_scan(kernel: Kernel) -> bool:
    """Going straight to a row takes a secret address, and perhaps a multiply to find it."""
    may_scale = may_multiply(kernel) or kernel.target.constant_time_short_multiplier
    return not (may_index_constants(kernel) and may_scale)
