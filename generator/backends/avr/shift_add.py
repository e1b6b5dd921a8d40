"""c + a * b without `mul`."""

from curvesmith.generator.backends.avr.chains import Bytes, length_of
from curvesmith.generator.ir.numbers import Number
from curvesmith.generator.ir.words import Continue, Loop, Operand

_LONGEST_FACTOR = (
    4  # bytes: a loop keeps both factors, their product and a masked copy in registers
)


def by_constant(code: Bytes, c: Number, a: Number, factor: int, length: int) -> list[Operand]:
    """a is doubled up to seven times, and added wherever a byte of the factor has that bit."""
    total: list[Operand] = [*c.words, *[0] * length][:length]
    limit, multiple, doublings = c.limit, list(a.words), 0
    bits = [divmod(bit, 8) for bit in range(factor.bit_length()) if factor >> bit & 1]
    for start, shift in sorted(bits, key=lambda bit: bit[1]):
        while doublings < shift:
            doublings += 1
            multiple = code.add(multiple, multiple, min(length, length_of(a.limit << doublings)))
        limit += a.limit << 8 * start + shift
        end = min(length, length_of(limit))
        total[start:end] = code.add(total[start:end], multiple, end - start)
    return total


def by_masks(code: Bytes, c: Number, a: Number, b: Number, length: int) -> list[Operand]:
    total: list[Operand] = [*c.words, *[0] * length][:length]
    for j in range(0, len(b.words), _LONGEST_FACTOR):
        for i in range(0, min(len(a.words), length - j), _LONGEST_FACTOR):
            pieces = a.words[i : i + _LONGEST_FACTOR], b.words[j : j + _LONGEST_FACTOR]
            total[i + j :] = code.add(total[i + j :], _product(code, *pieces), length - i - j)
    return total


def _product(code: Bytes, a: tuple[Operand, ...], b: tuple[Operand, ...]) -> tuple[Operand, ...]:
    """By Horner's rule, in a loop: written out, it would take ten times the flash of `mul`."""
    turn, length = Bytes(), len(a) + len(b)
    carried = tuple(turn.fresh() for _ in range(length + len(b)))
    product, rest = carried[:length], carried[length:]
    shifted, mask = turn.shift_out(rest)
    doubled = turn.add(product, product, length)
    renewed = turn.add(doubled, [turn.masked(byte, mask) for byte in a], length)
    results = tuple(code.fresh() for _ in carried)
    body = [*turn.ops, Continue((), (*renewed, *shifted))]
    code.ops.append(Loop(results, (*[0] * length, *b), "bit", 8 * len(b), body, carried))
    return results[:length]
