"""The passes over the word IR."""

import itertools

import pytest

from curvesmith.generator.ir import folding
from curvesmith.generator.ir.builder import Builder
from curvesmith.generator.ir.words import Compute, Load, Loop, Opcode, Shift, Store, Value
from curvesmith.generator.machine import Machine
from curvesmith.generator.passes.dead_code import remove_dead_code
from curvesmith.generator.passes.scheduler import schedule

UNROLLED = Machine(8, held_words=22, unroll_limit=None, carry_chain=7)
LOOPED = Machine(8, held_words=4, unroll_limit=2)

MEANING = {
    Opcode.XOR: lambda a, b: a ^ b,
    Opcode.AND: lambda a, b: a & b,
    Opcode.OR: lambda a, b: a | b,
    Opcode.SHL: lambda a, b: a << b & 15,
    Opcode.SHR: lambda a, b: a >> b,
    Opcode.SHL_BY: lambda a, b: a << b & 15,
    Opcode.SHR_BY: lambda a, b: a >> b,
    Opcode.SHL_OUT: lambda a, b: a << b >> 4 & 15,
    Opcode.SHR_OUT: lambda a, b: a * 16 >> b & 15,
    Opcode.TOP_BIT: lambda a, b: len(f"{a:b}") - 1,
    Opcode.ABOVE: lambda a, b: a > b,
    Opcode.SWAP: lambda a, b: a % 4 * 4 + a // 4,
    Opcode.NEG: lambda a, b: -a & 15,
    Opcode.ADD: lambda a, b: a + b & 15,
    Opcode.SUB: lambda a, b: a - b & 15,
    Opcode.MUL: lambda a, b: a * b,
    Opcode.RESIZE: lambda a, b: a,
}


def accesses(block):
    return [
        f"{type(op).__name__.lower()} {op.cell.array.name}{op.cell.index}"
        for op in block
        if isinstance(op, Load | Store)
    ]


@pytest.mark.parametrize("opcode", Opcode)
def test_folding_agrees_with_every_value_of_four_bits(opcode):
    for mask, constant, actual in itertools.product(range(16), repeat=3):
        value, expected = Value(4, mask), MEANING[opcode](actual & mask, constant)
        assert expected & ~folding.possible_result(opcode, value, constant, 4) == 0
        folded = folding.simplify(opcode, value, constant, 4)
        assert folded is None or (actual & mask if folded is value else folded) == expected
        assert folding.simplify(opcode, actual & mask, constant, 4) == expected


def test_the_top_word_of_an_element_has_known_zeros():
    code = Builder(UNROLLED, "f", "")
    a = code.element("a", 11)
    top = code.load(a, 1)
    assert code.shr(top, 3) == 0
    assert code.and_(top, 7) is top
    assert code.load(a, 2) == 0
    assert code.shift([top], 5)[1] == 0


def test_short_loops_are_unrolled_and_long_ones_kept():
    code = Builder(LOOPED, "f", "")
    r = code.element("r", 64, writable=True)
    for turns in (2, 8):
        for i in code.loop(turns):
            code.store(r, i, 0)
    assert [type(op) for op in code.function.body] == [Store, Store, Loop]


def test_dead_operations_and_dead_results_go():
    code = Builder(UNROLLED, "f", "")
    r, a = code.element("r", 8, writable=True), code.element("a", 16)
    code.xor(code.load(a, 1), 1)
    code.store(r, 0, code.shift([code.load(a, 0)], 3)[0])
    body = remove_dead_code(code.function.body)
    assert [type(op) for op in body] == [Load, Shift, Store]
    assert body[1].results[1] == 0


def test_a_value_that_only_a_loop_uses_is_alive():
    code = Builder(LOOPED, "f", "")
    r = code.element("r", 64, writable=True)
    mask = code.mask_of(code.scalar("bit", 8))
    for i in code.loop(8):
        code.store(r, i, mask)
    assert [type(op) for op in remove_dead_code(code.function.body)] == [Compute, Loop]


def test_loads_wait_and_stores_hurry():
    code = Builder(UNROLLED, "f", "")
    c, a = code.pointer("c", 16, writable=True), code.pointer("a", 32)
    words = code.load_all(a)
    code.store_all(c, [code.xor(*words[:2]), code.xor(*words[2:])])
    assert accesses(schedule(code.function.body)) == [
        *("load a0", "load a1", "store c0"),
        *("load a2", "load a3", "store c1"),
    ]


def test_a_word_is_loaded_before_an_alias_overwrites_it():
    code = Builder(UNROLLED, "f", "")
    r, a = code.element("r", 16, writable=True), code.element("a", 16)
    code.store_all(r, code.load_all(a)[::-1])
    order = accesses(schedule(code.function.body))
    assert order.index("load a0") < order.index("store r0")
    assert order.index("load a1") < order.index("store r1")


def test_a_table_is_filled_before_a_row_is_read():
    code = Builder(UNROLLED, "f", "")
    r, a = code.element("r", 8, writable=True), code.element("a", 8)
    table, word = code.local("table", 1, rows=2), code.load(a, 0)
    code.store(table, 0, 0, row=0)
    code.store(table, 0, word, row=1)
    code.store(r, 0, code.load(table, 0, code.and_(word, 1)))
    order = [access for access in accesses(schedule(code.function.body)) if "table" in access]
    assert order == ["store table0", "store table0", "load table0"]
