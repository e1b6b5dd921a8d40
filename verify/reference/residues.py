"""The integers modulo a number, plain or in Montgomery's form."""

from curvesmith.verify.reference.extension import OptimalField


class Residues(OptimalField):
    """The residue x is held as x 2^shift. Only `inv` needs the modulus to be a prime.

    An operand may be any natural number. A result is below the modulus.
    """

    def __init__(self, modulus: int, bits: int, shift: int = 0) -> None:
        super().__init__(modulus, 1, 0, bits)
        self.scale = pow(2, -shift, modulus)  # of a product
        self._one = pow(2, shift, modulus)

    def add(self, a: int, b: int) -> int:
        return (a + b) % self.prime

    def mul(self, a: int, b: int) -> int:
        return a * b * self.scale % self.prime

    def inv(self, a: int) -> int:
        return pow(a, self.prime - 2, self.prime) * self._one**2 % self.prime
