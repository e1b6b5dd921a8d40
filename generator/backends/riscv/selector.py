"""What RISC-V adds to the shared selector: carry-less products, and the register that is zero."""

from collections.abc import Sequence

from curvesmith.generator.backends.load_store import selector
from curvesmith.generator.backends.load_store.steps import Action, Selection
from curvesmith.generator.extensions.recognise import Match
from curvesmith.generator.ir.words import Op
from curvesmith.isa.riscv import ZERO


class Selector(selector.Selector):
    def select(self, body: list[Op]) -> Selection:
        selection = super().select(body)
        for step in selection.steps:
            if step.action is Action.STORE and self.code.known(step.sources[0]) == 0:
                step.sources = (ZERO, *step.sources[1:])
        return selection

    def _intrinsic(self, match: Match, operands: Sequence[int]) -> list[int]:
        return [self.code.emit(match.opcode.name, *operands)]
