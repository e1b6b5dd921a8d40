"""The two forms of AVR code: steps, which the allocator works on, and final instructions."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from curvesmith.generator.extensions.recognise import Match
from curvesmith.generator.ir.words import Array, Function, Part, Storage, Table
from curvesmith.isa.avr import INSTRUCTIONS, Record

X, Y, Z = 26, 28, 30
POINTER_NAMES = {X: "X", Y: "Y", Z: "Z"}
ARGUMENT_REGISTERS = (24, 22, 20, 18, 16)
RESULT_REGISTER = 24
CALL_SAVED = range(2, 18)

# Stands for the spill slots, however many they turn out to be.
SPILLS = Array("spills", Storage.LOCAL, 0, 0)


class Action(Enum):
    ALU = auto()  # one instruction on its first source, with a second source or a constant
    CHAIN = auto()  # shifts its sources, lowest first, as one number: left, or right if negative
    SUM = auto()  # a carry chain: each of its `links` works on the source in the same position
    COMPARE = auto()  # shifts a bit into its first source: whether the second is below the third
    POWER = auto()  # shifts its first source, a 1, left by the second, or if `number` < 0 by 7 - it
    MULTIPLY = auto()  # and shifts the product left by `number`
    PRODUCT = auto()  # of integers; the allocator makes it a MULTIPLY, and moves to a pair
    ADDED = auto()  # an added opcode: its results are the outputs of `match`, then the clobbers
    MOVE = auto()
    CONSTANT = auto()
    LOAD = auto()
    STORE = auto()
    ROW = auto()  # points Z at the row of `array` that the first source numbers
    LOAD_ROW = auto()  # from the row that Z was last pointed at
    LOOKUP = auto()
    CALL = auto()
    LOOP = auto()  # its results are the bytes of its counter, and then the carried values
    REPEAT = auto()  # ends a turn: its sources renew those, and its results are their last values
    RETURN = auto()
    NOTE = auto()


_IN_PLACE = (Action.ALU, Action.CHAIN, Action.COMPARE, Action.POWER, Action.LOOP)


@dataclass(frozen=True, eq=False)
class Counter:
    """Of one loop. An index counts up from 0; the register that ends the loop counts down."""

    name: str
    number: int  # loops are numbered in the order in which they begin
    outer: "Counter | None"
    turns: int  # beyond the count, if it has one
    count: str = ""  # the name of a run-time count
    holds_row: bool = False  # Z stays on one row from turn to turn
    part: Part | None = None  # of the count

    @property
    def size(self) -> int:
        return 1 if self.turns <= 256 else 2

    def is_within(self, other: "Counter") -> bool:
        return self is other or (self.outer is not None and self.outer.is_within(other))


Terms = tuple[tuple[Counter, int], ...]  # each counter with its stride, the outermost first


class Stream(NamedTuple):
    """An address that moves as loops turn: the start of an array, plus multiples of counters."""

    array: Array
    terms: Terms = ()

    @property
    def counter(self) -> Counter | None:
        return self.terms[-1][0] if self.terms else None

    def stride(self, counter: Counter) -> int:
        return dict(self.terms).get(counter, 0)

    def before(self, number: int) -> "Stream":
        """Where it is when the loops from this number on are yet to turn."""
        return Stream(self.array, tuple(term for term in self.terms if term[0].number < number))

    def spell(self, offset: int = 0) -> str:
        """As an index."""
        parts = [(k, c.name if abs(k) == 1 else f"{abs(k)}{c.name}") for c, k in self.terms]
        parts += [(offset, str(abs(offset)))] * bool(offset or not parts)
        parts.sort(key=lambda part: part[0] < 0)
        return "".join(f" {'-' if k < 0 else '+'} {text}" for k, text in parts).lstrip(" +")


class Link(NamedTuple):
    """An instruction of a carry chain."""

    mnemonic: str
    other: int | None = None  # the position among the sources of its second operand
    constant: int | None = None  # or the operand itself


@dataclass(slots=True)
class Step:
    """A few instructions that stay together, so no flag lives from one step to the next.

    Registers are virtual before allocation, and physical after it. Some steps work in place:
    each result takes the register of the source in the same position.
    """

    action: Action
    results: tuple[int, ...] = ()
    sources: tuple[int, ...] = ()
    text: str = ""  # a mnemonic or a comment
    number: int | None = None  # a constant, an offset into `array`, or a count of bits
    array: Array | None = None
    table: Table | None = None
    callee: Function | None = None
    pointers: tuple[tuple[Stream, int], ...] = ()
    terms: Terms = ()  # add to the offset
    counter: Counter | None = None
    match: Match | None = None
    links: tuple[Link, ...] = ()  # a result beyond them is a mask of the last carry

    @property
    def tied(self) -> int:
        if self.links:
            return len(self.links)
        return len(self.results) if self.action in _IN_PLACE else 0

    @property
    def needs_upper(self) -> bool:
        """Only r16 and up take a constant operand."""
        if self.counter:
            return self.counter.part is Part.PAIRS
        return self.action in (Action.ALU, Action.POWER) and self.number is not None


@dataclass(frozen=True)
class Selection:
    steps: list[Step]
    constants: dict[int, int]  # virtual registers that no step defines: they are made on demand
    arguments: dict[int, int]  # the virtual registers that arrive in physical ones


class Added(NamedTuple):
    """What the table of instructions does not say of a use of an added opcode."""

    cycles: int
    written: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Instruction:
    """An operand that is a number is a register. Without a mnemonic, the line is a remark alone."""

    mnemonic: str
    operands: tuple[int | str, ...] = ()
    remark: str = ""
    label: str = ""
    added: Added | None = None

    @property
    def record(self) -> Record:
        return Record(self.added.cycles) if self.added else INSTRUCTIONS[self.mnemonic]

    @property
    def written(self) -> tuple[int, ...]:
        if self.added:
            return self.added.written
        if self.mnemonic == "mul":
            return 0, 1
        if not self.mnemonic or not self.record.writes:
            return ()
        first = self.operands[0]
        assert isinstance(first, int)
        return tuple(range(first, first + self.record.writes))


def op(mnemonic: str, *operands: int | str, remark: str = "") -> Instruction:
    return Instruction(mnemonic, operands, remark)


def note(text: str) -> Instruction:
    return Instruction("", (), text)


def loop_bodies(steps: list[Step]) -> dict[Counter, range]:
    """The positions between each LOOP and its REPEAT."""
    bodies: dict[Counter, range] = {}
    for position, step in enumerate(steps):
        if step.counter is not None:
            start = position + 1 if step.action is Action.LOOP else bodies[step.counter].start
            bodies[step.counter] = range(start, position)
    return bodies


def add_to_pair(pair: int, amount: int) -> list[Instruction]:
    """For a pair from r16 up."""
    if amount == 0:
        return []
    if pair >= 24 and abs(amount) < 64:
        return [op("adiw" if amount > 0 else "sbiw", pair, str(abs(amount)))]
    return [op("subi", pair, f"lo8({-amount})"), op("sbci", pair + 1, f"hi8({-amount})")]
