"""The word IR's operations on numbers, compiled for each ARM core and run against Python's."""

import random
import re
from dataclasses import replace
from itertools import product

import pytest
from unicorn import UC_ARCH_ARM, UC_MODE_ARM, UC_MODE_THUMB, Uc, arm_const

from curvesmith.generator.backends.arm import printer
from curvesmith.generator.backends.arm.backend import ArmBackend
from curvesmith.generator.ir.builder import Builder, Carried
from curvesmith.generator.ir.numbers import Number, Numbers
from curvesmith.generator.ir.routines import Names
from curvesmith.targets import TARGETS
from tests.support import tools

ANY_MULTIPLY, LONG_MULTIPLY = r"u?mul|u?mla|mls|umaal", r"um"
# The core, the multiplies that may see a secret, and those that must not occur.
CORES = [
    ("cortex-m4", "all", None),
    ("cortex-m3", "none", ANY_MULTIPLY),
    ("cortex-m3", "all", "umaal"),
    ("cortex-m3", "short", LONG_MULTIPLY),
    ("cortex-m0plus", "all", LONG_MULTIPLY),
    ("cortex-m0plus", "none", ANY_MULTIPLY),
    ("xscale", "all", "umaal|mls"),
    ("xscale", "none", ANY_MULTIPLY),
]
LIMITS = (1, 238, 65370, 65536, 2**24, 2**31 - 2, 2**31, 2**32 - 1, 2**37, 2**64 - 1, 2**95 + 5)
CONSTANTS = (1, 2, 7, 165, 65371, 0x3FC00, 2**31 - 1, 2**32 - 5, 2**32, 0x1FE00_FFFF_0000_0300)
WORDS, DATA, STACK, END = 40, 0x200000, 0x210000, 0x220000
SAVED = [getattr(arm_const, f"UC_ARM_REG_R{n}") for n in (*range(4, 12), 13)]


class Case:
    """`build` takes Numbers and a Number below each limit; `expect` takes their integers."""

    def __init__(self, limits, build, expect):
        self.limits, self.build, self.expect = limits, build, expect

    def function(self, machine, name):
        code = Builder(machine, name, "")
        r, x = code.pointer("r", 32 * WORDS, writable=True), code.pointer("x", 96 * WORDS)
        numbers = Numbers(code)
        inputs = [numbers.load(x, i * WORDS, limit) for i, limit in enumerate(self.limits)]
        result = self.build(numbers, *inputs)
        self.length = len(result.words)
        numbers.store(r, 0, result, self.length)
        return code.function


def fold(n, a, bits, c):
    low, high = n.split(a, bits)
    return n.multiply_add(low, high, n.constant(c))


def row(n, a, b, c):
    """a * b + c, a word of b at a time, in a rolled loop with a carry."""
    code, word = n.code, 2**32 - 1
    t, carry = code.local("t", 7), Carried("carry", c.words[0])
    n.store(t, 0, b, 6)
    for i in code.loop(6, rolled=True, carrying=[carry]):
        old = n.load(t, i, word)
        total = n.multiply_add(n.add(old, Number((carry.value,), word)), a, old)
        code.store(t, i, total.words[0])
        carry.value = total.words[1]
    code.store(t, 6, carry.value)
    return n.load(t, 0, 2**224 - 1)


def repeated(n, a, b):
    """3 * (a + b), in a loop that carries every word of the sum."""
    limit = 3 * (a.limit + b.limit)
    words = [Carried("sum", 0) for _ in range(n.length(limit))]
    for _ in n.code.loop(3, rolled=True, carrying=words):
        total = n.add(n.add(Number(tuple(word.value for word in words), limit), a), b)
        for word, value in zip(words, total.words, strict=False):
            word.value = value
    return Number(tuple(word.value for word in words), limit)


def cases(rng):
    def some(count, *pools):
        return rng.sample(list(product(*pools)), count)

    long = 2**571 - 1
    for a, b in [*some(12, LIMITS, LIMITS), (long, long)]:
        yield Case((a, b), Numbers.add, lambda a, b: a + b)
        yield Case((a, b), lambda n, a, b: n.subtract(n.add(a, b), b), lambda a, b: a)
    for limits in [*some(30, (0, *LIMITS), LIMITS, LIMITS), (2**200, 2**163, 2**163)]:
        yield Case(limits, Numbers.multiply_add, lambda c, a, b: c + a * b)
    for limits in some(6, LIMITS[-4:], LIMITS[-4:], LIMITS[-4:]):
        yield Case(
            limits,
            lambda n, *cab: n.split(n.multiply_add(*cab), 32)[0],
            lambda c, a, b: (c + a * b) % 2**32,
        )
        yield Case(
            limits,
            lambda n, *cab: n.split(n.multiply_add(*cab), 64)[1],
            lambda c, a, b: c + a * b >> 64,
        )
    for a in LIMITS:
        yield Case(
            (a,),
            lambda n, a: n.multiply_add(n.multiply_add(Number((), 0), a, a), a, a),
            lambda a: 2 * a * a,
        )
        yield Case((a,), lambda n, a: n.multiply_add(a, a, a), lambda a: a + a * a)
        yield Case((a,), lambda n, a: fold(n, a, 16, 165), lambda a: a % 2**16 + (a >> 16) * 165)
    for c, a, k in some(30, (0, *LIMITS), LIMITS, CONSTANTS):
        yield Case(
            (c, a),
            lambda n, c, a, k=k: n.multiply_add(c, a, n.constant(k)),
            lambda c, a, k=k: c + a * k,
        )
    for p in (*CONSTANTS[1:], 2**31 + 11, 2**64 - 59, 2**571 - 369):
        yield Case(
            (p - 1, p - 1),
            lambda n, a, b, p=p: n.reduce_once(n.add(a, b), p),
            lambda a, b, p=p: (a + b) % p,
        )
        yield Case(
            (p - 1, p - 1),
            lambda n, a, b, p=p: n.subtract_modulo(a, b, p),
            lambda a, b, p=p: (a - b) % p,
        )
        yield Case((p,), lambda n, a, p=p: n.subtract(n.constant(p), a), lambda a, p=p: p - a)
    for bits in (163, 200, 409, 571):
        yield Case((2**bits, 2**32 - 1), repeated, lambda a, b: 3 * (a + b))
    yield Case((2**32 - 2, 2**192 - 1, 2**32 - 1), row, lambda a, b, c: (a + 1) * b + c)


def assemble(folder, target, backend, functions):
    """The code, and where each function starts."""
    lines, starts = [".syntax unified", ".arm" if target.isa == "arm" else ".thumb"], [0]
    for function in functions:
        lines += printer.print_code(backend.compile(function).lines)
        starts.append(starts[-1] + backend.cost(function).flash)
    (folder / "a.s").write_text("\n".join([*lines, ""]))
    flags = (f"-mcpu={target.base}", "--fatal-warnings")
    tools.run("arm-none-eabi-as", *flags, "a.s", "-o", "a.o", cwd=folder)
    tools.run("arm-none-eabi-objcopy", "-O", "binary", "a.o", "a.bin", cwd=folder)
    code = (folder / "a.bin").read_bytes()
    assert len(code) == starts.pop()
    return code, starts


def call(emulator, address, inputs, length):
    emulator.mem_write(DATA, b"".join(x.to_bytes(4 * WORDS, "little") for x in (0, *inputs)))
    saved = [*range(4, 12), STACK]
    emulator.reg_write_batch(list(zip(SAVED, saved, strict=True)))
    emulator.reg_write(arm_const.UC_ARM_REG_R0, DATA)
    emulator.reg_write(arm_const.UC_ARM_REG_R1, DATA + 4 * WORDS)
    emulator.reg_write(arm_const.UC_ARM_REG_LR, END + address % 2)
    emulator.emu_start(address, END)
    assert list(emulator.reg_read_batch(SAVED)) == saved
    return int.from_bytes(emulator.mem_read(DATA, 4 * length), "little")


def operands(rng, limits):
    yield from product(*({0, limit} for limit in limits))
    for _ in range(6):
        yield [rng.randint(0, limit) for limit in limits]
        yield [min(limit, 2 ** rng.randint(0, limit.bit_length()) - 1) for limit in limits]


@pytest.mark.parametrize(("core", "multiplies", "banned"), CORES)
def test_operations_on_numbers(tmp_path, core, multiplies, banned):
    rng = random.Random(core + multiplies)
    target = replace(TARGETS[core], constant_time_short_multiplier=multiplies == "short")
    backend = ArmBackend(target, Names("ec"), may_multiply=multiplies == "all")
    chosen = list(cases(rng))
    functions = [case.function(backend.machine, f"f{i}") for i, case in enumerate(chosen)]
    code, starts = assemble(tmp_path, target, backend, functions)
    assert not (banned and re.search(rf"^ +({banned})", (tmp_path / "a.s").read_text(), re.M))
    is_thumb = target.isa != "arm"
    emulator = Uc(UC_ARCH_ARM, UC_MODE_THUMB if is_thumb else UC_MODE_ARM)
    emulator.mem_map(0, END + 0x1000)
    emulator.mem_write(0, code)
    for i, (case, start) in enumerate(zip(chosen, starts, strict=True)):
        for inputs in operands(rng, case.limits):
            result = call(emulator, start + is_thumb, inputs, case.length)
            assert result == case.expect(*inputs), (i, case.limits, inputs)
