"""What a straight line of field operations computes, as a graph."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from curvesmith.generator.ir.routines import Comment, Copy, Invoke, Routine, Statement

_MOST_SQUARINGS = 6  # in a row


class Kind(Enum):
    INPUT = auto()
    SUM = auto()
    PRODUCT = auto()
    POWER = auto()  # `times` squarings


@dataclass(frozen=True, eq=False)
class Node:
    kind: Kind
    name: str
    operands: tuple["Node", ...] = ()
    times: int = 1

    def __str__(self) -> str:
        names = [operand.name for operand in self.operands]
        if self.kind is Kind.POWER:
            return f"{names[0]}^{1 << self.times}"
        return (" + " if self.kind is Kind.SUM else " * ").join(names)


@dataclass
class Graph:
    """Places are pointers, as the routine spells them."""

    inputs: dict[str, Node] = field(default_factory=dict)
    outputs: dict[str, Node] = field(default_factory=dict)  # each is the place of an input
    constants: dict[str, Routine] = field(default_factory=dict)  # inputs, and what loaded them
    nodes: list[Node] = field(default_factory=list)

    @property
    def tasks(self) -> list[Node]:
        """The nodes that need a reduction."""
        return [node for node in self.nodes if node.kind in (Kind.PRODUCT, Kind.POWER)]

    @cached_property
    def uses(self) -> Counter[Node]:
        operands = (operand for node in self.nodes for operand in node.operands)
        return Counter([*operands, *self.outputs.values()])

    def is_only_squared(self, node: Node) -> bool:
        """Itself, or as a term of a sum. It then need not be fully reduced."""
        return node not in self.outputs.values() and all(
            user.kind is Kind.POWER or (user.kind is Kind.SUM and self.is_only_squared(user))
            for user in self.nodes
            if node in user.operands
        )


def read(routine: Routine, routines: Mapping[str, Routine]) -> Graph | None:
    """None unless it is field operations alone, and reads each parameter that it writes."""
    reader = _Reader(routines)
    if routine.locals or not all(map(reader.take, routine.body)):
        return None
    graph, temporaries = reader.graph, {f"&{name}" for name in routine.elements}
    graph.outputs = {
        place: node
        for place, node in reader.held.items()
        if place not in temporaries and node is not graph.inputs.get(place)
    }
    position = {parameter.name: n for n, parameter in enumerate(routine.parameters)}
    places = sorted(graph.inputs, key=lambda p: (position.get(_root(p), len(position)), p))
    graph.inputs = {place: graph.inputs[place] for place in places}
    return graph if graph.outputs.keys() <= graph.inputs.keys() else None


def _root(place: str) -> str:
    return re.split(r"\W", place.removeprefix("&"))[0]


class _Reader:
    def __init__(self, routines: Mapping[str, Routine]) -> None:
        self.graph = Graph()
        self.held: dict[str, Node] = {}
        self._routines = routines

    def take(self, statement: Statement) -> bool:
        match statement:
            case Copy(target, source, 1):
                self.held[target] = self._at(source)
                return True
            case Invoke(callee, (target, *arguments)):
                if node := self._result(callee, arguments):
                    self.held[str(target)] = node
                return node is not None
        return isinstance(statement, Comment)

    def _result(self, callee: str, arguments: list[str | int]) -> Node | None:
        if (loader := self._routines.get(callee)) and loader.constant is not None:
            self.graph.constants[place := callee.removeprefix("load_")] = loader
            return self.graph.inputs.setdefault(place, Node(Kind.INPUT, place))
        match callee.split("_"), arguments:
            case ["fe", "add" | "sub"], [a, b]:
                return self._node(Kind.SUM, self._at(a), self._at(b))
            case ["fe", "add3"], [a, b, c]:
                first = self._node(Kind.SUM, self._at(a), self._at(b))
                return self._node(Kind.SUM, first, self._at(c))
            case ["fe", "mul"], [a, b]:
                return self._node(Kind.PRODUCT, self._at(a), self._at(b))
            case ["fe", "sqr"], [a]:
                return self._power(a, 1)
            case ["fe", "sqr", "times"], [a, int(times)]:
                return self._power(a, times)
            case ["fe", "sqr", digits], [a] if digits.isdigit():
                return self._power(a, int(digits))
        return None

    def _power(self, place: str | int, times: int) -> Node | None:
        is_short = times <= _MOST_SQUARINGS
        return self._node(Kind.POWER, self._at(place), times=times) if is_short else None

    def _node(self, kind: Kind, *operands: Node, times: int = 1) -> Node:
        nodes = self.graph.nodes
        nodes.append(Node(kind, f"t{len(nodes) + 1}", operands, times))
        return nodes[-1]

    def _at(self, argument: str | int) -> Node:
        if (place := str(argument)) not in self.held:
            name = re.sub(r"\W", "", place)
            self.held[place] = self.graph.inputs[place] = Node(Kind.INPUT, name)
        return self.held[place]
