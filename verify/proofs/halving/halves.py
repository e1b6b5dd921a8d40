"""What the halvings must compute, on a curve with Tr(a) = 1.

A point of odd order is 4Q for a Q of odd order, and its half of odd order is 2Q. So the cases start
from Q, and the algebra is that of doubling. Two facts stand in for the calls that algebra cannot
follow. By the trace criterion, the x of a double has trace 1, and so has its square. And
`fe_slope_N` of that square is a root of z^2 + z = x + a, so it is the slope of the point that was
doubled, or that plus 1: there is a case for each.
"""

from functools import partial
from itertools import product

from curvesmith.verify.interface import Interface
from curvesmith.verify.program import Program
from curvesmith.verify.proofs.contracts import element
from curvesmith.verify.proofs.group import Coordinates
from curvesmith.verify.proofs.halving import slopes
from curvesmith.verify.proofs.scene import Affine, Element, Formula, Scene

_LEAVES = "s^2 + s = a + its x, for points of odd order"


def formulas(program: Program, pair: Coordinates) -> list[Formula]:
    field = program.field
    p, s = partial(pair.parameter, program, "p"), partial(element, field, "s")
    xy = (element(field, name) for name in "xy")
    from_xy = Interface(
        "point_halve_xy", (p(reads=False, writes=True), s(reads=False, writes=True), *xy)
    )
    in_place = Interface("point_halve", (p(writes=True), s(writes=True)))
    return [
        Formula(
            interface,
            statement,
            {
                f"the roots are the slopes plus {first} and {second}": partial(
                    _case, pair, interface is in_place, first, second
                )
                for first, second in product((0, 1), repeat=2)
            },
        )
        for interface, statement in (
            (from_xy, f"p is the half of (x, y), and {_LEAVES}"),
            (in_place, f"p becomes its half, and it stays true that {_LEAVES}"),
        )
    ]


def _case(pair: Coordinates, is_in_place: bool, first: int, second: int, scene: Scene) -> None:
    quarter = scene.point("Q")
    scene.assume_nonzero(quarter.x)
    half, next_root = _double(scene, quarter, second)
    whole, root = _double(scene, half, first)
    scene.assume_result("fe_trace", half.x**2, 1)
    scene.assume_result("fe_trace", half.x**2 + whole.x, 0)
    for name in slopes.NAMES:
        scene.assume_result(name, half.x**2, next_root)
        scene.assume_result(name, whole.x**2, root)
    if is_in_place:
        out = scene.call(p=pair.encode(scene, "p", whole), s=root)
    else:
        out = scene.call(x=whole.x, y=whole.y)
    pair.expect(scene, out, "p", half)
    scene.expect("s^2 + s", out["s"] ** 2 + out["s"], half.x + scene.a)


def _double(scene: Scene, point: Affine, offset: int) -> tuple[Affine, Element]:
    """The double, and a root of z^2 + z = a + its x."""
    double = scene.tangent(point)
    scene.assume_nonzero(double.x)
    return double, point.x + point.y / point.x + (scene.one if offset else scene.zero)
