"""What ARM and Thumb instructions can encode, and their sizes.

`isa` is "arm" (ARMv5TE), "thumb1" (ARMv6-M) or "thumb2" (ARMv7-M).
"""

from dataclasses import dataclass, replace

IP, SP, LR, PC = 12, 13, 14, 15
LOW_REGISTERS = range(8)
ARGUMENT_REGISTERS = range(4)
SAVED_REGISTERS = range(4, 12)
WORD_MASK = 2**32 - 1

ACCESS_BYTES = {"ldr": 4, "str": 4, "ldrh": 2, "ldrb": 1}
COMMUTATIVE = ("and", "eor", "orr", "mul", "adc", "adcs")
SETS_CARRY = ("adds", "adcs", "subs", "sbcs")
TAKES_CARRY = ("adc", "adcs", "sbc", "sbcs")
ACCUMULATING = ("umlal", "umaal")  # their first two registers are both read and written
SHIFTS = ("lsl", "lsr", "asr")

# In bytes. A branch counts back from four bytes past itself.
NARROW_CONDITIONAL_REACH = 256
NARROW_BRANCH_REACH = 2048
LITERAL_REACH = {"arm": 4092, "thumb1": 1020, "thumb2": 4092}
NARROW_STACK_REACH = 1020
NARROW_STACK_STEP = 508
PAIR_REACH = 1020  # of ldrd in Thumb-2


@dataclass(frozen=True, slots=True)
class Instruction:
    """The registers are in the order of the text. A transfer's address comes last."""

    mnemonic: str
    registers: tuple[int, ...] = ()
    immediates: tuple[int, ...] = ()
    shift: str = ""  # of the last register, such as "lsl #2"
    symbol: str = ""  # a label, or a literal with its "="


def register_name(register: int) -> str:
    return {IP: "ip", SP: "sp", LR: "lr", PC: "pc"}.get(register, f"r{register}")


def widest_factor(isa: str | None) -> int:
    """The bits of the factors whose whole product one instruction gives."""
    return 16 if isa == "thumb1" else 32


def is_immediate(isa: str, value: int) -> bool:
    """Whether a logical instruction can take the value as its operand."""
    if isa == "arm":
        return any((value << n | value >> 32 - n) & WORD_MASK < 256 for n in range(0, 32, 2))
    if isa == "thumb1":
        return False
    low, second = value & 0xFF, value & 0xFF00
    return is_shifted_byte(value) or value in (low * 0x10001, second * 0x10001, low * 0x1010101)


def is_shifted_byte(value: int) -> bool:
    return value < 256 * (value & -value or 1)


def is_addend(isa: str, value: int) -> bool:
    """Whether one instruction can add the value to a register, or subtract it."""
    return is_immediate(isa, value) or value < {"arm": 256, "thumb1": 256, "thumb2": 4096}[isa]


def offsets(isa: str, *, from_stack: bool) -> range:
    """Those that a load or a store of a word can add to its base."""
    if isa == "thumb1":
        return range(NARROW_STACK_REACH + 4 if from_stack else 128)
    return range(-4092 if isa == "arm" else -252, 4096)


def narrowed(instruction: Instruction) -> Instruction | None:
    """The 16-bit Thumb instruction that does the same, except that it may set the flags."""
    name, registers = instruction.mnemonic, instruction.registers
    name = name[:-1] if name in SETS_CARRY else name
    are_low = all(register in LOW_REGISTERS for register in registers)
    if instruction.shift:
        return None
    if _is_narrow_as_it_is(instruction, are_low):
        return instruction
    if instruction.mnemonic == "add" and len(registers) == 3 and not are_low:
        result, first, second = registers
        other = {first: second, second: first}.get(result)
        return None if other is None else Instruction("add", (result, other))
    if not are_low:
        return None
    flagged = replace(instruction, mnemonic=name + "s")
    match name, registers, instruction.immediates:
        case "mov", [_], [value] if value < 256:
            return flagged
        case "add" | "sub", [result, first], [value] if result == first and value < 256:
            return replace(flagged, registers=(result,))
        case "add" | "sub", [_, _], [value] if value < 8:
            return flagged
        case (
            ("add" | "sub", [_, _, _], [])
            | ("lsl" | "lsr" | "asr", [_, _], [_])
            | ("rsb", [_, _], [0])
        ):
            return flagged
        case _, [result, first, second], [] if name in (*COMMUTATIVE, *SHIFTS, "sbc"):
            if result == first:
                return replace(flagged, registers=(result, second))
            if result == second and name in COMMUTATIVE:
                return replace(flagged, registers=(result, first))
    return None


def _is_narrow_as_it_is(instruction: Instruction, are_low: bool) -> bool:
    name = instruction.mnemonic
    match name, instruction.registers, instruction.immediates:
        case ("mov", [_, _], []) | ("b" | "beq" | "bne" | "bx", _, _):
            return True
        case "push" | "pop", listed, _:
            link = LR if name == "push" else PC
            return all(register in LOW_REGISTERS or register == link for register in listed)
        case "add" | "sub", [13], [value]:
            return value <= NARROW_STACK_STEP
        case "add" | "ldr" | "str", [data, 13], [value]:
            return data in LOW_REGISTERS and 0 <= value <= NARROW_STACK_REACH
        case _, _, [offset] if name in ACCESS_BYTES:
            return are_low and 0 <= offset < 32 * ACCESS_BYTES[name]
    return are_low and name in (*ACCESS_BYTES, "uxtb", "uxth", "cmp", "ldm!", "stm!")


def encoded(isa: str, instruction: Instruction) -> tuple[Instruction, int]:
    """The shortest form and its size, spelled so that no assembler can choose another."""
    if isa == "arm":
        return instruction, 4
    name = instruction.mnemonic
    if isa == "thumb2" and instruction.symbol.startswith("="):
        return replace(instruction, mnemonic="ldr.w"), 4
    if narrow := narrowed(instruction):
        return narrow, 2
    assert isa == "thumb2" or name == "bl", f"Thumb-1 has no {instruction}"
    return instruction, 4
