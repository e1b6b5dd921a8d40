"""Checking the keys that refine a target."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from curvesmith.dsl.caches import cache_model, spell_cache, with_cache, with_cache_model
from curvesmith.dsl.entries import by_key, read_value
from curvesmith.dsl.extensions import extend
from curvesmith.dsl.report import Report
from curvesmith.dsl.syntax import Block, Entry
from curvesmith.keys import CACHE_MODEL_KEYS, TARGET_KEYS
from curvesmith.model import Target
from curvesmith.targets import TARGETS


def refine_target(
    target: Target, entries: Iterable[Entry], opcodes: Sequence[Block] = ()
) -> Target:
    with Report() as report:
        given = by_key(entries, TARGET_KEYS, "a target", report)
        with report.attempt():
            target = extend(target, opcodes, given.get("extensions"))
        if "multiplier" in given:
            with report.attempt():
                target = _with_multiplier(target, given["multiplier"])
        if "cache" in given:
            with report.attempt():
                target = with_cache(target, given["cache"])
        return with_cache_model(target, {k: given[k] for k in given if k in CACHE_MODEL_KEYS})


def spell_target(target: Target) -> dict[str, str]:
    """The target's keys, with their values as the language writes them."""
    return {
        "extensions": ", ".join(target.extensions) or "none",
        "cache": spell_cache(target),
        "multiplier": _spell_multiplier(target),
    } | {key: str(number) for key, number in cache_model(target).items()}


def _spell_multiplier(target: Target) -> str:
    if target.constant_time_multiplier:
        return "constant"
    return "short" if target.constant_time_short_multiplier else "variable"


def _with_multiplier(target: Target, entry: Entry) -> Target:
    value = read_value(TARGET_KEYS["multiplier"], entry)
    value = value or _spell_multiplier(TARGETS[target.base])
    return replace(
        target,
        constant_time_multiplier=value == "constant",
        constant_time_short_multiplier=value == "short",
    )
