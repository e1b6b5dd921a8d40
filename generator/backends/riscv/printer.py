"""RISC-V instructions as text."""

from curvesmith.generator.backends.riscv.layout import Line
from curvesmith.isa.riscv import ACCESSES, REGISTER_NAMES, Instruction

DIRECTIVES = {8: ".byte", 16: ".half", 32: ".word"}

_REMARK_COLUMN = 36
_ON_BITS = ("andi", "ori", "xori", "lui")


def print_code(lines: list[Line]) -> list[str]:
    text = []
    for line in lines:
        if line.instruction:
            code = f"    {line.instruction.mnemonic:<6} {_operands(line.instruction)}"
        elif line.label:
            code = f"{line.label}:"
        else:
            text += ["", f"    // {line.remark}"]
            continue
        text.append(f"{code:<{_REMARK_COLUMN}}// {line.remark}" if line.remark else code.rstrip())
    return text


def _operands(instruction: Instruction) -> str:
    names = [REGISTER_NAMES[register] for register in instruction.registers]
    if instruction.mnemonic in ACCESSES:
        return f"{names[0]}, {instruction.immediates[0]}({names[1]})"
    on_bits = instruction.mnemonic in _ON_BITS
    numbers = [f"{n:#x}" if on_bits and n > 9 else str(n) for n in instruction.immediates]
    return ", ".join(filter(None, [*names, *numbers, instruction.symbol]))
