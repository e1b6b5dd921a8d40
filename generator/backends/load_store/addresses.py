"""Cells of arrays as a base register and an offset. A loop carries a pointer for each stream."""

from collections.abc import Mapping
from typing import NamedTuple

from curvesmith.generator.backends.load_store.emitter import Emitter
from curvesmith.generator.backends.load_store.steps import WORD_BYTES
from curvesmith.generator.ir.words import (
    Affine,
    Array,
    Call,
    Cell,
    Index,
    Load,
    Loop,
    Store,
    Value,
    walk,
)


class Stream(NamedTuple):
    """The start of an array, plus so many bytes for each unit of some counters."""

    array: Array
    terms: tuple[tuple[str, int], ...] = ()


class Addresses:
    def __init__(
        self,
        code: Emitter,
        parameters: Mapping[Array, int],
        frame: Mapping[Array, int],
        scalars: Mapping[str, int],
    ) -> None:
        self._code, self._frame, self._scalars = code, frame, scalars
        # Each of these is valid until the end of the loop that made it.
        self.pointers: dict[object, int] = {Stream(a): p for a, p in parameters.items()}
        self.pointers.update((Stream(array), code.core.stack_pointer) for array in frame)

    def pointer_to(self, cell: Cell) -> int:
        stream, offset = self._locate(cell)
        return self._code.add_constant(self._pointer(stream), offset)

    def table(self, symbol: str) -> int:
        """It is loaded once: assemblers differ on whether two loads share their literal."""
        if symbol not in self.pointers:
            self.pointers[symbol] = self._code.address_of(symbol)
        return self.pointers[symbol]

    def reach(self, cell: Cell, row: int | None = None) -> tuple[int, int]:
        """A base and an offset that one load or store can take. `row` holds a computed row."""
        code, core = self._code, self._code.core
        stream, offset = self._locate(cell)
        base = self._pointer(stream)
        if row is not None:
            if (stream, row) not in self.pointers:
                scaled = code.times(row, cell.array.words * WORD_BYTES)
                self.pointers[stream, row] = code.add(base, scaled)
            base = self.pointers[stream, row]
        reach = core.stack_offsets if base == core.stack_pointer else core.offsets
        if offset in reach:
            return base, offset
        span = core.offsets.stop
        start = self._frame.get(cell.array, 0)
        page = start + (offset - start) // span * span
        if (base, page) not in self.pointers:
            self.pointers[base, page] = code.add_constant(base, page)
        return self.pointers[base, page], offset - page

    def streams_of(self, loop: Loop) -> list[Stream]:
        """Those that move with this loop, without the counters of the loops inside it."""
        cells: list[Cell] = []
        for op, _ in walk(loop.body):
            if isinstance(op, Load | Store | Call):
                cells += op.pointers if isinstance(op, Call) else [op.cell]
        streams = (self._locate(cell)[0] for cell in cells)
        return list(
            dict.fromkeys(
                Stream(array, terms[: position + 1])
                for array, terms in streams
                for position, (name, _) in enumerate(terms)
                if name == loop.counter
            )
        )

    def start_of(self, stream: Stream) -> int:
        return self._code.add_constant(self._pointer(Stream(stream.array, stream.terms[:-1])), 0)

    def _pointer(self, stream: Stream) -> int:
        if stream not in self.pointers:
            name, stride = stream.terms[-1]
            base = self._pointer(Stream(stream.array, stream.terms[:-1]))
            self.pointers[stream] = self._code.add(
                base, self._code.times(self._scalars[name], stride)
            )
        return self.pointers[stream]

    def _locate(self, cell: Cell) -> tuple[Stream, int]:
        index = cell.index
        if not isinstance(cell.row, Value):
            index = index + cell.row * cell.array.words
        start = self._frame.get(cell.array, 0)
        if isinstance(index, int):
            return Stream(cell.array), start + index * WORD_BYTES
        strides: dict[str, int] = {}
        for name, factor in index.terms:
            strides[name] = strides.get(name, 0) + factor * WORD_BYTES
        # Counts come first. The names of counters are in alphabetical order from the outermost.
        terms = sorted(strides.items(), key=lambda term: (term[0] not in self._scalars, term[0]))
        return Stream(cell.array, tuple(terms)), start + index.constant * WORD_BYTES


def describe(cell: Cell) -> str:
    if isinstance(cell.row, Value) or cell.array.table:
        return ""
    row = f"[{_spell(cell.row)}]" if cell.array.rows else ""
    return f"{cell.array.name}{row}[{_spell(cell.index)}]"


def _spell(index: Index) -> str:
    if not isinstance(index, Affine):
        return str(index)
    parts = [{1: name, -1: f"-{name}"}.get(k, f"{k}{name}") for name, k in index.terms]
    if index.constant:
        parts.insert(0 if parts[0].startswith("-") else len(parts), str(index.constant))
    return " + ".join(parts).replace("+ -", "- ")
