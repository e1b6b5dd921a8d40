"""The field kernels of one field on one machine."""

from collections.abc import Sequence
from functools import cache, partial

from curvesmith.algebra import gf2
from curvesmith.generator.algorithms import (
    fold_by_products,
    linear,
    long_division,
    multiply,
    parted_square,
    powers,
    prepared,
    reduce,
    shift_add,
    square,
    square_halves,
)
from curvesmith.generator.algorithms.splitting import product_words
from curvesmith.generator.algorithms.vector import kernels as vector
from curvesmith.generator.algorithms.vector import powers as vector_powers
from curvesmith.generator.ir.builder import Builder
from curvesmith.generator.ir.words import Array, Function, Operand
from curvesmith.generator.machine import Machine
from curvesmith.model import Algorithm, BinaryField

_MOST_TERMS_SPELLED = 5
_UNFUSED = Algorithm("shift_add", (("fused", 0),))
_ON_WORDS = Algorithm("comb_lr")  # for a reduction on words, where `mul` is on vectors
_LONG_DIVISIONS = {
    "bit": ("Long division, a bit at a time, with masks.", long_division.by_bits),
    "word": ("Long division, a word at a time.", long_division.by_words),
}


class FieldKernels:
    """Builds each function once, so that the designs which `auto` compares share them."""

    def __init__(self, field: BinaryField, machine: Machine) -> None:
        self.field, self.machine = field, machine
        self._words = machine.words(field.degree)
        self._folds = reduce.folds_cheaply(field, machine.word)
        by_products = fold_by_products.pays(machine, field)
        self._fold = fold_by_products.fold if by_products else reduce.fold
        is_short = field.polynomial.bit_count() <= _MOST_TERMS_SPELLED
        self._modulus = gf2.format_polynomial(field.polynomial) if is_short else "f"
        self._multipliers = multiply.Multipliers(machine)
        self._mul = cache(self._build_mul)
        self._sqr = cache(self._build_sqr)
        self._prepared = cache(self._build_prepared)
        self._mul_add = cache(self._build_mul_add)
        self._reduce = cache(self._build_reduce)
        self._linear = linear.kernels(machine, field)
        if machine.vector_product:
            self._linear += vector.linear_kernels(machine, field)

    def get(self, mul: Algorithm, sqr: Algorithm, reduction: Algorithm) -> dict[str, Function]:
        """Of two kernels with one name, the later counts."""
        reducer = None if self._is_on_vectors(sqr) else self._reducer(mul, reduction)
        kernels = [*self._linear, self._mul(mul, reduction), self._sqr(sqr, reduction, reducer)]
        kernels += self._prepared(mul, reduction) + self._mul_add(mul, reduction)
        return {kernel.name: kernel for kernel in kernels}

    def repeated_squares(self, sqr: Algorithm, reduction: Algorithm) -> list[powers.Way]:
        """The ways to `fe_sqr_N` that need no table."""
        machine = self.machine
        if self._is_on_vectors(sqr):
            return vector_powers.ways(machine, self.field)
        if self._squares_in_parts(sqr, reduction):
            return parted_square.ways(machine, self.field)
        is_held = self._folds_values(reduction) and self._words <= machine.held_words
        if is_held and square_halves.applies(machine, self.field):
            by_halves = partial(square_halves.squared, field=self.field, sqr=sqr)
            return [powers.in_registers(machine, self.field.degree, by_halves)]
        if machine.is_cramped or not is_held:
            return []

        def squared(code: Builder, words: list[Operand]) -> list[Operand]:
            c = [half for word in words for half in square.square_word(code, word, sqr)]
            return self._fold(code, c, self.field)

        return [powers.in_registers(machine, self.field.degree, squared)]

    def _squares_in_parts(self, sqr: Algorithm, reduction: Algorithm) -> bool:
        is_wanted = sqr.name == "spread" and self._folds_values(reduction)
        return is_wanted and parted_square.applies(self.machine, self.field)

    def _squares_in_halves(self, sqr: Algorithm, reduction: Algorithm) -> bool:
        is_held = self._words <= self.machine.held_words
        if is_held and sqr.name == "clmul" and self._fold is fold_by_products.fold:
            return False
        return self._folds_values(reduction) and square_halves.applies(self.machine, self.field)

    def _is_on_vectors(self, choice: Algorithm) -> bool:
        return bool(self.machine.vector_product) and vector.is_carryless(choice)

    def _reducer(self, mul: Algorithm, reduction: Algorithm) -> Function:
        if reduction.name != "fixed" or self._folds:
            return self._reduce(reduction, None)
        unreduced = _UNFUSED if mul.get("fused") else _ON_WORDS if self._is_on_vectors(mul) else mul
        return self._reduce(reduction, self._multipliers.get(unreduced, self._words))

    def _folds_values(self, reduction: Algorithm) -> bool:
        """Whether a product can be reduced without going through memory."""
        return reduction.name == "fixed" and self._folds

    def _build_mul(self, mul: Algorithm, reduction: Algorithm) -> Function:
        m, summary = self.field.degree, f"r = a * b  mod  {self._modulus}"
        if self._is_on_vectors(mul):
            return vector.multiply(self.machine, self.field, mul, summary)
        code = Builder(self.machine, "fe_mul", summary)
        r, a, b = code.element("r", m, writable=True), code.element("a", m), code.element("b", m)
        if mul.get("fused"):
            code.function.method = "Shift-and-add, reduced within each shift."
            shift_add.fused_product(code, r, a, b, self.field)
        elif self._folds_values(reduction) and multiply.is_held_in_registers(self.machine, mul, m):
            method = multiply.describe_comb(mul)
            code.function.method = f"{method}, summed and reduced in registers."
            product = multiply.product_in_registers(code, a, b, mul, self.field)
            code.store_all(r, self._fold(code, product, self.field))
        elif self._folds_values(reduction) and (scan := multiply.scanner(self.machine, mul, m)):
            code.function.method = f"{scan[0]}, reduced in registers."
            code.store_all(r, self._fold(code, scan[1](code, a, b), self.field))
        else:
            multiplier = self._multipliers.get(mul, self._words)
            c = code.local("c", product_words(multiplier))
            code.call(multiplier, c, a, b)
            code.call(self._reducer(mul, reduction), r, c)
        return code.function

    def _build_prepared(self, mul: Algorithm, reduction: Algorithm) -> list[Function]:
        is_held = multiply.is_held_in_registers(self.machine, mul, self.field.degree)
        if mul.name != "comb" or not (is_held and self._folds_values(reduction)):
            return []

        def finish(code: Builder, r: Array, product: Sequence[Operand]) -> None:
            code.store_all(r, self._fold(code, [*product], self.field))

        window, aligned = multiply.number(mul, "window"), bool(mul.get("aligned"))
        return prepared.kernels(self.machine, self.field, window, finish, aligned)

    def _build_mul_add(self, mul: Algorithm, reduction: Algorithm) -> list[Function]:
        """Only where products are so cheap that their reduction counts."""
        m, factors = self.field.degree, "abcd"
        scan = multiply.scanner(self.machine, mul, m) if self._folds_values(reduction) else None
        if not scan or self.machine.most_arguments <= len(factors):
            return []
        summary = f"r = a * b + c * d  mod  {self._modulus}"
        code = Builder(self.machine, "fe_mul_add", summary, f"{scan[0]}, reduced once.")
        r = code.element("r", m, writable=True)
        total = scan[1](code, *(code.element(name, m) for name in factors))
        code.store_all(r, self._fold(code, total, self.field))
        return [code.function]

    def _build_sqr(
        self, sqr: Algorithm, reduction: Algorithm, reducer: Function | None
    ) -> Function:
        """A square on vectors reduces itself, and has no `reducer`."""
        m = self.field.degree
        summary = f"r = a^2  mod  {self._modulus}"
        if reducer is None:
            return vector.square(self.machine, self.field, summary)
        code = Builder(self.machine, "fe_sqr", summary, f"{square.describe(sqr)}.")
        r, a = code.element("r", m, writable=True), code.element("a", m)
        if self._squares_in_parts(sqr, reduction):
            code.function.method = parted_square.METHOD
            code.store_all(r, parted_square.squared(code, code.load_all(a), self.field, 1))
        elif self._squares_in_halves(sqr, reduction):
            code.function.method = square_halves.describe(sqr)
            code.store_all(r, square_halves.squared(code, code.load_all(a), self.field, sqr))
        elif self._folds_values(reduction) and self._words <= self.machine.held_words:
            c = [half for word in code.load_all(a) for half in square.square_word(code, word, sqr)]
            code.store_all(r, self._fold(code, c, self.field))
        else:
            spread = code.local("c", 2 * self._words)
            for i in code.loop(self._words):
                for half, word in enumerate(square.square_word(code, code.load(a, i), sqr)):
                    code.store(spread, i * 2 + half, word)
            code.call(reducer, r, spread)
        return code.function

    def _build_reduce(self, reduction: Algorithm, multiplier: Function | None) -> Function:
        m, divides = self.field.degree, reduction.name in _LONG_DIVISIONS
        summary = f"r = c  mod  {self._modulus}, for c of degree below {2 * m - 1}"
        code = Builder(self.machine, "reduce", summary, helper=True)
        r, c = code.element("r", m, writable=True), code.pointer("c", 2 * m - 1, writable=divides)
        if divides:
            method, cancel = _LONG_DIVISIONS[reduction.name]
            code.function.method = f"{method} It overwrites c."
            long_division.divide(code, r, c, self.field, cancel)
        elif multiplier:
            code.function.method = "The quotient comes from the reciprocal of f."
            reduce.barrett(code, r, c, self.field, multiplier)
        else:
            code.store_all(r, self._fold(code, code.load_all(c), self.field))
        return code.function
