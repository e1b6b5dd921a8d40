"""Keeps track of where X, Y and Z point, and writes the code that moves them."""

from collections import defaultdict

from curvesmith.generator.backends.avr.layout import Layout
from curvesmith.generator.backends.avr.loops import Code
from curvesmith.generator.backends.avr.steps import (
    POINTER_NAMES,
    SPILLS,
    Stream,
    X,
    Y,
    Z,
    add_to_pair,
    op,
)
from curvesmith.generator.ir.routines import Names
from curvesmith.generator.ir.words import Storage
from curvesmith.isa.avr import MAX_DISPLACEMENT

FRAME = Stream(SPILLS)


class Pointers:
    def __init__(self, layout: Layout, names: Names) -> None:
        self.code: Code = []
        self.at: dict[int, tuple[Stream, int]] = {Y: (FRAME, 0)}
        self.coming: dict[Stream, list[int]] = defaultdict(list)  # offsets, the soonest last
        self.homeless: dict[Stream, None] = {}  # with any of these, the code is of no use
        self._layout, self._names = layout, names

    @property
    def y_offset(self) -> int:
        return self.at[Y][1] if self.holds(Y, FRAME) else 0

    def holds(self, pointer: int, stream: Stream) -> bool:
        return pointer in self.at and self.at[pointer][0] == stream

    def point(self, pointer: int, stream: Stream) -> None:
        """Somewhere on the stream."""
        if not self.holds(pointer, stream):
            remark = f"{POINTER_NAMES[pointer]} = {spell(stream)}"
            self.at[pointer] = stream, self.copy(pointer, stream, remark)

    def move(self, pointer: int, offset: int) -> None:
        stream, at = self.at[pointer]
        self.code += add_to_pair(pointer, offset - at)
        self.at[pointer] = stream, offset

    def copy(self, pair: int, stream: Stream, remark: str) -> int:
        """Puts an address on the stream in a pair, and gives its offset."""
        if stream.array.storage is Storage.LOCAL and not stream.terms:
            self.code.append(op("movw", pair, Y, remark=remark))
            return self.y_offset - self._layout.start[stream.array]
        if stream.array.table and not stream.terms:
            symbol = self._names.symbol(stream.array.name)
            self.code += [op("ldi", pair, f"lo8({symbol})"), op("ldi", pair + 1, f"hi8({symbol})")]
        elif stream in self._layout.pair:
            self.code.append(op("movw", pair, self._layout.pair[stream], remark=remark))
        else:
            low, high = self._slot(stream)
            self.code += [op("ldd", pair, low, remark=remark), op("ldd", pair + 1, high)]
        return 0

    def add(self, pair: int, stream: Stream, remark: str) -> int:
        """Adds an address on a stream to a pair, and gives its offset."""
        if stream.array.table and not stream.terms:
            negative = f"-({self._names.symbol(stream.array.name)})"
            self.code.append(op("subi", pair, f"lo8({negative})"))
            self.code.append(op("sbci", pair + 1, f"hi8({negative})", remark=remark))
            return 0
        is_in_frame = stream.array.storage is Storage.LOCAL and not stream.terms
        source = Y if is_in_frame else self._layout.pair.get(stream)
        if source is None:
            low, high = self._slot(stream)
            self.code += [op("ldd", 0, low), op("add", pair, 0), op("ldd", 0, high)]
        else:
            self.code.append(op("add", pair, source))
        self.code.append(op("adc", pair + 1, source + 1 if source else 0, remark=remark))
        return self.y_offset - self._layout.start[stream.array] if is_in_frame else 0

    def keep(self, stream: Stream, pair: int) -> None:
        """Sends a pair to the stream's home."""
        remark = f"keep {spell(stream)}"
        if stream not in self._layout.pair:
            low, high = self._slot(stream)
            self.code += [op("std", low, pair, remark=remark), op("std", high, pair + 1)]
        elif self._layout.pair[stream] != pair:
            self.code.append(op("movw", self._layout.pair[stream], pair, remark=remark))

    def operand(self, pointer: int, offset: int) -> str:
        """Of the access that comes next on the pointer's stream."""
        stream, at = self.at[pointer]
        coming = self.coming[stream]
        coming.pop()
        if pointer != X:
            self.reach(pointer, offset)
            return f"{POINTER_NAMES[pointer]}+{offset - self.at[pointer][1]}"
        if offset == at - 1:
            self.at[X] = stream, offset
            return "-X"
        self.move(X, offset)
        if coming and coming[-1] > offset:
            self.at[X] = stream, offset + 1
            return "X+"
        return "X"

    def in_flash(self, offset: int) -> str:
        """The operand of the `lpm` that comes next on Z's stream."""
        self.move(Z, offset)
        stream, _ = self.at[Z]
        self.coming[stream].pop()
        self.at[Z] = stream, offset + 1
        return "Z+"

    def reach(self, pointer: int, offset: int) -> None:
        """If Y or Z must move, it goes where it reaches the longest run of accesses to come."""
        stream, at = self.at[pointer]
        if 0 <= offset - at <= MAX_DISPLACEMENT:
            return
        low = high = offset
        for coming in reversed(self.coming[stream]):
            if max(high, coming) - min(low, coming) > MAX_DISPLACEMENT:
                break
            low, high = min(low, coming), max(high, coming)
        self.move(pointer, min(low, max(0, high - MAX_DISPLACEMENT)))

    def _slot(self, stream: Stream) -> tuple[str, str]:
        if stream not in self._layout.slot:
            self.homeless[stream] = None
            return "", ""
        slot = self._layout.slot[stream]
        if not 0 <= slot - self.y_offset < MAX_DISPLACEMENT:
            self.move(Y, max(0, slot + 1 - MAX_DISPLACEMENT))
        low = slot - self.y_offset
        return f"Y+{low}", f"Y+{low + 1}"


def spell(stream: Stream, offset: int = 0) -> str:
    if not (stream.terms or offset):
        return stream.array.name
    return f"{stream.array.name} + {stream.spell(offset)}".replace("+ -", "-")
