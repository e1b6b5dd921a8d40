"""`fe_scan_N`, which reads all N affine points of a table, and keeps one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from curvesmith.generator.ir.folding import ones
from curvesmith.generator.ir.vectors import QUARTER, VECTOR, VectorBuilder
from curvesmith.generator.ir.words import Function, Operand
from curvesmith.generator.machine import Machine
from curvesmith.model import BinaryField

_LENGTHS = (2, 4, 8, 16)
_AXES = "xy"


def name_of(length: int) -> str:
    return f"fe_scan_{length}"


def lengths(machine: Machine) -> Sequence[int]:
    """Of the tables that have such a kernel."""
    return _LENGTHS if machine.has_quarters else ()


def kernels(machine: Machine, field: BinaryField) -> dict[str, Function]:
    bits = machine.word * machine.words(field.degree)
    return {name_of(length): _scan(machine, bits, length) for length in lengths(machine)}


def _scan(machine: Machine, bits: int, length: int) -> Function:
    code = VectorBuilder(machine, name_of(length), f"entry = table[index], of {length} points")
    function = code.function
    code.element("entry", bits, writable=True, struct="affine")
    code.element("table", bits, struct="affine")
    entry, table = function.arrays = [
        replace(array, rows=len(_AXES) * points)
        for array, points in zip(function.arrays, (1, length), strict=True)
    ]
    index = code.fill(code.scalar("index", 8, possible=length - 1))
    places = reversed(range(length.bit_length() - 1))
    digits = [code.signs(code.shift_halves(index, QUARTER - 1 - place)) for place in places]
    sums: dict[tuple[int, int], Operand] = dict.fromkeys(
        product(range(len(_AXES)), range(entry.words)), 0
    )
    for number, mask in enumerate(_masks(code, digits, ones(VECTOR))):
        code.note(f"table[{number}]")
        for axis, i in sums:
            wanted = code.and_(code.load(table, i, len(_AXES) * number + axis), mask)
            sums[axis, i] = code.xor(sums[axis, i], wanted)
    for (axis, i), total in sums.items():
        code.store(entry, i, code.named(total, f"{_AXES[axis]}{i}"), axis)
    function.method, function.is_fused = "Every point is read, and masked.", True
    return function


def _masks(code: VectorBuilder, digits: Sequence[Operand], within: Operand) -> Iterator[Operand]:
    """For each number in turn, all ones if these are its binary digits, the highest first."""
    if not digits:
        yield within
        return
    upper = code.and_(within, digits[0])
    yield from _masks(code, digits[1:], code.xor(within, upper))
    yield from _masks(code, digits[1:], upper)
