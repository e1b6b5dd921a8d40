"""The operands of x86-64 instructions."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from curvesmith.verify.readers.assembly.hosted import NUMBER, Constant, constant
from curvesmith.verify.readers.assembly.listing import Table
from curvesmith.verify.trouble import UnreadableError

RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI = range(8)

_OLD = ("ax", "cx", "dx", "bx", "sp", "bp", "si", "di")
_NEW = [f"r{n}" for n in range(8, 16)]
NAMES = {
    64: [*(f"r{name}" for name in _OLD), *_NEW],
    32: [*(f"e{name}" for name in _OLD), *(f"{name}d" for name in _NEW)],
    16: [*_OLD, *(f"{name}w" for name in _NEW)],
    8: [*(f"{name.removesuffix('x')}l" for name in _OLD), *(f"{name}b" for name in _NEW)],
}
VECTOR_NAMES = [f"xmm{n}" for n in range(16)]
WIDE_NAMES = [f"ymm{n}" for n in range(16)]
_MEMORY = re.compile(rf"({NUMBER})?\((%\w+)?(?:, ?(%\w+)(?:, ?([1248]))?)?\)")


@dataclass(frozen=True)
class Register:
    number: int
    bits: int


@dataclass(frozen=True)
class Vector:
    number: int


@dataclass(frozen=True)
class Wide:
    """Both lanes of a vector register."""

    number: int


@dataclass(frozen=True)
class Immediate:
    value: int


@dataclass(frozen=True)
class Memory:
    displacement: int | Constant
    base: int | None = None
    index: int | None = None
    scale: int = 1


Operand = Register | Vector | Wide | Immediate | Memory

_WHOLE = {f"%{name}": n for n, name in enumerate(NAMES[64])}
_REGISTERS: Mapping[str, Operand] = {
    **{f"%{name}": Register(n, bits) for bits in NAMES for n, name in enumerate(NAMES[bits])},
    **{f"%{name}": Vector(n) for n, name in enumerate(VECTOR_NAMES)},
    **{f"%{name}": Wide(n) for n, name in enumerate(WIDE_NAMES)},
}


def operand(text: str, tables: Mapping[str, Table]) -> Operand:
    if text in _REGISTERS:
        return _REGISTERS[text]
    if re.fullmatch(rf"\${NUMBER}", text):
        return Immediate(int(text[1:], 0))
    if text.endswith("(%rip)") and (place := constant(text.removesuffix("(%rip)"), tables)):
        return Memory(place)
    if memory := _MEMORY.fullmatch(text):
        digits, base, index, scale = memory.groups()
        displacement, named = int(digits or "0", 0), {base, index} - {None}
        if named and named <= set(_WHOLE) and index != "%rsp" and abs(displacement) < 2**31:
            return Memory(displacement, _WHOLE.get(base), _WHOLE.get(index), int(scale or 1))
    raise UnreadableError(f"the operand `{text}`")
