"""Sums that one kernel does: of three operands, or of two products that are reduced once."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence

from curvesmith.generator.ir.formula import Element, Step


def fuse_sums(
    steps: list[Step], outputs: Collection[Element], cost: Callable[[list[Step]], int]
) -> list[Step]:
    """Both terms of the inner sum then live longer, so a fusion that raises `cost` is not made."""
    uses = Counter([*outputs, *(operand for step in steps for operand in step.operands)])
    sums = {step.result: step for step in steps if step.operation == "add"}
    limit = cost(steps)
    for outer in sums.values():
        for term, other in (outer.operands, outer.operands[::-1]):
            inner = sums.get(term)
            if inner is None or uses[term] > 1 or inner not in steps:
                continue
            merged = Step("add3", outer.result, (*inner.operands, other))
            fused = [merged if step is outer else step for step in steps if step is not inner]
            if cost(fused) <= limit:
                steps = fused
                break
    return steps


def sum_products(steps: Sequence[Step], kept: Collection[Element]) -> list[Step]:
    """Two products that only a sum uses become `mul_add`. `kept` is what later steps read."""
    uses = Counter([*kept, *(operand for step in steps for operand in step.operands)])
    private = {step.result: step for step in steps if step.result and uses[step.result] == 1}

    def made_by(operation: str, value: Element) -> Step | None:
        step = private.get(value)
        return step if step and step.operation == operation else None

    fused = list(steps)
    for outer in reversed(steps):
        if outer.operation != "add" or outer not in fused:
            continue
        sums, terms = [outer], list(outer.operands)
        while inner := next(filter(None, (made_by("add", term) for term in terms)), None):
            sums.append(inner)
            terms = [t for t in terms if t is not inner.result] + list(inner.operands)
        products = list(filter(None, (made_by("mul", term) for term in terms)))
        if len(products) < 2:
            continue
        # The values of the sums that are taken apart name those that replace them.
        results = [step.result for step in reversed(sums)]
        first, second = products[:2]
        chain = [Step("mul_add", results[0], (*first.operands, *second.operands))]
        others = [term for term in terms if term not in (first.result, second.result)]
        for result, total, term in zip(results[1:], results, others, strict=False):
            assert total is not None
            chain.append(Step("add", result, (total, term)))
        position = fused.index(outer)
        fused[position : position + 1] = chain
        fused = [step for step in fused if step not in (first, second, *sums)]
    return fused
