"""The opcodes that a target adds: which of them the allocator can serve, and their steps."""

from collections.abc import Sequence

from curvesmith.generator.backends.arm.core import registers_of
from curvesmith.generator.backends.load_store.emitter import Emitter
from curvesmith.generator.backends.load_store.steps import Step
from curvesmith.generator.extensions import macros
from curvesmith.generator.extensions.recognise import Match
from curvesmith.isa.arm import LR, SP, register_name
from curvesmith.isa.opcodes import Opcode


def is_usable(isa: str, match: Match) -> bool:
    """Every core has shifts of its own."""
    if match.primitive.is_shift:
        return False
    pool = set(registers_of(isa))
    return all(
        _can_be_distinct([pool.intersection(match.registers(name)) for name in names])
        for names in _names(match)
    )


def emit(code: Emitter, match: Match, operands: Sequence[int]) -> list[int]:
    """Gives the virtual registers of the primitive's results."""
    written, read = _names(match)
    given = dict(zip(match.inputs, operands, strict=True))
    made = {name: code.fresh() for name in written}
    names = [*written, *read]
    code.steps.append(
        Step(
            macros.mnemonic(match.opcode),
            tuple(made.values()),
            tuple(given[name] if name in given else code.constant(0) for name in read),
            tied=len({*written} & {*read}),
            places=tuple(frozenset(match.registers(name)) for name in names),
            spelled=tuple(names.index(operand.letter) for operand in match.opcode.operands),
        )
    )
    return [made[name] for name in match.outputs]


def definitions(isa: str, opcodes: Sequence[Opcode]) -> list[str]:
    registers = {register_name(register): register for register in (*range(SP), LR)}
    return macros.definitions(opcodes, ".inst" if isa == "arm" else ".inst.w", "@", registers)


def _names(match: Match) -> tuple[list[str], list[str]]:
    """Those written and those read, with the ones that are both first in each."""
    both = [name for name in match.written if name in match.inputs]
    letters = [operand.letter for operand in match.opcode.operands]
    idle = [letter for letter in letters if letter not in (*match.written, *match.inputs)]
    return (
        list(dict.fromkeys([*both, *match.written])),
        list(dict.fromkeys([*both, *match.inputs, *idle])),
    )


def _can_be_distinct(places: list[set[int]]) -> bool:
    """Whether each is left a register, whichever ones those with fewer choices take."""
    places = sorted(places, key=len)
    return all(
        sum(not place.isdisjoint(other) for other in places[:i]) < len(place)
        for i, place in enumerate(places)
    )
