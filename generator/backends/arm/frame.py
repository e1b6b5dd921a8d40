"""The code that enters and leaves a function."""

from collections.abc import Set

from curvesmith.generator.backends.load_store.steps import WORD_BYTES, Step
from curvesmith.generator.ir.words import Function
from curvesmith.isa import arm
from curvesmith.isa.arm import LOW_REGISTERS, LR, PC, SAVED_REGISTERS, SP

_CALL_ALIGNMENT = 8


def wrap_in_frame(
    body: list[Step], isa: str, function: Function, written: Set[int], size: int
) -> tuple[list[Step], int]:
    """The whole function and its stack. A helper saves only lr: its callers know what it writes."""
    saved = [] if function.is_helper else [r for r in SAVED_REGISTERS if r in written]
    # Thumb-1 pushes a high register from a low one.
    high = [r for r in saved if r not in LOW_REGISTERS] if isa == "thumb1" else []
    carriers = tuple(SAVED_REGISTERS[: len(high)])
    pushed = sorted({*saved, *carriers} - {*high})
    if pushed or LR in written:
        pushed.append(LR)
    stack = size + WORD_BYTES * (len(pushed) + len(high))
    padding = -stack % _CALL_ALIGNMENT if function.callees() else 0
    moves = _stack_moves(isa, size + padding)

    enter = [Step("push", sources=tuple(pushed))] if pushed else []
    leave = [Step("add", (SP,), immediates=(move,)) for move in moves]
    if high:
        pairs = list(zip(carriers, high, strict=True))
        enter += [Step("mov", (low,), (r,)) for low, r in pairs] + [Step("push", sources=carriers)]
        leave += [Step("pop", carriers)] + [Step("mov", (r,), (low,)) for low, r in pairs]
    enter += [Step("sub", (SP,), immediates=(move,)) for move in moves]
    leave.append(Step("pop", (*pushed[:-1], PC)) if pushed else Step("bx", sources=(LR,)))
    return [*enter, *body, *leave], stack + padding


def _stack_moves(isa: str, size: int) -> list[int]:
    moves = []
    while size:
        if isa == "thumb1":
            move = min(size, arm.NARROW_STACK_STEP)
        else:
            dropped = (max(size.bit_length() - 8, 0) + 1) // 2 * 2
            move = size if arm.is_addend(isa, size) else size >> dropped << dropped
        moves.append(move)
        size -= move
    return moves
