"""Calls whose results are unknown, and secret unless all their operands are public."""

from collections.abc import Collection, Iterable, Sequence
from functools import partial

from curvesmith.model import Curve
from curvesmith.verify.interface import Interface, Kind, Returns
from curvesmith.verify.program import Program, in_memory_order
from curvesmith.verify.readers.c.machine import Summary
from curvesmith.verify.safety import claims
from curvesmith.verify.symbolic import terms
from curvesmith.verify.symbolic.memory import Address, Region
from curvesmith.verify.symbolic.observations import PUBLIC
from curvesmith.verify.symbolic.run import Run
from curvesmith.verify.symbolic.terms import Term
from curvesmith.verify.trouble import FaultError, UnreadableError

_Arguments = Sequence[Address | Term]


class Digest(Region):
    """Of an unknown length, so no byte of it may be used. One is there to point at."""

    def __init__(self, length: Term) -> None:
        super().__init__("`digest`", 1)
        self.length = length


class StandIns:
    def __init__(self, program: Program, run: Run) -> None:
        self._program, self._run = program, run
        self._count = 0

    def unknown(self, name: str, width: int, is_secret: bool) -> Term:
        """Paths that have parted share no name: a public one is the same in both of two runs."""
        self._count += 1
        route = "".join("ft"[taken] for taken in self._run.branches)
        name = f"{name} {self._count} {route}".rstrip()
        return terms.var(name, width, terms.DATA if is_secret else PUBLIC)

    def summaries(
        self, interfaces: Iterable[Interface], others: Collection[str]
    ) -> dict[str, Summary]:
        """`others` says which of `sha256` and `sc_from_digest` are among them."""
        found: dict[str, Summary] = {each.name: partial(self._call, each) for each in interfaces}
        if curve := self._program.kernel.curve:
            special = {"sha256": self._hash, "sc_from_digest": self._from_digest}
            found |= {name: partial(special[name], curve) for name in special if name in others}
        return {self._program.symbol(name): summary for name, summary in found.items()}

    def _call(self, interface: Interface, arguments: _Arguments) -> Term | None:
        name, size = interface.name, self._program.size
        given = list(zip(interface.parameters, arguments, strict=True))
        self._run.relies_on.add(name)
        inputs = []
        for p, argument in given:
            if p.is_input:
                value = argument.load(size(p)) if isinstance(argument, Address) else argument
                inputs.append(value)
                if not p.is_pointer and value.ones >> p.bits:
                    fault = f"`{p.name}` is out of range in a call to {name}"
                    self._run.require(terms.is_zero(terms.shift_right(value, p.bits)), fault)
        is_secret = any(value.depends & terms.DATA for value in inputs)
        for p, argument in given:
            if p.is_output and isinstance(argument, Address):
                bits = 8 * size(p) if p.kind is Kind.TABLE else p.bits
                value = terms.resize(self.unknown(name, bits, is_secret), 8 * size(p))
                if name == "scalar_times_cofactor":
                    value = self._still_in_range(in_memory_order(p, inputs[0]), value)
                    value = in_memory_order(p, value)
                argument.store(value)
        if interface.returns is Returns.NOTHING:
            return None
        is_flag = name.endswith(("_is_zero", "_trace"))
        return self.unknown(name, 1 if is_flag else 8, is_secret)

    def _still_in_range(self, k: Term, multiple: Term) -> Term:
        """The order is prime, so h k is 0 modulo it only if h or k is."""
        curve = self._program.kernel.curve
        if curve is None or curve.cofactor % curve.order == 0:
            return multiple
        is_lost = terms.and_(in_range(curve, k), terms.invert(in_range(curve, multiple)))
        return terms.choose(is_lost, k, multiple)

    def _hash(self, curve: Curve, arguments: _Arguments) -> None:
        length = arguments[-1].known if isinstance(arguments[-1], Term) else None
        if length is None or length not in claims.hashed_lengths(curve):
            raise UnreadableError("a hash of a length that RFC 6979 does not need")
        self._call(claims.of_hash(self._program, length).interface, arguments)

    def _from_digest(self, curve: Curve, arguments: _Arguments) -> None:
        match arguments:
            case [Address() as r, Address(Digest() as digest, (0,)), Term() as length]:
                if not terms.same(length, digest.length):
                    raise FaultError("sc_from_digest is given another length than the digest's")
                self._run.relies_on.add("sc_from_digest")
                bits = claims.residue_bits(self._program)
                r.store(self.unknown("sc_from_digest", bits, is_secret=True))
            case _:
                raise UnreadableError("sc_from_digest is given other bytes than the digest")


def in_range(curve: Curve, k: Term) -> Term:
    is_below = terms.below(k, terms.const(curve.order, k.width))
    return terms.and_(is_below, terms.invert(terms.is_zero(k)))
