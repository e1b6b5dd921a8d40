"""The x86-64 instructions that kernels use: SSE2 to SSE4.1 and PCLMULQDQ, timed as on Zen 3.

The extension has the VEX form of each, and a few that move lanes.
"""

from collections.abc import Sequence
from typing import NamedTuple

from curvesmith.isa.vectors import Instruction, Memory, Operand, Register, Timing

EXTENSION = "vpclmulqdq"
VECTOR_REGISTERS = range(16)
ARGUMENT_REGISTERS = ("rdi", "rsi", "rdx", "rcx", "r8", "r9")
LOW_BYTES = {"rdi": "dil", "rsi": "sil", "rdx": "dl", "rcx": "cl"}
_HIGH_BASES = ("r8", "r9")
STACK_POINTER = "rsp"
ROW_REGISTER = "rax"
RETURN_ADDRESS_BYTES = 8


class Record(NamedTuple):
    size: int  # on the first eight registers, with an immediate of one byte
    timing: Timing


_LOGIC, _SHUFFLE, _SCALAR = Timing(1, 0.25), Timing(1, 0.5), Timing(1, 0.25)
INSTRUCTIONS = {
    "movdqa": Record(4, Timing(0, 0.25)),
    "movdqu": Record(4, Timing(8, 0.5)),
    "movq": Record(4, _SHUFFLE),
    "movd": Record(4, _SHUFFLE),
    "pxor": Record(4, _LOGIC),
    "pand": Record(4, _LOGIC),
    "pblendw": Record(6, _LOGIC),
    "psllq": Record(5, _SHUFFLE),
    "psrlq": Record(5, _SHUFFLE),
    "psrad": Record(5, _SHUFFLE),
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
    "leaq": Record(2, _SCALAR),
    "movl": Record(5, _SCALAR),
    "decl": Record(2, _SCALAR),
    "jnz": Record(2, _SCALAR),
    "ret": Record(1, Timing(1, 2)),
}
_LANE_MOVES = {
    "vinserti128": Record(6, Timing(1, 0.5)),
    "vextracti128": Record(6, Timing(3, 1)),
    "vperm2i128": Record(6, Timing(3, 1)),
    "vpblendd": Record(6, _LOGIC),
    "vzeroupper": Record(3, _LOGIC),
}
INSTRUCTIONS |= {
    **{f"v{name}": r for name, r in INSTRUCTIONS.items() if name.startswith(("p", "movd", "movq"))},
    **_LANE_MOVES,
}
_SHORT_VEX_OPCODES = 5  # bytes; a longer instruction has the long prefix in any case
_NEED_A_PREFIX = ("rax", STACK_POINTER, "dil", "sil")
_SIGNED_BYTE = range(-128, 128)


def is_register(base: str) -> bool:
    return base in (*ARGUMENT_REGISTERS, STACK_POINTER, ROW_REGISTER)


def total_size(code: Sequence[Instruction]) -> int:
    """A loop starts after the `movl` that sets its counter. A long one takes a longer jump."""
    total = start = 0
    for instruction in code:
        total += size(instruction)
        if instruction.mnemonic == "movl":
            start = total
        elif instruction.mnemonic == "jnz" and start - total not in _SIGNED_BYTE:
            total += 4
    return total


def size(instruction: Instruction) -> int:
    operands = instruction.operands
    is_vex = instruction.mnemonic.startswith("v")
    has_prefix = _has_long_vex(instruction) if is_vex else any(map(_needs_a_prefix, operands))
    total = INSTRUCTIONS[instruction.mnemonic].size + has_prefix
    if instruction.mnemonic in ("addq", "subq") and operands[-1] not in _SIGNED_BYTE:
        total += 2 if operands[0] == "rax" else 3  # rax has an encoding of its own
    return total + sum(_address_size(o) for o in operands if isinstance(o, Memory))


def _needs_a_prefix(operand: Operand) -> bool:
    if isinstance(operand, Memory):
        return operand.base in _HIGH_BASES
    return operand.number >= 8 if isinstance(operand, Register) else operand in _NEED_A_PREFIX


def _has_long_vex(instruction: Instruction) -> bool:
    """The short prefix cannot extend the last source, nor any address."""
    places = [operand for operand in instruction.operands if not isinstance(operand, int)]
    if not places or INSTRUCTIONS[instruction.mnemonic].size > _SHORT_VEX_OPCODES:
        return False
    if instruction.mnemonic in ("vmovdqa", "vmovq") and {*map(type, places)} == {Register}:
        return all(map(_needs_a_prefix, places))  # assemblers turn these round if that helps
    return _needs_a_prefix(places[0] if isinstance(places[0], Memory) else places[-1])


def _address_size(memory: Memory) -> int:
    if not is_register(memory.base):
        return 4
    displacement = 0 if memory.offset == 0 else 1 if memory.offset in _SIGNED_BYTE else 4
    return displacement + (memory.base == STACK_POINTER)
