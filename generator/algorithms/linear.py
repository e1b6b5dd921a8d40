"""The kernels that take one pass over an element: sums, selection, and tests."""

from curvesmith.generator.algorithms import rows
from curvesmith.generator.ir.builder import Builder
from curvesmith.generator.ir.folding import ones, possible
from curvesmith.generator.ir.words import Function, Operand
from curvesmith.generator.machine import Machine
from curvesmith.model import BinaryField

# Sums that wait in registers, where four elements must share three pointers.
_SUMS_HELD = 3


def kernels(machine: Machine, field: BinaryField) -> list[Function]:
    addition = add(machine, field)
    return [
        addition,
        add_three(machine, field),
        subtract(machine, field, addition),
        conditional_swap(machine, field.degree),
        conditional_move(machine, field.degree),
        is_zero(machine, field.degree),
        trace(machine, field),
        *rows.kernels(machine),
    ]


def add(machine: Machine, field: BinaryField) -> Function:
    code = Builder(machine, "fe_add", "r = a + b")
    r = code.element("r", field.degree, writable=True)
    a, b = code.element("a", field.degree), code.element("b", field.degree)
    for i in code.loop(r.words):
        code.store(r, i, code.xor(code.load(a, i), code.load(b, i)))
    return code.function


def add_three(machine: Machine, field: BinaryField) -> Function:
    code = Builder(machine, "fe_add3", "r = a + b + c")
    r = code.element("r", field.degree, writable=True)
    a, b, c = (code.element(name, field.degree) for name in "abc")
    if machine.has_loops:
        for i in code.loop(r.words):
            code.store(r, i, code.xor(code.load(a, i), code.load(b, i), code.load(c, i)))
        return code.function
    for start in range(0, r.words, _SUMS_HELD):
        span = range(start, min(start + _SUMS_HELD, r.words))
        sums = [code.xor(code.load(a, i), code.load(b, i)) for i in span]
        for i, total in zip(span, sums, strict=True):
            code.store(r, i, code.xor(total, code.load(c, i)))
    return code.function


def subtract(machine: Machine, field: BinaryField, adder: Function) -> Function:
    code = Builder(machine, "fe_sub", "r = a - b, which in characteristic 2 is a + b")
    r = code.element("r", field.degree, writable=True)
    code.call(adder, r, code.element("a", field.degree), code.element("b", field.degree))
    return code.function


def conditional_swap(machine: Machine, bits: int, *, rolled: bool = False) -> Function:
    code = Builder(machine, "fe_cswap", "swaps a and b if bit is 1, and not if it is 0")
    a, b = (code.element(name, bits, writable=True) for name in "ab")
    mask = _mask(code)
    for i in code.loop(a.words, rolled=rolled):
        left, right = code.named(code.load(a, i), "left"), code.named(code.load(b, i), "right")
        change = code.named(code.and_(code.xor(left, right), mask), "change")
        code.store(a, i, code.xor(left, change))
        code.store(b, i, code.xor(right, change))
    return code.function


def conditional_move(machine: Machine, bits: int, *, rolled: bool = False) -> Function:
    code = Builder(machine, "fe_cmov", "r = a if bit is 1; r stays if it is 0")
    r, a = code.element("r", bits, writable=True), code.element("a", bits)
    mask = _mask(code)
    for i in code.loop(r.words, rolled=rolled):
        old = code.named(code.load(r, i), "old")
        code.store(r, i, code.xor(old, code.and_(code.xor(code.load(a, i), old), mask)))
    return code.function


def is_zero(machine: Machine, length: int) -> Function:
    code = Builder(machine, "fe_is_zero", "1 if a is zero, and otherwise 0")
    bits: Operand = 0
    for word in code.load_all(code.element("a", length)):
        bits = code.named(code.or_(bits, word), "bits")
    give_whether_zero(code, bits)
    return code.function


def give_whether_zero(code: Builder, bits: Operand) -> None:
    for distance in _halvings(bits):
        bits = code.named(code.or_(bits, code.shr(bits, distance)), "bits")
    code.give(code.resize(code.xor(code.and_(bits, 1), 1), 8))


def trace(machine: Machine, field: BinaryField) -> Function:
    method = "The trace is linear: it is the parity of the bits i of a for which Tr(x^i) = 1."
    code = Builder(machine, "fe_trace", "the trace of a, 0 or 1", method)
    traces = traces_of_powers(field)
    bits: Operand = 0
    for i, word in enumerate(code.load_all(code.element("a", field.degree))):
        if chosen := traces >> i * code.word & ones(code.word):
            bits = code.named(code.xor(bits, code.and_(word, chosen)), "bits")
    for distance in _halvings(bits):
        bits = code.named(code.xor(bits, code.shr(bits, distance)), "bits")
    code.give(code.resize(code.and_(bits, 1), 8))
    return code.function


def traces_of_powers(field: BinaryField) -> int:
    """Bit i is Tr(x^i): the power sums of the roots of f, by Newton's identities."""
    m, f = field.degree, field.polynomial
    sums = 0
    for k in range(1, m):
        upper = f >> m - k
        sums |= ((sums & upper).bit_count() + k * (upper & 1)) % 2 << k
    return sums | m % 2


def _mask(code: Builder) -> Operand:
    bit = code.scalar("bit", 8, possible=1)
    return code.named(code.mask_of(code.resize(bit, code.word)), "mask")


def _halvings(word: Operand) -> list[int]:
    """The shifts that bring every bit that can be set down to bit 0."""
    return [1 << k for k in reversed(range((possible(word).bit_length() - 1).bit_length()))]
