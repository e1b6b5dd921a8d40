"""The code that enters and leaves a function."""

from collections.abc import Set

from curvesmith.generator.backends.load_store.steps import WORD_BYTES, Step
from curvesmith.generator.ir.words import Function
from curvesmith.isa import riscv
from curvesmith.isa.riscv import RA, SAVED_REGISTERS, SP, STACK_ALIGNMENT

_LONGEST_MOVE = riscv.IMMEDIATES.stop - STACK_ALIGNMENT


def wrap_in_frame(
    body: list[Step], function: Function, written: Set[int], size: int
) -> tuple[list[Step], int]:
    """The whole function and its stack. A helper saves only ra: its callers know what it writes."""
    saved = [r for r in (RA, *(() if function.is_helper else SAVED_REGISTERS)) if r in written]
    stack = _aligned(size + WORD_BYTES * len(saved))
    # In a large frame, sp stops on the way, where 16-bit instructions reach the saved registers.
    first = stack if stack <= len(riscv.SHORT_STACK_OFFSETS) else _aligned(WORD_BYTES * len(saved))
    moves = [min(left, _LONGEST_MOVE) for left in range(stack - first, 0, -_LONGEST_MOVE)]
    places = [(r, first - WORD_BYTES * n) for n, r in enumerate(saved, 1)]
    return [
        *_move_stack(-first),
        *(Step("sw", (), (r, SP), (offset,)) for r, offset in places),
        *_move_stack(*(-move for move in moves)),
        *body,
        *_move_stack(*moves),
        *(Step("lw", (r,), (SP,), (offset,)) for r, offset in places),
        *_move_stack(first),
        Step("ret"),
    ], stack


def _aligned(size: int) -> int:
    return size + -size % STACK_ALIGNMENT


def _move_stack(*moves: int) -> list[Step]:
    return [Step("addi", (SP,), (SP,), (move,)) for move in moves if move]
