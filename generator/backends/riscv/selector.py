"""What RISC-V adds to the shared selector: carry-less products, and the register that is zero."""

from collections.abc import Sequence

from curvesmith.generator.backends.load_store import selector
from curvesmith.generator.backends.load_store.steps import Selection
from curvesmith.generator.extensions.recognise import Match
from curvesmith.generator.ir.words import Op
from curvesmith.isa.riscv import ZERO

_TAKING_ZERO = ("sw", "sub", "sltu")  # any other operation on zero has been folded away


class Selector(selector.Selector):
    def select(self, body: list[Op]) -> Selection:
        selection = super().select(body)
        for step in selection.steps:
            if step.mnemonic in _TAKING_ZERO:
                step.sources = tuple(ZERO if self.code.known(s) == 0 else s for s in step.sources)
        return selection

    def _intrinsic(self, match: Match, operands: Sequence[int]) -> list[int]:
        return [self.code.emit(match.opcode.name, *operands)]
