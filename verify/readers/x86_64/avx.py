"""The meaning of the AVX2 and VPCLMULQDQ instructions that kernels use.

Most do in each lane what their SSE form does, to a target of their own. One that writes an xmm
register clears the high lane. The meanings are trusted, so the tests compare each with the CPU.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from curvesmith.verify.readers.assembly.lanes import lanewise
from curvesmith.verify.readers.x86_64 import vector
from curvesmith.verify.readers.x86_64.operands import Immediate, Memory, Operand, Vector, Wide
from curvesmith.verify.readers.x86_64.state import Cpu, Decoder, Effect
from curvesmith.verify.symbolic.terms import Term, concat, const, pieces

EXTENSION = "vpclmulqdq"

_ZERO = const(0, 128)
_Lanes = Sequence[Term]
_Meaning = Callable[..., _Lanes]  # from the control byte, if any, and each source's lanes


def _read(cpu: Cpu, source: Operand, count: int, alignment: int = 1) -> _Lanes:
    if isinstance(source, Vector | Wide):
        return [cpu.v[source.number], cpu.high[source.number]][:count]
    return pieces(cpu.read(source, 128 * count, alignment), 128)


def _write(cpu: Cpu, target: Operand, lanes: _Lanes, alignment: int = 1) -> None:
    if isinstance(target, Vector | Wide):
        cpu.v[target.number], cpu.high[target.number] = [*lanes, _ZERO][:2]
    else:
        cpu.write(target, concat(lanes), alignment)


def _count(*places: Operand) -> int:
    """The lanes of operands that agree in them, and 0 for any others."""
    kinds = {type(place) for place in places} - {Memory}
    return 1 if kinds == {Vector} else 2 if kinds == {Wide} else 0


def _operation(meaning: _Meaning, sources: int, operands: Sequence[Operand]) -> Effect | None:
    """The first operand is the last source, and it alone may be in memory."""
    count = _count(*operands)
    if len(operands) != sources + 1 or not count or Memory in map(type, operands[1:]):
        return None
    *places, target = operands
    return lambda cpu: _write(cpu, target, meaning(*(_read(cpu, p, count) for p in places[::-1])))


def _controlled(meaning: _Meaning, sources: int, operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [Immediate(control), *rest] if 0 <= control < 256:
            return _operation(partial(meaning, control), sources, rest)
    return None


def _in_each_lane(operation: Callable[..., Term]) -> _Meaning:
    return lambda *sources: list(map(operation, *sources))


def _controlled_in_each_lane(operation: Callable[..., Term]) -> _Meaning:
    return lambda control, *sources: list(map(partial(operation, control), *sources))


def _shift(name: str, operands: Sequence[Operand]) -> Effect | None:
    shift, width, unit = vector.SHIFTS[name]

    def shifted(count: int, a: Term) -> Term:
        return lanewise(lambda part: shift(part, unit * count), width, a)

    is_in_memory = Memory in map(type, operands)
    return None if is_in_memory else _controlled(_controlled_in_each_lane(shifted), 1, operands)


def _move(is_aligned: bool, operands: Sequence[Operand]) -> Effect | None:
    if len(operands) != 2 or not (count := _count(*operands)):
        return None
    (source, target), alignment = operands, 16 * count if is_aligned else 1
    return lambda cpu: _write(cpu, target, _read(cpu, source, count, alignment), alignment)


def _move_low(name: str, operands: Sequence[Operand]) -> Effect | None:
    if not (legacy := vector.INSTRUCTIONS[name](operands)):
        return None

    def effect(cpu: Cpu) -> None:
        legacy(cpu)
        if isinstance(target := operands[-1], Vector):
            cpu.high[target.number] = _ZERO

    return effect


def _insert(operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [
            Immediate(0 | 1 as index),
            Vector() | Memory() as part,
            Wide() as whole,
            Wide() as to,
        ]:

            def effect(cpu: Cpu) -> None:
                lanes = list(_read(cpu, whole, 2))
                [lanes[index]] = _read(cpu, part, 1)
                _write(cpu, to, lanes)

            return effect
    return None


def _extract(operands: Sequence[Operand]) -> Effect | None:
    match operands:
        case [Immediate(0 | 1 as index), Wide() as whole, Vector() | Memory() as target]:
            return lambda cpu: _write(cpu, target, [_read(cpu, whole, 2)[index]])
    return None


def _permute(operands: Sequence[Operand]) -> Effect | None:
    def permuted(control: int, a: _Lanes, b: _Lanes) -> _Lanes:
        return [_ZERO if field & 8 else [*a, *b][field & 3] for field in (control, control >> 4)]

    return _controlled(permuted, 2, operands) if Wide in map(type, operands) else None


def _blend(control: int, a: _Lanes, b: _Lanes) -> _Lanes:
    pairs = enumerate(zip(a, b, strict=True))
    return [vector.blend(32, control >> 4 * index, *pair) for index, pair in pairs]


def _clear_high_lanes(operands: Sequence[Operand]) -> Effect | None:
    def effect(cpu: Cpu) -> None:
        cpu.high = [_ZERO] * len(cpu.high)

    return None if operands else effect


INSTRUCTIONS: Mapping[str, Decoder] = {
    "vmovdqa": partial(_move, True),
    "vmovdqu": partial(_move, False),
    **{f"v{name}": partial(_move_low, name) for name in ("movd", "movq")},
    **{
        f"v{name}": partial(_operation, _in_each_lane(operation), 2)
        for name, operation in vector.BINARY.items()
    },
    **{
        f"v{name}": partial(_controlled, _controlled_in_each_lane(operation), 2)
        for name, operation in vector.CONTROLLED.items()
    },
    **{f"v{name}": partial(_shift, name) for name in vector.SHIFTS},
    "vpshufd": partial(_controlled, _controlled_in_each_lane(vector.shuffle_double_words), 1),
    "vpblendd": partial(_controlled, _blend, 2),
    "vinserti128": _insert,
    "vextracti128": _extract,
    "vperm2i128": _permute,
    "vzeroupper": _clear_high_lanes,
}
