"""How the output holds points, and the calls that differ between affine and other coordinates."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from curvesmith.generator.algorithms.formulas import Coefficients
from curvesmith.generator.algorithms.points.system import Point, System
from curvesmith.generator.ir.formula import Element
from curvesmith.generator.ir.routines import (
    Clear,
    Copy,
    Invoke,
    Local,
    Names,
    Parameter,
    Statement,
    Struct,
    invoke,
)
from curvesmith.model import BinaryField, Curve


@dataclass(frozen=True)
class Shape:
    """One of the two types of point, with the functions that take it."""

    type: str
    axes: Sequence[str]
    zero_axis: str  # the member that is 0 at infinity
    size: int  # in bytes
    add: str  # adds one of these to a whole point
    negate: str

    def output(self, name: str) -> Parameter:
        return Parameter(f"{self.type} *", name)

    def input(self, name: str) -> Parameter:
        return Parameter(f"const {self.type} *", name)

    def local(self, name: str, length: int | None = None) -> Local:
        return Local(self.type, name, self.size * (length or 1), length)

    def copy(self, target: str, source: str) -> Copy:
        return Copy(target, source, len(self.axes))

    def members(self, pointer: str) -> list[str]:
        return [member(pointer, axis) for axis in self.axes]

    def is_infinite(self, pointer: str) -> Invoke:
        return invoke("fe_is_zero", self.marker(pointer))

    def marker(self, pointer: str) -> str:
        return member(pointer, self.zero_axis)

    def move_if(self, target: str, source: str, bit: str) -> list[Statement]:
        pairs = zip(self.members(target), self.members(source), strict=True)
        return [invoke("fe_cmov", *pair, bit) for pair in pairs]

    def traced(self, curve: Coefficients, pointer: str) -> Point:
        held = {axis: curve.formula.input(member(pointer, axis)) for axis in self.axes}
        return Point(**{"z": curve.one, **held})

    def outputs(self, pointer: str, values: Point | Iterable[Element]) -> dict[str, Element]:
        """The value for each member. A `Point` may have more of them."""
        if isinstance(values, Point):
            values = [getattr(values, axis) for axis in self.axes]
        return dict(zip(self.members(pointer), values, strict=True))


@dataclass(frozen=True)
class Layout:
    names: Names
    curve: Curve
    system: System
    element_bytes: int

    @property
    def is_binary(self) -> bool:
        return isinstance(self.curve.field, BinaryField)

    @property
    def is_koblitz(self) -> bool:
        return is_koblitz(self.curve)

    @property
    def is_affine(self) -> bool:
        return "z" not in self.system.axes

    @property
    def whole(self) -> Shape:
        return self._shape("point", self.system.axes, "point_add", "point_negate")

    @property
    def bare(self) -> Shape:
        """The members of a whole point that an addition works on."""
        return replace(self.whole, axes="xyz") if self.system.refresh else self.whole

    @property
    def double_to_add(self) -> str:
        """The doubling to call when an addition comes next."""
        return "point_double_to_add" if self.system.refresh else "point_double"

    @property
    def affine(self) -> Shape:
        add = "point_add" if self.is_affine else "point_add_mixed"
        return self._shape("affine", "xy", add, "affine_negate")

    @property
    def types(self) -> tuple[Struct, ...]:
        system, marker = self.system, self.whole.zero_axis
        summary = f"The point {system.meaning}, or infinity if {marker} is 0."
        point = Struct("point", summary, tuple(system.axes))
        if self.is_affine:
            return point, Struct("affine", "Every point is affine here.", same_as="point")
        summary = f"The point {system.affine_meaning}, or infinity if {self.affine.zero_axis} is 0."
        return point, Struct("affine", summary, ("x", "y"))

    def convert(self, target: Shape, to: str, source: Shape, start: str) -> Statement:
        if target.axes == source.axes:
            return target.copy(to, start)
        return invoke("point_from_affine" if "z" in target.axes else "point_to_affine", to, start)

    def operand(self, shape: Shape, curve: Coefficients, pointer: str) -> Point:
        """A point of either shape, in the system's coordinates."""
        point = shape.traced(curve, pointer)
        return self.system.lift(point, curve) if point.is_affine else point

    def _shape(self, name: str, axes: Sequence[str], add: str, negate: str) -> Shape:
        # Only a point of order 2 has x = 0 on a binary curve, or y = 0 on any other.
        zero_axis = "z" if "z" in axes else "x" if self.is_binary else "y"
        size = len(axes) * self.element_bytes
        return Shape(self.names.symbol(name), axes, zero_axis, size, add, negate)


def is_koblitz(curve: Curve) -> bool:
    return isinstance(curve.field, BinaryField) and curve.a in (0, 1) and curve.b == 1


def member(pointer: str, axis: str) -> str:
    return f"{pointer}.{axis}" if pointer.startswith("&") else f"&{pointer}->{axis}"


def set_infinity(pointer: str) -> Statement:
    return Clear(pointer, f"sizeof *{pointer}")
