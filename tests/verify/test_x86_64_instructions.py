"""The modelled meaning of each x86-64 instruction, against the CPU on random states."""

import random

import pytest

from curvesmith.verify.readers.x86_64 import scalar, vector
from curvesmith.verify.readers.x86_64.machine import X86Program
from curvesmith.verify.readers.x86_64.operands import RDI, RSI, RSP
from curvesmith.verify.readers.x86_64.state import Cpu
from tests.verify import hosted_cpus as cpus

# The test has its own names for the registers, in the order of their encoding.
NEW = [f"r{n}" for n in range(8, 16)]
NAMES = {
    "q": ["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", *NEW],
    "l": ["eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi", *(f"{r}d" for r in NEW)],
    "w": ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di", *(f"{r}w" for r in NEW)],
    "b": ["al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil", *(f"{r}b" for r in NEW)],
}
PLACES = [
    *(("movq", f"%{name}", f"state+{8 * i}") for i, name in enumerate(NAMES["q"])),
    *(("movdqa", f"%xmm{i}", f"state+{cpus.VECTORS_AT + 16 * i}") for i in range(16)),
]
LOAD = "\n".join(f"{move} {place}, {register}" for move, register, place in PLACES)
STORE = "\n".join(f"{move} {register}, {place}" for move, register, place in PLACES)
FRAME = f"""
_start: movq turn, %rbx; movq cases(,%rbx,8), %rax; testq %rax, %rax; jz finish
    movq %rax, next; imulq ${cpus.SIZE}, %rbx, %rsi; addq $states, %rsi
    movq $state, %rdi; movq ${cpus.SIZE}, %rcx; rep movsb
    movq $state+{cpus.FLAGS_AT}, %rsp; popfq
    {LOAD}
    jmp *next
taken: movb $1, state+{cpus.TAKEN_AT}
passed: {STORE}
    movq $state+{cpus.FLAGS_AT + 8}, %rsp; pushfq
    movl $1, %eax; movl $1, %edi; movq $state, %rsi; movl ${cpus.SIZE}, %edx; syscall
    incq turn; jmp _start
finish: movl $60, %eax; xorl %edi, %edi; syscall
.lcomm next, 8
"""
FLAGS = {"C": 0, "Z": 6, "S": 7, "O": 11}
MACHINE = cpus.Machine("x86-64", X86Program, Cpu, (*range(16),), RDI, RSI, RSP, FLAGS, "jmp", FRAME)

# Q, L, W and B are general registers and X a vector one; M is memory, and A is aligned memory.
SIZES = ("b", "w", "l", "q")
BINARY = ("mov", "and", "or", "xor", "test", "add", "adc", "sub", "sbb", "cmp")
SHIFTS = ("shl", "sal", "shr", "sar", "rol", "ror")
SCALAR = [
    *(
        f"{op}{s} {operands}".replace("R", s.upper())
        for op in BINARY
        for s in SIZES
        for operands in ("R, R", "$SMALL, R", "M, R", "R, M", "$SMALL, M")
    ),
    *(f"{op} {both}" for op in BINARY for both in ("L, L", "%rax, %rax", "$0xfedcba98, L")),
    *(
        f"{op}{s} {place}"
        for op in ("inc", "dec", "neg", "not")
        for s in SIZES
        for place in (s.upper(), "M")
    ),
    *(
        f"{op}{s} {count}{s.upper()}"
        for op in SHIFTS
        for s in SIZES
        for count in ("", "$0, ", "$BELOW8, ", "%cl, ")
    ),
    *(f"{op}{form}" for op in SHIFTS for form in (" $BELOW64, Q", "l $BELOW32, M", " %cl, Q")),
    *(f"{op} {rest}" for op in ("shld", "shrd") for rest in ("$13, L, L", "$45, Q, Q", "$1, Q, M")),
    *(
        f"mov{kind}{narrow}{wide} {source}, {wide.upper()}"
        for kind in "zs"
        for narrow in "bw"
        for wide in "lq"
        for source in (narrow.upper(), "M")
    ),
    *(
        form.format(condition)
        for condition in scalar.CONDITIONS
        for form in ("j{} 1f", "set{} B", "cmov{} L, L", "cmov{}q M, Q")
    ),
    *("movslq L, Q", "movabsq $WIDE, Q", "movq $WIDE, Q", "andq $0xffffffffffffff00, Q"),
    *("leaq -8(Q,Q,4), Q", "lea 3(,Q,8), L", "leaq (Q,Q), Q", "bswap Q", "bswapl L", "sete M"),
    *("pushq Q", "pop Q", "push %rsp", "subq $24, %rsp", "andq $-32, %rsp", "movq Q, -128(%rsp)"),
    *("movq 8(%rsp), Q", "nop", "endbr64", "jmp 1f", "call 2f\njmp 3f\n2: incq Q\nret\n3:"),
    *("leaq .Ltable(%rip), %rax\nmovq 8(%rax), %rax", "xorq .Ltable+24(%rip), Q"),
]
PLAIN = [
    *(f"p{op}" for op in ("and", "andn", "or", "xor", "shufb", "test")),
    *(f"{op}p{s}" for op in ("and", "andn", "or", "xor") for s in "sd"),
    *(f"p{op}{s}" for op in ("add", "sub", "cmpeq") for s in "bwdq"),
    *(f"punpck{half}{s}" for half in "lh" for s in ("bw", "wd", "dq", "qdq")),
    *(f"pclmul{first}q{second}qdq" for first in "lh" for second in "lh"),
]
CONTROLLED = ["pshufd", "pshuflw", "pshufhw", "shufps", "shufpd", "pblendw", "blendps", "blendpd"]
VECTOR = [
    *(f"{op} {source}, X" for op in PLAIN for source in ("X", "A")),
    *(f"{op} $BELOW256, {s}, X" for op in (*CONTROLLED, "palignr", "pclmulqdq") for s in "XXA"),
    *(f"mov{op} {both}" for op in ("dqa", "aps", "apd") for both in ("X, X", "A, X", "X, A")),
    *(f"mov{op} {both}" for op in ("dqu", "ups", "upd", "q") for both in ("X, X", "M, X", "X, M")),
    *(f"mov{op} {both}" for op in ("d", "lps", "lpd", "hps", "hpd") for both in ("M, X", "X, M")),
    *(f"{op} {s}, X" for op in ("movddup", "pmovzxbw", "pmovzxwd", "pmovzxdq") for s in "XM"),
    *(
        f"ps{op} ${count}, X"
        for op in ("llw", "lld", "llq", "lldq", "rlw", "rld", "rlq", "rldq", "raw", "rad")
        for count in ("BELOW16", "BELOW64", "BELOW256")
    ),
    *(
        form
        for s, lanes, register in (("b", 16, "L"), ("w", 8, "L"), ("d", 4, "L"), ("q", 2, "Q"))
        for place in (register, "M")
        for form in (f"pinsr{s} $BELOW{lanes}, {place}, X", f"pextr{s} $BELOW{lanes}, X, {place}")
    ),
    *("movd L, X", "movd X, L", "movq Q, X", "movq X, Q", "movlhps X, X", "movhlps X, X"),
    *("palignr $BELOW32, X, X", "pmovmskb X, L", "pand .Ltable+16(%rip), X", "ptest %xmm3, %xmm3"),
    *("pclmulqdq $0x11, %xmm1, %xmm1", "pandn %xmm2, %xmm1\nptest %xmm1, %xmm2"),
]
FORMS = [*SCALAR, *VECTOR]


def instance(form, rng):
    free = [n for n in range(16) if n != RSP]
    choices = {
        **{s.upper(): lambda s=s: f"%{NAMES[s][rng.choice(free)]}" for s in NAMES},
        **{f"BELOW{2**k}": lambda k=k: rng.randrange(2**k) for k in range(1, 9)},
        "X": lambda: f"%xmm{rng.randrange(16)}",
        "M": lambda: f"{rng.randrange(-64, 32)}{rng.choice(['(%rdi)', '(%rdi,%rsi,4)'])}",
        "A": lambda: rng.choice(["(%rdi)", "-32(%rdi,%rsi)", "0x10(%rsp)"]),
        "SMALL": lambda: rng.choice([0, 1, -1, 127, -128, rng.randrange(-128, 128)]),
        "WIDE": lambda: hex(rng.getrandbits(rng.choice([32, 64]))),
    }
    return cpus.expand(form, choices)


@cpus.trials(1, 6)
@pytest.mark.parametrize(
    "assembler", [("x86_64-linux-gnu-gcc",), ("clang", "--target=x86_64-linux-gnu")], ids=str
)
def test_instructions(assembler, trials, tmp_path):
    rng = random.Random(assembler[0])
    lines = [instance(form, rng) for form in FORMS for _ in range(trials)]
    states = [cpus.random_state(MACHINE, rng) for _ in lines]
    results = cpus.run_on_cpu(MACHINE, assembler, lines, states, tmp_path)
    for case in zip(lines, states, results, strict=True):
        cpus.check(MACHINE, *case)


@pytest.mark.full
def test_unknown_inputs_give_what_known_ones_do():
    rng = random.Random(0)
    lines = [instance(form, rng) for form in FORMS]
    for line in lines:
        if not any(mark in line for mark in ("(", "1f", "2f", "%rsp", "push", "pop", "%cl,")):
            cpus.check_unknown(MACHINE, line, rng.random())


def test_every_instruction_is_tried():
    tried = {form.split()[0] for form in FORMS}
    assert {*scalar.UNSIZED, *vector.INSTRUCTIONS} <= tried
    assert all(tried & {name + s for s in ("", *SIZES)} for name in scalar.SIZED)
