"""Binary fields."""

from functools import cached_property


def _multiples(value: int) -> list[int]:
    """The products with the 16 polynomials of degree below 4."""
    products = [0]
    for shift in range(4):
        products += [product ^ value << shift for product in products]
    return products


class Field:
    """GF(2)[x] modulo an irreducible polynomial. Bit i is the coefficient of x^i."""

    def __init__(self, polynomial: int) -> None:
        self.polynomial = polynomial
        self.degree = polynomial.bit_length() - 1
        self.bits = self.degree  # of an element
        self.size = 1 << self.degree
        self.element_bytes = (self.degree + 7) // 8
        # The multiple of the polynomial that has each pattern of bits from x^m up.
        self._cancel = {value >> self.degree: value for value in _multiples(polynomial)}

    @cached_property
    def powers_of_x(self) -> list[int]:
        """x^k for every k that a product of two elements can reach."""
        powers = [1]
        for _ in range(2 * self.degree - 2):
            shifted = powers[-1] << 1
            powers.append(shifted ^ self.polynomial if shifted >> self.degree else shifted)
        return powers

    @cached_property
    def traces_of_x(self) -> list[int]:
        """Tr(x^k) for k below the degree: the trace of the matrix that multiplies by x^k."""
        span = range(self.degree)
        return [sum(self.powers_of_x[k + i] >> i & 1 for i in span) & 1 for k in span]

    def element(self, number: int) -> int:
        """The element that a spec writes as this number, which is below the size."""
        return number

    def number(self, a: int) -> int:
        return a

    def encode(self, a: int) -> bytes:
        return a.to_bytes(self.element_bytes)

    def decode(self, data: bytes) -> int | None:
        a = int.from_bytes(data)
        return a if a < self.size else None

    def add(self, a: int, b: int) -> int:
        return a ^ b

    def sub(self, a: int, b: int) -> int:
        return a ^ b

    def mul(self, a: int, b: int) -> int:
        """Horner's rule over the hexadecimal digits of a."""
        addends, cancel = dict(zip("0123456789abcdef", _multiples(b), strict=True)), self._cancel
        product, degree = 0, self.degree
        for digit in f"{a:x}":
            product = product << 4 ^ addends[digit]
            product ^= cancel[product >> degree]
        return product

    def sqr(self, a: int) -> int:
        return self.mul(a, a)

    def inv(self, a: int) -> int:
        """The inverse, from Bézout's identity; 0 for 0."""
        if a == 0:
            return 0
        low, high, low_factor, high_factor = a, self.polynomial, 1, 0
        while low != 1:
            while (gap := high.bit_length() - low.bit_length()) >= 0:
                high ^= low << gap
                high_factor ^= low_factor << gap
            low, high, low_factor, high_factor = high, low, high_factor, low_factor
        return low_factor

    def sqrt(self, a: int) -> int:
        for _ in range(self.degree - 1):
            a = self.sqr(a)
        return a

    def trace(self, a: int) -> int:
        return sum(trace for k, trace in enumerate(self.traces_of_x) if a >> k & 1) & 1

    def solve_quadratic(self, c: int) -> int | None:
        """A root of z^2 + z = c, if the field has one."""
        if self.trace(c):
            return None
        unit = 1 << self.traces_of_x.index(1)
        root = partial_trace = 0
        for _ in range(self.degree):
            root ^= self.mul(partial_trace, unit)
            partial_trace, c, unit = partial_trace ^ c, self.sqr(c), self.sqr(unit)
        return root
