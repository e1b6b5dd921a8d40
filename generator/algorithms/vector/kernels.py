"""The field kernels that stay in vector registers."""

from curvesmith.generator.algorithms import linear
from curvesmith.generator.algorithms.vector import products, reduction
from curvesmith.generator.algorithms.vector.sums import Sum
from curvesmith.generator.ir.vectors import VECTOR, HalfProduct, VectorBuilder, of_vectors
from curvesmith.generator.ir.words import Array, Function, Operand
from curvesmith.generator.machine import Machine
from curvesmith.generator.passes.dead_code import remove_dead_code
from curvesmith.model import Algorithm, BinaryField


def is_carryless(choice: Algorithm | None) -> bool:
    """Whether this `mul` or `sqr` is made of carry-less products."""
    return choice is not None and Algorithm("clmul") in (choice, choice.get("base"))


def linear_kernels(machine: Machine, field: BinaryField) -> list[Function]:
    """They move an element in the same pieces as the products, so stores forward to loads."""
    wide = of_vectors(machine)
    addition = linear.add(wide, field)
    kernels = [
        addition,
        linear.add_three(wide, field),
        linear.conditional_swap(wide, field.degree),
        linear.conditional_move(wide, field.degree),
    ]
    for kernel in kernels:
        kernel.word = VECTOR
    return [*kernels, linear.subtract(machine, field, addition)]


def multiply(machine: Machine, field: BinaryField, mul: Algorithm, summary: str) -> Function:
    code, m = VectorBuilder(machine, "fe_mul", summary), field.degree
    r, a, b = code.element("r", m, writable=True), code.element("a", m), code.element("b", m)
    depth = products.depth_of(mul)
    method = f"Karatsuba, {depth} level{'s' * (depth > 1)} deep" if depth else "Schoolbook"
    code.note("c = a * b")
    product = products.multiply(code, _load(code, a), _load(code, b), depth)
    return _reduced(code, r, product, field, method)


def square(machine: Machine, field: BinaryField, summary: str) -> Function:
    code = VectorBuilder(machine, "fe_sqr", summary)
    r, a = code.element("r", field.degree, writable=True), code.element("a", field.degree)
    code.note("c = a^2")
    return _reduced(code, r, products.square(code, _load(code, a)), field, "Each word by itself")


def _load(code: VectorBuilder, array: Array) -> list[Operand]:
    return [code.named(v, f"{array.name}{i}") for i, v in enumerate(code.load_all(array))]


def _reduced(code: VectorBuilder, r: Array, c: Sum, field: BinaryField, method: str) -> Function:
    function, way = code.function, reduction.cheapest(code.machine, field)
    own = {op for op in function.body if isinstance(op, HalfProduct)}
    code.store_all(r, way.run(code, c, field))
    function.body = remove_dead_code(function.body)
    counted = [op in own for op in function.body if isinstance(op, HalfProduct)]
    function.method = (
        f"{method}: {counted.count(True)} carry-less products. "
        f"{way.method.removesuffix('.')}, with {counted.count(False) or 'no'} more."
    )
    return function
