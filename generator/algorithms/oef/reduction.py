"""Plans how a sum of products comes down to below p, from nothing but its greatest value.

A fold at bit s turns high * 2^s + low into high * (2^s mod p) + low. A division step subtracts
p * 2^s if it can. The cheapest sequence of the two is found by Dijkstra's search over the bounds.
"""

import heapq
from functools import cache
from typing import NamedTuple

from curvesmith.generator.ir.folding import ones
from curvesmith.generator.machine import Machine


class Step(NamedTuple):
    is_fold: bool
    shift: int


class Plan(NamedTuple):
    cost: int  # in instructions, roughly
    steps: tuple[Step, ...]


@cache
def plan(machine: Machine, p: int, limit: int, *, folds: bool) -> Plan:
    queue: list[tuple[int, int, tuple[Step, ...]]] = [(0, limit, ())]
    least = limit + 1
    while True:
        cost, limit, steps = heapq.heappop(queue)
        if limit < p:
            return Plan(cost, steps)
        if limit >= least:
            continue
        least = limit
        shift = (limit // p).bit_length() - 1
        step_cost = 1 + 3 * _registers(machine, limit)
        heapq.heappush(queue, (cost + step_cost, (p << shift) - 1, (*steps, Step(False, shift))))
        for shift in range(p.bit_length() - 1, limit.bit_length()) if folds else ():
            folded = ones(shift) + (limit >> shift) * pow(2, shift, p)
            if folded < limit:
                step_cost = _fold_cost(machine, limit, shift, pow(2, shift, p), folded)
                heapq.heappush(queue, (cost + step_cost, folded, (*steps, Step(True, shift))))


def product_cost(machine: Machine, a: int, b: int) -> int:
    """About how many multiply instructions numbers up to a and b take, or as much other work."""
    if not machine.may_multiply:
        return max(1, a.bit_length() * b.bit_length() // 64)
    piece = min(_register_bits(machine), machine.widest_factor)
    return -(-a.bit_length() // piece) * -(-b.bit_length() // piece)


def scaling_cost(machine: Machine, limit: int, factor: int) -> int:
    """Of adding a number times a constant to another."""
    registers = _registers(machine, limit * factor)
    if factor <= 2 or not machine.may_multiply:
        return registers * factor.bit_count() * min(factor, 2)
    return registers + product_cost(machine, limit, factor) * (4 if machine.carry_chain else 1)


def _fold_cost(machine: Machine, limit: int, shift: int, factor: int, folded: int) -> int:
    high = limit >> shift
    cost = scaling_cost(machine, high, factor) + _registers(machine, folded)
    if rest := shift % _register_bits(machine):
        bit_by_bit = min(rest, machine.word - rest) if machine.carry_chain else 1
        cost += 1 + bit_by_bit * _registers(machine, high << rest)
    return cost


def _registers(machine: Machine, limit: int) -> int:
    return -(-limit.bit_length() // _register_bits(machine))


def _register_bits(machine: Machine) -> int:
    return machine.integers.narrowest if machine.integers else machine.word
