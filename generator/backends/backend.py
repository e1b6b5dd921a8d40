"""What the rest of the generator asks of a back end."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import jinja2

from curvesmith.generator.ir.routines import Routine
from curvesmith.generator.ir.words import Function, Storage, Table
from curvesmith.generator.machine import Machine
from curvesmith.generator.program import Program

_COMMENT_COLUMNS = 92


@dataclass(frozen=True)
class Cost:
    """Of one function without its callees. The stack includes the return address.

    A function that takes a count costs `cycles + count * per_turn`. Where it goes two
    words a turn, that is rounded, and only the comment in the output is exact.
    """

    cycles: int
    flash: int
    stack: int
    per_turn: int = 0


class Backend(Protocol):
    """Compiles the word IR. The routines above it are C on every target."""

    machine: Machine
    writes_assembly: bool

    def cost(self, function: Function) -> Cost: ...

    def table_size(self, table: Table) -> int: ...

    def table_padding(self) -> int:
        """The most flash that aligning the tables can waste."""
        ...

    def assembly(self, program: Program, context: Mapping[str, object]) -> str:
        """The text of the .S file."""
        ...


def render(backend: str, template: str, context: Mapping[str, object]) -> str:
    folder = Path(__file__).parent
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([folder / backend / "templates", folder / "templates"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template(template).render(context)


def wrap(*paragraphs: str) -> list[str]:
    """The lines of a comment."""
    return [
        line
        for paragraph in "\n".join(paragraphs).split("\n")
        for line in textwrap.wrap(paragraph, _COMMENT_COLUMNS, break_on_hyphens=False)
    ]


def heading(symbol: str, function: Function | Routine) -> list[str]:
    """The call and what it does, on one line if they fit."""
    if isinstance(function, Routine):
        names = [parameter.name for parameter in function.parameters]
    else:
        names = [a.name for a in function.arrays] + [value.name for value in function.scalars]
    call = f"{symbol}({', '.join(names)}):"
    line = f"{call}  {function.summary}"
    return [line] if len(line) <= _COMMENT_COLUMNS else [call, function.summary]


def aliasing(function: Function) -> str:
    """What may overlap, as a sentence."""
    written = [array for array in function.arrays if array.writable]
    operands = [array for array in function.arrays if not array.rows]  # a table has its own type
    names = [array.name for array in operands if not array.writable]
    read = " or ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
    if function.is_fused:
        return "No operand that is written may be another."
    if len(written) > 1:
        return f"{' and '.join(array.name for array in written)} are distinct."
    if not (written and read) or written[0].rows:
        return ""
    if all(array.storage is Storage.ELEMENT for array in operands):
        return f"{written[0].name} may alias {read}."
    return f"{written[0].name} must not overlap {read}."
