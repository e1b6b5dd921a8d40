"""Short messages as points of order n, on curves with a cofactor of at most 4.

A message is a big-endian number, and a candidate is that number followed by a counter, which counts
down from all ones. The point is that of the first candidate whose x belongs to a point of order n,
with the y whose compression bit is 0.

In an OEF the coefficients of x are the candidate's digits in base p. In a binary field x is the
candidate followed by one more bit, which gives x the trace of a. Where bit 0 has no say in the
trace, the lowest bit that has one does this, and bit 0 keeps what that bit held.
"""

from curvesmith.model import BinaryField, Curve
from curvesmith.verify.reference.binary import Field
from curvesmith.verify.reference.group import Group, Point

# By cofactor: the bits of the counter, and how many candidates are tried.
_BINARY = {2: (7, 48), 4: (7, 104)}
_EXTENSION = {1: (6, 48), 2: (7, 104), 3: (8, 160), 4: (8, 216)}


def message_bytes(curve: Curve) -> int:
    """0 where there is no embedding."""
    if curve.cofactor > 4:
        return 0
    candidates = curve.field.size // (2 if isinstance(curve.field, BinaryField) else 1)
    messages = candidates >> _counter(curve)[0]
    return max(messages.bit_length() - 1, 0) // 8


def embed(group: Group, message: bytes) -> Point:
    """None if no candidate works."""
    bits, tries = _counter(group.curve)
    for counter in range(2**bits - 1, 2**bits - 1 - tries, -1):
        point = group.lift(_abscissa(group, int.from_bytes(message) << bits | counter))
        if point and group.multiply(group.curve.order, point) is None:
            return group.negate(point) if compression_bit(group, *point) else point
    return None


def extract(group: Group, point: Point) -> bytes | None:
    """For a point of order n. None if what stands above the counter is too long for a message."""
    if point is None:
        return None
    field, size = group.field, message_bytes(group.curve)
    candidate = field.number(point[0])
    if isinstance(field, Field):
        candidate = _with_bit(candidate, field.traces_of_x.index(1), candidate & 1) >> 1
    message = candidate >> _counter(group.curve)[0]
    return message.to_bytes(size) if message < 256**size else None


def compression_bit(group: Group, x: int, y: int) -> int:
    field = group.field
    if isinstance(field, Field):
        return field.mul(y, field.inv(x)) & 1
    return next((c for c in field.coefficients(y) if c), 0) & 1


def _counter(curve: Curve) -> tuple[int, int]:
    return (_BINARY if isinstance(curve.field, BinaryField) else _EXTENSION)[curve.cofactor]


def _abscissa(group: Group, candidate: int) -> int:
    field = group.field
    if not isinstance(field, Field):
        return field.element(candidate)
    spare, x = field.traces_of_x.index(1), candidate << 1
    x |= x >> spare & 1
    return x ^ (field.trace(x) ^ field.trace(group.a)) << spare


def _with_bit(number: int, position: int, bit: int) -> int:
    return number & ~(1 << position) | bit << position
