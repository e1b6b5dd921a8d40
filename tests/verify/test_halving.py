"""The proofs of point halving, and hand edits of it."""

from dataclasses import replace

import pytest

from curvesmith.verify import gate, images
from curvesmith.verify.report import Property
from tests.emitted.test_halving import CURVE, kernel, toy
from tests.emitted.test_point_choices import case
from tests.emitted.test_regular_tau import PLAIN_FIELD
from tests.verify.edits import edited, outcome
from tests.verify.test_images import evidence, linked

FULL = pytest.mark.full
SCALAR = "scalar_multiply"


def small():
    return kernel(toy("odd"), "cortex-m0plus", "3", "2")


def proofs(built):
    job = gate.Job(built.kernel, "ec", tuple(built.files.items()))
    parts = ("slope", "add_bit", "copy", "times_power", "halve", "masked", SCALAR)
    return {n: gate.outcome(job, n) for n in job.functions() if any(p in n for p in parts)}


@pytest.mark.parametrize(
    ("curve", "target", "window", "bits"),
    [
        case("even", "cortex-m4", "2", "1", quick=False),
        case("six", "xscale", "3", "1", quick=False),
        case(CURVE, "atmega128", "4", "4", quick=False),
    ],
)
def test_it_is_proved(curve, target, window, bits):
    reports = proofs(kernel(curve if curve == CURVE else toy(curve), target, window, bits))
    assert {report.status.value for report in reports.values()} == {"proved"}
    assert {"ec_point_halve", "ec_point_add_masked"} <= {*reports[f"ec_{SCALAR}"].relies_on}


def test_the_loop_is_proved():
    assert outcome(small(), small().files, SCALAR) == (0, "")


@pytest.mark.parametrize(
    ("proof", "function", "old", "new"),
    [
        (SCALAR, "buckets_total", r"ec_point_double.*", ""),
        pytest.param("point_halve", "point_halve", r"ec_fe_cmov.*", "", marks=FULL),
        pytest.param("point_halve", "point_halve", r"s, is_other", "s, 0", marks=FULL),
        pytest.param("point_halve_xy", "point_halve_xy", r"&t, y\)", "&t, x)", marks=FULL),
        pytest.param(
            "point_add_mixed_masked", "point_add_mixed_masked", r"ec_fe_add_bit.*", "", marks=FULL
        ),
        pytest.param("scalar_times_power_8", "sc_load_power", r"u;", "u ^ 1u;", marks=FULL),
        pytest.param(SCALAR, "bucket_add", r"& 3u", "& 1u", marks=FULL),
        pytest.param(SCALAR, "bucket_add", r"ec_fe_add_bit.*", "", marks=FULL),
        pytest.param(SCALAR, "bucket_put", r"i = 0", "i = 1", marks=FULL),
        pytest.param(SCALAR, SCALAR, r"j < 3", "j < 2", marks=FULL),
        pytest.param(SCALAR, SCALAR, r"memset.*", "", marks=FULL),
        pytest.param(SCALAR, SCALAR, r"ec_fe_cmov.*", "", marks=FULL),
        pytest.param(SCALAR, SCALAR, r"(ec_bucket_start)", r"s = p.x; \1", marks=FULL),
    ],
)
def test_a_wrong_edit_is_shown_with_an_input(proof, function, old, new):
    code, message = outcome(small(), edited(small(), "ec.c", function, old, new), proof)
    assert (code, f"ec_{proof} is wrong" in message) == (3, True), message


@FULL
def test_a_halving_may_not_count_on_which_root_it_is_given():
    both = r"ec_fe_sqr(&t, &p->x); ec_fe_slope_2(&t, &t); ec_fe_add3(&t, &p->x, &p->y, &t);"
    changed = edited(small(), "ec.c", "point_halve", r"ec_fe_add3.*", both)
    assert outcome(small(), changed, "point_halve")[0] == 3


@FULL
def test_a_wrong_row_of_the_table_is_found():
    def flipped(match):
        return f"{match[1]}{int(match[2], 16) ^ 2:#x}"

    changed = edited(small(), "ec_asm.S", "", r"(?s)(slope_2_rows:.*?, )(0x\w+)", flipped)
    assert outcome(small(), changed, "fe_slope_2")[0] == 3


@FULL
def test_the_last_addition_must_be_complete():
    """An edit that no example shows to be wrong, or only by chance."""
    built = kernel(toy("odd"), "cortex-m0plus", "2", "2")
    last = r"ec_point_ladder_step\((.*), (.*)\);", r"ec_point_add_masked(\2, \1);"
    code, message = outcome(built, edited(built, "ec.c", "buckets_total", *last), SCALAR)
    assert code == 3 or "incomplete addition are small" in message, message


@FULL
def test_a_bucket_that_a_digit_addresses_leaks_through_a_cache():
    built = kernel(toy("odd"), "cortex-m0plus", "3", "1")
    cached = replace(built.kernel, target=replace(built.kernel.target, has_cache=True))
    error = gate.prove_function(cached, "ec", tuple(built.files.items()), f"ec_{SCALAR}")
    assert (error.exit_code, "address" in str(error)) == (3, True), error


@FULL
def test_a_linked_image_can_be_checked(tmp_path):
    settings = "scalar=halving(window=3,bits=2)", "api=field,ecdh", *PLAIN_FIELD
    built = linked(tmp_path, "atmega128", *settings, spec=toy("odd"))
    assert "ecdh" in evidence(images.check(*built), Property.TIMING)
