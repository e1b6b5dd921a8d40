"""Plans how a sum of products comes down to below p, from nothing but its greatest value.

A fold at bit s turns high * 2^s + low into high * (2^s mod p) + low. A division step subtracts
p * 2^s if it can. The cheapest sequence of the two is found by Dijkstra's search over the bounds.
"""

import heapq
import operator
from collections.abc import Iterator
from functools import cache, partial
from itertools import count, pairwise
from typing import NamedTuple

from curvesmith.generator.ir.folding import ones
from curvesmith.generator.machine import Machine


class Divide(NamedTuple):
    shift: int


class Fold(NamedTuple):
    cuts: tuple[int, ...]  # the bits at which the number is split, the lowest first


class Plan(NamedTuple):
    cost: int  # in instructions, roughly
    steps: tuple[Divide | Fold, ...]


_Move = tuple[int, int, Divide | Fold]  # its cost, and the bound after it


@cache
def plan(machine: Machine, p: int, limit: int, *, folds: bool) -> Plan:
    order = count()
    queue: list[tuple[int, int, int, tuple[Divide | Fold, ...]]] = [(0, limit, next(order), ())]
    least = limit + 1
    while True:
        cost, limit, _, steps = heapq.heappop(queue)
        if limit < p:
            return Plan(cost, steps)
        if limit >= least:
            continue
        least = limit
        moves: list[_Move] = list(_folds(machine, p, limit)) if folds else []
        # Folding hands over to division steps once it gains no more than they do.
        if limit < 4 * p or all(2 * left > limit for _, left, _ in moves):
            shift = (limit // p).bit_length() - 1
            extra = 1 if machine.has_division_step else 3 * _registers(machine, limit)
            moves.append((extra, (p << shift) - 1, Divide(shift)))
        for extra, left, step in moves:
            heapq.heappush(queue, (cost + extra, left, next(order), (*steps, step)))


def product_cost(machine: Machine, a: int, b: int) -> int:
    """About how many multiply instructions numbers up to a and b take, or as much other work."""
    if not machine.secret_factor:
        return max(1, a.bit_length() * b.bit_length() // 64)
    piece = min(_register_bits(machine), machine.secret_factor)
    return -(-a.bit_length() // piece) * -(-b.bit_length() // piece)


def scaling_cost(machine: Machine, limit: int, factor: int) -> int:
    """Of adding a number times a constant to another."""
    if machine.has_division_step:
        return 1 if factor.bit_count() == 1 else 4 * _registers(machine, limit) - 1
    registers = _registers(machine, limit * factor)
    if factor <= 2 or not machine.secret_factor:
        return registers * factor.bit_count() * min(factor, 2)
    return registers - 1 + product_cost(machine, limit, factor) * (4 if machine.carry_chain else 1)


def _folds(machine: Machine, p: int, limit: int) -> Iterator[_Move]:
    """Each fold that gains. A second cut takes off the top register."""
    bits = _register_bits(machine)
    top = (_registers(machine, limit) - 1) * bits
    for cut in range(p.bit_length() - 1, limit.bit_length()):
        for cuts in ((cut,), (cut, top)) if cut < top else ((cut,),):
            spans = pairwise((*cuts, limit.bit_length()))
            parts = [min(limit, ones(end)) >> start for start, end in spans]
            factors = [pow(2, at, p) for at in cuts]
            folded = ones(cut) + sum(map(operator.mul, parts, factors))
            cost = sum(map(partial(scaling_cost, machine), parts, factors))
            cost += len(cuts) * (_registers(machine, folded) - 1)
            if rest := cut % bits:
                bit_by_bit = min(rest, machine.word - rest) if machine.carry_chain else 1
                cost += bit_by_bit * (2 * _registers(machine, parts[0] << rest) - 1)
                cost += 8 * machine.has_division_step  # the number leaves its accumulator
            if folded < limit:
                yield cost, folded, Fold(cuts)


def _registers(machine: Machine, limit: int) -> int:
    return -(-limit.bit_length() // _register_bits(machine))


def _register_bits(machine: Machine) -> int:
    return machine.integers.narrowest if machine.integers else machine.word
