"""`comb_fetch`, which reads one row of the comb's table."""

from functools import cache

from curvesmith.algebra import gf2
from curvesmith.generator.algorithms.multiples.comb_table import Comb
from curvesmith.generator.ir.builder import Builder
from curvesmith.generator.ir.folding import ones
from curvesmith.generator.ir.routines import Assign, Data, For, Names, Parameter, Routine
from curvesmith.generator.ir.words import Function, Table
from curvesmith.generator.machine import Machine
from curvesmith.model import BinaryField, FiniteField, binary

_PAGE = 256  # entries in a table of the word IR, so that a byte is its index
_SUMMARY = "(x, y) = this row of the comb's table"


@cache
def from_array(names: Names, comb: Comb, machine: Machine, system: str) -> Routine:
    rows, words = _rows(comb, machine, system), machine.element_words(comb.curve.field)
    items = tuple(word for row in rows for coordinate in row for word in coordinate)
    meaning = f"{comb.rows} multiples of G. Each is {words} words of x, and then as many of y."
    table = Data("comb_table", meaning, items, machine.word)
    symbol = names.symbol(table.name)
    turn = [
        Assign("x->w[i]", f"{symbol}[{2 * words}u * row + i]"),
        Assign("y->w[i]", f"{symbol}[{2 * words}u * row + {words} + i]"),
    ]
    parameters = *map(names.output, "xy"), Parameter("uint8_t ", "row")
    body = [For("i", words, turn)]
    return Routine("comb_fetch", _SUMMARY, parameters, body, data=(table,), method=_method(comb))


@cache
def from_flash(comb: Comb, machine: Machine, system: str) -> Function:
    """For assembly on AVR, where a constant array of C would take RAM."""
    field, rows = comb.curve.field, _rows(comb, machine, system)
    words, per_page = machine.element_words(field), _PAGE // comb.rows
    bits = field.degree if isinstance(field, BinaryField) else words * machine.word
    code = Builder(machine, "comb_fetch", _SUMMARY, _method(comb))
    arrays = [code.element(name, bits, writable=True) for name in "xy"]
    row = code.scalar("row", 8, possible=comb.rows - 1)
    for axis, array in enumerate(arrays):
        for page, start in enumerate(range(0, words, per_page)):
            span = range(start, min(start + per_page, words))
            entries = tuple(point[axis][i] for i in span for point in rows)
            meaning = f"Word {start} + i of the {array.name} of row r is entry {comb.rows} i + r."
            table = Table(f"comb_{array.name}{page}", meaning, machine.word, entries)
            for i in span:
                code.store(array, i, code.lookup(table, code.or_(row, (i - start) * comb.rows)))
    return code.function


def _method(comb: Comb) -> str:
    return (
        f"Row r is G times 2^{(comb.teeth - 1) * comb.columns}, plus or minus "
        f"2^({comb.columns} t) as bit t of r is set or not, for t below {comb.teeth - 1}."
    )


def _rows(comb: Comb, machine: Machine, system: str) -> list[list[list[int]]]:
    """The words of both members of each affine point. Zeros stand for infinity."""
    field = comb.curve.field
    pairs = [point or (0, 0) for point in comb.points()]
    if system == "lambda":
        pairs = [(x, x and _slope(x, y, binary(field))) for x, y in pairs]
    elif system == "xs":
        pairs = [(x, y ^ gf2.multiply(x, x, binary(field).polynomial)) for x, y in pairs]
    return [[_words(member, field, machine) for member in pair] for pair in pairs]


def _slope(x: int, y: int, field: BinaryField) -> int:
    return x ^ gf2.multiply(y, gf2.invert(x, field.polynomial), field.polynomial)


def _words(element: int, field: FiniteField, machine: Machine) -> list[int]:
    parts = [element] if isinstance(field, BinaryField) else field.coefficients(element)
    word, each = machine.word, machine.element_words(field) // len(parts)
    return [part >> i * word & ones(word) for part in parts for i in range(each)]
