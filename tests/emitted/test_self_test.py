"""`self_test` passes on a good build, and fails on one with a damaged function."""

import re
from dataclasses import replace

import pytest

from tests.support.kernels import FULL_API, Sources, sources

ERROR_SELF_TEST = 7
# A function of each family, and a line that damages it if it comes first.
DAMAGE = {
    "fe_sub": "b = r;",
    "sc_add": "b = a;",
    "sha256": "len--;",
    "signature_to_der": "if (sig[0] < 0x80) { return 0; }",
    "scalar_times_cofactor": "k = ec_order;",
    "point_lift": "x = y;",
    "affine_sum": "subtract ^= 1;",
    "point_extract_work": "if (point[0] == 4) { message[0] = 0; return 0; }",
}


def status(built):
    with built.start(flags=("-O0",) * (built.kernel.target.name == "c")) as session:
        return session.call("self_test").status


def damaged(built, file, pattern, replacement):
    text, count = re.subn(pattern, replacement, built.files[file], count=1, flags=re.MULTILINE)
    assert count == 1
    return Sources("ec", replace(built.generated, files={**built.files, file: text}))


@pytest.mark.parametrize(
    ("spec", "target"),
    [
        ("k163", "c"),
        ("f163", "atmega328p"),
        ("f186", "c"),
        pytest.param("oef160", "mac2424", marks=pytest.mark.full),
    ],
)
def test_it_passes(spec, target):
    assert status(sources(spec, target, FULL_API, proved=False)) == 0


@pytest.mark.parametrize(
    "name", [n if n == "sc_add" else pytest.param(n, marks=pytest.mark.full) for n in DAMAGE]
)
def test_it_fails_when_a_function_is_damaged(name):
    built = sources("k163", "c", FULL_API, proved=False)
    opening = rf"^\w[^;(]* ec_{name}\([^;{{]*{{"
    assert status(damaged(built, "ec.c", opening, rf"\g<0> {DAMAGE[name]}")) == ERROR_SELF_TEST


def test_it_fails_when_one_instruction_of_the_multiplier_is_wrong():
    built = sources("f163", "atmega328p", FULL_API, proved=False)
    broken = damaged(built, "ec_asm.S", r"(^ec_fe_mul:(?:.*\n){900,}?\s+)eor", r"\1or")
    assert status(broken) == ERROR_SELF_TEST
