"""`fe_solve`: a root of z^2 + z = c in a binary field."""

from collections.abc import Iterator
from itertools import islice

from curvesmith.verify.interface import Interface, Returns
from curvesmith.verify.proofs.contracts import element
from curvesmith.verify.proofs.lifting.elements import Element, conjugate_sum, constant
from curvesmith.verify.proofs.lifting.subject import Example, Routine, Subject, some_elements
from curvesmith.verify.reference import AnyField, Field, Group
from curvesmith.verify.solve.conjugates import Conjugates
from curvesmith.verify.symbolic import walks

_EXAMPLES = 16


def interface(field: AnyField) -> Interface:
    r = element(field, "r", reads=False, writes=True)
    return Interface("fe_solve", (r, element(field, "c")))


def trace_interface(field: AnyField) -> Interface:
    return Interface("fe_trace", (element(field, "a"),), Returns.NUMBER)


def routine(field: Field) -> Routine:
    return Routine(interface(field), "r^2 + r = c, if c has trace 0", _examples, _prove)


def expect_root(subject: Subject, root: Element, c: Element, factor: int) -> None:
    """That root^2 + root = c + factor Tr(c)."""
    field, name = subject.field, "r^2 + r + c is a multiple of the trace of c"
    assert isinstance(field, Field)
    trace = conjugate_sum(c, field.degree, squarings=1)
    error = root * root + root + c + constant(field, factor) * trace
    subject.certify(name, Conjugates(field).zero(name, error.term))


def _prove(subject: Subject) -> str:
    field, c = subject.field, subject.element("c")
    assert isinstance(field, Field)
    root = Element(field, subject.call({"c": c.term}))
    of_trace_one = 1 << field.traces_of_x.index(1)
    factor = walks.substitute((root * root + root + c).term, {"c": of_trace_one})
    expect_root(subject, root, c, factor.ones)
    return "all inputs, by Fermat's theorem, with sums of constants computed by the reference"


def _examples(group: Group) -> Iterator[Example]:
    field = group.field
    for z in islice(some_elements(group), _EXAMPLES):
        yield {"c": field.sqr(z) ^ z}, [z, z ^ 1]
