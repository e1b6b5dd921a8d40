"""The primitives that stand for the MAC2424 coprocessor in its 16-bit mode.

Chung, Sim and Lee give the widths, the two accumulators, and that every instruction but a long
branch takes one cycle (sections 2.1, 2.2 and 3.1). They list no instructions, so the set is ours.
"""

from dataclasses import dataclass

WORD_BITS = 16
ACCUMULATOR_BITS = 40
ACCUMULATORS = 2
END_OF_PRIMITIVES = "/* ---- End of the MAC2424 primitives ---- */"


@dataclass(frozen=True)
class Primitive:
    name: str
    summary: str
    returns: str
    parameters: str
    body: tuple[str, ...]
    cycles: int = 1

    @property
    def function(self) -> str:
        """Its name in C, without the prefix."""
        return f"mac_{self.name}"


def _accumulates(name: str, summary: str, parameters: str, value: str, *before: str) -> Primitive:
    body = (*before, f"return ({value}) & {(1 << ACCUMULATOR_BITS) - 1:#x}u;")
    return Primitive(name, summary, "uint64_t", parameters, body)


_TWO = "uint64_t acc, uint64_t v"
_SHIFT = "uint64_t acc, unsigned k"

LOAD = Primitive(
    "load", "A word of memory.", "uint16_t", "const uint16_t *from", ("return *from;",)
)
LOAD_PART = _accumulates(
    "load_part",
    "Loads a word into acc from bit k up, where acc is zero. k is 16 or 32.",
    "const uint16_t *from, uint64_t acc, unsigned k",
    "acc + ((uint64_t)*from << k)",
)
STORE = Primitive(
    "store",
    "Stores the word of acc that starts at bit k, which is 0, 16 or 32.",
    "void",
    "uint16_t *to, uint64_t acc, unsigned k",
    ("*to = (uint16_t)(acc >> k);",),
)
PART = Primitive(
    "part",
    "The word of acc that starts at bit k, which is 0, 16 or 32, as an operand.",
    "uint16_t",
    _SHIFT,
    ("return (uint16_t)(acc >> k);",),
)
MULTIPLY = Primitive(
    "multiply", "x * y", "uint64_t", "uint16_t x, uint16_t y", ("return (uint64_t)x * y;",)
)
MULTIPLY_ADD = _accumulates(
    "multiply_add", "acc + x * y", "uint64_t acc, uint16_t x, uint16_t y", "acc + (uint64_t)x * y"
)
DIVIDE_STEP = _accumulates(
    "divide_step",
    "The division step for bit k of the quotient: takes d * 2^k from acc, if that fits.",
    "uint64_t acc, uint16_t d, unsigned k",
    "rest + (divisor & borrow)",
    "uint64_t divisor = (uint64_t)d << k;",
    "uint64_t rest = acc - divisor;",
    "uint64_t borrow = 0u - (rest >> 63);",
)
ADD = _accumulates("add", "acc + v", _TWO, "acc + v")
SUBTRACT = _accumulates("subtract", "acc - v", _TWO, "acc - v")
SHIFT_LEFT = _accumulates("shift_left", "acc * 2^k", _SHIFT, "acc << k")
SHIFT_RIGHT = Primitive("shift_right", "acc / 2^k", "uint64_t", _SHIFT, ("return acc >> k;",))
AND = Primitive("and", "acc & v", "uint64_t", _TWO, ("return acc & v;",))
OR = Primitive("or", "acc | v", "uint64_t", _TWO, ("return acc | v;",))
XOR = Primitive("xor", "acc ^ v", "uint64_t", _TWO, ("return acc ^ v;",))

PRIMITIVES = (
    *(LOAD, LOAD_PART, STORE, PART, MULTIPLY, MULTIPLY_ADD, DIVIDE_STEP),
    *(ADD, SUBTRACT, SHIFT_LEFT, SHIFT_RIGHT, AND, OR, XOR),
)
