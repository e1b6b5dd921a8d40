"""López and Dahab's left-to-right comb.

One pass takes the same few bits of every word of a, and adds that multiple of b at the word's
position. The sum is shifted between passes. The multiples come from a table. In registers, a short
comb with a window of one bit may take them from a mask instead.
"""

from curvesmith.generator.algorithms import nibble_comb, sliding_comb
from curvesmith.generator.ir.builder import Builder
from curvesmith.generator.ir.words import Array, Index, Operand, Storage, Value
from curvesmith.generator.machine import Machine
from curvesmith.model import BinaryField

# With a window of one bit there are so many passes that longer operands take too much flash.
_LONGEST_BIT_BY_BIT = {8: 11, 32: 4}  # in words, by their size
# Adding a row is the innermost loop, and worth unrolling further than the others.
_LONGEST_UNROLLED_ROW = 24


def fits_registers(machine: Machine, bits: int, window: int) -> bool:
    limit = _LONGEST_BIT_BY_BIT[machine.word] if window == 1 else machine.held_words
    if nibble_comb.applies(machine, window):
        limit = nibble_comb.LONGEST_ROW
    return machine.words(bits + window - 1) <= limit


def comb_in_registers(
    code: Builder,
    a: Array,
    b: Array,
    window: int,
    field: BinaryField | None = None,
    *,
    masked: bool = False,
    aligned: bool = False,
) -> list[Operand]:
    """The product, as values. With a field, any product that is congruent to it."""
    if masked:
        return comb_on_table(code, a, b, b.bits, window)
    table = table_shape(code.machine, b.bits, window)
    if aligned:
        table = nibble_comb.on_pages(code.machine, table)
    code.function.locals.append(table)
    fill_in_strips(code, table, b, window)
    return comb_on_table(code, a, table, b.bits, window, field)


def comb_on_table(
    code: Builder,
    a: Array,
    multiples: Array,
    b_bits: int,
    window: int,
    field: BinaryField | None = None,
) -> list[Operand]:
    """`multiples` is the table of b, or b itself for a comb with masks.

    A column touches one row's worth of the sum, so that part stays in registers while it slides.
    Passes alternate in direction, and each starts on the words where the last one stopped.
    """
    masked = multiples.rows is None
    if nibble_comb.applies(code.machine, window):
        return nibble_comb.product(code, a, multiples, field)
    if sliding_comb.applies(code.machine, a, multiples):
        return sliding_comb.product(code, a, multiples, a.bits + b_bits - 1, window)
    width = code.machine.words(multiples.bits)
    total: list[Operand] = [0] * (a.words + width + 1)
    starts = range(0, min(code.word, a.bits), window)
    touched = range(0)
    # Beside a short enough sum, the b that every column masks stays in registers too.
    held = code.load_all(multiples) if masked and not code.machine.carry_chain else None
    for start in reversed(starts):
        downward = start // window % 2 == 0
        unshifted = _shift_touched(code, total, touched, window)
        for i in sorted(range(a.words), reverse=downward):
            top = min(start + window, code.word) - 1
            code.note(f"column {i}: add b times {_bits_of(f'a[{i}]', start, top)}")
            touched = range(i, i + width)
            # No column touches the top word, which only the shifts reach.
            for position in range(i, touched.stop + (i == a.words - 1)):
                if position in unshifted:
                    low, high = code.shift([unshifted.pop(position)], window)
                    total[position + 1] = code.xor(total[position + 1], high)
                    total[position] = code.xor(total[position], low)
            digit = code.field_of(code.load(a, i), start, window)
            digit = code.named(code.mask_of(digit), "mask") if masked else digit
            for j in sorted(range(width), reverse=downward):
                word = code.and_(held[j], digit) if held else _multiple(code, multiples, digit, j)
                total[i + j] = code.xor(total[i + j], word)
    return code.bounded(total, a.bits + b_bits - 1)


def comb_in_memory(code: Builder, c: Array, a: Array, b: Array, window: int) -> None:
    """c = a * b, in loops."""
    multiples = _tabulate_in_rows(code, b, window)
    width = code.machine.words(multiples.bits)
    first = code.word % window or window
    rest = code.local("rest", a.words) if first < code.word else None

    def one_pass(source: Array, bits: int) -> None:
        for i in code.loop(a.words, rolled=True):
            word = code.named(code.load(source, i), "word")
            digit = code.named(code.shr(word, code.word - bits), "digit")
            if rest:
                code.store(rest, i, code.shl(word, bits))
            for j in range(width) if width <= _LONGEST_UNROLLED_ROW else code.loop(width):
                code.add_to(c, i + j, _multiple(code, multiples, digit, j))

    code.note("the top bits of each word of a")
    for i in code.loop(c.words):
        code.store(c, i, 0)
    one_pass(a, first)
    if rest is None:
        return
    code.note("make room, and take the next bits of each word")
    for _ in code.loop((code.word - first) // window, rolled=True):
        for i in code.loop(c.words - 1):
            top = c.words - 1 - i
            code.store(c, top, code.funnel(code.load(c, top), code.load(c, top - 1), window))
        code.store(c, 0, code.shl(code.load(c, 0), window))
        one_pass(rest, window)


def _bits_of(word: str, low: int, high: int) -> str:
    return f"bit {low} of {word}" if low == high else f"bits {low}..{high} of {word}"


def _multiple(code: Builder, multiples: Array, selector: Operand, index: Index) -> Operand:
    if not isinstance(selector, Value):
        return 0  # a digit above the top of a
    if multiples.rows is None:
        return code.and_(code.load(multiples, index), selector)
    return code.load(multiples, index, selector)


def _shift_touched(
    code: Builder, total: list[Operand], touched: range, amount: int
) -> dict[int, Operand]:
    """Shifts the words that are in registers. The others are taken out, to be shifted on return."""
    if not touched:
        return {}
    code.note(f"shift the sum left by {amount}; words on the stack follow as they come back")
    shifted = code.shift(total[touched.start : touched.stop], amount)
    others = {i: word for i, word in enumerate(total) if i not in touched and word != 0}
    total[:] = [0] * len(total)
    total[touched.start : touched.stop + 1] = shifted
    return others


def table_shape(machine: Machine, b_bits: int, window: int) -> Array:
    bits = b_bits + window - 1
    words = machine.words(bits)
    if not machine.may_multiply:
        # Finding a row then takes a shift, not a multiply.
        words = 1 << (words - 1).bit_length()
    return Array("table", Storage.LOCAL, words, bits, 1 << window)


def _new_table(code: Builder, b: Array, window: int) -> Array:
    shape = table_shape(code.machine, b.bits, window)
    return code.local(shape.name, shape.words, bits=shape.bits, rows=shape.rows)


def fill_in_strips(code: Builder, table: Array, b: Array, window: int) -> None:
    """table[u] = u * b, a few words of every row at a time.

    In Gray-code order each row is the one before plus a shifted b, and those stay in registers.
    """
    if nibble_comb.applies(code.machine, window):
        nibble_comb.fill(code, table, b)
        return
    if not code.machine.carry_chain:
        sliding_comb.fill(code, table, b, window)
        return
    width = code.machine.words(table.bits)
    strips = -(-width // (code.machine.held_words // (window + 1)))
    for strip in range(strips):
        span = range(width * strip // strips, width * (strip + 1) // strips)
        code.note(f"table[u] = u * b, words {span[0]}..{span[-1]}, in Gray-code order")
        # The word below the strip supplies the bits that the shifts bring in.
        shifted = [[code.load(b, j) if j >= 0 else 0 for j in range(span[0] - 1, span.stop)]]
        row: list[Operand] = [0] * len(span)
        for count in range(1 << window):
            if count:
                bit = (count & -count).bit_length() - 1
                if bit == len(shifted):
                    shifted.append(code.shift(shifted[-1], 1)[:-1])
                row = [code.xor(x, y) for x, y in zip(row, shifted[bit][1:], strict=True)]
            for j, word in zip(span, row, strict=True):
                code.store(table, j, word, count ^ count >> 1)


def _tabulate_in_rows(code: Builder, b: Array, window: int) -> Array:
    table = _new_table(code, b, window)
    code.note("table[u] = u * b")
    for j in code.loop(b.words):
        code.store(table, j, 0, row=0)
        code.store(table, j, code.load(b, j), row=1)
    if window == 1:
        return table
    code.store(table, b.words, 0, row=0)
    code.store(table, b.words, 0, row=1)
    for half in code.loop((1 << window - 1) - 1, rolled=True):
        source, even = half + 1, half * 2 + 2
        code.store(table, 0, code.shl(code.load(table, 0, source), 1), even)
        for j in code.loop(b.words):
            doubled = code.funnel(code.load(table, j + 1, source), code.load(table, j, source), 1)
            code.store(table, j + 1, doubled, even)
        for j in code.loop(b.words + 1):
            code.store(
                table, j, code.xor(code.load(table, j, even), code.load(table, j, 1)), even + 1
            )
    return table
