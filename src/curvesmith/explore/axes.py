"""What `--vary` means: the keys, and the values that each takes in turn."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from curvesmith.dsl import Spec, built_in_targets
from curvesmith.dsl.caches import can_cache_flash_alone
from curvesmith.dsl.entries import read_value
from curvesmith.dsl.kernels import KEYS, Draft
from curvesmith.dsl.parser import parse_setting
from curvesmith.dsl.report import error, quote, suggest
from curvesmith.dsl.source import Source
from curvesmith.errors import Diagnostic, UsageError
from curvesmith.explore.subsets import every_subset, spell_subset
from curvesmith.keys import AUTO, CHOICE_KEYS, TARGET_KEYS, Family, Key, Kind, Value
from curvesmith.model import Algorithm, Target
from curvesmith.targets import TARGETS

_KNOWN = (*KEYS, *TARGET_KEYS)
_CATALOGUE = {**CHOICE_KEYS, **TARGET_KEYS}
_MOST_LISTED = 8
_EXAMPLES = {"memory_latency": "12,24,48"}
# Beyond these a table outgrows what it saves, or the pieces are shorter than a word.
_USEFUL_UP_TO = {("comb", "window"): 6, ("karatsuba", "depth"): 3}
_LEFT_TO_AUTO = {("itoh_tsujii", "tables")}


@dataclass(frozen=True)
class Axis:
    key: str
    values: tuple[str, ...]  # spelled as in the language
    is_listed: bool = True  # by the user; otherwise the values are all that there are


def read_axes(
    arguments: Sequence[str],
    spec: Spec,
    target: Target = TARGETS["c"],
    families: Collection[Family] = tuple(Family),
) -> list[Axis]:
    """Raises InputError for a key or a value that the language lacks, as `--set` does.

    `target` is the kernel's own. It counts unless `target` is varied. A bare key takes the values
    that these families of fields have.
    """
    lists: dict[str, str | None] = {}
    for argument in arguments:
        names, has_values, listed = argument.partition("=")
        for name in [names] if has_values else names.split(","):
            key = _key(name)
            if key in lists:
                way_out = f"list its values once, as in `--vary {key}=A,B`"
                raise UsageError(Diagnostic(f"`{key}` is varied twice", help=way_out))
            lists[key] = listed if has_values else None
    targets = [target]
    if "target" in lists:
        named = {**built_in_targets(), **spec.targets, AUTO: TARGETS["c"]}
        targets = [
            named[name] for name in _axis("target", lists["target"], spec, (), families).values
        ]
    return [_axis(key, listed, spec, targets, families) for key, listed in lists.items()]


def is_offered(key: str, value: str, family: Family) -> bool:
    """Whether a bare key takes this value on a field of this family."""
    is_algorithm = key in CHOICE_KEYS and CHOICE_KEYS[key].kind is Kind.ALGORITHM
    return not is_algorithm or value in _catalogued(CHOICE_KEYS[key].of(family))


def _axis(
    key: str,
    listed: str | None,
    spec: Spec,
    targets: Sequence[Target],
    families: Collection[Family],
) -> Axis:
    if listed is None:
        every = _every_value(key, spec, targets)
        values = [v for v in every if any(is_offered(key, v, family) for family in families)]
        if not values:
            message = f"an OEF has no values of `{key}` to vary"
            raise UsageError(Diagnostic(message, help="vary `mul`, which its squaring follows"))
    else:
        values = [_checked(key, value, spec, targets) for value in _split(key, listed)]
    return Axis(key, tuple(dict.fromkeys(values)), is_listed=listed is not None)


def _key(name: str) -> str:
    key = name.strip().lower()
    if key not in _KNOWN:
        span = Source("--vary", name).whole
        raise error(f"--vary has no key {quote(name)}", span, help=suggest(key, _KNOWN))
    return key


def _split(key: str, listed: str) -> list[str]:
    """At the commas that are in no parentheses."""
    values, depth = [""], 0
    for character in listed:
        depth += (character == "(") - (character == ")")
        if character == "," and depth <= 0:
            values.append("")
        else:
            values[-1] += character
    if not all(value.strip() for value in values):
        way_out = f"write `--vary {key}=A,B`, or `--vary {key}` for every value"
        raise UsageError(Diagnostic(f"--vary {key} has an empty value", help=way_out))
    return [value.strip() for value in values]


def _checked(key: str, text: str, spec: Spec, targets: Sequence[Target]) -> str:
    """The value in its one spelling, so that none is measured twice."""
    is_list = key in _CATALOGUE and _CATALOGUE[key].kind is Kind.NAMES
    if is_list and (group := re.fullmatch(r"\((.*)\)", text)):
        text = group[1]
    if is_list:
        text = text.replace("+", ",")
    entry = parse_setting(Source("--vary", f"{key}={text}"))
    if key == "extensions":
        return spell_subset((node.span.text for node in entry.values), targets)
    if key in _CATALOGUE:
        value = read_value(_CATALOGUE[key], entry)
        if value is None:
            return AUTO
        return ", ".join(value) if isinstance(value, tuple) else str(value)
    block = Draft("", entry.span).with_entries([entry], spec.definitions).values[key]
    return str(block.name) if block else AUTO


def _every_value(key: str, spec: Spec, targets: Sequence[Target]) -> list[str]:
    if key == "extensions":
        return [subset for target in targets for subset in every_subset(target)]
    if key == "cache" and not any(map(can_cache_flash_alone, targets)):
        return ["none", "present"]
    blocks = {
        "target": [*TARGETS, *spec.targets],
        "curve": list(spec.curves),
        "field": list(spec.fields),
    }
    values = blocks[key] if key in blocks else list(_catalogued(_CATALOGUE[key]))
    if not values:
        example = "A,B" if key in blocks else _EXAMPLES.get(key, "8192,16384")
        way_out = f"list them, as in `--vary {key}={example}`"
        raise UsageError(Diagnostic(f"--vary {key} needs its values", help=way_out))
    return values


def _catalogued(key: Key) -> Iterator[str]:
    if len(key.numbers) <= _MOST_LISTED:
        yield from map(str, key.numbers)
    for value in key.values:
        yield from map(str, _variants(value))
    if key.kind is Kind.NAMES and len(key.values) > 1:
        yield ", ".join(value.name for value in key.values)


def _variants(value: Value) -> list[Algorithm]:
    """One for each useful number. A parameter that is itself an algorithm is left to `auto`."""
    variants = [Algorithm(value.name)]
    for parameter in value.parameters:
        if parameter.numbers and (value.name, parameter.name) not in _LEFT_TO_AUTO:
            most = _USEFUL_UP_TO.get((value.name, parameter.name), parameter.numbers[-1])
            variants = [
                Algorithm(value.name, (*variant.parameters, (parameter.name, number)))
                for variant in variants
                for number in parameter.numbers
                if number <= most
            ]
    return variants
