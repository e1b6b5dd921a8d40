"""The meaning of AArch64's instructions on general registers.

The meanings are trusted, so the tests compare each with an emulator on random states.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from curvesmith.verify.readers.aarch64.operands import (
    ZERO,
    Condition,
    Immediate,
    Modifier,
    Operand,
    PageOffset,
    Register,
)
from curvesmith.verify.readers.aarch64.state import Cpu, Decoder, Effect, assign
from curvesmith.verify.readers.arm.instructions import CONDITIONS
from curvesmith.verify.readers.assembly.hosted import Constant
from curvesmith.verify.readers.assembly.lanes import (
    Binary,
    Shift,
    and_not,
    carrying_sum,
    inserted,
    reversed_lanes,
    rotate_right,
    shift_signed,
)
from curvesmith.verify.symbolic.terms import (
    FALSE,
    Term,
    add,
    and_,
    bit,
    choose,
    concat,
    const,
    extract,
    invert,
    is_zero,
    or_,
    resize,
    shift_by,
    shift_left,
    shift_right,
    sub,
    xor,
)

_PAGE_BITS = 12
_SHIFTS: Mapping[str, Shift] = {
    "lsl": shift_left,
    "lsr": shift_right,
    "asr": shift_signed,
    "ror": rotate_right,
}
_EXTENDED = {"b": 8, "h": 16, "w": 32}

# It gives the result, then the flags C and V.
_Operation = Callable[[Cpu, Term, Term], tuple[Term, Term, Term]]


def holds(condition: str, cpu: Cpu) -> Term:
    test, outcome = CONDITIONS[condition]
    return test(cpu.flag) if outcome else invert(test(cpu.flag))


def second_operand(bits: int, operands: Sequence[Operand]) -> Callable[[Cpu], Term] | None:
    match operands:
        case [Immediate(value)] if -(2 ** (bits - 1)) < value < 2**bits:
            return lambda cpu: const(value, bits)
        case [Immediate(value), Modifier("lsl", 12)] if 0 <= value < 4096:
            return lambda cpu: const(value << 12, bits)
        case [PageOffset(place)] if bits == 64:
            return lambda cpu: resize(resize(place.pointer(cpu), _PAGE_BITS), 64)
        case [Register() as m] if m.bits == bits:
            return lambda cpu: cpu.read(m)
        case [Register() as m, Modifier(name, count)] if name in _SHIFTS and m.bits == bits > count:
            return lambda cpu: _SHIFTS[name](cpu.read(m), count)
        case [Register(_, 32) as m, Modifier(name, count)] if "xt" in name and count <= 4:
            return lambda cpu: shift_left(_extended(name, bits, cpu.read(m)), count)
    return None


def _extended(name: str, bits: int, a: Term) -> Term:
    return resize(resize(a, _EXTENDED[name[-1]]), bits, signed=name[0] == "s")


def _logic(operation: Binary) -> _Operation:
    return lambda cpu, a, b: (operation(a, b), FALSE, FALSE)


def _sum(subtracts: bool, chained: bool = False) -> _Operation:
    def operation(cpu: Cpu, a: Term, b: Term) -> tuple[Term, Term, Term]:
        sense = const(subtracts, 1)  # after a subtraction the carry flag is clear for a borrow
        incoming = xor(cpu.flag("C"), sense) if chained else FALSE
        result, out, overflow = carrying_sum(subtracts, a, b, incoming)
        return result, xor(out, sense), overflow

    return operation


def _compute(operation: _Operation, sets_flags: bool, operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [Register() as d, Register() as n, *rest] if d.bits == n.bits:
            second = second_operand(d.bits, rest)
        case _:
            return None
    if second is None:
        return None

    def effect(cpu: Cpu) -> None:
        result, carry, overflow = operation(cpu, cpu.read(n), second(cpu))
        if sets_flags:
            cpu.flags.update(N=partial(bit, result, d.bits - 1), Z=partial(is_zero, result))
            cpu.flags.update(C=lambda: carry, V=lambda: overflow)
        cpu.write(d, result)

    return effect


def _add(operation: _Operation, sets_flags: bool, operands: Sequence[Operand]) -> Effect | None:
    """GNU as takes some constants that no sum can hold, and encodes others in their place."""
    if any(isinstance(o, Immediate) and abs(o.value) >= 2**24 for o in operands):
        return None
    return _compute(operation, sets_flags, operands)


def _with_zero(position: int, decoder: Decoder, operands: Sequence[Operand]) -> Effect | None:
    """An alias that leaves out the zero register."""
    match operands:
        case [Register(_, bits), *_]:
            return decoder([*operands[:position], Register(ZERO, bits), *operands[position:]])
    return None


def _move(operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [Register() as d, Register() | Immediate() as source]:
            if value := second_operand(d.bits, [source]):
                return lambda cpu: cpu.write(d, value(cpu))
    return None


def _move_wide(
    meaning: Callable[[Term, int, Term], Term], operands: Sequence[Operand]
) -> Effect | None:
    match [*operands, Modifier("lsl", 0)] if len(operands) == 2 else operands:
        case [Register() as d, Immediate(value), Modifier("lsl", low)]:
            if 0 <= value < 2**16 and low in range(0, d.bits, 16):
                return assign(d, lambda old: meaning(old, low, const(value, 16)), d)
    return None


def _zero_around(old: Term, low: int, value: Term) -> Term:
    return inserted(const(0, old.width), low, value)


def _address(cleared: int, operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [Register(_, 64) as d, Constant() as place]:
            kept = const(-1 << cleared, 64)
            return lambda cpu: cpu.write(d, and_(place.pointer(cpu), kept))
    return None


def _shift(shift: Shift, operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [Register() as d, Register() as n, Immediate(count)] if d.bits == n.bits > count >= 0:
            return assign(d, lambda a: shift(a, count), n)
        case [Register() as d, Register() as n, Register() as m] if d.bits == n.bits == m.bits:
            count_bits = d.bits.bit_length() - 1
            return assign(d, lambda a, b: shift_by(shift, a, resize(b, count_bits)), n, m)
    return None


def _unary(meaning: Callable[[Term], Term], operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [Register() as d, Register() as n] if d.bits == n.bits:
            return assign(d, meaning, n)
    return None


def _extend(name: str, operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [Register() as d, Register(_, 32) as n]:
            return assign(d, partial(_extended, name, d.bits), n)
    return None


def _field(
    meaning: Callable[[Term, Term, int, int], Term], operands: Sequence[Operand]
) -> Effect | None:
    match operands:
        case [Register() as d, Register() as n, Immediate(low), Immediate(width)]:
            if 0 <= low < low + width <= d.bits == n.bits:
                return assign(d, lambda old, a: meaning(old, a, low, width), d, n)
    return None


def _extract_from_pair(operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [Register() as d, Register() as n, Register() as m, Immediate(low)]:
            if 0 <= low < d.bits == n.bits == m.bits:
                return assign(d, lambda *pair: extract(concat(pair), low, d.bits), m, n)
    return None


def _select(otherwise: Callable[[Term], Term], operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [Register() as d, Register() as n, Register() as m, Condition(name)]:
            if d.bits == n.bits == m.bits:
                return lambda cpu: cpu.write(
                    d, choose(holds(name, cpu), cpu.read(n), otherwise(cpu.read(m)))
                )
    return None


def _set(signed: bool, operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [Register() as d, Condition(name)]:
            return lambda cpu: cpu.write(d, resize(holds(name, cpu), d.bits, signed))
    return None


_COMPUTING: Mapping[str, Decoder] = {
    "orr": partial(_compute, _logic(or_), False),
    "orn": partial(_compute, _logic(lambda a, b: or_(a, invert(b))), False),
    "eor": partial(_compute, _logic(xor), False),
    "eon": partial(_compute, _logic(lambda a, b: xor(a, invert(b))), False),
    **{
        name + suffix: partial(decoder, operation, suffix == "s")
        for name, decoder, operation in (
            ("and", _compute, _logic(and_)),
            ("bic", _compute, _logic(and_not)),
            ("add", _add, _sum(False)),
            ("sub", _add, _sum(True)),
            ("adc", _add, _sum(False, chained=True)),
            ("sbc", _add, _sum(True, chained=True)),
        )
        for suffix in ("", "s")
    },
}
INSTRUCTIONS: Mapping[str, Decoder] = {
    **_COMPUTING,
    "cmp": partial(_with_zero, 0, _COMPUTING["subs"]),
    "cmn": partial(_with_zero, 0, _COMPUTING["adds"]),
    "tst": partial(_with_zero, 0, _COMPUTING["ands"]),
    "neg": partial(_with_zero, 1, _COMPUTING["sub"]),
    "negs": partial(_with_zero, 1, _COMPUTING["subs"]),
    "mvn": partial(_with_zero, 1, _COMPUTING["orn"]),
    "mov": _move,
    "movz": partial(_move_wide, _zero_around),
    "movn": partial(_move_wide, lambda *field: invert(_zero_around(*field))),
    "movk": partial(_move_wide, inserted),
    "adr": partial(_address, 0),
    "adrp": partial(_address, _PAGE_BITS),
    **{name: partial(_shift, shift) for name, shift in _SHIFTS.items()},
    **{name: partial(_extend, name) for name in ("uxtb", "uxth", "sxtb", "sxth", "sxtw")},
    "rev": partial(_unary, partial(reversed_lanes, 8)),
    "rbit": partial(_unary, partial(reversed_lanes, 1)),
    "ubfx": partial(_field, lambda old, a, low, n: resize(extract(a, low, n), a.width)),
    "sbfx": partial(_field, lambda old, a, low, n: resize(extract(a, low, n), a.width, True)),
    "bfxil": partial(_field, lambda old, a, low, n: inserted(old, 0, extract(a, low, n))),
    "bfi": partial(_field, lambda old, a, low, n: inserted(old, low, resize(a, n))),
    "ubfiz": partial(_field, lambda old, a, low, n: _zero_around(old, low, resize(a, n))),
    "extr": _extract_from_pair,
    "csel": partial(_select, lambda a: a),
    "csinc": partial(_select, lambda a: add(a, const(1, a.width))),
    "csinv": partial(_select, invert),
    "csneg": partial(_select, lambda a: sub(const(0, a.width), a)),
    "cset": partial(_set, False),
    "csetm": partial(_set, True),
}
