"""Brings loads from one row together: they then share an instruction, or overlap their waits."""

from dataclasses import replace

from curvesmith.generator.ir.words import Call, Cell, Load, Loop, Note, Op, Storage, Store

_OPS_AHEAD = 6  # for each load of a group


def group_loads(block: list[Op], size: int) -> list[Op]:
    grouped: list[Op] = []
    moved: set[Op] = set()
    for position, op in enumerate(block):
        if op in moved:
            continue
        grouped.append(replace(op, body=group_loads(op.body, size)) if isinstance(op, Loop) else op)
        if isinstance(op, Load):
            ahead = [
                o for o in block[position + 1 : position + _OPS_AHEAD * size] if o not in moved
            ]
            followers = _followers(op, ahead)[: size - 1]
            grouped += followers
            moved.update(followers)
    return grouped


def _followers(load: Load, ahead: list[Op]) -> list[Op]:
    followers: list[Op] = []
    written: list[Cell] = []
    for op in ahead:
        if isinstance(op, Call | Loop | Note):
            break
        if isinstance(op, Store):
            written.append(op.cell)
        elif (
            isinstance(op, Load)
            and (op.cell.array, op.cell.row) == (load.cell.array, load.cell.row)
            and not any(may_be_same(op.cell, cell) for cell in written)
        ):
            followers.append(op)
    return followers


def may_be_same(a: Cell, b: Cell) -> bool:
    if a.array is not b.array and not a.array.storage is b.array.storage is Storage.ELEMENT:
        return False
    return not (a.is_fixed and b.is_fixed) or (a.row, a.index) == (b.row, b.index)
