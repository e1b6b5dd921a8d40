"""C's types, and the values that have them."""

from dataclasses import dataclass

from curvesmith.verify.symbolic import terms
from curvesmith.verify.symbolic.memory import Address
from curvesmith.verify.symbolic.terms import Term


@dataclass(frozen=True, slots=True)
class IntegerType:
    bits: int
    signed: bool

    @property
    def size(self) -> int:
        return self.bits // 8


@dataclass(frozen=True, slots=True)
class ArrayType:
    element: "ObjectType"
    length: int

    @property
    def size(self) -> int:
        return self.element.size * self.length


@dataclass(frozen=True, eq=False)
class StructType:
    """All its integers have one size, so there is no padding to model."""

    members: dict[str, tuple[int, "ObjectType"]]  # offset and type
    size: int


@dataclass(frozen=True, slots=True)
class PointerType:
    target: "ObjectType"


ObjectType = IntegerType | ArrayType | StructType
Type = ObjectType | PointerType

BYTE = IntegerType(8, signed=False)
INDEX_BITS = 64
_FIRST = terms.const(0, INDEX_BITS)


def integers_in(kind: ObjectType) -> set[IntegerType]:
    if isinstance(kind, StructType):
        return {leaf for _, member in kind.members.values() for leaf in integers_in(member)}
    return integers_in(kind.element) if isinstance(kind, ArrayType) else {kind}


@dataclass(slots=True)
class Integer:
    term: Term
    type: IntegerType

    def to(self, kind: IntegerType) -> "Integer":
        if kind.bits == self.type.bits:
            return self if kind.signed == self.type.signed else Integer(self.term, kind)
        return Integer(terms.resize(self.term, kind.bits, self.type.signed), kind)


@dataclass(slots=True)
class Object:
    """Something in memory: what C calls an lvalue."""

    address: Address
    type: ObjectType


@dataclass(slots=True)
class Pointer:
    """An index into an array. It can reach nothing outside that array."""

    start: Address
    length: int
    target: ObjectType
    index: Term = _FIRST


Value = Integer | Pointer | Object
