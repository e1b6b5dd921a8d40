"""The word IR: functions of SSA operations on unsigned words, over arrays and constant tables."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import islice

from curvesmith.generator.ir.primitives import Primitive


@dataclass(eq=False, slots=True)
class Value:
    """A word that is assigned once."""

    bits: int
    possible: int  # the bits that are not known to be zero
    name: str = ""


Operand = Value | int

PAGE = 256  # bytes whose addresses differ in the low byte alone


class Storage(Enum):
    ELEMENT = auto()  # a parameter; any two are the same field element, or do not overlap
    WORDS = auto()  # a parameter that no other overlaps, if it is written
    LOCAL = auto()
    CONSTANT = auto()  # the entries of a table; an index may run on into the rows that follow


@dataclass(frozen=True, eq=False)
class Array:
    name: str
    storage: Storage
    words: int  # in each row
    bits: int  # of each row; those above are zero
    rows: int | None = None
    writable: bool = True
    is_sized: bool = True  # if not, an argument gives its length, and `words` is the most
    struct: str = "fe"  # the type of an element, without the prefix
    table: "Table | None" = None  # of a constant
    # If not 0, the rows are aligned to pages, with so many words of each on a page. A row that
    # depends on data is then given by its offset in a page.
    paged: int = 0

    @property
    def size(self) -> int:
        if self.paged:
            return self.offset((self.rows or 1) - 1, self.words - 1) + PAGE
        return self.words * (self.rows or 1)

    def offset(self, row: int, index: int) -> int:
        """On pages, from the start of the first."""
        page, index = divmod(index, self.paged)
        return page * PAGE + row * PAGE // (self.rows or 1) + index


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    summary: str
    bits: int  # of each entry
    entries: tuple[int, ...]


@dataclass(frozen=True)
class Affine:
    """A constant plus multiples of loop counters, or of a count that a loop has run through."""

    terms: tuple[tuple[str, int], ...]
    constant: int = 0

    def __add__(self, other: "Index") -> "Affine":
        if isinstance(other, int):
            return Affine(self.terms, self.constant + other)
        return Affine(self.terms + other.terms, self.constant + other.constant)

    def __radd__(self, other: int) -> "Affine":
        return self + other

    def __mul__(self, factor: int) -> "Affine":
        return Affine(tuple((name, k * factor) for name, k in self.terms), self.constant * factor)

    def __sub__(self, other: int) -> "Affine":
        return self + -other

    def __rsub__(self, other: int) -> "Affine":
        return self * -1 + other


Index = Affine | int


@dataclass(frozen=True, slots=True)
class Cell:
    """A word of an array. Only the row may depend on data."""

    array: Array
    index: Index = 0
    row: Index | Value = 0

    @property
    def is_fixed(self) -> bool:
        return isinstance(self.index, int) and isinstance(self.row, int)


class Opcode(Enum):
    XOR = auto()
    AND = auto()
    OR = auto()
    SHL = auto()  # by a constant
    SHR = auto()  # by a constant
    SHL_BY = auto()  # by a value, which is less than the width
    SHR_BY = auto()
    SHL_OUT = auto()  # what SHL_BY pushes out, as the next word up would receive it
    SHR_OUT = auto()  # what SHR_BY pushes out, as the next word down would receive it
    TOP_BIT = auto()  # the index of the top set bit, and 0 for 0; a byte
    ABOVE = auto()  # 1 if the first is the greater, and otherwise 0; a byte
    SWAP = auto()  # the halves of a byte; only where that is an instruction
    NEG = auto()
    ADD = auto()  # only where integers are held in C's own types
    SUB = auto()
    MUL = auto()  # the integer product, at twice the width unless C's own types hold it
    RESIZE = auto()  # truncate, or extend with zeros


@dataclass(eq=False, slots=True)
class Op:
    """A result that is a number, not a value, is known or not wanted."""

    results: tuple[Operand, ...]
    operands: tuple[Operand, ...]

    def defined(self) -> list[Value]:
        return [result for result in self.results if isinstance(result, Value)]

    def used(self) -> list[Value]:
        return [operand for operand in self.operands if isinstance(operand, Value)]


@dataclass(eq=False, slots=True)
class Compute(Op):
    opcode: Opcode


@dataclass(eq=False, slots=True)
class Intrinsic(Op):
    """One added opcode: the machine's match for the primitive. Operands and results are words."""

    primitive: Primitive


@dataclass(eq=False, slots=True)
class Shift(Op):
    """Shifts n words, lowest first, left by less than a word, and gives n + 1."""

    amount: int


@dataclass(eq=False, slots=True)
class OnNumbers(Op):
    """On numbers of several words, lowest first. No carry outlives one of these operations."""

    lengths: tuple[int, ...]  # the words of each number among the operands
    limits: tuple[int, ...]  # the greatest value of each

    def numbers(self) -> list[tuple[Operand, ...]]:
        words = iter(self.operands)
        return [tuple(islice(words, length)) for length in self.lengths]


@dataclass(eq=False, slots=True)
class Add(OnNumbers):
    """a + b, which fits the results."""


@dataclass(eq=False, slots=True)
class Subtract(OnNumbers):
    """a - b, which is not negative, and fits the results."""


@dataclass(eq=False, slots=True)
class SubtractModulo(OnNumbers):
    """a - b, plus d if that is negative. The outcome is in 0 .. d - 1, and takes no branch."""


@dataclass(eq=False, slots=True)
class MultiplyAdd(OnNumbers):
    """c + a * b, which fits the results. The numbers come in the order c, a, b."""


@dataclass(eq=False, slots=True)
class Load(Op):
    """Its operand, if it has one, is the row of its cell."""

    cell: Cell


@dataclass(eq=False, slots=True)
class Store(Op):
    cell: Cell


@dataclass(eq=False, slots=True)
class Lookup(Op):
    table: Table


@dataclass(eq=False, slots=True)
class Call(Op):
    """Passes a pointer for each of the callee's arrays, then the operands."""

    callee: "Function"
    pointers: tuple[Cell, ...]


class Part(Enum):
    """Of a count. After a loop over it, its name is an index, as a count's is."""

    ODD = "odd"
    PAIRS = "pairs"

    def of(self, count: int) -> int:
        return count % 2 if self is Part.ODD else count // 2


@dataclass(eq=False, slots=True)
class Loop(Op):
    """Values pass into the body. Only arrays and the `carried` values outlast a turn.

    Those start as the operands, are renewed by the `Continue` that ends the body, and end as the
    results. With a `count`, which is from 1 to 255, the loop takes `count + turns` turns.
    """

    counter: str
    turns: int
    body: list[Op]
    carried: tuple[Value, ...] = ()
    count: Value | None = None
    part: Part | None = None  # if it takes only this part of the count

    def used(self) -> list[Value]:
        return [value for value in (*self.operands, self.count) if isinstance(value, Value)]

    def turns_at(self, count: int) -> int:
        if self.part:
            return self.part.of(count)
        return self.turns + (count if self.count else 0)


@dataclass(eq=False, slots=True)
class Continue(Op):
    """Its operands are what the loop carries into the next turn."""


@dataclass(eq=False, slots=True)
class Return(Op):
    pass


@dataclass(eq=False, slots=True)
class Note(Op):
    """A comment on the operations that follow."""

    text: str
    is_fence: bool = False  # no store after it is scheduled before it


@dataclass(eq=False)
class Function:
    """Its name lacks the prefix. A helper is called by other functions of this IR alone."""

    name: str
    summary: str
    method: str = ""
    is_helper: bool = False
    arrays: list[Array] = field(default_factory=list)
    scalars: list[Value] = field(default_factory=list)
    locals: list[Array] = field(default_factory=list)
    body: list[Op] = field(default_factory=list)
    is_primitive: bool = False  # it stands for an instruction, and a back end supplies its text
    # In C its scalars are volatile, so that a compiler which inlines it learns nothing of them.
    hides_scalars: bool = False
    is_fused: bool = False  # it is a formula: no element that it writes is any other
    word: int | None = None  # of its arrays in C, if that is not the kernel's
    constants: list[Array] = field(default_factory=list)

    @property
    def returned_bits(self) -> int | None:
        last = self.body[-1]
        return last.used()[0].bits if isinstance(last, Return) else None

    def callees(self) -> list["Function"]:
        return list(dict.fromkeys(op.callee for op, _ in walk(self.body) if isinstance(op, Call)))

    def tables(self) -> list[Table]:
        looked_up = (op.table for op, _ in walk(self.body) if isinstance(op, Lookup))
        whole = (array.table for array in self.constants if array.table)
        return list(dict.fromkeys([*looked_up, *whole]))


def walk(block: list[Op], times: int = 1, count: int = 1) -> Iterator[tuple[Op, int]]:
    """Every operation, those in loops too, with the number of times that it runs."""
    for op in block:
        yield op, times
        if isinstance(op, Loop):
            yield from walk(op.body, times * op.turns_at(count), count)
