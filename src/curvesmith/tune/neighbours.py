"""The kernels that differ from one in a single choice."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from curvesmith.keys import CHOICE_KEYS, Key, Kind, family_of
from curvesmith.model import Algorithm, Kernel
from curvesmith.targets import is_mac2424

ALGORITHM_KEYS = tuple(name for name, key in CHOICE_KEYS.items() if key.kind is Kind.ALGORITHM)


def with_choices(kernel: Kernel, **choices: Any) -> Kernel:
    return replace(kernel, choices=replace(kernel.choices, **choices))


def dialects(asked: Kernel) -> list[Kernel]:
    """One for each language or word size that is left open. They share no field kernels."""
    choices, target = asked.choices, asked.target
    if target.isa and choices.language is None:
        return [with_choices(asked, language=language) for language in ("asm", "c")]
    if target.word is None and choices.word is None and not is_mac2424(target):
        return [with_choices(asked, word=word) for word in reversed(CHOICE_KEYS["word"].numbers)]
    return [asked]


def neighbours(resolved: Kernel, asked: Kernel) -> list[Kernel]:
    """The next value of a parameter, and then another algorithm. What was asked for stays."""
    near: list[Kernel] = []
    far: list[Kernel] = []
    for name in ALGORITHM_KEYS:
        key = CHOICE_KEYS[name].of(family_of(resolved.field))
        if (chosen := getattr(resolved.choices, name)) is None:
            continue
        for other in _alternatives(key, chosen, getattr(asked.choices, name)):
            changes: dict[str, Algorithm | None] = {name: other}
            if name == "scalar" and other.name != chosen.name:
                changes["coordinates"] = asked.choices.coordinates  # each method has its own best
            (near if other.name == chosen.name else far).append(with_choices(resolved, **changes))
    return near + far


def _alternatives(key: Key, chosen: Algorithm, asked: Algorithm | None) -> Iterator[Algorithm]:
    value = key.value(chosen.name)
    for parameter in value.parameters if value else ():
        now = chosen.get(parameter.name)
        fixed = asked.get(parameter.name) if asked else None
        others: list[int | Algorithm] = []
        if isinstance(now, Algorithm):
            assert not isinstance(fixed, int)
            others += (a for a in _alternatives(key, now, fixed) if a.name != chosen.name)
        elif parameter.numbers and fixed is None:
            # A parameter that the choice leaves unspelled has its first value.
            at = 0 if now is None else parameter.numbers.index(now)
            others += (n for i, n in enumerate(parameter.numbers) if abs(i - at) == 1)
        for other in others:
            given = {**dict(chosen.parameters), parameter.name: other}
            in_order = (p.name for p in value.parameters if p.name in given) if value else ()
            yield Algorithm(chosen.name, tuple((name, given[name]) for name in in_order))
    if asked is None:
        yield from (Algorithm(other.name) for other in key.values if other.name != chosen.name)
