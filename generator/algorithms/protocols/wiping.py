"""Leaves no secret on the stack.

The work is done a frame further down, and then an array as deep as the work is zeroed in its place.
This covers what no `memset` of a variable could: spills, saved registers and assembly's frames.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

from curvesmith.generator.ir.routines import (
    Assign,
    Comment,
    Discard,
    For,
    Local,
    Return,
    Routine,
    Statement,
    apart,
)

WIPE = "wipe_stack"
_SUMMARY = "zeroes the stack that the last call has used"
# What stands for `wipe` until the program is linked, and its depth is known.
PLACEHOLDER = Routine(WIPE, _SUMMARY, (), ())


def work_of(name: str) -> str:
    """The function that does the work of an exported one, and wipes nothing."""
    return f"{name}_work"


def wiped(routine: Routine) -> list[Routine]:
    """The routine as the work, and an exported function around it."""
    work = replace(routine, name=work_of(routine.name))
    arguments = tuple(parameter.name for parameter in routine.parameters)
    body: list[Statement] = [
        Assign("status", apart(work.name, *arguments), "const int"),
        apart(WIPE),
        Return("status"),
    ]
    name, summary, parameters = routine.name, routine.summary, routine.parameters
    outer = Routine(name, summary, parameters, body, returns="int", method=routine.method)
    return [work, replace(outer, is_thin=True)]


def works(routines: Iterable[Routine]) -> list[str]:
    """Those that a wipe follows."""
    pairs = (pair for routine in routines if routine.is_thin for pair in pairwise(routine.calls()))
    return [work.callee for work, after in pairs if after.callee == WIPE]


def wipe(depth: int, unoptimised_depth: int, bits: int, alignment: int) -> Routine:
    """Both depths are in bytes. Arrays are filled up to the alignment, so that no gap is left."""
    word, unit = f"uint{bits}_t", max(alignment, bits // 8)
    size = -(-depth // unit) * unit
    more = -(-(unoptimised_depth - size) // unit) * unit
    counter = "unsigned"
    if bits == 64:  # at -O0 two such counters fill the 16 bytes above the arrays, with no padding
        counter, more = word, max(more, unit)

    def array(name: str, kind: str, size: int) -> tuple[Local, For]:
        words = 8 * size // bits
        loop = For("i", words, [Assign(f"{name}[i]", "0")], type=counter)
        return Local(kind, name, size, words), loop

    stack, zeroing = array("stack", f"volatile {word}", size)
    variables = [stack]
    body: list[Statement] = [zeroing, Discard("stack")]
    if more > 0:
        spare, zeroing = array("spare", word, more)
        variables.append(replace(spare, size=0))
        remark = "frames are larger at -O0; an optimiser drops this array, which nothing reads"
        body += [Comment(remark), zeroing, Discard("spare")]
    method = (
        "Both calls go through volatile pointers, so that neither is inlined or dropped, "
        "and this frame lies where those of the work lay."
    )
    return Routine(WIPE, _SUMMARY, (), body, method=method, locals=(*variables,), is_thin=True)
