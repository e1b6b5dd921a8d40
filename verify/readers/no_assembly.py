"""The `.S` file of a target without assembly, which must hold no code."""

from curvesmith.verify.readers.assembly.listing import GUARDED_STACK_NOTE
from curvesmith.verify.readers.source import Source, blank
from curvesmith.verify.trouble import UnreadableError


def check_no_assembly(source: Source) -> None:
    for number, line in enumerate(blank(GUARDED_STACK_NOTE, source.code()).split("\n"), 1):
        if line.strip():
            raise UnreadableError("this kernel has no assembly", source.place(number))
