"""What the formulas on the points of y^2 = x^3 + ax + b must compute."""

from curvesmith.verify.program import Program
from curvesmith.verify.proofs.scene import Formula


def formulas(program: Program) -> list[Formula]:
    return []
