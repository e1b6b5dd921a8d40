"""ARM instructions as text."""

from itertools import groupby

from curvesmith.generator.backends.arm.steps import Line
from curvesmith.isa.arm import ACCESS_BYTES, IP, Instruction, register_name

_REMARK_COLUMN = 36
DIRECTIVES = {8: ".byte", 16: ".hword", 32: ".word"}
_ON_BITS = ("and", "bic", "eor", "orr", "mov", "mvn", "movw", "movt")


def print_code(lines: list[Line]) -> list[str]:
    text = []
    for line in lines:
        if line.instruction:
            mnemonic = line.instruction.mnemonic.removesuffix("!")
            operands = ", ".join(_operands(line.instruction))
            text.append(_remarked(f"    {mnemonic:<5} {operands}", line.remark))
        elif line.label:
            text.append(_remarked(f"{line.label}:", line.remark))
        elif line.directive:
            text.append(f"    {line.directive}")
        else:
            text += ["", f"    @ {line.remark}"]
    return text


def _remarked(text: str, remark: str) -> str:
    return f"{text:<{_REMARK_COLUMN - 1}} @ {remark}" if remark else text.rstrip()


def _operands(instruction: Instruction) -> list[str]:
    name, registers = instruction.mnemonic, instruction.registers
    names = [register_name(register) for register in registers]
    if instruction.symbol:
        return [*names, instruction.symbol]
    if name in ("push", "pop"):
        return [_listed(registers)]
    if name[:3] in ("ldm", "stm"):
        return [names[-1] + name[3:], _listed(registers[:-1])]
    numbers = [
        f"#{n:#x}" if name in _ON_BITS and n > 9 else f"#{n}" for n in instruction.immediates
    ]
    shift = [instruction.shift] if instruction.shift else []
    if name in (*ACCESS_BYTES, "ldrd"):
        data = 1 if name in ACCESS_BYTES else 2
        address = [*names[data:], *(number for number in numbers if number != "#0"), *shift]
        return [*names[:data], f"[{', '.join(address)}]"]
    return [*names, *numbers, *shift]


def _listed(registers: tuple[int, ...]) -> str:
    spans = []
    for _, run in groupby(enumerate(registers), lambda item: (item[1] - item[0], item[1] < IP)):
        names = [register_name(register) for _, register in run]
        spans += [f"{names[0]}-{names[-1]}"] if len(names) > 2 else names
    return f"{{{', '.join(spans)}}}"
