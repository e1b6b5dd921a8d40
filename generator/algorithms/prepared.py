"""The comb in two halves, so that products with a common factor share its table."""

from collections.abc import Callable, Sequence

from curvesmith.generator.algorithms import comb, nibble_comb
from curvesmith.generator.ir.builder import Builder
from curvesmith.generator.ir.words import Array, Function, Operand
from curvesmith.generator.machine import Machine
from curvesmith.model import BinaryField

_TYPE = "fe_prepared"

# Reduces a product, which is given as values, into an element.
Finish = Callable[[Builder, Array, Sequence[Operand]], None]


def kernels(
    machine: Machine, field: BinaryField, window: int, finish: Finish, aligned: bool
) -> list[Function]:
    bits = field.degree
    shape = comb.table_shape(machine, bits, window)
    if aligned:
        shape = nibble_comb.on_pages(machine, shape)

    first = Builder(machine, "fe_prepare", f"t = the {shape.rows} multiples of b that a comb adds")
    table = first.prepared("t", shape, _TYPE, writable=True)
    comb.fill_in_strips(first, table, first.element("b", bits), window)

    summary = "r = a * b, where fe_prepare has made t from b"
    second = Builder(machine, "fe_mul_prepared", summary, f"Comb, window {window}.")
    r, a = second.element("r", bits, writable=True), second.element("a", bits)
    table = second.prepared("t", shape, _TYPE)
    finish(second, r, comb.comb_on_table(second, a, table, bits, window, field))
    return [first.function, second.function]
