"""Long division a word at a time, in a loop that touches each word of c once for each cluster of
terms of f. What a turn would add to the words below those is carried into the next turn instead.
"""

from collections import defaultdict

from curvesmith.algebra import gf2
from curvesmith.generator.algorithms.rolled_passes import split
from curvesmith.generator.ir.builder import Builder, Carried
from curvesmith.generator.ir.folding import ones
from curvesmith.generator.ir.words import Array, Operand
from curvesmith.model import BinaryField

_MOST_CARRIED = 6


def applies(field: BinaryField, word: int) -> bool:
    """Whether f is sparse, with no term within a word of the top."""
    distances = _distances(field)
    return min(distances) >= word and len(distances) <= _MOST_CARRIED and field.degree > 2 * word


def divide(code: Builder, r: Array, c: Array, field: BinaryField) -> None:
    """r = c mod f"""
    size, kept = r.words, field.degree % code.word
    reached = {n for d in _distances(field) for n in (d // code.word, -(-d // code.word))}
    # By how many places below the word in hand they belong.
    pending = {n: Carried(f"down{n}", 0) for n in sorted(reached) if n + 1 in reached}
    code.note(f"cancel the words from {c.words - 1} down to {size}")
    for turn in code.loop(c.words - size, carrying=[*pending.values()]):
        index = c.words - 1 - turn
        sums = _addends(code, field, code.named(code.load(c, index), "high"), pending)
        for below, total in sorted(sums.items()):
            if below - 1 in pending:
                pending[below - 1].value = total
            else:
                code.add_to(c, index - below, total)
    for below, word in pending.items():
        code.add_to(c, size - 1 - below, word.value)
    if kept:
        code.note(f"cancel the bits of word {size - 1} from x^{field.degree} up")
        top = code.load(c, size - 1)
        code.store(c, size - 1, code.and_(top, ones(kept)))
        excess = code.named(code.shr(top, kept), "high")
        sums = defaultdict(int)
        for exponent in gf2.exponents(field.polynomial ^ 1 << field.degree):
            position, amount = divmod(exponent, code.word)
            for place, part in enumerate(split(code, excess, amount), position):
                sums[place] = code.xor(sums[place], part)
        for place, total in sorted(sums.items()):
            code.add_to(c, place, total)
    code.note("r = what is left")
    for i in code.loop(size):
        code.store(r, i, code.load(c, i))


def _addends(
    code: Builder, field: BinaryField, high: Operand, pending: dict[int, Carried]
) -> dict[int, Operand]:
    sums: dict[int, Operand] = defaultdict(int, {n: word.value for n, word in pending.items()})
    distances = _distances(field)
    for amount in sorted({-distance % code.word for distance in distances}):
        parts = split(code, high, amount)
        for distance in (d for d in distances if -d % code.word == amount):
            for offset, part in enumerate(parts[: 2 if amount else 1]):
                below = -(-distance // code.word) - offset
                sums[below] = code.named(code.xor(sums[below], part), f"down{below}")
    return sums


def _distances(field: BinaryField) -> list[int]:
    return [field.degree - e for e in gf2.exponents(field.polynomial) if e < field.degree]
