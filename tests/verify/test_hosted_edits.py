"""Hand edits of x86-64 and AArch64 output: right ones pass, wrong ones are shown wrong, and what
an assembler might read otherwise is refused."""

import pytest

from curvesmith.targets import TARGETS
from curvesmith.verify.readers.aarch64.machine import Aarch64Program
from curvesmith.verify.readers.source import Source
from curvesmith.verify.readers.x86_64.machine import X86Program
from curvesmith.verify.trouble import UnreadableError
from tests.verify.edits import edited, files, outcome, verdict

START, RETURN = "^", r"    ret\b"
TABLE = '.section .rodata.t,"a",%progbits'
WRONG_SUM, WRONG_PRODUCT = "it must hold that r = a + b", "it must hold that r = a * b"


def first(lines):
    """Lines are written with `|` between them."""
    return START, "\n" + lines.replace(" | ", "\n")


def last(lines):
    return RETURN, lines.replace(" | ", "\n")


X86_64 = [
    ("fe_add", first("push %rbx | movl $3, %ebx | 1: dec %ebx # it's | jnz 1b | pop %rbx"), 0, ""),
    ("fe_add", first("movq %r12, -128(%rsp) | xor %r12d, %r12d | movq -128(%rsp), %r12"), 0, ""),
    (
        "fe_add",
        first("push %rbp | mov %rsp, %rbp | and $-16, %rsp | mov %rbp, %rsp | pop %rbp"),
        0,
        "",
    ),
    ("fe_add", first("endbr64 | movdqa %xmm0, -24(%rsp)"), 0, ""),
    ("fe_add", ("pxor", "xorps"), 0, ""),
    ("fe_add", first("jmp ec_fe_mul@PLT"), 3, WRONG_SUM),
    ("fe_add", ("pxor", "por"), 3, WRONG_SUM),
    ("fe_mul", (r"\$0x11", "$0x10"), 3, WRONG_PRODUCT),
    ("fe_mul", (r"(\.quad 0x\w+)\w,", r"\g<1>7,"), 3, WRONG_PRODUCT),
    ("fe_add", last("movl %ebx, %ebx | ret"), 3, "rbx is not restored"),
    ("fe_add", last("incq %r15 | ret"), 3, "r15 is not restored"),
    ("fe_add", first("movdqu 8(%rsi), %xmm9"), 3, "byte 23 of `a`"),
    ("fe_add", first("movq %xmm0, (%rsi)"), 3, "must not change"),
    ("fe_add", ("movdqu", "movdqa"), 3, "may be unaligned"),
    ("fe_add", first("pxor (%rsi), %xmm9"), 3, "may be unaligned"),
    ("fe_add", first("movdqa %xmm0, -16(%rsp)"), 3, "may be unaligned"),
    ("fe_mul", (r"(?s)\.balign 16(\s+\.type \w+, %object)", r".balign 8\1"), 3, "may be unaligned"),
    ("fe_add", first("movb %al, -129(%rsp)"), 3, "below the red zone"),
    (
        "fe_add",
        first("push %rax | mov %al, -128(%rsp) | pop %rax | mov -136(%rsp), %al"),
        3,
        "zone",
    ),
    ("fe_add", first("movq 8(%rsp), %rax"), 3, "its caller's stack"),
    ("fe_add", first("movq %rax, (%rsp)"), 3, "no return address"),
    ("fe_add", first("movl %esi, %esi"), 3, "is wrong"),
    ("fe_add", last("nop"), 3, "past the end"),
    ("fe_add", first("call ec_fe_sqr"), 3, "not aligned to 16 bytes at a call"),
    ("fe_sqr", first("mov %rsi, %rdx | push %rax | call ec_fe_mul | pop %rax | ret"), 0, ""),
    (
        "fe_sqr",
        first("mov %rsi, %rdx | pop %r10 | call ec_fe_mul | push %r10 | ret"),
        3,
        "no return address",
    ),
    ("fe_cmov", (r"movzbl +%dl, %eax", "movl %edx, %eax"), 3, "is wrong"),
    ("fe_cmov", (r"movzbl +%dl, %eax", "movl %edx, %eax\nandl $1, %eax"), 0, ""),
]
AARCH64 = [
    (
        "fe_add",
        first(
            "str x19, [sp, #-16]! | mov x19, #3 | 1: subs x19, x19, #1 | b.ne 1b"
            " | ldr x19, [sp], #16"
        ),
        0,
        "",
    ),
    ("fe_add", first("bti c | mov v8.d[1], xzr | movi v31.2d, #0"), 0, ""),
    ("fe_add", first("fmov x9, d15 | movi v15.2d, #0 | fmov d15, x9"), 0, ""),
    ("fe_add", first("mov x16, x1 | b 1f | 1: mov x1, x16"), 0, ""),
    ("fe_add", first("mov x16, x1 | b 1f | .text | 1: mov x1, x16"), 3, "is wrong"),
    ("fe_add", ("eor ", "orr "), 3, WRONG_SUM),
    ("fe_mul", (r"pmull2 (v\d+.1q, v\d+).2d(, v\d+).2d", r"pmull \1.1d\2.1d"), 3, WRONG_PRODUCT),
    ("fe_mul", (r"(\.quad 0x\w+)\w,", r"\g<1>7,"), 3, WRONG_PRODUCT),
    ("fe_mul", (r"add +(x\d+), x\d+, :lo12:\w+", "nop"), 3, "is wrong"),
    ("fe_add", first("movi v8.2d, #0"), 3, "d8 is not restored"),
    ("fe_add", first("mov w18, w18"), 3, "it writes x18"),
    ("fe_add", first("mov x29, sp"), 3, "x29 is not restored"),
    ("fe_add", first("mov x30, x0"), 3, "no return address"),
    ("fe_add", first("ldr q7, [x1, #8]"), 3, "byte 23 of `a`"),
    ("fe_add", first("str x0, [sp, #-8]"), 3, "below the stack pointer"),
    ("fe_add", first("sub sp, sp, #8 | str x0, [sp], #8"), 3, "not aligned to 16 bytes"),
    ("fe_add", first("sub sp, sp, #16"), 3, "stack pointer is not restored"),
    ("fe_sqr", first("mov x2, x1 | b ec_fe_mul"), 0, ""),
    ("fe_sqr", first("mov x2, x1 | mov x15, x30 | bl ec_fe_mul | mov x30, x15 | ret"), 3, "return"),
    ("fe_cmov", (r"and +x9, x2, #1", "mov w9, w2"), 3, "is wrong"),
]


def cases(target, edits):
    """Every sixth is in the quick suite."""
    for i, case in enumerate(edits):
        yield pytest.param(target, *case, marks=pytest.mark.full if i % 6 else ())


@pytest.mark.parametrize(
    ("target", "function", "edit", "code", "message"),
    [*cases("x86-64", X86_64), *cases("aarch64", AARCH64)],
)
def test_edits(target, function, edit, code, message):
    output = files(target, "api=field,point")
    found, text = outcome(output, edited(output, "ec_asm.S", function, *edit), function)
    assert (found, message in text) == (code, True), text


EITHER = [
    *(
        "nop ; nop",
        "#define pxor por",
        "# a remark",
        "/* a remark */ #undef X",
        "nop \\",
        ".rept 0",
    ),
    *(
        ".byte 0x90",
        ".inst 0",
        ".macro nop | .endm",
        ".set .Lx, 1",
        ".subsection 1",
        ".balign 8, 0",
    ),
    *(".weak ec_fe_add", "nop = 1", f"{TABLE} | t: .quad 010", f"{TABLE} | t: .quad 1 + 1"),
    *(f"{TABLE} | nop", '.section .note.GNU-stack,"",%progbits | t: .quad 0', ".data"),
    *('.section .note.GNU-stack,"x",%progbits', '.section .rodata.t,"aM",%progbits,16'),
]
ON_X86_64 = [
    *("rep ret", "lock incq (%rdi)", "movq %fs:0, %rax", "movq 8, %rax", "movq (%edi), %rax"),
    *("inc (%rdi)", "shl %cl, (%rdi)", "movl %rax, %rbx", "movb %ah, %al", "movd %rax, %xmm0"),
    *("andq $0xffffffff, %rax", "movb $256, %al", "addq $010, %rax", "addq $1+1, %rax", "ret $8"),
    *("jmp *%rax", "jp ec_fe_add", "call memcpy", "movq ec_fe_add(%rip), %rax", "nop / remark"),
    *(
        "vpxor %xmm0, %xmm0, %xmm0",
        "pxor %mm0, %mm0",
        "pxor %xmm0,, %xmm1",
        "pextrq $2, %xmm0, %rax",
    ),
    *(".intel_syntax", ".code32", "movq (%rax), (%rbx)", "movsb", "shl , %rax", "bswap %ax"),
]
ON_AARCH64 = [
    *("nop @ remark", "nop # remark", "a .req x0", "br x0", "ret x1", "ldr x0, =1", "mov x0, #010"),
    *("ldp x0, x0, [x1]", "ldr x0, [x0], #8", "add x0, w1, w2", "mov x31, x0", "b.al ec_fe_add"),
    *("eor v0.16b, v0.8b, v0.8b", "ushr v0.2d, v0.2d, #0", "mov v0.d[2], x0", "subs x0, x0, #-0"),
    *("pmull v0.1q, v0.2d, v0.2d", "ld1 {v0.2d, v2.2d}, [x0]", "ld1 {v0.2d}, [x0], xzr", "paciasp"),
    *(
        "eor3 v0.16b, v0.16b, v0.16b, v0.16b",
        "adrp x0, ec_fe_add",
        ".arch armv9-a",
        "mov w0, #0x100000000",
        "cmp x9, #0x8000000000000000",
    ),
]


@pytest.mark.parametrize(
    ("target", "lines"),
    [
        *(("x86-64", lines) for lines in (*EITHER, *ON_X86_64)),
        *(("aarch64", lines) for lines in (*EITHER, *ON_AARCH64)),
    ],
)
def test_what_is_not_understood_is_refused_with_its_line(target, lines):
    reader = {"x86-64": X86Program, "aarch64": Aarch64Program}[target]
    text = ".text\nec_fe_add: ret\n" + lines.replace(" | ", "\n")
    with pytest.raises(UnreadableError) as refusal:
        reader(Source("a.S", text), TARGETS[target])
    assert refusal.value.place.line == (3 if ".macro" in lines else text.count("\n") + 1)


@pytest.mark.parametrize("target", ["x86-64", "aarch64"])
def test_a_refusal_exits_4_though_the_line_never_runs(target):
    output = files(target, "api=field")
    code, message = verdict(output, edited(output, "ec_asm.S", "fe_add", *last("ret | nop ; nop")))
    assert (code, "cannot read" in message, "nop ; nop" in message) == (4, True, True), message


@pytest.mark.parametrize("target", ["x86-64", "aarch64"])
@pytest.mark.parametrize("language", ["asm", pytest.param("c", marks=pytest.mark.full)])
def test_a_size_has_64_bits(target, language):
    output = files(target, "api=field", f"language={language}")
    wide = "size_t n = 1; n <<= 40; if (n >> 40 != 1) return;"
    assert outcome(output, edited(output, "ec.c", "fe_to_bytes", START, wide), "fe_to_bytes") == (
        0,
        "",
    )


@pytest.mark.parametrize(
    ("target", "right", "wrong"),
    [
        ("x86-64", "movb %dil, %al", "movl %edi, %eax\nshrl $8, %eax\nxorb %dil, %al"),
        ("aarch64", "orr w0, w0, #0x100", "eor w0, w0, w0, lsr #8"),
    ],
)
def test_bits_above_a_byte_are_undefined_between_c_and_assembly(target, right, wrong):
    output = files(target, "api=field")
    code = edited(output, "ec.c", "fe_to_bytes", r"\n}", "\nout[1] = ec_same(out[1]);\n}")["ec.c"]
    code = code.replace('#include "ec.h"', '#include "ec.h"\nuint8_t ec_same(uint8_t x);')
    for body, expected in ((right, 0), (wrong, 3)):
        assembly = output.files["ec_asm.S"] + f".text\n.global ec_same\nec_same:\n{body}\nret\n"
        changed = {**output.files, "ec.c": code, "ec_asm.S": assembly}
        found, text = outcome(output, changed, "fe_to_bytes")
        assert found == expected, text
