"""What the halvings must compute, on a curve with Tr(a) = 1.

A point of odd order is 2H for one H of odd order, which is a double too. So the cases start from H,
and the algebra is that of doubling. Two facts stand in for the calls that algebra cannot follow.
By the trace criterion, the x of a double has trace 1, and so has its square. And `fe_slope_N` of
that square is a root of z^2 + z = x + a. For 2H that is the slope of H or that plus 1, with a case
for each. For H it is an indeterminate, of which its x is made.
"""

from functools import partial

from curvesmith.verify.interface import Interface
from curvesmith.verify.program import Program
from curvesmith.verify.proofs.contracts import element
from curvesmith.verify.proofs.group import Coordinates
from curvesmith.verify.proofs.halving import slopes
from curvesmith.verify.proofs.scene import Formula, Scene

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
                f"the root is the half's slope plus {offset}": partial(
                    _case, pair, interface is in_place, offset
                )
                for offset in (0, 1)
            },
        )
        for interface, statement in (
            (from_xy, f"p is the half of (x, y), and {_LEAVES}"),
            (in_place, f"p becomes its half, and it stays true that {_LEAVES}"),
        )
    ]


def _case(pair: Coordinates, is_in_place: bool, offset: int, scene: Scene) -> None:
    half, next_root = scene.any_double("H")
    scene.assume_nonzero(half.x)
    whole = scene.tangent(half)
    scene.assume_nonzero(whole.x)
    root = half.x + half.y / half.x + (scene.one if offset else scene.zero)
    scene.assume_result("fe_trace", half.x**2, 1)
    scene.assume_result("fe_trace", half.x**2 + whole.x, 0)
    for name in slopes.NAMES:
        scene.assume_result(name, half.x**2, next_root)
        if not is_in_place:  # there the caller gives a root, which need not be this one
            scene.assume_result(name, whole.x**2, root)
    if is_in_place:
        out = scene.call(p=pair.encode(scene, "p", whole), s=root)
    else:
        out = scene.call(x=whole.x, y=whole.y)
    pair.expect(scene, out, "p", half)
    scene.expect("s^2 + s", out["s"] ** 2 + out["s"], half.x + scene.a)
