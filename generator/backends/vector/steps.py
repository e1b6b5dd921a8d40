"""Instructions on values that have no registers yet."""

from dataclasses import dataclass, field

from curvesmith.generator.ir.vectors import VECTOR
from curvesmith.generator.ir.words import Operand, Value
from curvesmith.isa.vectors import VECTOR_BYTES, Instruction, Memory


@dataclass(frozen=True)
class Step:
    mnemonic: str
    result: Value
    sources: tuple[Value, ...] = ()
    rest: tuple[int | str, ...] = ()  # immediates and general registers
    is_tied: bool = False  # the result overwrites the first source
    takes_memory: bool = False  # the last source may be an aligned address
    swapped: "Step | None" = None  # the same, with its sources the other way round


@dataclass(frozen=True)
class Transfer:
    value: Value
    memory: Memory
    is_store: bool


@dataclass(frozen=True)
class Line:
    """Without an instruction, it is a comment on those that follow."""

    instruction: Instruction | None
    remark: str = ""
    label: str = ""
    times: int = 1  # that it runs


@dataclass(frozen=True)
class Carry:
    """Each value takes over the register of its source: into a loop, or from its last turn."""

    values: tuple[Value, ...]
    sources: tuple[Value, ...]
    turns: int = 1  # of the steps that follow


@dataclass
class Selection:
    table: str  # the base of the addresses of constants
    steps: list[Step | Transfer | Line | Carry] = field(default_factory=list)
    constants: dict[int, Value] = field(default_factory=dict)
    wide: set[Value] = field(default_factory=set)  # those whose high lane is used
    is_fused: bool = False  # if not, any element may be any other
    arguments: dict[object, str] = field(default_factory=dict)  # the register of each
    entries: dict[Value, Memory] = field(default_factory=dict)  # in a loop's row
    rows: list[int] = field(default_factory=list)  # its table, which comes before the constants
    made: dict[tuple[object, ...], Value] = field(default_factory=dict)

    def value(self, operand: Operand) -> Value:
        if isinstance(operand, Value):
            return operand
        return self.constants.setdefault(operand, Value(VECTOR, operand))

    def once(self, mnemonic: str, sources: tuple[Value, ...], *rest: int) -> Value:
        """The result of a step that no operation of the IR names, and that several may need."""
        if (key := (mnemonic, *sources)) not in self.made:
            self.made[key] = result = Value(VECTOR, -1)
            self.steps.append(Step(mnemonic, result, sources, rest))
        return self.made[key]

    @property
    def register_bytes(self) -> int:
        """Of a constant, and of a spill."""
        return VECTOR_BYTES * (2 if self.wide else 1)

    def addresses(self) -> dict[Value, Memory]:
        """Of the constants."""
        start = len(self.rows) * VECTOR_BYTES
        return self.entries | {
            value: Memory(self.table, start + index * self.register_bytes, is_aligned=True)
            for index, value in enumerate(self.constants.values())
        }
