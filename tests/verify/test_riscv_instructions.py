"""The verifier's meaning of each RISC-V instruction, against qemu-riscv32."""

import random
import re
import struct
from dataclasses import replace
from itertools import product

import pytest

from curvesmith.targets import TARGETS
from curvesmith.verify.readers.riscv import instructions as riscv
from curvesmith.verify.readers.riscv.machine import RiscvProgram
from curvesmith.verify.readers.riscv.state import NAMES
from curvesmith.verify.readers.source import Source
from curvesmith.verify.symbolic import terms, walks
from curvesmith.verify.symbolic.memory import Region
from curvesmith.verify.symbolic.run import Run
from curvesmith.verify.trouble import UnreadableError
from tests.support import tools

BASE = TARGETS["rv32imc"]
EXTENDED = replace(BASE, extensions=("zbb", "zbc"))
CLANG = ("clang", "--target=riscv32-unknown-elf", "-mabi=ilp32", "-mno-relax")
EDGES = (0, 1, 31, 32, 0x80, 0xFF008000, 2**31 - 1, 2**31, 2**32 - 1)
RNG = random.Random(0)
# a0, a1, a2, and the eight bytes at a3.
STATE = struct.Struct("<IIIQ")
STATES = [
    (RNG.getrandbits(32), a, b, RNG.getrandbits(64))
    for a, b in (
        *product(EDGES, repeat=2),
        *((RNG.getrandbits(32), RNG.getrandbits(32)) for _ in range(40)),
        *((RNG.getrandbits(32) >> n, RNG.getrandbits(32) << n & 2**32 - 1) for n in range(32)),
    )
]
TABLE = """
    .section .rodata.t,"a",@progbits
    .balign 4
table:
    .byte 1, 0x82
    .half 0x8384
    .word 0x85868788
    .text
"""
# Calls the function on each state in turn, and writes the states out.
DRIVER = """
    .macro run function
    lla s0, states
    li s1, {count}
9:  lw a0, 0(s0); lw a1, 4(s0); lw a2, 8(s0); lw t0, 12(s0); lw t1, 16(s0)
    sw t0, 4(s2); sw t1, 8(s2); addi a3, s2, 4
    call \\function
    sw a0, 0(s2)
    addi s0, s0, 20; addi s2, s2, 12; addi s1, s1, -1
    bnez s1, 9b
    .endm
    .global _start
_start:
    lla s2, results
{runs}
    li a0, 1; lla a1, results; sub a2, s2, a1; li a7, 64; ecall
    li a0, 0; li a7, 93; ecall
    .data
states: .incbin "states.bin"
    .bss
    .balign 4
results: .zero {size}
"""


def snippets():
    skipping = "{}, 1f\nnot a0, a0\n1:".format
    yield from (f"{name} a0, a1, a2" for name in riscv.BINARY)
    yield from (f"{name} a0, a1, a1" for name in ("sub", "mulhu", "clmul", "clmulh", "clmulr"))
    yield from (f"{name} a0, a1" for name in riscv.UNARY)
    for name, (_, allowed) in riscv.IMMEDIATE.items():
        yield from (f"{name} a0, a1, {n}" for n in (allowed[0], 1, 13, allowed[-1]))
    for name, (size, _) in riscv.LOADS.items():
        yield from (f"{name} a0, (a3)", f"addi a3, a3, 8\n{name} a0, -{size}(a3)")
    yield from (f"{name} a1, {size}(a3)" for name, size in riscv.STORES.items())
    yield from (skipping(f"{name} a1, a2") for name in riscv.BRANCHES)
    yield from (skipping(f"{name} a1") for name in riscv.ON_ZERO)
    yield from (f"li a0, {n}" for n in ("-1", "2048", "0xfffff800", "-0x80000000"))
    yield from ("lui a0, 0xfffff", "lui a0, 1", "nop", "j 1f\nnot a0, a0\n1:")
    yield from (f"lla a1, table\nlw a0, {offset}(a1)" for offset in (0, 4))
    for name in ("call", "jal"):
        yield f"mv t0, ra\n{name} by_{name}\nslli a0, a0, 1\njr t0\nby_{name}:\nadd a0, a0, a1"
    # The reader takes a comparison of a sum with one of its terms for the carry, and no other.
    for other in ("a0", "a1", "a2"):
        yield f"add t0, a1, a2\nsltu a0, t0, {other}"
        yield f"add t0, a1, a2\nsltu a0, {other}, t0"
    for shifted in ("t1", "t2", "a1"):
        yield f"slli t1, a1, 1\nslli t2, a1, 2\nadd t0, t1, a2\nsltu a0, t0, {shifted}"
    yield "add t0, a1, a2\nadd t1, t0, a0\nsltu a0, t1, a1"
    yield "li t1, -5\nadd t0, a1, t1\nsltu a0, t0, t1"
    yield "add zero, a1, a2\nor a0, x0, a1"
    yield "addi sp, sp, -16\nsw a1, 12(sp)\nlhu a0, 14(sp)\naddi sp, sp, 16"
    # Each name of a register is the register of that number.
    for n, name in (*enumerate(NAMES), (8, "fp")):
        if n > 4 and name not in ("a0", "a1"):
            yield f"xor x{n}, x{n}, x11\nmv x10, {name}\nxor x{n}, x{n}, a1\nxor a0, a0, {name}"


SNIPPETS = list(snippets())
TEXT = TABLE + "".join(f"f{n}:\n{text}\nret\n" for n, text in enumerate(SNIPPETS))


@pytest.fixture(scope="module")
def emulated(tmp_path_factory):
    """For each snippet and state, a0 and the memory."""
    folder, count = tmp_path_factory.mktemp("riscv"), len(STATES)
    runs = "\n".join(f"run f{n}" for n in range(len(SNIPPETS)))
    driver = DRIVER.format(count=count, runs=runs, size=12 * count * len(SNIPPETS))
    (folder / "all.s").write_text(TEXT + driver)
    (folder / "states.bin").write_bytes(b"".join(STATE.pack(*state) for state in STATES))
    link = ("-march=rv32imc_zbb_zbc", "-nostdlib", "-static", "-fuse-ld=lld")
    tools.run(*CLANG, *link, "all.s", "-o", "all", cwd=folder)
    results = list(struct.iter_unpack("<IQ", tools.run("qemu-riscv32", "./all", cwd=folder)))
    return [results[n * count : (n + 1) * count] for n in range(len(SNIPPETS))]


@pytest.fixture(scope="module")
def program():
    return RiscvProgram(Source("all.S", TEXT), EXTENDED)


def modelled(program, n, run, words, data):
    memory = Region("memory", 8)
    memory.alignment = 4
    memory.store(0, data)
    return program.enter(run, f"f{n}", [*words, memory]), memory.load(0, 8)


def test_every_instruction_is_covered():
    assert set(re.findall(r"^([a-z][\w.]*)(?: |$)", TEXT, re.MULTILINE)) == riscv.MNEMONICS


@pytest.mark.parametrize("step", [13, pytest.param(1, marks=pytest.mark.full)])
def test_meanings_on_known_values(program, emulated, step):
    known = {f"{name} on entry": RNG.getrandbits(32) for name in NAMES}
    known |= {f"start of object {n}": 4 * n for n in range(3)}
    for n, text in enumerate(SNIPPETS):
        for (*words, data), expected in zip(STATES[::step], emulated[n][::step], strict=True):
            given = [terms.const(word, 32) for word in words], terms.const(data, 64)
            results = modelled(program, n, Run(known), *given)
            assert tuple(term.known for term in results) == expected, (text, words)


@pytest.mark.full
def test_meanings_on_unknowns(program, emulated):
    """These terms are what Z3 sees, and constants are folded by other code."""
    for n, text in enumerate(SNIPPETS):
        if text.split()[0] in (*riscv.BRANCHES, *riscv.ON_ZERO) or "x10" in text:
            continue
        given = [terms.var(name, 32) for name in "abc"], terms.var("d", 64)
        results = modelled(program, n, Run(), *given)
        for state, expected in zip(STATES, emulated[n], strict=True):
            values = dict(zip("abcd", state, strict=True))
            actual = tuple(walks.substitute(term, values).known for term in results)
            assert actual == expected, (text, state)


@pytest.mark.parametrize("extensions", [(), ("zbb",), ("zbc",)], ids=str)
def test_an_instruction_is_read_where_the_assembler_takes_it(tmp_path, extensions):
    # Without Zbb, an assembler makes two shifts of `sext` and `zext`.
    lines = [text for text in SNIPPETS if "\n" not in text and "ext." not in text]
    (tmp_path / "all.s").write_text("\n".join([*lines, ""]))
    march = f"-march={'_'.join(['rv32imc', *extensions])}"
    errors = tools.attempt(*CLANG, march, "-c", "all.s", cwd=tmp_path).stderr.decode()
    refused = set()
    for number, text in enumerate(lines, 1):
        try:
            RiscvProgram(Source("one.S", text), replace(BASE, extensions=extensions))
        except UnreadableError:
            refused.add(number)
    assert refused == {int(n) for n in re.findall(r"all\.s:(\d+):\d+: error", errors)} != set()


@pytest.mark.parametrize(
    "line",
    [
        *("div a0, a0, a1", "auipc a0, 0", "ecall", "fence", "csrr a0, cycle", "c.mv a0, a1"),
        *("jalr a0", "tail f", "la a0, table", "lw a0, table", "lui a0, %hi(table)", "lla a0, f"),
        *("addi a0, a0, 2048", "andi a0, a0, 0xfff", "slli a0, a0, 32", "lui a0, -1"),
        *("add a0, a0, 1", "li a0, 010", "li a0, 1+1", "lw a0, 2048(a1)", "lw a0, 4(a1)(a2)"),
        *("mv a0, x32", "mv a0, A1", "mv a0", "nop; nop", "j elsewhere", "call t0, f"),
        *(".word 0x00000013", ".insn r 0x33, 0, 0, a0, a0, a1", ".option pic", ".balign 8"),
        *('.attribute arch, "rv64gc"', ".set a0, 5", "#define a0 a1"),
    ],
)
def test_what_is_not_understood_is_refused_with_its_line(line):
    with pytest.raises(UnreadableError) as caught:
        RiscvProgram(Source("one.S", f"{TABLE}f:\n{line}\nret\n"), EXTENDED)
    assert caught.value.place.line == TABLE.count("\n") + 2
