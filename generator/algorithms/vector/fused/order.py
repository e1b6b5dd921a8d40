"""The order of a formula's products and squarings, and which of them run side by side."""

from functools import cache
from itertools import combinations

from curvesmith.generator.algorithms.vector.fused.graph import Graph, Kind, Node

Turn = tuple[Node, ...]  # one for each lane, and all of one kind

_PRODUCT_WORTH = 2  # in squarings


def turns(graph: Graph, lanes: int) -> list[Turn]:
    """The least work. Among equals, the longest chain goes first, for others to overlap."""
    needs: dict[Node, frozenset[Node]] = {node: frozenset() for node in graph.inputs.values()}
    for node in graph.nodes:
        nearest = (needs[o] if o.kind is Kind.SUM else {o} for o in node.operands)
        needs[node] = frozenset().union(*nearest).difference(graph.inputs.values())
    height: dict[Node, int] = {}
    for task in reversed(graph.tasks):
        later = (height[other] for other in height if task in needs[other])
        height[task] = _work(task) + max(later, default=0)
    tasks = sorted(graph.tasks, key=lambda task: -height[task])

    @cache
    def best(done: frozenset[Node]) -> tuple[int, list[Turn]]:
        ready = [task for task in tasks if task not in done and needs[task] <= done]
        if not ready:
            return 0, []
        options: list[Turn] = [(ready[0],)]
        if lanes > 1:
            pairs = (p for p in combinations(ready, 2) if len({(t.kind, t.times) for t in p}) == 1)
            options = sorted([*pairs, *zip(ready)], key=lambda turn: ready.index(turn[0]))
        rests = ((turn, *best(done.union(turn))) for turn in options)
        plans = ((_work(turn[0]) + work, [turn, *rest]) for turn, work, rest in rests)
        return min(plans, key=lambda plan: plan[0])

    return best(frozenset())[1]


def _work(task: Node) -> int:
    return _PRODUCT_WORTH if task.kind is Kind.PRODUCT else task.times
