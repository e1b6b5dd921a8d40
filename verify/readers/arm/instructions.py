"""The meaning of ARM instructions, in unified syntax.

The meanings are trusted, so the tests compare each with an emulator on random states.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from curvesmith.verify.readers.arm.operands import Flexible, Memory
from curvesmith.verify.readers.arm.state import PC, SP, Cpu
from curvesmith.verify.symbolic.terms import (
    FALSE,
    PLACEMENT,
    Term,
    add,
    and_,
    bit,
    bits,
    choose,
    concat,
    const,
    extract,
    invert,
    is_zero,
    mul,
    or_,
    resize,
    shift_by,
    shift_left,
    shift_right,
    sub,
    top_bit,
    xor,
)
from curvesmith.verify.trouble import FaultError

LOGIC: Mapping[str, Callable[[Term, Term], Term]] = {
    "and": and_,
    "orr": or_,
    "eor": xor,
    "bic": lambda a, b: and_(a, invert(b)),
    "orn": lambda a, b: or_(a, invert(b)),
    "mov": lambda a, b: b,
    "mvn": lambda a, b: invert(b),
}
# Whether it subtracts, takes the carry in, and exchanges its operands.
ARITHMETIC = {
    "add": (False, False, False),
    "adc": (False, True, False),
    "sub": (True, False, False),
    "sbc": (True, True, False),
    "rsb": (True, False, True),
}
COMPARISONS = {"cmp": "sub", "cmn": "add", "tst": "and", "teq": "eor"}


def _bytes(a: Term, order: Sequence[int]) -> Term:
    return concat(extract(a, 8 * i, 8) for i in order)


UNARY: Mapping[str, Callable[[Term], Term]] = {
    "uxtb": lambda a: resize(resize(a, 8), 32),
    "uxth": lambda a: resize(resize(a, 16), 32),
    "sxtb": lambda a: resize(resize(a, 8), 32, signed=True),
    "sxth": lambda a: resize(resize(a, 16), 32, signed=True),
    "rev": lambda a: _bytes(a, (3, 2, 1, 0)),
    "rev16": lambda a: _bytes(a, (1, 0, 3, 2)),
    "rbit": lambda a: concat(bits(a)[::-1]),
    "clz": lambda a: choose(is_zero(a), const(32, 32), xor(top_bit(a), const(31, 32))),
}

_Flag = Callable[[str], Term]
_HOLDS: Mapping[tuple[str, str], Callable[[_Flag], Term]] = {
    ("eq", "ne"): lambda flag: flag("Z"),
    ("cs", "cc"): lambda flag: flag("C"),
    ("hs", "lo"): lambda flag: flag("C"),
    ("mi", "pl"): lambda flag: flag("N"),
    ("vs", "vc"): lambda flag: flag("V"),
    ("hi", "ls"): lambda flag: and_(flag("C"), invert(flag("Z"))),
    ("lt", "ge"): lambda flag: xor(flag("N"), flag("V")),
    ("le", "gt"): lambda flag: or_(flag("Z"), xor(flag("N"), flag("V"))),
}
# Each condition's test, and the outcome on which it holds.
CONDITIONS = {name: (test, not i) for pair, test in _HOLDS.items() for i, name in enumerate(pair)}


def _rotate(a: Term, count: int) -> Term:
    count %= a.width
    return concat([extract(a, count, a.width - count), extract(a, 0, count)]) if count else a


def _shifted(cpu: Cpu, operand: Flexible) -> tuple[Term, Callable[[], Term] | None]:
    """The value, and the shifter's carry. That is None where it depends on the encoding."""
    if operand.constant is not None:
        is_unrotated = operand.constant in range(256)
        return const(operand.constant, 32), cpu.flags["C"] if is_unrotated else None
    value, carry, kind = cpu.r[operand.register], cpu.flags["C"], operand.shift
    if kind == "rrx":
        return concat([extract(value, 1, 31), carry()]), partial(bit, value, 0)
    by_register = operand.amount_register is not None
    count = (
        resize(cpu.r[operand.amount_register or 0], 8) if by_register else const(operand.amount, 8)
    )
    if count.known == 0:
        return value, carry
    if kind == "ror":
        result = shift_by(_rotate, value, resize(count, 5))
        return result, lambda: choose(is_zero(count), carry(), bit(result, 31))
    shift = shift_left if kind == "lsl" else partial(shift_right, signed=kind == "asr")

    def last_out() -> Term:
        # With one more bit on the side that the others leave by, the carry is what lands in it.
        wide = concat([value, carry()] if kind == "lsl" else [carry(), value])
        return bit(shift_by(shift, wide, count), 32 if kind == "lsl" else 0)

    return shift_by(shift, value, count), last_out


def _set_sign_and_zero(cpu: Cpu, result: Term) -> None:
    cpu.flags.update(N=partial(bit, result, 31), Z=partial(is_zero, result))


def logic(name: str, sets_flags: bool, cpu: Cpu, d: int | None, n: int, operand: Flexible) -> None:
    value, carry = _shifted(cpu, operand)
    result = LOGIC[name](cpu.r[n], value)
    if sets_flags:
        _set_sign_and_zero(cpu, result)
        cpu.flags.update(C=carry) if carry else cpu.forget("C")
    if d is not None:
        cpu.write(d, result)


def arithmetic(
    name: str, sets_flags: bool, cpu: Cpu, d: int | None, n: int, operand: Flexible
) -> None:
    subtracts, chained, exchanged = ARITHMETIC[name]
    a, b = cpu.r[n], _shifted(cpu, operand)[0]
    a, b = (b, a) if exchanged else (a, b)
    step = sub if subtracts else add
    # After a subtraction the carry flag is clear for a borrow.
    borrow_sense: Callable[[Term], Term] = invert if subtracts else lambda carry: carry
    incoming = borrow_sense(cpu.flag("C")) if chained else FALSE

    def total(width: int) -> Term:
        if a is b and not subtracts:  # a shift: written so, it stays linear
            return resize(concat([incoming, a]), width)
        pair = const(0, width) if a is b else step(resize(a, width), resize(b, width))
        return step(pair, resize(incoming, width))

    # The proof over the integers must see a sum and its carry as two parts of one number.
    is_whole = sets_flags and not (a.depends | b.depends) & PLACEMENT
    result = extract(total(33), 0, 32) if is_whole else total(32)
    if sets_flags:
        _set_sign_and_zero(cpu, result)
        cpu.flags.update(
            C=lambda: borrow_sense(bit(total(33), 32)),
            V=lambda: xor(bit(xor(xor(a, b), result), 31), bit(total(33), 32)),
        )
    if d is not None:
        cpu.write(d, result)


def multiply(sets_flags: bool, cpu: Cpu, d: int, n: int, m: int, addend: int | None = None) -> None:
    result = mul(cpu.r[n], cpu.r[m])
    if addend is not None:
        result = add(result, cpu.r[addend])
    if sets_flags:
        _set_sign_and_zero(cpu, result)
    cpu.write(d, result)


def multiply_subtract(cpu: Cpu, d: int, n: int, m: int, minuend: int) -> None:
    cpu.write(d, sub(cpu.r[minuend], mul(cpu.r[n], cpu.r[m])))


def multiply_long(name: str, cpu: Cpu, low: int, high: int, n: int, m: int) -> None:
    if low == high:
        raise FaultError("the result is undefined when both halves go to one register")
    result = mul(resize(cpu.r[n], 64), resize(cpu.r[m], 64))
    if name == "umlal":
        result = add(result, concat([cpu.r[low], cpu.r[high]]))
    elif name == "umaal":
        result = add(add(result, resize(cpu.r[low], 64)), resize(cpu.r[high], 64))
    cpu.write(low, extract(result, 0, 32))
    cpu.write(high, extract(result, 32, 32))


def extract_field(signed: bool, cpu: Cpu, d: int, n: int, low: int, width: int) -> None:
    cpu.write(d, resize(extract(cpu.r[n], low, width), 32, signed))


def insert_field(cpu: Cpu, d: int, value: Term, low: int, width: int) -> None:
    old = bits(cpu.r[d])
    cpu.write(d, concat([*old[:low], resize(value, width), *old[low + width :]]))


def transfer(loads: bool, size: int, cpu: Cpu, registers: Sequence[int], place: Memory) -> None:
    """One register, or a pair of words."""
    base = cpu.r[place.base]
    moved = add(base, _shifted(cpu, place.offset)[0])
    _move(
        loads,
        size,
        cpu,
        registers,
        moved if place.before else base,
        place.base,
        moved if place.write_back else None,
    )


def transfer_many(
    loads: bool, downward: bool, cpu: Cpu, base: int, write_back: bool, registers: Sequence[int]
) -> None:
    moved = add(cpu.r[base], const(4 * len(registers) * (-1 if downward else 1), 32))
    first = moved if downward else cpu.r[base]
    _move(loads, 4, cpu, registers, first, base, moved if write_back else None)


def _move(
    loads: bool,
    size: int,
    cpu: Cpu,
    registers: Sequence[int],
    pointer: Term,
    base: int,
    moved: Term | None,
) -> None:
    if (moved and base in registers) or (PC in registers and not loads) or SP in registers:
        raise FaultError("the result is undefined for these registers")
    address = cpu.resolve(pointer, size)  # not every core takes an unaligned access
    # The stack pointer moves with the instruction, so a push may write where it is about to point.
    values = [
        (address + size * i).load(size) if loads else cpu.r[n] for i, n in enumerate(registers)
    ]
    if moved:
        cpu.write(base, moved)
    for i, (register, value) in enumerate(zip(registers, values, strict=True)):
        if loads:
            cpu.write(register, resize(value, 32))
        else:
            (address + size * i).store(resize(value, 8 * size))
