"""Hand edits of the subgroup check, of compression and of embedding."""

import pytest

from curvesmith.model import BinaryField, Curve, ExtensionField
from curvesmith.verify.gate import prove_function
from curvesmith.verify.reference import Group
from curvesmith.verify.report import Status
from tests.support import lifting
from tests.support.kernels import sources
from tests.verify.edits import edited, outcome, witness

full = pytest.mark.full
CURVES = {
    "cofactor 2": "tests/fuzz/odd.curve",
    "cofactor 4": Curve(
        "e", BinaryField("f", 0x20009), 0x47B6, 0x42DB, 0x136D8, 0x10146, 0x801D, 4
    ),
    "even degree": "tests/fuzz/even.curve",
    "oef": "tests/fuzz/oef.curve",
    "oef with a cofactor": Curve(
        "e", ExtensionField("f", 241, 3, 7), 13266698, 13296844, 9444293, 9883320, 6998171, 2
    ),
}
INNER = ("point_lift", "embed_base", "embed_candidate", "embed_search")
EXPORTED = ("point_compress", "point_decompress", "point_embed", "point_extract")
OF_BINARY = ("in_subgroup", "fe_solve")
OF_OEF = ("fe_sqrt", "fe_is_square", "fe_sign", "digits_double", "digits_halve")


def output_for(curve):
    spec = CURVES.get(curve, curve)
    return sources(spec, "cortex-m4", "api=point,elgamal", "language=c", proved=False)


def after(curve, function, old, new, proved=None):
    output = output_for(curve)
    return outcome(output, edited(output, "ec.c", function, old, new), proved or function)


def status(output, function):
    return prove_function(output.kernel, "ec", tuple(output.files.items()), f"ec_{function}").status


@pytest.mark.parametrize(
    "curve", ["cofactor 2", *(pytest.param(name, marks=full) for name in list(CURVES)[1:4])]
)
def test_every_function_is_proved(curve):
    names = (*INNER, *EXPORTED, *(OF_OEF if curve == "oef" else OF_BINARY))
    assert {status(output_for(curve), name) for name in names} == {Status.PROVED}


@full
def test_a_square_root_with_31_corrections_is_proved():
    assert status(output_for("oef186"), "fe_sqrt") is Status.PROVED


@full
def test_with_a_cofactor_the_search_in_an_oef_is_said_to_be_tested():
    output = output_for("oef with a cofactor")
    assert status(output, "embed_search") is Status.TESTED
    assert status(output, "in_subgroup") is Status.PROVED


WRONG = [
    ("cofactor 2", "in_subgroup", r"return trace;", "return 1;", None),
    ("cofactor 2", "fe_solve", r"i < 14", "i < 13", None),
    ("cofactor 2", "point_lift", r"\^ bit\)", "^ bit ^ 1u)", None),
]
MORE_WRONG = [
    ("cofactor 2", "point_lift", r"ec_fe_sqr\(y, y\);", "", None),
    ("cofactor 2", "embed_candidate", r"0xfeu", "0xfcu", None),
    ("cofactor 2", "embed_search", r"turn < 6", "turn < 1", None),
    ("cofactor 2", "embed_search", r"7 - i", "(7 - i) & 6", None),
    ("cofactor 2", "point_compress", r"ec_fe_inv\(&x, &x\);", "", None),
    ("cofactor 2", "point_decompress", r"\(compressed\[0\] >> 1\) != 1", "compressed[0] > 3", None),
    ("cofactor 2", "point_decompress", r"status != 0", "status == 1", None),
    ("cofactor 2", "embed_message", r"i < 3", "i < 2", "point_extract"),
    ("cofactor 2", "point_embed_work", r"&x, 0\)", "&x, 1)", "point_embed"),
    ("cofactor 4", "in_subgroup", r"not_double \| half_not_double", "not_double", None),
    ("cofactor 4", "in_subgroup", r"&slope, 2\)", "&slope, 1)", None),
    ("cofactor 4", "embed_search", r"i >> j", "i >> (2 - j)", None),
    ("even degree", "in_subgroup", r" & \(has_order_2 \^ 1u\)", " | has_order_2", None),
    ("even degree", "in_subgroup", r"is_zero\(&z1\)", "is_zero(&z2)", None),
    ("even degree", "fe_solve", r"i < 27", "i < 26", None),
    ("oef with a cofactor", "in_subgroup", r"i < 21", "i < 20", None),
    ("oef with a cofactor", "in_subgroup", r"ec_fe_add", "ec_fe_sub", None),
    ("oef", "fe_sqrt", r"i < 5", "i < 4", None),
    ("oef", "fe_is_square", r"ec_base_legendre\(&t, &t\);", "", None),
    ("oef", "point_lift", r"sign \^ bit", "bit", None),
    ("oef", "digits_double", r"borrow \^ 1u", "borrow", None),
    ("oef", "digits_pop", r"rest << j", "rest << (j & 6)", "point_extract"),
    ("oef", "embed_search", r"works \^ 1u", "works", None),
]


@pytest.mark.parametrize("edit", [*WRONG, *(pytest.param(e, marks=full) for e in MORE_WRONG)])
def test_a_wrong_edit_is_shown_with_an_input(edit):
    code, message = after(*edit)
    assert code == 3, message
    function, values = witness(message)
    assert function == f"ec_{edit[4] or edit[1]}"
    assert any(name.startswith("input") for name in values)


def test_the_witness_of_a_wrong_subgroup_check_is_a_point_outside_it():
    _, values = witness(after(*WRONG[0])[1])
    curve = output_for("cofactor 2").kernel.curve
    assert lifting.above(curve, [values["input x"]]) == [lifting.NOT_IN_SUBGROUP]
    assert Group(curve).residual(values["input x"], values["input y"]) == 0
    assert (values["expected result"], values["actual result"]) == (0, 1)


@full
@pytest.mark.parametrize(
    "edit",
    [
        # No message is known that needs the last eight candidates, or that none carries.
        ("cofactor 2", "embed_search", r"turn < 6", "turn < 5", None),
        ("cofactor 2", "point_embed_work", r"attempt == 48", "attempt == 47", "point_embed"),
        # It is wrong for one x in 2^29.
        (
            "cofactor 2",
            "in_subgroup",
            r"return trace;",
            "return trace | (x->w[0] == 0x1234);",
            None,
        ),
    ],
)
def test_a_fault_that_no_example_shows_does_not_pass(edit):
    assert after(*edit)[0] in (3, 4)


@full
@pytest.mark.parametrize(
    "edit",
    [
        ("cofactor 2", "in_subgroup", r"return trace;", "return (uint8_t)(trace != 0);", None),
        (
            "cofactor 2",
            "fe_solve",
            r"\n}",
            "\n    ec_fe_sqr(r, r);\n    ec_fe_add(r, r, c);\n}",
            None,
        ),
        ("cofactor 2", "point_lift", r"\^= .*;", "= (y->w[0] & 0xfffffffeu) | bit;", None),
        ("cofactor 2", "embed_candidate", r"\|=", "^=", None),
        ("cofactor 2", "embed_search", r"&shared, &shared, &x", "&shared, &x, &shared", None),
        ("cofactor 2", "point_compress", r"&y, &y, &x", "&y, &x, &y", None),
        ("cofactor 4", "in_subgroup", r"&slope, &slope, x", "&slope, x, &slope", None),
        ("oef", "fe_sqrt", r"ec_fe_sqr\(&u, &u\)", "ec_fe_mul(&u, &u, &u)", None),
    ],
)
def test_a_harmless_edit_passes(edit):
    assert after(*edit) == (0, "")
