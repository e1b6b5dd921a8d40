"""The kernels modulo the curve's order. Each leaves its result fully reduced."""

from curvesmith.generator.algorithms.order.layout import TYPE, Layout
from curvesmith.generator.algorithms.order.limbs import Limbs
from curvesmith.generator.ir.numbers import ZERO, Carry, Number
from curvesmith.generator.ir.words import Function, Index

# Up to this many bytes, a step on AVR is written out: it skips the zero bytes of n, and takes
# about 60 bytes of code for each of the others.
_LONGEST_WRITTEN_OUT = 24


def step(layout: Layout) -> Function:
    """One row of Montgomery's product."""
    n, machine, radix = layout.order, layout.machine, 1 << layout.limb
    code = layout.builder(
        layout.step,
        f"t = (t + a * digit) / 2^{layout.limb} mod n",
        "Montgomery's step: adding m n clears the lowest limb, and the rest is below 2n.",
    )
    t = code.element("t", layout.bits, writable=True, struct=TYPE)
    a = code.element("a", layout.bits, struct=TYPE)
    is_straight = machine.word == 8 and machine.may_multiply and not machine.is_compiled
    is_straight &= layout.words <= _LONGEST_WRITTEN_OUT
    limbs = Limbs(code, n, layout.bits, layout.limb, rolled=not is_straight)
    numbers = limbs.numbers
    digit = numbers.named(limbs.load_any(code.pointer("digit", layout.limb), 0), "d")
    product, multiple = Carry("carry", ZERO, limbs.most), Carry("carry_m", ZERO, limbs.most)

    def add_product(i: Index) -> Number:
        so_far = numbers.add(limbs.load(t, i), product.value)
        return limbs.carry_on(numbers.multiply_add(so_far, limbs.load(a, i), digit), product)

    def add_multiple(i: Index, limb: Number) -> Number:
        so_far = numbers.add(limb, multiple.value)
        return limbs.carry_on(numbers.multiply_add(so_far, m, limbs.modulus(i)), multiple)

    lowest, inverse = add_product(0), numbers.constant(pow(-n, -1, radix))
    m = numbers.split(numbers.multiply_add(ZERO, lowest, inverse), layout.limb)[0]
    numbers.named(m, "m")
    add_multiple(0, lowest)
    for i in limbs.each(product, multiple, start=1):
        limbs.store(t, i - 1, add_multiple(i, add_product(i)))
    top = numbers.bounded(
        numbers.add(product.value, multiple.value), 2 * n - 1 >> layout.bits - layout.limb
    )
    last, top = numbers.split(top, layout.limb)
    limbs.store(t, limbs.count - 1, last)
    if is_straight:
        low = numbers.load(t, 0, min(2 * n, 1 << layout.bits) - 1)
        whole = Number(low.words + top.words, 2 * n - 1)
        numbers.store(t, 0, numbers.reduce_once(whole, n), layout.words)
    else:
        limbs.reduce(t, top)
    return code.function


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
