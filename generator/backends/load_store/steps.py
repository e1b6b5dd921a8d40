"""What the passes hand to each other: steps on virtual registers."""

from dataclasses import dataclass
from enum import Enum, auto

from curvesmith.generator.ir.words import Cell

WORD_BYTES = 4
# Virtual registers are numbered from here, so that sp and zero can stand for themselves among them.
FIRST_VIRTUAL = 32
CONSTANT = "constant"  # the mnemonic of a step that makes any 32-bit number


class Action(Enum):
    COMPUTE = auto()  # has no effect but its results
    STORE = auto()
    CALL = auto()
    RETURN = auto()
    LOOP = auto()  # its results are the counter and what the loop carries; its sources start them
    REPEAT = auto()  # its sources renew those, and its results are what they end as
    NOTE = auto()
    SPILL = auto()  # the immediate of these two is the virtual register
    RELOAD = auto()


@dataclass(frozen=True)
class Turns:
    """Of a loop. One that is counted at run time adds the count."""

    fixed: int
    is_counted: bool = False

    def at(self, count: int) -> int:
        return self.fixed + count * self.is_counted


@dataclass(slots=True)
class Step:
    mnemonic: str = ""
    results: tuple[int, ...] = ()
    sources: tuple[int, ...] = ()
    immediates: tuple[int, ...] = ()
    shift: str = ""
    symbol: str = ""
    remark: str = ""
    action: Action = Action.COMPUTE
    # The first so many results each take the register of the source at the same position.
    tied: int = 0
    # The registers that each result and then each source may take. Empty: any.
    places: tuple[frozenset[int], ...] = ()
    clobbers: frozenset[int] = frozenset()
    keeps_sources: bool = False  # no result may take the register of a source
    turns: Turns | None = None
    # Of an added opcode: its operands, as positions among the results and then the sources.
    spelled: tuple[int, ...] | None = None
    cell: Cell | None = None  # that it loads or stores


@dataclass(frozen=True)
class Selection:
    steps: list[Step]
    arguments: list[int]  # the virtual register of each
    recipes: dict[int, Step]  # for the values that are made again when needed, and never spilled
