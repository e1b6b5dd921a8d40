"""Checking a kernel's keys, each by itself and then against the others."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from curvesmith.dsl.entries import checked_name, is_word, read_value, single
from curvesmith.dsl.extensions import built_in_targets
from curvesmith.dsl.families import family_conflicts
from curvesmith.dsl.report import Report, error
from curvesmith.dsl.scope import Scope
from curvesmith.dsl.source import Source, Span
from curvesmith.dsl.syntax import HEADINGS, Entry
from curvesmith.errors import InputError
from curvesmith.keys import AUTO, CHOICE_KEYS, KERNEL_KEYS
from curvesmith.model import Choices, Curve, FiniteField, Kernel, Target
from curvesmith.targets import TARGETS

KEYS = ("curve", "field", *KERNEL_KEYS)
_DEFAULT_TARGET = TARGETS["c"]


@dataclass(frozen=True)
class Definitions:
    """What a kernel's keys can name."""

    root: Source  # the spec's own file
    fields: Scope[FiniteField] = field(default_factory=lambda: Scope("field"))
    curves: Scope[Curve] = field(default_factory=lambda: Scope("curve"))
    targets: Scope[Target] = field(default_factory=lambda: Scope("target", built_in_targets()))


@dataclass(frozen=True)
class Draft:
    """A kernel whose keys are each valid. The command line may still change them."""

    name: str
    heading: Span
    values: Mapping[str, Any] = field(default_factory=dict)  # None is `auto`
    spans: Mapping[str, Span] = field(default_factory=dict)

    def with_value(self, key: str, value: object, span: Span) -> "Draft":
        return replace(self, values={**self.values, key: value}, spans={**self.spans, key: span})

    def with_entries(self, entries: Iterable[Entry], definitions: Definitions) -> "Draft":
        draft = self
        with Report() as report:
            for entry in entries:
                with report.attempt():
                    draft = draft.with_value(entry.name, _value(entry, definitions), entry.span)
        return draft


def kernel_name(span: Span) -> str:
    name = checked_name(span)
    if "-" in name:
        raise error(
            "a kernel's name starts its C names, so it cannot hold `-`",
            span,
            help=f"write `{name.replace('-', '_')}`",
        )
    return name


def _value(entry: Entry, definitions: Definitions) -> object:
    if entry.name in CHOICE_KEYS:
        return read_value(CHOICE_KEYS[entry.name], entry)
    scopes: dict[str, Scope[Any]] = {
        "field": definitions.fields,
        "curve": definitions.curves,
        "target": definitions.targets,
    }
    return None if is_word(entry, AUTO) else scopes[entry.name].find(single(entry).span)


def target_of(draft: Draft) -> Target:
    return draft.values.get("target") or _DEFAULT_TARGET


def finish_kernel(draft: Draft, definitions: Definitions) -> Kernel:
    finite_field, curve = _subject(draft, definitions)
    choices = Choices(**{key: draft.values.get(key) for key in CHOICE_KEYS})
    places = {key: span.place for key, span in {"kernel": draft.heading, **draft.spans}.items()}
    kernel = Kernel(draft.name, finite_field, curve, target_of(draft), choices, places)
    with Report() as report:
        for conflict in (
            *_target_conflicts(kernel, draft),
            *_curve_conflicts(kernel, draft),
            *family_conflicts(kernel, draft.spans),
        ):
            report.add(conflict)
    return kernel


def _subject(draft: Draft, definitions: Definitions) -> tuple[FiniteField, Curve | None]:
    curve, finite_field = draft.values.get("curve"), draft.values.get("field")
    if curve and finite_field and curve.field != finite_field:
        raise error(
            f"`field = {finite_field.name}` conflicts with `curve = {curve.name}`",
            draft.spans["field"],
            label=f"the curve is over `{curve.field.name}`",
            help="remove `field`; a curve brings its own",
        )
    if curve:
        return curve.field, curve
    if finite_field:
        return finite_field, None
    curves = definitions.curves.foremost(definitions.root)
    fields = definitions.fields.foremost(definitions.root)
    if len(curves) == 1:
        curve = definitions.curves.find(curves[0].name)
        return curve.field, curve
    if len(fields) == 1 and not curves:
        return definitions.fields.find(fields[0].name), None
    way_out = f"define one, as `{HEADINGS['curve']} {{ ... }}`, or add `use k163`"
    if candidates := curves or fields:
        way_out = "add " + " or ".join(f"`{c.kind} = {c.name.text}`" for c in candidates)
    raise error(f"kernel `{draft.name}` names no curve or field", draft.heading, help=way_out)


def _origin(draft: Draft, key: str) -> str:
    span = draft.spans.get(key)
    return f"`{key}` is set at {span.place}" if span else f"`{key}` has its default value"


def _target_conflicts(kernel: Kernel, draft: Draft) -> Iterable[InputError]:
    target, choices = kernel.target, kernel.choices
    if choices.word and target.word and choices.word != target.word:
        yield error(
            f"`word = {choices.word}` conflicts with `target = {target.name}`",
            draft.spans["word"],
            label=f"{target.base} has {target.word}-bit words",
            notes=[_origin(draft, "target")],
            help="set `word = auto`, or `target = c`, which takes any word size",
        )
    if choices.language == "asm" and target.isa is None:
        with_assembly = ", ".join(name for name, other in TARGETS.items() if other.isa)
        yield error(
            f"`language = asm` conflicts with `target = {target.name}`",
            draft.spans["language"],
            label=f"target {target.base} has no assembly",
            notes=[_origin(draft, "target")],
            help=f"set `language = c`, or choose a target that has: {with_assembly}",
        )


def _curve_conflicts(kernel: Kernel, draft: Draft) -> Iterable[InputError]:
    if kernel.curve:
        return
    for name, spelling in kernel.choices.spelled().items():
        key = CHOICE_KEYS[name]
        chosen = (value for value in key.values if value.name in spelling.split(", "))
        if key.needs_curve or any(value.needs_curve for value in chosen):
            yield error(
                f"`{name} = {spelling}` conflicts with `field = {kernel.field.name}`",
                draft.spans[name],
                label="this needs a curve, and the kernel has only a field",
                help=f"name a curve with `curve = ...`, or set `{name} = auto`",
            )
