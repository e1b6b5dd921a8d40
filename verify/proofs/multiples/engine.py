"""One path through a multiplication, with the scalars unknown and the points held as multiples."""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from itertools import combinations

from curvesmith.model import Curve
from curvesmith.verify.interface import Interface
from curvesmith.verify.program import Program
from curvesmith.verify.proofs.multiples.bounds import Bounds
from curvesmith.verify.proofs.multiples.facts import Facts
from curvesmith.verify.proofs.multiples.forms import Form
from curvesmith.verify.proofs.multiples.holdings import Held, Holdings, Shape, axes
from curvesmith.verify.proofs.multiples.logs import GENERATOR, Log
from curvesmith.verify.proofs.multiples.path import Path
from curvesmith.verify.proofs.multiples.selection import Selector
from curvesmith.verify.proofs.multiples.stuck import StuckError
from curvesmith.verify.proofs.verdict import Ledger
from curvesmith.verify.readers.c.machine import Summary
from curvesmith.verify.reference import OptimalField
from curvesmith.verify.solve.obligation import ask
from curvesmith.verify.solve.words import word_obligation
from curvesmith.verify.symbolic import terms, walks
from curvesmith.verify.symbolic.memory import Address
from curvesmith.verify.symbolic.terms import Op, Term
from curvesmith.verify.trouble import FaultError

# More stand-ins, by name without the prefix.
Helpers = Callable[["Engine"], Mapping[str, Summary]]

_NO_ELEMENT = "a coordinate is no field element"


class Engine:
    def __init__(self, program: Program, curve: Curve, ledger: Ledger, run: Path) -> None:
        self.program, self.curve, self.ledger, self.run = program, curve, ledger, run
        run.on_branch = self._learn
        self.facts = Facts(curve, ledger)
        self.selector = Selector(self.facts)
        self.points = Holdings(program.field, self.run, self.facts, self.selector)
        self.bounds = Bounds(self.facts)
        self.scalars: dict[Term, Form] = {}
        self.origins: dict[Term, str] = {}  # the input that each scalar is, or is n less
        self.calls: Mapping[str, Summary] = {}  # all that stands in for a call, by symbol
        self.has_read_table = False  # of multiples of G
        field = program.field
        self.generator = [terms.const(field.element(c), field.bits) for c in (curve.gx, curve.gy)]
        self.points.declare(self.points.plain, self.generator, Held(Log.of(GENERATOR)))

    def stand_in(self, interface: Interface, action: Callable[..., Term | None]) -> Summary:
        """For a function that is proved with no output overlapping another operand."""
        checked = self.apart(interface, action)

        def summary(arguments: Sequence[Address | Term]) -> Term | None:
            self.run.relies_on.add(interface.name)
            return checked(arguments)

        return summary

    def apart(self, interface: Interface, action: Callable[..., Term | None]) -> Summary:
        sizes = [self.program.size(parameter) for parameter in interface.parameters]

        def summary(arguments: Sequence[Address | Term]) -> Term | None:
            given = zip(interface.parameters, sizes, arguments, strict=True)
            for (p, size, here), (q, length, there) in combinations(given, 2):
                if (p.is_output or q.is_output) and _overlap(here, size, there, length):
                    raise StuckError(f"the operands of {interface.name} overlap")
            return action(*arguments)

        return summary

    def load(self, place: Address, count: int = 1) -> list[Term]:
        """So many elements in a row."""
        field, size = self.program.field, self.program.element.size
        values = [(place + i * size).load(size) for i in range(count)]
        if any(value.ones >> field.bits for value in values):
            raise FaultError(_NO_ELEMENT)
        if isinstance(field, OptimalField):
            for value in values:
                self.run.require_element(value, field, _NO_ELEMENT)
        return [terms.resize(value, field.bits) for value in values]

    def store(self, place: Address, *values: Term) -> None:
        size = self.program.element.size
        for i, value in enumerate(values):
            (place + i * size).store(terms.resize(value, 8 * size))

    def take(self, shape: Shape, *places: Address) -> Held:
        """The point at one place, or with a member at each."""
        count = axes(shape) // len(places)
        members = [value for place in places for value in self.load(place, count)]
        return self.points.recognise(shape, members, f"the point in {places[0].region.name}")

    def give(self, shape: Shape, point: Held, *places: Address) -> None:
        members, count = self.points.make(shape, point), axes(shape) // len(places)
        for i, place in enumerate(places):
            self.store(place, *members[i * count : (i + 1) * count])

    def finite(self, point: Held, name: str) -> Held:
        """Shows that it is, which is the claim of this name."""
        is_evident = point.is_finite or self.facts.is_evidently_infinite(point.log) is False
        if not is_evident and not self.bounds.admit(point.log):
            try:
                self.facts.show(name, f"(not {self.facts.infinite(point.log)})")
            except StuckError:
                raise StuckError(f"the scalar's range does not show that {name}") from None
        return Held(point.log, is_finite=True)

    def distinct_sum(self, p: Held, q: Held) -> Held:
        """Shows that both are finite, and that their x differ."""
        name = "an addition meets no equal, opposite or infinite points"
        for point in (p, q, Held(p.log - q.log)):
            self.finite(point, name)
        return self.finite(Held(p.log + q.log), name)

    def new_scalar(self, origin: str, is_odd: bool = False) -> tuple[Term, Form]:
        """Any number with no more bits than n: as it lies in memory, and as a form."""
        bits = self.facts.bits(origin, self.curve.order.bit_length() - is_odd)
        value, form = bits, self.facts.binary(bits)
        if is_odd:
            value, form = terms.concat([terms.TRUE, bits]), form * 2 + 1
        value = terms.resize(value, 8 * self.curve.scalar_bytes)
        self.scalars[value], self.origins[value] = self.facts.whole(form), origin
        return big_endian(value), self.scalars[value]

    def scalar_term(self, place: Address) -> Term:
        loaded = big_endian(place.load(self.curve.scalar_bytes))
        found, *known = walks.shared([loaded, *self.scalars])
        if found not in known:
            raise StuckError(f"{place.region.name} is none of the scalars")
        return list(self.scalars)[known.index(found)]

    def scalar_at(self, place: Address) -> Form:
        return self.scalars[self.scalar_term(place)]

    def unit_at(self, place: Address) -> Form:
        """A scalar that must be in 1 .. n - 1."""
        scalar, facts = self.scalar_at(place), self.facts
        facts.show("a scalar is in 1 .. n - 1", facts.between(1, scalar, self.curve.order - 1))
        return scalar

    def finish(self) -> None:
        self.bounds.check()
        self.facts.check_spellings()
        self.settle(self.run)

    def settle(self, run: Path) -> None:
        """Discharges what a run has left to prove."""
        self.ledger.relies_on |= run.relies_on
        risks: dict[str, list[Term]] = {}
        for condition, fault in run.risks:
            risks.setdefault(fault, []).append(condition)
        for fault, conditions in risks.items():
            possible = reduce(terms.or_, conditions)
            self.facts.discharge(word_obligation(f"never: {fault}", possible), [possible])

    def _learn(self, condition: Term) -> None:
        """What a branch says of the forms. To learn nothing is safe."""
        variables = {term for term in walks.postorder([condition]) if term.op is Op.VAR}
        if variables <= self.facts.first_bit.keys() and sum(v.width for v in variables) == 1:
            self.facts.assume(self.facts.between(1, self.selector.number(condition), 1))
            return
        for value, form in self.scalars.items():
            if variables <= set(walks.postorder([value])):
                if_zero = walks.substitute(condition, {v.detail: 0 for v in variables})
                differs = terms.xor(terms.equal(condition, if_zero), terms.is_zero(value))
                lemma = word_obligation("a branch tests a scalar for 0", differs)
                if ask(lemma).holds:
                    self.facts.discharge(lemma)
                    is_zero = self.facts.between(0, form, 0)
                    self.facts.assume(is_zero if if_zero.ones else f"(not {is_zero})")


def big_endian(value: Term) -> Term:
    """With its bytes reversed."""
    return terms.concat(terms.pieces(value, 8)[::-1])


def _overlap(here: Address | Term, size: int, there: Address | Term, length: int) -> bool:
    if isinstance(here, Term) or isinstance(there, Term) or here.region is not there.region:
        return False
    return any(-length < b - a < size for a in here.offsets for b in there.offsets)
