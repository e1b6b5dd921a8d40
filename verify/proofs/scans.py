"""The contracts of `fe_scan_N`, which picks one of N affine points."""

from collections.abc import Iterator, Sequence
from functools import partial

from curvesmith.verify.interface import Interface, Kind, Parameter
from curvesmith.verify.program import Program
from curvesmith.verify.proofs.contracts import Contract, Method
from curvesmith.verify.symbolic import terms
from curvesmith.verify.symbolic.terms import Term

_INDEX_BITS = range(1, 6)
_AXES = 2


def contracts(program: Program) -> Iterator[Contract]:
    stride = 8 * program.element.size
    for bits in _INDEX_BITS:
        if program.symbol(name := f"fe_scan_{1 << bits}") in program.definitions():
            point = _AXES * stride
            operands = (
                Parameter("entry", Kind.POINT, point, False, True, "affine"),
                Parameter("table", Kind.POINT, point << bits, struct="affine", length=1 << bits),
                Parameter("index", Kind.NUMBER, bits),
            )
            meaning = partial(_scanned, program.field.bits, stride)
            statement = "entry = table[index]"
            yield Contract(Interface(name, operands), statement, meaning, Method.WORDS, ())


def _scanned(least_bits: int, stride: int, table: Term, index: Term) -> dict[str, Term]:
    """Member by member, with the zeros above each element in sight."""
    members = terms.pieces(table, stride)
    bits = max(least_bits, *(member.ones.bit_length() for member in members))
    columns = ([terms.resize(m, bits) for m in members[axis::_AXES]] for axis in range(_AXES))
    return {"entry": terms.concat(terms.resize(_chosen(index, c), stride) for c in columns)}


def _chosen(index: Term, values: Sequence[Term]) -> Term:
    for digit in terms.bits(index):
        pairs = zip(values[::2], values[1::2], strict=True)
        values = [terms.choose(digit, odd, even) for even, odd in pairs]
    return values[0]
