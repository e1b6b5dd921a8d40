"""Upper estimates of what a compiler will make of the routines."""

from curvesmith.generator.backends.backend import Cost
from curvesmith.generator.backends.c.estimates import Compiler
from curvesmith.generator.ir.routines import (
    Assign,
    Break,
    Clear,
    Copy,
    CopyBytes,
    For,
    If,
    Return,
    Routine,
    While,
)


def of_routine(compiler: Compiler, routine: Routine, element_bytes: int) -> Cost:
    """Flash and stack. Its own cycles follow from `routines.tally`."""
    if routine.is_external:
        return Cost(0, 0, compiler.saved)  # what it saves is ours, and must be wiped
    flash = compiler.function // (2 if routine.is_thin else 1)
    flash += sum(compiler.statement for call in routine.calls() if call.is_opaque)
    flash += sum(compiler.call + compiler.argument * len(c.arguments) for c in routine.calls())
    copied = element_bytes if compiler.register_bits > 8 else 0
    for statement in routine.statements():
        match statement:
            case Assign(value=str(value)) if value.startswith("0x"):
                flash += compiler.constant_store
            case For() | While():
                flash += compiler.loop
            case Copy():
                flash += compiler.loop + copied * statement.elements
            case Clear() | CopyBytes():
                flash += compiler.loop + copied
            case Assign(value=str()) | If() | Return() | Break():
                flash += compiler.statement
    sizes = [element_bytes] * len(routine.elements) + [local.size for local in routine.locals]
    arrays = sum(size + compiler.alignment - 1 for size in sizes if size)
    return Cost(0, flash, (compiler.thin if routine.is_thin else compiler.saved) + arrays)


def unoptimised_scalars(compiler: Compiler, routine: Routine) -> int:
    """The stack that -O0 adds, where every parameter and variable has a place of its own."""
    declared = (s for s in routine.statements() if isinstance(s, Assign | For) and s.type)
    return (len(routine.parameters) + len([*declared])) * max(compiler.register_bits // 8, 3)
