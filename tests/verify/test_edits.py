"""Right edits pass, wrong ones are shown wrong, and what cannot be read is never passed."""

import random
import re

import pytest

from curvesmith.measure import bench
from tests.verify.edits import edited, files, outcome, verdict

TABLES = '.section .rodata.t,"a",%progbits'
POINTER = "void (*volatile f)(ec_fe *, const ec_fe *, const ec_fe *)"
START, RETURN = "^", r"    ret\b"


@pytest.mark.parametrize(
    ("function", "old", "new", "code", "message"),
    [
        ("fe_add", r"(a->w.0.) \^ (b->w.0.)", r"(\1 | \2) & ~(\1 & \2)", 0, ""),
        ("fe_add", r"(a->w.0.) \^ (b->w.0.)", r"\1 + \2 - 2 * (\1 & \2)", 0, ""),
        ("fe_add", r"\^", "|", 3, "it must hold that r = a + b"),
        ("fe_add", START, "if (a->w[1] == 0x12345678u) return;", 3, "never written"),
        ("fe_add", r"r->w.3. =", "r->w[3] = 0x80000000u ^", 3, "expected r"),
        ("fe_add", r"b->w.3.", "b->w[4]", 3, "element 4 of 4"),
        ("fe_add", START, "r->w[0] = 0;", 3, "with r the same object as a"),
        ("fe_add", START, "ec_fe_sub(r, a, b); return;", 4, "nest too deeply"),
        ("fe_add", START, "int x = (int)a->w[0] + 1; (void)x;", 3, "overflows"),
        ("fe_add", START, "uint8_t n = 1, *p = &n; *p = 0; if (n) return;", 0, ""),
        ("fe_sub", START, f"{POINTER} = ec_fe_add; f(r, a, b); return;", 0, ""),
        ("fe_sub", START, f"{POINTER} = ec_fe_add; f(r, a, a); return;", 3, "r = a - b"),
        ("fe_sub", START, f"{POINTER} = ec_fe_add; f = ec_fe_mul;", 4, "other than in a call"),
        ("fe_add", START, "static int calls;", 4, "storage class"),
        ("fe_add", r"a->w.0.", "*(const uint8_t *)a", 4, "unrelated types"),
        ("fe_add", START, "for (;;) {}", 4, "has not returned"),
        ("fe_add", START, "uint32_t t = 0 ? a->w[9] : 0; (void)t;", 4, "one arm"),
        ("fe_add", START, "memcpy(r, a, sizeof *a);", 3, "memcpy overlap"),
        ("fe_mul", r"\n}", "r->w[0] ^= a->w[0] + b->w[1] == 0x12345u; }", 3, "r = a * b"),
        ("fe_inv", START, "if (a->w[0] == 0x1234u) { *r = *a; return; }", 3, "input a = "),
        ("clmul32", "0x11111111u", "0x11111110u", 3, "r = a * b"),
        ("fe_from_bytes", r"in\[0\] >> 1", "in[0] >> 2", 3, "no element"),
        ("fe_is_zero", r"a->w\[2\]", "(a->w[2] & ~0x100u)", 3, "input a = 0x1000000000000000000"),
        ("fe_inv", r"(times\(.*), \d+\)", r"\1, 1)", 3, "the inverse"),
        ("ladder_step", "ec_fe_add", "ec_fe_mul", 3, "is doubled and added"),
        ("ladder_step", r"ec_fe_sqr\(z2, x2\)", "*z2 = *x2", 3, "is doubled and added"),
        ("ladder_step", r"\n}", "ec_fe_add(x2, x2, x2); ec_fe_add(z2, z2, z2); }", 3, "z2 is 0"),
        ("ladder_step", r"\n}", "ec_fe_mul(x1, x1, x2); ec_fe_mul(z1, z1, x2); }", 4, "z1"),
        ("ladder_recover", r"ec_fe_add\(z1, z1, y\);", "", 3, "expected z1"),
        ("curve_residual", "ec_fe_sqr", "ec_fe_inv", 3, "expected r"),
        ("ladder", r"i < (\d+)", r"i < \1 - 1", 3, "out = k * point"),
        ("scalar_check", r"borrow & ", "", 3, "ec_scalar_check is wrong"),
        ("in_subgroup", r"return .*;", "return 1;", 3, "has order n"),
    ],
)
def test_c(function, old, new, code, message):
    output = files("c")
    callers = {
        "clmul32": "fe_mul",
        "ladder": "scalar_multiply",
    }
    changed = edited(output, "ec.c", function, old, new)
    found, text = outcome(output, changed, callers.get(function, function))
    assert (found, message in text) == (code, True), text


@pytest.mark.parametrize(
    ("function", "old", "new", "code", "message"),
    [
        ("fe_add", START, "\npush r2\nswap r2\npop r2\nldi r18, 3\n1: dec r18\nbrne 1b", 0, ""),
        ("fe_add", "eor ", "or ", 3, "r = a + b"),
        ("fe_add", RETURN, "inc r17\nret", 3, "r17 is not restored"),
        ("fe_add", RETURN, "mul r2, r2\nret", 3, "r1 is not restored"),
        ("fe_add", RETURN, "cli\nret", 3, "interrupt flag"),
        ("fe_add", START, "\nin r0, 0x3f\nsei\nout 0x3f, r0", 3, "turn interrupts on"),
        ("fe_mul", r"hi8\(\d+\)", "hi8(8000)", 3, "outgrows the RAM"),
        ("fe_add", RETURN, "push r0\nret", 3, "no return address"),
        ("fe_add", RETURN, "", 3, "past the end"),
        ("fe_add", START, "\nmovw r30, r22\nldd r0, Z+15", 3, "byte 15 of `a`"),
        ("fe_add", START, "\nmovw r30, r22\nld r0, Z\nst Z, r0", 3, "must not change"),
        ("fe_add", START, "\nin r30, 0x3d\nin r31, 0x3e\nst Z, r0", 3, "below the stack pointer"),
        ("fe_add", START, "\nmovw r30, r22\nlpm r0, Z", 3, "wrong address space"),
        ("fe_add", START, "\nsubi r22, -1\nsbci r23, -1\ndec r22", 3, "start of object"),
        ("fe_mul", "cli", "nop", 3, "an interrupt could come"),
        ("fe_mul", r"sbci  r31, hi8", "subi r31, hi8", 3, "is wrong"),
    ],
)
def test_avr(function, old, new, code, message):
    output = files("atmega128")
    found, text = outcome(output, edited(output, "ec_asm.S", function, old, new), function)
    assert (found, message in text) == (code, True), text


@pytest.mark.parametrize(
    ("old", "new", "code", "message"),
    [
        (START, "\npush {r4, r5}\nmovs r4, #3\n1: subs r4, #1\nbne 1b\npop {r4, r5}", 0, ""),
        (r"eors? ", "orrs ", 3, "r = a + b"),
        (START, "\nmov r11, r0", 3, "r11 is not restored"),
        (START, "\nmov lr, r0", 3, "no return address"),
        (START, "\nldr r3, [r1, #16]", 3, "byte 19 of `a`"),
        (START, "\nldr r3, [r1, #2]", 3, "unaligned"),
        (START, "\nstr r3, [sp, #-4]", 3, "below the stack pointer"),
        (START, "\nstr r3, [sp]", 3, "its caller's stack"),
        (START, "\nsub sp, #8", 3, "is wrong"),
    ],
)
def test_arm(old, new, code, message):
    output = files("cortex-m4", "api=field")
    found, text = outcome(output, edited(output, "ec_asm.S", "fe_add", old, new), "fe_add")
    assert (found, message in text) == (code, True), text


@pytest.mark.parametrize(
    ("name", "old", "new", "code"),
    [
        ("ec.h", "EC_FE_BYTES 15", "EC_FE_BYTES 14", 3),
        ("ec.h", r"w\[15\]", "w[16]", 4),
        ("ec.h", "ec_fe_sqr.ec_fe ", "ec_fe_sqr(uint8_t ", 4),
        ("ec.c", "\n\n", "\n#define ec_fe_sqr(r, a) ec_fe_add(r, a, a)\n", 4),
        ("ec.c", "\n\n", "\n#ifdef __OPTIMIZE__\n#endif\n", 4),
        ("ec.c", "\n\n", "\n// spliced \\\n", 4),
        ("ec.c", "\n\n", "\n// spliced ??/\n", 4),
        ("ec.c", r"\Z", "void ec_extra(void) {}", 4),
        ("ec.c", r"\Z", "}", 4),
        ("ec.c", r"\Z", 'static void f(void) { __asm__("nop"); }', 4),
        ("ec.c", r"\Z", "typedef size_t length;", 4),
        ("ec.c", r"\Z", "static void f(int n, int a[n = 1]) {}", 4),
        ("ec.c", r"\Z", "static void f(int *a, int n) { (int (*)[n = 1])a; }", 4),
        ("ec.c", r"\Z", "static int f(void) { return 0 && sizeof(enum { k }); }", 4),
        ("ec.c", r"\Z", "static void f(void) { int z[2] = { z[1], 0 }; }", 4),
        ("ec.c", r"\Z", "static const unsigned UINT8_MAX = 0;", 4),
        ("ec.c", r"\Z", "#include <stddef.h>", 4),
        ("ec.c", "#include", "#define EC_H_INCLUDED 1\n#include", 4),
        pytest.param("ec.c", r"i < \d+", "i < " + "9" * 5000, 4, id="a huge constant"),
        ("ec.h", "EC_FE_BYTES 15", "EC_FE_BYTES 14 + 1", 4),
        ("ec.h", r"void ec_fe_inv.*", "", 4),
        ("ec_asm.S", RETURN, 'ret ; _Pragma("x") com r18', 4),
        ("ec_asm.S", RETURN, "; __INT8_C((\nret ; ))", 4),
        pytest.param("ec_asm.S", RETURN, "breq 1f\n" + "nop\n" * 64 + "1: ret", 4, id="too far"),
        ("ec_asm.S", r"\.global ec_fe_sqr", "", 4),
        ("ec_asm.S", r"\Z", ".word 0x0000", 4),
        ("ec_asm.S", RETURN, "ret $ nop", 4),
        ("ec_asm.S", RETURN, "rjmp 1f\n4294967297: nop\n1: ret", 4),
        ("ec_asm.S", RETURN, "ldi r3, 1\nret", 4),
        ("ec_asm.S", r"(\.byte 0x00, 0x01, )0x04", r"\g<1>0x05", 3),
    ],
)
def test_whole_files(name, old, new, code):
    output = files("atmega128", "api=field")
    found, text = verdict(output, edited(output, name, None, old, new))
    assert found == code, text
    assert re.search(r"--> ec(_asm\.S|\.c|\.h):\d+", text)


@pytest.mark.parametrize(
    ("target", "old", "new"),
    [
        ("cortex-m4", r"\Z", ".macro m\n.inst.w 0 ; .endm ; movs r1, #0 ; .macro n\n.endm"),
        ("cortex-m4", r"\Z", f"{TABLES}\n.type t, %function\nt:\n.word 0"),
        ("cortex-m4", r"\Z", f".thumb_func\n{TABLES}\nt:\n.word 0"),
        ("cortex-m4", r"\Z", ".type ec_fe_add, %object"),
        ("cortex-m4", r"\Z", "\u00a01:"),
        ("cortex-m4", r"\Z", ".inst.w 0xf7f0a123"),
        ("cortex-m4", r"\Z", "nop ; nop"),
        ("xscale", "ec_fe_add:", "ec_fe_add:\nldrd r2, r3, [r1]"),
    ],
)
def test_arm_text_that_an_assembler_would_read_otherwise(target, old, new):
    output = files(target, "api=field")
    code, text = verdict(output, edited(output, "ec_asm.S", None, old, new))
    assert (code, "cannot read" in text) == (4, True), text


def test_a_target_without_assembly_may_have_none():
    output = files("c", "api=field")
    assert verdict(output, edited(output, "ec_asm.S", None, r"\Z", "; .text; ud2"))[0] == 4


def mutants(text, rng):
    """One operand, operator or whole statement is changed at a time."""
    lines = text.split("\n")
    code = [i for i, line in enumerate(lines) if re.match(r" +(eor|ldd?|std?|\w.* \^?= .*;)", line)]
    while True:
        i = rng.choice(code)
        line = lines[i].partition(";")[0]
        numbers = list(re.finditer(r"(?:(?<=\br)|(?<![\w\"]))\d+\b", line))
        spot = rng.choice([None, *numbers])
        new = (
            lines[i][: spot.start()] + str(int(spot[0]) ^ 1) + lines[i][spot.end() :]
            if spot
            else ""
        )
        yield "\n".join([*lines[:i], new, *lines[i + 1 :]])


@pytest.mark.parametrize("count", [12, pytest.param(150, marks=pytest.mark.full)])
@pytest.mark.parametrize(("target", "name"), [("c", "ec.c"), ("atmega128", "ec_asm.S")])
def test_no_wrong_mutant_of_the_multiplier_survives(target, name, count):
    """A survivor must multiply right on the real toolchain: an equivalent mutant."""
    output, rng = files(target, "api=field"), random.Random(count)
    text = output.files[name]
    start = re.search(r"^(static uint64_t ec_clmul32|ec_fe_mul:)", text, re.MULTILINE).start()
    end = text.index("ec_fe_sqr", start)
    refuted = 0
    for _, body in zip(range(count), mutants(text[start:end], rng), strict=False):
        changed = {**output.files, name: text[:start] + body + text[end:]}
        code, _ = outcome(output, changed, "fe_mul")
        refuted += code == 3
        if code == 0:
            bench(output.kernel, "ec", changed)
    assert refuted >= count * 0.7


def test_assembly_may_not_export_a_name_without_the_prefix():
    output = files("atmega128", "api=field")
    changed = edited(output, "ec.c", None, r"\Z", "void getrandom(void);")
    changed["ec_asm.S"] += ".text\n.global getrandom\ngetrandom: ret\n"
    code, message = verdict(output, changed)
    assert (code, "getrandom is exported, but has no contract" in message) == (4, True)
