"""Objects at addresses that are unknown in a proof, and apart from each other in a concrete run."""

from curvesmith.verify.readers.assembly.listing import Table
from curvesmith.verify.symbolic import terms, walks
from curvesmith.verify.symbolic.indices import Enumeration, Enumerator
from curvesmith.verify.symbolic.memory import Address, Region
from curvesmith.verify.symbolic.run import ConventionError, Run
from curvesmith.verify.symbolic.terms import Op, Term
from curvesmith.verify.trouble import FaultError, UnreadableError

_SLOT_BYTES = 0x800


class Stack(Region):
    """It grows down. An interrupt may overwrite all that lies below `top` and the red zone."""

    def __init__(self, size: int, ram: int | None, red_zone: int = 0) -> None:
        super().__init__("the stack", size)
        self._floor = max(red_zone, size - ram if ram else 0)
        self._red_zone = red_zone
        self.top = size
        self.bound: int | None = None  # the most bytes that the manifest says are used

    @property
    def depth(self) -> int:
        return len(self.cells) - self.top

    def keep_bound(self, offset: int) -> None:
        if self.bound is not None and (used := len(self.cells) - offset) > self.bound:
            raise ConventionError(
                f"it uses {used} bytes of stack, and the manifest's bound is {self.bound}"
            )

    def move(self, top: int) -> None:
        self.keep_bound(top)
        if top < self._floor:
            raise ConventionError("the stack outgrows the RAM of the part")
        if top > len(self.cells):
            raise ConventionError("the stack pointer leaves the function's own stack")
        for offset in range(self.top, top):
            self.cells[offset - self._red_zone] = None
        self.top = top

    def lose_red_zone(self) -> None:
        self.cells[self.top - self._red_zone : self.top] = [None] * self._red_zone

    def push(self, value: Term) -> None:
        self.move(self.top - value.width // 8)
        self.store(self.top, value)

    def pop(self, size: int) -> Term:
        value = self.load(self.top, size)
        self.move(self.top + size)
        return value

    def check(self, verb: str, offset: int, size: int) -> None:
        if offset < self.top - self._red_zone:
            limit = "the red zone" if self._red_zone else "the stack pointer"
            raise FaultError(f"it {verb} below {limit}")
        if offset + size > len(self.cells):
            raise FaultError(f"it {verb} its caller's stack")
        self.keep_bound(offset)

    def describe(self, offset: int) -> str:
        return f"byte {offset - self.top} from the top of the stack"


class AddressSpace:
    def __init__(self, run: Run, bits: int) -> None:
        self.starts: dict[Region, Term] = {}
        self.alignments: dict[Region, int] = {}
        self.tables: dict[str, Region] = {}
        self._run, self._bits = run, bits
        self._enumerator = Enumerator(run)
        self._returns: dict[Term, int] = {}
        # Wide addresses lie high, so that a run notices a pointer that is cut to 32 bits.
        self._free = 0x7F00_0000_0100 if bits == 64 else 0x100

    def place(self, region: Region, alignment: int = 1) -> Term:
        if region not in self.starts:
            name = region.address_name or f"start of object {len(self.starts)}"
            low = alignment.bit_length() - 1
            if self._run.values is None:
                high = terms.var(name + self._run.suffix, self._bits - low, terms.PLACEMENT)
            else:
                # Only the low byte is free here. It decides where a pointer's arithmetic carries.
                start = self._free + (self._run.input(name, 8).ones << low) % 256
                high = terms.const(start >> low, self._bits - low)
                self._free += len(region.cells) // 256 * 256 + _SLOT_BYTES
            self.starts[region] = terms.shift_left(terms.resize(high, self._bits), low)
            self.alignments[region] = alignment
        return self.starts[region]

    def table(self, name: str, table: Table) -> Term:
        if name not in self.tables:
            self.tables[name] = region = Region(name, len(table.data))
            region.write(0, [*table.data])
            region.writable = False
        return self.place(self.tables[name], table.alignment)

    def pointer(self, region: Region, offset: int) -> Term:
        return terms.add(self.starts[region], terms.const(offset, self._bits))

    def resolve(self, pointer: Term) -> Address:
        region = self.region_of(pointer)
        choices = self._enumerator.enumerate(terms.sub(pointer, self.starts[region]))
        return Address(region, choices.values, choices.selector)

    def enumerate(self, term: Term) -> Enumeration:
        return self._enumerator.enumerate(term)

    def link(self, position: int) -> Term:
        """A return address. All that code can do with it is to return there."""
        link = terms.var(f"return address {len(self._returns)}{self._run.suffix}", self._bits)
        self._returns[link] = position
        return link

    def follow(self, link: Term) -> int:
        if link not in self._returns:
            raise FaultError("it returns with no return address")
        return self._returns[link]

    def region_of(self, pointer: Term) -> Region:
        if self._run.values is not None and pointer.known is not None:
            return min(self.starts, key=lambda r: _gap(pointer.ones - self.starts[r].ones, r))
        parts = set(walks.postorder([pointer], lambda t: not t.depends & terms.PLACEMENT))
        regions = [
            region
            for region, start in self.starts.items()
            if any(t.op is Op.VAR and t in parts for t in walks.postorder([start]))
        ]
        if len(regions) != 1:
            raise UnreadableError("an address is not that of one object plus an offset")
        return regions[0]


def _gap(offset: int, region: Region) -> int:
    return max(-offset, offset - len(region.cells), 0)
