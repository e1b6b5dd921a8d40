"""One path through a function: its inputs, its branches, and what is left to prove of it."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import reduce
from typing import TypeVar

from curvesmith.verify.reference import AnyField, OptimalField
from curvesmith.verify.solve.obligation import Obligation
from curvesmith.verify.solve.words import word_obligation
from curvesmith.verify.symbolic import terms, walks
from curvesmith.verify.symbolic.observations import Leak, Observation, Position
from curvesmith.verify.symbolic.terms import Op, Term
from curvesmith.verify.trouble import FaultError, UnreadableError

_MAX_PATHS = 12

T = TypeVar("T")


class ConventionError(FaultError):
    """A breach of the ABI, or of the stack's bound."""


class Run:
    """With `values` the run is concrete, and an input that they leave out is drawn from `seed`."""

    def __init__(
        self, values: Mapping[str, int] | None = None, seed: int = 0, route: Sequence[bool] = ()
    ) -> None:
        self.values = None if values is None else dict(values)
        self.seed = seed
        self.route = list(route)
        self.condition = terms.TRUE
        self.elements: dict[str, OptimalField] = {}  # the inputs that are made of coefficients
        self.domain = terms.TRUE  # what holds of those
        self.lemmas: dict[str, Obligation] = {}
        self.risks: list[tuple[Term, str]] = []  # conditions that must never hold
        self.conventions: set[str] = set()  # the risks that are of the ABI
        self.observations: list[Observation] = []  # of values that may be secret
        self.is_traced = False  # if so, known values are observed too
        self.position: Position | None = None
        self.relies_on: set[str] = set()  # the contracts that stood in for calls
        self.suffix = ""  # of the names of inputs
        self._calls = 0
        self._branches = 0
        self._steps = 0
        self.step_limit: int | None = None
        self.most_branches = _MAX_PATHS

    @property
    def branches(self) -> tuple[bool, ...]:
        """Those that have been taken so far, of the branches that depend on the inputs."""
        return tuple(self.route[: self._branches])

    def input(self, name: str, width: int) -> Term:
        if self.values is None:
            return terms.var(name + self.suffix, width)
        if name not in self.values:
            self.values[name] = random.Random(f"{self.seed} {name}").getrandbits(width)
        return terms.const(self.values[name], width)

    def element(self, name: str, field: AnyField) -> Term:
        """An input that is an element. A coefficient that was given too large becomes p - 1."""
        if not isinstance(field, OptimalField):
            return self.input(name, field.bits)
        if self.values is None:
            self.elements[name] = field
            self.domain = terms.and_(self.domain, is_reduced(self.input(name, field.bits), field))
        elif name in self.values:
            given = field.coefficients(self.values[name])
            self.values[name] = field.join(min(c, field.prime - 1) for c in given)
        else:
            drawn = random.Random(f"{self.seed} {name}").randrange(field.size)
            self.values[name] = field.element(drawn)
        return self.input(name, field.bits)

    def require_element(self, value: Term, field: OptimalField, fault: str) -> None:
        """What field operations give is reduced. Anything else must be shown to be."""

        def is_evident(term: Term) -> bool:
            own = term.detail if term.op in terms.FIELD_OPS else self.elements.get(term.detail)
            return own is not None and (own.prime, own.stride) == (field.prime, field.stride)

        for term in walks.alternatives(value):
            if not is_evident(term):
                self.require(is_reduced(term, field), fault)

    @contextmanager
    def apart(self) -> Iterator[None]:
        """For one call into assembly, which finds other things in its registers than the last."""
        self._calls += 1
        self.suffix = f", call {self._calls}"
        try:
            yield
        finally:
            self.suffix = ""

    def narrowed(self, register: Term, bits: int) -> Term:
        """A caller may count on a narrow result being extended with zeros."""
        extension = terms.shift_right(register, bits)
        self.require_convention(terms.is_zero(extension), "the result has bits beyond its type")
        return terms.resize(register, bits)

    def step(self) -> None:
        self._steps += 1
        if self._steps == self.step_limit:
            raise UnreadableError(f"it has not returned after {self._steps:,} steps")

    def observe(self, leak: Leak, *values: Term) -> None:
        for value in values:
            if value.depends & terms.DATA or self.is_traced:
                seen = Observation(leak, value, self.condition, self.branches, self.position)
                self.observations.append(seen)

    def decide(self, condition: Term) -> bool:
        self.observe(Leak.BRANCH, condition)
        if condition.op is Op.CONST:
            return bool(condition.ones)
        if condition.depends == terms.PLACEMENT:
            value = at_sample_placement(condition)
            self.assume("a branch goes one way wherever objects lie", terms.equal(condition, value))
            return bool(value.ones)
        if self._branches == len(self.route):
            if self._branches >= self.most_branches:
                raise UnreadableError("too many branches depend on the inputs")
            self.route.append(False)
        taken = self.route[self._branches]
        self._branches += 1
        self.condition = terms.and_(self.condition, condition if taken else terms.invert(condition))
        return taken

    def require(self, condition: Term, fault: str) -> None:
        if condition.op is not Op.CONST:
            self.risks.append((terms.and_(self.condition, terms.invert(condition)), fault))
        elif not condition.ones:
            raise FaultError(fault)

    def require_convention(self, condition: Term, fault: str) -> None:
        if condition.known == 0:
            raise ConventionError(fault)
        self.conventions.add(fault)
        self.require(condition, fault)

    def assume(self, name: str, fact: Term) -> None:
        """Go on as if the fact held. Z3 must prove it before the run counts."""
        if fact.known != 1:
            lemma = word_obligation(name, terms.invert(fact))
            self.lemmas.setdefault(lemma.text, lemma)


def is_reduced(value: Term, field: OptimalField) -> Term:
    prime = terms.const(field.prime, field.stride)
    return reduce(terms.and_, (terms.below(c, prime) for c in terms.pieces(value, field.stride)))


def at_sample_placement(term: Term) -> Term:
    order = walks.postorder([term])
    places = {t.detail: 0x40 for t in order if t.op is Op.VAR and t.depends == terms.PLACEMENT}
    return walks.substitute(term, places)


def explore(
    execute: Callable[[Run], T], kind: type[Run] = Run, most: int = _MAX_PATHS
) -> Iterator[tuple[Run, T | FaultError]]:
    """Run every path. Their conditions cover all inputs between them."""
    route: list[bool] = []
    for _ in range(most):
        run = kind(route=route)
        run.most_branches = most
        outcome: T | FaultError
        try:
            outcome = execute(run)
        except FaultError as fault:
            if not run.route:
                raise
            outcome = fault
        yield run, outcome
        route = list(run.route)
        while route and route[-1]:
            route.pop()
        if not route:
            return
        route[-1] = True
    raise UnreadableError("too many branches depend on the inputs")
