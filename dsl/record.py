"""A kernel as plain data, for the manifest."""

from dataclasses import replace
from typing import Any

from curvesmith.dsl.cpus import refine_target, spell_target
from curvesmith.dsl.curves import check_curve, spell_curve
from curvesmith.dsl.entries import by_key, checked_name
from curvesmith.dsl.extensions import declared_opcodes
from curvesmith.dsl.fields import check_field, spell_field
from curvesmith.dsl.kernels import Definitions, Draft, finish_kernel, kernel_name
from curvesmith.dsl.limits import MAX_OPCODES, MAX_SPEC_BYTES
from curvesmith.dsl.opcodes import spell_opcode
from curvesmith.dsl.parser import is_name, parse_setting
from curvesmith.dsl.report import Report, error, quote
from curvesmith.dsl.source import Source, Span
from curvesmith.dsl.syntax import Block, Entry, Text
from curvesmith.errors import InputError
from curvesmith.keys import CHOICE_KEYS
from curvesmith.model import Kernel

_SECTIONS = ("field", "curve", "target", "kernel")


def to_record(kernel: Kernel) -> dict[str, Any]:
    field, curve, target = kernel.field, kernel.curve, kernel.target
    opcodes = [{"name": op.name} | spell_opcode(op) for op in declared_opcodes(target)]
    return {
        "field": {"name": field.name} | spell_field(field),
        "curve": curve and {"name": curve.name} | spell_curve(curve),
        "target": {"name": target.name, "base": target.base}
        | spell_target(target)
        | ({"opcodes": opcodes} if opcodes else {}),
        "kernel": {"name": kernel.name} | kernel.choices.spelled(),
    }


def from_record(record: object, origin: str) -> Kernel:
    """The kernel again, after every check that a spec gets. `origin` names the record's file."""
    if not isinstance(record, dict) or set(record) != set(_SECTIONS):
        raise _malformed(origin, f"it must be an object with the members {', '.join(_SECTIONS)}")
    definitions = Definitions(Source(origin, ""))

    block = _block("kernel", record["kernel"], origin)
    with Report() as report:
        entries = by_key(block.entries, CHOICE_KEYS, "a kernel", report)
        draft = Draft(kernel_name(block.name), block.name)
        draft = draft.with_entries(entries.values(), definitions)

    block = _target_block(record["target"], origin)
    assert block.parent is not None
    base = replace(definitions.targets.find(block.parent), name=block.name.text)
    target = refine_target(base, block.entries, block.opcodes)
    draft = draft.with_value("target", target, block.name)

    block = _block("field", record["field"], origin)
    field = check_field(block)
    draft = draft.with_value("field", field, block.name)

    if record["curve"] is not None:
        block = _block("curve", record["curve"], origin)
        draft = draft.with_value("curve", check_curve(block, field), block.name)
    return finish_kernel(draft, definitions)


def _target_block(section: object, origin: str) -> Block:
    if not isinstance(section, dict) or "opcodes" not in section:
        return _block("target", section, origin)
    members = dict(section)
    opcodes = members.pop("opcodes")
    if not isinstance(opcodes, list) or len(opcodes) > MAX_OPCODES:
        raise _malformed(origin, f"`target.opcodes` must be a list of {MAX_OPCODES} at most")
    blocks = tuple(_block("opcode", opcode, origin) for opcode in opcodes)
    return replace(_block("target", members, origin), opcodes=blocks)


def _block(kind: str, section: object, origin: str) -> Block:
    """Each member is parsed by itself, so that no value can close its block or start another."""
    if not isinstance(section, dict) or not all(
        isinstance(key, str) and is_name(key) and isinstance(value, str)
        for key, value in section.items()
    ):
        raise _malformed(origin, f"`{kind}` must be an object that maps keys to strings")
    if sum(len(key) + len(value) for key, value in section.items()) > MAX_SPEC_BYTES:
        raise _malformed(origin, f"`{kind}` is larger than a spec may be")
    members = dict(section)

    def take_name(key: str) -> Span:
        if key not in members:
            raise _malformed(origin, f"`{kind}` lacks {quote(key)}")
        span = Source(f"{origin} ({kind}.{key})", members.pop(key)).whole
        # The span's text has look-alikes folded; a record must hold the plain name already.
        if checked_name(span) != section[key]:
            raise _malformed(origin, f"`{kind}.{key}` is not ASCII")
        return span

    name = take_name("name")
    parent = take_name("base") if kind == "target" else None
    entries = tuple(
        _entry(kind, key, Source(f"{origin} ({kind}.{key})", f"{key} = {value}"))
        for key, value in members.items()
    )
    return Block(Source(origin, kind).whole, name, None, parent, entries)


def _entry(kind: str, key: str, source: Source) -> Entry:
    if kind != "opcode":
        return parse_setting(source)
    value = Span(source, len(f"{key} = "), len(source.text))
    return Entry(Span(source, 0, len(key)), (Text(value),))


def _malformed(origin: str, reason: str) -> InputError:
    return error(
        f"the spec recorded in {origin} is malformed: {reason}",
        None,
        help="restore the file, or run `curvesmith gen` again",
    )
