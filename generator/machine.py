"""What an algorithm may know of the back end that will carry it out."""

from dataclasses import dataclass

from curvesmith.generator.extensions.recognise import Match
from curvesmith.generator.ir.primitives import Primitive
from curvesmith.model import ExtensionField, FiniteField


@dataclass(frozen=True)
class Integers:
    """What C may do with its integer types on one target."""

    narrowest: int  # the bits of the shortest type that is worth computing in
    widest_product: int  # the bits of the longest product that may see a secret; 0 if none may


@dataclass(frozen=True)
class Machine:
    word: int
    # How many words an algorithm may work on as values, without going through an array.
    held_words: int
    # Loops of up to this many turns are written out. None: all are, unless they ask to be rolled.
    unroll_limit: int | None
    # None: any shift is one operation. Otherwise a shift runs a bit at a time through the carry,
    # and this many words are best shifted together.
    carry_chain: int | None = None
    # Whether an integer multiply may see a secret.
    may_multiply: bool = True
    # If not, whether one of 16-bit halves may.
    may_multiply_halves: bool = False
    # Whether a C compiler comes after, which may rewrite what the algorithm asked for.
    is_compiled: bool = False
    # Of an integer multiply that gives the whole product. C99 has none wider than this.
    widest_factor: int = 32
    # The bits of the longest integer, where an accumulator sets a limit.
    widest_number: int | None = None
    # Whether numbers stay whole in that accumulator, on which a division step is one instruction.
    has_division_step: bool = False
    # Where integers are held in C's own types rather than in words.
    integers: Integers | None = None
    # How many pointers a kernel may take.
    most_arguments: int = 4
    # The added opcodes that the back end can emit, one for each primitive.
    matches: tuple[Match, ...] = ()
    # Where there are 128-bit vectors: how many plain operations a carry-less product is worth.
    vector_product: int | None = None
    # Whether such a product may take the low half of one operand, and the high half of the other.
    crosses_halves: bool = False
    # How many such vectors one register holds.
    lanes: int = 1
    # How many of them a loop may carry; 0 if such kernels can have no loops.
    looped_vectors: int = 0
    # Whether they have the operations on quarters, which make masks.
    has_quarters: bool = False
    # Whether so few registers can compute that most held words wait in others, or on the stack.
    is_cramped: bool = False
    # Whether a load takes longer than an operation, unless it is one of several in a row.
    has_slow_loads: bool = False

    @property
    def has_loops(self) -> bool:
        """Whether loops over arrays are the rule. If not, straight code on held words is faster."""
        return self.unroll_limit is not None

    @property
    def secret_factor(self) -> int:
        """The bits of the factors that one instruction may multiply; 0 if there is none."""
        return self.widest_factor if self.may_multiply else 16 * self.may_multiply_halves

    def has(self, *primitives: Primitive) -> bool:
        """Whether any of them is at hand."""
        return any(match.primitive in primitives for match in self.matches)

    def match(self, primitive: Primitive) -> Match:
        return next(match for match in self.matches if match.primitive is primitive)

    def cycles(self, primitive: Primitive) -> int:
        return self.match(primitive).opcode.cycles

    def words(self, bits: int) -> int:
        return -(-bits // self.word)

    def element_words(self, field: FiniteField) -> int:
        if isinstance(field, ExtensionField):
            return field.degree * self.words(field.prime.bit_length())
        return self.words(field.degree)

    def element_bytes(self, field: FiniteField) -> int:
        """In memory, which may be more than its encoding."""
        return self.element_words(field) * self.word // 8
