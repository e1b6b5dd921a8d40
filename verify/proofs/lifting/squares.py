"""Square roots in an OEF: `fe_sqrt`, `fe_is_square`, and `fe_sign`, which tells two roots apart."""

from collections.abc import Iterator
from itertools import islice

from curvesmith.verify.interface import RESULT, Interface, Returns
from curvesmith.verify.proofs.contracts import Contract, Method, element
from curvesmith.verify.proofs.lifting.elements import sign
from curvesmith.verify.proofs.lifting.subject import Example, Routine, Subject, some_elements
from curvesmith.verify.reference import AnyField, Group, OptimalField
from curvesmith.verify.solve.logarithms import Logarithms
from curvesmith.verify.symbolic import walks
from curvesmith.verify.symbolic.terms import Term

_EXAMPLES = 24
_SCOPE = "all inputs, by their logarithms, with the order of a constant computed by the reference"


def root_interface(field: AnyField) -> Interface:
    r = element(field, "r", reads=False, writes=True)
    return Interface("fe_sqrt", (r, element(field, "a")))


def test_interface(field: AnyField) -> Interface:
    return Interface("fe_is_square", (element(field, "a"),), Returns.NUMBER)


def sign_contract(field: OptimalField) -> Contract:
    return Contract(
        Interface("fe_sign", (element(field, "a"),), Returns.NUMBER),
        "the result is the parity of the lowest coefficient that is not 0",
        lambda a: {RESULT: sign(field, a)},
        Method.WORDS,
    )


def routines(field: OptimalField) -> list[Routine]:
    is_square = "the result is 1 if a is a square other than 0, else 0"
    return [
        Routine(root_interface(field), "r^2 = a, if a is a square", _roots, _prove_root),
        Routine(test_interface(field), is_square, _tests, _prove_test),
    ]


def _prove_root(subject: Subject) -> str:
    root, logarithms = _follow(subject, power=2)
    logarithms.expect_square(root)
    return _close(subject, root, logarithms)


def _prove_test(subject: Subject) -> str:
    result, logarithms = _follow(subject, power=1)
    logarithms.expect_bits(result, logarithms.is_square)
    return _close(subject, result, logarithms)


def _follow(subject: Subject, power: int) -> tuple[Term, Logarithms]:
    assert isinstance(subject.field, OptimalField)
    output = subject.call({"a": subject.element("a").term})
    return output, Logarithms(subject.field, output, power)


def _close(subject: Subject, output: Term, logarithms: Logarithms) -> str:
    if walks.substitute(output, {"a": 0}).known != 0:
        raise subject.ledger.unfinished("0 does not give 0")
    for obligation in logarithms.obligations():
        subject.ledger.discharge(obligation)
    return _SCOPE


def _roots(group: Group) -> Iterator[Example]:
    field = group.field
    for root in islice(some_elements(group), _EXAMPLES):
        yield {"a": field.sqr(root)}, [root, field.sub(0, root)]


def _tests(group: Group) -> Iterator[Example]:
    field = group.field
    assert isinstance(field, OptimalField)
    for a in islice(some_elements(group), _EXAMPLES):
        yield {"a": a}, [int(a != 0 and field.is_square(a))]
