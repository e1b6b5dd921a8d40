"""The x86-64 and AArch64 back ends: their output is proved, assembled, and held to FLINT."""

import random
import re

import pytest

from curvesmith.errors import InputError, MissingToolError
from curvesmith.measure import x86_64
from curvesmith.measure.elf import Elf
from curvesmith.model import BinaryField
from tests.support import checks, fields, tools
from tests.support.hosts import needs_vpclmulqdq
from tests.support.kernels import sources

X86, AARCH64 = TARGETS = ("x86-64", "aarch64")
ASSEMBLERS = {
    X86: (("gcc",), ("clang", "--target=x86_64-linux-gnu")),
    AARCH64: (("clang", "--target=aarch64-linux-gnu"),),
}
SMALL = BinaryField("small", 1 << 71 | 1 << 6 | 1)
WIDE = "extensions=vpclmulqdq"
FULL = pytest.mark.full


def field_of(shape, degrees):
    rng = random.Random(f"{shape} {degrees}")
    return BinaryField(shape, fields.random_irreducible(rng, shape, degrees, 64))


def assert_exact_size(folder, built):
    (folder / "ec_asm.S").write_text(built.files["ec_asm.S"], "utf-8")
    for assembler in ASSEMBLERS[built.kernel.target.base]:
        done = tools.attempt(*assembler, "-c", "ec_asm.S", cwd=folder)
        assert (done.returncode, done.stderr) == (0, b"")
        assert Elf(folder / "ec_asm.o").flash == built.generated.asm_flash


def check(folder, built):
    assert_exact_size(folder, built)
    with built.start() as session:
        checks.check_field(session, samples=4)
        assert session.program.flash <= built.generated.flash
        assert session.program.static_ram + session.deepest_stack <= built.generated.ram


def in_assembly(built):
    """But for `fe_sqr_N`."""
    return set(re.findall(r"\.global ec_(?!fe_sqr_\d)(\w+)", built.files["ec_asm.S"]))


def comment_of(built, function):
    found = re.search(rf"// ec_{function}\(.*\n(//.*\n)*", built.files["ec_asm.S"])
    return " ".join(found[0].replace("//", "").split())


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    ("shape", "degrees"),
    [
        ("dense", range(130, 190)),
        ("sparse", range(260, 320)),
        pytest.param("sparse", range(5, 30), marks=FULL),
        pytest.param("even", range(66, 128), marks=FULL),
        pytest.param("fills_last_word", range(128, 129), marks=FULL),
        pytest.param("fills_last_word", range(192, 193), marks=FULL),
        pytest.param("one_bit_in_last_word", range(129, 200), marks=FULL),
        pytest.param("second_term_near_top", range(200, 256), marks=FULL),
        pytest.param("many_terms", range(330, 380), marks=FULL),
    ],
)
def test_odd_polynomials_agree_with_flint(tmp_path, target, shape, degrees):
    check(tmp_path, sources(field_of(shape, degrees), target, "api=field", proved=False))


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("shape", ["dense", pytest.param("second_term_near_top", marks=FULL)])
def test_a_reduction_by_the_quotient_is_proved(target, shape):
    built = sources(field_of(shape, range(66, 80)), target, "api=field")
    assert "reciprocal of f" in comment_of(built, "fe_mul")


@FULL
@pytest.mark.parametrize("target", TARGETS)
def test_the_largest_dense_field_spills_and_is_right(tmp_path, target):
    mul = "mul=karatsuba(depth=4, base=clmul)"
    built = sources(field_of("dense", range(1024, 1025)), target, "api=field", mul, proved=False)
    assert "spill" in built.files["ec_asm.S"]
    check(tmp_path, built)


@pytest.mark.parametrize("target", TARGETS)
def test_only_the_kernels_on_vectors_are_assembly_and_its_size_is_exact(tmp_path, target):
    built = sources("b163", target, proved=False)
    exported, internal = {"fe_mul", "fe_sqr", "fe_add"}, {"fe_cswap", "fe_cmov", "fe_add3"}
    internal |= {f"fe_fused_{n}" for n in ("ladder_step", "point_double", "point_add_distinct")}
    assert in_assembly(built) == exported | internal
    assert set(re.findall(r"\.hidden ec_(?!fe_sqr_\d)(\w+)", built.files["ec_asm.S"])) == internal
    assert_exact_size(tmp_path, built)


@needs_vpclmulqdq
@pytest.mark.parametrize(
    ("shape", "degrees"),
    [("sparse", range(260, 320)), pytest.param("dense", range(130, 190), marks=FULL)],
)
def test_avx_agrees_with_flint(tmp_path, shape, degrees):
    check(tmp_path, sources(field_of(shape, degrees), X86, "api=field", WIDE, proved=False))


@FULL
@pytest.mark.parametrize("spec", ["k163", "b571"])
@pytest.mark.parametrize("settings", [(), (WIDE,)])
def test_the_size_of_formulas_scans_and_loops_is_exact(tmp_path, spec, settings):
    assert_exact_size(tmp_path, sources(spec, X86, "api=ecdh", *settings, proved=False))


def test_two_lanes_pair_every_product_of_a_ladder_step():
    built = sources("b163", X86, "api=ecdh", WIDE, proved=False)
    assert "side by side: 5." in comment_of(built, "fe_fused_ladder_step")
    for function in built.files["ec_asm.S"].split(".type")[1:]:
        assert ("%ymm" in function) == ("vzeroupper" in function)


def test_formulas_stay_calls_if_that_is_asked_for():
    built = sources("b163", X86, "api=ecdh", "reduce=fixed(fused=0)", proved=False)
    assert "fe_fused" not in built.files["ec_asm.S"]


@needs_vpclmulqdq
def test_a_cpu_without_the_extension_is_told_so(tmp_path, monkeypatch):
    (tmp_path / "cpuinfo").write_text("flags : pclmulqdq sse4_1 avx2")
    monkeypatch.setattr(x86_64, "_CPU_INFO", tmp_path / "cpuinfo")
    with pytest.raises(MissingToolError, match="this CPU lacks VPCLMULQDQ"):
        sources(SMALL, X86, WIDE, proved=False).start().__enter__()


@pytest.mark.parametrize(
    ("spec", "mul", "products"),
    [
        ("k163", "clmul", 9),
        ("k163", "karatsuba(depth=2, base=clmul)", 6),
        ("k233", "karatsuba(depth=1, base=clmul)", 12),
        ("k233", "karatsuba(depth=2, base=clmul)", 9),
        ("k283", "karatsuba(depth=3, base=clmul)", 14),
    ],
)
def test_karatsuba_computes_no_product_twice(spec, mul, products):
    built = sources(spec, X86, "api=field", f"mul={mul}", proved=False)
    counts = re.search(r"(\d+) carry-less products.* with (\w+) more", comment_of(built, "fe_mul"))
    code = built.files["ec_asm.S"].split("ec_fe_mul:")[1].split("ret")[0]
    assert int(counts[1]) == products
    assert code.count("pclmulqdq") == products + int(counts[2].replace("no", "0"))


@pytest.mark.parametrize(("spec", "more"), [("k233", "no"), ("k163", "4")])
def test_a_trinomial_folds_by_shifts_and_a_short_pentanomial_by_products(spec, more):
    built = sources(spec, X86, "api=field", proved=False)
    assert f"folded down, with {more} more" in comment_of(built, "fe_sqr")


@pytest.mark.parametrize(
    ("setting", "on_vectors"),
    [
        ("mul=holes", {"fe_sqr"}),
        pytest.param("mul=karatsuba(base=comb_lr)", {"fe_sqr"}, marks=FULL),
        pytest.param("mul=karatsuba", {"fe_mul", "fe_sqr"}, marks=FULL),
        pytest.param("sqr=spread", {"fe_mul"}, marks=FULL),
        pytest.param("reduce=word", set(), marks=FULL),
    ],
)
def test_any_other_choice_is_printed_as_c(tmp_path, setting, on_vectors):
    built = sources(field_of("dense", range(130, 190)), X86, "api=field", setting, proved=False)
    assert in_assembly(built) == {"fe_add", *on_vectors}
    check(tmp_path, built)


@pytest.mark.parametrize("target", TARGETS)
def test_an_extension_field_is_all_c(target):
    built = sources("oef160", target, "api=field", proved=False)
    assert (in_assembly(built), built.generated.asm_flash) == (set(), 0)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (("mul=clmul", "reduce=word"), "`mul = clmul` conflicts with `reduce = word`"),
        (("sqr=clmul", "reduce=bit"), "`sqr = clmul` conflicts with `reduce = bit`"),
        (("mul=clmul", "language=c"), "`mul = clmul` conflicts with `language = c`"),
        (("mul=karatsuba(depth=2, base=clmul)",), "does not apply to a field of degree 71"),
        (("reduce=fixed(fused=1)",), "does not apply to this kernel"),
        (("mul=comb",), "conflicts with `timing = constant`"),
    ],
)
def test_conflicts_name_both_keys(settings, message):
    with pytest.raises(InputError, match=re.escape(message)):
        sources(SMALL, AARCH64, *settings, proved=False)
