"""Solinas's tau-adic non-adjacent form, in bytes, which an 8-bit CPU handles well.

The scalar is first reduced modulo delta = (tau^m - 1) / (tau - 1), or it would have 2m digits. The
numbers here are little-endian, in two's complement.
"""

from dataclasses import replace
from functools import cache
from math import log2

from curvesmith.generator.algorithms.scalars.digits import Digits, recoding
from curvesmith.generator.algorithms.scalars.tau import Number, Ring, Window, spell
from curvesmith.generator.ir.routines import (
    Assign,
    Clear,
    Comment,
    Data,
    For,
    If,
    Local,
    Names,
    Parameter,
    Routine,
    Statement,
    invoke,
)
from curvesmith.model import Curve

_STRIDE = 8  # digits between two passes over the long numbers, which then move down a byte
_OFFSET = 16  # keeps each part of a digit positive
_SIZE = Parameter("unsigned ", "size")
_PARTS = Parameter("uint8_t *", "r0"), Parameter("uint8_t *", "r1")


@cache
def digits(names: Names, curve: Curve, width: int) -> Digits:
    ring = Ring.of(curve)
    window, delta = Window(ring, width), ring.modulus(curve.field.degree)
    # Each part of the quotient is off by at most 1/2 + 1/512, which bounds the remainder's norm.
    norm_bits = (ring.norm(delta) * 65 // 64 + 1).bit_length()
    length = window.most_digits(norm_bits)
    # Before digit i, either part is below 1.07 * 2^((norm_bits - i) / 2) + 23. That fits in
    # (top - i) / 16 bytes, which are never fewer than two.
    top = max(norm_bits + 19, length + 31)
    significant = min(log2(ring.norm(delta)), 2 * log2(curve.order))
    weight = significant / (width + 1)
    routines = (
        *_reduction(names, curve, ring, delta, top // 16),
        _add_small(),
        _divide(ring),
        _recode(names, window, length, top, weight),
    )
    return Digits(
        f"The tau-adic non-adjacent form of width {width}: the Frobenius map replaces doubling.",
        routines,
        length,
        significant,
        weight,
        largest=(1 << width - 1) - 1,
        is_signed=True,
        is_stored=True,
        radix="point_frobenius",
        recipes=window.recipes(),
    )


def _recode(names: Names, window: Window, length: int, top: int, weight: float) -> Routine:
    """The low 16 bits of both parts settle 8 digits, so the long numbers move once for all 8."""
    half, size, mean = 1 << window.width - 1, top // 16, max((top - length / 2) / 16 - 0.5, 2)
    values = [window.values[u if u < half else u - 2 * half] for u in range(1, 2 * half, 2)]
    data = {
        part: Data(
            f"tnaf_digit{part}",
            f"The part r{part} of the digit whose residue is 2i + 1, plus {_OFFSET}.",
            tuple(value[part] + _OFFSET for value in values),
        )
        for part in (0, 1)
        if any(value[part] for value in values)
    }
    odd: list[Statement] = [
        Comment(f"modulo tau^{window.width}, tau is {window.tau}"),
        Assign("residue", f"(low0 + {window.tau}u * low1) & {2 * half - 1}u", "const unsigned"),
        Assign("digits[i]", f"(int8_t)((int)(residue ^ {half}u) - {half})"),
        *(
            Assign(f"low{i}", f"{_OFFSET}u - {names.symbol(d.name)}[residue / 2]", operator="+=")
            for i, d in data.items()
        ),
    ]
    reload = [Assign(f"low{i}", f"r{i}[0] | (unsigned)r{i}[1] << 8") for i in (0, 1)]
    advance: list[Statement] = [
        Comment("r loses half a bit with each digit"),
        Assign("size", f"({top + _STRIDE - 1} - i) / 16", "const unsigned"),
        invoke("tnaf_divide", "r0", "r1", "size", turns=mean),
        Comment("that left the digits in; they change little, and the low bytes say how much"),
        *(
            invoke("bytes_add", f"r{i}", "size", f"(uint8_t)(low{i} - r{i}[0])", turns=mean)
            for i in (0, 1)
        ),
        *reload,
    ]
    turn: list[Statement] = [
        If("(low0 & 1u) != 0", odd, [Assign("digits[i]", "0")], weight / length),
        Comment("divide by tau, which spoils a top bit"),
        Assign("half", "low0 >> 1", "const unsigned"),
        Assign("low0", f"low1 {'+' if window.ring.mu > 0 else '-'} half"),
        Assign("low1", "0u - half"),
        If(f"i % {_STRIDE} == {_STRIDE - 1}", advance, chance=1 / _STRIDE),
    ]
    body: list[Statement] = [
        invoke("tnaf_reduce", "r0", "r1", "k"),
        *(replace(load, type="unsigned") for load in reload),
        For("i", length, turn),
    ]
    return replace(
        recoding(names, "k modulo delta in powers of tau", length, body),
        data=tuple(data.values()),
        locals=(_bytes("r0", size + 1), _bytes("r1", size + 1)),
    )


def _divide(ring: Ring) -> Routine:
    factor = ring.conjugate(ring.times_tau((1, 0), _STRIDE))
    rows = list(zip(factor, ring.times_tau(factor), strict=True))

    def products(row: tuple[int, int], at: str) -> str:
        return " + ".join(
            f"{abs(times)}u * " + (f"r{i}[{at}]" if times > 0 else f"(uint8_t)(r{i}[{at}] ^ 0xffu)")
            for i, times in enumerate(row)
        )

    turn: list[Statement] = [
        *(Assign(f"sum{i}", f"(sum{i} >> 8) + {products(r, 'i + 1')}") for i, r in enumerate(rows)),
        *(Assign(f"r{i}[i]", f"(uint8_t)sum{i}") for i in (0, 1)),
    ]
    carries = [sum(-times for times in row if times < 0) for row in rows]
    body: list[Statement] = [
        *(Assign(f"r{i}[size]", f"(uint8_t)(0u - (r{i}[size - 1] >> 7))") for i in (0, 1)),
        Comment("minus a number is its complement plus 1"),
        *(
            Assign(f"sum{i}", f"{carries[i]}u + {products(row, '0')}", "unsigned")
            for i, row in enumerate(rows)
        ),
        For("i", "size", turn),
    ]
    summary = f"divides r0 + r1 tau by tau^{_STRIDE}, and rounds both parts down"
    method = f"That is the product with ({spell(factor)}) / 256. Each part has a spare byte."
    return Routine("tnaf_divide", summary, (*_PARTS, _SIZE), body, method=method)


def _add_small() -> Routine:
    turn: list[Statement] = [
        Assign("sum", "(sum >> 8) + r[i] + term"),
        Assign("r[i]", "(uint8_t)sum"),
        Assign("term", "extension"),
    ]
    body: list[Statement] = [
        Assign("extension", "(uint8_t)(0u - (term >> 7))", "const uint8_t"),
        Assign("sum", "0", "unsigned"),
        For("i", "size", turn),
    ]
    parameters = Parameter("uint8_t *", "r"), _SIZE, Parameter("uint8_t ", "term")
    return Routine("bytes_add", "r += term, both in two's complement", parameters, body)


def _reduction(names: Names, curve: Curve, ring: Ring, delta: Number, size: int) -> list[Routine]:
    """k / delta is k conj(delta) / norm(delta). Its two parts are rounded one by one."""
    scalar_bytes, norm = curve.scalar_bytes, ring.norm(delta)
    point = scalar_bytes + 1  # the bytes of a reciprocal that lie below its point
    conjugate = ring.conjugate(delta)
    reciprocals = [((abs(part) << 8 * point) + norm // 2) // norm for part in conjugate]
    # A row of the product then leaves its top bit clear, for the half that rounds.
    width = (max(reciprocals).bit_length() + 16) // 8
    body: list[Statement] = [Clear("r0", str(size)), Clear("r1", str(size))]
    low_bytes = [Assign("r0[i]", f"k[{scalar_bytes - 1} - i]")]
    body.append(For("i", min(size, scalar_bytes), low_bytes))
    data: list[Data] = []
    for part, unit in enumerate(("1", "tau")):
        sign, step = -1 if conjugate[part] > 0 else 1, ring.times_tau(delta, part)
        factor = f"{'-' * (sign < 0)}{'tau ' * part}delta"
        meaning = f"The size of the coefficient of {unit} in 256^{point} / delta"
        constants = [
            _number(f"tnaf_reciprocal{part}", meaning, reciprocals[part], width),
            *(
                _number(f"tnaf_step{part}{i}", f"The part r{i} of {factor}", sign * step[i], size)
                for i in (0, 1)
            ),
        ]
        symbols = (names.symbol(constant.name) for constant in constants)
        body.append(invoke("tnaf_reduce_part", "r0", "r1", "k", *symbols))
        data += constants
    reduce = Routine(
        "tnaf_reduce",
        "r0 + r1 tau = k modulo delta = (tau^m - 1) / (tau - 1)",
        (*_PARTS, names.bytes_in("k", "SCALAR_BYTES")),
        body,
        data=tuple(data),
        method="delta takes every point of order n to infinity. Each part has about m / 2 bits.",
    )
    return [_add_multiple(), _reduce_part(names, scalar_bytes, point, width, size), reduce]


def _reduce_part(names: Names, scalar_bytes: int, point: int, width: int, size: int) -> Routine:
    total = max(scalar_bytes - 1 + width, point + 1)
    rows = min(total - point, size)
    row = invoke(
        "bytes_add_multiple", "product + i", width, "reciprocal", f"k[{scalar_bytes - 1} - i]"
    )
    steps = [
        invoke(
            "bytes_add_multiple",
            f"r{i} + i",
            f"{size} - i",
            f"step{i}",
            f"product[{point} + i]",
            turns=size - (rows - 1) / 2,
        )
        for i in (0, 1)
    ]
    body: list[Statement] = [
        Clear("product", "sizeof product"),
        Assign(f"product[{point - 1}]", "0x80"),
        For("i", scalar_bytes, [row]),
        For("i", rows, steps),
    ]
    constants = (Parameter("const uint8_t *", name) for name in ("reciprocal", "step0", "step1"))
    return Routine(
        "tnaf_reduce_part",
        f"r += q step, where q is k * reciprocal / 256^{point}, rounded",
        (*_PARTS, names.bytes_in("k", "SCALAR_BYTES"), *constants),
        body,
        method=f"The remainder is short, so only its low {size} bytes are computed.",
        locals=(_bytes("product", total),),
    )


def _add_multiple() -> Routine:
    turn: list[Statement] = [
        Assign("sum", "(sum >> 8) + r[i] + (unsigned)a[i] * factor"),
        Assign("r[i]", "(uint8_t)sum"),
    ]
    body: list[Statement] = [Assign("sum", "0", "unsigned"), For("i", "size", turn)]
    parameters = (
        Parameter("uint8_t *", "r"),
        _SIZE,
        Parameter("const uint8_t *", "a"),
        Parameter("uint8_t ", "factor"),
    )
    return Routine("bytes_add_multiple", "r += a * factor, modulo 256^size", parameters, body)


def _number(name: str, meaning: str, value: int, size: int) -> Data:
    items = tuple((value % 256**size).to_bytes(size, "little"))
    return Data(name, f"{meaning}, little-endian.", items)


def _bytes(name: str, length: int) -> Local:
    return Local("uint8_t", name, length, length)
