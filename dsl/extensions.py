"""A target's extensions: those that are shipped, those that it declares, and which are on."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from importlib import resources
from itertools import combinations

from curvesmith.dsl.encodings import shared_word, spell_word
from curvesmith.dsl.entries import is_word
from curvesmith.dsl.limits import MAX_OPCODES
from curvesmith.dsl.opcodes import check_opcode
from curvesmith.dsl.parser import parse_file
from curvesmith.dsl.report import Report, error, quote, suggest
from curvesmith.dsl.source import Source, Span
from curvesmith.dsl.syntax import Block, Entry
from curvesmith.errors import InputError
from curvesmith.isa.opcodes import Opcode
from curvesmith.isa.spaces import SPACES, Space
from curvesmith.keys import AUTO
from curvesmith.model import Target
from curvesmith.targets import TARGETS


@cache
def built_in_targets() -> Mapping[str, Target]:
    return {
        name: replace(target, known_opcodes=_shipped_opcodes(target))
        for name, target in TARGETS.items()
    }


def _shipped_opcodes(target: Target) -> tuple[Opcode, ...]:
    if target.isa not in SPACES:
        return ()
    space = SPACES[target.isa]
    path = resources.files("curvesmith.specs") / "extensions" / f"{space.title.lower()}.curve"
    (block,) = parse_file(Source(str(path), path.read_text("utf-8")))
    assert isinstance(block, Block)
    return tuple(check_opcode(opcode, space) for opcode in block.opcodes)


def declared_opcodes(target: Target) -> tuple[Opcode, ...]:
    """Those that a spec has added to the built-in target's."""
    shipped = built_in_targets()[target.base].known_opcodes
    return tuple(opcode for opcode in target.known_opcodes if opcode not in shipped)


def extend(target: Target, blocks: Sequence[Block], entry: Entry | None) -> Target:
    """The target with the opcodes of `blocks`, and with those on that `extensions` says."""
    places: dict[str, Span] = {}
    wanted = set(target.extensions)
    if blocks:
        space = _space(target, blocks)
        with Report() as report:
            for block in blocks:
                with report.attempt():
                    opcode = check_opcode(block, space)
                    _refuse_taken_names(opcode, block, target)
                    target = replace(target, known_opcodes=(*target.known_opcodes, opcode))
                    wanted.add(opcode.extension)
                    places[opcode.name] = next(
                        e.span for e in block.entries if e.name == "encoding"
                    )
    if entry:
        wanted = _chosen(target, entry)
    target = replace(target, extensions=tuple(e for e in target.known_extensions if e in wanted))
    if blocks or entry:
        _refuse_collisions(target, places, entry)
    return target


def _space(target: Target, blocks: Sequence[Block]) -> Space:
    if target.isa not in SPACES:
        extensible = ", ".join(name for name, other in TARGETS.items() if other.isa in SPACES)
        lack = (
            "takes no declared opcodes"
            if target.isa
            else "has no instruction set to add an opcode to"
        )
        raise error(
            f"target `{target.base}` {lack}",
            blocks[0].name,
            help=f"base the target on one of {extensible}",
        )
    room = MAX_OPCODES - len(declared_opcodes(target))
    if len(blocks) > room:
        raise error(
            f"a target declares {MAX_OPCODES} opcodes at most",
            blocks[room].name,
            help="spread them over targets that do not refine one another",
        )
    return SPACES[target.isa]


def _refuse_taken_names(opcode: Opcode, block: Block, target: Target) -> None:
    built_in = built_in_targets()[target.base]
    for other in target.known_opcodes:
        if other.name == opcode.name:
            raise error(
                f"there is already an opcode named `{opcode.name}`",
                block.name,
                notes=["it is built in"] if other in built_in.known_opcodes else [],
                help="give this one another name",
            )
    if opcode.extension in built_in.known_extensions:
        raise error(
            f"the extension `{opcode.extension}` is built in, and takes no more opcodes",
            next((entry.span for entry in block.entries if entry.name == "extension"), block.name),
            help="choose another name",
        )


def _chosen(target: Target, entry: Entry) -> set[str]:
    if is_word(entry, AUTO):
        return {opcode.extension for opcode in declared_opcodes(target)}
    if is_word(entry, "none"):
        return set()
    with Report() as report:
        for node in entry.values:
            if node.span.text.lower() not in target.known_extensions:
                report.add(_unknown_extension(target, node.span))
    return {node.span.text.lower() for node in entry.values}


def _unknown_extension(target: Target, span: Span) -> InputError:
    name = span.text.lower()
    owners = [t.name for t in built_in_targets().values() if name in t.known_extensions]
    opcode = next((opcode for opcode in target.known_opcodes if opcode.name == name), None)
    if name in ("none", AUTO):
        way_out = f"write `{name}` by itself, or leave it out"
    elif opcode:
        way_out = f"that opcode is part of `{opcode.extension}`; name that"
    elif "+" in name:
        way_out = "put `,` between extensions"
    elif owners:
        way_out = f"remove it, or choose a target that has it: {', '.join(owners)}"
    else:
        way_out = suggest(name, [*target.known_extensions, "none"])
    return error(f"target `{target.name}` has no extension {quote(span.text)}", span, help=way_out)


def _refuse_collisions(target: Target, places: Mapping[str, Span], entry: Entry | None) -> None:
    with Report() as report:
        for first, second in combinations(target.opcodes, 2):
            if (word := shared_word(first, second)) is None:
                continue
            way_out = "change an encoding"
            if first.extension != second.extension:
                way_out += f", or leave `{first.extension}` or `{second.extension}` "
                way_out += "out of `extensions`"
            both = f"`{spell_word(first, word)}` and `{spell_word(second, word)}`"
            report.add(
                error(
                    f"the encoding of `{second.name}` collides with `{first.name}`, which is on",
                    places.get(second.name, entry.span if entry else None),
                    label=f"{word:#0{len(first.encoding) // 4 + 2}x} is both {both}",
                    help=way_out,
                )
            )
