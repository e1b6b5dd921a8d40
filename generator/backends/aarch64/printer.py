"""AArch64 instructions as text."""

from curvesmith.isa.vectors import Instruction, Memory, Operand, Register

# How each instruction sees its destination, and its sources.
_ARRANGEMENTS = {
    **dict.fromkeys(("eor", "and", "mov", "ext"), ("16b", "16b")),
    "pmull": ("1q", "1d"),
    "pmull2": ("1q", "2d"),
}


def spell(instruction: Instruction) -> str:
    match instruction.operands:
        case (Register(number), Memory() as memory):
            offset = f", #{memory.offset}" if memory.offset else ""
            spelled = [f"{'d' if memory.is_half else 'q'}{number}", f"[{memory.base}{offset}]"]
        case operands:
            own, others = _ARRANGEMENTS.get(instruction.mnemonic, ("2d", "2d"))
            spelled = [_operand(o, others if i else own) for i, o in enumerate(operands)]
    return f"{instruction.mnemonic:<6} {', '.join(spelled)}"


def _operand(operand: Operand, arrangement: str) -> str:
    if isinstance(operand, Register):
        return f"v{operand.number}.{arrangement}"
    return f"#{operand}" if isinstance(operand, int) else str(operand)
