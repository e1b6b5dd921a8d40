"""The field kernels that halving adds."""

from functools import cache

from curvesmith.algebra import gf2
from curvesmith.generator.algorithms import linear_maps
from curvesmith.generator.algorithms.linear import traces_of_powers
from curvesmith.generator.ir.builder import Builder
from curvesmith.generator.ir.words import Function
from curvesmith.generator.machine import Machine
from curvesmith.model import BinaryField, Curve, binary

_SUMMARY = "r^4 + r^2 = a + Tr(a) A^2, for the curve's coefficient A; the root whose bit 0 is 0"


def name(bits: int) -> str:
    """Of the linear map, with a table for digits of so many bits."""
    return f"fe_slope_{bits}"


def slope(machine: Machine, curve: Curve, bits: int) -> Function:
    return linear_maps.kernel(machine, name(bits), _SUMMARY, _columns(curve), bits)


@cache
def _columns(curve: Curve) -> tuple[int, ...]:
    """What the map makes of each power of x, by Gaussian elimination."""
    field = binary(curve.field)

    def square(a: int) -> int:
        return gf2.reduce(gf2.square(a), field.polynomial)

    pivots: dict[int, tuple[int, int]] = {}  # an image of each length, and its root

    def eliminate(image: int, root: int) -> tuple[int, int]:
        while pivot := pivots.get(image.bit_length()):
            image, root = image ^ pivot[0], root ^ pivot[1]
        return image, root

    for i in range(1, field.degree):
        image, root = eliminate(square(square(1 << i) ^ 1 << i), 1 << i)
        pivots[image.bit_length()] = image, root
    traces, offset = traces_of_powers(field), square(curve.a)
    return tuple(eliminate(1 << i ^ offset * (traces >> i & 1), 0)[1] for i in range(field.degree))


def copy(machine: Machine, field: BinaryField) -> Function:
    """In assembly it is faster than what a C compiler makes of an assignment."""
    code = Builder(machine, "fe_copy", "r = a")
    r, a = code.element("r", field.degree, writable=True), code.element("a", field.degree)
    for i in code.loop(r.words):
        code.store(r, i, code.load(a, i))
    return code.function


def add_bit(machine: Machine, field: BinaryField) -> Function:
    code = Builder(machine, "fe_add_bit", "r = a + bit, where bit is 0 or 1")
    r, a = code.element("r", field.degree, writable=True), code.element("a", field.degree)
    bit = code.resize(code.scalar("bit", 8, possible=1), code.word)
    code.store(r, 0, code.xor(code.load(a, 0), bit))
    for i in code.loop(r.words - 1):
        code.store(r, i + 1, code.load(a, i + 1))
    return code.function
