"""Reduction on a carry-less multiplier, for machines that shift one bit at a time."""

from collections.abc import Sequence

from curvesmith.algebra import gf2
from curvesmith.generator.algorithms import carryless
from curvesmith.generator.algorithms.reduce import tail_of
from curvesmith.generator.ir.builder import Builder
from curvesmith.generator.ir.folding import ones
from curvesmith.generator.ir.words import Operand
from curvesmith.generator.machine import Machine
from curvesmith.model import BinaryField


def pays(machine: Machine, field: BinaryField) -> bool:
    """A product with its two additions costs about as much as two shifted copies."""
    tail, word = tail_of(field), machine.word
    if not (machine.carry_chain and carryless.has_whole(machine)):
        return False
    products = len({(e - field.degree) // word for e in gf2.exponents(tail)})
    return field.degree - gf2.degree(tail) >= word and tail.bit_count() >= 2 * products


def fold(code: Builder, product: Sequence[Operand], field: BinaryField) -> list[Operand]:
    """Replaces x^m by the tail, from the top down. Each word lands wholly below itself."""
    m, tail, size = field.degree, tail_of(field), code.machine.words(field.degree)
    words = code.bounded(product, 2 * m - 1)
    code.note(f"fold words {len(words) - 1}..{size}, by products with the tail of f")
    for i in reversed(range(size, len(words))):
        _add_multiple(code, words, words[i], tail << i * code.word - m)
    if kept := m % code.word:
        code.note(f"fold the bits of word {size - 1} from x^{m} up")
        excess = code.shr(words[size - 1], kept)
        words[size - 1] = code.and_(words[size - 1], ones(kept))
        _add_multiple(code, words, excess, tail)
    return words[:size]


def _add_multiple(code: Builder, words: list[Operand], word: Operand, factor: int) -> None:
    for i in reversed(range(code.machine.words(factor.bit_length()))):
        piece = factor >> i * code.word & ones(code.word)
        if piece == 1:
            words[i] = code.xor(words[i], word)
        elif piece:
            words[i : i + 2] = carryless.add_product(code, word, piece, words[i], words[i + 1])
