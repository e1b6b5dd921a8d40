"""`explore` on optimal extension fields, and the figures of Chung, Sim and Lee beside ours."""

import csv
import json

import pytest

from curvesmith.dsl import load_kernel
from curvesmith.explore.combinations import combine
from curvesmith.explore.published import compare

MAC = ("--target", "mac2424")
FIELD = ("--set", "api=field")
PAPERS_FIELD = ("mul=column", "reduce=divide", "inv=bp", "timing=variable")
PAPERS = (*PAPERS_FIELD, "scalar=signed_window(window=4)")
CYCLES = dict.fromkeys(("point_mul", "fe_mul", "fe_sqr", "fe_inv"), 1)


def offered(spec, *vary):
    rows = combine(str(spec), None, None, (), vary)
    return {tuple(value.partition("(")[0] for value in row.varied.values()) for row in rows}


def setting(*settings):
    return [word for text in settings for word in ("--set", text)]


@pytest.mark.parametrize(
    ("key", "values"),
    [
        ("mul", "column row karatsuba"),
        ("reduce", "fold divide"),
        ("inv", "im bp"),
        ("coordinates", "affine projective jacobian modified_jacobian chudnovsky mixed"),
        ("scalar", "binary_lr binary_rl mary naf booth naf_2qp signed_window ladder"),
    ],
)
def test_a_bare_key_takes_the_values_of_an_oef(key, values):
    assert offered("oef160", key) == {(value,) for value in values.split()}


def test_each_field_takes_the_values_of_its_own_family(tmp_path):
    spec = tmp_path / "both.curve"
    spec.write_text("use k163\nuse oef160\nkernel k { curve = k163 }\n")
    binary = {("k163", how) for how in ("bit", "word", "fixed")}
    assert offered(spec, "reduce") == {(how,) for _, how in binary}
    assert offered(spec, "curve", "reduce") == {*binary, ("oef160", "fold"), ("oef160", "divide")}


def test_an_oef_has_no_squarers_to_vary(explore):
    code, _, err = explore("oef160", "--vary", "sqr")
    assert code == 2
    assert "vary `mul`" in err


@pytest.mark.parametrize(
    ("spec", "target", "settings", "figures"),
    [
        ("oef160", "mac2424", ("coordinates=mixed",), {39, 723, 667, 5378, 3886, 2448265}),
        ("oef160", "mac2424", ("coordinates=jacobian",), {39, 723, 667, 5378, 3886}),
        ("oef160", "mac2424", ("coordinates=mixed", "scalar=naf"), {39, 723, 667, 5378, 3886}),
        ("oef160", "mac2424", ("coordinates=affine", "inv=im"), {39, 723, 667, 5431}),
        ("oef160", "mac2424", ("coordinates=mixed", "mul=karatsuba"), {39}),
        ("oef160", "mac2424", ("coordinates=mixed", "reduce=fold"), {90}),
        ("oef134", "mac2424", ("coordinates=mixed",), set()),
        ("oef160", "cortex-m4", ("coordinates=mixed",), set()),
    ],
)
def test_a_published_figure_needs_the_papers_conditions(spec, target, settings, figures):
    kernel = load_kernel(spec, target=target, settings=(*PAPERS, *settings))
    assert {comparison.paper for comparison in compare(kernel, CYCLES)} == figures


def test_division_against_folding(explore):
    code, out, _ = explore("oef160", *MAC, *FIELD, "--vary", "reduce", "--json")
    fold, divide = json.loads(out)["rows"]
    assert (code, fold["method"]) == (0, "model")
    # Five words moved, three products and a step; or a step for each of the quotient's 21 bits.
    assert [(c["figure"], c["ours"], c["paper"]) for c in fold["published"]] == [
        ("reduction", 9, 90)
    ]
    beside = {c["paper"]: c["ours"] for c in divide["published"]}
    assert (beside[39], beside[723]) == (21, divide["cycles"]["fe_mul"]["mean"])


@pytest.mark.full
def test_coordinates_rank_as_in_the_paper(explore):
    vary = "coordinates=mixed,modified_jacobian,affine"
    code, out, _ = explore("oef160", *MAC, *setting(*PAPERS), "--vary", vary, "--csv")
    rows = list(csv.DictReader(out.splitlines()))
    assert code == 0
    assert [row["point_mul_paper"] for row in rows] == ["2448265", "2711543", "3632657"]
    mixed, modified, affine = (int(row["point_mul"]) for row in rows)
    assert mixed < modified < affine


@pytest.mark.full
def test_the_text_sets_bp_and_im_beside_the_paper(explore):
    settings = setting("reduce=divide", "timing=variable")
    code, out, _ = explore("oef160", *MAC, *FIELD, *settings, "--vary", "inv")
    assert code == 0
    for said in ("Chung, Sim and Lee", "5,378  table 3", "5,431  section 3.3", "It leaves out"):
        assert said in out


@pytest.mark.full
@pytest.mark.parametrize("target", ["c", "atmega128", "cortex-m4"])
def test_other_targets_are_measured_without_the_paper(explore, target):
    code, out, _ = explore(
        "oef160", "--target", target, *FIELD, "--vary", "mul=column,row", "--json"
    )
    rows = json.loads(out)["rows"]
    assert code == 0
    assert all(row["cycles"]["fe_mul"]["mean"] > 0 and "published" not in row for row in rows)


@pytest.mark.parametrize("costs", [(), ("--costs", "add=187,mul=723,sqr=667,inv=5378")])
def test_the_model_ranks_the_coordinates_of_an_oef(explore, costs):
    code, out, _ = explore("oef160", *MAC, *setting(*PAPERS), "--model", *costs, "--json")
    ranked = [row["choices"]["coordinates"] for row in json.loads(out)["rows"]]
    assert (code, ranked[0], len(ranked)) == (0, "mixed", 6)
