"""`curvesmith check`."""

import sys
from argparse import Namespace

from curvesmith.dsl import load, select_kernel, weaknesses
from curvesmith.dsl.fields import spell_field
from curvesmith.generator import generate


def run(options: Namespace) -> None:
    spec = load(options.spec)
    targets = spec.definitions.targets.blocks
    if not spec.fields and not targets:
        select_kernel(spec)  # refuses an empty spec, as every other command does
    # Only the generator knows whether a kernel's choices fit together, and fit its budget.
    outputs = [generate(select_kernel(spec, kernel=name), "ec") for name in spec.kernels]
    for field in dict.fromkeys(spec.fields.values()):
        keys = spell_field(field)
        polynomial = keys["polynomial"]
        modulus = f" modulo the prime {keys['prime']}" if "prime" in keys else ""
        print(f"field {field.name} is valid: {polynomial} is irreducible{modulus}")
    for curve in dict.fromkeys(spec.curves.values()):
        order = f"G has a prime order of {curve.order.bit_length()} bits"
        print(f"curve {curve.name} is valid: {order}, and the cofactor is {curve.cofactor}")
        for weakness in weaknesses(curve):
            print(weakness.render("warning"))
    for name in targets:
        print(f"target {name} is valid")
    for output in outputs:
        print(f"kernel {output.kernel.name} is valid for {output.kernel.target.name}")
        for warning in output.warnings:
            print(warning.render("warning"), file=sys.stderr)
