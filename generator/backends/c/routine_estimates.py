"""Upper estimates of what a compiler will make of the routines."""

import re

from curvesmith.generator.backends.backend import Cost
from curvesmith.generator.backends.c.estimates import Compiler, Detail
from curvesmith.generator.ir.routines import (
    Assign,
    Break,
    Clear,
    Copy,
    CopyBytes,
    For,
    If,
    Invoke,
    Return,
    Routine,
    Statement,
    While,
)

_OPERATOR = re.compile(r" (?!= )[-+*/%&|^<>!=]+ ")
_WIDE = re.compile(r"int(32|64)_t")
_LEAST_SAVED = 6  # on AVR: the return address, Y, and one more pair


def of_routine(compiler: Compiler, routine: Routine, element_bytes: int) -> Cost:
    """Flash and stack. Its own cycles follow from `routines.tally`."""
    if routine.is_external:
        return Cost(0, 0, compiler.saved)  # what it saves is ours, and must be wiped
    if detail := compiler.detail:
        is_near = 2 * element_bytes <= compiler.reach
        flash = prologue(compiler, routine)
        flash += sum(compiler.call + _arguments(detail, routine, c) for c in routine.calls())
        flash += sum(_statement(detail, statement, is_near) for statement in routine.statements())
    else:
        flash = _roughly(compiler, routine, element_bytes)
    return Cost(0, flash, saved(compiler, routine) + sum(slots(compiler, routine, element_bytes)))


def slots(compiler: Compiler, routine: Routine, element_bytes: int) -> list[int]:
    """The bytes of stack that each of its elements and arrays takes."""
    sizes = [element_bytes] * len(routine.elements) + [local.size for local in routine.locals]
    padding = compiler.alignment - 1 if compiler.register_bits > 8 else 0
    return [size + padding for size in sizes if size]


def prologue(compiler: Compiler, routine: Routine) -> int:
    """The code that inlining saves. Without detail, half is kept for longer frame offsets."""
    if (detail := compiler.detail) is None:
        return compiler.function // 2
    if routine.is_thin:
        return detail.thin
    return detail.function + detail.frame * bool(routine.elements or routine.locals)


def saved(compiler: Compiler, routine: Routine) -> int:
    """The stack beside its arrays, if nothing is inlined into it."""
    most = compiler.thin if routine.is_thin else compiler.saved
    if compiler.register_bits > 8 or routine.is_external:
        return most
    if routine.is_thin and not routine.calls():
        return _LEAST_SAVED
    # A pair of registers for each thing that it names.
    things = len(routine.parameters) + len(routine.elements) + len(routine.locals)
    for statement in _declarations(routine):
        things += 4 if _WIDE.search(statement.type) else 1
    return min(most, _LEAST_SAVED + 2 * things)


def unoptimised_scalars(compiler: Compiler, routine: Routine) -> int:
    """The stack that -O0 adds, where every parameter and variable has a place of its own."""
    scalars = len(routine.parameters) + len(_declarations(routine))
    unsaved = (compiler.thin if routine.is_thin else compiler.saved) - saved(compiler, routine)
    return scalars * max(compiler.register_bits // 8, 3) + unsaved


def _declarations(routine: Routine) -> list[Assign | For]:
    return [s for s in routine.statements() if isinstance(s, Assign | For) and s.type]


def _arguments(detail: Detail, routine: Routine, call: Invoke) -> int:
    parameters = {parameter.name for parameter in routine.parameters}
    flash = detail.opaque * call.is_opaque
    for argument in map(str, call.arguments):
        if argument in parameters or argument.isdigit():
            flash += detail.name
        else:
            flash += detail.computed if "[" in argument or "(" in argument else detail.address
    return flash


def _statement(detail: Detail, statement: Statement, is_near: bool) -> int:
    match statement:
        case Assign(value=str(value)) if value.startswith("0x"):
            return detail.near_constant if is_near else detail.far_constant
        case Assign(value=str(value)):
            text = f"{statement.type} {statement.target} {statement.operator} {value}"
            return _expression(detail, text)
        case For():
            return detail.loop
        case While():
            return detail.loop + _expression(detail, statement.condition)
        case Copy() | Clear() | CopyBytes():
            return detail.block
        case If(condition=str(text)) | Return(value=text):
            return _expression(detail, text)
        case If() | Break():
            return detail.statement
    return 0


def _expression(detail: Detail, text: str) -> int:
    flash = detail.statement + detail.operator * len(_OPERATOR.findall(text))
    return flash + detail.subscript * text.count("[") + detail.wide * bool(_WIDE.search(text))


def _roughly(compiler: Compiler, routine: Routine, element_bytes: int) -> int:
    flash = compiler.function // (2 if routine.is_thin else 1)
    flash += sum(compiler.statement for call in routine.calls() if call.is_opaque)
    flash += sum(compiler.call + compiler.argument * len(c.arguments) for c in routine.calls())
    for statement in routine.statements():
        match statement:
            case Assign(value=str(value)) if value.startswith("0x"):
                flash += compiler.constant_store
            case For() | While():
                flash += compiler.loop
            case Copy():
                flash += compiler.loop + element_bytes * statement.elements
            case Clear() | CopyBytes():
                flash += compiler.loop + element_bytes
            case Assign(value=str()) | If() | Return() | Break():
                flash += compiler.statement
    return flash
