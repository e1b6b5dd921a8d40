"""Arithmetic on numbers of several bytes, run on the AVR simulator, against Python's integers."""

import random
import re
from itertools import product

import pytest

from curvesmith.generator.backends.avr import AvrBackend
from curvesmith.generator.ir.builder import Builder, Carried
from curvesmith.generator.ir.numbers import ZERO, Number, Numbers
from curvesmith.generator.ir.routines import Names
from tests.support.simulator import CALL_CYCLES, assembly_of, simulator

NAMES = Names("t")
SIZE = 160


def full(length):
    return 256**length - 1


class Case:
    """A function r = f(a, b, c), of operands with these limits, and what it should give."""

    def __init__(self, backend, name, limits, meaning):
        self.code = code = Builder(backend.machine, name, "")
        self.numbers, self.limits, self.meaning = Numbers(code), limits, meaning
        self.r, *self.arrays = (code.pointer(x, 8 * SIZE, writable=x == "r") for x in "rabc")

    def operands(self):
        pairs = zip(self.arrays, self.limits, strict=True)
        return [self.numbers.load(array, 0, limit) if limit else ZERO for array, limit in pairs]

    def give(self, number):
        self.numbers.store(self.r, 0, number, len(number.words))
        return self


def some_limit(rng, length):
    top = rng.choice((255, 255, 254, 127, 1, 2, rng.randint(1, 255)))
    return top * 256 ** (length - 1) + rng.choice((0, full(length - 1), full(length - 1)))


def some_value(rng, limit):
    """Bytes of 0 and 255 make the longest carries."""
    bytes_ = [rng.choice((0, 1, 254, 255, 255, rng.randrange(256))) for _ in range(SIZE)]
    value = int.from_bytes(bytes_) % (1 << limit.bit_length())
    return value if value <= limit else limit - value % (limit + 1) % 256


def random_case(backend, seed, longest):
    rng = random.Random(seed)
    limits = [some_limit(rng, rng.randint(1, most)) for most in (longest, longest, 2 * longest)]
    constant = rng.choice((1, 2, 7, 165, 257, *[max(1, some_value(rng, limits[1]))] * 3))
    kind = rng.choice(["add", "subtract", "modulo", "reduce", "square", "scale", *["multiply"] * 4])
    modulus = max(limits[:2]) + rng.choice((1, 1, 2, 1000))
    if kind == "modulo" and rng.random() < 0.5:
        modulus = full(max(2, -(-modulus.bit_length() // 8))) - rng.choice((0, 4, 164, 254, 255))
        limits[:2] = (min(limit, modulus - 1) for limit in limits[:2])
    if kind in ("multiply", "scale") and rng.random() < 0.3:
        limits[2] = 0
    meanings = {
        "add": lambda a, b, c: 2 * a + c + constant,
        "subtract": lambda a, b, c: a + limits[1] - b,
        "modulo": lambda a, b, c: (a - b) % modulus,
        "reduce": lambda a, b, c: (a + b) % modulus,
        "square": lambda a, b, c: a * a + c,
        "scale": lambda a, b, c: a * constant + c,
        "multiply": lambda a, b, c: a * b + c,
    }
    case = Case(backend, f"{kind}{seed}", limits, meanings[kind])
    n, (a, b, c) = case.numbers, case.operands()
    ways = {
        "add": lambda: n.add(n.add(n.add(a, a), c), n.constant(constant)),
        "subtract": lambda: n.subtract(n.add(a, n.constant(limits[1])), b),
        "modulo": lambda: n.subtract_modulo(a, b, modulus),
        "reduce": lambda: n.reduce_once(n.add(a, b), modulus),
        "square": lambda: n.multiply_add(c, a, a),
        "scale": lambda: n.multiply_add(c, *rng.sample([a, n.constant(constant)], 2)),
        "multiply": lambda: n.multiply_add(c, a, b),
    }
    return case.give(ways[kind]())


def row_in_a_loop(backend, turns, width):
    """c + a * b for a short b, a limb a turn, as Montgomery multiplication does it."""
    limits = [full(turns * width), full(width), full(turns * width)]
    case = Case(backend, f"row{turns}_{width}", limits, lambda a, b, c: a * b + c)
    n, (a, b, c), limb = case.numbers, case.arrays, full(width)
    factor, carry = n.load(b, 0, limb), [Carried("carry", 0) for _ in range(width)]
    for i in case.code.loop(turns, rolled=True, carrying=carry):
        total = n.add(n.load(c, i * width, limb), Number(tuple(x.value for x in carry), limb))
        total = n.multiply_add(total, n.load(a, i * width, limb), factor)
        n.store(case.r, i * width, total, width)
        for word, value in zip(carry, total.words[width:], strict=True):
            word.value = value
    n.store(case.r, turns * width, Number(tuple(x.value for x in carry), limb), width)
    return case


def check(backend, cases, draws=12):
    """Gives the text."""
    text = assembly_of(backend, [case.code.function for case in cases])
    with simulator("t.S", text) as (call, _):
        for case in cases:
            symbol = NAMES.symbol(case.code.function.name)
            rng = random.Random(symbol)
            stated = re.search(rf"; {symbol}\(.*?Always (\d+).*?Stack:\D+(\d+)", text, re.DOTALL)
            drawn = [[max(0, some_value(rng, x)) for x in case.limits] for _ in range(draws)]
            for values in (*product(*((0, limit) for limit in case.limits)), *drawn):
                reply = call(symbol, [x.to_bytes(SIZE, "little") for x in (0, *values)])
                result = int.from_bytes(reply.contents[0], "little")
                assert result == case.meaning(*values), (symbol, values)
                assert (reply.cycles - CALL_CYCLES, reply.stack) == tuple(map(int, stated.groups()))
    return text


@pytest.mark.parametrize("may_multiply", [True, False])
@pytest.mark.parametrize("seeds", [range(40), pytest.param(range(40, 240), marks=pytest.mark.full)])
def test_short_numbers_and_rows_in_loops(seeds, may_multiply):
    backend = AvrBackend(NAMES, may_multiply)
    cases = [random_case(backend, seed, 2 + seed % 4) for seed in seeds]
    cases += [row_in_a_loop(backend, 72 // width, width) for width in (1, 2, 3, 4, 8)]
    assert bool(re.search(r"^ +mul ", check(backend, cases), re.MULTILINE)) == may_multiply


@pytest.mark.parametrize("may_multiply", [True, False])
def test_numbers_longer_than_the_register_file(may_multiply):
    backend = AvrBackend(NAMES, may_multiply)
    check(backend, [random_case(backend, seed, 28) for seed in range(200, 212)])


def test_carries_survive_the_moves_of_pointers():
    """72 bytes are beyond the reach of a displacement, in the arrays and among the spills."""
    backend, modulus = AvrBackend(NAMES, True), 2**571 - 369
    limits = [modulus - 1, modulus - 1, full(2)]
    add = Case(backend, "add", limits, lambda a, b, c: (a + b) % modulus)
    row = Case(backend, "row", limits, lambda a, b, c: a + b * c)
    add.give(add.numbers.reduce_once(add.numbers.add(*add.operands()[:2]), modulus))
    row.give(row.numbers.multiply_add(*row.operands()))
    assert re.search("adiw|sbiw", check(backend, [add, row], draws=40))


@pytest.mark.parametrize(("length", "cycles"), [(1, 5), (2, 21), (4, 81)])
def test_cycles_of_adding_a_product_to_a_sum(length, cycles):
    backend = AvrBackend(NAMES, True)
    limits = [full(length), full(length), 100 * full(2 * length)]
    case = Case(backend, "product", limits, lambda a, b, c: a * b + c)
    a, b, c = case.operands()
    text = check(backend, [case.give(case.numbers.multiply_add(c, a, b))])
    products = re.findall(r"^ +mul ", text, re.MULTILINE)
    others = re.findall(r"^ +(?:add|adc|movw +r\d+, r0|mov +r\d+, r[01])\b", text, re.MULTILINE)
    assert 2 * len(products) + len(others) == cycles
