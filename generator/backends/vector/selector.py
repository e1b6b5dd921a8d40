"""The part of selection that is the same everywhere: arguments, loads, stores and comments."""

from curvesmith.generator.backends.vector.core import Core
from curvesmith.generator.backends.vector.steps import Carry, Line, Selection, Transfer
from curvesmith.generator.ir.vectors import HIGH, Entry, HighLane, Pack, is_lone_half
from curvesmith.generator.ir.words import (
    Cell,
    Compute,
    Function,
    Load,
    Loop,
    Note,
    Op,
    Opcode,
    Store,
    Value,
)
from curvesmith.isa.vectors import VECTOR_BYTES, Memory


def select(core: Core, function: Function, body: list[Op], table: str) -> Selection:
    selection = Selection(
        core.table_register or table, wide=_wide(body), is_fused=function.is_fused
    )
    arguments = selection.arguments
    arguments |= {
        parameter: core.arguments[i]
        for i, parameter in enumerate([*function.arrays, *function.scalars])
    }

    def address(cell: Cell) -> Memory:
        assert isinstance(cell.index, int) and isinstance(cell.row, int)
        offset = cell.row * cell.array.bits // 8 + cell.index * VECTOR_BYTES
        return Memory(arguments[cell.array], offset, is_half=is_lone_half(cell))

    for op in body:
        match op:
            case Loop():
                _loop(core, selection, op)
            case Note():
                selection.steps.append(Line(None, op.text))
            case Load():
                selection.steps.append(Transfer(op.defined()[0], address(op.cell), is_store=False))
            case Store():
                value = selection.value(op.operands[0])
                selection.steps.append(Transfer(value, address(op.cell), is_store=True))
            case Compute(opcode=Opcode.RESIZE):
                arguments[op.results[0]] = arguments[op.operands[0]]
            case Compute(opcode=Opcode.NEG):
                core.spread_bit(selection, op.defined()[0], arguments[op.operands[0]])
            case _:
                core.select(selection, op)
    return selection


def _loop(core: Core, selection: Selection, loop: Loop) -> None:
    """A function has one at most. Its body uses what it carries, and its entries."""
    assert core.loop and not selection.rows
    *body, last = loop.body
    entries, size = [op for op in body if isinstance(op, Entry)], selection.register_bytes
    for index, entry in enumerate(entries):
        selection.entries[entry.defined()[0]] = Memory(core.row_register, index * size, True)
    selection.rows = [n for turn in range(loop.turns) for e in entries for n in e.turns[turn]]
    opening, closing = core.loop(Memory(selection.table), len(entries) * size, loop.turns)
    initial = tuple(map(selection.value, loop.operands))
    selection.steps += [Carry(loop.carried, initial), *opening, Carry((), (), loop.turns)]
    for op in body:
        if isinstance(op, Note):
            selection.steps.append(Line(None, op.text))
        elif not isinstance(op, Entry):
            core.select(selection, op)
    selection.steps += [*closing, Carry(tuple(loop.defined()), tuple(last.used()))]


def _wide(body: list[Op]) -> set[Value]:
    wide: set[Value] = set()
    for op in reversed(body):
        if isinstance(op, Pack):
            wide.update(op.defined())
            wide.update(v for v, lane in zip(op.used(), op.lanes, strict=True) if lane == HIGH)
        elif isinstance(op, Loop) and wide.intersection(op.defined()):
            wide.update(op.used(), op.carried, *(inner.defined() for inner in op.body))
        elif isinstance(op, HighLane) or wide.intersection(op.defined()):
            wide.update(op.used())
    return wide
