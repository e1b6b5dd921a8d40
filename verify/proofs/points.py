"""What the formulas on whole points of a binary curve must compute, in each system.

Points have odd order here, so no finite one has x = 0. The point at infinity is any triple with
z = 0, or any pair with x = 0.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from curvesmith.model import Algorithm
from curvesmith.verify.interface import Interface
from curvesmith.verify.program import Program
from curvesmith.verify.proofs.group import Case, Contracts, Coordinates, Point, PointFormula, negate
from curvesmith.verify.proofs.scene import Affine, Element, Formula, Scene
from curvesmith.verify.proofs.sums import affine_sum

FROBENIUS_RUNS = range(2, 7)


def slope(p: Affine) -> Element:
    return p.x + p.y / p.x


def y_plus_square(p: Affine) -> Element:
    return p.y + p.x**2


_SYSTEMS = {
    "affine": Coordinates("point", None, "x"),
    "projective": Coordinates("point", (1, 1)),
    "lopez_dahab": Coordinates("point", (1, 2)),
    "jacobian": Coordinates("point", (2, 3)),
    "lambda": Coordinates("point", (1, 1), second=slope),
    "xs": Coordinates("point", (1, 2), second=y_plus_square),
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
    total = _finite(scene, scene.chord(p, q))
    _finite(scene, scene.chord(p, -q))  # P - Q has odd order too
    return total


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
_UNLESS = "p becomes p + q, unless both are finite with one x"
_UNLESS_X = "p becomes p + q, if q is finite and p has not its x"
_APART = {when: case for when, case in _ADDITION.items() if when not in ("Q = P", "Q = -P")}
_TO_BUCKET = {**_DISTINCT, "P is at infinity": _ADDITION["P is at infinity"]}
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


def _frobenius(scene: Scene, p: Point, power: int = 1) -> Point:
    for _ in range(power):
        p = p and Affine(p.x**2, p.y**2)
    return p


def _conjugate(scene: Scene, p: Point) -> Point:
    """mu P - tau P. Of odd order, P is neither tau P nor its opposite."""
    if p is None:
        return None
    return _sum(scene, p if scene.a.term.known else -p, -Affine(p.x**2, p.y**2))


def _any_pair(scene: Scene) -> Point:
    """On the curve or not: its equation would only slow the proof of a run of squarings."""
    return _finite(scene, Affine(scene.element("x of P"), scene.element("y of P")))


def _on_koblitz_curves(of: Contracts) -> list[Formula]:
    whole, pair = of.whole, of.pair
    of_pairs = replace(of, operands={**_OPERANDS, "p is finite": _any_pair})

    def run(power: int) -> Formula:
        statement = f"p becomes (x^{2**power}, y^{2**power})"
        image = partial(_frobenius, power=power)
        return of_pairs.in_place(f"point_frobenius_{power}", statement, image, whole, whole)

    def sum_case(operands: Case, scene: Scene) -> None:
        p, q, wanted = operands(scene)
        out = scene.call(p=pair.encode(scene, "p", p), q=pair.encode(scene, "q", q))
        whole.expect(scene, out, "r", wanted)

    r = whole.parameter(of.program, "r", reads=False, writes=True)
    return [
        *map(run, FROBENIUS_RUNS),
        of.in_place("affine_frobenius", "p becomes (x^2, y^2)", _frobenius, pair, pair),
        of.in_place("point_conjugate", "p becomes mu p - (x^2, y^2)", _conjugate, whole, whole),
        PointFormula(
            Interface("point_sum_distinct", (r, *(pair.parameter(of.program, n) for n in "pq"))),
            "r is p + q if their x differ",
            {when: partial(sum_case, operands) for when, operands in _DISTINCT.items()},
            takes=dict.fromkeys("pq", pair),
            gives={"r": whole},
        ),
    ]


def adds_any_finite_points(program: Program) -> bool:
    """Whether `point_add_distinct` is held to equal and opposite points too."""
    return program.kernel.choices.coordinates == Algorithm("xs")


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
    distinct = "p becomes p + q if their x differ", _DISTINCT
    if adds_any_finite_points(program):
        distinct = "p becomes p + q if both are finite", _FINITE
    formulas = [
        of.in_place("point_double", "p becomes 2p", _double, whole, whole),
        of.in_place("point_double_masked", "p becomes 2p", _double, whole, whole),
        of.in_place("point_negate", "p becomes -p", negate, whole, whole),
        of.in_place("affine_negate", "p becomes -p", negate, pair, pair),
        of.in_place("point_frobenius", "p becomes (x^2, y^2)", _frobenius, whole, whole),
        of.addition("point_add", "p becomes p + q", _ADDITION, whole, whole),
        of.addition("point_add_mixed", "p becomes p + q", _ADDITION, whole, pair),
        of.addition("point_add_complete", "p becomes p + q", _ADDITION, whole, pair),
        of.addition("point_add_distinct", *distinct, whole, pair),
        of.addition("point_add_masked", _UNLESS, _APART, whole, whole),
        of.addition("point_add_mixed_masked", _UNLESS_X, _TO_BUCKET, whole, pair),
        of.addition("point_double_add", "p becomes 2p + q", _DOUBLE_AND_ADD, whole, pair),
        *_on_koblitz_curves(of),
        of.ladder_step(_ADDITION, _double),
        *of.conversions(_any),
        of.conversion("point_from_affine_masked", whole, pair),
        affine_sum(program, _FINITE),
    ]
    return [replace(f, statement=f"{f.statement}, for points of odd order") for f in formulas]
