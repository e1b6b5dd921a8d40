"""x86-64 instructions in AT&T syntax."""

from curvesmith.isa.vectors import Instruction, Memory, Operand, Register
from curvesmith.isa.x86_64 import is_register

_TAKE_SELECTORS = ("pclmulqdq", "pshufd", "pblendw", "pblendd", "perm2i128")
_NARROW_OPERANDS = {"vextracti128": 0, "vinserti128": 2}


def spell(instruction: Instruction) -> str:
    mnemonic, narrow = instruction.mnemonic, _NARROW_OPERANDS.get(instruction.mnemonic)
    is_wide = instruction.is_wide or narrow is not None
    operands = [
        _operand(operand, mnemonic.endswith(_TAKE_SELECTORS), is_wide and position != narrow)
        for position, operand in enumerate(instruction.operands)
    ]
    return f"{mnemonic:<{12 if mnemonic.startswith('v') else 10}} {', '.join(reversed(operands))}"


def _operand(operand: Operand, is_selector: bool, is_wide: bool) -> str:
    match operand:
        case Register():
            return f"%{'y' if is_wide else 'x'}mm{operand.number}"
        case Memory() if is_register(operand.base):
            return f"{operand.offset or ''}(%{operand.base})"
        case Memory():
            return f"{operand.base}{f'+{operand.offset}' if operand.offset else ''}(%rip)"
        case int():
            return f"${operand:#04x}" if is_selector else f"${operand}"
    return operand if operand[0].isdigit() else f"%{operand}"
