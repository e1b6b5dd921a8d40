"""Statements of what a function computes. A caller's proof uses them in place of its code."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from itertools import combinations, count
from weakref import WeakKeyDictionary

from curvesmith.verify.interface import RESULT, Interface, Kind, Parameter, Returns
from curvesmith.verify.program import Program, in_memory_order
from curvesmith.verify.readers.c.machine import Summary
from curvesmith.verify.reference import AnyField, OptimalField
from curvesmith.verify.symbolic import sealed, terms
from curvesmith.verify.symbolic.memory import Address
from curvesmith.verify.symbolic.run import Run
from curvesmith.verify.symbolic.terms import Term
from curvesmith.verify.trouble import FaultError, UnreadableError

_ERRORS: WeakKeyDictionary[Run, Iterator[int]] = WeakKeyDictionary()  # numbers those of a run


class Method(Enum):
    WORDS = auto()  # as bit-vectors
    BITS = auto()  # as polynomials in the bits of the inputs
    LINEAR = auto()  # likewise, with the meaning first multiplied out into its matrix
    PRODUCT = (
        auto()
    )  # likewise, cut before the reduction; it sums the products of its inputs, in twos
    FUSED = auto()  # as linear claims, between the carry-less products of words
    INTEGERS = auto()  # as congruences and bounds
    CONGRUENCE = auto()  # likewise for one number, over the contracts of its callees
    EXPONENT = auto()  # as a power of the input
    ELSEWHERE = auto()  # by a proof of its own, of which this is the statement
    TABLE = auto()  # it runs safely; what it leaves is for the proof of the function that reads it
    EXAMPLES = auto()  # no proof: run on chosen inputs


@dataclass(frozen=True)
class Contract:
    interface: Interface
    statement: str
    meaning: Callable[..., Mapping[str, Term]]  # from the inputs to the outputs, by name
    method: Method
    # If given, each pair of operands that may overlap, in any way. No other may share an output.
    overlaps: Collection[tuple[str, str]] | None = None


def element(field: AnyField, name: str, *, reads: bool = True, writes: bool = False) -> Parameter:
    residues = field if isinstance(field, OptimalField) else None
    return Parameter(name, Kind.ELEMENT, field.bits, reads, writes, residues=residues)


def selection_contracts(field: AnyField) -> list[Contract]:
    """Those that do no arithmetic, and so are alike in every field."""
    a, changed = element(field, "a"), partial(element, field, writes=True)
    flag = Parameter("bit", Kind.NUMBER, 1)
    return [
        Contract(
            Interface("fe_cswap", (changed("a"), changed("b"), flag)),
            "a and b change places if bit is 1",
            lambda a, b, bit: {"a": terms.choose(bit, b, a), "b": terms.choose(bit, a, b)},
            Method.BITS,
        ),
        Contract(
            Interface("fe_cmov", (changed("r"), a, flag)),
            "r = a if bit is 1",
            lambda r, a, bit: {"r": terms.choose(bit, a, r)},
            Method.BITS,
        ),
        Contract(
            Interface("fe_is_zero", (a,), Returns.NUMBER),
            "the result is 1 if a = 0, else 0",
            lambda a: {RESULT: terms.is_zero(a)},
            Method.WORDS,
        ),
    ]


@dataclass(frozen=True)
class Family:
    """A function with one contract for each setting of its last few arguments."""

    statement: str
    members: Mapping[tuple[int, ...], Contract]

    @classmethod
    def of(cls, contract: Contract) -> "Family":
        return cls(contract.statement, {(): contract})

    @property
    def interface(self) -> Interface:
        return next(iter(self.members.values())).interface

    def member(self, arguments: Sequence[Address | Term]) -> Contract:
        fixed = arguments[len(arguments) - len(next(iter(self.members))) :]
        setting = tuple(a.ones for a in fixed if isinstance(a, Term) and a.known is not None)
        if len(setting) < len(fixed):
            raise UnreadableError(f"{self.interface.name} is given a count that is not known")
        if setting not in self.members:
            raise FaultError(f"{self.interface.name} is given {setting}, which is out of range")
        return self.members[setting]


def summaries(program: Program, run: Run, families: Sequence[Family]) -> dict[str, Summary]:
    """Stand-ins for those of these functions that the program defines. The rest are run."""
    defined = program.definitions()
    return {
        program.symbol(family.interface.name): partial(_apply, program, run, family)
        for family in families
        if program.symbol(family.interface.name) in defined
    }


def _apply(
    program: Program, run: Run, family: Family, arguments: Sequence[Address | Term]
) -> Term | None:
    contract = family.member(arguments)
    interface = contract.interface
    run.relies_on.add(interface.name)
    given = list(zip(interface.parameters, arguments, strict=True))
    places = {p: place for p, place in given if isinstance(place, Address)}
    for (p, here), (q, there) in combinations(places.items(), 2):
        if here.region is there.region:
            gap = there.offset - here.offset
            if -program.size(q) < gap < program.size(p) and not _may_overlap(contract, p, q, gap):
                raise FaultError(f"the operands of {interface.name} overlap")
    inputs = {}
    for p, argument in given:
        if p.is_input and p.kind is Kind.TABLE:
            inputs[p.name] = sealed.factor_at(places[p], program.size(p))
        elif p.is_input:
            value = argument.load(program.size(p)) if isinstance(argument, Address) else argument
            value = in_memory_order(p, value)
            fault = f"`{p.name}` is out of range in a call to {interface.name}"
            if value.ones >> p.bits:
                run.require(terms.is_zero(terms.shift_right(value, p.bits)), fault)
            inputs[p.name] = terms.resize(value, p.bits)
            if p.residues:
                run.require_element(inputs[p.name], p.residues, fault)
    outputs = contract.meaning(**inputs)
    for p, place in places.items():
        if p.is_output and p.kind is Kind.TABLE:
            sealed.seal(place, program.size(p), outputs[p.name])
        elif p.is_output and p.name in outputs:
            place.store(in_memory_order(p, terms.resize(outputs[p.name], 8 * program.size(p))))
        elif p.is_output:  # it may hold anything now
            place.region.write(place.offset, [None] * program.size(p))
    result = outputs.get(RESULT)
    if result and interface.returns is Returns.STATUS and result.width == 1:
        return _status(program, run, result)
    return result


def _may_overlap(contract: Contract, p: Parameter, q: Parameter, gap: int) -> bool:
    if Kind.TABLE in (p.kind, q.kind):
        return False
    if contract.overlaps is not None:
        is_listed = (p.name, q.name) in contract.overlaps
        return is_listed or not (p.is_output or q.is_output)
    if not contract.interface.allows_aliasing:
        return False
    if Kind.BYTES not in (p.kind, q.kind) or not (p.is_output or q.is_output):
        return True
    # Bytes can overlap in part, and the proof was only of those that start at one place.
    return gap == 0 or contract.method is Method.EXAMPLES


def _status(program: Program, run: Run, fails: Term) -> Term:
    """The contract does not say which error it is. A replay takes the documented one."""
    bits = program.unit.int_bits
    code = terms.const(program.unit.macro(program.symbol("ERROR_ENCODING").upper()) or 1, bits)
    if run.values is None and fails.ones:
        other = run.input(f"error {next(_ERRORS.setdefault(run, count()))}", bits)
        code = terms.choose(terms.is_zero(other), terms.const(1, bits), other)
    return terms.choose(fails, code, terms.const(0, bits))
