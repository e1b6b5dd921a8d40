"""`fe_sqr_N` on vectors: a few squarings in registers, or any number of them as a matrix."""

from collections.abc import Sequence
from functools import cache, partial

from curvesmith.generator.algorithms import linear_maps
from curvesmith.generator.algorithms.powers import Way, name_of, summary_of
from curvesmith.generator.algorithms.vector import reduction
from curvesmith.generator.ir.builder import Carried
from curvesmith.generator.ir.folding import ones, possible
from curvesmith.generator.ir.vectors import LOW, QUARTER, VECTOR, VectorBuilder
from curvesmith.generator.ir.words import Function, Operand
from curvesmith.generator.machine import Machine
from curvesmith.generator.passes.dead_code import remove_dead_code
from curvesmith.model import BinaryField

_SPELLED_OUT = range(2, 9)


def ways(machine: Machine, field: BinaryField) -> list[Way]:
    found = [Way(cache(partial(_in_registers, machine, field)), counts=_SPELLED_OUT)]
    if 2 * -(-field.degree // VECTOR) <= machine.looped_vectors:
        found.append(Way(cache(partial(_by_matrix, machine, field)), is_table=True))
    return found


def _in_registers(machine: Machine, field: BinaryField, count: int) -> Function:
    code, m = VectorBuilder(machine, name_of(count), summary_of(count)), field.degree
    r, vectors = code.element("r", m, writable=True), code.load_all(code.element("a", m))
    whole = reduction.squared(code, vectors, field, count)
    code.store_all(r, reduction.cheapest(code.machine, field).run(code, whole, field))
    code.function.body = remove_dead_code(code.function.body)
    code.function.method = f"{count} squarings in registers."
    return code.function


def _by_matrix(machine: Machine, field: BinaryField, count: int) -> Function:
    """Each turn takes the top bit of every quarter. The high lane starts halfway down them."""
    code, m = VectorBuilder(machine, name_of(count), summary_of(count)), field.degree
    r, a = code.element("r", m, writable=True), code.load_all(code.element("a", m))
    columns, turns = linear_maps.squaring_columns(field, count), QUARTER // machine.lanes
    quarters = [[q for q in range(VECTOR // QUARTER) if possible(v) >> q * QUARTER] for v in a]
    if machine.lanes > 1:
        a = [code.pack(v, code.shift_halves(v, turns), (LOW, LOW)) for v in a]
    rest = [Carried(f"a{i}", vector) for i, vector in enumerate(a)]
    sums = [Carried(f"r{i}", 0) for i in range(len(a))]
    for _ in code.loop(turns, rolled=True, carrying=[*rest, *sums]):
        for i, part in enumerate(rest):
            signs = code.signs(part.value)
            for quarter in quarters[i]:
                top = VECTOR * i + QUARTER * quarter + QUARTER - 1
                code.note(f"the bits of a from x^{top} down")
                mask = code.named(code.spread(signs, quarter), "mask")
                for j, total in enumerate(sums):
                    entry = code.entry(_entries(columns, top, j, machine.lanes))
                    total.value = code.xor(total.value, code.and_(mask, entry))
            part.value = code.shift_halves(part.value, 1)
    results: list[Operand] = [total.value for total in sums]
    if machine.lanes > 1:
        results = [code.xor(vector, code.high_lane(vector)) for vector in results]
    code.store_all(r, results)
    code.function.method = "The map is linear: each bit of a masks a column of its matrix."
    return code.function


def _entries(columns: Sequence[int], top: int, index: int, lanes: int) -> list[tuple[int, ...]]:
    def piece(bit: int) -> int:
        return columns[bit] >> VECTOR * index & ones(VECTOR) if bit < len(columns) else 0

    turns = QUARTER // lanes
    return [tuple(piece(top - n - turns * lane) for lane in range(lanes)) for n in range(turns)]
