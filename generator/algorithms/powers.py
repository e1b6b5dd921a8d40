"""`fe_sqr_N`, which gives a^(2^N): by squarings that stay in registers, or as a linear map."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

from curvesmith.generator.algorithms import linear_maps
from curvesmith.generator.ir.builder import Builder, Carried
from curvesmith.generator.ir.words import Function, Operand
from curvesmith.generator.machine import Machine
from curvesmith.model import BinaryField

_INDEXED_DIGITS = (4, 3, 2)
_MOST_IN_REGISTERS = 32  # beyond this a second call costs next to nothing, and proofs grow
_MOST_TURNS_SPELLED = 2


@dataclass(frozen=True, eq=False)
class Way:
    """To build the kernel for any N from 2."""

    build: Callable[[int], Function]
    is_table: bool = False  # if so, its cycles do not depend on N; if not, they are linear in N
    counts: range = range(2, _MOST_IN_REGISTERS + 1)  # the N that it takes, if it is no table


def name_of(count: int) -> str:
    return f"fe_sqr_{count}"


def summary_of(count: int) -> str:
    return f"r = a^(2^{count})"


def by_tables(machine: Machine, field: BinaryField, may_index: bool) -> list[Way]:
    def build(digit: int, count: int) -> Function:
        columns = linear_maps.squaring_columns(field, count)
        return linear_maps.kernel(machine, name_of(count), summary_of(count), columns, digit)

    digits = _INDEXED_DIGITS if may_index else (linear_maps.MASKED,)
    return [Way(cache(partial(build, digit)), is_table=True) for digit in digits]


def in_registers(
    machine: Machine,
    bits: int,
    square: Callable[[Builder, list[Operand]], list[Operand]],
    stride: int = 1,
) -> Way:
    """`square` takes the words of an element to those of its power 2^stride."""
    may_loop = machine.words(bits) <= machine.held_words and not machine.is_cramped

    def build(count: int) -> Function:
        method = f"{count} squarings in registers{f', {stride} at a time' * (stride > 1)}."
        code = Builder(machine, name_of(count), summary_of(count), method)
        r, a = code.element("r", bits, writable=True), code.element("a", bits)
        held = [Carried(f"w{i}", word) for i, word in enumerate(code.load_all(a))]
        for _ in code.loop(count // stride, rolled=may_loop, carrying=held):
            squared = square(code, code.bounded([word.value for word in held], bits))
            for word, value in zip(held, squared, strict=True):
                word.value = value
        code.store_all(r, [word.value for word in held])
        return code.function

    most = _MOST_IN_REGISTERS if may_loop else _MOST_TURNS_SPELLED * stride
    return Way(cache(build), counts=range(max(stride, 2), most + 1, stride))
