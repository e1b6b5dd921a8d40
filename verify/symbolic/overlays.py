"""Addresses in an object that code has aligned to 256 bytes, by replacing their low byte.

Where the object lies is unknown, so each such address may be any of 256 bytes. They are an object
of their own. It needs all of those bytes to be in the first, a write to it destroys whatever else
they held, and any other write to them destroys all of it.
"""

from curvesmith.verify.symbolic.memory import Cell, Region
from curvesmith.verify.symbolic.observations import Leak

PAGE = 256


class Overlaid(Region):
    """An object that may have an aligned part."""

    pages: "Pages | None" = None

    def write(self, offset: int, cells: list[Cell]) -> None:
        super().write(offset, cells)
        if self.pages:
            self.pages.lose(offset, offset + len(cells))


class Pages(Region):
    """Its offsets count from the whole's start plus the phase, rounded down to a page."""

    def __init__(self, whole: Region, phase: int) -> None:
        super().__init__(f"the aligned part of {whole.name}", len(whole.cells))
        self._whole, self.phase = whole, phase
        self._reach = range(0)  # the bytes of the whole that what was written may lie in

    @property
    def leak(self) -> Leak:
        return self._whole.leak

    def check(self, verb: str, offset: int, size: int) -> None:
        reach = self._reach_of(offset, size)
        self._whole.check(verb, reach.start, len(reach))
        super().check(verb, offset, size)

    def write(self, offset: int, cells: list[Cell]) -> None:
        self.writable = self._whole.writable
        super().write(offset, cells)
        new, old = self._reach_of(offset, len(cells)), self._reach
        self._whole.cells[new.start : new.stop] = [None] * len(new)
        self._reach = range(min(new.start, old.start), max(new.stop, old.stop)) if old else new

    def lose(self, start: int, stop: int) -> None:
        if max(start, self._reach.start) < min(stop, self._reach.stop):
            self.cells, self._reach = [None] * len(self.cells), range(0)

    def _reach_of(self, offset: int, size: int) -> range:
        return range(offset + self.phase - (PAGE - 1), offset + self.phase + size)
