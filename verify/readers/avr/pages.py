"""Addresses in the stack that code has aligned to 256 bytes, by replacing their low byte.

Where the stack lies is unknown, so each such address may be any of 256 bytes. They are an object
of their own. It needs all of those bytes to be in the function's frame, a write to it destroys
whatever else they held, and any other write to them, or their release, destroys all of it.
"""

from curvesmith.verify.readers.assembly.addresses import AddressSpace, Stack
from curvesmith.verify.symbolic import terms
from curvesmith.verify.symbolic.memory import Address, Cell, Region
from curvesmith.verify.symbolic.terms import PLACEMENT, Op, Term
from curvesmith.verify.trouble import UnreadableError

_PAGE = 256


class PagedStack(Stack):
    def __init__(self, size: int, ram: int | None) -> None:
        super().__init__(size, ram)
        self._pages: _Pages | None = None

    def write(self, offset: int, cells: list[Cell]) -> None:
        super().write(offset, cells)
        if self._pages:
            self._pages.lose(offset, offset + len(cells))

    def move(self, top: int) -> None:
        if self._pages:
            self._pages.lose(self.top, top)
        super().move(top)

    def aligned(self, memory: AddressSpace, low: Term, high: Term) -> Address:
        """`high` is that of an address in this stack, and `low` does not depend on the stack's."""
        start = memory.starts[self]
        if self._pages is None:
            self._pages = _Pages(self, _phase(high, start))
        shifted = terms.add(start, terms.const(self._pages.phase, 16))
        page = memory.enumerate(terms.sub(high, terms.extract(shifted, 8, 8)))
        if page.selector is not None:
            raise UnreadableError("the page of an aligned address depends on the inputs")
        within = memory.enumerate(terms.resize(low, 16))
        offsets = tuple(page.values[0] * _PAGE + value for value in within.values)
        return Address(self._pages, offsets, within.selector)


class _Pages(Region):
    """Its offsets count from the stack's start plus the phase, rounded down to a page."""

    def __init__(self, stack: Stack, phase: int) -> None:
        super().__init__("the aligned part of the stack", len(stack.cells))
        self._stack, self.phase = stack, phase
        self._reach = range(0)  # the bytes of the stack that what was written may lie in

    def check(self, verb: str, offset: int, size: int) -> None:
        reach = self._reach_of(offset, size)
        self._stack.check(verb, reach.start, len(reach))
        super().check(verb, offset, size)

    def write(self, offset: int, cells: list[Cell]) -> None:
        super().write(offset, cells)
        new, old = self._reach_of(offset, len(cells)), self._reach
        self._stack.cells[new.start : new.stop] = [None] * len(new)
        self._reach = range(min(new.start, old.start), max(new.stop, old.stop)) if old else new

    def lose(self, start: int, stop: int) -> None:
        if max(start, self._reach.start) < min(stop, self._reach.stop):
            self.cells, self._reach = [None] * len(self.cells), range(0)

    def _reach_of(self, offset: int, size: int) -> range:
        return range(offset + self.phase - (_PAGE - 1), offset + self.phase + size)


def is_aligned(low: Term, high: Term) -> bool:
    return bool(high.depends & PLACEMENT) and not low.depends & PLACEMENT


def _phase(high: Term, start: Term) -> int:
    """What was added to the start before its high byte was taken, modulo a page.

    It is a guess, on which the lemma of each address's page would fail if it were wrong.
    """
    assert start.op is Op.VAR
    first = terms.substitute(high, {start.detail: 0}).known
    carries = (n for n in range(_PAGE) if terms.substitute(high, {start.detail: n}).known != first)
    return -next(carries, 0) % _PAGE
