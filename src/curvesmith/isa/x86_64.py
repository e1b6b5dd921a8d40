"""The x86-64 instructions that kernels use: SSE2 to SSE4.1 and PCLMULQDQ, timed as on Zen 3."""

from typing import NamedTuple

from curvesmith.isa.vectors import Instruction, Memory, Register, Timing

VECTOR_REGISTERS = range(16)
ARGUMENT_REGISTERS = ("rdi", "rsi", "rdx", "rcx")
LOW_BYTES = {"rdi": "dil", "rsi": "sil", "rdx": "dl", "rcx": "cl"}
STACK_POINTER = "rsp"
RETURN_ADDRESS_BYTES = 8


class Record(NamedTuple):
    size: int  # on the first eight registers, with an immediate of one byte
    timing: Timing


_LOGIC, _SHUFFLE, _SCALAR = Timing(1, 0.25), Timing(1, 0.5), Timing(1, 0.25)
INSTRUCTIONS = {
    "movdqa": Record(4, Timing(0, 0.25)),
    "movdqu": Record(4, Timing(8, 0.5)),
    "movq": Record(4, _SHUFFLE),
    "pxor": Record(4, _LOGIC),
    "pand": Record(4, _LOGIC),
    "pblendw": Record(6, _LOGIC),
    "psllq": Record(5, _SHUFFLE),
    "psrlq": Record(5, _SHUFFLE),
    "pslldq": Record(5, _SHUFFLE),
    "psrldq": Record(5, _SHUFFLE),
    "pshufd": Record(5, _SHUFFLE),
    "palignr": Record(6, _SHUFFLE),
    "punpcklqdq": Record(4, _SHUFFLE),
    "punpckhqdq": Record(4, _SHUFFLE),
    "pclmulqdq": Record(6, Timing(4, 2)),
    "movzbl": Record(3, _SCALAR),
    "negq": Record(2, _SCALAR),
    "addq": Record(3, _SCALAR),
    "subq": Record(3, _SCALAR),
    "ret": Record(1, Timing(1, 2)),
}
_NEED_A_PREFIX = ("rax", STACK_POINTER, "dil", "sil")
_SIGNED_BYTE = range(-128, 128)


def is_register(base: str) -> bool:
    return base in (*ARGUMENT_REGISTERS, STACK_POINTER)


def size(instruction: Instruction) -> int:
    operands = instruction.operands
    has_prefix = any(
        operand.number >= 8 if isinstance(operand, Register) else operand in _NEED_A_PREFIX
        for operand in operands
    )
    total = INSTRUCTIONS[instruction.mnemonic].size + has_prefix
    if instruction.mnemonic in ("addq", "subq") and operands[-1] not in _SIGNED_BYTE:
        total += 3
    return total + sum(_address_size(o) for o in operands if isinstance(o, Memory))


def _address_size(memory: Memory) -> int:
    if not is_register(memory.base):
        return 4
    displacement = 0 if memory.offset == 0 else 1 if memory.offset in _SIGNED_BYTE else 4
    return displacement + (memory.base == STACK_POINTER)
