"""Integer products whose operands have holes, so that some columns receive no carry."""

from collections.abc import Iterator
from functools import cache, reduce

from curvesmith.verify.solve.obligation import Obligation
from curvesmith.verify.solve.words import word_obligation
from curvesmith.verify.symbolic import terms


def positions(bits: int) -> list[int]:
    return [i for i, digit in enumerate(f"{bits:b}"[::-1]) if digit == "1"]


class CarrylessColumns:
    """Collects the claims that a bit of an integer product is the parity of its column."""

    def __init__(self) -> None:
        self._claims: dict[tuple[int, int, int], int] = {}

    def claim(self, left: int, right: int, width: int, columns: int) -> bool:
        """Claim these columns for operands within these masks, if no carry can reach them."""
        if columns & ~_free_of_carries(left, right, width):
            return False
        shape = (left, right, width)
        self._claims[shape] = self._claims.get(shape, 0) | columns
        return True

    def lemmas(self) -> Iterator[Obligation]:
        # A lemma covers every claim whose masks and columns lie within its own.
        general: list[tuple[int, int, int, int]] = []
        for (left, right, width), columns in sorted(self._claims.items(), key=_widest_first):
            if not any(
                width == w and not (left & ~x or right & ~y or columns & ~c)
                for x, y, w, c in general
            ):
                general.append((left, right, width, _free_of_carries(left, right, width)))
                yield _lemma(*general[-1])


def _widest_first(claim: tuple[tuple[int, int, int], int]) -> int:
    (left, right, _), _ = claim
    return -left.bit_count() - right.bit_count()


@cache
def _free_of_carries(left: int, right: int, width: int) -> int:
    columns = lower_sum = 0
    for k in range(width):
        if lower_sum < 1 << k:
            columns |= 1 << k
        lower_sum += sum(right >> k - i & 1 for i in positions(left) if i <= k) << k
    return columns


def _lemma(left: int, right: int, width: int, columns: int) -> Obligation:
    x = terms.and_(terms.var("x", width), terms.const(left, width))
    y = terms.and_(terms.var("y", width), terms.const(right, width))
    zero = terms.const(0, width)
    rows = (terms.choose(terms.bit(x, i), terms.shift_left(y, i), zero) for i in positions(left))
    difference = terms.xor(terms.mul(x, y), reduce(terms.xor, rows, zero))
    wrong = terms.and_(difference, terms.const(columns, width))
    return word_obligation(f"no carry in a product of {left:#x} and {right:#x}", wrong)
