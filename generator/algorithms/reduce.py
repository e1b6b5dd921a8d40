"""Reduction by a polynomial f = x^m + tail that is known when the code is written."""

from collections.abc import Sequence

from curvesmith.algebra import gf2
from curvesmith.generator.algorithms.splitting import product_words
from curvesmith.generator.ir.builder import Builder
from curvesmith.generator.ir.folding import ones
from curvesmith.generator.ir.words import Array, Function, Operand
from curvesmith.model import BinaryField

# Shifts and XORs are unrolled, so they serve only while they are about as short as a multiplier:
# up to so many shifted copies of each word, or so many shifted words in all.
_MOST_COPIES = 12
_MOST_SHIFTED_WORDS = 300


def folds_cheaply(field: BinaryField, word: int) -> bool:
    """False for a dense polynomial, and for one whose second term is close to the top."""
    rounds = -(-min(word, field.degree - 1) // gap_of(field))
    return _is_short(rounds * tail_of(field).bit_count(), -(-field.degree // word))


def fold(code: Builder, product: Sequence[Operand], field: BinaryField) -> list[Operand]:
    """Replaces x^m by the tail, from the top down, until no bit from m up can be set."""
    m, tail, size = field.degree, tail_of(field), code.machine.words(field.degree)
    words = list(product)
    # A strip that is no longer than the gap folds to below itself.
    longest = max(1, min(code.machine.carry_chain or 1, gap_of(field) // code.word))
    while (top := _length(words)) > size:
        strips = -(-(top - size) // longest)
        start = size + (top - size) * (strips - 1) // strips
        strip = [code.named(word, "high") for word in words[start:top]]
        words[start:top] = [0] * len(strip)
        span = f"word {start}" if len(strip) == 1 else f"words {start}..{top - 1}"
        code.note(f"fold {span}")
        _add_multiple(code, words, strip, tail << start * code.word - m)
    kept = m % code.word
    while kept and (excess := code.shr(words[size - 1], kept)) != 0:
        code.note(f"fold the bits of word {size - 1} from x^{m} up")
        words[size - 1] = code.and_(words[size - 1], ones(kept))
        _add_multiple(code, words, [code.named(excess, "high")], tail)
    return words[:size]


def barrett(code: Builder, r: Array, c: Array, field: BinaryField, multiplier: Function) -> None:
    """r = c - q f, with the quotient q from a product with the reciprocal of f.

    Polynomials have no carries, so the quotient is exact.
    """
    m, tail, size = field.degree, tail_of(field), r.words
    scale = size * code.word
    quotient, factor = code.local("quotient", size), code.local("factor", size)
    product = code.local("product", product_words(multiplier))

    code.note(f"quotient = c / x^{m}, for a start")
    first, shift = divmod(m, code.word)
    for i in code.loop(size):
        low = code.load(c, first + i)
        word = code.funnel(code.load(c, first + i + 1), low, code.word - shift) if shift else low
        code.store(quotient, i, word)

    code.note(f"times x^{m + scale} / f = x^{scale} + factor, over x^{scale}")
    _store_constant(code, factor, quotient_of(1 << m + scale, field.polynomial))
    code.call(multiplier, product, quotient, factor)
    for i in code.loop(size):
        code.add_to(quotient, i, code.load(product, size + i))

    code.note(f"r = c + quotient * f, below x^{m}")
    if _is_short(tail.bit_count(), size):
        words = code.load_all(c)[:size]
        step = code.machine.carry_chain or 1
        for start in range(0, size, step):
            strip = [code.load(quotient, i) for i in range(start, min(start + step, size))]
            _add_multiple(code, words, strip, tail << start * code.word)
        code.store_all(r, words[:-1])
        top = words[-1]
    else:
        _store_constant(code, factor, tail)
        code.call(multiplier, product, quotient, factor)
        for i in code.loop(size - 1):
            code.store(r, i, code.xor(code.load(c, i), code.load(product, i)))
        top = code.xor(code.load(c, size - 1), code.load(product, size - 1))
    code.store(r, size - 1, code.and_(top, ones(shift or code.word)))


def _add_multiple(code: Builder, words: list[Operand], strip: list[Operand], factor: int) -> None:
    """words += strip * factor. What lands past the end of `words` is dropped."""
    shifted, reached = strip, 0
    for exponent in sorted(gf2.exponents(factor), key=lambda e: (e % code.word, -e)):
        position, amount = divmod(exponent, code.word)
        if amount != reached:
            # Where a shift costs by the bit, each copy is shifted on from the last.
            if code.machine.carry_chain:
                shifted = code.shift(shifted, amount - reached)[: len(strip) + 1]
            else:
                shifted = code.shift(strip, amount)
            reached = amount
        for i in reversed(range(position, min(position + len(shifted), len(words)))):
            if shifted[i - position] != 0:
                words[i] = code.named(code.xor(words[i], shifted[i - position]), f"c{i}")


def _is_short(copies: int, words: int) -> bool:
    return copies <= _MOST_COPIES or copies * words <= _MOST_SHIFTED_WORDS


def tail_of(field: BinaryField) -> int:
    return field.polynomial ^ 1 << field.degree


def gap_of(field: BinaryField) -> int:
    return field.degree - gf2.degree(tail_of(field))


def _length(words: Sequence[Operand]) -> int:
    return max((i + 1 for i, word in enumerate(words) if word != 0), default=0)


def quotient_of(dividend: int, divisor: int) -> int:
    quotient = 0
    while (shift := dividend.bit_length() - divisor.bit_length()) >= 0:
        quotient |= 1 << shift
        dividend ^= divisor << shift
    return quotient


def _store_constant(code: Builder, array: Array, value: int) -> None:
    code.store_all(array, [value >> i * code.word & ones(code.word) for i in range(array.words)])
