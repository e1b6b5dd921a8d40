"""Lowers the formulas within routines again, on the kernels that share work between products."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import groupby, product

from curvesmith.generator.ir.formula import Step
from curvesmith.generator.ir.routines import (
    Assign,
    Copy,
    For,
    If,
    Invoke,
    Local,
    Routine,
    Statement,
    Struct,
    While,
    call_in,
    flatten,
)
from curvesmith.generator.passes import common_factors, sums
from curvesmith.generator.passes.temporaries import TABLE, Lowered, Recipe

PREPARE, MUL_PREPARED, MUL_ADD = "fe_prepare", "fe_mul_prepared", "fe_mul_add"

_Rewrite = Callable[[Sequence[Step]], Iterable[list[Step]]]


@dataclass(frozen=True)
class Table:
    """What `fe_prepare` fills."""

    type: Struct
    variable: Local


@dataclass(frozen=True)
class Offer:
    prices: tuple[tuple[str, float], ...]  # of each kernel that a formula may call
    table: Table | None = None
    # Whether a product that shares nothing may call `fe_mul`, whose table is then a second one.
    has_second_table: bool = False


def rewrite(routine: Routine, offer: Offer, may_hold_table: bool) -> Routine:
    """The same object if nothing pays."""
    table = offer.table if may_hold_table else None
    added: dict[str, None] = {}
    dropped: set[str] = set()

    def block(body: Sequence[Statement]) -> list[Statement]:
        rest, done = list(body), []
        while rest:
            first = rest[0]
            recipe = first.origin if isinstance(first, Invoke) else None
            if isinstance(recipe, Recipe) and _is_whole(recipe, rest):
                old, new = recipe.plain, _cheapest(recipe, offer, table is not None)
                done += _with_guards_of(rest[: len(old.body)], new.body)
                added.update(dict.fromkeys(new.temporaries))
                dropped.update(old.temporaries)
                del rest[: len(old.body)]
            else:
                done.append(_with_blocks(rest.pop(0), block))
        return done

    body = block(routine.body)
    if body == list(routine.body):
        return routine
    named = set(re.findall(r"&(\w+)", repr(body)))
    elements = [*routine.elements, *(name for name in added if name not in routine.elements)]
    kept = (name for name in elements if name in named or name not in dropped)
    routine = replace(routine, body=body, elements=tuple(kept))
    return holding(routine, table) if table and TABLE in named else routine


def holding(routine: Routine, table: Table) -> Routine:
    variables, types = (*routine.locals, table.variable), (*routine.types, table.type)
    return replace(routine, locals=variables, types=types)


def with_calls(routine: Routine, change: Callable[[Invoke], Invoke]) -> Routine:
    """Changes the calls that are statements of their own."""

    def block(body: Sequence[Statement]) -> list[Statement]:
        return [change(s) if isinstance(s, Invoke) else _with_blocks(s, block) for s in body]

    return replace(routine, body=block(routine.body))


def _with_blocks(
    statement: Statement, change: Callable[[Sequence[Statement]], list[Statement]]
) -> Statement:
    if isinstance(statement, If) and statement.otherwise:
        statement = replace(statement, otherwise=_changed(statement.otherwise, change))
    if isinstance(statement, If | For | While):
        return replace(statement, body=_changed(statement.body, change))
    return statement


def _changed(
    body: Sequence[Statement], change: Callable[[Sequence[Statement]], list[Statement]]
) -> Sequence[Statement]:
    changed = change(body)
    return body if changed == list(body) else changed


def _is_whole(recipe: Recipe, body: Sequence[Statement]) -> bool:
    """Whether the statements start with the recipe's own. A flag may have got another type."""
    own = recipe.plain.body
    return len(body) >= len(own) and _with_guards_of(body, own) == list(body[: len(own)])


def _with_guards_of(old: Sequence[Statement], new: Sequence[Statement]) -> list[Statement]:
    types = {s.target: s.type for s in reversed(old) if isinstance(s, Assign)}
    return [replace(s, type=types.get(s.target, "")) if isinstance(s, Assign) else s for s in new]


def _cheapest(recipe: Recipe, offer: Offer, has_table: bool) -> Lowered:
    price, ways = dict(offer.prices), [recipe.plain]
    for form in (recipe, *recipe.variants) if recipe.is_binary else ():
        ways += [_on_tables(form, offer.has_second_table)] if has_table else []
        ways += [_with_mul_add(form)] if MUL_ADD in price else []
    return min(ways, key=lambda lowered: _price(lowered, price))


def _price(lowered: Lowered, price: Mapping[str, float]) -> float:
    calls = (call_in(statement) for statement in flatten(lowered.body))
    copies = sum(isinstance(statement, Copy) for statement in lowered.body)
    total = math.fsum(price.get(call.callee, 0) for call in calls if call)
    return total + copies * price["fe_add"]


@lru_cache(maxsize=1024)
def _on_tables(recipe: Recipe, has_second_table: bool) -> Lowered:
    orders = _between_guards(recipe.steps, partial(common_factors.on_tables, has_second_table))
    best = min(orders, key=lambda order: _clutter(recipe.place(order))) if orders[1:] else orders[0]
    return recipe.lower(best)


@lru_cache(maxsize=1024)
def _with_mul_add(recipe: Recipe) -> Lowered:
    def fused(run: Sequence[Step]) -> list[list[Step]]:
        elsewhere = (value for step in recipe.steps if step not in run for value in step.operands)
        return [sums.sum_products(run, [*recipe.outputs.values(), *elsewhere])]

    return recipe.lower(_between_guards(recipe.steps, fused)[0])


def _between_guards(steps: Sequence[Step], change: _Rewrite) -> list[list[Step]]:
    """Nothing moves across a guard, and no table outlasts one."""
    runs = (list(run) for _, run in groupby(steps, lambda step: step.operation == "guard"))
    choices = ([run] if run[0].operation == "guard" else change(run) for run in runs)
    return [[step for run in chosen for step in run] for chosen in product(*choices)]


def _clutter(lowered: Lowered) -> tuple[int, int]:
    return len(lowered.body), len(lowered.temporaries)
