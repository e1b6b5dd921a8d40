"""Orders a block so that few values are alive at once.

A list scheduler over the dependence graph. It follows the order that the algorithm wrote, with two
exceptions. A word is loaded, and whatever derives from it alone is computed, only when something
needs it. A word is stored as soon as it is ready.
"""

from collections import defaultdict

from curvesmith.generator.ir.words import (
    Array,
    Call,
    Cell,
    Continue,
    Load,
    Loop,
    Note,
    Op,
    Return,
    Storage,
    Store,
    Value,
)

Dependences = dict[Op, list[Op]]
_Region = Array | Storage


def schedule(block: list[Op]) -> list[Op]:
    order: list[Op] = []
    run: list[Op] = []
    for op in block:
        if not _is_barrier(op):
            run.append(op)
            continue
        if isinstance(op, Loop):
            op.body = schedule(op.body)
        order += [*_schedule_run(run), op]
        run = []
    return order + _schedule_run(run)


def dependences(run: list[Op]) -> Dependences:
    """What must come before each operation: its operands, and accesses to the same fixed cell."""
    needs: Dependences = {}
    source: dict[Value, Op] = {}
    since_store: dict[object, list[Op]] = defaultdict(list)  # the last store, then later loads
    for op in run:
        needs[op] = [source[value] for value in op.used() if value in source]
        source.update((value, op) for value in op.defined())
        if isinstance(op, Load | Store) and op.cell.is_fixed:
            earlier = since_store[_region(op.cell), op.cell.row, op.cell.index]
            if isinstance(op, Store):
                needs[op] += earlier
                earlier.clear()
            elif earlier and isinstance(earlier[0], Store):
                needs[op].append(earlier[0])
            earlier.append(op)
    return needs


def _schedule_run(run: list[Op]) -> list[Op]:
    needs = dependences(run)
    movable = _movable_accesses(run)
    deferred = _deferred(run, movable)
    waiting_stores: dict[Op, list[Op]] = defaultdict(list)
    for op in run:
        if isinstance(op, Store) and op in movable and op.used():
            for need in needs[op]:
                waiting_stores[need].append(op)
    issued: dict[Op, None] = {}

    def is_ready(store: Op) -> bool:
        # A deferred load of the word that the store overwrites is no reason to wait.
        return all(
            need in issued or _is_plain_load(need, store, needs, deferred) for need in needs[store]
        )

    def issue(op: Op) -> None:
        for need in needs[op]:
            if need not in issued:
                issue(need)
        if op in issued:
            return
        issued[op] = None
        for store in waiting_stores.get(op, ()):
            if store not in issued and is_ready(store):
                issue(store)

    for op in run:
        if op not in deferred:
            issue(op)
    for op in run:
        if op not in issued:
            issue(op)
    return list(issued)


def _is_plain_load(need: Op, store: Op, needs: Dependences, deferred: set[Op]) -> bool:
    is_free = isinstance(need, Load) and need in deferred and not needs[need]
    return is_free and need.results != store.operands


def _is_barrier(op: Op) -> bool:
    if isinstance(op, Note):
        return op.is_fence
    return isinstance(op, Loop | Continue | Return) or (isinstance(op, Call) and bool(op.pointers))


def _region(cell: Cell) -> _Region:
    """Cells of different regions never overlap. Any field element may be any other."""
    return Storage.ELEMENT if cell.array.storage is Storage.ELEMENT else cell.array


def _movable_accesses(run: list[Op]) -> set[Op]:
    """Where one address in a region is computed, all accesses to it keep their order."""
    accesses = [op for op in run if isinstance(op, Load | Store)]
    computed = {_region(op.cell) for op in accesses if not op.cell.is_fixed}
    return {op for op in accesses if _region(op.cell) not in computed}


def _deferred(run: list[Op], movable: set[Op]) -> set[Op]:
    """The movable loads, and the operations that derive from just one of them."""
    deferred = set()
    origin: dict[Value, Op] = {}
    for op in run:
        if isinstance(op, Load):
            root: Op | None = op if op in movable else None
        else:
            roots = {origin.get(value) for value in op.used()}
            root = roots.pop() if len(roots) == 1 and op.results else None
        if root is not None:
            deferred.add(op)
            for value in op.defined():
                origin[value] = root
    return deferred
