"""What `affine_sum` must compute, on curves of either family."""

from collections.abc import Mapping
from functools import partial

from curvesmith.verify.interface import RESULT, Interface, Kind, Parameter, Returns
from curvesmith.verify.program import Program
from curvesmith.verify.proofs.contracts import element
from curvesmith.verify.proofs.group import Case
from curvesmith.verify.proofs.scene import Formula, Scene


def affine_sum(program: Program, finite: Mapping[str, Case]) -> Formula:
    """`finite` has the cases of an addition in which neither operand is at infinity."""

    def case(operands: Case, subtract: int, scene: Scene) -> None:
        p, q, wanted = operands(scene)
        assert p and q
        q = -q if subtract else q
        out = scene.call(x=p.x, y=p.y, qx=q.x, qy=q.y, subtract=subtract)
        scene.expect(RESULT, out[RESULT], scene.zero if wanted else scene.one)
        if wanted:
            scene.expect("x", out["x"], wanted.x)
            scene.expect("y", out["y"], wanted.y)

    parameters = (
        *(element(program.field, name, writes=True) for name in "xy"),
        *(element(program.field, name) for name in ("qx", "qy")),
        Parameter("subtract", Kind.NUMBER, 1),
    )
    cases = {
        f"{when}, and {how}": partial(case, operands, subtract)
        for subtract, how in enumerate(("Q is added", "-Q is subtracted"))
        for when, operands in finite.items()
    }
    statement = (
        "(x, y) gains (qx, qy), or loses it if subtract is 1, and the result is 0; or that point "
        "is at infinity, and the result is 1"
    )
    return Formula(Interface("affine_sum", parameters, Returns.NUMBER), statement, cases)
