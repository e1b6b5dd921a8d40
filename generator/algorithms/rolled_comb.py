"""The left-to-right comb as loops, with a row of the sum in registers.

A b that is longer than the registers is cut into strips, which take turns with one small table.
"""

from curvesmith.generator.algorithms import rolled_passes, sweeps
from curvesmith.generator.ir.builder import Builder, Carried
from curvesmith.generator.ir.words import Array, Cell, Function, Index, Operand
from curvesmith.generator.machine import Machine


def row_words(machine: Machine, bits: int, window: int, strips: int) -> int:
    """How many words of the sum a column touches."""
    return machine.words(_strip_bits(machine, bits, strips) + window - 1)


def multiplier(machine: Machine, bits: int, window: int, loops: int, strips: int) -> Function:
    """The helper (c, a, b), for operands of so many bits."""
    words, strip_bits = machine.words(bits), _strip_bits(machine, bits, strips)
    one_strip = _comb(machine, bits, strip_bits, window, loops)
    if strip_bits == bits:
        return one_strip
    length = machine.words(strip_bits)
    padded = -(-words // length) * length
    method = f"b is taken in strips of {length} words."
    code = Builder(machine, f"strips_{words}", "c = a * b as polynomials", method, helper=True)
    c = code.pointer("c", (words + padded) * code.word, writable=True)
    a, b = code.pointer("a", bits), code.pointer("b", bits)
    part = code.local("part", one_strip.arrays[0].words)
    if padded > words:
        whole = code.local("padded", padded)
        sweeps.copy(code, whole, b)
        b = whole
    sweeps.clear(code, c)
    for strip in code.loop(padded // length):
        code.call(one_strip, part, a, Cell(b, strip * length))
        for i in code.loop(machine.words(bits + strip_bits - 1)):
            code.add_to(c, strip * length + i, code.load(part, i))
    return code.function


def _strip_bits(machine: Machine, bits: int, strips: int) -> int:
    return min(bits, -(-machine.words(bits) // strips) * machine.word)


def _comb(machine: Machine, a_bits: int, b_bits: int, window: int, loops: int) -> Function:
    words = machine.words(a_bits)
    # c has a copy of a in it, so that one pointer walks both.
    copy_at = words if loops == 1 else words + machine.words(b_bits)
    summary = f"c = a * b as polynomials, for {a_bits} by {b_bits} bits"
    method = f"Comb, window {window}, in loops. It works on a copy of a, from c[{copy_at}] up."
    code = Builder(machine, f"comb_{words}", summary, method, helper=True)
    c = code.pointer("c", (copy_at + words) * code.word, writable=True)
    a, b = code.pointer("a", a_bits), code.pointer("b", b_bits)
    table = _tabulate(code, b, window)
    passes = rolled_passes.back_and_forth if loops == 1 else rolled_passes.all_alike
    passes(code, c, a, table, machine.words(a_bits + b_bits - 1))
    return code.function


def _tabulate(code: Builder, b: Array, window: int) -> Array:
    """table[u] = u * b, a word of every row at a time."""
    bits = b.bits + window - 1
    width = code.machine.words(bits)
    # Without a multiply, finding a row takes a shift.
    stride = width if code.machine.may_multiply else 1 << (width - 1).bit_length()
    table = code.local("table", stride, bits=bits, rows=1 << window)

    def fill(j: Index, below: Operand, word: Operand) -> None:
        shifted = [word]
        row: Operand = 0
        for count in range(1 << window):
            if count:
                bit = (count & -count).bit_length() - 1
                if bit == len(shifted):
                    below, doubled, _ = code.shift([below, shifted[-1]], 1)
                    shifted.append(code.named(doubled, f"times_{1 << bit}"))
                row = code.named(code.xor(row, shifted[bit]), "row")
            code.store(table, j, row, count ^ count >> 1)

    code.note("table[u] = u * b, in Gray-code order")
    below = Carried("below", 0)
    for j in code.loop(b.words, carrying=[below] * (window > 1)):
        word = code.named(code.load(b, j), "word")
        fill(j, below.value, word)
        below.value = word
    if width > b.words:
        fill(b.words, below.value, 0)
    return table
