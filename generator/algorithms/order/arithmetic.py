"""The kernels modulo the curve's order. Each leaves its result fully reduced."""

from curvesmith.generator.algorithms.order.layout import TYPE, Layout
from curvesmith.generator.algorithms.order.limbs import Limbs
from curvesmith.generator.ir.numbers import ZERO, Carry, Number
from curvesmith.generator.ir.words import Array, Function, Index

PRODUCT = "r = a * b / R mod n, which is the product of the two residues"


def step(layout: Layout) -> Function:
    code = layout.builder(
        layout.step,
        f"t = (t + a * digit) / 2^{layout.limb} mod n",
        "Montgomery's step: adding m n clears the lowest limb, and the rest is below 2n.",
    )
    t = code.element("t", layout.bits, writable=True, struct=TYPE)
    a = code.element("a", layout.bits, struct=TYPE)
    limbs = Limbs(code, layout.order, layout.bits, layout.limb, rolled=True)
    digit = limbs.load(code.pointer("digit", layout.limb), 0)
    limbs.reduce(t, _row(limbs, layout.order, t, ZERO, a, digit))
    return code.function


def multiply(layout: Layout) -> Function:
    """For `Layout.is_straight`: one reduction serves all the rows."""
    method = "Montgomery's method: each row adds m n to clear the lowest limb, and leaves t < 2n."
    code, n = layout.builder("sc_mul", PRODUCT, method), layout.order
    r = code.element("r", layout.bits, writable=True, struct=TYPE)
    a, b = (code.element(name, layout.bits, struct=TYPE) for name in "ab")
    limbs, t = Limbs(code, n, layout.bits, layout.limb, rolled=False), code.local("t", layout.words)
    numbers = limbs.numbers
    numbers.store(t, 0, ZERO, layout.words)
    top = Carry("top", ZERO, 2 * n >> layout.bits)
    for i in numbers.loop(limbs.count, top):
        top.value = _row(limbs, n, t, top.value, a, limbs.load(b, i))
    low = numbers.load(t, 0, min(2 * n, 1 << layout.bits) - 1)
    whole = Number(low.words + top.value.words, 2 * n - 1)
    numbers.store(r, 0, numbers.reduce_once(whole, n), layout.words)
    return code.function


def _row(limbs: Limbs, n: int, t: Array, top: Number, a: Array, digit: Number) -> Number:
    """t = (t + a * digit + m n) / 2^limb, which stays below 2n. `top` is what t has no room for."""
    numbers = limbs.numbers
    product, multiple = Carry("carry", ZERO, limbs.most), Carry("carry_m", ZERO, limbs.most)
    numbers.named(digit, "d")

    def add_product(i: Index) -> Number:
        so_far = numbers.add(limbs.load(t, i), product.value)
        return limbs.carry_on(numbers.multiply_add(so_far, limbs.load(a, i), digit), product)

    def add_multiple(i: Index, limb: Number) -> Number:
        so_far = numbers.add(limb, multiple.value)
        return limbs.carry_on(numbers.multiply_add(so_far, m, limbs.modulus(i)), multiple)

    lowest, inverse = add_product(0), numbers.constant(pow(-n, -1, 1 << limbs.bits))
    m = numbers.split(numbers.multiply_add(ZERO, lowest, inverse), limbs.bits)[0]
    numbers.named(m, "m")
    add_multiple(0, lowest)
    for i in limbs.each(product, multiple, start=1):
        limbs.store(t, i - 1, add_multiple(i, add_product(i)))
    rest = numbers.add(numbers.add(product.value, multiple.value), top)
    rest = numbers.bounded(rest, 2 * n - 1 >> limbs.bits * (limbs.count - 1))
    last, top = numbers.split(numbers.named(rest, "sum"), limbs.bits)
    limbs.store(t, limbs.count - 1, last)
    return top


def add(layout: Layout) -> Function:
    code = layout.builder("sc_add", "r = a + b mod n", "")
    r = code.element("r", layout.bits, writable=True, struct=TYPE)
    a, b = (code.element(name, layout.bits, struct=TYPE) for name in "ab")
    limbs = Limbs(code, layout.order, layout.bits, _short_limb(layout), rolled=True)
    numbers, carry = limbs.numbers, Carry("carry", ZERO, 1)
    for i in limbs.each(carry):
        total = numbers.add(numbers.add(limbs.load(a, i), limbs.load(b, i)), carry.value)
        limbs.store(r, i, limbs.carry_on(total, carry))
    limbs.reduce(r, carry.value)
    return code.function


def shift_in(layout: Layout) -> Function:
    code = layout.builder("sc_shift_in", "t = 2t + bit mod (n - 1)", "t is below n - 1.")
    t = code.element("t", layout.bits, writable=True, struct=TYPE)
    bit = code.scalar("bit", 8, possible=1)
    limbs = Limbs(code, layout.order - 1, layout.bits, _short_limb(layout), rolled=True)
    numbers, integers = limbs.numbers, layout.machine.integers
    first = code.resize(bit, integers.narrowest if integers else code.word)
    carry = Carry("carry", Number((first,), 1), 1)
    for i in limbs.each(carry):
        limb = numbers.named(limbs.load(t, i), "limb")
        limbs.store(t, i, limbs.carry_on(numbers.add(numbers.add(limb, limb), carry.value), carry))
    limbs.reduce(t, carry.value)
    return code.function


def _short_limb(layout: Layout) -> int:
    """The one that takes the least code."""
    return layout.limb if layout.machine.integers else layout.machine.word
