"""The runner of x86-64, AArch64 and RISC-V, on functions written by hand."""

import shutil

import pytest

from curvesmith.errors import MissingToolError, ProofFailedError
from curvesmith.measure import open_session, x86_64
from curvesmith.model import BinaryField, Kernel
from curvesmith.targets import TARGETS

full = pytest.mark.full


def start(target, body, **options):
    """`body` is that of a function which is given two pointers, each to one byte."""
    lines = [".text", ".global ec_fe_to_bytes", ".type ec_fe_to_bytes, %function"]
    lines += [".global ec_fe_from_bytes", "ec_fe_from_bytes:", *_REFUSE_NOTHING[target], "ret"]
    lines += ["ec_fe_to_bytes:", *body.split(";"), "ret", '.section .note.GNU-stack,"",%progbits']
    header = """typedef struct { unsigned char w; } ec_fe;
int ec_fe_from_bytes(ec_fe *r, const unsigned char *in);
void ec_fe_to_bytes(unsigned char *out, const ec_fe *a);
"""
    kernel = Kernel("toy", BinaryField("aes", 0x11B), None, TARGETS[target])
    files = {"ec.h": header, "ec_asm.S": "\n".join([*lines, ""])}
    return open_session(kernel, "ec", files, **options)


_REFUSE_NOTHING = {"x86-64": ["xor %eax, %eax"], "aarch64": ["mov w0, 0"], "rv32imc": ["li a0, 0"]}


@pytest.mark.parametrize(
    ("target", "body", "mix"),
    [
        (
            "aarch64",
            "stp x0, x1, [sp, -32]!; mov x9, 1000; 1: subs x9, x9, 1; b.ne 1b; add sp, sp, 32",
            {"blr": 1, "stp": 1, "mov": 1, "subs": 1000, "b.ne": 1000, "add": 1, "ret": 1},
        ),
        (
            "rv32imc",
            "addi sp, sp, -32; sw a0, 0(sp); li t0, 1000; 1: addi t0, t0, -1; bnez t0, 1b;"
            "addi sp, sp, 32",
            {"jalr": 1, "addi": 1002, "sw": 1, "li": 1, "bnez": 1000, "ret": 1},
        ),
    ],
    ids=["aarch64", "rv32imc"],
)
def test_instructions_and_stack_are_counted_exactly(target, body, mix):
    with start(target, body, traced=True) as session:
        first, second = (session.call("fe_to_bytes", b"\1") for _ in range(2))
        listing, ran = session.program.listing(), dict.fromkeys(mix, 0)
    for address, (runs, _) in first.trace.tallies.items():
        ran[listing[address].mnemonic] += runs
    assert ran == mix
    assert (first.cycles, first.stack) == (sum(mix.values()), 32)
    assert second == first
    assert (session.program.method, session.program.unit) == ("model", "instructions")


@pytest.mark.parametrize(
    ("target", "body", "complaint"),
    [
        ("x86-64", "inc %r15", "r15 is not restored"),
        pytest.param("x86-64", "movb $0, 1(%rdi)", "outside its arguments", marks=full),
        pytest.param("x86-64", "movq $0, 8(%rsp)", "its caller's stack", marks=full),
        pytest.param("aarch64", "movi v15.2d, 0", "d15 is not restored", marks=full),
        pytest.param("aarch64", "sub sp, sp, 16", "sp is not restored", marks=full),
        pytest.param("rv32imc", "li s11, 0", "s11 is not restored", marks=full),
        pytest.param("rv32imc", "sb zero, -1(a0)", "outside its arguments", marks=full),
        # This is `clmul a0, a0, a1`, and the target has no Zbc.
        pytest.param("rv32imc", ".word 0x0ab51533", "Illegal instruction", marks=full),
    ],
)
def test_a_fault_is_caught(target, body, complaint):
    with start(target, body) as session, pytest.raises(ProofFailedError) as raised:
        session.call("fe_to_bytes", b"\1")
    assert complaint in "\n".join(raised.value.diagnostics[0].notes)


@pytest.mark.parametrize(
    ("program", "package"), [("qemu-riscv32", "qemu-user"), ("clang", "clang"), ("ld.lld", "lld")]
)
def test_a_missing_program_names_its_package(monkeypatch, program, package):
    monkeypatch.setattr(shutil, "which", lambda name: name != program)
    with pytest.raises(MissingToolError) as raised, start("rv32imc", "nop"):
        pass
    assert raised.value.diagnostics[0].help.endswith(f"install {package}")


@pytest.mark.parametrize(
    ("machine", "complaint"), [("aarch64", "machine is aarch64"), ("x86_64", "lacks PCLMULQDQ")]
)
def test_x86_64_is_not_run_on_another_cpu(monkeypatch, tmp_path, machine, complaint):
    (tmp_path / "cpuinfo").write_text("flags\t\t: sse2 sse4_1\n")
    monkeypatch.setattr(x86_64, "_CPU_INFO", tmp_path / "cpuinfo")
    monkeypatch.setattr("platform.machine", lambda: machine)
    with pytest.raises(MissingToolError) as raised, start("x86-64", "nop"):
        pass
    assert complaint in raised.value.diagnostics[0].message
