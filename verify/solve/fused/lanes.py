"""Terms as words of 64 bits."""

from collections.abc import Iterator

from curvesmith.verify.symbolic import terms
from curvesmith.verify.symbolic.terms import Op, Term

WORD = 64
Lane = tuple[Term, int]  # the word of a term that starts at this bit


def lane(term: Term, low: int = 0) -> Lane:
    """In the earliest term that has this word whole, however it has been moved since."""
    if term.op is Op.EXTRACT and not term.detail % WORD:
        return lane(term.args[0], term.detail + low)
    if term.op is Op.CONCAT:
        start = low
        for part in term.args:
            if start >= 0 and start + WORD <= part.width and not start % WORD:
                return lane(part, start)
            start -= part.width
    return term, low


def addends(word: Lane) -> Iterator[Lane]:
    """The two of which it is the sum, or none."""
    term, low = word
    if term.op is Op.XOR:
        yield from (lane(arg, low) for arg in term.args)


def is_product(term: Term) -> bool:
    """Of two unknown words. A product with a constant is linear, and so is a square."""
    is_of_words = term.op is Op.CLMUL and term.width == 2 * WORD
    return is_of_words and len({arg for arg in term.args if arg.known is None}) == 2


def words(element: Term) -> list[Term]:
    return terms.pieces(terms.resize(element, -(-element.width // WORD) * WORD), WORD)
