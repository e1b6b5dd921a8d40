"""The contracts of `fe_sqr_N`, for each N that a program defines."""

import re
from functools import partial

from curvesmith.verify.interface import Interface
from curvesmith.verify.program import Program
from curvesmith.verify.proofs.contracts import Contract, Method, element
from curvesmith.verify.reference import AnyField, Field
from curvesmith.verify.symbolic import terms
from curvesmith.verify.symbolic.terms import Term


def squarings_of(name: str) -> int | None:
    """The N of `fe_sqr_N`."""
    found = re.fullmatch(r"fe_sqr_([1-9][0-9]{0,3})", name)
    return int(found[1]) if found else None


def repeated_square(field: AnyField, count: int, a: int) -> int:
    for _ in range(count):
        a = field.sqr(a)
    return a


def contracts(program: Program, field: Field) -> list[Contract]:
    """A caller sees N squarings, so its proof is the one that it would have without the kernel."""
    prefix = program.symbol("")
    names = (name[len(prefix) :] for name in program.definitions() if name.startswith(prefix))
    counts = filter(None, map(squarings_of, names))
    operands = element(field, "r", reads=False, writes=True), element(field, "a")
    return [
        Contract(
            Interface(f"fe_sqr_{count}", operands),
            f"r = a^(2^{count})",
            partial(_squared, field, count),
            Method.LINEAR,
        )
        for count in sorted(counts)
    ]


def _squared(field: Field, count: int, a: Term) -> dict[str, Term]:
    for _ in range(count):
        a = terms.field_mul(field, a, a)
    return {"r": a}
