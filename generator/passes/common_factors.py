"""Orders a formula so that products with a common factor follow each other, on one table."""

from collections.abc import Iterator, Sequence
from itertools import islice

from curvesmith.generator.ir.formula import Element, Step

_ORDERS_TRIED = 6  # of those with the fewest tables; they differ in their temporaries

_Group = tuple[Element, tuple[Step, ...]]  # a factor, and the products that use its table


def on_tables(keeps_singles: bool, steps: Sequence[Step]) -> Iterator[list[Step]]:
    """The steps, which have no guard, with `mul_prepared` for each product, or each that shares."""
    products = [step for step in steps if step.operation == "mul"]
    before = _products_before(steps)
    for groups in islice(_fewest_groups(products, before), _ORDERS_TRIED):
        yield _ordered(steps, groups, keeps_singles)


def _products_before(steps: Sequence[Step]) -> dict[Element | None, frozenset[Step]]:
    """For each value, the products that it takes to make it."""
    before: dict[Element | None, frozenset[Step]] = {}
    for step in steps:
        own = frozenset([step] if step.operation == "mul" else ())
        before[step.result] = own.union(*(before.get(value, ()) for value in step.operands))
    return before


def _fewest_groups(
    products: Sequence[Step], before: dict[Element | None, frozenset[Step]]
) -> Iterator[tuple[_Group, ...]]:
    """Breadth first. It never hurts a table to serve every product that it can."""
    factors = dict.fromkeys(factor for product in products for factor in product.operands)
    ways: dict[frozenset[Step], list[tuple[_Group, ...]]] = {frozenset(): [()]}
    while frozenset(products) not in ways:
        earlier, ways = ways, {}
        for done, starts in earlier.items():
            for factor in (f for f in factors if before.get(f, done) <= done):
                served: list[Step] = []
                for product in products:
                    missing = before[product.result].difference(done, served)
                    if factor in product.operands and missing == {product}:
                        served.append(product)
                if served:
                    found = ways.setdefault(done.union(served), [])
                    longer = ((*start, (factor, tuple(served))) for start in starts)
                    found += islice(longer, _ORDERS_TRIED - len(found))
    yield from ways[frozenset(products)]


def _ordered(steps: Sequence[Step], groups: Sequence[_Group], keeps_singles: bool) -> list[Step]:
    """Any other step keeps its place ahead of a product, if its operands are there by then."""
    waiting = {step.result: step for step in steps}
    order: list[Step] = []

    def make(value: Element | None) -> None:
        if step := waiting.pop(value, None):
            for operand in step.operands:
                make(operand)
            order.append(step)

    for factor, products in groups:
        for product in products:
            for step in steps[: steps.index(product)]:
                is_ready = step.operands and waiting.keys().isdisjoint(step.operands)
                if is_ready and step.operation != "mul":
                    make(step.result)
            if keeps_singles and len(products) == 1:
                make(product.result)
                break
            if product is products[0]:
                make(factor)
                order.append(Step("prepare", None, (factor,)))
            [other] = (operand for operand in product.operands if operand is not factor)
            make(other)
            del waiting[product.result]
            order.append(Step("mul_prepared", product.result, (other,)))
    return [*order, *waiting.values()]
