"""The formulas on OEF curves are proved, and a fault in any case of one is shown."""

import pytest

from curvesmith.model import Curve
from curvesmith.verify.gate import prove_function
from curvesmith.verify.plan import plan
from curvesmith.verify.program import Program
from curvesmith.verify.proofs.oef_points import formulas
from curvesmith.verify.report import FunctionReport, Status
from tests.support import oef
from tests.support.kernels import sources
from tests.verify.edits import edited

WINDOWS, LADDER = ("scalar=signed_window(window=2)",), ("scalar=ladder",)
BOTTOM_UP, AT_ONCE = (("timing=variable", f"scalar={name}") for name in ("binary_rl", "naf_2qp"))
full = pytest.mark.full


def curve_with(a) -> Curve:
    """Its even cofactor brings in points with y = 0, and the check of the subgroup."""
    return oef.curve(oef.field(13, 3), 2, a) if a != 0 else oef.curve(oef.field(13, 3), 3, 0)


def build(system, settings, curve=None):
    keys = f"coordinates={system}", *settings
    return sources(curve or curve_with(None), "c", *keys, proved=False)


def prove(output, files, function):
    return prove_function(output.kernel, "ec", tuple(files.items()), f"ec_{function}")


@pytest.mark.parametrize(
    ("system", "settings", "a"),
    [
        ("mixed", WINDOWS, None),
        pytest.param("mixed", BOTTOM_UP, 10, marks=full),
        pytest.param("mixed", WINDOWS, 0, marks=full),
        pytest.param("affine", WINDOWS, 10, marks=full),
        pytest.param("affine", LADDER, 0, marks=full),
        pytest.param("affine", AT_ONCE, None, marks=full),
        pytest.param("affine", AT_ONCE, 0, marks=full),
        pytest.param("projective", LADDER, 10, marks=full),
        pytest.param("jacobian", WINDOWS, 10, marks=full),
        pytest.param("jacobian", LADDER, 1, marks=full),
        pytest.param("modified_jacobian", WINDOWS, 5, marks=full),
        pytest.param("chudnovsky", WINDOWS, None, marks=full),
    ],
    ids=str,
)
def test_every_formula_is_proved(system, settings, a):
    output = build(system, settings, curve_with(a))
    program = Program(output.kernel, "ec", output.files)
    names = [
        f.interface.name for f in formulas(program) if f"ec_{f.interface.name}" in plan(program)
    ]
    assert {"curve_residual", "point_double", "point_to_xy"} < set(names)
    for name in names:
        report = prove(output, output.files, name)
        assert isinstance(report, FunctionReport), report
        assert report.status is Status.PROVED


@pytest.mark.parametrize(
    ("system", "settings", "function", "old", "new", "case"),
    [
        ("mixed", WINDOWS, "curve_residual", "ec_fe_sub", "ec_fe_add", "any elements"),
        ("mixed", WINDOWS, "point_double", "ec_fe_sub", "ec_fe_add", "p is finite"),
        ("mixed", WINDOWS, "point_double", r"ec_fe_mul\(&p->azzzz.*", "", "expected p.azzzz"),
        ("mixed", WINDOWS, "point_add_distinct", r"ec_point_refresh.*", "", "expected p.azzzz"),
        ("mixed", WINDOWS, "point_add_complete", "& same_y", "", "Q = -P"),
        ("mixed", WINDOWS, "point_add_complete", "& same_x & same_y", "& 0", "Q = P"),
        ("mixed", WINDOWS, "point_add_complete", r".*z, q_is_infinite.*", "", "Q is at infinity"),
        ("mixed", WINDOWS, "point_from_affine", r"ec_fe_cmov.*", "", "p is at infinity"),
        ("mixed", WINDOWS, "point_to_xy", "ec_fe_times_2", "ec_fe_sqr", "expected x"),
        ("mixed", WINDOWS, "table_gather", "ec_fe_sub", "ec_fe_add", "expected product"),
        ("mixed", WINDOWS, "table_scatter", "ec_fe_sub", "ec_fe_add", "different x"),
        ("mixed", WINDOWS, "affine_double_by", "ec_fe_add", "ec_fe_sub", "expected p.x"),
        (
            "mixed",
            WINDOWS,
            "point_double",
            "^",
            "if (ec_fe_is_zero(&p->y)) { return; }",
            "its y is 0",
        ),
        ("chudnovsky", WINDOWS, "point_double", r"ec_fe_mul\(&p->zzz, &p->zz.*", "", "p.zzz"),
        ("projective", BOTTOM_UP, "point_add", r"ec_point_double.*", "", "Q = P"),
        ("affine", LADDER, "point_ladder_step", r".*&zero, same_x.*", "", "Q = -P"),
        ("affine", AT_ONCE, "point_double_add", r"ec_affine_negate.*", "", "Q = -P"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_planted_fault_exits_3(system, settings, function, old, new, case):
    output = build(system, settings)
    error = prove(output, edited(output, "ec.c", function, old, new), function)
    assert not isinstance(error, FunctionReport)
    assert (error.exit_code, case in str(error)) == (3, True), str(error)
