"""Whole formulas as single kernels, whose intermediate elements stay in vector registers."""

from collections.abc import Mapping
from dataclasses import replace

from curvesmith.generator.algorithms.vector.fused import lowering, order
from curvesmith.generator.algorithms.vector.fused.graph import Graph, Kind, read
from curvesmith.generator.ir.folding import ones
from curvesmith.generator.ir.routines import (
    Data,
    For,
    Names,
    Routine,
    Statement,
    While,
    call_in,
    flatten,
    invoke,
)
from curvesmith.generator.ir.vectors import HALF
from curvesmith.generator.ir.words import Function
from curvesmith.generator.machine import Machine
from curvesmith.generator.program import Program, link
from curvesmith.model import Algorithm, BinaryField

REDUCTION = Algorithm("fixed", (("fused", 1),))

_MOST_OPERANDS = 6  # that every convention passes in registers


def is_asked(reduction: Algorithm | None) -> bool:
    return reduction == REDUCTION


class Fuser:
    """Builds each kernel once, so that the designs which `auto` compares share them."""

    def __init__(self, field: BinaryField, machine: Machine, names: Names) -> None:
        self._field, self._machine, self._names = field, machine, names
        self._kernels: dict[object, Function] = {}

    def program(self, program: Program, mul: Algorithm) -> Program:
        """Each formula that a loop calls becomes one call of a kernel of its own."""
        routines = program.routines
        changed, kernels = dict(routines), dict(program.functions)
        for name, graph in _formulas(routines).items():
            routine = routines[name]
            if (key := (name, tuple(routine.body), mul)) not in self._kernels:
                self._kernels[key] = lowering.kernel(
                    self._machine, self._field, mul, routine, graph
                )
            kernel = kernels[self._kernels[key].name] = self._kernels[key]
            changed[name] = self._caller(routine, graph, kernel)
        return link(program.exported, kernels, changed)

    def outline(self, routines: Mapping[str, Routine]) -> dict[str, Routine]:
        """For the model alone: each formula as the products and squarings that it has in turn."""
        changed = dict(routines)
        for name, graph in _formulas(routines).items():
            body: list[Statement] = []
            for first, *_ in order.turns(graph, self._machine.lanes):
                is_product = first.kind is Kind.PRODUCT
                body += [invoke("fe_mul")] if is_product else [invoke("fe_sqr")] * first.times
            changed[name] = replace(routines[name], body=body)
        return changed

    def _caller(self, routine: Routine, graph: Graph, kernel: Function) -> Routine:
        words = range(self._machine.words(self._field.degree))
        data = {
            place: Data(
                f"constant_{graph.inputs[place].name}",
                loader.summary.removeprefix("r = ").capitalize() + ".",
                tuple((loader.constant or 0) >> HALF * i & ones(HALF) for i in words),
                HALF,
                is_element=True,
            )
            for place, loader in graph.constants.items()
        }
        arguments = (
            f"&{self._names.symbol(data[p].name)}" if p in data else p for p in graph.inputs
        )
        body = [invoke(kernel.name, *arguments)]
        kept = (*routine.data, *data.values())
        return replace(routine, body=body, elements=(), data=kept, unfused=routine.body)


def _formulas(routines: Mapping[str, Routine]) -> dict[str, Graph]:
    statements = (s for routine in routines.values() for s in routine.statements())
    loops = (s.body for s in statements if isinstance(s, For | While))
    calls = (call_in(statement) for body in loops for statement in flatten(body))
    names = dict.fromkeys(call.callee for call in calls if call and call.callee in routines)
    # A field function's result may be one of its operands.
    graphs = {name: read(routines[name], routines) for name in names if not name.startswith("fe_")}
    return {
        name: graph
        for name, graph in graphs.items()
        if graph and len(graph.inputs) <= _MOST_OPERANDS and len(graph.tasks) > 1
    }
