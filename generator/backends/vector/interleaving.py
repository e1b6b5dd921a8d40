"""Fills the waits of one field operation with the start of the next.

A CPU does the same, but holds only a few dozen instructions that wait. The order stays as written,
except that a later operation passes one that would wait, for as long as registers last.
"""

from collections import Counter
from math import inf

from curvesmith.generator.ir.vectors import HalfProduct, HighLane
from curvesmith.generator.ir.words import Load, Note, Op, Store, Value

_ISSUED_IN_A_CYCLE = 4
_LOOK_AHEAD = 200
_SPARE_REGISTERS = 2  # for constants, operands in memory, and copies
_SLOW, _QUICK = 6, 2  # latencies, with room for a wait at a busy port


def interleave(body: list[Op], registers: int) -> list[Op]:
    """Loads only name their values, since the allocator fetches each where it is needed."""
    order: list[Op] = [op for op in body if isinstance(op, Load)]
    waiting = [op for op in body if not isinstance(op, Load)]
    ready = {value: inf for op in waiting for value in op.defined()}
    uses = Counter(value for op in waiting for value in op.used())
    live: set[Value] = set()
    now = 0.0

    def start(op: Op) -> float:
        return max([now, *(ready.get(value, 0) for value in op.used())])

    def may_pass(op: Op) -> bool:
        if isinstance(op, Note | Store):
            return False
        frees = any(uses[value] == op.used().count(value) for value in live.intersection(op.used()))
        return frees or len(live) < registers - _SPARE_REGISTERS

    while waiting:
        op = waiting[0]
        if start(op) > now and not isinstance(op, Store):
            op = min([op, *filter(may_pass, waiting[1:_LOOK_AHEAD])], key=start)
        waiting.remove(op)
        order.append(op)
        if isinstance(op, Note):
            continue
        now = now if isinstance(op, Store) else start(op)
        latency = _SLOW if isinstance(op, HalfProduct | HighLane) else _QUICK
        ready.update(dict.fromkeys(op.defined(), now + latency))
        now += 1 if isinstance(op, HalfProduct) else 1 / _ISSUED_IN_A_CYCLE
        uses.subtract(op.used())
        live = {value for value in (*live, *op.defined()) if uses[value]}
    return order
