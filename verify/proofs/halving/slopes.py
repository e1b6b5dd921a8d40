"""`fe_slope_N`, the linear map from the square of a point's x to the slope of its half."""

from functools import cache, reduce

from curvesmith.verify.interface import Interface
from curvesmith.verify.proofs.binary import trace
from curvesmith.verify.proofs.contracts import Contract, Method, element
from curvesmith.verify.reference import Field
from curvesmith.verify.solve.blast import Blaster
from curvesmith.verify.solve.circuit import Circuit
from curvesmith.verify.solve.obligation import Obligation, Strategy
from curvesmith.verify.symbolic import terms
from curvesmith.verify.symbolic.terms import Term

NAMES = ("fe_slope_1", "fe_slope_2", "fe_slope_4")  # one contract, whatever the table
_EQUATION = "r^4 + r^2 = a + Tr(a) A^2"


def contract(field: Field, coefficient: int, name: str) -> Contract:
    """For a curve whose coefficient a has trace 1."""
    r = element(field, "r", reads=False, writes=True)
    return Contract(
        Interface(name, (r, element(field, "a"))),
        f"{_EQUATION}, where A is the curve's a, and bit 0 of r is 0",
        lambda a: {"r": _image(field, coefficient, a)},
        Method.LINEAR,
    )


def solves_its_equation(field: Field, coefficient: int) -> Obligation:
    """The contract's meaning is a matrix. This holds it to the contract's statement."""
    a, zero = terms.var("a", field.bits), terms.const(0, field.bits)
    r = _image(field, coefficient, a)
    inner = terms.xor(terms.field_mul(field, r, r), r)
    offset = terms.choose(trace(field, a), terms.const(field.sqr(coefficient), field.bits), zero)
    error = terms.xor(terms.field_mul(field, inner, inner), terms.xor(a, offset))
    circuit = Circuit()
    [bits] = Blaster(circuit).blast([error])
    return circuit.all_zero(_EQUATION, bits, Strategy.EXPAND)


def _image(field: Field, coefficient: int, a: Term) -> Term:
    zero = terms.const(0, field.bits)
    columns = (terms.const(column, field.bits) for column in _columns(field, coefficient))
    return reduce(terms.xor, map(terms.choose, terms.bits(a), columns, [zero] * field.bits))


@cache
def _columns(field: Field, coefficient: int) -> list[int]:
    """Each row holds z^4 + z^2 above z, so that clearing the upper half leaves a root."""
    m, rows = field.degree, list[int]()

    def cleared(row: int) -> int:
        return reduce(lambda left, other: min(left, left ^ other), rows, row)

    for z in (1 << i for i in range(1, m)):
        rows.append(cleared(field.sqr(field.sqr(z) ^ z) << m | z))
    offsets = 0, field.sqr(coefficient)
    return [cleared((1 << i ^ offsets[t]) << m) for i, t in enumerate(field.traces_of_x)]
