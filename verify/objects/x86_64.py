"""Lifting x86-64 machine code."""

import re
from dataclasses import replace
from typing import ClassVar

from curvesmith.verify.objects.disassembler import disassemble, operands_of, signed
from curvesmith.verify.objects.lifter import Lifter, Relocations, Step
from curvesmith.verify.trouble import UnreadableError

_PC32, _PLT32 = 2, 4
_LONGEST = 15
# A disassembler passes over prefixes that it finds idle, and processors do not all agree with it.
_PREFIXES = re.compile(rb"[\x26\x2e\x36\x3e\x40-\x4f\x64-\x67\xf0\xf2\xf3]*")
_PLAIN = re.compile(rb"([\x66\xf2\xf3]?)([\x40-\x4f]?)")
_WITH_REPEAT_PREFIX = (
    "movdqu",
    "pshufhw",
    "pshuflw",
    "movddup",
    "adox",
    "popcnt",
    "lzcnt",
    "tzcnt",
)
# Second spellings of `test` and `shl`, by the opcode and the field that extends it.
_UNDOCUMENTED = {(0xF6, 1), (0xF7, 1), *((opcode, 6) for opcode in b"\xc0\xc1\xd0\xd1\xd2\xd3")}
_EVEX, _SHORT_VEX, _LONG_VEX = 0x62, 0xC5, 0xC4
_WITH_ONE_SOURCE = ("vmov", "vpshufd", "vextracti128", "vzeroupper")
_PADDING = re.compile(rb"\x66*\x2e?\x0f\x1f|\x66?\x90")


class X86Lifter(Lifter):
    CODE_ALIGNMENT = 1
    RELOCATIONS: ClassVar = {0: 0, _PC32: 4, _PLT32: 4}

    def decode(self, address: int) -> Step:
        code = self.layout.read(address, _LONGEST, is_code=True)
        found = disassemble("x86_64", code)
        name, operands = found.mnemonic, operands_of(found)
        if _PADDING.match(code):
            return Step(address, found.size, "nop")
        if not _is_plain(code[: found.size], name):
            raise UnreadableError(f"`{name}` in the unusual encoding {code[: found.size].hex(' ')}")
        return Step(address, found.size, name, operands, not name.startswith(("jmp", "ret")))

    def link(self, step: Step, relocations: Relocations) -> Step:
        if _is_jump(step.mnemonic):
            if len(step.operands) != 1 or step.operands[0].startswith("*"):
                raise UnreadableError("an indirect jump")
            relocation = self.take(relocations, [_PC32, _PLT32], step.size - 4)
            stated = step.address + signed(int(step.operands[0], 0), 64)
            if relocation and stated != step.end:
                raise UnreadableError("a relocated jump that has a distance of its own")
            destination = self.named_by(relocation, bias=4) if relocation else stated
            return self.jump(step, destination, relocation)
        return replace(
            step, operands=tuple(self._named(step, o, relocations) for o in step.operands)
        )

    def _named(self, step: Step, operand: str, relocations: Relocations) -> str:
        if not operand.endswith("(%rip)"):
            return operand
        stated = int(operand.removesuffix("(%rip)") or "0", 0)
        address = step.end + stated
        if relocations and not stated:
            # The displacement is the one field whose bits change this operand and nothing else.
            field = next(iter(relocations))
            code = bytearray(self.layout.read(step.address, step.size))
            code[field : field + 4] = b"\x78\x56\x34\x12"
            if "0x12345678(%rip)" in operands_of(disassemble("x86_64", bytes(code))) and (
                relocation := self.take(relocations, [_PC32], field)
            ):
                address = self.named_by(relocation, bias=step.size - field)
        return operand if relocations else f"{self.table(address)}(%rip)"


def _is_jump(name: str) -> bool:
    return name.startswith(("j", "call"))


def _is_plain(code: bytes, name: str) -> bool:
    prefixes = _PREFIXES.match(code)
    plain = _PLAIN.fullmatch(prefixes[0] if prefixes else b"")
    if not plain:
        return False
    opcode, second = (*code[plain.end() :], 0, 0)[:2]
    if opcode in (_EVEX, _SHORT_VEX, _LONG_VEX):
        return not plain[0] and _is_plain_vex(code, name)
    if (opcode, second >> 3 & 7) in _UNDOCUMENTED:
        return False
    if _is_jump(name) or name.startswith("ret"):
        return not plain[0]
    if plain[1] in (b"\xf2", b"\xf3"):
        is_load = code[plain.end() :].startswith(b"\x0f\x7e") and plain[1] == b"\xf3"
        return is_load or name.startswith(_WITH_REPEAT_PREFIX)
    return True


def _is_plain_vex(code: bytes, name: str) -> bool:
    """A processor may fault on a field that the instruction has no use for, unless it is idle."""
    if code[0] == _EVEX:
        return False
    is_long = code[0] == _LONG_VEX
    fields = code[1 + is_long]
    has_w, source, is_wide = is_long and fields >> 7, ~fields >> 3 & 15, fields >> 2 & 1
    if (has_w and name != "vmovq") or (is_wide and name in ("vmovd", "vmovq")):
        return False
    return not (source and name.startswith(_WITH_ONE_SOURCE))
