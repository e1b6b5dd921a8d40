"""The layout of a GNU assembler file: its sections, labels, instructions and tables."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from curvesmith.verify.readers.assembly.macros import Macros
from curvesmith.verify.readers.source import Source
from curvesmith.verify.trouble import UnreadableError

WORD = "word"  # the mnemonic of a line that gives an instruction by its bits

# The preprocessor has macros of its own: these, and names that begin with an underscore.
SYMBOL = r"(?!(?:AVR|linux|unix)\b)(?:\.L|[A-Za-z])\w*"
_BUILT_IN_MACRO = re.compile(r"(?<![A-Za-z0-9_])_[A-Z_]")  # expanded in a line's comment too
# An assembler may take a longer number modulo 2^32.
_LABEL = re.compile(rf"({SYMBOL}|[1-9]\d{{0,3}}|0):\s*", re.ASCII)
_CODE_SECTION = re.compile(r'\.text|\.section\s+\.text(?:\.\w+)?, ?"ax", ?[@%]progbits')
_GLOBAL = re.compile(rf"\.globa?l\s+({SYMBOL})")
_TYPE = re.compile(rf"\.type\s+({SYMBOL}), ?[@%](function|object)")
_SIZE = re.compile(rf"\.size\s+({SYMBOL}), ?\. ?- ?\1")
_HIDDEN = re.compile(rf"\.hidden\s+({SYMBOL})")
_ALIGN = re.compile(r"\.balign\s+(1|2|4|8|16|32|64|128|256)|\.p2align\s+([0-8])")
_ENTRY = re.compile(r"0x[0-9a-fA-F]{1,16}|[1-9]\d{0,19}|0")
_OPERAND = re.compile(r"(?:\[[^\]]*\]|\{[^}]*\}|\([^)]*\)|[^,])+")
_STACK_NOTE = re.compile(r'\.section\s+\.note\.GNU-stack, ?"", ?[@%]progbits')
GUARDED_STACK_NOTE = re.compile(
    rf"^#if defined\(__ELF__\) && defined\(__unix__\)\n *({_STACK_NOTE.pattern})\n#endif$",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Dialect:
    comment: str
    table_section: str  # a pattern for its name
    entries: dict[str, int]  # the directives for data, and the bytes of each entry
    word: str  # the directive that gives an instruction by its bits; without one, no macros
    code_alignment: int  # the largest `.balign` in code that is padded with `nop` or not at all
    preamble: tuple[str, ...] = ()  # directives that must come before any code
    harmless: str = "(?!)"  # a pattern for directives that change no code
    function_mark: str = ""  # the directive that makes the next label a function
    pool: str = ""  # the directive that puts constants among the code
    mnemonic: str = r"[A-Za-z]\w*(?:\.[nw])?"
    operand_characters: str = r"\w\s.,:#=!()\[\]{}+-"  # none may begin a comment or a statement


@dataclass(frozen=True)
class Line:
    number: int
    mnemonic: str  # empty where the code ends: at a section's end, or a pool of constants
    operands: tuple[str, ...] = ()


@dataclass
class Table:
    alignment: int
    data: list[int] = field(default_factory=list)


class Listing:
    def __init__(self, source: Source, dialect: Dialect) -> None:
        self.source = source
        self.code: list[Line] = []
        self.labels: dict[str, int] = {}
        self.tables: dict[str, Table] = {}
        self.exported: dict[str, int] = {}  # with the line of each
        self.hidden: set[str] = set()  # from other shared objects, so no call goes through a PLT
        self.types: dict[str, str] = {}  # on Thumb a function's address has its low bit set
        self._dialect, self._awaited = dialect, set(dialect.preamble)
        self._table_section = re.compile(
            rf'\.section\s+{dialect.table_section}(?:\.\w+)?, ?"a", ?[@%]progbits'
        )
        self._instruction = re.compile(
            rf"({dialect.mnemonic})(?:\s+([{dialect.operand_characters}]+))?", re.ASCII
        )
        self._macros = Macros()
        self._sections: list[int] = []  # where in the code each begins
        self._numbered: defaultdict[str, list[int]] = defaultdict(list)
        self._in_tables = self._in_note = self._marked = False
        self._table: Table | None = None
        self._alignment = 1
        number = 0
        unguarded = GUARDED_STACK_NOTE.sub(r"\n\1\n", source.code())
        for number, text in enumerate(unguarded.split("\n"), 1):
            try:
                if text.lstrip().startswith("#"):
                    raise UnreadableError("this line of the preprocessor")
                if _BUILT_IN_MACRO.search(text):
                    raise UnreadableError("a name that the preprocessor may expand")
                code = text.partition(dialect.comment)[0]
                if not code.isascii():
                    raise UnreadableError("a character outside ASCII")
                if code.strip():
                    self._read(number, code.strip())
            except UnreadableError as error:
                error.place = source.place(number)
                raise
        self.code.append(Line(number, ""))

    def target(self, label: str, index: int) -> int:
        """Where the instruction at `index` goes to. `1b` and `1f` are relative to it."""
        if label in self.labels:
            return self.labels[label]
        positions = self._numbered.get(label[:-1], [])
        before, after = [p for p in positions if p <= index], [p for p in positions if p > index]
        if label.endswith("b") and before:
            return before[-1]
        if label.endswith("f") and after:
            return after[0]
        raise UnreadableError(f"`{label}` is no label in this file")

    def is_far(self, label: str, index: int) -> bool:
        """Whether the linker may put code of its own in the way from `index` to the label."""
        first, last = sorted((index, self.target(label, index)))
        is_apart = any(first <= start < last for start in self._sections)
        return is_apart or label in self.exported or label in self.types

    def _read(self, number: int, text: str) -> None:
        dialect = self._dialect
        if dialect.word and self._macros.define(text):
            return
        while label := _LABEL.match(text):
            self._define(label[1])
            text = text[label.end() :]
        text = self._macros.expand(text)
        head, _, rest = text.replace("\t", " ").partition(" ")
        if not text or _SIZE.fullmatch(text) or re.fullmatch(dialect.harmless, text):
            return
        if text in dialect.preamble:
            self._awaited.discard(text)
        elif _CODE_SECTION.fullmatch(text) or self._table_section.fullmatch(text):
            self._begin_section(number)
            self._in_tables = not _CODE_SECTION.fullmatch(text)
            self._table, self._alignment, self._in_note = None, 1, False
        elif _STACK_NOTE.fullmatch(text):
            self._begin_section(number)
            self._table, self._in_tables, self._in_note = None, True, True
        elif hidden := _HIDDEN.fullmatch(text):
            self.hidden.add(hidden[1])
        elif exported := _GLOBAL.fullmatch(text):
            self.exported[exported[1]] = number
        elif (typed := _TYPE.fullmatch(text)) and not self._is_taken(typed[1]):
            if self.types.setdefault(typed[1], typed[2]) != typed[2]:
                raise UnreadableError(f"{typed[1]} is given two types")
        elif text == dialect.function_mark and not self._in_tables:
            self._marked = True
        elif (align := _ALIGN.fullmatch(text)) and (
            self._in_tables or _alignment(align) <= dialect.code_alignment
        ):
            self._table, self._alignment = None, _alignment(align)
        elif head in dialect.entries and self._table is not None:
            self._table.data += _bytes(rest, dialect.entries[head])
        elif self._in_tables or self._awaited:
            raise UnreadableError("this line of assembly, in this place")
        elif text == dialect.pool:
            self.code.append(Line(number, ""))
        elif head == dialect.word:
            self.code.append(Line(number, WORD, (str(self._macros.value(rest)),)))
        elif (instruction := self._instruction.fullmatch(text)) and head.lower() != WORD:
            self.code.append(Line(number, head.lower(), _operands(instruction[2] or "")))
        else:
            raise UnreadableError("this line of assembly")

    def _begin_section(self, number: int) -> None:
        self._sections.append(len(self.code))
        self.code.append(Line(number, ""))

    def _is_taken(self, name: str) -> bool:
        return name in self.labels or name in self.tables or name in self._macros.constants

    def _define(self, name: str) -> None:
        is_function = self._marked or self.types.get(name) == "function"
        misplaced = (name.isdigit() or is_function) if self._in_tables else self._awaited
        if self._is_taken(name) or misplaced or self._in_note:
            raise UnreadableError(f"the label {name} cannot be defined here")
        self._marked = False
        if self._in_tables:
            self.tables[name] = self._table = Table(self._alignment)
            self._alignment = 1
        elif name.isdigit():
            self._numbered[name].append(len(self.code))
        else:
            self.labels[name] = len(self.code)


def _alignment(directive: re.Match[str]) -> int:
    return int(directive[1]) if directive[1] else 1 << int(directive[2])


def _operands(text: str) -> tuple[str, ...]:
    parts = _OPERAND.findall(text)
    if ",".join(parts) != text:
        raise UnreadableError("an operand is missing")
    return tuple(part.strip() for part in parts)


def _bytes(text: str, size: int) -> bytes:
    entries = [entry.strip() for entry in text.split(",")]
    if not all(_ENTRY.fullmatch(entry) and int(entry, 0) < 256**size for entry in entries):
        raise UnreadableError("a table entry that is not a plain number of its size")
    return b"".join(int(entry, 0).to_bytes(size, "little") for entry in entries)
