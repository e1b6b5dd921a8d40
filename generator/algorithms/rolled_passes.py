"""The passes of a comb whose columns are the turns of a loop.

A column loads each word of its row into the register that the last word has set free, and adds the
neighbour to it. So the sum slides through the registers without a move, and one body serves every
column. Both forms leave the `size` words of the product in c, and copy a to the top of c.
"""

from collections.abc import Sequence

from curvesmith.generator.ir.builder import Builder, Carried
from curvesmith.generator.ir.words import Array, Cell, Index, Operand, Value
from curvesmith.generator.machine import Machine


def back_and_forth(code: Builder, c: Array, a: Array, table: Array, size: int) -> None:
    """A loop for each pass. They alternate in direction, so the registers need no flush between.

    Column i trades one word with c[i]: that holds the word below the registers when they are above
    it, and the word above them when they are below.
    """
    words, window = a.words, _window(table)
    length = max(code.machine.words(table.bits) - 1, size - words, 1)
    held = [Carried(f"sum{j}", 0) for j in range(length)]
    for i in code.loop(words):
        code.store(c, i + words, code.load(a, i))
    starts = range(0, min(code.word, a.bits), window)
    short = _short_passes(code, a, table, length)
    if short:
        code.store(c, words - 1, 0)
    for start in reversed(starts):
        turns = words - (start in short)
        is_first, is_upward = start == starts[-1], start // window % 2 == 0
        code.note(
            f"the bits from {start} up of each word of a, {'up' if is_upward else 'down'}wards"
        )
        moving = [*held, Carried("spill", 0)] if is_upward and not is_first else held
        if not is_first:
            _shift(code, moving, window)
        for turn in code.loop(turns, rolled=True, carrying=moving):
            i = turn if is_upward else turns - 1 - turn
            digit = code.named(code.field_of(code.load(c, i + words), start, window), "digit")
            sums = [word.value for word in moving]
            column = _up if is_upward else _down
            sums = column(code, Cell(c, i), table, digit, sums, is_first)
            for word, value in zip(moving, sums, strict=False):
                word.value = value
    code.note("the words that are still in registers")
    for j in range(size - words):
        code.store(c, words + j, held[j].value)


def all_alike(code: Builder, c: Array, a: Array, table: Array, size: int) -> None:
    """A loop over the passes too. Each shifts c as it goes, and the digits out of the copy of a."""
    words, window, machine = a.words, _window(table), code.machine
    rest = c.words - words

    def shift_and_add(index: Index, amount: Operand, addend: Operand) -> Operand:
        stays, leaves = _shifted(code, Cell(c, index), amount)
        code.store(c, index, code.xor(addend, stays))
        return leaves

    def one_pass(amount: Operand) -> None:
        held = [Carried(f"sum{j}", 0) for j in range(max(1, machine.words(table.bits) - 1))]
        for i in code.loop(words, carrying=held):
            left, digit = split(code, code.named(code.load(c, i + rest), "word"), amount)
            code.store(c, i + rest, left)
            assert isinstance(digit, Value)
            digit.possible &= (1 << window) - 1
            code.named(digit, "digit")
            sums = [*(word.value for word in held), 0]
            lowest = code.xor(sums[0], _of_row(code, table, digit, 0))
            sums[1] = code.xor(sums[1], shift_and_add(i, amount, lowest))
            for j, word in enumerate(held, 1):
                word.value = code.xor(_of_row(code, table, digit, j), sums[j])
        code.note("the words that are still in registers")
        sums = [*(word.value for word in held), *[0] * size]
        for j in range(size - words):
            sums[j + 1] = code.xor(sums[j + 1], shift_and_add(words + j, amount, sums[j]))

    code.note("c = 0, with a above it")
    for i in code.loop(rest):
        code.store(c, i, 0)
    for i in code.loop(words):
        code.store(c, i + rest, code.load(a, i))
    first, passes = code.word % window, code.word // window
    code.note("each pass takes the top bits of every word of a")
    if first and (machine.carry_chain is None or machine.may_multiply):
        amount = Carried("amount", first, 8)
        for _ in code.loop(passes + 1, carrying=[amount]):
            assert isinstance(amount.value, Value)
            amount.value.possible = first | window
            one_pass(amount.value)
            amount.value = window
        return
    if first:
        one_pass(first)
    for _ in code.loop(passes):
        one_pass(window)


def split(code: Builder, word: Operand, amount: Operand) -> tuple[Operand, Operand]:
    """The word shifted left: what stays in it, and what leaves it."""
    if isinstance(amount, Value):
        return code.shift_by(word, amount, left=True)
    if _shifts_by_products(code.machine) and 1 < amount < code.word - 1:
        wide = code.mul(word, 1 << amount)
        return code.resize(wide, code.word), code.resize(code.shr(wide, code.word), code.word)
    stays, leaves = code.shift([word], amount)
    return stays, leaves


def _shifts_by_products(machine: Machine) -> bool:
    """Where a shift costs by the bit, a product with a power of two gives both parts at once."""
    return machine.carry_chain is not None and machine.may_multiply


def _short_passes(code: Builder, a: Array, table: Array, length: int) -> range:
    """By their lowest bits: the first passes, which can leave out the top word of a.

    The pass after them goes upwards, and until then the sum must fit in one word less.
    """
    window, below_top = _window(table), (a.words - 1) * code.word
    for start in range(window, code.word, 2 * window):
        degree = below_top - start + table.bits - window
        if start >= a.bits - below_top and degree <= below_top + length * code.word:
            return range(start, code.word) if below_top else range(0)
    return range(0)


def _up(
    code: Builder, slot: Cell, table: Array, digit: Operand, sums: list[Operand], is_first: bool
) -> list[Operand]:
    """The last of the sums, before and after, is what the shift has pushed into the next word."""
    sums = [*sums, 0] if is_first else sums
    lowest = code.xor(sums[0], _of_row(code, table, digit, 0))
    stays, leaves = (0, 0) if is_first else _shifted(code, slot, _window(table))
    sums[-1] = code.xor(sums[-1], stays)
    code.store(slot.array, slot.index, lowest)
    slid = [code.xor(_of_row(code, table, digit, j), sums[j]) for j in range(1, len(sums))]
    return [*slid, leaves]


def _down(
    code: Builder, slot: Cell, table: Array, digit: Operand, sums: list[Operand], is_first: bool
) -> list[Operand]:
    top = len(sums)
    sums[-1] = code.xor(sums[-1], _of_row(code, table, digit, top))
    stays, leaves = (0, 0) if is_first else _shifted(code, slot, _window(table))
    sums = [stays, code.xor(sums[0], leaves), *sums[1:]]
    code.store(slot.array, slot.index, sums[top])
    return [code.xor(_of_row(code, table, digit, j), sums[j]) for j in reversed(range(top))][::-1]


def _shifted(code: Builder, cell: Cell, amount: Operand) -> tuple[Operand, Operand]:
    return split(code, code.named(code.load(cell.array, cell.index), "old"), amount)


def _of_row(code: Builder, table: Array, digit: Operand, index: int) -> Operand:
    """A digit that is no value lies above the top of a."""
    return code.load(table, index, digit) if isinstance(digit, Value) else 0


def _shift(code: Builder, words: Sequence[Carried], amount: int) -> None:
    """What leaves the last word is zero."""
    step = amount if code.machine.carry_chain is None else 1
    for _ in code.loop(amount // step, carrying=words):
        shifted = code.shift([word.value for word in words], step)
        for word, value in zip(words, shifted, strict=False):
            word.value = value


def _window(table: Array) -> int:
    assert table.rows is not None
    return table.rows.bit_length() - 1
