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


@dataclass
class Selection:
    table: str  # the base of the addresses of constants
    steps: list[Step | Transfer | Line] = field(default_factory=list)
    constants: dict[int, Value] = field(default_factory=dict)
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

    def addresses(self) -> dict[Value, Memory]:
        """Of the constants."""
        return {
            value: Memory(self.table, index * VECTOR_BYTES, is_aligned=True)
            for index, value in enumerate(self.constants.values())
        }
