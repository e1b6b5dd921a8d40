"""Puts the multiplier that a `mul` choice describes together from helpers."""

from collections.abc import Callable
from functools import cache

from curvesmith.generator.algorithms import comb, holes, masked_comb, scanning, shift_add, splitting
from curvesmith.generator.ir.builder import Builder
from curvesmith.generator.ir.words import Array, Function, Operand
from curvesmith.generator.machine import Machine
from curvesmith.model import Algorithm, BinaryField

# From this length on, one word of padding costs less than a second helper for the high halves.
_PADDED_FROM = 8
_MOST_BLOCKS = 4
_BIT_BY_BIT = {
    "shift_add": shift_add.multiplier,
    "comb_rl": masked_comb.right_to_left,
    "comb_lr": masked_comb.left_to_right,
}

Product = Callable[..., list[Operand]]  # takes a builder, and factors in twos


def number(algorithm: Algorithm, parameter: str) -> int:
    value = algorithm.get(parameter)
    assert isinstance(value, int)
    return value


def base_of(karatsuba: Algorithm) -> Algorithm:
    base = karatsuba.get("base")
    assert isinstance(base, Algorithm)
    return base


def deepest_split(words: int) -> int:
    """How many halvings bring operands down to one word."""
    return (words - 1).bit_length()


def is_held_in_registers(machine: Machine, mul: Algorithm, bits: int) -> bool:
    """Whether this is a comb that is written out whole, for operands of so many bits."""
    if machine.has_loops or mul.name not in ("comb", "comb_lr"):
        return False
    return comb.fits_registers(machine, bits, _window(mul))


def product_in_registers(
    code: Builder, a: Array, b: Array, mul: Algorithm, field: BinaryField | None = None
) -> list[Operand]:
    masked, aligned = mul.name == "comb_lr", bool(mul.get("aligned"))
    return comb.comb_in_registers(code, a, b, _window(mul), field, masked=masked, aligned=aligned)


def scanner(machine: Machine, mul: Algorithm, bits: int) -> tuple[str, Product] | None:
    """The method and the code of a product on carry-less opcodes, if it can stay in values."""
    words = machine.words(bits)
    if words > min(machine.held_words, scanning.LONGEST_UNROLLED):
        return None
    if mul.name == "clmul":
        return scanning.METHOD, scanning.product
    if mul.name == "karatsuba" and base_of(mul).name == "clmul" and number(mul, "depth") == 1:
        return f"Karatsuba over {scanning.METHOD.lower()}", scanning.karatsuba_product
    return None


def describe_comb(mul: Algorithm) -> str:
    return f"Comb, window {_window(mul)}" if mul.name == "comb" else "Left-to-right comb with masks"


def _window(mul: Algorithm) -> int:
    return number(mul, "window") if mul.name == "comb" else 1


class Multipliers:
    """Builds each helper once, so that the designs which `auto` compares share them."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self._karatsuba = cache(self._build_karatsuba)
        self._base = cache(self._build_base)
        self._adder = cache(lambda words: splitting.block_adder(machine, words))
        self._word_product = holes.word_product_helper(machine) if machine.has_loops else None

    def get(self, algorithm: Algorithm, words: int) -> Function:
        """The helper (c, a, b) that multiplies operands of so many words."""
        if algorithm.name == "karatsuba":
            return self._halved(base_of(algorithm), words, number(algorithm, "depth"))
        return self._base(algorithm, words)

    def _halved(self, base: Algorithm, words: int, depth: int) -> Function:
        depth = min(depth, deepest_split(words))
        return self._karatsuba(base, words, depth) if depth else self._base(base, words)

    def _build_karatsuba(self, base: Algorithm, words: int, depth: int) -> Function:
        half = -(-words // 2)
        lower = self._halved(base, half, depth - 1)
        upper = lower if half >= _PADDED_FROM else self._halved(base, words - half, depth - 1)
        return splitting.karatsuba(self.machine, words, lower, upper)

    def _build_base(self, base: Algorithm, words: int) -> Function:
        fits = self._fits_whole(base)
        if not fits(words):
            size = _block_size(words, fits)
            block, adder = self._base(base, size), self._adder(2 * size)
            return splitting.schoolbook(self.machine, words, block, adder)
        if is_held_in_registers(self.machine, base, words * self.machine.word):
            method = f"{describe_comb(base)}."
            code, c, a, b = splitting.new_multiplier(self.machine, base.name, words, method)
            code.store_all(c, product_in_registers(code, a, b, base))
            return code.function
        if base.name == "clmul":
            method = f"{scanning.METHOD}."
            code, c, a, b = splitting.new_multiplier(self.machine, "scan", words, method)
            scanning.product_in_memory(code, c, a, b)
            return code.function
        if base.name in _BIT_BY_BIT:
            return _BIT_BY_BIT[base.name](self.machine, words)
        if base.name == "holes":
            method = "Word by word, from integer multiplies with holes."
            code, c, a, b = splitting.new_multiplier(self.machine, "holes", words, method)
            holes.holes_product(code, c, a, b, self._word_product)
            return code.function
        method = f"{describe_comb(base)}."
        code, c, a, b = splitting.new_multiplier(self.machine, "comb", words, method)
        comb.comb_in_memory(code, c, a, b, number(base, "window"))
        return code.function

    def _fits_whole(self, base: Algorithm) -> Callable[[int], bool]:
        machine = self.machine
        if base.name == "clmul":
            return lambda words: words <= scanning.LONGEST_UNROLLED
        if machine.has_loops or base.name == "shift_add":
            return lambda words: True
        if base.name in ("comb_rl", "comb_lr"):
            return lambda words: masked_comb.fits_whole(machine, words)
        if base.name == "holes":
            return lambda words: words <= holes.LONGEST_UNROLLED
        return lambda words: is_held_in_registers(machine, base, words * machine.word)


def _block_size(words: int, fits: Callable[[int], bool]) -> int:
    """The fewest blocks that fit, if possible with no padding, which takes RAM.

    If none fit, those that waste least when they are split again.
    """

    def padded(length: int) -> int:
        if fits(length):
            return length
        size = _block_size(length, fits)
        return -(-length // size) * padded(size)

    sizes = [-(-words // count) for count in range(2, _MOST_BLOCKS + 1)]
    fitting = [size for size in sizes if fits(size)]
    if fitting:
        return min(fitting, key=lambda size: words % size != 0)
    return min(sizes, key=lambda s: -(-words // s) * padded(s))
