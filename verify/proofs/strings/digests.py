"""`sc_from_digest`: bits2int of RFC 6979, modulo n, for a digest of any length."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial, reduce

from curvesmith.model import Curve
from curvesmith.verify.entries import Entry
from curvesmith.verify.interface import Interface, Kind, Parameter
from curvesmith.verify.program import Program
from curvesmith.verify.proofs.congruences import prove_congruence
from curvesmith.verify.proofs.contracts import Contract, Family, Method, summaries
from curvesmith.verify.proofs.replay import Call
from curvesmith.verify.proofs.strings.steps import discharge_side_conditions
from curvesmith.verify.proofs.verdict import Ledger
from curvesmith.verify.readers.c.types import StructType
from curvesmith.verify.reference.residues import Residues
from curvesmith.verify.report import FunctionReport
from curvesmith.verify.solve.words import word_obligation
from curvesmith.verify.symbolic import terms, walks
from curvesmith.verify.symbolic.run import Run
from curvesmith.verify.symbolic.terms import Op, Term
from curvesmith.verify.trouble import CodeError, UnreadableError

NAME = "sc_from_digest"
_STATEMENT = "r = e * R mod n, where e is the digest, cut to as many leftmost bits as n has"
_LONGEST_REPLAYED = 1 << 12


def leftmost(curve: Curve, digest: Term) -> Term:
    """bits2int, of a big-endian string."""
    kept = terms.shift_right(digest, max(0, digest.width - curve.order.bit_length()))
    return terms.resize(kept, 8 * curve.scalar_bytes)


def residue(ring: Residues, e: Term) -> Term:
    """e R mod n, in a ring whose product divides by R."""
    square = terms.const(pow(2, 2 * ring.bits, ring.prime), ring.bits)
    return terms.field_mul(ring, square, terms.resize(e, ring.bits))


def entries(program: Program, curve: Curve, callees: Sequence[Family]) -> Iterator[Entry]:
    kind = program.unit.types.get(program.symbol("sc"))
    if isinstance(kind, StructType):
        ring = Residues(curve.order, 8 * kind.size, shift=8 * kind.size)
        proof = _Proof(program, curve, ring, callees)
        yield Entry(NAME, proof.contract(1, 1).interface, proof.prove)


class _OnePath(Run):
    """It goes the way that a sample input goes, and all other inputs must be shown to follow."""

    def __init__(self, sample: Mapping[str, int]) -> None:
        super().__init__()
        self._sample = sample

    def decide(self, condition: Term) -> bool:
        taken = walks.substitute(condition, self._sample)
        if taken.known is None:
            raise UnreadableError("a branch that depends on more than the digest and its length")
        self.require(terms.equal(condition, taken), "a branch tells digests of one class apart")
        return bool(taken.known)


@dataclass(frozen=True)
class _Proof:
    program: Program
    curve: Curve
    ring: Residues
    callees: Sequence[Family]

    def contract(self, size: int, length: int | None) -> Contract:
        """Of a digest of `length` bytes, of which only the first `size` may be read."""
        ring, bits = self.ring, self.program.unit.size_type.bits
        parameters = (
            Parameter("r", Kind.RESIDUE, ring.bits, False, True, residues=ring),
            Parameter("digest", Kind.BYTES, 8 * size, is_input=size > 0),
            Parameter("len", Kind.SIZE, bits, value=length),
        )

        def meaning(digest: Term = terms.FALSE, **_: Term) -> dict[str, Term]:
            return {"r": residue(ring, leftmost(self.curve, digest))}

        return Contract(Interface(NAME, parameters), _STATEMENT, meaning, Method.CONGRUENCE)

    def prove(self, ledger: Ledger) -> FunctionReport:
        size, differences = self.curve.scalar_bytes, []
        replay = partial(self._replay, ledger)
        try:
            for length in (*range(size + 1), None):
                differences += self._one_case(ledger, length)
        except CodeError:
            replay({})
            raise
        if differences:
            any_differs = reduce(terms.or_, differences)
            ledger.discharge(word_obligation(_STATEMENT, any_differs, opaque=True), replay)
        return ledger.proved(_STATEMENT, "all digests of every length, with no read past len")

    def _one_case(self, ledger: Ledger, length: int | None) -> list[Term]:
        """Gives what Z3 can compare later, without knowing what a product is."""
        program, size = self.program, self.curve.scalar_bytes if length is None else length
        contract, bits = self.contract(size, length), program.unit.size_type.bits
        count = terms.var("len", bits) if length is None else terms.const(length, bits)
        run = _OnePath({"len": size + 1, _digest_name(size): 0})
        if length is None:
            run.condition = terms.below(terms.const(size, bits), count)
        inputs = {"len": count}
        if size:
            inputs["digest"] = terms.var(_digest_name(size), 8 * size)
        stand_ins = summaries(program, run, self.callees)
        actual = program.call(run, contract.interface, inputs, stand_ins).outputs
        discharge_side_conditions(run, ledger, partial(self._replay, ledger, size=size))
        expected = contract.meaning(**inputs)
        got, wanted = actual["r"], expected["r"]
        if got.op is Op.CONST or (
            got.op is wanted.op is Op.FIELD_MUL and terms.same(got.args[0], wanted.args[0])
        ):
            return [terms.and_(run.condition, terms.invert(terms.equal(got, wanted)))]
        call = Call(program, self.contract(size, size), self.callees, ledger)
        prove_congruence(call, run, actual, expected)
        return []

    def _replay(self, ledger: Ledger, model: Mapping[str, int], size: int = 0) -> None:
        longest = self.curve.scalar_bytes
        for length in (model.get("len", size), *range(longest + 2)):
            known = min(length, longest)
            size = min(length, _LONGEST_REPLAYED)
            call = Call(self.program, self.contract(size, length), self.callees, ledger)
            first = model.get(_digest_name(known), 0) << 8 * (size - known)
            call.replay([{"digest": first}, {}, {"digest": terms.mask(8 * size)}])


def _digest_name(size: int) -> str:
    return f"digest of {size} bytes"
