"""`curvesmith list`."""

from argparse import Namespace
from collections.abc import Iterator

from curvesmith.cli.display import print_table
from curvesmith.dsl import built_in_targets, shipped
from curvesmith.dsl.cpus import spell_target
from curvesmith.dsl.opcodes import spell_opcode
from curvesmith.isa.spaces import SPACES
from curvesmith.keys import CHOICE_KEYS, TARGET_KEYS
from curvesmith.model import Target


def run(options: Namespace) -> None:
    specs = ((spec.name, ", ".join(spec.other_names), spec.description) for spec in shipped())
    print_table(("spec", "other names", "description"), specs)
    print()
    headings = ("target", "languages", "word", "cache", "multiplier", "flash", "RAM", "extensions")
    print_table(headings, map(_row, built_in_targets().values()))
    print()
    print_table(("extension", "on", "opcode", "operands", "meaning", "cycles"), _opcodes())
    print()
    print_table(("key", "value", "fields", "meaning"), _values())


def _row(target: Target) -> tuple[str, ...]:
    keys = spell_target(target)
    return (
        target.name,
        "asm, c" if target.isa else "c",
        str(target.word or "any"),
        keys["cache"],
        keys["multiplier"],
        *(f"{size // 1024} KB" if size else "-" for size in (target.flash, target.ram)),
        ", ".join(target.known_extensions) or "-",
    )


def _opcodes() -> Iterator[tuple[str, ...]]:
    by_isa = {SPACES[t.isa].title: t for t in built_in_targets().values() if t.isa in SPACES}
    for title, target in by_isa.items():
        for opcode in target.known_opcodes:
            keys = spell_opcode(opcode)
            details = (keys[key] for key in ("operands", "meaning", "cycles"))
            yield opcode.extension, title, opcode.name, *details


def _values() -> Iterator[tuple[str, ...]]:
    for key in (*CHOICE_KEYS.values(), *TARGET_KEYS.values()):
        if key.numbers:
            yield key.name, key.accepted, "all", key.description
        for index, value in enumerate(key.values):
            fields = value.family.value.removesuffix(" field") if value.family else "all"
            yield "" if index else key.name, str(value), fields, value.description
