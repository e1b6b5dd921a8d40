"""The meaning of SSE and PCLMULQDQ instructions, in their legacy encodings.

The meanings are trusted, so the tests compare each with the CPU on random states.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce

from curvesmith.verify.readers.assembly.lanes import (
    Binary,
    Shift,
    and_not,
    equal_mask,
    inserted,
    interleaved,
    lane,
    lanewise,
    repeated,
    shift_signed,
)
from curvesmith.verify.readers.x86_64.operands import Immediate, Memory, Operand, Register, Vector
from curvesmith.verify.readers.x86_64.state import Cpu, Decoder, Effect
from curvesmith.verify.symbolic.terms import (
    FALSE,
    Term,
    add,
    and_,
    bit,
    carryless_mul,
    choose,
    concat,
    const,
    is_zero,
    lookup,
    or_,
    pieces,
    resize,
    shift_left,
    shift_right,
    sub,
    xor,
)

_ALIGNED = 16  # or the CPU faults; among the accesses of 16 bytes, only the `u` moves are exempt
_LANES = {"b": 8, "w": 16, "d": 32, "q": 64}


def _binary(operation: Binary, operands: Sequence[Operand]) -> Effect | None:
    """The operation is given the target's value, then the source's."""
    match operands:
        case [Vector() | Memory() as source, Vector(n) as target]:
            return lambda cpu: cpu.write(
                target, operation(cpu.v[n], cpu.read(source, 128, _ALIGNED))
            )
    return None


def _controlled(
    operation: Callable[[int, Term, Term], Term], operands: Sequence[Operand]
) -> Effect | None:
    match operands:
        case [Immediate(control), *rest] if 0 <= control < 256:
            return _binary(partial(operation, control), rest)
    return None


def _shift(shift: Shift, width: int, unit: int, operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [Immediate(count), Vector(n) as target] if 0 <= count < 256:
            return lambda cpu: cpu.write(
                target, lanewise(lambda a: shift(a, unit * count), width, cpu.v[n])
            )
    return None


def _copy(source: Operand, target: Operand, bits: int, alignment: int = 1) -> Effect:
    return lambda cpu: cpu.write(target, cpu.read(source, bits, alignment), alignment)


def _move(alignment: int, operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [Vector() | Memory(), Vector()] | [Vector(), Memory()]:
            return _copy(operands[0], operands[1], 128, alignment)
    return None


def _move_low(bits: int, operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [Register(_, size), Vector()] | [Vector(), Register(_, size)] if size == bits:
            pass
        case [Vector(), Vector()] if bits == 64:
            pass
        case [Memory(), Vector()] | [Vector(), Memory()]:
            pass
        case _:
            return None
    return _copy(operands[0], operands[1], bits)


def _move_half(half: int, operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [Memory(), Vector()]:
            return _insert(64, [Immediate(half), *operands])
        case [Vector(), Memory()]:
            return _extract(64, [Immediate(half), *operands])
    return None


def _between_registers(operation: Binary, operands: Sequence[Operand]) -> Effect | None:
    return _binary(operation, operands) if all(isinstance(o, Vector) for o in operands) else None


def _widen(
    bits: int, meaning: Callable[[Term], Term], operands: Sequence[Operand]
) -> Effect | None:
    match operands:
        case [Vector() | Memory() as source, Vector() as target]:
            return lambda cpu: cpu.write(target, meaning(cpu.read(source, bits)))
    return None


def _zero_extend(narrow: int, wide: int) -> Decoder:
    each = partial(lanewise, lambda a: resize(a, wide), narrow)
    return partial(_widen, 128 * narrow // wide, each)


def _holds_lane(place: Operand, width: int) -> bool:
    return isinstance(place, Memory) or (
        isinstance(place, Register) and place.bits == max(32, width)
    )


def _insert(width: int, operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [Immediate(i), source, Vector(n) as target] if 0 <= width * i < 128:
            if _holds_lane(source, width):
                return lambda cpu: cpu.write(
                    target, inserted(cpu.v[n], width * i, cpu.read(source, width))
                )
    return None


def _extract(width: int, operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [Immediate(i), Vector(n), target] if 0 <= width * i < 128:
            if _holds_lane(target, width):
                bits = target.bits if isinstance(target, Register) else width
                return lambda cpu: cpu.write(target, resize(lane(cpu.v[n], width, i), bits))
    return None


def _signs(operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [Vector(n), Register(_, 32) as target]:
            signs = partial(lanewise, lambda byte: bit(byte, 7), 8)
            return lambda cpu: cpu.write(target, resize(signs(cpu.v[n]), 32))
    return None


def _test(operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [Vector() | Memory() as source, Vector(n)]:

            def effect(cpu: Cpu) -> None:
                a, b = cpu.v[n], cpu.read(source, 128, _ALIGNED)
                cpu.flags.update(Z=lambda: is_zero(and_(a, b)), C=lambda: is_zero(and_not(b, a)))
                cpu.flags.update(S=lambda: FALSE, O=lambda: FALSE)

            return effect
    return None


def _carryless(control: int, a: Term, b: Term) -> Term:
    return carryless_mul(lane(a, 64, control & 1), lane(b, 64, control >> 4 & 1))


def _shuffled(control: int, width: int, sources: Sequence[Term]) -> Term:
    """A lane from each source, picked by the next field of the control byte."""
    count = len(sources)
    return concat(lane(a, width, control // count**i % count) for i, a in enumerate(sources))


def shuffle_double_words(control: int, a: Term) -> Term:
    return _shuffled(control, 32, [a] * 4)


def _shuffle_half(half: int, control: int, a: Term, b: Term) -> Term:
    return inserted(b, 64 * half, _shuffled(control, 16, [lane(b, 64, half)] * 4))


def _shuffle_bytes(a: Term, b: Term) -> Term:
    table, zero = pieces(a, 8), const(0, 8)
    return lanewise(lambda i: choose(bit(i, 7), zero, lookup(resize(i, 4), table)), 8, b)


def blend(width: int, control: int, a: Term, b: Term) -> Term:
    taken = (i for i in range(128 // width) if control >> i & 1)
    return reduce(lambda r, i: inserted(r, width * i, lane(b, width, i)), taken, a)


def _align(control: int, a: Term, b: Term) -> Term:
    return resize(shift_right(concat([b, a]), 8 * control), 128)


_BITWISE: Mapping[str, Binary] = {
    "and": and_,
    "andn": lambda a, b: and_not(b, a),
    "or": or_,
    "xor": xor,
}
_UNPACKS = {"bw": 8, "wd": 16, "dq": 32, "qdq": 64}
_HALVES = {"l": 0, "h": 1}

# The AVX forms of these three kinds do the same in each lane.
BINARY: Mapping[str, Binary] = {
    **{
        spelling: operation
        for name, operation in _BITWISE.items()
        for spelling in (f"p{name}", f"{name}ps", f"{name}pd")
    },
    **{
        f"{name}{s}": partial(lanewise, operation, width)
        for name, operation in (("padd", add), ("psub", sub), ("pcmpeq", equal_mask))
        for s, width in _LANES.items()
    },
    **{
        f"punpck{side}{s}": partial(interleaved, half, width)
        for side, half in _HALVES.items()
        for s, width in _UNPACKS.items()
    },
    "pshufb": _shuffle_bytes,
    **{
        f"pclmul{first}q{second}qdq": partial(_carryless, i | j << 4)
        for first, i in _HALVES.items()
        for second, j in _HALVES.items()
    },
}
CONTROLLED: Mapping[str, Callable[[int, Term, Term], Term]] = {
    "shufps": lambda control, a, b: _shuffled(control, 32, [a, a, b, b]),
    "palignr": _align,
    "pblendw": partial(blend, 16),
    "pclmulqdq": _carryless,
}
# With the width of what each shifts, and the bits in a unit of its count.
SHIFTS: Mapping[str, tuple[Shift, int, int]] = {
    **{f"psll{s}": (shift_left, _LANES[s], 1) for s in "wdq"},
    **{f"psrl{s}": (shift_right, _LANES[s], 1) for s in "wdq"},
    **{f"psra{s}": (shift_signed, _LANES[s], 1) for s in "wd"},
    "pslldq": (shift_left, 128, 8),
    "psrldq": (shift_right, 128, 8),
}

INSTRUCTIONS: Mapping[str, Decoder] = {
    **dict.fromkeys(("movdqa", "movaps", "movapd"), partial(_move, _ALIGNED)),
    **dict.fromkeys(("movdqu", "movups", "movupd"), partial(_move, 1)),
    "movd": partial(_move_low, 32),
    "movq": partial(_move_low, 64),
    **dict.fromkeys(("movlps", "movlpd"), partial(_move_half, 0)),
    **dict.fromkeys(("movhps", "movhpd"), partial(_move_half, 1)),
    "movlhps": partial(_between_registers, lambda a, b: inserted(a, 64, lane(b, 64, 0))),
    "movhlps": partial(_between_registers, lambda a, b: inserted(a, 0, lane(b, 64, 1))),
    "movddup": partial(_widen, 64, lambda a: repeated(a, 128)),
    "pmovzxbw": _zero_extend(8, 16),
    "pmovzxwd": _zero_extend(16, 32),
    "pmovzxdq": _zero_extend(32, 64),
    "pmovmskb": _signs,
    **{f"pinsr{s}": partial(_insert, width) for s, width in _LANES.items()},
    **{f"pextr{s}": partial(_extract, width) for s, width in _LANES.items()},
    **{name: partial(_binary, operation) for name, operation in BINARY.items()},
    **{name: partial(_controlled, operation) for name, operation in CONTROLLED.items()},
    **{name: partial(_shift, *shift) for name, shift in SHIFTS.items()},
    "ptest": _test,
    "pshufd": partial(_controlled, lambda control, a, b: shuffle_double_words(control, b)),
    "shufpd": partial(_controlled, lambda control, a, b: _shuffled(control, 64, [a, b])),
    "pshuflw": partial(_controlled, partial(_shuffle_half, 0)),
    "pshufhw": partial(_controlled, partial(_shuffle_half, 1)),
    "blendps": partial(_controlled, partial(blend, 32)),
    "blendpd": partial(_controlled, partial(blend, 64)),
}
