"""What the formulas on whole points of a binary curve must compute, in each system.

Points have odd order here, so no finite one has x = 0. The point at infinity is any triple with
z = 0, or any pair with x = 0.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace

from curvesmith.verify.program import Program
from curvesmith.verify.proofs.group import Case, Contracts, Coordinates, Point, negate
from curvesmith.verify.proofs.scene import Affine, Formula, Scene
from curvesmith.verify.proofs.sums import affine_sum

_SYSTEMS = {
    "affine": Coordinates("point", None, "x"),
    "projective": Coordinates("point", (1, 1)),
    "lopez_dahab": Coordinates("point", (1, 2)),
    "jacobian": Coordinates("point", (2, 3)),
    "lambda": Coordinates("point", (1, 1), second=lambda p: p.x + p.y / p.x),
}


def _finite(scene: Scene, point: Affine) -> Affine:
    scene.assume_nonzero(point.x)
    return point


def _any(scene: Scene, name: str) -> Affine:
    return _finite(scene, scene.point(name))


def _double(scene: Scene, p: Point) -> Point:
    return p and _finite(scene, scene.tangent(p))


def _sum(scene: Scene, p: Affine, q: Affine) -> Affine:
    scene.assume_nonzero(p.x + q.x)
    return _finite(scene, scene.chord(p, q))


_DISTINCT: Mapping[str, Case] = {
    "P and Q are finite, with different x": lambda s: (
        p := _any(s, "P"),
        q := _any(s, "Q"),
        _sum(s, p, q),
    ),
}
_FINITE: Mapping[str, Case] = {
    **_DISTINCT,
    "Q = P": lambda s: (p := _any(s, "P"), p, _double(s, p)),
    "Q = -P": lambda s: (p := _any(s, "P"), -p, None),
}
_ADDITION: Mapping[str, Case] = {
    **_FINITE,
    "P is at infinity": lambda s: (None, q := _any(s, "Q"), q),
    "Q is at infinity": lambda s: (p := _any(s, "P"), None, p),
    "both are at infinity": lambda s: (None, None, None),
}
_DOUBLE_AND_ADD: Mapping[str, Case] = {
    "the x of P differs from those of Q and P + Q": lambda s: (
        p := _any(s, "P"),
        q := _any(s, "Q"),
        _sum(s, _sum(s, p, q), p),
    ),
    "Q = P, of an order other than 3": lambda s: (
        p := _any(s, "P"),
        p,
        _sum(s, _finite(s, s.tangent(p)), p),
    ),
    "Q = -P": lambda s: (p := _any(s, "P"), -p, p),
    "Q = -2P, of an order other than 3": lambda s: _cancelling(s),
    "Q = P, of order 3": lambda s: _order_three(s),
    "P is at infinity": lambda s: (None, q := _any(s, "Q"), q),
    "Q is at infinity": lambda s: (p := _any(s, "P"), None, _double(s, p)),
    "both are at infinity": lambda s: (None, None, None),
}


def _cancelling(scene: Scene) -> tuple[Point, Point, Point]:
    p = _any(scene, "P")
    q = -_finite(scene, scene.tangent(p))
    scene.assume_nonzero(p.x + q.x)
    return p, q, None


def _order_three(scene: Scene) -> tuple[Point, Point, Point]:
    p = _any(scene, "P")
    scene.assume_zero(p.x**4 + p.x**3 + scene.b)  # 2P has the x of P
    scene.assume_nonzero(scene.tangent(p).y + p.y)  # and is not P
    return p, p, None


def _frobenius(scene: Scene, p: Point) -> Point:
    return p and Affine(p.x**2, p.y**2)


_OPERANDS: Mapping[str, Callable[[Scene], Point]] = {
    "p is finite": lambda s: _any(s, "P"),
    "p is at infinity": lambda s: None,
}


def point_formulas(program: Program) -> list[Formula]:
    chosen = program.kernel.choices.coordinates
    if chosen is None:
        return []
    whole = _SYSTEMS[chosen.name]
    pair = Coordinates("affine", None, "x", whole.second)
    of = Contracts(program, whole, pair, _OPERANDS)
    formulas = [
        of.in_place("point_double", "p becomes 2p", _double, whole, whole),
        of.in_place("point_double_masked", "p becomes 2p", _double, whole, whole),
        of.in_place("point_negate", "p becomes -p", negate, whole, whole),
        of.in_place("affine_negate", "p becomes -p", negate, pair, pair),
        of.in_place("point_frobenius", "p becomes (x^2, y^2)", _frobenius, whole, whole),
        of.addition("point_add", "p becomes p + q", _ADDITION, whole, whole),
        of.addition("point_add_mixed", "p becomes p + q", _ADDITION, whole, pair),
        of.addition("point_add_complete", "p becomes p + q", _ADDITION, whole, pair),
        of.addition(
            "point_add_distinct", "p becomes p + q if their x differ", _DISTINCT, whole, pair
        ),
        of.addition("point_double_add", "p becomes 2p + q", _DOUBLE_AND_ADD, whole, pair),
        of.ladder_step(_ADDITION, _double),
        *of.conversions(_any),
        of.conversion("point_from_affine_masked", whole, pair),
        affine_sum(program, _FINITE),
    ]
    return [replace(f, statement=f"{f.statement}, for points of odd order") for f in formulas]
