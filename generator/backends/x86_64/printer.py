"""x86-64 instructions in AT&T syntax."""

from curvesmith.isa.vectors import Instruction, Memory, Operand, Register
from curvesmith.isa.x86_64 import is_register

_TAKE_SELECTORS = ("pclmulqdq", "pshufd", "pblendw")


def spell(instruction: Instruction) -> str:
    is_selector = instruction.mnemonic in _TAKE_SELECTORS
    operands = (_operand(operand, is_selector) for operand in reversed(instruction.operands))
    return f"{instruction.mnemonic:<10} {', '.join(operands)}"


def _operand(operand: Operand, is_selector: bool) -> str:
    match operand:
        case Register():
            return f"%xmm{operand.number}"
        case Memory() if is_register(operand.base):
            return f"{operand.offset or ''}(%{operand.base})"
        case Memory():
            return f"{operand.base}{f'+{operand.offset}' if operand.offset else ''}(%rip)"
        case int():
            return f"${operand:#04x}" if is_selector else f"${operand}"
    return f"%{operand}"
