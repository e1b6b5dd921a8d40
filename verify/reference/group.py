"""The points of a curve, under the chord-and-tangent law."""

from curvesmith.model import BinaryField, Curve, FiniteField
from curvesmith.verify.reference.binary import Field
from curvesmith.verify.reference.extension import OptimalField

AnyField = Field | OptimalField
Point = tuple[int, int] | None  # None is the point at infinity


def field_of(field: FiniteField, stride: int | None = None) -> AnyField:
    """`stride` is the bits that a coefficient of an OEF takes in memory."""
    if isinstance(field, BinaryField):
        return Field(field.polynomial)
    return OptimalField(field.prime, field.degree, field.w, stride)


class Group:
    """Both families are cases of y^2 + a1 xy = x^3 + a2 x^2 + a4 x + b."""

    def __init__(self, curve: Curve, field: AnyField | None = None) -> None:
        self.curve = curve
        self.field = field = field or field_of(curve.field)
        self.a, self.b = field.element(curve.a), field.element(curve.b)
        self.generator: Point = (field.element(curve.gx), field.element(curve.gy))
        is_binary = isinstance(field, Field)
        self._a1, self._a2, self._a4 = (1, self.a, 0) if is_binary else (0, 0, self.a)

    def residual(self, x: int, y: int) -> int:
        """The left side less the right: zero exactly on the curve."""
        add, mul = self.field.add, self.field.mul
        cubic = add(mul(add(mul(add(x, self._a2), x), self._a4), x), self.b)
        return self.field.sub(mul(y, add(y, self._a1 * x)), cubic)

    def lift(self, x: int) -> Point:
        """A point with this x, or None if the curve has none."""
        field = self.field
        if isinstance(field, OptimalField):
            root = field.sqrt(field.sub(0, self.residual(x, 0)))
            return None if root is None else (x, root)
        if x == 0:
            return 0, field.sqrt(self.b)
        ratio = field.solve_quadratic(field.mul(self.residual(x, 0), field.inv(field.sqr(x))))
        return None if ratio is None else (x, field.mul(ratio, x))

    def negate(self, p: Point) -> Point:
        return p and (p[0], self.field.sub(self._a1 * p[0], p[1]))

    def add(self, p: Point, q: Point) -> Point:
        if p is None or q is None:
            return p or q
        if p == self.negate(q):
            return None
        (x1, y1), (x2, y2), field = p, q, self.field
        add, sub, mul = field.add, field.sub, field.mul
        if p == q:  # 2 a2 x is zero in both families
            square = field.sqr(x1)
            rise = sub(add(add(add(square, square), square), self._a4), self._a1 * y1)
            run = add(add(y1, y1), self._a1 * x1)
        else:
            rise, run = sub(y2, y1), sub(x2, x1)
        slope = mul(rise, field.inv(run))
        x3 = sub(sub(sub(mul(slope, add(slope, self._a1)), self._a2), x1), x2)
        return self.negate((x3, add(mul(slope, sub(x3, x1)), y1)))

    def multiply(self, k: int, p: Point) -> Point:
        total: Point = None
        while k:
            if k & 1:
                total = self.add(total, p)
            p, k = self.add(p, p), k >> 1
        return total

    def encode(self, p: Point) -> bytes:
        """SEC 1, uncompressed."""
        return b"\0" if p is None else b"\4" + b"".join(map(self.field.encode, p))

    def decode(self, data: bytes) -> Point:
        """The point of order n that these bytes encode, or None if they encode no such point."""
        size = self.field.element_bytes
        x, y = self.field.decode(data[1 : 1 + size]), self.field.decode(data[1 + size :])
        if data[0] != 4 or x is None or y is None or self.residual(x, y):
            return None
        return (x, y) if self.multiply(self.curve.order, (x, y)) is None else None
