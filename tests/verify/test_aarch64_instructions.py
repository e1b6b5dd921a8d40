"""The modelled meaning of each AArch64 instruction, against qemu-user on random states."""

import random

import pytest

from curvesmith.verify.readers.aarch64.machine import TABLES, Aarch64Program
from curvesmith.verify.readers.aarch64.operands import SP
from curvesmith.verify.readers.aarch64.state import Cpu
from curvesmith.verify.readers.arm.instructions import CONDITIONS
from tests.verify import hosted_cpus as cpus

PLACES = [
    *(f"x{i}, [x28, #{8 * i}]" for i in range(15)),
    *(f"q{i}, [x28, #{cpus.VECTORS_AT + 16 * i}]" for i in range(16)),
]
LOAD, STORE = ("\n".join(f"{verb} {place}" for place in PLACES) for verb in ("ldr", "str"))
FRAME = f"""
.arch armv8-a+crypto
_start: ldr x28, =state; ldr x26, =states; ldr x25, =cases
again: ldr x27, [x25], #8; cbz x27, finish; mov x0, #0
copy: ldr x1, [x26], #8; str x1, [x28, x0]; add x0, x0, #8; cmp x0, #{cpus.SIZE}; b.ne copy
    ldr x0, [x28, #120]; mov sp, x0; ldr x0, [x28, #{cpus.FLAGS_AT}]; msr nzcv, x0
    {LOAD}
    br x27
taken: mov x27, #1; str x27, [x28, #{cpus.TAKEN_AT}]
passed: {STORE}
    mov x0, sp; str x0, [x28, #120]; mrs x0, nzcv; str x0, [x28, #{cpus.FLAGS_AT}]
    mov x0, #1; mov x1, x28; mov x2, #{cpus.SIZE}; mov x8, #64; svc #0; b again
finish: mov x0, #0; mov x8, #93; svc #0
.ltorg
"""
FLAGS = {"N": 31, "Z": 30, "C": 29, "V": 28}
MACHINE = cpus.Machine(
    "aarch64", Aarch64Program, Cpu, (*range(15), SP), 14, 13, 15, FLAGS, "b", FRAME
)

# N is the number of a general register and V of a vector one. x14 is a pointer and x13 an index.
# In a form, `R` becomes each size of register, and BIT the number of one of its bits.
SUMS = ("add", "adds", "sub", "subs")
LOGIC = ("and", "ands", "bic", "bics", "orr", "orn", "eor", "eon")
SIZED = [
    *(f"{op} R, R, {m}" for op in (*SUMS, *LOGIC) for m in ("R", "R, KIND #BIT")),
    *(
        f"{op} R, R, {m}"
        for op in SUMS
        for m in ("#BELOW256", "#-7", "#3, lsl #12", "wN, EXTEND", "wN, EXTEND #BELOW4")
    ),
    *(f"{op} R, R, #0x3ff0" for op in ("and", "ands", "orr", "eor")),
    *(f"{op} R, R, R" for op in ("adc", "adcs", "sbc", "sbcs")),
    *(f"{op} R, R, {by}" for op in ("lsl", "lsr", "asr", "ror") for by in ("R", "#BIT")),
    *(
        f"{op} R, {m}"
        for op in ("cmp", "cmn", "tst", "neg", "negs", "mvn")
        for m in ("R", "R, KIND #BIT")
    ),
    *(f"{op} R, R" for op in ("mov", "rev", "rbit")),
    *(f"{op} R, #0xbeef{by}" for op in ("movz", "movn", "movk") for by in ("", ", lsl #16")),
    *(
        f"{op} R, R, {field}"
        for op in ("ubfx", "sbfx", "bfi", "bfxil", "ubfiz")
        for field in ("#BIT, #1", "#BELOW16, #13", "#0, #32")
    ),
    *(f"{op} R, R, R, IF" for op in ("csel", "csinc", "csinv", "csneg")),
    *("cset R, IF", "csetm R, IF", "extr R, R, R, #BIT", "eor R, R, R, ror #BIT", "cmp R, #-1"),
    *("mov R, #-2", "mov R, #0xffff0000", "sxtb R, wN", "sxth R, wN", "cmp R, #0"),
    *("cbz R, 1f", "cbnz R, 1f", "tbz R, #BIT, 1f", "tbnz R, #BIT, 1f"),
]
SCALAR = [
    *(
        form.replace("R", f"{size}N").replace("BIT", f"BELOW{bits}")
        for form in SIZED
        for size, bits in (("w", 32), ("x", 64))
    ),
    *(f"b.{condition} 1f" for condition in CONDITIONS),
    *("uxtb wN, wN", "uxth wN, wN", "sxtw xN, wN", "movk xN, #1, lsl #48", "mov xN, xzr", "nop"),
    *("subs x1, x1, x1", "sbcs w2, w2, w2", "mov xN, sp", "sub sp, sp, #32", "add sp, sp, #16"),
    *("b 1f", "bl 2f\nb 3f\n2: add x1, x1, #1\nret\n3:", "hint #34", "cbz xzr, 1f"),
    "adrp x0, .Ltable+8\nadd x0, x0, :lo12:.Ltable+8\nldr x0, [x0, #8]",
    "adrp x0, .Ltable\nldr qV, [x0, #:lo12:.Ltable]\nmov x0, #0",
    *("adr x0, .Ltable\nldr x0, [x0]", "ldr qV, .Ltable+16", "ldr wN, .Ltable+4"),
]
ADDRESSES = ("[x14]", "[x14, #-3]", "[x14, #16]!", "[x14], #-8", "[x14, x13]", "[sp, #16]")
TRANSFERS = [
    *(
        f"{verb}{data}, {address}"
        for verb in ("ldr", "str")
        for data in (" xN", " wN", "b wN", "h wN", " bV", " hV", " sV", " dV", " qV")
        for address in ADDRESSES
    ),
    *(
        f"{verb} {size}3, {size}1, {address}"
        for verb in ("ldp", "stp")
        for size in "wxsdq"
        for address in ("[x14, #16]", "[x14, #-32]!", "[x14], #32")
    ),
    *(
        f"{verb} {rest}"
        for verb in ("ld1", "st1")
        for rest in (
            *("{vV.16b}, [x14]", "{vV.1d}, [x14], #8", "{v1.2d, v2.2d}, [x14], #32"),
            *("{v4.4s-v7.4s}, [x14], x13", "{vV.d}[BELOW2], [x14]", "{vV.b}[BELOW16], [x14], #1"),
        )
    ),
    *("ldur qV, [x14, #-5]", "stur xN, [x14, #-5]", "ldr wN, [x14, w13, uxtw #2]"),
    *("stp x1, x2, [sp, #-32]!", "ldp d1, d2, [sp], #16", "str xzr, [x14]"),
    *("ld1r {vV.2d}, [x14]", "ld1r {vV.8b}, [x14], #1", "ldrh wN, [x14, x13, lsl #1]"),
]
WIDTHS = {"8b": 8, "16b": 8, "4h": 16, "8h": 16, "2s": 32, "4s": 32, "2d": 64}
BYTEWISE = [
    *(f"{op} T, T, T" for op in ("and", "bic", "orr", "orn", "eor", "bsl", "bit", "bif")),
    *(f"{op} T, T" for op in ("mov", "mvn", "not", "rbit", "rev16", "rev32", "rev64")),
    *("ext T, T, T, #BELOW8", "tbl T, {vV.16b}, T", "movi T, #BELOW256"),
]
LANEWISE = [
    *(f"{op} T, T, T" for op in ("add", "sub", "cmeq", "cmtst")),
    *(f"{op}{part} T, T, T" for op in ("zip", "uzp", "trn") for part in "12"),
    *(f"{op} T, T, #BIT" for op in ("shl", "sli")),
    *(f"{op} T, T, #{count}" for op in ("ushr", "sshr", "sri") for count in ("1", "5", "ALL")),
    *("neg T, T", "cmeq T, T, #0"),
]
LANES = (("b", 16, "w"), ("h", 8, "w"), ("s", 4, "w"), ("d", 2, "x"))
VECTOR = [
    *(form.replace("T", f"vV.{t}") for form in BYTEWISE for t in ("8b", "16b")),
    *(
        form.replace("BIT", f"BELOW{width}").replace("ALL", str(width)).replace("T", f"vV.{t}")
        for form in LANEWISE
        for t, width in WIDTHS.items()
    ),
    *(
        form.format(lane=f"vV.{s}[BELOW{count}]", all=f"vV.{count}{s}", s=s, r=f"{size}N")
        for s, count, size in LANES
        for form in (
            *("mov {lane}, {lane}", "ins {lane}, {r}", "umov {r}, {lane}", "mov {s}V, {lane}"),
            *("dup {all}, {lane}", "dup {all}, {r}"),
        )
    ),
    *(f"{op} dV, dV, #13" for op in ("shl", "ushr", "sshr", "sli", "sri")),
    *(f"fmov {both}" for both in ("dV, xN", "xN, dV", "sV, wN", "wN, sV", "dV, dV", "sV, sV")),
    *("fmov vV.d[1], xN", "fmov xN, vV.d[1]", "mov xN, vV.d[1]", "mov vV.d[0], xzr"),
    *("movi vV.2d, #0", "movi vV.2d, #0xff00ffff000000ff", "movi dV, #0xff", "dup vV.2s, wN"),
    *("movi vV.4s, #BELOW256, lsl #24", "movi vV.4h, #BELOW256", "rev64 vV.4s, vV.4s"),
    *("rev32 vV.8h, vV.8h", "ext vV.16b, vV.16b, vV.16b, #BELOW16", "pmull v0.1q, v1.1d, v1.1d"),
    *("pmull vV.1q, vV.1d, vV.1d", "pmull2 vV.1q, vV.2d, vV.2d", "pmull vV.8h, vV.8b, vV.8b"),
    *("pmull2 vV.8h, vV.16b, vV.16b", "ushr v1.16b, v1.16b, #3\ntbl v0.16b, {v2.16b}, v1.16b"),
]
FORMS = [*SCALAR, *TRANSFERS, *VECTOR]


def instance(form, rng):
    choices = {
        **{f"BELOW{2**k}": lambda k=k: rng.randrange(2**k) for k in range(1, 9)},
        "N": lambda: rng.randrange(13),
        "V": lambda: rng.randrange(16),
        "KIND": lambda: rng.choice(["lsl", "lsr", "asr"]),
        "EXTEND": lambda: rng.choice(["uxtb", "uxth", "uxtw", "sxtb", "sxth", "sxtw"]),
        "IF": lambda: rng.choice(list(CONDITIONS)),
    }
    return cpus.expand(form, choices)


@cpus.trials(1, 8)
def test_instructions(trials, tmp_path):
    rng = random.Random(trials)
    lines = [instance(form, rng) for form in FORMS for _ in range(trials)]
    states = [cpus.random_state(MACHINE, rng) for _ in lines]
    assembler = ("clang", "--target=aarch64-linux-gnu")
    results = cpus.run_on_cpu(MACHINE, assembler, lines, states, tmp_path)
    for case in zip(lines, states, results, strict=True):
        cpus.check(MACHINE, *case)


@pytest.mark.full
def test_unknown_inputs_give_what_known_ones_do():
    rng = random.Random(0)
    for form in (*SCALAR, *VECTOR):
        if not any(mark in form for mark in ("1f", "2f", "sp", ".Ltable")):
            cpus.check_unknown(MACHINE, instance(form, rng), rng.random())


def test_every_instruction_is_tried():
    assert {name for table in TABLES for name in table} <= {form.split()[0] for form in FORMS}
