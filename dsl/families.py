"""Refusing a choice that belongs to the other family of fields."""

from collections.abc import Iterator, Mapping

from curvesmith.dsl.report import error
from curvesmith.dsl.source import Span
from curvesmith.errors import InputError
from curvesmith.keys import AUTO, CHOICE_KEYS, Family, Key, family_of
from curvesmith.model import Algorithm, Kernel


def family_conflicts(kernel: Kernel, spans: Mapping[str, Span]) -> Iterator[InputError]:
    family = family_of(kernel.field)
    subject = f"curve = {kernel.curve.name}" if kernel.curve else f"field = {kernel.field.name}"
    for name, key in CHOICE_KEYS.items():
        choice = getattr(kernel.choices, name)
        if not isinstance(choice, Algorithm) or (key.needs_curve and not kernel.curve):
            continue
        if foreign := _foreign_part(choice, key.of(family)):
            other = next(other for other in Family if other is not family)
            yield error(
                f"`{name} = {choice}` conflicts with `{subject}`",
                spans[name],
                label=f"{foreign} is for {other.value}s only",
                help=_way_out(key.of(family), family),
            )


def _foreign_part(choice: Algorithm, key: Key) -> str | None:
    if key.value(choice.name) is None:
        return f"`{choice.name if key.values else key.name}`"
    for _, argument in choice.parameters:
        if isinstance(argument, Algorithm) and (foreign := _foreign_part(argument, key)):
            return foreign
    return None


def _way_out(key: Key, family: Family) -> str:
    if not key.values:
        return f"remove `{key.name}`: in {family.value}s it follows `mul`"
    return f"for {family.value}s it takes {key.accepted} | {AUTO}"
