"""`embed_search`: the first candidate of a message that is the x of a point of order n.

Each candidate is an indeterminate. Whatever the code tests is found on a sample among the
`abscissa_tests` of some candidate, and shown to be that by an identity. Its outcome is then one
unknown bit, and the result must be the first attempt whose bits all pass.
"""

from collections.abc import Iterator
from functools import cached_property, partial, reduce
from itertools import chain, count, islice, takewhile

from curvesmith.model import Curve
from curvesmith.verify.interface import Interface, Returns
from curvesmith.verify.program import Program
from curvesmith.verify.proofs.binary import trace
from curvesmith.verify.proofs.contracts import element
from curvesmith.verify.proofs.lifting import messages, quadratic, squares, subgroup, theorems
from curvesmith.verify.proofs.lifting.elements import Element, constant
from curvesmith.verify.proofs.lifting.messages import Format, some_messages
from curvesmith.verify.proofs.lifting.subject import Example, Meaning, Routine, Subject
from curvesmith.verify.proofs.protocols.vocabulary import Point, Vocabulary, vocabulary
from curvesmith.verify.reference import AnyField, Field, Group, embedding
from curvesmith.verify.symbolic import terms, walks
from curvesmith.verify.symbolic.terms import Op, Term
from curvesmith.verify.trouble import FaultError, UnreadableError

_STATEMENT = "the result is the first attempt whose x is that of a point of order n, or their count"
_MESSAGES_TO_TEST, _MESSAGES_TO_REFUTE, _MESSAGES_SIFTED = 2, 12, 2_000


def interface(field: AnyField) -> Interface:
    return Interface("embed_search", (element(field, "base"),), Returns.NUMBER)


def routine(program: Program, curve: Curve) -> Routine:
    proof = _prove if theorems.abscissas_are_known(curve) else None
    meanings: dict[Interface, Meaning] = {}
    if proof is None:  # the check has its own entry, and to run it for each candidate takes long
        meanings[subgroup.interface(program)] = partial(_has_order_n, vocabulary(program))
    return Routine(interface(program.field), _STATEMENT, _examples, proof, meanings)


def _has_order_n(words: Vocabulary, x: Term, y: Term) -> Term:
    if not words.is_on_curve(Point(x, y)).known:
        raise FaultError("in_subgroup is given a point that is not on the curve")
    return terms.apply(words.order_test, x)


def _prove(subject: Subject) -> str:
    search = _Search(subject)
    result = subject.call({"base": search.base}, search.meanings())
    search.show_conditions()
    subject.expect(_STATEMENT, result, search.first())
    return "all messages" + ", by the trace criterion" * isinstance(subject.field, Field)


class _Search:
    def __init__(self, subject: Subject) -> None:
        self._subject, self._field, self._group = subject, subject.field, subject.group
        self._form = form = Format.of(subject.group)
        self.base = messages.any_base(subject, form)
        self._xs = [subject.element(f"candidate {i}") for i in range(form.tries)]
        self._attempts = {x.term: i for i, x in enumerate(self._xs)}
        self._sample = {
            x.term.detail: embedding.abscissa(subject.group, 1, i) for i, x in enumerate(self._xs)
        }
        self._outcomes = count()
        self._roots: dict[Term, Term] = {}  # each of s^2 + s = c, with its c
        self._sums: list[tuple[Term, Term]] = []  # of candidates, that must be equal

    def meanings(self) -> dict[Interface, Meaning]:
        field = self._field
        own: dict[Interface, Meaning] = {messages.candidate_interface(field): self._candidate}
        if not isinstance(field, Field):
            return own | {squares.test_interface(field): self._test}
        own[quadratic.interface(field)] = self._solve
        return own | {quadratic.trace_interface(field): lambda a: terms.invert(self._test(a))}

    def first(self) -> Term:
        attempt = terms.const(self._form.tries, 8)
        for i, x in reversed([*enumerate(self._xs)]):
            outcomes = (_passes(i, n) for n, _ in enumerate(self._tests(x, x)))
            attempt = terms.choose(reduce(terms.and_, outcomes), terms.const(i, 8), attempt)
        return attempt

    def show_conditions(self) -> None:
        """Those under which the tests decide, and under which `fe_solve` gave roots."""
        subject, field, attempt = self._subject, self._field, terms.var("attempt", 8)
        if not isinstance(field, Field):
            return
        x, a = self._form.candidate(self.base, attempt), constant(field, self._group.a).term
        unfit = terms.or_(terms.is_zero(x), terms.xor(trace(field, x), trace(field, a)))
        name = "no candidate is 0, and each has the trace of a"
        subject.never(name, unfit, self._form.is_attempt(attempt))
        if self._group.curve.cofactor == 4:
            sides = theorems.halving_identity(*map(subject.element, ("s", "z", "slope")))
            subject.expect_equal(subject.identities(), "the second test is that of a half", *sides)
        faults = [trace(field, self._in_bits(c)) for c in self._roots.values()]
        faults += [terms.invert(terms.equal(*map(self._in_bits, pair))) for pair in self._sums]
        if faults:
            subject.never("each s has s^2 + s = x", reduce(terms.or_, faults))

    def _candidate(self, base: Term, attempt: Term) -> Term:
        if attempt.known is None:
            raise UnreadableError("it makes the candidate of an attempt that is not known")
        if attempt.known >= self._form.tries:
            raise FaultError("it makes a candidate beyond the last")
        if not terms.same(base, self.base):
            self._subject.expect("the candidates are of its own base", base, self.base)
        return self._xs[attempt.known].term

    def _solve(self, c: Term) -> Term:
        root = self._subject.element(f"root {len(self._roots)}").term
        self._roots[root], self._sample[root.detail] = c, 1
        return root

    def _test(self, a: Term) -> Term:
        """Whether the element passes: it has trace 0, or in an OEF it is a square other than 0."""
        variables = [term for term in walks.postorder([a]) if term.op is Op.VAR]
        units = [x for x in variables if x in self._attempts and isinstance(self._field, Field)]
        for attempt, n, test in self._suspects(a, [s for s in variables if s in self._roots]):
            identities, actual = self._subject.identities(units), Element(self._field, a)
            if self._subject.shows_equal(identities, "it tests a candidate", actual, test):
                # Unless the first is passed, the outcome of the second depends on the root.
                other = terms.var(f"outcome {next(self._outcomes)}", 1)
                earlier = _passes(attempt, 0) if n else terms.TRUE
                return terms.choose(earlier, _passes(attempt, n), other)
        raise self._subject.ledger.unfinished("it makes a test that is that of no candidate")

    def _suspects(self, a: Term, roots: list[Term]) -> Iterator[tuple[int, int, Element]]:
        """Attempts, and the number and the value of the test of each that the element may be."""
        if not roots:
            value = self._value(a)
            for attempt, x in enumerate(self._xs):
                if self._first_tests[attempt] == value:
                    yield attempt, 0, self._tests(x, x)[0]
            return
        # A sum of roots is a root for the sum of their right sides.
        s, c = (reduce(terms.xor, side) for side in (roots, [self._roots[s] for s in roots]))
        value = self._value(c)
        for attempt, x in enumerate(self._xs):
            if self._sample[x.term.detail] == value:
                self._sums.append((c, x.term))
                for n, test in enumerate(self._tests(x, Element(self._field, s))):
                    if n:
                        yield attempt, n, test

    @cached_property
    def _first_tests(self) -> list[int]:
        return [self._value(self._tests(x, x)[0].term) for x in self._xs]

    def _tests(self, x: Element, s: Element) -> list[Element]:
        return theorems.abscissa_tests(self._group, x, s)

    def _value(self, term: Term) -> int:
        return walks.substitute(term, self._sample).ones

    def _in_bits(self, term: Term) -> Term:
        """A sum of candidates, over the bits of the message."""
        if term.op is Op.XOR:
            return terms.xor(*map(self._in_bits, term.args))
        if term not in self._attempts:
            raise UnreadableError("it solves for what is no sum of candidates")
        return self._candidates[self._attempts[term]]

    @cached_property
    def _candidates(self) -> list[Term]:
        return [self._form.candidate(self.base, terms.const(i, 8)) for i in range(len(self._xs))]


def _passes(attempt: int, test: int) -> Term:
    return terms.var(f"attempt {attempt} passes test {test}", 1)


def _examples(group: Group) -> Iterator[Example]:
    form, is_due = Format.of(group), theorems.abscissas_are_known(group.curve)
    wanted = _MESSAGES_TO_REFUTE if is_due else _MESSAGES_TO_TEST
    for message in chain(islice(some_messages(form), wanted), _late_messages(group, form)):
        yield {"base": form.base(message).ones}, [embedding.first_attempt(group, message.ones)]


def _late_messages(group: Group, form: Format) -> Iterator[Term]:
    """Each has more candidates without a point, from the first on, than the one before it."""
    field, longest = group.field, 0
    if not isinstance(field, Field):
        return
    for message in islice(some_messages(form), _MESSAGES_SIFTED):
        xs = (embedding.abscissa(group, message.ones, i) for i in range(form.tries))
        failing = takewhile(lambda x: field.trace(field.mul(group.b, field.inv(field.sqr(x)))), xs)
        if (length := len([*failing])) > longest:
            longest = length
            yield message
