"""Sizes, symbols and contents of what the compiler wrote."""

import io
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from curvesmith.errors import Diagnostic, MissingToolError
from curvesmith.measure.program import missing_module

_WRITABLE, _ALLOCATED, _EXECUTABLE = 1, 2, 4
# These are loaded, but are the tools' book-keeping and not the kernel's code or constants.
_METADATA = (".eh_frame", ".sframe", ".note", ".harness")


@dataclass(frozen=True)
class Symbol:
    name: str
    address: int
    size: int
    is_function: bool
    is_global: bool
    is_exported: bool  # global, and not hidden


class Elf:
    """An object file or an executable."""

    def __init__(self, path: Path) -> None:
        try:
            from elftools.elf.elffile import ELFFile
        except ImportError:
            raise missing_module("pyelftools") from None
        contents = path.read_bytes()
        if not contents.startswith(b"\x7fELF"):
            raise MissingToolError(
                Diagnostic(
                    "the compiler does not write ELF files, so its output cannot be measured",
                    help="use gcc or clang on Linux or BSD",
                )
            )
        self._file = ELFFile(io.BytesIO(contents))
        self._loaded = [
            section
            for section in self._file.iter_sections()
            if section["sh_flags"] & _ALLOCATED and not section.name.startswith(_METADATA)
        ]

    @property
    def flash(self) -> int:
        """Code, constants and the first values of variables."""
        return sum(s["sh_size"] for s in self._loaded if s["sh_type"] != "SHT_NOBITS")

    @property
    def static_ram(self) -> int:
        return sum(s["sh_size"] for s in self._loaded if s["sh_flags"] & _WRITABLE)

    @property
    def code(self) -> range:
        """The addresses from the first instruction to the last."""
        sections = [s for s in self._loaded if s["sh_flags"] & _EXECUTABLE]
        ends = (s["sh_addr"] + s["sh_size"] for s in sections)
        return range(min(s["sh_addr"] for s in sections), max(ends))

    @cached_property
    def symbols(self) -> list[Symbol]:
        """Those that are defined, in order of address."""
        from elftools.elf.sections import SymbolTableSection

        symbols = [
            Symbol(
                symbol.name,
                symbol["st_value"],
                symbol["st_size"],
                is_function=symbol["st_info"]["type"] == "STT_FUNC",
                is_global=symbol["st_info"]["bind"] != "STB_LOCAL",
                is_exported=symbol["st_info"]["bind"] != "STB_LOCAL"
                and symbol["st_other"]["visibility"] == "STV_DEFAULT",
            )
            for table in self._file.iter_sections()
            if isinstance(table, SymbolTableSection)
            for symbol in table.iter_symbols()
            if symbol["st_shndx"] != "SHN_UNDEF"
        ]
        return sorted(symbols, key=lambda symbol: symbol.address)

    def addresses(self) -> dict[str, int]:
        """Where each global symbol is."""
        return {symbol.name: symbol.address for symbol in self.symbols if symbol.is_global}

    def function_finder(self) -> Callable[[int], str | None]:
        """Names the function that holds an address. Library assembly may have mere labels."""
        names: dict[int, str] = {}
        end = 0
        for symbol in sorted(self.symbols, key=lambda s: (s.address & ~1, not s.size)):
            start = symbol.address & ~1  # the low bit marks Thumb code
            if symbol.is_function or (symbol.is_global and start >= end):
                names.setdefault(start, symbol.name)
                end = max(end, start + symbol.size)
        starts = list(names)

        def function_at(address: int) -> str | None:
            following = bisect_right(starts, address)
            return names[starts[following - 1]] if following else None

        return function_at

    def image(self) -> bytes:
        """What a programmer would write to flash, from address 0."""
        image = bytearray()
        segments = [s for s in self._file.iter_segments("PT_LOAD") if s["p_filesz"]]
        for segment in sorted(segments, key=lambda s: s["p_paddr"]):
            image = image.ljust(segment["p_paddr"], b"\xff") + segment.data()
        return bytes(image)
