"""The formulas under the comb and ElGamal are proved, and a fault in any case of one is shown."""

from functools import cache

import pytest

from curvesmith.verify.gate import prove_function
from curvesmith.verify.report import FunctionReport, Status
from tests.support import oef, openssl
from tests.support.kernels import FULL_API, sources
from tests.verify.edits import CURVE, edited

full = pytest.mark.full
ADDITIONS = ("point_add_distinct", "point_add_complete", "affine_sum")
PROJECTIVE = (*ADDITIONS, "point_from_affine_masked")
MIXED = ("point_add_mixed_distinct", "point_add_mixed_complete", "affine_sum")


@cache
def build(name, system):
    curve = oef.curve(oef.field(251, 5), 2) if name == "oef" else openssl.curve(name)
    return sources(curve, "c", FULL_API, f"coordinates={system}", proved=False)


def prove(output, files, function):
    return prove_function(output.kernel, "ec", tuple(files.items()), f"ec_{function}")


@pytest.mark.parametrize(
    ("name", "system", "functions"),
    [
        (CURVE, "lopez_dahab", PROJECTIVE),
        ("oef", "chudnovsky", MIXED),
        pytest.param(CURVE, "affine", (*ADDITIONS, "point_double_masked"), marks=full),
        pytest.param(CURVE, "projective", PROJECTIVE, marks=full),
        pytest.param(CURVE, "jacobian", PROJECTIVE, marks=full),
        pytest.param(CURVE, "lambda", PROJECTIVE, marks=full),
        pytest.param("k83", "lopez_dahab", PROJECTIVE, marks=full),
        pytest.param("k83", "lambda", PROJECTIVE, marks=full),
        pytest.param("k83", "affine", (*ADDITIONS, "point_double_masked"), marks=full),
        pytest.param("oef", "modified_jacobian", MIXED, marks=full),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_formula_is_proved(name, system, functions):
    output = build(name, system)
    for function in functions:
        report = prove(output, output.files, function)
        assert isinstance(report, FunctionReport), report
        assert report.status is Status.PROVED


BINARY, AFFINE, ODD = (CURVE, "lopez_dahab"), (CURVE, "affine"), ("oef", "chudnovsky")


@pytest.mark.parametrize(
    ("kernel", "function", "old", "new", "case"),
    [
        (BINARY, "affine_sum", r".*&run, subtract.*", "", "-Q is subtracted"),
        (BINARY, "affine_sum", r".*&top, same_x.*", "", "Q = P"),
        (BINARY, "affine_sum", r"same_y \^ 1u", "same_y", "expected the result"),
        (BINARY, "affine_sum", r"same_x & \(same_y \^ 1u\)", "0", "Q = -P"),
        (BINARY, "affine_sum", r"same_x & \(same_y \^ 1u\)", "2", "neither 0 nor 1"),
        (BINARY, "point_add_distinct", "ec_fe_mul", "ec_fe_add", "different x"),
        (BINARY, "point_add_complete", "& same_y", "", "Q = -P"),
        (BINARY, "point_add_complete", r"ec_point_double.*", "", "Q = P"),
        (BINARY, "point_add_complete", r".*z, p_is_infinite.*", "", "P is at infinity"),
        (BINARY, "point_from_affine_masked", r"ec_fe_cmov.*", "", "p is at infinity"),
        pytest.param(
            AFFINE, "point_double_masked", r"ec_fe_cmov.*", "", "p is at infinity", marks=full
        ),
        (ODD, "affine_sum", r".*&bottom, same_x.*", "", "Q = P"),
        (ODD, "affine_sum", "ec_fe_neg", "ec_fe_sqr", "-Q is subtracted"),
        (ODD, "point_add_mixed_distinct", "ec_fe_sub", "ec_fe_add", "different x"),
        (ODD, "point_add_mixed_complete", "& same_y", "", "Q = -P"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_planted_fault_exits_3(kernel, function, old, new, case):
    output = build(*kernel)
    error = prove(output, edited(output, "ec.c", function, old, new), function)
    assert not isinstance(error, FunctionReport)
    assert (error.exit_code, case in str(error)) == (3, True), str(error)


def test_a_stale_member_must_still_be_a_field_element():
    output, function = build("oef", "mixed"), "point_double_to_add"
    files = edited(output, "ec.c", function, r"\n}", "\np->azzzz.w[0] = 255;\n}")
    error = prove(output, files, function)
    assert not isinstance(error, FunctionReport)
    assert (error.exit_code, "no field element" in str(error)) == (3, True), str(error)
