"""Squaring that reduces first, and spreads the bits last.

Write an element as the sum of x^r P_r(x^K) over K parts. Its square has 2K parts, of which the even
ones are the P_r and the odd ones are zero, so no bit moves. The reduction shifts parts into each
other. One network of swaps then interleaves the parts, at a cost that does not grow with K.
"""

from collections.abc import Iterator, Sequence
from functools import partial

from curvesmith.algebra import gf2
from curvesmith.generator.algorithms import powers, reduce
from curvesmith.generator.ir.builder import Builder
from curvesmith.generator.ir.folding import ones
from curvesmith.generator.ir.words import Operand
from curvesmith.generator.machine import Machine
from curvesmith.model import BinaryField

METHOD = "The even and the odd bits are reduced apart, and then interleaved by swaps."
_MOST_ROUNDS, _MOST_TERMS = 3, 4  # of the reduction, and of the tail
_MOST_AT_ONCE = 3

_Part = list[Operand]


def applies(machine: Machine, field: BinaryField) -> bool:
    words = machine.words(field.degree)
    is_written_out = not machine.has_loops or words <= machine.held_words
    is_sparse = reduce.tail_of(field).bit_count() <= _MOST_TERMS
    is_short = field.degree <= _MOST_ROUNDS * reduce.gap_of(field)
    return not machine.carry_chain and words > 1 and is_written_out and is_sparse and is_short


def ways(machine: Machine, field: BinaryField) -> list[powers.Way]:
    """To `fe_sqr_N`. So many squarings may share a network that its words are not mostly zeros."""
    most = min(_MOST_AT_ONCE, (machine.words(field.degree) * 3 // 2).bit_length() - 1)
    return [
        powers.in_registers(machine, field.degree, partial(squared, field=field, times=n), n)
        for n in range(1, most + 1)
    ]


def squared(code: Builder, words: Sequence[Operand], field: BinaryField, times: int) -> _Part:
    parts = [list(words)]
    for _ in range(times):
        parts = [part for even in parts for part in (even, list[Operand]([0] * len(even)))]
        code.note(f"square: part r of {len(parts)} has the bits of x^(r + {len(parts)}i)")
        while _fold(code, parts, field):
            pass
        longest = code.machine.words(-(-field.degree // len(parts)))
        parts = [part[:longest] for part in parts]
    result: _Part = []
    for column in zip(*parts, strict=True):
        code.note(f"interleave word {len(result) // len(parts)} of each part")
        result += _interleaved(code, [*column])
    return code.bounded(result, field.degree)


def _fold(code: Builder, parts: list[_Part], field: BinaryField) -> bool:
    """Replaces x^m by the tail once, and tells whether there was any."""
    count, m = len(parts), field.degree
    cuts = [-(-(m - r) // count) for r in range(count)]
    highs = [[*_cut_off(code, part, cut)] for part, cut in zip(parts, cuts, strict=True)]
    for r, high in enumerate(highs):
        for word, position in high:
            for exponent in gf2.exponents(reduce.tail_of(field)):
                start, target = divmod(r + count * position - m + exponent, count)
                index, shift = divmod(start, code.word)
                pieces = code.shl(word, shift), code.shr(word, code.word - shift) if shift else 0
                for i, piece in enumerate(pieces, index):
                    if piece != 0:
                        parts[target][i] = code.xor(parts[target][i], piece)
    return any(highs)


def _cut_off(code: Builder, part: _Part, cut: int) -> Iterator[tuple[Operand, int]]:
    """Takes the bits from `cut` up out of the part, as words with their positions."""
    for i in range(cut // code.word, len(part)):
        kept = max(cut - i * code.word, 0)
        if (high := code.shr(part[i], kept)) != 0:
            part[i] = code.and_(part[i], ones(kept))
            yield code.named(high, "high"), i * code.word + kept


def _interleaved(code: Builder, words: _Part) -> _Part:
    """Bit i of word r goes to position r + i * len(words).

    Each level exchanges one binary digit of the place in a word with one of the word's number.
    """
    digits, levels = len(words).bit_length() - 1, code.word.bit_length() - 1
    for level in range(levels):
        distance, other = 1 << level, 1 << level % digits
        mask = sum(1 << bit for bit in range(code.word) if not bit & distance)
        for low in (i for i in range(len(words)) if not i & other):
            words[low], words[low + other] = _swap(
                code, words[low], words[low + other], distance, mask
            )
    turn = levels % digits
    return [words[(i << turn | i >> digits - turn) % len(words)] for i in range(len(words))]


def _swap(
    code: Builder, a: Operand, b: Operand, distance: int, mask: int
) -> tuple[Operand, Operand]:
    """The bits of b under the mask change places with those of a that lie so far above them."""
    change = code.named(code.and_(code.xor(b, code.shr(a, distance)), mask), "change")
    a, b = code.xor(a, code.shl(change, distance)), code.xor(b, change)
    return code.named(a, "low"), code.named(b, "upper")
