"""Long products on a carry-less multiplier, with the operands held in registers.

A strip of b stays in registers while a passes by once, and each column is summed in a register.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, partial

from curvesmith.generator.algorithms import carryless
from curvesmith.generator.ir.builder import Builder
from curvesmith.generator.ir.words import Array, Operand

LONGEST_UNROLLED = 22
METHOD = "Product scanning on the carry-less multiplier"

# Each word is made when it is first needed, so that it takes no register before that.
Words = Sequence[Callable[[], Operand]]


def product_in_memory(code: Builder, c: Array, a: Array, b: Array) -> None:
    stored: set[int] = set()

    def take(column: int) -> Operand:
        return code.load(c, column) if column in stored else 0

    def put(column: int, total: Operand) -> None:
        stored.add(column)
        code.store(c, column, total)

    _scan(code, _words(code, a), _words(code, b), take, put, "b")


def product(code: Builder, *factors: Array) -> list[Operand]:
    """The factors are multiplied in twos, and each product is summed onto the last."""
    sums: list[Operand] = [0] * (2 * factors[0].words)
    for a, b in _in_twos(factors):
        _scan(code, _words(code, a), _words(code, b), sums.__getitem__, sums.__setitem__, b.name)
    return sums


def karatsuba_product(code: Builder, *factors: Array) -> list[Operand]:
    """One level, as (1 + X)(a0 b0 + a1 b1 X) + (a0 + a1)(b0 + b1) X, each summed onto the last."""
    half, pairs = -(-factors[0].words // 2), _in_twos(factors)
    sums: list[Operand] = [0] * (3 * half)

    def put_upper(column: int, total: Operand) -> None:
        sums[half + column] = total

    for a, b in pairs:
        x, y = _words(code, a)[:half], _words(code, b)[:half]
        _scan(code, x, y, sums.__getitem__, sums.__setitem__, f"{b.name}0")
    for a, b in pairs:
        x, y = _words(code, a)[half:], _words(code, b)[half:]
        _scan(code, x, y, lambda column: sums[half + column], put_upper, f"{b.name}1")
    middle: dict[int, Operand] = {}

    def take_middle(k: int) -> Operand:
        return middle[k] if k in middle else code.xor(sums[k], sums[half + k])

    def folded(array: Array) -> Words:
        def word(i: int) -> Operand:
            return code.xor(code.load(array, i), code.load(array, half + i))

        return [partial(word, i) for i in range(half)]

    for a, b in pairs:
        _scan(code, folded(a), folded(b), take_middle, middle.__setitem__, f"{b.name}0 + {b.name}1")
    return [*sums[:half], *(middle[k] for k in range(2 * half)), *sums[2 * half :]]


def _in_twos(factors: Sequence[Array]) -> list[tuple[Array, Array]]:
    return list(zip(factors[::2], factors[1::2], strict=True))


def _words(code: Builder, array: Array) -> Words:
    return [partial(code.load, array, i) for i in range(array.words)]


def _scan(
    code: Builder,
    a: Words,
    b: Words,
    take: Callable[[int], Operand],
    put: Callable[[int, Operand], None],
    name: str,
) -> None:
    """Adds a * b to the columns that `take` reads and `put` writes."""
    machine = code.machine
    room = min(machine.held_words, carryless.factor_registers(machine)[0])
    longest = max(1, room // (4 if carryless.needs_mirror(machine) else 2))
    strips = -(-len(b) // longest)
    for strip in range(strips):
        held = range(len(b) * strip // strips, len(b) * (strip + 1) // strips)
        span = f"word {held[0]}" if len(held) == 1 else f"words {held[0]}..{held[-1]}"
        code.note(f"times {span} of {name}" if strips > 1 else f"times {name}")
        _scan_strip(code, a, b, held, take, put)


def _scan_strip(
    code: Builder,
    a: Words,
    b: Words,
    held: range,
    take: Callable[[int], Operand],
    put: Callable[[int, Operand], None],
) -> None:
    pairs = [(i, j) for i in range(len(a)) for j in held]
    # By columns, a whole strip must fit where the multiplier takes its second factor from. If it
    # does not, the same columns are summed a word of a at a time, and that word goes there.
    wide, narrow = carryless.factor_registers(code.machine)
    by_columns = wide >= code.machine.held_words and 2 * len(held) <= narrow
    if by_columns:
        pairs.sort(key=sum)
    last = {i + j + half: (i, j) for i, j in pairs for half in (0, 1)}
    word = cache(lambda side, i: (a, b)[side][i]())
    mirror = cache(lambda side, i: carryless.reverse(code, word(side, i)))
    sums: dict[int, Operand] = {}
    mirrored: dict[int, Operand] = defaultdict(int)
    for i, j in pairs:
        k = i + j
        first, second = ((0, i), (1, j)) if by_columns else ((1, j), (0, i))
        x, y = word(*first), word(*second)
        low, high = (sums[n] if n in sums else take(n) for n in (k, k + 1))
        if carryless.needs_mirror(code.machine):
            sums[k], sums[k + 1] = carryless.add_low(code, x, y, low), high
            x, y = mirror(*first), mirror(*second)
            mirrored[k + 1] = carryless.add_low(code, x, y, mirrored[k + 1])
        else:
            sums[k], sums[k + 1] = carryless.add_product(code, x, y, low, high)
        for n in (k, k + 1):
            if last[n] == (i, j):
                # The reversed low half of the reversals is the high half, one bit too far up.
                rest = code.shr(carryless.reverse(code, mirrored[n]), 1) if n in mirrored else 0
                put(n, code.xor(sums.pop(n), rest))
