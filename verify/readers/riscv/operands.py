"""The operands of RISC-V instructions."""

import re

from curvesmith.verify.readers.riscv.state import NAMES
from curvesmith.verify.symbolic import terms
from curvesmith.verify.symbolic.terms import Term
from curvesmith.verify.trouble import UnreadableError

TWELVE_BITS = range(-2048, 2048)

_REGISTERS = {name: n for n, own in enumerate(NAMES) for name in (own, f"x{n}")} | {"fp": 8}
_NUMBER = re.compile(r"-?(?:0x[0-9a-fA-F]{1,8}|[1-9]\d{0,9}|0)")
_MEMORY = re.compile(r"([^()]*)\((\w+)\)")


def _refuse(text: str) -> UnreadableError:
    return UnreadableError(f"`{text}` cannot be this operand")


def register(text: str) -> int:
    if text not in _REGISTERS:
        raise _refuse(text)
    return _REGISTERS[text]


def number(text: str, allowed: range) -> Term:
    if not _NUMBER.fullmatch(text) or int(text, 0) not in allowed:
        raise _refuse(text)
    return terms.const(int(text, 0), 32)


def memory(text: str) -> tuple[int, Term]:
    """The base and the offset."""
    if not (parts := _MEMORY.fullmatch(text)):
        raise _refuse(text)
    return register(parts[2]), number(parts[1] or "0", TWELVE_BITS)
