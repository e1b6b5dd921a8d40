"""c + a * b with `mul`, at five cycles for each product of two bytes.

Two products, two columns apart, share a carry chain: one waits in a register pair while the other
is in r1:r0. The high byte of a product is at most 0xfe, so the waiting product of the next chain
can take the carry out of this one. Only the last chain of such a sweep runs on to the top of c.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from curvesmith.generator.backends.avr.chains import BYTE, Bytes, length_of
from curvesmith.generator.ir.numbers import Number
from curvesmith.generator.ir.words import Operand


class _Term(NamedTuple):
    column: int
    a: Operand
    b: Operand


_Group = list[_Term]  # the one or two terms of a chain, the lower first


def multiply_add(code: Bytes, c: Number, a: Number, b: Number, length: int) -> list[Operand]:
    total: list[Operand] = [*c.words, *[0] * length][:length]
    limit, final = c.limit, min(c.limit + a.limit * b.limit, (1 << 8 * length) - 1)
    waiting: dict[int, list[Operand]] = {}
    for sweep in _sweeps(a.words, b.words, length):
        for group, following in pairwise([*sweep, []]):
            start, top = group[0].column, group[-1]
            limit += sum(code.most(t.a) * code.most(t.b) << 8 * t.column for t in group)
            end, reach = top.column + 2, length_of(min(limit, final))
            taker = next((term for term in following if term.column == end - 1), None)
            high = code.most(top.a) * code.most(top.b) >> 8
            high += top.column in waiting
            if end >= reach or code.most(total[end - 1]) + high < BYTE:
                taker = None
            ahead = code.product(taker.a, taker.b) if taker else []
            # The product that is made last stays in r1:r0, so it should be one that is added to c.
            for term in sorted(group, key=lambda term: total[term.column] != 0):
                if term.column not in waiting:
                    waiting[term.column] = code.product(term.a, term.b)
            addend = [byte for term in group for byte in waiting.pop(term.column)]
            if taker:
                augend = [*total[start:end], ahead[1]]
                *total[start:end], ahead[1] = code.add(augend, addend, len(augend))
                waiting[taker.column] = ahead
            else:
                total[start:reach] = code.add(total[start:reach], addend, reach - start)
    return total


def _sweeps(a: Sequence[Operand], b: Sequence[Operand], length: int) -> list[list[_Group]]:
    """Planned from the top down, and run from the bottom up."""
    columns: dict[int, list[_Term]] = defaultdict(list)
    for j, y in enumerate(b):
        for i, x in enumerate(a):
            if x and y and i + j < length:
                columns[i + j].append(_Term(i + j, x, y))
    sweeps = []
    while tops := [column for column, terms in columns.items() if terms]:
        sweep: list[_Group] = []
        while tops:
            group = [columns[k].pop() for k in (max(tops) - 2, max(tops)) if columns[k]]
            sweep.insert(0, group)
            tops = [term.column - 1 for term in group if columns[term.column - 1]]
        sweeps.append(sweep)
    return sweeps[::-1]
