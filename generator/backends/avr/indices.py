"""From the indices of the word IR to streams and offsets."""

from collections import defaultdict
from itertools import count

from curvesmith.generator.backends.avr.steps import Counter, Stream
from curvesmith.generator.ir.words import Affine, Call, Cell, Load, Lookup, Loop, Value


class Counters:
    """What the names in an index stand for, as loops begin and end."""

    def __init__(self) -> None:
        self._numbers = count()
        self._innermost: Counter | None = None
        self._named: dict[str, Counter] = {}

    def enter(self, loop: Loop, holds_row: bool) -> Counter:
        assert loop.turns <= 1 << 16
        count_name = loop.count.name if loop.count else ""
        if loop.part:
            count_name = loop.part.value
        self._innermost = self._named[loop.counter] = Counter(
            loop.counter,
            next(self._numbers),
            self._innermost,
            loop.turns,
            count_name,
            holds_row,
            loop.part,
        )
        return self._innermost

    def leave(self) -> None:
        counter = self._innermost
        assert counter is not None
        self._innermost = counter.outer
        del self._named[counter.name]
        if counter.count:
            # The streams of the loop have stopped where the count puts them.
            assert counter.outer is None, "a loop with a count is outermost"
            self._named[counter.count] = counter

    def locate(self, cell: Cell) -> tuple[Stream, int]:
        """A row that depends on data is left out."""
        index = cell.index
        if cell.array.paged:
            assert isinstance(index, int)
            row = cell.row if isinstance(cell.row, int) else 0
            return Stream(cell.array), cell.array.offset(row, index)
        if not isinstance(cell.row, Value):
            index = cell.row * cell.array.words + index
        if not isinstance(index, Affine):
            return Stream(cell.array), index
        offset = index.constant
        strides: dict[Counter, int] = defaultdict(int)
        for name, stride in index.terms:
            counter = self._named[name]
            strides[counter] += stride
            if name == counter.count:
                offset -= stride * counter.turns
        terms = sorted((term for term in strides.items() if term[1]), key=lambda t: t[0].number)
        return Stream(cell.array, tuple(terms)), offset


def only_row(loop: Loop) -> Cell | None:
    """A cell of the one row that the loop reads, if Z has nothing else to do in it."""
    if loop.count or any(isinstance(op, Loop | Call | Lookup) for op in loop.body):
        return None
    cells = {
        (cell.array, cell.row, cell.index.terms if isinstance(cell.index, Affine) else ()): cell
        for cell in (op.cell for op in loop.body if isinstance(op, Load))
        if isinstance(cell.row, Value)
    }
    return cells.popitem()[1] if len(cells) == 1 else None
