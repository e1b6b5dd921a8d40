"""Objects in memory, with every access checked."""

from dataclasses import dataclass
from typing import cast

from curvesmith.verify.symbolic import terms
from curvesmith.verify.symbolic.observations import Leak
from curvesmith.verify.symbolic.terms import Op, Term
from curvesmith.verify.trouble import FaultError, UnreadableError

# A known byte, byte number n of a term, or nothing yet.
Cell = int | tuple[Term, int] | None


class Sealed(Term):
    """Bytes of which nothing is known, not even that they were written. No code may use them."""

    __slots__ = ()


class Region:
    """One object. Wider values lie in it least significant byte first."""

    def __init__(self, name: str, size: int) -> None:
        self.name = name
        self.cells: list[Cell] = [None] * size
        self.alignment = 1  # what its type promises
        self.writable = True
        self.alive = True
        self.address_name = ""  # of the input that places it, if several calls must agree on that

    @property
    def leak(self) -> Leak:
        """What is only read may be a constant, even if the caller gave it."""
        return Leak.ADDRESS if self.writable else Leak.CONSTANT_ADDRESS

    def load(self, offset: int, size: int) -> Term:
        cells = self.read(offset, size)
        first = cells[0]
        if isinstance(first, tuple) and type(first[0]) is not Sealed:
            term, start = first
            if size == 1 or cells == [(term, start + i) for i in range(size)]:
                return terms.extract(term, 8 * start, 8 * size)
        else:
            try:
                return terms.const(int.from_bytes(cast(list[int], cells), "little"), 8 * size)
            except TypeError:
                pass
        return terms.concat(self._byte(cell, offset + i) for i, cell in enumerate(cells))

    def store(self, offset: int, value: Term) -> None:
        size = value.width // 8
        if value.op is Op.CONST:
            self.write(offset, list(value.ones.to_bytes(size, "little")))
        else:
            self.write(offset, [(value, i) for i in range(size)])

    def read(self, offset: int, size: int) -> list[Cell]:
        self.check("reads", offset, size)
        return self.cells[offset : offset + size]

    def write(self, offset: int, cells: list[Cell]) -> None:
        self.check("writes", offset, len(cells))
        if not self.writable:
            raise FaultError(f"it writes to {self.name}, which must not change")
        self.cells[offset : offset + len(cells)] = cells

    def check(self, verb: str, offset: int, size: int) -> None:
        if not self.alive:
            raise FaultError(f"it {verb} {self.name} after its lifetime has ended")
        if offset < 0 or offset + size > len(self.cells):
            outside = offset if offset < 0 else offset + size - 1
            raise FaultError(
                f"it {verb} byte {outside} of {self.name}, which has {len(self.cells)} bytes"
            )

    def describe(self, offset: int) -> str:
        return f"byte {offset} of {self.name}"

    def _byte(self, cell: Cell, offset: int) -> Term:
        if cell is None:
            raise FaultError(f"{self.describe(offset)} is used, but was never written")
        if isinstance(cell, int):
            return terms.const(cell, 8)
        if type(cell[0]) is Sealed:
            raise UnreadableError(f"{self.describe(offset)} is used, which is for fe_mul_prepared")
        return terms.extract(cell[0], 8 * cell[1], 8)


@dataclass(frozen=True, slots=True)
class Address:
    """A place in a region. With a selector, there is one offset for each of its values."""

    region: Region
    offsets: tuple[int, ...]
    selector: Term | None = None
    end: int | None = None  # of the array that it is in, for a stand-in that knows no types

    @property
    def offset(self) -> int:
        if self.selector is not None:
            raise UnreadableError("only a load may use an address that depends on the inputs")
        return self.offsets[0]

    def __add__(self, distance: int) -> "Address":
        offsets = tuple([o + distance for o in self.offsets])
        return Address(self.region, offsets, self.selector, self.end)

    def load(self, size: int) -> Term:
        self._check(size)
        if self.selector is None:
            return self.region.load(self.offsets[0], size)
        return terms.lookup(self.selector, [self.region.load(o, size) for o in self.offsets])

    def store(self, value: Term) -> None:
        self._check(value.width // 8)
        self.region.store(self.offset, value)

    def _check(self, size: int) -> None:
        if self.end is not None and self.end < max(self.offsets) + size <= len(self.region.cells):
            raise FaultError(f"{size} bytes overrun an array in {self.region.name}")


class Window(Region):
    """Part of another region, as an object of its own."""

    def __init__(self, start: Address, size: int) -> None:
        super().__init__(start.region.name, size)
        self._whole, self._start = start.region, start.offset
        self.writable = start.region.writable

    def read(self, offset: int, size: int) -> list[Cell]:
        self.check("reads", offset, size)
        return self._whole.read(self._start + offset, size)

    def write(self, offset: int, cells: list[Cell]) -> None:
        self.check("writes", offset, len(cells))
        self._whole.write(self._start + offset, cells)
