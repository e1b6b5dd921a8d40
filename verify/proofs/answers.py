"""Routines with long loops against the reference, on chosen inputs. This is no proof.

Once they are tested here, the reference stands in for them in the tests of their callers.
"""

import hashlib
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from curvesmith.model import Curve
from curvesmith.verify.interface import RESULT, Interface, Kind, Parameter, Returns
from curvesmith.verify.program import Program
from curvesmith.verify.proofs.contracts import Contract, Method, element
from curvesmith.verify.proofs.replay import Call
from curvesmith.verify.reference import Field, Group, Point
from curvesmith.verify.symbolic import terms
from curvesmith.verify.symbolic.terms import Term

_INVERSES_TRIED = 6
_HASHED_LENGTHS = (55, 56, 129)  # around the room for the padding


@dataclass(frozen=True)
class Tested:
    contract: Contract
    examples: Sequence[Mapping[str, int]]
    aliased: tuple[
        str, ...
    ] = ()  # the inputs that share the output's memory, but in the first example

    def run(self, call: Call) -> int:
        """Returns how many were tried."""
        call = replace(call, contract=self.contract)
        call.replay(self.examples[:1])
        replace(call, aliased=self.aliased).replay(self.examples[1:])
        return len(self.examples)


def multiplications(program: Program, curve: Curve) -> list[Tested]:
    """Each may call those before it."""
    field, n, generator = program.field, curve.order, random.Random(0)
    group = Group(curve, field)
    multiply = cache(group.multiply)
    size = 8 + 16 * field.element_bytes
    out = Parameter("out", Kind.BYTES, size, is_input=False, is_output=True)
    k, u1, u2 = (Parameter(name, Kind.BYTES, 8 * curve.scalar_bytes) for name in ("k", "u1", "u2"))
    x, y, qx, qy = (element(field, name) for name in ("x", "y", "qx", "qy"))
    x_out, y_out = (element(field, name, reads=False, writes=True) for name in "xy")

    def coordinates(point: Point) -> dict[str, Term]:
        return {
            axis: terms.const(c, field.bits) for axis, c in zip("xy", point or (0, 0), strict=True)
        }

    def product(k: Term, x: Term, y: Term) -> dict[str, Term]:
        encoded = group.encode(multiply(k.ones, (x.ones, y.ones)))
        return {"out": terms.const(int.from_bytes(encoded), size)}

    def joint(u1: Term, u2: Term, qx: Term, qy: Term) -> dict[str, Term]:
        parts = multiply(u1.ones, group.generator), multiply(u2.ones, (qx.ones, qy.ones))
        total = group.add(*parts)
        if total is None:
            return {RESULT: terms.const(1, 8)}
        return {"x": coordinates(total)["x"], RESULT: terms.const(0, 8)}

    logarithm = generator.getrandbits(16) % (n - 1) + 1
    point = multiply(logarithm, group.generator)
    assert point
    scalars = [generator.randrange(1, n), 1, n - 1, n - 2]
    return [
        Tested(
            Contract(
                Interface("scalar_multiply", (out, k, x, y)),
                "out = k * point",
                product,
                Method.EXAMPLES,
            ),
            [{"k": scalar, "x": point[0], "y": point[1]} for scalar in scalars],
            aliased=("k",),
        ),
        Tested(
            Contract(
                Interface("base_multiply", (x_out, y_out, k)),
                "(x, y) = k * G",
                lambda k: coordinates(multiply(k.ones, group.generator)),
                Method.EXAMPLES,
            ),
            [{"k": scalar} for scalar in scalars],
        ),
        Tested(
            Contract(
                Interface("joint_multiply", (x_out, u1, u2, qx, qy), Returns.NUMBER),
                "x is that of u1 * G + u2 * Q",
                joint,
                Method.EXAMPLES,
            ),
            [
                {"u1": first, "u2": second, "qx": point[0], "qy": point[1]}
                for first, second in ((0, 1), (n - logarithm, 1), (scalars[0], scalars[0] // 2 + 1))
            ],
            aliased=("qx",),
        ),
    ]


def hashes(program: Program) -> list[Tested]:
    def of_length(length: int) -> Tested:
        def meaning(data: Term, size: Term) -> dict[str, Term]:
            digest = hashlib.sha256(data.ones.to_bytes(length)).digest()
            return {"digest": terms.const(int.from_bytes(digest), 256)}

        parameters = (
            Parameter("digest", Kind.BYTES, 256, is_input=False, is_output=True),
            Parameter("data", Kind.BYTES, 8 * length),
            Parameter("size", Kind.SIZE, program.unit.size_type.bits, value=length),
        )
        statement = "digest is the SHA-256 of the data"
        return Tested(
            Contract(Interface("sha256", parameters), statement, meaning, Method.EXAMPLES), [{}]
        )

    return [*map(of_length, _HASHED_LENGTHS)]


def try_inverses(call: Call) -> int:
    """Returns how many were tried. Powers of x make Euclid's longest shifts."""
    field, generator = call.program.field, random.Random(0)
    word, m = call.program.word.bits, field.degree
    if isinstance(field, Field):
        powers = [1 << e for e in (0, 1, word - 1, word, m - 1) if e < m]
        special = [field.polynomial ^ field.size]
    else:
        powers = [field.radix**e for e in (0, 1, m // 2, m - 1)]
        special = [field.prime - 1, *(power + 1 for power in powers)]
    edges = [0, field.element(field.size - 1), *special, *powers, *map(field.inv, powers)]
    drawn = [field.element(generator.randrange(field.size)) for _ in range(_INVERSES_TRIED)]
    values = sorted({*edges, *drawn})
    call.replay({"a": a} for a in values)
    replace(call, aliased=("a",)).replay([{"a": drawn[0]}])
    return len(values) + 1
