"""The operands of AArch64 instructions. Whether they can be encoded is the assembler's to say."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from curvesmith.verify.readers.arm.instructions import CONDITIONS
from curvesmith.verify.readers.assembly.hosted import NUMBER, Constant, constant
from curvesmith.verify.readers.assembly.listing import Table
from curvesmith.verify.trouble import UnreadableError

LR, SP, ZERO = 30, 31, 32

_WIDTHS = {"b": 8, "h": 16, "s": 32, "d": 64, "q": 128}
_INDEX = r"([12]?\d|3[01])"
_SCALAR = re.compile(rf"([bhsdq]){_INDEX}")
_VECTOR = re.compile(rf"v{_INDEX}\.(8b|16b|4h|8h|2s|4s|1d|2d|1q)")
_LANE = re.compile(rf"v{_INDEX}\.([bhsd])\[(1?\d)\]")
_LISTED_LANE = re.compile(r"\{ ?(v\d+\.[bhsd]) ?\}(\[\d+\])")
_MODIFIER = re.compile(r"(lsl|lsr|asr|ror|[us]xt[bhw])(?: +#([1-5]?\d|6[0-3]))?")
_MEMORY = re.compile(r"\[([^\[\]]*)\](!?)")


@dataclass(frozen=True)
class Register:
    number: int
    bits: int


@dataclass(frozen=True)
class Vector:
    number: int
    lane: int  # its bits
    bits: int


@dataclass(frozen=True)
class Scalar:
    """The low bits of a vector register."""

    number: int
    bits: int


@dataclass(frozen=True)
class Lane:
    number: int
    bits: int
    index: int


@dataclass(frozen=True)
class Vectors:
    members: tuple[Vector, ...]


@dataclass(frozen=True)
class ListedLane:
    lane: Lane


@dataclass(frozen=True)
class Immediate:
    value: int


@dataclass(frozen=True)
class Modifier:
    """A shift, or an extension and then a shift to the left."""

    name: str
    amount: int


@dataclass(frozen=True)
class Condition:
    name: str


@dataclass(frozen=True)
class PageOffset:
    """`:lo12:`"""

    place: Constant


@dataclass(frozen=True)
class Memory:
    base: Register
    offset: tuple["Operand", ...]
    write_back: bool


Place = Register | Vector | Scalar | Lane
Operand = (
    Place | Vectors | ListedLane | Immediate | Modifier | Condition | PageOffset | Constant | Memory
)

_REGISTERS = {
    **{f"{name}{n}": Register(n, bits) for name, bits in (("x", 64), ("w", 32)) for n in range(SP)},
    "sp": Register(SP, 64),
    "xzr": Register(ZERO, 64),
    "wzr": Register(ZERO, 32),
    "fp": Register(29, 64),
    "lr": Register(LR, 64),
}
# A table with the name of a register or a modifier would be read as either, by turns.
_TABLE_NAME = re.compile(r"\.L|[A-Za-z]\w*_")


def operand(text: str, tables: Mapping[str, Table]) -> Operand:
    found = _register(text) or _compound(text, tables)
    if found:
        return found
    if re.fullmatch(f"#{NUMBER}", text):
        return Immediate(int(text[1:], 0))
    if (modifier := _MODIFIER.fullmatch(text)) and (modifier[2] or "xt" in text):
        return Modifier(modifier[1], int(modifier[2] or 0))
    if text in CONDITIONS:
        return Condition(text)
    name = re.sub(r"^#?:lo12:", "", text)
    if _TABLE_NAME.match(name) and (place := constant(name, tables)):
        return place if name == text else PageOffset(place)
    raise UnreadableError(f"the operand `{text}`")


def _register(text: str) -> Place | None:
    if scalar := _SCALAR.fullmatch(text):
        return Scalar(int(scalar[2]), _WIDTHS[scalar[1]])
    if vector := _VECTOR.fullmatch(text):
        width = _WIDTHS[vector[2][-1]]
        return Vector(int(vector[1]), width, width * int(vector[2][:-1]))
    if (lane := _LANE.fullmatch(text)) and _WIDTHS[lane[2]] * int(lane[3]) < 128:
        return Lane(int(lane[1]), _WIDTHS[lane[2]], int(lane[3]))
    return _REGISTERS.get(text)


def _compound(text: str, tables: Mapping[str, Table]) -> Operand | None:
    if memory := _MEMORY.fullmatch(text):
        base, *offset = (operand(part.strip(), tables) for part in memory[1].split(","))
        if isinstance(base, Register) and base.bits == 64 and base.number != ZERO:
            return Memory(base, tuple(offset), bool(memory[2]))
    if listed := _LISTED_LANE.fullmatch(text):
        lane = _register(listed[1] + listed[2])
        return ListedLane(lane) if isinstance(lane, Lane) else None
    if text.startswith("{") and text.endswith("}"):
        is_span = text.count("-") == 1
        named = [_register(part.strip()) for part in text[1:-1].split("-" if is_span else ",")]
        first, last = named[0], named[-1]
        if isinstance(first, Vector) and isinstance(last, Vector):
            numbers = range(first.number, last.number + 1)
            members = [Vector(n, first.lane, first.bits) for n in numbers]
            if 0 < len(members) <= 4 and named == ([first, members[-1]] if is_span else members):
                return Vectors(tuple(members))
    return None
