"""The size and timing of AVR instructions, on cores with a 16-bit program counter."""

from dataclasses import dataclass

RETURN_ADDRESS_BYTES = 2
MAX_DISPLACEMENT = 63  # of ldd and std, and the largest constant of adiw and sbiw
BRANCH_REACH = 128  # bytes back from the next instruction; forward it is one word less
RJMP_REACH = 4096


@dataclass(frozen=True)
class Record:
    cycles: int  # a branch that is taken needs one more
    size: int = 2
    writes: int = 0  # how many registers it writes, counting up from its first operand


def _each(mnemonics: str, record: Record) -> dict[str, Record]:
    return dict.fromkeys(mnemonics.split(), record)


INSTRUCTIONS = {
    **_each(
        "add adc and andi clr dec eor in ldi mov neg or ori sbc sbci sub subi", Record(1, writes=1)
    ),
    **_each("lsl lsr rol ror swap", Record(1, writes=1)),
    **_each("brcc breq brne cli cp out sbrc sbrs", Record(1)),
    "movw": Record(1, writes=2),
    **_each("adiw sbiw", Record(2, writes=2)),
    **_each("ld ldd pop", Record(2, writes=1)),
    **_each("mul push rjmp st std", Record(2)),
    "lpm": Record(3, writes=1),
    "jmp": Record(3, size=4),
    "call": Record(4, size=4),
    "ret": Record(4),
}
