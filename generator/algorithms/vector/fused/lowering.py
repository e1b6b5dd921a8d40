"""A formula's graph as operations on vectors."""

from collections import Counter
from itertools import permutations
from typing import NamedTuple

from curvesmith.generator.algorithms.vector import products, reduction
from curvesmith.generator.algorithms.vector.fused import order
from curvesmith.generator.algorithms.vector.fused.graph import Graph, Kind, Node
from curvesmith.generator.algorithms.vector.sums import Sum
from curvesmith.generator.ir.routines import Routine
from curvesmith.generator.ir.vectors import HIGH, LOW, VectorBuilder
from curvesmith.generator.ir.words import Function, Operand
from curvesmith.generator.machine import Machine
from curvesmith.generator.passes.dead_code import remove_dead_code
from curvesmith.model import Algorithm, BinaryField

Vectors = tuple[Operand, ...]


class _Held(NamedTuple):
    vectors: Vectors
    lane: int = LOW


def kernel(
    machine: Machine, field: BinaryField, mul: Algorithm, routine: Routine, graph: Graph
) -> Function:
    code = VectorBuilder(machine, f"fe_fused_{routine.name}", f"the work of {routine.name}")
    lowering, turns = _Lowering(code, field, mul, graph), order.turns(graph, machine.lanes)
    for turn in turns:
        lowering.run(turn)
    function = code.function
    function.body, function.is_fused = remove_dead_code(function.body), True
    kinds = Counter(task.kind for task in graph.tasks for _ in range(task.times))
    pairs = sum(turn[0].times for turn in turns if len(turn) > 1)
    function.method = (
        f"{kinds[Kind.PRODUCT]}M + {kinds[Kind.POWER]}S. Reductions: {lowering.reductions}."
        + f" Pairs that run side by side: {pairs}." * bool(pairs)
    )
    return function


class _Lowering:
    def __init__(self, code: VectorBuilder, field: BinaryField, mul: Algorithm, graph: Graph):
        self._code, self._field, self._mul, self._graph = code, field, mul, graph
        self.reductions = 0
        self._held: dict[Node, _Held] = {}
        self._unreduced: dict[Node, Sum] = {}
        self._addends = {o for node in graph.nodes if node.kind is Kind.SUM for o in node.operands}
        self._arrays = {
            place: code.element(node.name, field.degree, writable=place in graph.outputs)
            for place, node in graph.inputs.items()
        }
        for place, node in graph.inputs.items():
            self._held[node] = _Held(self._named(code.load_all(self._arrays[place]), node.name))
        self._unwritten = dict(graph.outputs)
        self._done = set(self._held)

    def run(self, turn: order.Turn) -> None:
        code = self._code
        if len(turn) == 1:
            factors = [self._low(operand) for operand in turn[0].operands]
        else:
            turn, pairs = self._arrangement(turn)
            factors = [self._packed(*pair) for pair in pairs]
        code.note(", and ".join(f"{task.name} = {task}" for task in turn))
        if turn[0].kind is Kind.PRODUCT:
            whole = products.multiply(code, factors[0], factors[1], products.depth_of(self._mul))
        else:
            whole = reduction.squared(code, factors[0], self._field, turn[0].times)
            self.reductions += turn[0].times - 1
        if len(turn) == 1 and self._is_only_added(turn[0]):
            self._unreduced[turn[0]] = whole
        else:
            vectors = self._named(self._reduced(whole, *turn), turn[0].name)
            self._held |= {task: _Held(vectors, lane) for lane, task in enumerate(turn)}
        self._done.update(turn)
        self._write_outputs()

    def _is_only_added(self, node: Node) -> bool:
        """Whether it can wait for its reduction, and share that with another product."""
        nodes, uses = self._graph.nodes, self._graph.uses
        while uses[node] == 1 and node in self._addends:
            [total] = (other for other in nodes if node in other.operands)
            if any(self._has_own_task(other) for other in total.operands if other is not node):
                return self._code.machine.lanes == 1
            node = total
        return False

    def _has_own_task(self, node: Node) -> bool:
        if self._graph.uses[node] > 1 or node.kind is Kind.INPUT:
            return False
        return node.kind is not Kind.SUM or any(map(self._has_own_task, node.operands))

    def _write_outputs(self) -> None:
        """Each as soon as it is known, and nothing needs the element that it replaces."""
        nodes, inputs = self._graph.nodes, self._graph.inputs
        for node in nodes:
            if node.kind is Kind.SUM and self._done.issuperset(node.operands):
                self._done.add(node)
        waiting = {o for node in nodes if node not in self._done for o in node.operands}
        for place, node in list(self._unwritten.items()):
            if node in self._done and inputs[place] not in waiting:
                self._code.store_all(self._arrays[place], self._low(node))
                del self._unwritten[place]

    def _get(self, node: Node) -> _Held:
        """A sum is made when it is first needed."""
        if node not in self._held:
            terms = self._terms(node)
            rest = [self._get(term) for term in terms if term not in self._unreduced]
            self._code.note(f"{node.name} = {' + '.join(term.name for term in terms)}")
            if unreduced := [self._unreduced[term] for term in terms if term in self._unreduced]:
                whole = Sum(self._code)
                for part in unreduced:
                    whole.add_sum(0, part)
                rest.append(_Held(self._reduced(whole, node)))
            lane = HIGH if all(held.lane == HIGH for held in rest) else LOW
            parts = [held.vectors if held.lane == lane else self._lowered(held) for held in rest]
            self._held[node] = _Held(self._named(self._total(*parts), node.name), lane)
        return self._held[node]

    def _terms(self, node: Node) -> list[Node]:
        nested = (self._terms(o) if self._is_open(o) else [o] for o in node.operands)
        return [term for terms in nested for term in terms]

    def _is_open(self, node: Node) -> bool:
        """Whether it is a sum that has one use, and is yet to be made."""
        return node.kind is Kind.SUM and node not in self._held and self._graph.uses[node] == 1

    def _low(self, node: Node) -> Vectors:
        return self._lowered(self._get(node))

    def _lowered(self, held: _Held) -> Vectors:
        return tuple(map(self._code.high_lane, held.vectors)) if held.lane else held.vectors

    def _packed(self, low: Node, high: Node) -> Vectors:
        if pairs := self._termwise(low, high):
            self._code.note(f"{low.name} = {low}, and {high.name} = {high}")
            return self._total(*(self._packed(*pair) for pair in pairs))
        first, second = self._get(low), self._get(high)
        both = zip(first.vectors, second.vectors, strict=True)
        return tuple(self._code.pack(a, b, (first.lane, second.lane)) for a, b in both)

    def _termwise(self, low: Node, high: Node) -> list[tuple[Node, Node]]:
        """Two sums are made in one pass, over pairs of their terms."""
        if low is high or not (self._is_open(low) and self._is_open(high)):
            return []
        ways = [list(zip(low.operands, way, strict=True)) for way in permutations(high.operands)]
        return min(ways, key=self._moves)

    def _arrangement(self, turn: order.Turn) -> tuple[order.Turn, list[tuple[Node, Node]]]:
        """Which task takes which lane, and which factors meet, for the fewest moves."""
        ways: list[tuple[order.Turn, list[tuple[Node, Node]]]] = [
            ((low, high), list(zip(low.operands, factors, strict=True)))
            for low, high in permutations(turn)
            for factors in permutations(high.operands)
        ]
        return min(ways, key=lambda way: self._moves(way[1]))

    def _moves(self, pairs: list[tuple[Node, Node]]) -> int:
        """A move out of the high lane is slower than one into it."""
        total = 0
        for low, high in pairs:
            if terms := self._termwise(low, high):
                total += self._moves(terms)
                continue
            first, second = (self._held.get(node, _Held(())) for node in (low, high))
            is_in_place = first.vectors == second.vectors and first.lane < second.lane
            total += 0 if is_in_place else 1 + first.lane
        return total

    def _total(self, *elements: Vectors) -> Vectors:
        return tuple(self._code.xor(*vectors) for vectors in zip(*elements, strict=True))

    def _reduced(self, whole: Sum, *nodes: Node) -> Vectors:
        code, modulus = self._code, self._field
        if all(map(self._graph.is_only_squared, nodes)):
            modulus = reduction.before_squaring(code.machine, modulus)
        self.reductions += 1
        with code.without_notes():
            return tuple(reduction.cheapest(code.machine, modulus).run(code, whole, modulus))

    def _named(self, vectors: Vectors | list[Operand], name: str) -> Vectors:
        return tuple(self._code.named(v, f"{name}[{i}]") for i, v in enumerate(vectors))
