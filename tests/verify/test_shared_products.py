"""The comb's halves and the sum of products: the kernels, and what their callers may do."""

import re

import pytest

from curvesmith.verify import images
from curvesmith.verify.report import Property
from tests.support import objects, openssl
from tests.verify.edits import edited, files, outcome
from tests.verify.test_images import evidence, linked

full = pytest.mark.full
PROVED = (0, "")
LADDER = "scalar=ladder", "coordinates=lopez_dahab", "sqr=spread", "inv=itoh_tsujii(tables=0)"
COMB = *LADDER, "mul=comb(window=4)"
FIRST_PRODUCT = r"(ec_fe_mul_prepared\(.*;)"


def on_tables(target="cortex-m4"):
    return files(target, *COMB, "max_ram=1000")


def with_sums():
    return files("rv32imc", *LADDER, "extensions=zbc", "mul=clmul")


@pytest.mark.parametrize("function", ["fe_prepare", "fe_mul_prepared", "ladder_step"])
@pytest.mark.parametrize("target", ["cortex-m4", pytest.param("atmega128", marks=full)])
def test_the_halves_and_their_caller_are_proved(target, function):
    output = on_tables(target)
    assert outcome(output, output.files, function) == PROVED


@pytest.mark.parametrize(
    ("function", "old", "new", "refused", "cause"),
    [
        ("fe_prepare", r"\beor(s|\.w)?\b", r"orr\1", "fe_mul_prepared", "r = a * b"),
        ("fe_mul_prepared", r"\beor(s|\.w)?\b", r"orr\1", "fe_mul_prepared", "r = a * b"),
        ("fe_mul_prepared", r"\n", "\n    str r0, [r2]\n", "fe_mul_prepared", "must not change"),
        ("fe_prepare", r"\n", "\n    str r0, [r1]\n", "fe_prepare", "must not change"),
        ("fe_prepare", r"\n", "\n    str r1, [r0, #256]\n", "fe_prepare", "has 256 bytes"),
    ],
)
def test_a_wrong_half_is_refused(function, old, new, refused, cause):
    output = on_tables()
    code, message = outcome(output, edited(output, "ec_asm.S", function, old, new), refused)
    assert code == 3
    assert cause in message


@pytest.mark.parametrize(
    ("old", "new", "code", "cause"),
    [
        (r"ec_fe_prepare\(.*;", "", 3, "is not as fe_prepare left it"),
        (r"(?s)(ec_fe_prepare\(.*?)ec_fe_prepare\([^;]*;", r"\1", 3, "it must hold that"),
        (FIRST_PRODUCT, r"prepared.w[63] = 0; \1", 3, "is not as fe_prepare left it"),
        (FIRST_PRODUCT, r"\1 t1.w[0] ^= prepared.w[0];", 4, "which is for fe_mul_prepared"),
        (
            r"(ec_fe_mul_prepared\(.*)&prepared\);",
            r"ec_fe_prepared moved; moved = prepared; \1&moved);",
            3,
            "is not as fe_prepare left it",
        ),
    ],
)
def test_a_caller_must_leave_the_table_as_it_was_made(old, new, code, cause):
    output = on_tables()
    verdict = outcome(output, edited(output, "ec.c", "ladder_step", old, new), "ladder_step")
    assert verdict[0] == code
    assert cause in verdict[1]


@full
def test_a_multiplication_that_calls_the_halves_is_proved_over_their_contracts():
    output = files("cortex-m4", *COMB, "api=ecdh", "max_flash=6500")
    assert outcome(output, output.files, "fe_mul") == PROVED
    wrong = edited(output, "ec.c", "fe_mul", r"&prepared, b\)", "&prepared, a)")
    assert outcome(output, wrong, "fe_mul")[0] == 3


@full
def test_a_sum_of_products_is_proved_and_a_wrong_one_refused():
    output = with_sums()
    for function in ("fe_mul_add", "ladder_step"):
        assert outcome(output, output.files, function) == PROVED
    wrong = edited(output, "ec_asm.S", "fe_mul_add", r"(lw +\w+, \d+)\(a4\)", r"\1(a3)")
    code, message = outcome(output, wrong, "fe_mul_add")
    assert code == 3
    assert "r = a * b + c * d" in message


@full
def test_an_aligned_table_must_fit_its_object_wherever_that_lies():
    output = files("atmega128", *LADDER, "mul=comb(window=4,aligned=1)")
    for function in ("fe_prepare", "fe_mul_prepared"):
        assert outcome(output, output.files, function) == PROVED
    shorter = re.sub(
        r"w\[(\d+)\](;\n} ec_fe_prepared)",
        lambda found: f"w[{int(found[1]) - 1}]{found[2]}",
        output.files["ec.c"],
    )
    assert outcome(output, {**output.files, "ec.c": shorter}, "fe_prepare")[0] in (3, 4)
    # One byte less is another page for one address in 256.
    earlier = edited(output, "ec_asm.S", "fe_mul_prepared", r"lo8\(-255\)", "lo8(-254)")
    assert outcome(output, earlier, "fe_mul_prepared")[0] in (3, 4)


@full
@pytest.mark.parametrize("target", ["cortex-m4", "atmega128"])
def test_the_halves_are_proved_from_an_object(target, tmp_path):
    output = on_tables(target)
    path = objects.build(tmp_path, output, objects.OBJECT)
    assert objects.verdict(output, objects.lift(output, path), "fe_mul_prepared") == PROVED


@full
@pytest.mark.parametrize(
    ("target", "settings", "kernels"),
    [
        ("cortex-m4", COMB, "fe_mul_prepared, fe_prepare"),
        ("rv32imc", (*LADDER, "extensions=zbb,zbc"), "fe_mul_add"),
    ],
)
def test_in_an_image_the_reference_stands_in_for_them(target, settings, kernels, tmp_path):
    built = linked(tmp_path, target, *settings, "api=field,ecdh", spec=openssl.curve("sect113r1"))
    assert kernels in evidence(images.check(*built), Property.RESULT)["ecdh"]
