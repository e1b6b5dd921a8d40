"""The proofs of the regular tau-adic method, and hand edits of it."""

import pytest

from curvesmith.verify import gate
from tests.emitted.test_point_choices import case, tiny_koblitz
from tests.emitted.test_regular_tau import PLAIN_FIELD, TOYS, kernel
from tests.support.kernels import sources
from tests.verify.edits import edited, outcome, witness

PROOFS = "tau_recode", "points_to_affine", "scalar_multiply"
FULL = pytest.mark.full


def small():
    return kernel("k83", "cortex-m4", 4)


def report(built, function):
    job = gate.Job(built.kernel, "ec", tuple(built.files.items()), is_audited=True)
    return gate.outcome(job, f"ec_{function}")


@pytest.mark.parametrize(
    ("curve", "target", "window", "system"),
    [
        case("k83", "cortex-m4", "4", "lopez_dahab", quick=True),
        case("k83", "atmega128", "5", "lambda", quick=False),
        case("k83", "x86-64", "5", "xs", quick=False),
        case("k83", "xscale", "3", "projective", quick=False),
        case("toy", "cortex-m0plus", "6", "jacobian", quick=False),
    ],
)
def test_it_is_proved(curve, target, window, system):
    built = kernel(tiny_koblitz(*TOYS[1]) if curve == "toy" else curve, target, window, system)
    reports = {name: report(built, name) for name in PROOFS}
    assert {r.status.value for r in reports.values()} == {"proved"}
    assert {"ec_tau_recode", "ec_points_to_affine"} <= {*reports["scalar_multiply"].relies_on}


@FULL
def test_verification_beside_the_ladder_takes_these_digits_and_is_proved():
    settings = "scalar=ladder", "api=ecdsa", *PLAIN_FIELD
    joint = report(
        sources(tiny_koblitz(*TOYS[2]), "cortex-m4", *settings, proved=False), "joint_multiply"
    )
    assert joint.status.value == "proved"
    assert "ec_tau_recode" in joint.relies_on


@pytest.mark.parametrize(
    ("proof", "function", "old", "new"),
    [
        ("tau_recode", "tau_digit", r"fraction >> 30", "fraction >> 29"),
        pytest.param("tau_recode", "tau_digit", r"\| 1u", "| 0u", marks=FULL),
        pytest.param("tau_recode", "tau_make_odd", r"i < 11", "i <= 11", marks=FULL),
        pytest.param("tau_recode", "tau_make_odd", r"& mask", "& ~mask", marks=FULL),
        pytest.param("tau_recode", "tau_add_product", r"sum >> 32", "sum >> 33", marks=FULL),
        pytest.param("tau_recode", "", r"(tau_step10\[2\] = \{\s*0x)\w", r"\g<1>5", marks=FULL),
        pytest.param("tau_recode", "tau_recode", r"\] \^ 4u", "]", marks=FULL),
        pytest.param("points_to_affine", "points_to_affine", r"z\[2\]", "z[0]", marks=FULL),
        ("scalar_multiply", "tau_horner", r"point_frobenius_3", "point_frobenius"),
        pytest.param(
            "scalar_multiply",
            "tau_table_fill",
            r"distinct\(work, &table\[0\]",
            "distinct(work, p",
            marks=FULL,
        ),
        pytest.param("scalar_multiply", "tau_select", r"& 3u", "& 1u", marks=FULL),
    ],
)
def test_a_wrong_edit_is_shown_with_an_input(proof, function, old, new):
    code, message = outcome(small(), edited(small(), "ec.c", function, old, new), proof)
    assert code == 3, message
    assert witness(message)[0] == f"ec_{proof}"


@pytest.mark.parametrize(
    ("proof", "function", "old", "new"),
    [
        ("point_conjugate", "point_conjugate", "fe_sqr\\((.*), &p->z", r"fe_sqr(\1, &p->x"),
        ("point_add_distinct", "point_add_distinct", r"&q->y, &q->x", "&q->y, &q->y"),
        ("point_sum_distinct", "point_sum_distinct", r"&q->y, &q->x", "&q->y, &p->x"),
        ("affine_frobenius", "affine_frobenius", r"&p->y\)", "&p->x)"),
        ("point_frobenius_4", "point_frobenius_4", r"&p->z, &p->z", "&p->z, &p->y"),
        pytest.param("scalar_multiply", "tau_table_fill", "conjugate", "frobenius", marks=FULL),
        pytest.param("scalar_multiply", "tau_table_fill", r".*negate\(&table.*", "", marks=FULL),
        pytest.param("scalar_multiply", "tau_horner", "j < 4", "j < 3", marks=FULL),
    ],
)
def test_a_wrong_edit_in_xs_coordinates_is_refused(proof, function, old, new):
    built = kernel("k83", "cortex-m4", 5, "xs")
    code, message = outcome(built, edited(built, "ec.c", function, old, new), proof)
    assert code == 3, message


def test_the_addition_of_xs_is_held_to_equal_and_opposite_points():
    """The loop's last addition counts on that."""
    proved = report(kernel("k83", "cortex-m4", 5, "xs"), "point_add_distinct")
    assert proved.status.value == "proved"
    assert "Q = P" in str(proved) and "Q = -P" in str(proved)


@FULL
def test_k163_takes_41_digits_and_no_fewer():
    built = kernel("sect163k1", "cortex-m4", 5, "xs")
    assert "digits[41]" in built.files["ec.c"]
    assert report(built, "tau_recode").status.value == "proved"
    fewer = r"i < 41(.*)digits\[40\](.*)digits\[40\]", r"i < 40\1digits[39]\2digits[39]"
    changed = edited(built, "ec.c", "tau_recode", f"(?s){fewer[0]}", fewer[1])
    code, message = outcome(built, changed, "tau_recode")
    assert code == 3, message


@FULL
def test_the_last_addition_must_be_complete():
    changed = edited(small(), "ec.c", "tau_horner", "add_complete", "add_distinct")
    code, message = outcome(small(), changed, "scalar_multiply")
    assert code == 3, message


@FULL
@pytest.mark.parametrize(
    ("function", "old", "new"),
    [
        ("tau_round", r"\? 0x80000000u", "? 0x70000000u"),
        ("tau_digit", r"const uint8_t top", "r1[1] ^= r1[0] == 0x1234567u; const uint8_t top"),
    ],
)
def test_a_fault_that_few_scalars_meet_does_not_pass(function, old, new):
    code, message = outcome(small(), edited(small(), "ec.c", function, old, new), "tau_recode")
    assert code in (3, 4), message


@pytest.mark.parametrize(
    ("proof", "function", "old", "new"),
    [
        ("tau_recode", "tau_digit", r"\(r0\[0\] & 0xfffffffeu\) \| 1u", "r0[0] | 1u"),
        pytest.param("tau_recode", "tau_digit", r"r1\[i\] \^ 0xffffffffu", "~r1[i]", marks=FULL),
        pytest.param(
            "tau_recode",
            "tau_recode",
            r"( *ec_tau_add_product\(r0.*\n)( *ec_tau_add_product\(r1.*\n)",
            r"\2\1",
            marks=FULL,
        ),
        pytest.param(
            "scalar_multiply",
            "tau_horner",
            r"( *ec_tau_select.*\n)( *ec_point_frobenius_3.*\n)",
            r"\2\1",
            marks=FULL,
        ),
        pytest.param("scalar_multiply", "tau_horner", "add_distinct", "add_complete", marks=FULL),
    ],
)
def test_a_harmless_edit_passes(proof, function, old, new):
    assert outcome(small(), edited(small(), "ec.c", function, old, new), proof) == (0, "")
