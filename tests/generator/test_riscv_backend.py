"""The RISC-V back end: its output is proved, assembled by two assemblers, linked and counted."""

import random
import re
from itertools import product

import pytest

from curvesmith.dsl import load_kernel
from curvesmith.errors import InputError
from curvesmith.generator.backends.load_store.steps import CONSTANT, Action, Step, Turns
from curvesmith.generator.backends.riscv import layout, printer
from curvesmith.generator.backends.riscv.arithmetic import Arithmetic
from curvesmith.isa import riscv
from curvesmith.isa.riscv import Instruction
from curvesmith.measure import bench
from curvesmith.measure.elf import Elf
from curvesmith.model import BinaryField
from tests.support import tools
from tests.support.kernels import sources

RV32 = "rv32imc"
CLANG = ("clang", "--target=riscv32-unknown-elf")
GNU_AS = "riscv64-unknown-elf-as"
SMALL = BinaryField("small", 1 << 41 | 1 << 3 | 1)
# With so many terms, `reduce = bit` is a loop of many kilobytes, full of constants.
DENSE = BinaryField(
    "dense", 0xCF3CE37207C9309194B0CD98AF413D9D81E2021BB92136B9CDF12419D80476A68E3465E28B74E9F9
)
VARIABLE = "timing=variable"


def cpu(extensions):
    return f"-march={riscv.march(extensions)}", "-mabi=ilp32"


def write(folder, built):
    for name, text in built.files.items():
        (folder / name).write_text(text, "utf-8")


def sizes(folder, name, extensions):
    """By clang, and by GNU as. Both are asked to leave room for the linker's relaxation."""
    flags = *cpu(extensions), "-mrelax"
    done = tools.attempt(*CLANG, *flags, "-mrelax-all", "-c", name, "-o", "clang.o", cwd=folder)
    assert (done.returncode, done.stderr) == (0, b"")
    text = tools.run(*CLANG, *flags, "-E", name, cwd=folder)
    done = tools.attempt(GNU_AS, *flags, "-o", "gnu.o", stdin=text, cwd=folder)
    assert (done.returncode, done.stderr) == (0, b"")
    return [Elf(folder / name).flash for name in ("clang.o", "gnu.o")]


def assert_exact_size(folder, built):
    write(folder, built)
    extensions = built.kernel.target.extensions
    assert sizes(folder, "ec_asm.S", extensions) == [built.generated.asm_flash] * 2
    for name in ("clang.o", "gnu.o"):
        relocations = tools.run("readelf", "-r", name, cwd=folder)
        assert not re.search(b"R_RISCV_(RELAX|ALIGN)", relocations)


def measure(built):
    """It checks every answer too."""
    return bench(built.kernel, built.prefix, built.files)


def full(*values):
    return [pytest.param(value, marks=pytest.mark.full) for value in values]


@pytest.mark.parametrize(
    "settings",
    [
        ("mul=comb(window=4)", "sqr=table(bits=8)"),
        ("mul=clmul", "sqr=clmul", "extensions=zbc"),
        *full(
            ("mul=shift_add(fused=0)", "reduce=word", "sqr=spread"),
            ("mul=shift_add(fused=1)", "reduce=bit", "sqr=table(bits=4)"),
            ("mul=holes", "sqr=spread", "extensions=zbb"),
            ("mul=comb_rl", VARIABLE, "inv=eea"),
            ("mul=comb_lr", VARIABLE, "inv=eea_opt", "extensions=zbb"),
            ("mul=karatsuba(base=comb(window=3))", VARIABLE, "inv=aia"),
            ("mul=karatsuba(base=clmul)", VARIABLE, "inv=maia", "extensions=zbb,zbc"),
        ),
    ],
    ids=" ".join,
)
def test_output_is_proved_and_has_the_stated_size(tmp_path, settings):
    built = sources(SMALL, RV32, *settings)
    assert_exact_size(tmp_path, built)
    assert measure(built).flash <= built.generated.flash


def test_each_instruction_has_the_stated_size(tmp_path):
    """On both sides of every limit of the compressed encodings."""
    registers, sp = (1, 7, 8, 15, 16), riscv.SP
    pairs = list(product(registers, repeat=2))
    numbers = {
        ("addi", "andi", "xori"): (-33, -32, 31, 32),
        ("slli", "srli", "srai"): (1, 31),
        ("lw", "sw", "lhu"): (-4, 0, 124, 128),
    }
    cases = [
        Instruction(name, pair, (n,))
        for names, values in numbers.items()
        for name, pair, n in product(names, pairs, values)
    ]
    for name in ("add", "sub", "and", "or", "xor", "sll", "sltu", "mul"):
        cases += [Instruction(name, triple) for triple in product(registers, repeat=3)]
    cases += [Instruction(name, pair) for name in ("mv", "neg") for pair in pairs]
    cases += [Instruction("addi", (sp, sp), (n,)) for n in (-528, -512, -16, 16, 496, 512)]
    cases += [Instruction("sw", (0, base), (4,)) for base in (sp, 8)]
    for r in registers:
        cases += [Instruction("add", (r, sp, other)) for other in registers]
        cases += [Instruction("addi", (r, sp), (n,)) for n in (-4, 4, 1020, 1024)]
        cases += [Instruction(name, (r, sp), (n,)) for name in ("lw", "sw") for n in (0, 252, 256)]
        cases += [Instruction("li", (r,), (n,)) for n in (-33, -32, 0, 31, 32)]
        cases += [Instruction("lui", (r,), (n,)) for n in (1, 31, 32, 0xFFFDF, 0xFFFE0, 0xFFFFF)]
    for size in (2, 4):  # apart, so that no two mistakes cancel
        lines = [layout.Line(form) for form, n in map(riscv.encoded, cases) if n == size]
        (tmp_path / "all.S").write_text("\n".join([*printer.print_code(lines), ""]))
        assert sizes(tmp_path, "all.S", ()) == [size * len(lines)] * 2


@pytest.mark.parametrize("halfwords", [1, 2039, 2040])
def test_a_loop_has_the_stated_size_on_both_sides_of_a_branchs_reach(tmp_path, halfwords):
    opening = Step("", (10,), (10,), action=Action.LOOP, turns=Turns(2))
    body = [Step("mv", (11,), (12,))] * halfwords
    lines = layout.lay_out([opening, *body, Step(action=Action.REPEAT)])
    (tmp_path / "loop.S").write_text("\n".join([".option norelax", *printer.print_code(lines), ""]))
    assert sizes(tmp_path, "loop.S", ()) == [sum(line.size for line in lines)] * 2
    assert (lines[-1].instruction is None) == (halfwords > 2039)  # a far loop ends in a label


def test_constants_are_made_from_their_two_parts():
    rng = random.Random(0)
    edges = [(base + n) % 2**32 for base in (0, 2048, 4096, 2**31, -2048) for n in (-1, 0, 1)]
    for value in (*edges, 2**31 - 2048, *(rng.getrandbits(32) for _ in range(200))):
        made = 0
        for line in layout.lay_out([Step(CONSTANT, (10,), immediates=(value,))]):
            [number], is_upper = line.instruction.immediates, line.instruction.mnemonic == "lui"
            assert number in (range(1, 2**20) if is_upper else riscv.IMMEDIATES)
            made += number << 12 * is_upper
        assert made % 2**32 == value


@pytest.mark.parametrize("has_zbb", [False, True])
def test_zbb_takes_in_complements_and_rotations(has_zbb):
    code = Arithmetic(has_zbb=has_zbb, may_multiply=True)
    a, b = code.fresh(), code.fresh()

    def last(_):
        step = code.steps[-1]
        return step.mnemonic, *step.sources, *step.immediates

    inverse = code.bitwise("xor", a, code.constant(-1))
    left, right = code.shift("slli", a, 5), code.shift("srli", a, 27)
    made = last(code.bitwise("and", inverse, b)), last(code.bitwise("or", left, right))
    plain = ("and", b, inverse), ("or", left, right)
    assert made == ((("andn", b, a), ("rori", a, 27)) if has_zbb else plain)
    assert last(code.bitwise("or", code.shift("slli", b, 5), right))[0] == "or"


def test_zbc_cuts_the_instructions_of_a_product_fourfold():
    def instructions(*settings):
        built = sources("k233", RV32, "api=field", *settings, proved=False)
        return measure(built).cycles["fe_mul"].max

    plain = instructions("mul=comb(window=4)", "sqr=spread")
    assert 4 * instructions("extensions=zbc", "mul=clmul", "sqr=clmul") <= plain <= 2000


@pytest.mark.full
def test_a_frame_beyond_the_reach_of_sp(tmp_path):
    built = sources("k163", RV32, "api=field", "mul=comb(window=8)", proved=False)
    assert_exact_size(tmp_path, built)
    assert 4096 < measure(built).ram <= built.generated.ram


@pytest.mark.full
def test_a_loop_beyond_the_reach_of_a_branch(tmp_path):
    built = sources(DENSE, RV32, "mul=comb_rl", "reduce=bit", "sqr=spread", proved=False)
    assert re.search(r"^ +j +\d+b", built.files["ec_asm.S"], re.MULTILINE)
    assert_exact_size(tmp_path, built)
    assert measure(built).cycles["fe_mul"].min > 0


def test_a_build_without_the_extension_says_which_flag_it_needs(tmp_path):
    built = sources(SMALL, RV32, "mul=clmul", "sqr=clmul", "extensions=zbc")
    write(tmp_path, built)
    assert "Extensions: zbc." in built.files["ec.h"]
    done = tools.attempt(*CLANG, *cpu(()), "-c", "ec_asm.S", cwd=tmp_path)
    assert b"Build it with -march=rv32imc_zbc" in done.stderr


def test_a_multiplier_that_may_finish_early_is_not_used(tmp_path):
    spec = tmp_path / "slow.curve"
    spec.write_text(
        "use k163\ntarget slow : rv32imc { multiplier = variable }\n"
        "kernel k { field = f163; target = slow; mul = comb(window = 4) }\n"
    )
    assembly = sources(str(spec), None, proved=False).files["ec_asm.S"]
    assert "xor" in assembly
    assert not re.search(r"^ +mul", assembly, re.MULTILINE)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (["mul=clmul"], "set `extensions = zbc`"),
        (["sqr=clmul", "extensions=zbb"], "set `extensions = zbc`"),
        (["mul=clmul", "extensions=zbc", "language=c"], "set `language = asm`"),
        (["extensions=mulgf"], "has no extension"),
    ],
)
def test_conflicts_have_a_way_out(settings, message):
    with pytest.raises(InputError, match=message):
        sources(SMALL, RV32, *settings)


def test_a_declared_opcode_is_refused(tmp_path):
    spec = tmp_path / "custom.curve"
    spec.write_text("use k163\ntarget custom : rv32imc {\n  opcode op { cycles = 1 }\n}\n")
    with pytest.raises(InputError, match="`rv32imc` takes no declared opcodes"):
        load_kernel(str(spec))
