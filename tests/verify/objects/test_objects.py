"""Proofs of the bytes that real assemblers and linkers write."""

import pickle
import re

import pytest

from curvesmith.verify.gate import Job
from tests.support import objects, openssl, tools
from tests.support.kernels import sources
from tests.support.objects import COMPILERS, IMAGE, LIBRARY, OBJECT, PIE
from tests.verify.edits import edited

full = pytest.mark.full
PROVED = (0, "")


def kernel(target, *settings):
    return sources(openssl.curve("sect113r1"), target, "api=field", *settings, proved=False)


def with_one_table(target):
    """Its `fe_sqr` reads that table, where the target allows one."""
    if target not in ("atmega128", "cortex-m0plus", "rv32imc"):
        return kernel(target)
    return kernel(target, "sqr=table(bits=8)", "inv=itoh_tsujii(tables=0)")


def changed(output, function, old, new):
    return edited(output, "ec_asm.S", function, old, new)["ec_asm.S"]


def proof(folder, output, options, function, assembly=None, compiler=None):
    path = objects.build(folder, output, options, assembly, compiler)
    return objects.verdict(output, objects.lift(output, path), function)


@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("atmega128", IMAGE),
        ("cortex-m4", OBJECT),
        *(
            pytest.param(target, options, marks=full)
            for target in ("cortex-m0plus", "xscale", "rv32imc", "aarch64", "x86-64")
            for options in (OBJECT, IMAGE)
        ),
        pytest.param("atmega128", OBJECT, marks=full),
        pytest.param("cortex-m4", (*IMAGE, "-Wl,-Ttext=0x8000000"), marks=full),
        pytest.param("cortex-m0plus", (*LIBRARY, "-Wl,-Bsymbolic"), marks=full),
        *(pytest.param(t, o, marks=full) for t in ("aarch64", "x86-64") for o in (PIE, LIBRARY)),
    ],
)
def test_the_squaring_and_its_table_are_proved(target, options, tmp_path):
    assert proof(tmp_path, with_one_table(target), options, "fe_sqr") == PROVED


@full
@pytest.mark.parametrize(
    ("target", "extensions", "options"),
    [
        ("atmega128", "gfmul", IMAGE),
        ("cortex-m0plus", "mulgf", OBJECT),
        ("xscale", "mulgf", IMAGE),
        ("rv32imc", "zbb,zbc", OBJECT),
    ],
)
def test_added_opcodes_are_proved_only_on_a_target_with_them(target, extensions, options, tmp_path):
    output = kernel(target, f"extensions={extensions}")
    path = objects.build(tmp_path, output, options)
    assert objects.verdict(output, objects.lift(output, path), "fe_mul") == PROVED
    plain = kernel(target)
    assert objects.verdict(plain, objects.lift(plain, path), "fe_mul")[0] == 4


@full
@pytest.mark.parametrize("target", COMPILERS)
def test_all_of_a_kernel_can_be_read(target, tmp_path):
    is_hosted = target in ("aarch64", "x86-64")
    output = sources("f163" if is_hosted else "f134", target, proved=False)
    lifted = objects.lift(output, objects.build(tmp_path, output, OBJECT))
    assert len(lifted.present) == output.files["ec_asm.S"].count(".global")
    assert not lifted.listing.refusals
    assert objects.verdict(output, lifted, "fe_add") == PROVED


def test_what_the_linker_drops_is_absent(tmp_path):
    output = kernel("atmega128")
    options = ("-mrelax", "-Wl,--gc-sections,-e,ec_fe_sub")
    lifted = objects.lift(output, objects.build(tmp_path, output, options))
    assert set(lifted.present) == {"ec_fe_sub", "ec_fe_add"}
    assert "rjmp" in [line.mnemonic for line in lifted.listing.code]
    copy = pickle.loads(pickle.dumps(lifted))
    assert (copy, hash(copy)) == (lifted, hash(lifted))
    assert objects.verdict(output, copy, "fe_sub") == PROVED


@full
@pytest.mark.parametrize(
    ("placement", "relaxed"),
    [
        ("0x100 : { *(.rodata*) }", r"\bli\b.*256"),
        ("0x8000 : { *(.rodata*) __global_pointer$ = .; }", r"gp,"),
    ],
)
def test_relaxed_riscv_code_is_proved(placement, relaxed, tmp_path):
    output = with_one_table("rv32imc")
    assembly = changed(output, None, r"\.option norelax", "")
    path = objects.build(tmp_path, output, OBJECT, assembly)
    assert objects.verdict(output, objects.lift(output, path), "fe_sqr") == PROVED
    script = f"SECTIONS {{ .rodata {placement} .text 0x10000 : {{ *(.text*) }} }}"
    (tmp_path / "script").write_text(script)
    link = ("riscv64-unknown-elf-ld", "-melf32lriscv", "-eec_fe_add", "-Tscript", path.name)
    tools.run(*link, cwd=tmp_path)
    dump = tools.run("riscv64-unknown-elf-objdump", "-d", "a.out", cwd=tmp_path).decode()
    assert "auipc" not in dump and re.search(relaxed, dump)
    lifted = objects.lift(output, tmp_path / "a.out")
    assert objects.verdict(output, lifted, "fe_sqr") == PROVED
    assert objects.verdict(output, lifted, "fe_sub") == PROVED


def test_the_bytes_are_proved_and_not_the_text(tmp_path):
    output = kernel("cortex-m4")
    code, message = proof(
        tmp_path, output, OBJECT, "fe_add", changed(output, "fe_add", "eor", "orr")
    )
    assert code == 3
    assert "ec_fe_add is wrong" in message
    assert "ec.elf: ec_fe_add at .text.ec_fe_add+0x0" in message


def test_a_skip_passes_over_both_words_of_a_long_instruction(tmp_path):
    output = kernel("atmega128")
    # The second word of this `lds` is a `ret`.
    assembly = changed(output, "fe_add", "\n", "\ncpse r0, r0\nlds r0, 0x9508\n")
    assert proof(tmp_path, output, IMAGE, "fe_add", assembly) == PROVED


def case(target, options, function, old, new, message, quick=False):
    values = target, options, function, old, new, message
    return pytest.param(*values, marks=() if quick else full, id=f"{target}: {message}")


def first(target, options, lines, message, quick=False):
    return case(target, options, "fe_sqr", "\n", f"\n{lines}\n", message, quick)


def section(target, options, old, new, message, quick=False):
    return case(target, options, None, rf'\.{old}\.(\w+),"a"', new, message, quick)


@pytest.mark.parametrize(
    ("target", "options", "function", "old", "new", "message"),
    [
        first("atmega128", IMAGE, "brtc 1f+2\n1: lds r0, 0", "middle of an instruction", True),
        first("atmega128", IMAGE, "sleep", ": sleep"),
        first("atmega128", OBJECT, "call elsewhere", "elsewhere is not defined in this object"),
        first("atmega128", OBJECT, "ldi r30, hh8(ec_interleaved)", "relocation of type 8", True),
        section("atmega128", OBJECT, r"progmem\.data", r'.rodata,"a"', "not in .progmem"),
        section("atmega128", IMAGE, r"progmem\.data", r'.data,"aw"', "there is no table"),
        case("atmega128", IMAGE, None, r"\.balign 256", ".byte 0, 0", "ec_fe_sqr"),
        case("atmega128", OBJECT, None, r"\.balign 256", ".balign 128", "ec_fe_sqr"),
        case(
            "atmega128",
            IMAGE,
            None,
            r"\.balign 256",
            ".skip 30000\n" * 3 + ".balign 256",
            "no table",
        ),
        first("cortex-m4", IMAGE, ".inst.w 0xea4f8c0c", "unpredictable", True),
        first("cortex-m4", IMAGE, "it eq\nmoveq r3, r3", ": it eq"),
        first("cortex-m4", IMAGE, "adr r3, 1f\nnop\n.balign 4\n1:", "adr"),
        first("cortex-m4", OBJECT, "movw r3, #:lower16:ec_fe_add", "relocation of type 47"),
        first("cortex-m0plus", IMAGE, ".inst.w 0xea4f0c0c", "cortex-m0plus lacks"),
        section("cortex-m0plus", OBJECT, "rodata", r'.data,"aw"', "not in read-only memory"),
        section("cortex-m0plus", IMAGE, "rodata", r'.data,"aw"', "not in read-only memory"),
        first("xscale", LIBRARY, "bl ec_fe_add", "through the PLT"),
        first("x86-64", IMAGE, ".byte 0x66, 0xe9, 0, 0, 0, 0", "unusual encoding"),
        first("x86-64", IMAGE, "jmp *%rax", "an indirect jump"),
        first("x86-64", (*LIBRARY, "-Wl,-z,notext"), "movabsq $ec_fe_add, %rax", "relocation"),
        section("aarch64", PIE, r"rodata(?=\.ec_fe_sqr)", r'.data,"aw"', "not in read-only memory"),
        first("rv32imc", OBJECT, "lui t0, %hi(ec_fe_add)", "relocation of type 26"),
        first("rv32imc", IMAGE, "auipc t0, 0", "auipc"),
    ],
)
def test_what_is_wrong_or_not_understood_is_named(
    target, options, function, old, new, message, tmp_path
):
    output = with_one_table(target)
    code, said = proof(tmp_path, output, options, "fe_sqr", changed(output, function, old, new))
    assert code in (3, 4)
    assert message in said
    assert "ec.elf: ec_fe_sqr" in said


@pytest.mark.parametrize("target", ["atmega128", pytest.param("cortex-m0plus", marks=full)])
def test_a_flipped_bit_in_a_table_is_caught_and_named(target, tmp_path):
    output = with_one_table(target)
    path = objects.build(tmp_path, output, IMAGE)
    [(table, address)] = objects.lift(output, path).listing.table_addresses.items()
    objects.flip(path, address + 77, 3)
    lifted = objects.lift(output, path)
    code, message = objects.verdict(output, lifted, "fe_sqr")
    assert code == 3
    assert "ec_fe_sqr is wrong" in message
    written = Job(output.kernel, "ec", tuple(output.files.items())).program().assembly.listing
    (hint,) = lifted.changed_tables(written)
    assert hint.startswith(f"byte 77 of the table {table}")
