"""The field kernels as loops: what `loops = 1` in `mul` asks for.

They are several times smaller than those that are written out, and grow little with the field. The
product and the square share one reduction.
"""

from dataclasses import replace
from functools import cache

from curvesmith.algebra import gf2
from curvesmith.generator.algorithms import (
    linear,
    long_division,
    multiply,
    reduce,
    rolled_comb,
    rolled_division,
    shift_add,
    square,
)
from curvesmith.generator.algorithms.splitting import product_words
from curvesmith.generator.ir.builder import Builder, Carried
from curvesmith.generator.ir.words import Function
from curvesmith.generator.machine import Machine
from curvesmith.model import Algorithm, BinaryField

_MOST_TERMS_SPELLED = 5


def has_loops(mul: Algorithm) -> bool:
    return bool(mul.get("loops"))


def _is_zero(machine: Machine, length: int) -> Function:
    code = Builder(machine, "fe_is_zero", "1 if a is zero, and otherwise 0")
    a, bits = code.element("a", length), Carried("bits", 0)
    for i in code.loop(a.words, carrying=[bits]):
        bits.value = code.or_(bits.value, code.load(a, i))
    linear.give_whether_zero(code, bits.value)
    return code.function


class RolledKernels:
    """Builds each function once, so that the designs which `auto` compares share them."""

    def __init__(self, field: BinaryField, machine: Machine) -> None:
        self.field = field
        self._straight = machine
        self.machine = replace(machine, unroll_limit=1, vector_product=None)
        is_short = field.polynomial.bit_count() <= _MOST_TERMS_SPELLED
        self._modulus = gf2.format_polynomial(field.polynomial) if is_short else "f"
        self._bit_by_bit = multiply.Multipliers(replace(self.machine, carry_chain=None))
        self._linear = [*linear.kernels(self.machine, field), _is_zero(self.machine, field.degree)]
        self._multiplier = cache(self._build_multiplier)
        self._mul = cache(self._build_mul)
        self._sqr = cache(self._build_sqr)
        self._reduce = cache(self._build_reduce)

    def get(self, mul: Algorithm, sqr: Algorithm, reduction: Algorithm) -> dict[str, Function]:
        needs_product = reduction.name == "fixed" and not self._folds
        reducer = self._reduce(reduction, self._multiplier(mul) if needs_product else None)
        kernels = [*self._linear, self._mul(mul, reducer), self._sqr(sqr, reducer)]
        return {kernel.name: kernel for kernel in kernels}

    @property
    def _folds(self) -> bool:
        return reduce.folds_cheaply(self.field, self.machine.word)

    def _build_multiplier(self, mul: Algorithm) -> Function:
        if mul.name != "comb":
            return self._bit_by_bit.get(mul, self.machine.words(self.field.degree))
        shape = (multiply.number(mul, name) for name in ("window", "loops", "strips"))
        bits = self.field.degree
        if not self._folds:  # Barrett's factors fill their words
            bits = self.machine.words(bits) * self.machine.word
        return rolled_comb.multiplier(self.machine, bits, *shape)

    def _build_mul(self, mul: Algorithm, reducer: Function) -> Function:
        m, summary = self.field.degree, f"r = a * b  mod  {self._modulus}"
        code = Builder(self._bit_by_bit.machine, "fe_mul", summary)
        r, a, b = code.element("r", m, writable=True), code.element("a", m), code.element("b", m)
        if mul.get("fused"):
            code.function.method = "Shift-and-add, reduced within each shift."
            shift_add.fused_product(code, r, a, b, self.field)
            return code.function
        multiplier = self._multiplier(mul)
        c = code.local("c", product_words(multiplier))
        code.call(multiplier, c, a, b)
        code.call(reducer, r, c)
        return code.function

    def _build_sqr(self, sqr: Algorithm, reducer: Function) -> Function:
        m, summary = self.field.degree, f"r = a^2  mod  {self._modulus}"
        code = Builder(self.machine, "fe_sqr", summary, f"{square.describe(sqr)}.")
        r, a = code.element("r", m, writable=True), code.element("a", m)
        spread = code.local("c", 2 * a.words)
        for i in code.loop(a.words):
            for half, word in enumerate(square.square_word(code, code.load(a, i), sqr)):
                code.store(spread, i * 2 + half, word)
        code.call(reducer, r, spread)
        return code.function

    def _build_reduce(self, reduction: Algorithm, multiplier: Function | None) -> Function:
        field, divides = self.field, reduction.name != "fixed"
        m, machine = field.degree, self.machine if divides or multiplier else self._straight
        summary = f"r = c  mod  {self._modulus}, for c of degree below {2 * m - 1}"
        code = Builder(machine, "reduce", summary, helper=True)
        r, c = code.element("r", m, writable=True), code.pointer("c", 2 * m - 1, writable=divides)
        if reduction.name == "bit":
            code.function.method = "Long division, a bit at a time, with masks. It overwrites c."
            long_division.divide(code, r, c, field, long_division.by_bits)
        elif divides:
            code.function.method = "Long division, a word at a time. It overwrites c."
            if rolled_division.applies(field, code.word):
                rolled_division.divide(code, r, c, field)
            else:
                long_division.divide(code, r, c, field, long_division.by_words)
        elif multiplier:
            code.function.method = "The quotient comes from the reciprocal of f."
            reduce.barrett(code, r, c, field, multiplier)
        else:
            code.store_all(r, reduce.fold(code, code.load_all(c), field))
        return code.function
