"""Primitives on as many accumulators as they like: what the selector hands to the allocator."""

from dataclasses import dataclass, field

from curvesmith.generator.ir.words import Cell, Op, Value
from curvesmith.isa.mac2424 import WORD_BITS, Primitive


@dataclass(eq=False)
class Quantity:
    """A number that fits an accumulator, and is assigned once."""

    bits: int
    argument: Value | None = None  # if it is a scalar parameter, which stays in the CPU

    @property
    def words(self) -> int:
        return max(1, -(-self.bits // WORD_BITS))


@dataclass(frozen=True)
class Word:
    """The bits of a quantity from `start` up. A step takes only those that start at a word."""

    of: Quantity
    start: int = 0


Source = Quantity | Word | int


@dataclass(eq=False)
class Step:
    """`does` is a primitive, or a note, call, return or store of the word IR."""

    does: Primitive | Op
    sources: tuple[Source, ...] = ()
    result: Quantity | None = None
    body: list["Step"] = field(default_factory=list)  # of a loop

    def reads(self) -> list[Quantity]:
        own = [s.of if isinstance(s, Word) else s for s in self.sources if not isinstance(s, int)]
        return own + [quantity for step in self.body for quantity in step.reads()]


@dataclass(eq=False)
class InMemory(Op):
    """Says where a word is. It is loaded at each use."""

    cell: Cell
