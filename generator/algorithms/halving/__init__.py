"""Scalar multiplication by point halving, in constant time.

k P is (k 2^t mod n) (P / 2^t). The multiplier is made odd, and has regular signed digits, as in
`scalars/regular.py`. They are taken from the top, while P is halved down to each one's place.
Halves are affine, so each goes into its digit's bucket with one mixed addition.
"""

from collections.abc import Iterable
from dataclasses import replace

from curvesmith.generator.algorithms import encoding, order
from curvesmith.generator.algorithms.halving import buckets, halves, slopes
from curvesmith.generator.algorithms.linear import traces_of_powers
from curvesmith.generator.algorithms.points import SYSTEMS, group
from curvesmith.generator.algorithms.points.branch_free import HIDDEN_BIT
from curvesmith.generator.algorithms.points.layout import Layout
from curvesmith.generator.algorithms.scalars import digits, regular
from curvesmith.generator.algorithms.scalars.regular_tau import Secrecy
from curvesmith.generator.ir.routines import (
    Assign,
    Clear,
    Comment,
    For,
    Local,
    Names,
    Routine,
    Statement,
    invoke,
)
from curvesmith.generator.ir.words import Function
from curvesmith.generator.machine import Machine
from curvesmith.model import Algorithm, BinaryField, Curve, Kernel, binary


def has_unique_halves(curve: Curve) -> bool:
    """Whether Tr(a) = 1, so that the doubles are just the points of odd order."""
    field = curve.field
    if not isinstance(field, BinaryField) or curve.order % 2 == 0:
        return False
    return (curve.a & traces_of_powers(field)).bit_count() % 2 == 1


def widest_window(curve: Curve) -> int:
    """There must be a digit below the top one."""
    return curve.order.bit_length() - 1


def kernels(kernel: Kernel, machine: Machine, scalars: Iterable[Algorithm]) -> dict[str, Function]:
    """What those of these methods that halve need beyond the field."""
    widths = {_number(scalar, "bits") for scalar in scalars if scalar.name == "halving"}
    if not widths or kernel.curve is None:
        return {}
    built = [slopes.slope(machine, kernel.curve, bits) for bits in sorted(widths)]
    built += (build(machine, binary(kernel.field)) for build in (slopes.add_bit, slopes.copy))
    return {**order.kernels(kernel, machine), **{function.name: function for function in built}}


def routines(kernel: Kernel, names: Names, machine: Machine, scalar: Algorithm) -> list[Routine]:
    """`scalar_multiply`, and what it needs beyond the field."""
    curve, secrecy = kernel.curve, Secrecy.of(kernel, machine)
    assert curve is not None
    window, slope = _number(scalar, "window"), slopes.name(_number(scalar, "bits"))
    layout = Layout(names, curve, SYSTEMS["lambda"], machine.element_bytes(curve.field))
    on_points = [
        halves.start(layout, slope),
        halves.halve(layout, slope),
        *buckets.routines(layout, window, bool(secrecy and secrecy.scans)),
        _multiply(layout, window),
    ]
    return [
        *order.times_power_of_two(kernel, names, machine, curve.order.bit_length() - window + 1),
        regular.make_odd(names, curve),
        digits.scalar_bits(names, curve),
        *group.routines(layout).values(),
        *(replace(routine, types=layout.types) for routine in on_points),
    ]


def _number(scalar: Algorithm, parameter: str) -> int:
    value = scalar.get(parameter)
    assert isinstance(value, int)
    return value


def _multiply(layout: Layout, window: int) -> Routine:
    """The lowest digit is the short one, which keeps the sums of the buckets below n."""
    curve, count = layout.curve, 1 << window - 1
    top = curve.order.bit_length() - window  # the place of the top digit
    middle, short = divmod(top, window)

    def read(name: str, position: int | str) -> Statement:
        return Assign(name, invoke("scalar_bits", "odd", position), "const uint8_t")

    def step(name: str, position: int | str, bits: int) -> list[Statement]:
        halve, code = invoke("point_halve", "&p", "&s"), f"{name} & {(1 << bits) - 1}u"
        if bits < window:
            code = f"({code}) + {count - (1 << bits - 1)}u"
        return [
            For("j", bits, [halve]) if bits > 1 else halve,
            read(name, position),
            invoke("bucket_add", "buckets", "&p", f"(uint8_t)({code})"),
        ]

    body: list[Statement] = [
        invoke(f"scalar_times_power_{top + 1}", "shifted", "k"),
        Assign("is_even", invoke("scalar_make_odd", "odd", "shifted"), HIDDEN_BIT),
        For("i", count, [Clear("&buckets[i]", "sizeof buckets[0]")]),
        invoke("point_halve_xy", "&p", "&s", "x", "y"),
        Comment("the top digit is positive"),
        read("first", top + 1),
        invoke("bucket_start", "buckets", "&p", f"(uint8_t)(first & {count - 1}u)"),
        *[For("i", middle, step("bits", f"{top - window + 1} - {window} * i", window))]
        * (middle > 0),
        *(step("last", 1, short) if short else ()),
        invoke("buckets_total", "buckets"),
        invoke("point_to_xy", "&p.x", "&p.y", "&buckets[0]"),
        Comment("k p is -(n - k) p"),
        invoke("fe_add", "&s", "&p.x", "&p.y"),
        invoke("fe_cmov", "&p.y", "&s", "is_even"),
    ]
    size = curve.scalar_bytes
    scalars = (Local("uint8_t", name, size, size) for name in ("shifted", "odd"))
    method = (
        f"k (x, y) is k 2^{top + 1} mod n times the point halved {top + 1} times. That number, "
        f"made odd, has {1 + middle + bool(short)} odd digits with a sign, whatever k is."
    )
    return replace(
        encoding.product(layout.names, body, "&p.x", "&p.y", ("s",)),
        locals=(layout.whole.local("buckets", count + 1), layout.affine.local("p"), *scalars),
        method=method,
    )
