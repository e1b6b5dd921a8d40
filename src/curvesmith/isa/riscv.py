"""What RV32IMC instructions can encode, their sizes, and the extensions Zbb and Zbc."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from curvesmith.isa.opcodes import Expression, Opcode, Operand, Operation

REGISTER_NAMES = (
    *("zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1"),
    *(f"a{n}" for n in range(8)),
    *(f"s{n}" for n in range(2, 12)),
    *(f"t{n}" for n in range(3, 7)),
)
ZERO, RA, SP = range(3)
ARGUMENT_REGISTERS = range(10, 18)
TEMPORARY_REGISTERS = (5, 6, 7, *range(28, 32))
SAVED_REGISTERS = (8, 9, *range(18, 28))
STACK_ALIGNMENT = 16

IMMEDIATES = range(-2048, 2048)
BRANCH_REACH = 4094  # in bytes, either way
SHORT_STACK_OFFSETS = range(256)
ACCESSES = ("lw", "lhu", "lbu", "sw")
PAIRS = ("call", "lla")  # each is `auipc` and one more instruction

_COMMUTATIVE = ("add", "and", "or", "xor")
_SHORT_REGISTERS = range(8, 16)
_SHORT_IMMEDIATES = range(-32, 32)


@dataclass(frozen=True, slots=True)
class Instruction:
    """The registers are in the order of the text. An access's base comes last."""

    mnemonic: str
    registers: tuple[int, ...] = ()
    immediates: tuple[int, ...] = ()
    symbol: str = ""


def _carryless(name: str, function: str, value: Expression) -> Opcode:
    operands = tuple(Operand(letter, range(32)) for letter in "dab")
    encoding = f"0000101bbbbbaaaaa{function}ddddd0110011"
    return Opcode(name, "zbc", operands, (("d", value),), encoding, cycles=1)


_PRODUCT = Operation("clmul", ("a", "b"))
# Instruction selection finds these by their meaning, as it does the opcodes that a spec declares.
CARRYLESS = (
    _carryless("clmul", "001", _PRODUCT),
    _carryless("clmulh", "011", Operation(">>", (_PRODUCT, 32))),
)


def march(extensions: Iterable[str]) -> str:
    """The value of the compiler's -march option."""
    return "_".join(["rv32imc", *extensions])


def encoded(instruction: Instruction) -> tuple[Instruction, int]:
    """The form that every assembler compresses if any can, and its size."""
    if instruction.mnemonic in _COMMUTATIVE:
        result, first, second = instruction.registers
        if result == second:
            instruction = replace(instruction, registers=(result, second, first))
    if instruction.mnemonic in PAIRS:
        return instruction, 8
    return instruction, 2 if _is_compressed(instruction) else 4


def _is_compressed(instruction: Instruction) -> bool:
    """Branches are left out: `bgtz` and `blez` have no short form, nor has a far `j`."""
    registers, value = instruction.registers, next(iter(instruction.immediates), 0)
    are_short = all(register in _SHORT_REGISTERS for register in registers)
    is_in_place = registers[:1] == registers[1:2]
    match instruction.mnemonic:
        case "mv" | "ret":
            return True
        case "li":
            return value in _SHORT_IMMEDIATES
        case "lui":
            return (value + 32) % 2**20 < 64
        case "lw" | "sw" if registers[1] == SP:
            return value in SHORT_STACK_OFFSETS
        case "lw" | "sw":
            return are_short and value in range(128)
        case "addi" if registers == (SP, SP):
            return value in range(-512, 512, STACK_ALIGNMENT)
        case "addi" if registers[1] == SP:
            return registers[0] in _SHORT_REGISTERS and value in range(4, 1024, 4)
        case "addi":
            return is_in_place and value in _SHORT_IMMEDIATES
        case "add" | "slli":
            return is_in_place
        case "and" | "or" | "xor" | "sub" | "srli" | "srai" | "andi":
            return is_in_place and are_short and value in _SHORT_IMMEDIATES
    return False
