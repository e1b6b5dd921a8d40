"""All that the proofs of the protocols assume of points. It follows from the group law.

Each axiom is stated only for the terms that a proof holds.
"""

from collections.abc import Iterator, Sequence

from curvesmith.model import Curve
from curvesmith.verify.proofs.protocols.vocabulary import Point, Vocabulary, all_of, implies
from curvesmith.verify.reference import OptimalField
from curvesmith.verify.symbolic import terms, walks
from curvesmith.verify.symbolic.run import is_reduced
from curvesmith.verify.symbolic.terms import Op, Term


def instances(words: Vocabulary, roots: Sequence[Term]) -> Iterator[Term]:
    for term in walks.postorder(roots):
        if term.op is Op.APPLY:
            yield from _of_application(words, term)


def _of_application(words: Vocabulary, term: Term) -> Iterator[Term]:
    function, args, field = term.detail, term.args, words.field
    if function is words.product:
        # As n is prime, a multiple by 1 .. n - 1 of a point of order n has order n.
        given = all_of((words.is_scalar(args[0]), words.has_order_n(Point(*args[1:]))))
        yield implies(given, words.has_order_n(words.point_in(term)))
    if function is words.total:
        yield terms.equal(term, terms.apply(function, *args[2:], *args[:2]))  # P + Q = Q + P
    if function is words.residual and _is_whole_group(words.curve):
        point = Point(*args)
        yield implies(words.is_on_curve(point), words.has_order_n(point))
    if isinstance(field, OptimalField):
        # Coordinates, and the value of the curve's equation, are elements.
        if function in (words.product, words.total, words.combination):
            yield from (is_reduced(value, field) for value in words.point_in(term))
        if function is words.residual:
            yield is_reduced(term, field)


def _is_whole_group(curve: Curve) -> bool:
    """Whether Hasse's bound leaves no room for 2n points, so that the curve has n."""
    excess = 2 * curve.order - curve.field.size - 1
    return excess > 0 and excess**2 > 4 * curve.field.size
