"""Squaring a polynomial over GF(2) puts a zero between each pair of its bits."""

from functools import cache

from curvesmith.algebra import gf2
from curvesmith.generator.algorithms import carryless
from curvesmith.generator.algorithms.multiply import number
from curvesmith.generator.ir.builder import Builder
from curvesmith.generator.ir.words import Operand, Table
from curvesmith.model import Algorithm

_INTERLEAVED = Table(
    "interleaved",
    "Each byte, with its low half on the even bits and its high half on the odd ones.",
    8,
    tuple(gf2.square(byte & 15) | gf2.square(byte >> 4) << 1 for byte in range(256)),
)


def describe(algorithm: Algorithm) -> str:
    if algorithm.name == "table":
        return f"Bits spread by a table, {number(algorithm, 'bits')} at a time"
    if algorithm.name == "clmul":
        return "Bits spread by the target's added opcodes"
    return "Bits spread by shifts and masks"


def square_word(code: Builder, word: Operand, algorithm: Algorithm) -> list[Operand]:
    """The low and the high word of the square."""
    half = code.word // 2
    code.named(word, "word")
    if algorithm.name == "clmul":
        return carryless.square(code, word)
    if algorithm.name == "spread":
        return [_spread(code, code.field_of(word, start, half)) for start in (0, half)]
    bits = number(algorithm, "bits")
    if bits > half:
        wide = code.named(code.lookup(_table(bits), word), "square")
        return [code.resize(wide, code.word), code.resize(code.shr(wide, code.word), code.word)]
    return [_look_up(code, word, start, bits) for start in (0, half)]


def interleave(code: Builder, even: Operand, odd: Operand, algorithm: Algorithm) -> list[Operand]:
    """The two words whose even bits are one word, and whose odd bits are another."""
    if algorithm.get("bits") != code.word:
        evens = square_word(code, even, algorithm)
        odds = square_word(code, odd, algorithm)
        return [code.xor(x, code.shl(y, 1)) for x, y in zip(evens, odds, strict=True)]
    # Each index has a half of both words: the two exchange one half.
    even = code.swap_halves(even)
    change = code.and_(code.xor(even, odd), 0x0F)
    lower = code.xor(even, change)
    high = code.lookup(_INTERLEAVED, code.xor(change, odd))
    return [code.lookup(_INTERLEAVED, code.swap_halves(lower)), high]


def _spread(code: Builder, half: Operand) -> Operand:
    distance = code.word // 4
    while distance:
        keep = sum(1 << bit for bit in range(code.word) if bit // distance % 2 == 0)
        code.named(half, "spread")
        # A compiler may make a multiply of `x | x << n`, so x is masked first where that leaks.
        could_leak = code.machine.is_compiled and not code.machine.may_multiply
        moved = code.and_(half, keep >> distance & ~keep) if could_leak else half
        half = code.and_(code.or_(half, code.shl(moved, distance)), keep)
        distance //= 2
    return half


def _look_up(code: Builder, word: Operand, start: int, bits: int) -> Operand:
    spread: Operand = 0
    for offset in range(0, code.word // 2, bits):
        entry = code.lookup(_table(bits), code.field_of(word, start + offset, bits))
        spread = code.or_(spread, code.shl(code.resize(entry, code.word), 2 * offset))
        code.named(spread, "spread")
    return spread


@cache
def _table(bits: int) -> Table:
    summary = f"The square of each polynomial of {bits} bits."
    return Table("squares", summary, 2 * bits, tuple(map(gf2.square, range(1 << bits))))
