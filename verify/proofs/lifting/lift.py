"""`point_lift`: the y of a point, from its x and its compression bit.

The proof starts from the point. The equation that the code solves is shown to be the one that this
point solves, so its root is one of two, and each must lead back to the point.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import count, islice, product

from curvesmith.verify.interface import Interface, Kind, Parameter
from curvesmith.verify.proofs.contracts import element
from curvesmith.verify.proofs.lifting import quadratic, squares
from curvesmith.verify.proofs.lifting.elements import Element, constant, residual, sign
from curvesmith.verify.proofs.lifting.subject import (
    Example,
    Meaning,
    Routine,
    Subject,
    some_elements,
)
from curvesmith.verify.reference import AnyField, Field, Group, OptimalField, embedding
from curvesmith.verify.solve.identities import Identities
from curvesmith.verify.symbolic import terms, walks
from curvesmith.verify.symbolic.run import is_reduced
from curvesmith.verify.symbolic.terms import Op, Term
from curvesmith.verify.trouble import UnreadableError

_STATEMENT = "y is that of the point with this x, and with this compression bit if there are two"
_EXAMPLES = 12
_BITS = terms.FALSE, terms.TRUE


def interface(field: AnyField) -> Interface:
    y, bit = element(field, "y", reads=False, writes=True), Parameter("bit", Kind.NUMBER, 1)
    return Interface("point_lift", (y, element(field, "x"), bit))


def routine(field: AnyField) -> Routine:
    statement = _STATEMENT + ", for x other than 0" * isinstance(field, Field)
    return Routine(interface(field), statement, _examples, _prove)


def _prove(subject: Subject) -> str:
    field, x, calls = subject.field, subject.element("x"), count()
    if isinstance(field, Field):
        _in_binary_field(subject, x)
        solver = quadratic.interface(field)
    else:
        _in_extension(subject, field, x)
        _of_order_two(subject, x)
        solver = squares.root_interface(field)
    anything = {solver: lambda **_: subject.element(f"root {next(calls)}").term}
    subject.call({"x": x.term, "bit": terms.var("bit", 1)}, anything)
    return "all points, whichever root it finds; any other x gives some element"


def _in_binary_field(subject: Subject, x: Element) -> None:
    """The point is (x, xz), and its compression bit is the lowest of z."""
    field, z = subject.field, subject.element("z")
    identities, one = subject.identities([x.term]), constant(field, 1)
    identities.assume_zero(residual(subject.group, x, x * z).term, solved_for="z")
    named = [constant(field, 0).term, one.term, z.term, (z + one).term]
    for root, bit in product((z, z + one), _BITS):
        given = terms.equal(terms.bit(z.term, 0), bit)
        sample = {"x": 1, "z": 2 | bit.ones}
        solve = _Solver(subject, identities, z**2 + z, root)
        y = subject.call({"x": x.term, "bit": bit}, {quadratic.interface(field): solve}, given)
        actual = Element(field, _without_bits(subject, y, named, given, sample))
        subject.expect_equal(identities, "y is that of the point", actual, x * z)


def _in_extension(subject: Subject, field: OptimalField, x: Element) -> None:
    y, identities = subject.element("y"), subject.identities()
    identities.assume_zero(residual(subject.group, x, y).term, solved_for="y")
    _show_opposite_signs(subject, field, y.term)

    def sign_of(bit: Term, a: Term) -> Term:
        for root, answer in ((y, bit), (-y, terms.invert(bit))):
            if subject.shows_equal(identities, "it is y or -y", Element(field, a), root):
                return answer
        raise subject.ledger.unfinished("it takes the sign of what is neither y nor -y")

    for root, bit in product((y, -y), _BITS):
        meanings: dict[Interface, Meaning] = {
            squares.root_interface(field): _Solver(subject, identities, y**2, root),
            squares.sign_contract(field).interface: partial(sign_of, bit),
        }
        actual = Element(field, subject.call({"x": x.term, "bit": bit}, meanings))
        subject.expect_equal(identities, "y is that of the point", actual, y)


def _of_order_two(subject: Subject, x: Element) -> None:
    field, identities, zero = subject.field, subject.identities(), constant(subject.field, 0)
    identities.assume_zero(residual(subject.group, x, zero).term)
    solve = {squares.root_interface(field): _Solver(subject, identities, zero, zero)}
    y = subject.call({"x": x.term, "bit": terms.var("bit", 1)}, solve)
    subject.expect("y is 0 for a point of order 2", y, zero.term)


class _Solver:
    """Gives the root, for one call whose equation is the point's. A second might give the other."""

    def __init__(
        self, subject: Subject, identities: Identities, right_side: Element, root: Element
    ) -> None:
        self._subject, self._identities = subject, identities
        self._right_side, self._roots = right_side, [root]

    def __call__(self, **operand: Term) -> Term:
        if not self._roots:
            raise UnreadableError("it finds more than one root, or branches on an element")
        given = Element(self._subject.field, *operand.values())
        name = "the point gives a root"
        self._subject.expect_equal(self._identities, name, given, self._right_side)
        return self._roots.pop().term


def _show_opposite_signs(subject: Subject, field: OptimalField, y: Term) -> None:
    prime = terms.const(field.prime, field.stride)
    negated = terms.concat(
        terms.choose(terms.is_zero(c), c, terms.sub(prime, c))
        for c in terms.pieces(y, field.stride)
    )
    given = terms.and_(is_reduced(y, field), terms.invert(terms.is_zero(y)))
    subject.never("-y has the other sign", terms.equal(sign(field, y), sign(field, negated)), given)


def _without_bits(
    subject: Subject, root: Term, named: Sequence[Term], given: Term, sample: Mapping[str, int]
) -> Term:
    """The same value in field operations alone. What is made of bits must equal a named term."""

    def settled(term: Term, choices: Sequence[Term]) -> Term:
        value = walks.substitute(term, sample).known
        for choice in choices:
            if walks.substitute(choice, sample).known == value:
                subject.expect("its bits are those of a root", term, choice, given)
                return choice
        raise UnreadableError("it changes the bits of an element other than to pick a root")

    @cache
    def rewrite(term: Term) -> Term:
        if term.op in (Op.CONST, Op.VAR, Op.XOR, *terms.FIELD_OPS):
            return walks.rebuild(term, [*map(rewrite, term.args)])
        if term.op is Op.CHOOSE:
            return rewrite(terms.choose(settled(term.args[0], _BITS), *term.args[1:]))
        return settled(term, named)

    return rewrite(root)


def _examples(group: Group) -> Iterator[Example]:
    lifted = (p for p in map(group.lift, some_elements(group)) if p != group.negate(p))
    for point in islice(lifted, _EXAMPLES):
        for x, y in filter(None, (point, group.negate(point))):
            yield {"x": x, "bit": embedding.compression_bit(group, x, y)}, [y]
