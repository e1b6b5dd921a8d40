"""Gives each step of a formula a place, and so turns it into calls.

A kernel's result may overwrite its operands, so two values can share a place when one is last read
by the step that makes the other. Parameters serve as temporaries while they hold nothing of use.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from curvesmith.generator.ir.formula import Element, Step
from curvesmith.generator.ir.routines import Copy, Invoke, Statement, invoke
from curvesmith.generator.passes.sums import fuse_sums

TABLE = "prepared"  # the variable that `fe_prepare` fills

_Span = tuple[int, int]
# For some values, the statement that examines them, given their places.
Guards = Mapping[tuple[Element, ...], Callable[..., Statement]]


@dataclass(frozen=True)
class Lowered:
    body: list[Statement]
    temporaries: tuple[str, ...]


def lower_formula(
    outputs: Mapping[str, Element],
    scratch: Collection[str] = (),
    may_alias: Mapping[str, Element] | None = None,
    guards: Guards | None = None,
    fuse: bool = False,
    variants: Iterable[Mapping[str, Element]] = (),
) -> Lowered:
    """Leaves each output in the parameter of its name, and may clobber those in `scratch`.

    `may_alias` names, for an output, an input that can be the same object. A guard runs as soon as
    its values are known, when outputs may already be clobbered. `fuse` allows `fe_add3`, which is
    worth its code only in a formula that runs often. Only binary fields have it. `variants` are
    the same outputs by other steps, which may be faster where products share their tables.
    """
    recipe = Recipe(outputs, scratch, may_alias or {}, guards or {}, fuse)
    recipe = replace(recipe, variants=tuple(replace(recipe, outputs=other) for other in variants))
    body = list(recipe.plain.body)
    if body and isinstance(body[0], Invoke):
        body[0] = replace(body[0], origin=recipe)
    return replace(recipe.plain, body=body)


@dataclass(frozen=True, eq=False)
class Recipe:
    """The arguments of `lower_formula`, with which a later pass can lower other steps."""

    outputs: Mapping[str, Element]
    scratch: Collection[str]
    may_alias: Mapping[str, Element]
    guards: Guards
    fuse: bool
    variants: tuple["Recipe", ...] = ()

    @property
    def is_binary(self) -> bool:
        return next(iter(self.outputs.values())).formula.is_binary

    @cached_property
    def steps(self) -> list[Step]:
        return _steps(self.outputs.values(), self.guards)

    @cached_property
    def plain(self) -> Lowered:
        return self.lower(self.steps)

    def lower(self, steps: list[Step]) -> Lowered:
        if self.fuse and self.is_binary:
            kept = self.outputs.values()
            steps = fuse_sums(steps, kept, lambda fused: len(self.place(fused).temporaries))
        return self.place(steps)

    def place(self, steps: list[Step]) -> Lowered:
        return _lower(steps, self.outputs, self.scratch, self.may_alias, self.guards)


def _steps(outputs: Collection[Element], guards: Guards) -> list[Step]:
    wanted = [*outputs, *(value for values in guards for value in values)]
    steps = [Step(v.operation, v, v.operands) for v in wanted[0].formula.steps_for(*wanted)]
    for values in guards:
        ready = max(position for position, step in enumerate(steps) if step.result in values)
        steps.insert(ready + 1, Step("guard", None, values))
    return steps


def _lower(
    steps: list[Step],
    outputs: Mapping[str, Element],
    scratch: Collection[str],
    may_alias: Mapping[str, Element],
    guards: Guards,
) -> Lowered:
    span = _spans(steps, outputs)
    busy: dict[str, list[_Span]] = {name: [] for name in (*outputs, *scratch)}
    place = {value: value.name for value in span if value.operation == "input"}
    for value, name in place.items():
        busy.get(name, []).append(span[value])
    for name, value in may_alias.items():
        busy[name].append(span[value])

    def claim(name: str, value: Element) -> bool:
        start, end = span[value]
        if any(start < other_end and other < end for other, other_end in busy[name]):
            return False
        busy[name].append(span[value])
        place[value] = name
        return True

    # An output whose parameter is still in use waits in a temporary, and is copied at the end.
    late = [name for name, value in outputs.items() if value in place or not claim(name, value)]
    temporaries: list[str] = []
    body: list[Statement] = []
    for step in steps:
        operands, result = [place[operand] for operand in step.operands], step.result
        if step.operation == "prepare":
            body.append(invoke("fe_prepare", f"&{TABLE}", *operands))
            continue
        if result is None:
            body.append(guards[step.operands](*operands))
            continue
        allowed = [name for name in busy if name not in late or result not in outputs.values()]
        if result not in place and not any(claim(name, result) for name in allowed):
            temporaries.append(f"t{len(temporaries) + 1}")
            busy[f"&{temporaries[-1]}"] = []
            claim(f"&{temporaries[-1]}", result)
        body.append(_statement(step.operation, result, [place[result], *operands]))
    body += [Copy(name, place[outputs[name]]) for name in late if place[outputs[name]] != name]
    return Lowered(body, tuple(temporaries))


def _spans(steps: list[Step], outputs: Mapping[str, Element]) -> dict[Element, _Span]:
    """For each value, the step that makes it and the last that reads it."""
    born = {step.result: position for position, step in enumerate(steps)}
    last = {operand: position for position, step in enumerate(steps) for operand in step.operands}
    last.update(dict.fromkeys(outputs.values(), len(steps)))
    return {value: (born.get(value, -1), end) for value, end in last.items()}


def _statement(operation: str, result: Element, places: list[str]) -> Invoke:
    if operation == "constant":
        return invoke(f"load_{result.name}", *places)
    if operation == "mul_prepared":
        return invoke("fe_mul_prepared", *places, f"&{TABLE}")
    if result.times > 1:
        return invoke("fe_sqr_times", *places, result.times)
    return invoke(f"fe_{operation}", *places)
