"""The contracts of the functions that the protocols call, with their preconditions."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from curvesmith.verify.interface import RESULT, Interface, Kind, Parameter, Returns
from curvesmith.verify.program import Program
from curvesmith.verify.proofs.contracts import Contract, Family, Method, element, summaries
from curvesmith.verify.proofs.protocols import specification
from curvesmith.verify.proofs.protocols.buffers import Buffer, swapped
from curvesmith.verify.proofs.protocols.promises import Codes, Promise
from curvesmith.verify.proofs.protocols.vocabulary import Point, any_of, vocabulary
from curvesmith.verify.proofs.strings import digests
from curvesmith.verify.readers.c.machine import Summary
from curvesmith.verify.readers.c.types import StructType
from curvesmith.verify.reference.residues import Residues
from curvesmith.verify.symbolic import terms, walks
from curvesmith.verify.symbolic.memory import Address
from curvesmith.verify.symbolic.run import Run
from curvesmith.verify.symbolic.terms import Term
from curvesmith.verify.trouble import FaultError, UnreadableError

_Outputs = Mapping[str, Term]


def string(name: str, size: int, *, reads: bool = True, writes: bool = False) -> Parameter:
    return Parameter(name, Kind.BYTES, 8 * size, reads, writes)


def stated(
    name: str,
    meaning: Callable[..., _Outputs],
    *parameters: Parameter,
    returns: Returns = Returns.NOTHING,
    overlaps: Sequence[tuple[str, str]] = (),
) -> Family:
    """An output that the meaning leaves out counts as never written."""
    interface = Interface(name, parameters, returns)
    return Family.of(Contract(interface, "", meaning, Method.ELSEWHERE, overlaps))


class StandIns:
    def __init__(self, program: Program, codes: Codes, run: Run) -> None:
        self._program, self._codes, self._run = program, codes, run
        self._words = vocabulary(program)

    def summaries(self) -> dict[str, Summary]:
        program = self._program
        found = summaries(program, self._run, self._families())
        if (symbol := program.symbol("sc_from_digest")) in program.definitions():
            found[symbol] = self._from_digest
        return found

    def _families(self) -> list[Family]:
        program, curve = self._program, self._words.curve
        x, y, qx, qy = (element(program.field, name) for name in ("x", "y", "qx", "qy"))
        new_x, new_y, r = (element(program.field, n, reads=False, writes=True) for n in "xyr")
        changed = (element(program.field, name, writes=True) for name in "xy")
        k, u1, u2 = (string(name, curve.scalar_bytes) for name in ("k", "u1", "u2"))
        size = 1 + 2 * program.field.element_bytes
        data, out = string("data", size), string("out", size, reads=False, writes=True)
        checking = partial(stated, returns=Returns.STATUS)
        testing = partial(stated, returns=Returns.NUMBER)
        subgroup = program.unit.functions.get(program.symbol("in_subgroup"))
        coordinates = (x, y)[: len(subgroup.signature.parameters) if subgroup else 2]
        subtract = Parameter("subtract", Kind.NUMBER, 1)
        return [
            checking("scalar_check", self._scalar_check, k),
            checking("point_read", self._point_read, new_x, new_y, data),
            stated("curve_residual", self._residual, r, x, y),
            testing("in_subgroup", self._in_subgroup, *coordinates),
            stated("scalar_multiply", self._multiply, out, k, x, y, overlaps=[("out", "k")]),
            stated("base_multiply", self._base_multiply, new_x, new_y, k),
            testing("joint_multiply", self._joint, new_x, u1, u2, qx, qy, overlaps=[("x", "qx")]),
            testing("affine_sum", self._sum, *changed, qx, qy, subtract),
        ]

    def _scalar_check(self, k: Term) -> _Outputs:
        return self._checked(Promise((), specification.scalar(self._words, k)))

    def _point_read(self, data: Term) -> _Outputs:
        return self._checked(specification.point_read(self._words, data), "x", "y")

    def _checked(self, promise: Promise, *names: str) -> _Outputs:
        """For a function to which at most one error applies."""
        for error, applies in promise.refusals:
            if self._run.decide(applies):
                return {RESULT: self._codes[error]}
        success = terms.const(0, self._program.unit.int_bits)
        return {**dict(zip(names, promise.outputs, strict=True)), RESULT: success}

    def _residual(self, x: Term, y: Term) -> _Outputs:
        return {"r": terms.apply(self._words.residual, x, y)}

    def _in_subgroup(self, x: Term, y: Term | None = None) -> _Outputs:
        words = self._words
        if y is not None:
            is_on_curve = words.is_on_curve(Point(x, y))
        elif x.known is not None:
            is_on_curve = terms.const(words.group.lift(x.ones) is not None, 1)
        else:
            tested = walks.postorder([self._run.condition])
            ys = [term.args[1] for term in tested if term.detail is words.residual]
            is_on_curve = any_of(words.is_on_curve(Point(x, other)) for other in ys)
        self._run.require(is_on_curve, "in_subgroup is given a point that is not on the curve")
        return {RESULT: terms.apply(words.order_test, x)}

    def _multiply(self, k: Term, x: Term, y: Term) -> _Outputs:
        self._require("scalar_multiply", [k], [point := Point(x, y)])
        return {"out": self._words.encode(self._words.multiple(k, point))}

    def _base_multiply(self, k: Term) -> _Outputs:
        self._require("base_multiply", [k], [])
        return self._words.multiple(k, self._words.generator)._asdict()

    def _joint(self, u1: Term, u2: Term, qx: Term, qy: Term) -> _Outputs:
        self._require("joint_multiply", [u2], [q := Point(qx, qy)])
        self._run.require(self._words.is_below_n(u1), "joint_multiply is given n or more")
        return self._unless_infinite(*self._words.combine(u1, u2, q))

    def _sum(self, x: Term, y: Term, qx: Term, qy: Term, subtract: Term) -> _Outputs:
        self._require("affine_sum", [], [p := Point(x, y), q := Point(qx, qy)])
        q = self._words.negative(q) if self._run.decide(subtract) else q
        return self._unless_infinite(*self._words.sum(p, q))

    def _unless_infinite(self, is_infinite: Term, point: Point) -> _Outputs:
        if self._run.decide(is_infinite):
            return {RESULT: terms.TRUE}
        return {**point._asdict(), RESULT: terms.FALSE}

    def _require(self, callee: str, scalars: Sequence[Term], points: Sequence[Point]) -> None:
        words, run = self._words, self._run
        for k in scalars:
            run.require(words.is_scalar(k), f"{callee} is given a scalar outside 1 .. n - 1")
        for p in points:
            run.require(words.has_order_n(p), f"{callee} is given what is no point of order n")

    def _from_digest(self, arguments: Sequence[Address | Term]) -> None:
        r, digest, length = arguments
        assert isinstance(r, Address) and isinstance(digest, Address) and isinstance(length, Term)
        if r.region is digest.region:
            raise FaultError("the operands of sc_from_digest overlap")
        self._run.relies_on.add("sc_from_digest")
        kind = self._program.unit.types.get(self._program.symbol("sc"))
        if not isinstance(kind, StructType):
            raise UnreadableError(f"{self._program.symbol('sc')} is no struct")
        ring = Residues(self._words.curve.order, 8 * kind.size, shift=8 * kind.size)
        e = self._words.leftmost(self._head(digest, length), length)
        r.store(digests.residue(ring, e))

    def _head(self, digest: Address, length: Term) -> Term:
        region, size = digest.region, self._words.curve.scalar_bytes
        if isinstance(region, Buffer) and region.length and digest.offset == 0:
            too_long = terms.below(region.length, length)
            self._run.require(terms.invert(too_long), f"it reads past the end of {region.name}")
            return region.head(size)
        if length.known is None:
            raise UnreadableError("a digest of unknown length that is not the caller's")
        count = min(length.ones, size)
        given = swapped(digest.load(count)) if count else terms.FALSE
        return terms.shift_left(terms.resize(given, 8 * size), 8 * (size - count))
