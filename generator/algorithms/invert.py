"""Itoh and Tsujii's inversion.

With B(k) = a^(2^k - 1), the inverse is B(m - 1)^2, and B(i + j) = B(i)^(2^j) * B(j). So each step
of an addition chain for m - 1 is one multiplication.
"""

from itertools import pairwise

from curvesmith.generator.algorithms.chains import Chain, addition_chain
from curvesmith.generator.algorithms.euclid import Euclid
from curvesmith.generator.ir.formula import Formula
from curvesmith.generator.ir.routines import For, Names, Parameter, Routine, Statement, invoke
from curvesmith.generator.machine import Machine
from curvesmith.generator.passes.temporaries import lower_formula
from curvesmith.model import BinaryField, Kernel, binary


def routines(kernel: Kernel, names: Names, machine: Machine) -> list[Routine]:
    """`fe_inv` as the kernel chose it, and the routines under it."""
    chosen, field = kernel.choices.inv, binary(kernel.field)
    if chosen is None or chosen.name == "itoh_tsujii":
        return [repeated_square(names), itoh_tsujii(names, field)]
    return [repeated_square(names), *Euclid(names, field, machine).routines(chosen.name)]


def itoh_tsujii(names: Names, field: BinaryField, chain: Chain | None = None) -> Routine:
    chain = chain or addition_chain(field.degree - 1)
    a = Formula().input("a")
    power = {1: a}
    for last, k in pairwise(chain):
        power[k] = power[last] ** 2 ** (k - last) * power[k - last]
    lowered = lower_formula({"r": power[chain[-1]] ** 2}, may_alias={"r": a})
    return Routine(
        "fe_inv",
        f"r = 1 / a = a^(2^{field.degree} - 2), so that 0 gives 0",
        (names.output("r"), names.input("a")),
        lowered.body,
        lowered.temporaries,
        method=f"Itoh-Tsujii, through a^(2^k - 1) for k = {', '.join(map(str, chain))}.",
    )


def repeated_square(names: Names) -> Routine:
    parameters = names.output("r"), names.input("a"), Parameter("unsigned ", "count")
    body: list[Statement] = [
        invoke("fe_sqr", "r", "a"),
        For("i", "count", [invoke("fe_sqr", "r", "r")], start=1),
    ]
    return Routine("fe_sqr_times", "r = a^(2^count), for a count of 1 or more", parameters, body)
