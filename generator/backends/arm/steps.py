"""The lines of code that steps end as."""

from dataclasses import dataclass

from curvesmith.generator.backends.load_store.steps import Turns
from curvesmith.isa.arm import Instruction


@dataclass(frozen=True, slots=True)
class Line:
    """An instruction, a label, a directive or a comment."""

    instruction: Instruction | None = None
    remark: str = ""
    size: int = 0
    label: str = ""
    directive: str = ""
    opens: Turns | None = None
    closes: bool = False  # a loop ends after this line
    is_added: bool = False  # the instruction is an opcode that the target declares
