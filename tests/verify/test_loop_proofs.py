"""The multiplications are proved from their text, and a wrong edit of a loop is shown an input."""

from functools import cache

import pytest

from curvesmith.verify import gate
from curvesmith.verify.reference import Group
from curvesmith.verify.report import FunctionReport, Status
from tests.support import oef, openssl
from tests.support.kernels import FULL_API, sources
from tests.verify.edits import CURVE, edited, outcome, witness

full = pytest.mark.full
SCALAR, BASE, JOINT = "scalar_multiply", "base_multiply", "joint_multiply"
LADDER = (CURVE, "coordinates=lopez_dahab", "scalar=ladder")
WINDOW = ("oef", "coordinates=jacobian", "scalar=signed_window(window=3)")
TINY = ("tiny", *WINDOW[1:])
OEFS = {"oef": (251, 5, 2), "tiny": (13, 3, 1)}  # the prime, the degree and the cofactor


@cache
def build(name, *settings):
    if name in OEFS:
        prime, degree, cofactor = OEFS[name]
        curve = oef.curve(oef.field(prime, degree), cofactor)
    else:
        curve = openssl.curve(name)
    return sources(curve, "cortex-m4", FULL_API, "language=c", *settings, proved=False)


def name_of(value):
    return value if isinstance(value, str) and value.isidentifier() else ""


@pytest.mark.parametrize(
    ("kernel", "functions"),
    [
        (LADDER, [SCALAR]),
        (TINY, [SCALAR, "scalar_make_odd"]),
        pytest.param(WINDOW, [SCALAR], marks=full),
        pytest.param(LADDER, [BASE, JOINT], marks=full),
        pytest.param(TINY, [BASE, JOINT], marks=full),
        pytest.param((CURVE, "coordinates=affine"), [SCALAR], marks=full),
        pytest.param((CURVE, "coordinates=lambda"), [SCALAR, BASE], marks=full),
        pytest.param(("tiny", "coordinates=chudnovsky"), [SCALAR, JOINT], marks=full),
        pytest.param(("tiny", "coordinates=mixed", "scalar=ladder"), [SCALAR], marks=full),
    ],
)
def test_it_is_proved_on_assumptions_that_can_hold(kernel, functions):
    output = build(*kernel)
    job = gate.Job(output.kernel, "ec", tuple(output.files.items()), is_audited=True)
    for function in functions:
        report = gate.outcome(job, f"ec_{function}")
        assert isinstance(report, FunctionReport), str(report)
        assert report.status is Status.PROVED


def slow(*values):
    return pytest.param(*values, marks=full)


@pytest.mark.parametrize(
    ("kernel", "proved", "function", "old", "new"),
    [
        (LADDER, SCALAR, "ladder", r"swap \^= bit", "swap = bit"),
        slow(LADDER, SCALAR, SCALAR, r".*&z1, &z2, is_last.*", ""),
        slow(LADDER, SCALAR, "ladder", r".*cswap\(z1.*", ""),
        slow(LADDER, SCALAR, "ladder", r"i = 0", "i = 1"),
        slow(LADDER, SCALAR, "ladder", r"load_one\(x1\)", "load_zero(x1)"),
        slow(LADDER, SCALAR, SCALAR, r"0x04", "0x06"),
        slow(LADDER, SCALAR, SCALAR, r"(    ec_ladder\()", r"out[0] = 4;\n\1"),
        slow(LADDER, BASE, "comb_select", r".*is_negative\);\n}", "}"),
        slow(LADDER, BASE, "", r"(comb_table\[\d+\] = {(\s+0x\w+,){40}\s+0x\w+)", r"\1 ^ 1u"),
        slow(LADDER, JOINT, JOINT, r"return is_infinite", "return 0"),
        slow(LADDER, JOINT, "joint_add_base", r"&gy, 0\)", "&gy, 1)"),
        slow(WINDOW, SCALAR, "point_multiply", r".*is_even\);\n}", "}"),
        slow(WINDOW, SCALAR, "point_shift", r".*point_double.*", ""),
        slow(WINDOW, SCALAR, "table_extend", r".*fe_inv.*", ""),
        slow(WINDOW, SCALAR, "table_extend", r"count - 1 - i", "i"),
        slow(WINDOW, "scalar_make_odd", "scalar_make_odd", r" - borrow", ""),
        slow(TINY, JOINT, JOINT, r"\? -digit : digit", "? digit : -digit"),
    ],
    ids=name_of,
)
def test_a_wrong_edit_exits_3(kernel, proved, function, old, new):
    output = build(*kernel)
    code, message = outcome(output, edited(output, "ec.c", function, old, new), proved)
    assert (code, "expected" in message) == (3, True), message


def is_scalar(name, value, size):
    tests = (f"({name}[{i}] == {byte})" for i, byte in enumerate(value.to_bytes(size)))
    return f"({' & '.join(tests)})"


@pytest.mark.parametrize(
    ("kernel", "function", "old", "new"),
    [
        (LADDER, "ladder", r"swap \^= bit", "swap ^= (uint8_t)(bit ^ ((i == 50) & {k}))"),
        slow(LADDER, SCALAR, r"(    out\[0\] = )", r"if ({k}) {{ z1 = x1; }}\n\1"),
        slow(WINDOW, "point_multiply", r"is_even\);\n}", "(uint8_t)(is_even ^ {k}));\n}}"),
    ],
    ids=name_of,
)
def test_a_fault_for_one_scalar_is_shown_that_scalar(kernel, function, old, new):
    output = build(*kernel)
    curve = output.kernel.curve
    scalar = curve.order // 3
    trigger = is_scalar("k", scalar, curve.scalar_bytes)
    files = edited(output, "ec.c", function, old, new.format(k=trigger))
    code, message = outcome(output, files, SCALAR)
    assert code == 3, message
    shown = witness(message)[1]
    assert shown["input k"] == scalar
    if kernel is LADDER:
        group = Group(curve)
        product = group.multiply(scalar, (shown["input x"], shown["input y"]))
        assert shown["expected out"] == int.from_bytes(group.encode(product))


@full
def test_a_stand_in_hides_no_read_of_k_after_a_write_to_out():
    """If k starts at out + 1, `scalar_make_odd` overwrites a byte of it before reading that."""
    output = build(*TINY)
    text = output.files["ec.c"]
    for old, new in (
        ("point_multiply(ec_point *r,", "point_multiply(uint8_t *spare, ec_point *r,"),
        ("point_multiply(&product,", "point_multiply(out, &product,"),
        ("make_odd(odd, k);\n    ec_table", "make_odd(spare, k); memcpy(odd, spare, 2); ec_table"),
    ):
        assert text.count(old) == 1
        text = text.replace(old, new)
    code, message = outcome(output, {**output.files, "ec.c": text}, SCALAR)
    assert (code, "reads k after a write to out" in message) == (4, True), message


def test_a_helper_that_takes_a_digit_hides_no_overlap():
    output = build(*TINY)
    call = "ec_leave(&product.y, &product.x, &product, 0); point.x = product.y; point.y = product.x"
    files = edited(output, "ec.c", SCALAR, r"ec_point_to_xy\(.*\)", call)
    helper = (
        "static void ec_leave(ec_fe *x, ec_fe *y, const ec_point *p, int digit)\n"
        "{ (void)digit; ec_point_to_xy(x, y, p); }\n"
    )
    start = "static void ec_scalar_multiply("
    files["ec.c"] = files["ec.c"].replace(start, helper + start)
    code, message = outcome(output, files, SCALAR)
    assert (code, "expected" in message) == (3, True), message


@full
def test_the_last_addition_must_be_complete():
    """With n = 2207, the last digit of n - 14 is -7, and n - 7 times p is added to -7p."""
    output = build(*TINY)
    files = edited(output, "ec.c", "point_multiply", "point_add_complete", "point_add_distinct")
    code, message = outcome(output, files, SCALAR)
    assert code == 3, message
    assert witness(message)[1]["input k"] in (14, 2207 - 14)


@pytest.mark.parametrize(
    ("kernel", "proved", "function", "old", "new"),
    [
        (LADDER, SCALAR, "ladder", r"swap \^= bit", "swap = (uint8_t)((swap + bit) & 1)"),
        slow(LADDER, SCALAR, "ladder", r"cswap\(x1, x2", "cswap(x2, x1"),
        slow(LADDER, SCALAR, SCALAR, r"fe_add\(&z2, x, y", "fe_add(&z2, y, x"),
        slow(LADDER, JOINT, JOINT, r"bits == 0", "bits < 1"),
        slow(WINDOW, SCALAR, "point_multiply", "point_add_distinct", "point_add_complete"),
        slow(WINDOW, SCALAR, "table_select", r"\(0u - is_negative\)", "(255u * is_negative)"),
    ],
    ids=name_of,
)
def test_a_harmless_edit_passes(kernel, proved, function, old, new):
    output = build(*kernel)
    assert outcome(output, edited(output, "ec.c", function, old, new), proved) == (0, "")
