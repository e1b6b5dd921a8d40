"""The meaning of x86-64's instructions on general registers.

The meanings are trusted, so the tests compare each with the CPU on random states.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from curvesmith.verify.readers.assembly.lanes import (
    Binary,
    Shift,
    carrying_sum,
    reversed_lanes,
    rotate_right,
    shift_signed,
)
from curvesmith.verify.readers.x86_64.operands import RCX, Immediate, Memory, Operand, Register
from curvesmith.verify.readers.x86_64.state import FLAGS, Cpu, Decoder, Effect
from curvesmith.verify.symbolic.terms import (
    FALSE,
    Term,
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
    xor,
)

SUFFIXES = {"b": 8, "w": 16, "l": 32, "q": 64}

_Test = Callable[[Callable[[str], Term]], Term]
_HOLDS: Mapping[tuple[str, str], _Test] = {
    ("e z", "ne nz"): lambda flag: flag("Z"),
    ("b c nae", "ae nc nb"): lambda flag: flag("C"),
    ("s", "ns"): lambda flag: flag("S"),
    ("o", "no"): lambda flag: flag("O"),
    ("be na", "a nbe"): lambda flag: or_(flag("C"), flag("Z")),
    ("l nge", "ge nl"): lambda flag: xor(flag("S"), flag("O")),
    ("le ng", "g nle"): lambda flag: or_(flag("Z"), xor(flag("S"), flag("O"))),
}


def _holds(test: _Test, negated: int, cpu: Cpu) -> Term:
    return xor(test(cpu.flag), const(negated, 1))


CONDITIONS = {
    name: partial(_holds, test, negated)
    for pair, test in _HOLDS.items()
    for negated, names in enumerate(pair)
    for name in names.split()
}

# It is given the target's and the source's values, sets the flags, and gives the result.
_Operation = Callable[[Cpu, Term, Term], Term]


def _flagged(cpu: Cpu, result: Term, carry: Term, overflow: Term) -> Term:
    sign = partial(bit, result, result.width - 1)
    cpu.flags.update(C=lambda: carry, O=lambda: overflow, S=sign, Z=partial(is_zero, result))
    return result


def _logic(operation: Binary, cpu: Cpu, a: Term, b: Term) -> Term:
    return _flagged(cpu, operation(a, b), FALSE, FALSE)


def _sum(subtracts: bool, chained: bool, cpu: Cpu, a: Term, b: Term) -> Term:
    return _flagged(cpu, *carrying_sum(subtracts, a, b, cpu.flag("C") if chained else FALSE))


def _count(subtracts: bool, cpu: Cpu, a: Term) -> Term:
    result, _, overflow = carrying_sum(subtracts, a, const(1, a.width), FALSE)
    return _flagged(cpu, result, cpu.flag("C"), overflow)


def _fits(bits: int, *operands: Operand) -> bool:
    """Whether one instruction on this many bits can have them all, the last as its target."""
    # An immediate has at most 32 bits, and is extended by its sign.
    spans = [range(-(2**31), 2**31), range(2**64 - 2**31, 2**64)]
    spans = spans if bits == 64 else [range(-(2 ** (bits - 1)), 2**bits)]
    *sources, target = operands
    places = [
        o for o in sources if not (isinstance(o, Immediate) and any(o.value in s for s in spans))
    ]
    in_memory = [o for o in (*places, target) if not (isinstance(o, Register) and o.bits == bits)]
    return len(in_memory) <= 1 and all(isinstance(o, Memory) for o in in_memory)


def _binary(
    operation: _Operation, writes: bool, bits: int, operands: Sequence[Operand]
) -> Effect | None:
    if len(operands) != 2 or not _fits(bits, *operands):
        return None
    source, target = operands

    def effect(cpu: Cpu) -> None:
        a = cpu.read(target, bits)
        result = operation(cpu, a, a if source == target else cpu.read(source, bits))
        if writes:
            cpu.write(target, result)

    return effect


def _unary(
    operation: Callable[[Cpu, Term], Term], bits: int, operands: Sequence[Operand]
) -> Effect | None:
    if len(operands) != 1 or not _fits(bits, *operands):
        return None
    return lambda cpu: cpu.write(operands[0], operation(cpu, cpu.read(operands[0], bits)))


def _move(bits: int, operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [Immediate(value), Register(_, 64)] if bits == 64 and -(2**63) <= value < 2**64:
            pass
        case [source, target] if _fits(bits, source, target):
            pass
        case _:
            return None
    return lambda cpu: cpu.write(operands[1], cpu.read(operands[0], bits))


def _move_absolute(bits: int, operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [Immediate(), Register(_, 64)]:
            return _move(bits, operands)
    return None


def _extend(signed: bool, narrow: int, wide: int, operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [source, Register() as target] if _fits(narrow, source) and target.bits == wide:
            return lambda cpu: cpu.write(target, resize(cpu.read(source, narrow), wide, signed))
    return None


def _address(bits: int, operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [Memory() as place, Register() as target] if target.bits == bits >= 32:
            return lambda cpu: cpu.write(target, resize(cpu.pointer(place), bits))
    return None


def _swap_bytes(bits: int, operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [Register(_, 32 | 64)]:
            return _unary(lambda cpu, a: reversed_lanes(8, a), bits, operands)
    return None


def _shift(shift: Shift, rotates: bool, bits: int, operands: Sequence[Operand]) -> Effect | None:
    count_bits = 6 if bits == 64 else 5
    match [Immediate(1), *operands] if len(operands) == 1 else operands:
        case [Immediate(value) as by, target] if 0 <= value < bits and _fits(bits, target):
            source: Operand = by
        case [Register(n, 8) as in_register, target] if n == RCX and _fits(bits, target):
            source = in_register
        case _:
            return None

    def effect(cpu: Cpu) -> None:
        a, count = cpu.read(target, bits), cpu.read(source, count_bits)
        result = shift_by(shift, a, count)
        if count.known is None or count.known >= bits or (rotates and count.known):
            cpu.forget(FLAGS)
        elif count.known:
            last_out = bit(a, bits - count.known if shift is shift_left else count.known - 1)
            _flagged(cpu, result, last_out, FALSE)
            cpu.forget("O")
        cpu.write(target, result)

    return effect


def _shift_pair(left: bool, bits: int, operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [Immediate(count), Register() as source, target] if 0 < count < bits >= 32:

            def operation(cpu: Cpu, a: Term, b: Term) -> Term:
                cpu.forget(FLAGS)
                pair, low = ([b, a], bits - count) if left else ([a, b], count)
                return extract(concat(pair), low, bits)

            return _binary(operation, True, bits, [source, target])
    return None


def _push(bits: int, operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [Register(n, 64)] if bits == 64:
            return lambda cpu: cpu.push(cpu.r[n])
    return None


def _pop(bits: int, operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [Register(_, 64) as target] if bits == 64:
            return lambda cpu: cpu.write(target, cpu.pop())
    return None


def _move_if(condition: str, bits: int, operands: Sequence[Operand]) -> Effect | None:
    """It reads the source and writes the target whether or not the condition holds."""
    match operands:
        case [Register() | Memory(), Register(_, 32 | 64)]:
            holds = CONDITIONS[condition]
            return _binary(lambda cpu, a, b: choose(holds(cpu), b, a), True, bits, operands)
    return None


def _set_if(condition: str, operands: Sequence[Operand]) -> Effect | None:
    if len(operands) != 1 or not _fits(8, *operands):
        return None
    return lambda cpu: cpu.write(operands[0], resize(CONDITIONS[condition](cpu), 8))


def _nothing(operands: Sequence[Operand]) -> Effect | None:
    return None if operands else lambda cpu: None


# These take their size from a suffix, or else from their target register.
SIZED: Mapping[str, Callable[[int, Sequence[Operand]], Effect | None]] = {
    "mov": _move,
    "movabs": _move_absolute,
    "lea": _address,
    "push": _push,
    "pop": _pop,
    "and": partial(_binary, partial(_logic, and_), True),
    "or": partial(_binary, partial(_logic, or_), True),
    "xor": partial(_binary, partial(_logic, xor), True),
    "test": partial(_binary, partial(_logic, and_), False),
    "add": partial(_binary, partial(_sum, False, False), True),
    "adc": partial(_binary, partial(_sum, False, True), True),
    "sub": partial(_binary, partial(_sum, True, False), True),
    "sbb": partial(_binary, partial(_sum, True, True), True),
    "cmp": partial(_binary, partial(_sum, True, False), False),
    "inc": partial(_unary, partial(_count, False)),
    "dec": partial(_unary, partial(_count, True)),
    "neg": partial(_unary, lambda cpu, a: _sum(True, False, cpu, const(0, a.width), a)),
    "not": partial(_unary, lambda cpu, a: invert(a)),
    "bswap": _swap_bytes,
    "shl": partial(_shift, shift_left, False),
    "sal": partial(_shift, shift_left, False),
    "shr": partial(_shift, shift_right, False),
    "sar": partial(_shift, shift_signed, False),
    "ror": partial(_shift, rotate_right, True),
    "rol": partial(_shift, lambda a, count: rotate_right(a, -count), True),
    "shld": partial(_shift_pair, True),
    "shrd": partial(_shift_pair, False),
    **{f"cmov{condition}": partial(_move_if, condition) for condition in CONDITIONS},
}
UNSIZED: Mapping[str, Decoder] = {
    "nop": _nothing,
    "endbr64": _nothing,
    "movslq": partial(_extend, True, 32, 64),
    **{
        f"mov{kind}{narrow}{wide}": partial(_extend, kind == "s", SUFFIXES[narrow], SUFFIXES[wide])
        for kind in "zs"
        for narrow in "bw"
        for wide in "lq"
    },
    **{f"set{condition}": partial(_set_if, condition) for condition in CONDITIONS},
}


def decode(name: str, operands: Sequence[Operand]) -> Effect | None:
    if name in UNSIZED:
        return UNSIZED[name](operands)
    if name in SIZED:
        # Without a suffix, a shift of memory by %cl has no size: the assemblers would guess one.
        is_count = name in ("shl", "sal", "shr", "sar", "ror", "rol")
        sizes = [o.bits for o in operands[-1 if is_count else 0 :] if isinstance(o, Register)]
        return SIZED[name](sizes[-1], operands) if sizes else None
    if name[:-1] in SIZED and name[-1] in SUFFIXES:
        return SIZED[name[:-1]](SUFFIXES[name[-1]], operands)
    return None
