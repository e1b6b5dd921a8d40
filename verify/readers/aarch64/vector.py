"""The meaning of NEON and PMULL instructions.

The meanings are trusted, so the tests compare each with an emulator on random states.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from curvesmith.verify.readers.aarch64.operands import (
    SP,
    Immediate,
    Lane,
    Modifier,
    Operand,
    Register,
    Scalar,
    Vector,
    Vectors,
)
from curvesmith.verify.readers.aarch64.state import Decoder, Effect, assign
from curvesmith.verify.readers.assembly.lanes import (
    Binary,
    and_not,
    equal_mask,
    inserted,
    interleaved,
    lane,
    lanewise,
    repeated,
    reversed_lanes,
    shift_signed,
)
from curvesmith.verify.symbolic.terms import (
    Term,
    add,
    and_,
    carryless_mul,
    choose,
    concat,
    const,
    extract,
    invert,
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


def _alike(count: int, operands: Sequence[Operand]) -> list[Vector]:
    """The operands, if they are so many vectors of one arrangement."""
    vectors = [o for o in operands if isinstance(o, Vector) and o.lane < 128]
    is_alike = len({(v.lane, v.bits) for v in vectors}) == 1
    return vectors if is_alike and len(vectors) == len(operands) == count else []


def _bitwise(
    sources: int, meaning: Callable[..., Term], operands: Sequence[Operand]
) -> Effect | None:
    """With three sources, the first is the target."""
    vectors = _alike(min(sources + 1, 3), operands)
    if not vectors or vectors[0].lane != 8:
        return None
    return assign(vectors[0], meaning, *vectors[-sources:])


def _arranged(
    sources: int, meaning: Callable[..., Term], operands: Sequence[Operand]
) -> Effect | None:
    """The meaning is first given the width of a lane."""
    vectors = _alike(sources + 1, operands)
    if not vectors or vectors[0].lane == vectors[0].bits:
        return None
    return assign(vectors[0], partial(meaning, vectors[0].lane), *vectors[1:])


def _each(sources: int, operation: Callable[..., Term]) -> Decoder:
    return partial(_arranged, sources, partial(lanewise, operation))


def _compare(operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [d, n, Immediate(0)]:
            return _each(1, lambda a: equal_mask(a, const(0, a.width)))([d, n])
    return _each(2, equal_mask)(operands)


def _shift(
    least: int, meaning: Callable[[Term, Term, int], Term], operands: Sequence[Operand]
) -> Effect | None:
    """The meaning is given a lane of the target and one of the source."""
    match operands:
        case [Vector() as d, n, Immediate(count)] if 0 <= count - least < d.lane:
            return _each(2, lambda old, a: meaning(old, a, count))([d, d, n])
        case [Scalar(_, 64) as s, Scalar(_, 64) as t, Immediate(count)] if 0 <= count - least < 64:
            return assign(s, lambda old, a: meaning(old, a, count), s, t)
    return None


def _insert_right(old: Term, a: Term, count: int) -> Term:
    return inserted(old, 0, extract(a, count, a.width - count)) if count < a.width else old


def _extract_from_pair(operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [Vector() as d, n, m, Immediate(count)] if 0 <= 8 * count < d.bits:
            return _bitwise(2, lambda *pair: extract(concat(pair), 8 * count, d.bits), [d, n, m])
    return None


def _unzip(part: int, width: int, a: Term, b: Term) -> Term:
    return concat(pieces(concat([a, b]), width)[part::2])


def _transpose(part: int, width: int, a: Term, b: Term) -> Term:
    return lanewise(lambda *pairs: concat(lane(x, width, part) for x in pairs), 2 * width, a, b)


def _reverse(container: int, operands: Sequence[Operand]) -> Effect | None:
    match _alike(2, operands):
        case [d, n] if d.lane < container:
            return assign(d, partial(lanewise, partial(reversed_lanes, d.lane), container), n)
    return None


def _carryless(half: int, operands: Sequence[Operand]) -> Effect | None:
    match operands[:1], _alike(2, operands[1:]):
        case [Vector(_, 16 | 128, 128) as d], [n, m] if (2 * n.lane, n.bits) == (
            d.lane,
            64 << half,
        ):

            def product(*sources: Term) -> Term:
                return lanewise(carryless_mul, n.lane, *(lane(a, 64, half) for a in sources))

            return assign(d, product, n, m)
    return None


def _look_up(operands: Sequence[Operand]) -> Effect | None:
    def look_up(table: Term, indices: Term) -> Term:
        entries, zero = pieces(table, 8), const(0, 8)
        return concat(
            choose(is_zero(shift_right(i, 4)), lookup(resize(i, 4), entries), zero)
            for i in pieces(indices, 8)
        )

    match operands:
        case [Vector(_, 8) as d, Vectors([Vector(_, 8, 128) as table]), Vector(_, 8) as m]:
            return assign(d, look_up, table, m) if d.bits == m.bits else None
    return None


def _holds_lane(register: Register, width: int) -> bool:
    return register.number != SP and register.bits == max(32, width)


def _move_lane(operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [Lane() | Scalar() as d, Lane() as n] if d.bits == n.bits:
            return assign(d, lambda a: a, n)
        case [Lane() as lane_d, Register() as r] if _holds_lane(r, lane_d.bits):
            return assign(lane_d, lambda a: a, r)
        case [Register() as r, Lane() as n] if _holds_lane(r, n.bits):
            return assign(r, lambda a: a, n)
    return None


def _move(operands: Sequence[Operand]) -> Effect | None:
    return _bitwise(1, lambda a: a, operands) or _move_lane(operands)


def _move_float(operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [Scalar(_, 32 | 64) as d, Scalar() as n] if d.bits == n.bits:
            return assign(d, lambda a: a, n)
        case [Scalar(number, 32 | 64 as bits), Register() as r] if _holds_lane(r, bits):
            return assign(Scalar(number, bits), lambda a: a, r)
        case [Register() as r, Scalar(_, 32 | 64) as n] if _holds_lane(r, n.bits):
            return assign(r, lambda a: a, n)
        case [Lane(_, 64, 1), Register()] | [Register(), Lane(_, 64, 1)]:
            return _move_lane(operands)
    return None


def _duplicate(operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [Vector() as d, Lane() as n] if d.lane == n.bits:
            return assign(d, lambda a: repeated(a, d.bits), n)
        case [Vector() as d, Register() as r] if _holds_lane(r, d.lane):
            return assign(d, lambda a: repeated(resize(a, d.lane), d.bits), r)
    return None


def _move_immediate(operands: Sequence[Operand]) -> Effect | None:
    match [*operands, Modifier("lsl", 0)] if len(operands) == 2 else operands:
        case [Vector(_, 64, 128) | Scalar(_, 64) as d, Immediate(value), Modifier("lsl", 0)]:
            if 0 <= value < 2**64 and set(value.to_bytes(8, "little")) <= {0, 0xFF}:
                return assign(d, lambda: repeated(const(value, 64), d.bits))
        case [Vector(_, 8 | 16 | 32 as width) as d, Immediate(value), Modifier("lsl", low)]:
            if 0 <= value < 256 and low in range(0, width, 8):
                return assign(d, lambda: repeated(const(value << low, width), d.bits))
    return None


def _selected(mask: Term, ones: Term, zeros: Term) -> Term:
    return xor(zeros, and_(mask, xor(ones, zeros)))


_BITWISE: Mapping[str, Binary] = {
    "and": and_,
    "bic": and_not,
    "orr": or_,
    "orn": lambda a, b: or_(a, invert(b)),
    "eor": xor,
}

INSTRUCTIONS: Mapping[str, Decoder] = {
    **{name: partial(_bitwise, 2, operation) for name, operation in _BITWISE.items()},
    **dict.fromkeys(("mvn", "not"), partial(_bitwise, 1, invert)),
    "bsl": partial(_bitwise, 3, _selected),
    "bit": partial(_bitwise, 3, lambda d, n, m: _selected(m, n, d)),
    "bif": partial(_bitwise, 3, lambda d, n, m: _selected(m, d, n)),
    "add": _each(2, add),
    "sub": _each(2, sub),
    "neg": _each(1, lambda a: sub(const(0, a.width), a)),
    "cmeq": _compare,
    "cmtst": _each(2, lambda a, b: repeated(invert(is_zero(and_(a, b))), a.width)),
    "shl": partial(_shift, 0, lambda old, a, count: shift_left(a, count)),
    "ushr": partial(_shift, 1, lambda old, a, count: shift_right(a, count)),
    "sshr": partial(_shift, 1, lambda old, a, count: shift_signed(a, count)),
    "sli": partial(
        _shift, 0, lambda old, a, count: inserted(old, count, resize(a, a.width - count))
    ),
    "sri": partial(_shift, 1, _insert_right),
    "ext": _extract_from_pair,
    **{
        f"{name}{part + 1}": partial(_arranged, 2, partial(meaning, part))
        for name, meaning in (("zip", interleaved), ("uzp", _unzip), ("trn", _transpose))
        for part in (0, 1)
    },
    **{f"rev{container}": partial(_reverse, container) for container in (16, 32, 64)},
    "rbit": partial(_bitwise, 1, partial(lanewise, partial(reversed_lanes, 1), 8)),
    "pmull": partial(_carryless, 0),
    "pmull2": partial(_carryless, 1),
    "tbl": _look_up,
    "mov": _move,
    **dict.fromkeys(("ins", "umov"), _move_lane),
    "fmov": _move_float,
    "dup": _duplicate,
    "movi": _move_immediate,
}
