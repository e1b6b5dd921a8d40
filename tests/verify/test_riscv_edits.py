"""Hand edits of RISC-V assembly: right ones pass, wrong ones exit 3, unreadable ones exit 4."""

import pytest

from tests.verify.edits import edited, files, verdict
from tests.verify.test_edits import RETURN, START, outcome

PLAIN = ("api=field", "mul=comb(window=4)", "sqr=table(bits=8)", "timing=variable", "inv=eea_opt")
EXTENDED = ("api=field", "mul=clmul", "sqr=clmul", "extensions=zbb,zbc")
XOR = r"xor +(\w+), (\w+), (\w+)"


def code_of(*lines):
    return "".join(f"\n    {line}" for line in lines) + "\n"


def check(settings, function, old, new, code, message):
    output = files("rv32imc", *settings)
    changed = edited(output, "ec_asm.S", function, old, new)
    # A line that cannot be read stops the whole gate, before any proof.
    status, text = (
        verdict(output, changed) if "`" in message else outcome(output, changed, function)
    )
    assert status == code, text
    assert message in text


@pytest.mark.parametrize(
    ("function", "old", "new", "code", "message"),
    [
        ("fe_add", XOR, code_of(r"and t5, \2, \3", r"or t6, \2, \3", r"sub \1, t6, t5"), 0, ""),
        ("fe_add", START, code_of("mv t6, s11", "li s11, 1", "mv s11, t6 # as it was"), 0, ""),
        ("fe_add", "xor ", "or ", 3, "r = a + b"),
        ("fe_add", START, code_of("li s0, 0"), 3, "s0 is not restored"),
        ("fe_add", START, code_of("not s11, s11"), 3, "s11 is not restored"),
        ("fe_add", START, code_of("mv t6, gp", "li gp, 0", "mv gp, t6"), 3, "writes to gp"),
        ("fe_add", START, code_of("li tp, 0"), 3, "writes to tp"),
        ("fe_add", START, code_of("li ra, 0"), 3, "no return address"),
        ("fe_add", START, code_of("addi sp, sp, -16"), 3, "stack pointer is not restored"),
        ("fe_add", START, code_of("addi sp, sp, -8", "addi sp, sp, 8"), 3, "aligned to 16"),
        ("fe_add", START, code_of("sw a0, -4(sp)"), 3, "below the stack pointer"),
        ("fe_add", START, code_of("lw t6, 0(sp)"), 3, "its caller's stack"),
        ("fe_add", START, code_of("lw t6, 2(a1)"), 3, "unaligned"),
        ("fe_add", START, code_of("lw t6, 16(a1)"), 3, "which has 16 bytes"),
        ("fe_add", START, code_of("sw zero, 0(a1)"), 3, "must not change"),
        ("fe_add", RETURN, "", 3, "runs past the end"),
        ("fe_add", START, code_of("1: j 1b"), 4, "has not returned"),
        ("fe_add", START, code_of("clmul t6, a1, a2"), 4, "needs the extension `zbc`"),
        ("fe_add", START, code_of("andn t6, a1, a2"), 4, "needs the extension `zbb`"),
        ("fe_add", START, code_of("divu t6, a1, a2"), 4, "`divu`"),
        ("fe_sub", r"call.*", code_of("mv t1, s0", r"\g<0>", "mv s0, t1"), 3, "s0 is not restored"),
        ("fe_sqr", "lhu ", "lbu ", 3, "r = a^2"),
        ("word_degree", RETURN, code_of("ori a0, a0, 0x100", "ret"), 3, "is wrong"),
    ],
)
def test_edits_of_the_base_code(function, old, new, code, message):
    check(PLAIN, function, old, new, code, message)


@pytest.mark.parametrize(
    ("function", "old", "new", "code", "message"),
    [
        ("fe_add", XOR, code_of(r"xnor \1, \2, \3", r"not \1, \1"), 0, ""),
        ("fe_sqr", r"clmulh (\w+)(.*)", code_of(r"clmulr \1\2", r"srli \1, \1, 1"), 0, ""),
        ("fe_mul", "clmulh", "clmulr", 3, "r = a * b"),
        ("fe_mul", "clmul ", "mul ", 3, "r = a * b"),
    ],
)
def test_edits_of_the_code_with_extensions(function, old, new, code, message):
    check(EXTENDED, function, old, new, code, message)
