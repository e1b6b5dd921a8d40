"""The meaning of AArch64's loads and stores, on a little-endian core."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from curvesmith.verify.readers.aarch64.operands import (
    SP,
    ZERO,
    Immediate,
    ListedLane,
    Memory,
    Operand,
    PageOffset,
    Place,
    Register,
    Scalar,
    Vectors,
)
from curvesmith.verify.readers.aarch64.scalar import second_operand
from curvesmith.verify.readers.aarch64.state import Cpu, Decoder, Effect
from curvesmith.verify.readers.assembly.hosted import Constant
from curvesmith.verify.readers.assembly.lanes import repeated
from curvesmith.verify.symbolic.terms import Term, add, resize

_LITERAL_ALIGNMENT = 4
_FARTHEST = 2**16


def _transfer(
    loads: bool,
    registers: Sequence[Place],
    bits: int,
    operands: Sequence[Operand],
    fill: Callable[[Term, int], Term] = resize,
) -> Effect | None:
    """This many bits for each register, one after another in memory."""
    match operands:
        case [Memory(base, (), False), Immediate() | Register() as step]:
            parts: Sequence[Operand] = (step,)
            before, write_back = False, True
        case [Memory(base, offset, write_back)]:
            parts, before = offset or (Immediate(0),), True
        case _:
            return None
    distance, size = second_operand(64, parts), bits // 8
    general = {r.number for r in registers if isinstance(r, Register)}
    is_unpredictable = (write_back and base.number in general) or (
        loads and len(set(registers)) < len(registers)
    )
    is_far = isinstance(parts[0], Immediate) and abs(parts[0].value) >= _FARTHEST
    # After the base, the number of the zero register means that the size of the access is added.
    if not distance or is_unpredictable or is_far or SP in general or Register(ZERO, 64) in parts:
        return None
    # The instruction has no room for the low bits of a page offset.
    alignment = size if isinstance(parts[0], PageOffset) else 1

    def effect(cpu: Cpu) -> None:
        if base.number == SP:
            cpu.require_aligned_stack("at an access")
        moved = add(cpu.read(base), distance(cpu))
        first = cpu.resolve(moved if before else cpu.read(base), alignment)
        places = [(register, first + size * i) for i, register in enumerate(registers)]
        # The stack pointer moves with the instruction: after a load, and before a store.
        for register, address in places if loads else ():
            cpu.write(register, fill(address.load(size), register.bits))
        if write_back:
            cpu.write(base, moved)
        for register, address in () if loads else places:
            address.store(resize(cpu.read(register), bits))

    return effect


def _single(loads: bool, operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [Register() | Scalar() as t, Constant() as place] if loads and t != Register(SP, 64):
            return partial(_load_literal, t, place)
        case [Register() | Scalar() as t, *rest]:
            return _transfer(loads, [t], t.bits, rest)
    return None


def _load_literal(target: Place, place: Constant, cpu: Cpu) -> None:
    cpu.write(target, cpu.resolve(place.pointer(cpu), _LITERAL_ALIGNMENT).load(target.bits // 8))


def _narrow(loads: bool, bits: int, operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [Register(_, 32) as t, *rest]:
            return _transfer(loads, [t], bits, rest)
    return None


def _pair(loads: bool, operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [Register() | Scalar() as t, Register() | Scalar() as u, *rest]:
            if type(t) is type(u) and t.bits == u.bits:
                return _transfer(loads, [t, u], t.bits, rest)
    return None


def _listed(loads: bool, operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [Vectors(members), *rest]:
            return _transfer(loads, members, members[0].bits, rest)
        case [ListedLane(lane), *rest]:
            return _transfer(loads, [lane], lane.bits, rest)
    return None


def _replicate(operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [Vectors([t]), *rest]:
            return _transfer(True, [t], t.lane, rest, repeated)
    return None


INSTRUCTIONS: Mapping[str, Decoder] = {
    "ld1r": _replicate,
    **{
        f"{verb}{form}": decoder
        for verb, loads in (("ld", True), ("st", False))
        for form, decoder in {
            "r": partial(_single, loads),
            "ur": partial(_single, loads),
            "rb": partial(_narrow, loads, 8),
            "rh": partial(_narrow, loads, 16),
            "p": partial(_pair, loads),
            "1": partial(_listed, loads),
        }.items()
    },
}
