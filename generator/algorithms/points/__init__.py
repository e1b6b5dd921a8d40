"""The group law in each system of coordinates, one system a file."""

from curvesmith.generator.algorithms.points import (
    affine,
    jacobian,
    lambdas,
    lopez_dahab,
    projective,
    xs,
)

SYSTEMS = {
    "affine": affine.SYSTEM,
    "projective": projective.SYSTEM,
    "lopez_dahab": lopez_dahab.SYSTEM,
    "jacobian": jacobian.SYSTEM,
    "lambda": lambdas.SYSTEM,
    "xs": xs.SYSTEM,
}
