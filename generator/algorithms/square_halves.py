"""Squaring that reduces before it spreads the bits, for machines that shift a bit at a time.

The even and the odd coefficients of the square are held apart. At first the even ones are the
operand itself, and each term of f sends the top of one half to one of the two. So the shifts run
over half as many words, and the halves are interleaved last.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, permutations
from typing import NamedTuple

from curvesmith.algebra import gf2
from curvesmith.generator.algorithms import square
from curvesmith.generator.algorithms.reduce import gap_of, tail_of
from curvesmith.generator.ir.builder import Builder
from curvesmith.generator.ir.folding import possible
from curvesmith.generator.ir.words import Operand
from curvesmith.generator.machine import Machine
from curvesmith.model import Algorithm, BinaryField

_MOST_TERMS = 4
_PARITIES = ("even", "odd")
# Cycles to add a word that is shifted on its own: by a multiply, and without one.
_BY_PRODUCT, _BY_SHIFTS = 4, 7


class _Copy(NamedTuple):
    parity: int
    offset: int  # in bits of that half


def applies(machine: Machine, field: BinaryField) -> bool:
    """With a higher second term the rounds cost more than halving saves."""
    is_sparse = tail_of(field).bit_count() <= _MOST_TERMS
    return bool(machine.carry_chain) and is_sparse and 5 * gap_of(field) >= 2 * field.degree


def describe(sqr: Algorithm) -> str:
    return f"The even and the odd bits are reduced apart. {square.describe(sqr)}."


def squared(
    code: Builder, words: Sequence[Operand], field: BinaryField, sqr: Algorithm
) -> list[Operand]:
    size, tail = len(words), tail_of(field)
    halves: list[list[Operand]] = [[*words, 0], [0] * (size + 1)]
    kept = (field.degree + 1) // 2, field.degree // 2
    result: list[Operand] = [0] * (size + 1)
    waiting = list(range(-(-size // 2)))
    while True:
        lengths = [_bit_length(code, half) for half in halves]
        top, parity = max((2 * lengths[p] + p - 1, p) for p in (0, 1))
        # The pairs that nothing can reach any more are finished at once, to free their registers.
        reach = top - gap_of(field) if top > field.degree else 0
        is_nearly_done = top - field.degree <= 2 * code.word
        for i in reversed([i for i in waiting if 2 * i * code.word >= reach]):
            if not reach or (not is_nearly_done and 2 * (i + 1) * code.word <= field.degree):
                waiting.remove(i)
                result[2 * i : 2 * i + 2] = square.interleave(code, halves[0][i], halves[1][i], sqr)
        if not reach:
            return code.bounded(result, field.degree)
        start, strip = _take_strip(code, halves[parity], kept[parity], lengths[parity])
        code.note(f"fold the {_PARITIES[parity]} bits from word {start} of their half up")
        base = 2 * start * code.word + parity - field.degree
        copies = [_Copy((base + e) % 2, (base + e) // 2) for e in gf2.exponents(tail)]
        _add_copies(code, halves, strip, copies)


def _take_strip(
    code: Builder, half: list[Operand], kept: int, length: int
) -> tuple[int, list[Operand]]:
    """Removes the top words of a half, down to its `kept` bits at most."""
    first, stop = kept // code.word, code.machine.words(length)
    strips = -(-(stop - first) // (code.machine.held_words // 2))
    start = first + (stop - first) * (strips - 1) // strips
    strip, half[start:stop] = half[start:stop], [0] * (stop - start)
    if start == first:
        half[first], strip[0] = code.split(strip[0], kept % code.word)
    return start, strip


def _add_copies(
    code: Builder, halves: list[list[Operand]], strip: list[Operand], copies: list[_Copy]
) -> None:
    """The strip is shifted in place from stop to stop. From the last, it goes word by word."""

    def add(parity: int, position: int, word: Operand) -> None:
        if word != 0:
            halves[parity][position] = code.xor(halves[parity][position], word)

    def is_empty(copy: _Copy) -> bool:
        start = max(0, copy.offset // code.word)
        return 2 * halves[copy.parity][start : start + len(strip)].count(0) > len(strip) + 1

    *stops, last = min(_routes(code, copies), key=lambda r: _cost(code, r, copies, is_empty))
    shifted = 0
    for stop in (*stops, last):
        strip = code.shift(strip, (stop - shifted) % code.word)
        shifted += (stop - shifted) % code.word
        if stop == last:
            break
        for copy in [c for c in copies if c.offset % code.word == stop and not is_empty(c)]:
            copies.remove(copy)
            for i, word in enumerate(strip):
                add(copy.parity, i + (copy.offset - shifted) // code.word, word)
    # A copy that needs no shift comes first, so that the others are added in the word's register.
    copies.sort(key=lambda copy: copy.offset % code.word != last)
    # A product's second byte goes to a word that has had its turn.
    positions = [(copy.offset - shifted) // code.word for copy in copies]
    is_upward = min(positions) < positions[0]
    for i in sorted(range(len(strip)), reverse=not is_upward):
        for parity, offset in copies if strip[i] != 0 else ():
            position, amount = divmod(offset - shifted, code.word)
            for half, piece in enumerate(code.shift([strip[i]], amount)):
                add(parity, i + position + half, piece)


def _routes(code: Builder, copies: list[_Copy]) -> Iterator[tuple[int, ...]]:
    """The amounts that the strip is shifted by in all, at each stop."""
    amounts = sorted({copy.offset % code.word for copy in copies} - {0})
    for count in range(len(amounts) + 1):
        yield from ((0, *route) for route in permutations(amounts, count))


def _cost(
    code: Builder, route: tuple[int, ...], copies: list[_Copy], is_empty: Callable[[_Copy], bool]
) -> int:
    """Cycles a word. Words that a copy is the first to reach need registers while the strip has."""
    cycles = sum(min((a - b) % code.word, (b - a) % code.word) for a, b in pairwise(route))
    alone = _BY_PRODUCT if code.machine.may_multiply else _BY_SHIFTS
    for copy in copies:
        amount = copy.offset % code.word
        is_at_hand = amount == route[-1] or (amount in route and not is_empty(copy))
        cycles += 1 if is_at_hand else alone
    return cycles


def _bit_length(code: Builder, words: Sequence[Operand]) -> int:
    lengths = (i * code.word + possible(w).bit_length() for i, w in enumerate(words) if w != 0)
    return max(lengths, default=0)
