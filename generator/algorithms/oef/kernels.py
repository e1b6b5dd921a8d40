"""The field kernels of one optimal extension field on one machine."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial

from curvesmith.algebra import oef
from curvesmith.generator.algorithms import linear as words
from curvesmith.generator.algorithms.oef import column, lim_hwang, linear
from curvesmith.generator.algorithms.oef.products import Products
from curvesmith.generator.algorithms.oef.subfield import Loops, Style, Subfield, Vector
from curvesmith.generator.ir.numbers import ZERO, Number
from curvesmith.generator.ir.words import Function
from curvesmith.generator.machine import Machine
from curvesmith.model import Algorithm, Curve, ExtensionField

_Builders = Mapping[str, Callable[[], Function]]
_MULTIPLES = range(2, 33)


class ExtensionKernels:
    """Builds each function once, so that the designs which `auto` compares share them."""

    def __init__(self, field: ExtensionField, curve: Curve | None, machine: Machine) -> None:
        self._field, self._curve, self._machine = field, curve, machine
        self._shared = cache(self._shared_builders)

    def get(self, mul: Algorithm, reduce: Algorithm, loops: Loops) -> Mapping[str, Function]:
        style = Style(self._field, self._machine, reduce.name == "fold", loops)
        products = None if mul.name == "column" else Products(style, mul)
        own = {n: cache(partial(_multiply, style, n, mul, products)) for n in ("fe_mul", "fe_sqr")}
        return _OnDemand({**self._shared(style), **own})

    def _shared_builders(self, style: Style) -> _Builders:
        machine = style.machine
        bits = machine.element_words(style.field) * machine.word
        builders: dict[str, Callable[[], Function]] = {
            "fe_add": partial(linear.add, style),
            "fe_sub": partial(linear.subtract, style),
            "fe_neg": partial(linear.negate, style),
            "fe_scale": partial(linear.scale, style),
            "fe_cswap": partial(_selection, words.conditional_swap, style, bits),
            "fe_cmov": partial(_selection, words.conditional_move, style, bits),
            "fe_is_zero": partial(words.is_zero, machine, bits),
            "fe_mul_base": partial(_constant_term, style),
            "base_mul": partial(_subfield_product, style),
        }
        for n in _MULTIPLES:
            builders[f"fe_times_{n}"] = partial(linear.times, style, n)
        for power in range(1, style.field.degree):
            builders[f"fe_frobenius_{power}"] = partial(linear.frobenius, style, power)
        for terms in (1, 2, 3):
            builders[f"base_mix_{terms}"] = partial(lim_hwang.mix, style, terms)
        if self._curve:
            builders["fe_mul_a"] = partial(linear.times_a, style, self._curve.a)
        return {name: cache(build) for name, build in builders.items()}


class _OnDemand(Mapping[str, Function]):
    def __init__(self, builders: _Builders) -> None:
        self._builders = builders

    def __getitem__(self, name: str) -> Function:
        return self._builders[name]()

    def __iter__(self) -> Iterator[str]:
        return iter(self._builders)

    def __len__(self) -> int:
        return len(self._builders)


def _multiply(style: Style, name: str, mul: Algorithm, products: Products | None) -> Function:
    formula = "a * b" if name == "fe_mul" else "a^2"
    order = {
        "column": "Column by column",
        "row": "Row by row",
        "karatsuba": "By Karatsuba's method",
    }
    how = "folds" if style.folds else "division steps"
    method = f"{order[mul.name]}. The products are summed whole, and then reduced by {how}."
    f = Subfield(style, name, f"r = {formula}  mod  {oef.format_modulus(style.field)}", method)
    r, a = f.element("r", writable=True), f.element("a")
    b = f.element("b") if name == "fe_mul" else None
    if products:
        products.reduced(f, r, a, b)
    elif b is None:
        column.square(f, r, a)
    else:
        column.multiply(f, r, a, b)
    return f.function


def _selection(build: Callable[..., Function], style: Style, bits: int) -> Function:
    function = build(style.machine, bits, rolled=style.loops is not Loops.NONE)
    function.hides_scalars = style.machine.is_compiled
    return function


def _constant_term(style: Style) -> Function:
    f = Subfield(style, "fe_mul_base", "r = the constant coefficient of a * b")
    r, a, b = f.element("r", writable=True), f.element("a"), f.element("b")
    return _give(f, r, column.constant_term(f, a, b))


def _subfield_product(style: Style) -> Function:
    f = Subfield(style, "base_mul", "r = the product of the constant coefficients of a and b")
    r, a, b = f.element("r", writable=True), f.element("a"), f.element("b")
    return _give(f, r, f.reduce(f.numbers.multiply_add(ZERO, a[0], b[0])))


def _give(f: Subfield, r: Vector, constant: Number) -> Function:
    r[0] = constant
    for i in f.each(f.m - 1):
        r[i + 1] = ZERO
    return f.function
