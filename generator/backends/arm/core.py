"""An ARM core, as the shared passes see it."""

from curvesmith.generator.backends.load_store.core import Core, Mnemonics
from curvesmith.isa import arm
from curvesmith.isa.arm import IP, LOW_REGISTERS, LR, SAVED_REGISTERS, SP

_NAMES = Mnemonics("mov", "ldr", "str", "bl", "lsl", "lsr", "eor", "and", "orr")
_HIGH_REGISTERS = (IP, LR, 8, 9, 10, 11)


def registers_of(isa: str, *, early_link: bool = False) -> tuple[int, ...]:
    """Those that hold values, with the ones first that need no saving.

    lr is saved whenever another register is, but few 16-bit instructions can name it.
    """
    if isa == "thumb1":
        return tuple(LOW_REGISTERS)
    return (0, 1, 2, 3, IP, *((LR, *SAVED_REGISTERS) if early_link else (*SAVED_REGISTERS, LR)))


def core_of(isa: str, *, early_link: bool = False) -> Core:
    return Core(
        _NAMES,
        registers_of(isa, early_link=early_link),
        arm.ARGUMENT_REGISTERS,
        SP,
        offsets=arm.offsets(isa, from_stack=False),
        stack_offsets=arm.offsets(isa, from_stack=True),
        homes=_HIGH_REGISTERS if isa == "thumb1" else (),
        commutative=arm.COMMUTATIVE,
        sets_carry=arm.SETS_CARRY,
        takes_carry=arm.TAKES_CARRY,
    )
