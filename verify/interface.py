"""How a function is called."""

from dataclasses import dataclass
from enum import Enum, auto

from curvesmith.verify.reference import OptimalField

RESULT = "the result"  # the name of a function's return value among its outputs
PREPARE = "fe_prepare"


class Kind(Enum):
    ELEMENT = auto()  # a pointer to a field element
    RESIDUE = auto()  # a pointer to a number modulo the order
    BYTES = auto()  # a pointer to a big-endian number
    POINT = auto()  # a pointer to a struct of field elements
    ROW = auto()  # a pointer to bare words
    TABLE = auto()  # a pointer to what `fe_prepare` makes of an element, which is its value
    NUMBER = auto()  # a `uint8_t`
    WORD = auto()
    SIZE = auto()  # a `size_t`


class Returns(Enum):
    NOTHING = auto()
    NUMBER = auto()  # a `uint8_t`
    STATUS = auto()  # an `int`, of which only zero or not is specified


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Kind
    bits: int  # of the values that it may hold on entry
    is_input: bool = True
    is_output: bool = False
    struct: str = ""  # the type of a point, without the prefix
    value: int | None = None  # of a number that the contract fixes
    residues: OptimalField | None = None  # if its value is coefficients, each below a prime
    length: int = 1  # of an array of points

    @property
    def is_pointer(self) -> bool:
        return self.kind not in (Kind.NUMBER, Kind.WORD, Kind.SIZE)


@dataclass(frozen=True)
class Interface:
    name: str  # without the prefix
    parameters: tuple[Parameter, ...]
    returns: Returns = Returns.NOTHING

    @property
    def inputs(self) -> list[Parameter]:
        return [p for p in self.parameters if p.is_input]

    @property
    def outputs(self) -> list[Parameter]:
        return [p for p in self.parameters if p.is_output]

    @property
    def allows_aliasing(self) -> bool:
        """An output that is not also read may be the same object as any input."""
        return not any(p.is_input for p in self.outputs)


def prepare_interface(bits: int) -> Interface:
    table = Parameter("t", Kind.TABLE, bits, is_input=False, is_output=True)
    return Interface(PREPARE, (table, Parameter("b", Kind.ELEMENT, bits)))
