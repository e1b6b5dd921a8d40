"""The part of selection that is the same everywhere: arguments, loads, stores and comments."""

from curvesmith.generator.backends.vector.core import Core
from curvesmith.generator.backends.vector.steps import Line, Selection, Transfer
from curvesmith.generator.ir.vectors import is_lone_half
from curvesmith.generator.ir.words import Cell, Compute, Function, Load, Note, Op, Opcode, Store
from curvesmith.isa.vectors import VECTOR_BYTES, Memory


def select(core: Core, function: Function, body: list[Op], table: str) -> Selection:
    selection = Selection(core.table_register or table)
    arguments: dict[object, str] = {
        parameter: core.arguments[i]
        for i, parameter in enumerate([*function.arrays, *function.scalars])
    }

    def address(cell: Cell) -> Memory:
        assert isinstance(cell.index, int)
        return Memory(arguments[cell.array], cell.index * VECTOR_BYTES, is_half=is_lone_half(cell))

    for op in body:
        match op:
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
