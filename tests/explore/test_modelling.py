"""`explore --model`."""

import csv
import io
import json

import pytest

HARDWARE = ("--model", "--costs", "add=1,mul=163,sqr=1,inv=163")


def report(explore, *arguments):
    code, out, err = explore(*arguments, "--json")
    assert (code, err) == (0, "")
    return json.loads(out)


def test_given_costs_need_no_compiler_and_price_the_counts_alone(explore, monkeypatch):
    monkeypatch.setenv("PATH", "")
    model = report(explore, "b163", *HARDWARE)
    costs = [row["cost"] for row in model["rows"]]
    assert model["method"] == "model"
    assert costs == sorted(costs)
    assert model["rows"][0]["choices"]["coordinates"] == "affine"
    for row in model["rows"]:
        expected = sum(count * row["costs"][name] for name, count in row["operations"].items())
        assert row["cost"] == pytest.approx(expected, rel=1e-3)


def test_the_winner_changes_at_the_break_even(explore):
    def modelled(ratio):
        costs = f"add=1,mul=100,sqr=10,inv={ratio * 100}"
        return report(explore, "b163", "--set", "scalar=naf", "--model", "--costs", costs)

    (even,) = modelled(1)["break_even"]
    below, above = (modelled(even["ratio"] * share)["rows"][0] for share in (0.99, 1.01))
    assert below["choices"]["coordinates"] == "affine"
    assert above["choices"]["coordinates"] == even["against"]


def test_an_inversion_with_no_price_is_itoh_tsujii(explore):
    arguments = ("--set", "timing=constant", "--model", "--costs", "add=1,mul=163,sqr=1")
    rows = report(explore, "k163", *arguments)["rows"]
    assert {row["choices"]["scalar"] for row in rows} >= {"ladder", "tnaf(window = 5)"}
    assert {row["costs"]["inv"] for row in rows} == {9 * 163 + 162}


@pytest.mark.full
def test_the_back_ends_prices_for_assembly_are_those_that_bench_measures(explore):
    arguments = ("k163", "--target", "atmega128", "--set", "timing=constant", "--model")
    modelled = report(explore, *arguments)["rows"][0]
    measured = report(explore, *arguments, "--costs", "measured")["rows"][0]
    assert modelled["costs"].pop("inv") == pytest.approx(measured["costs"].pop("inv"), rel=0.02)
    assert modelled["costs"] == measured["costs"]


def test_the_text_and_the_csv_say_that_it_is_a_model(explore):
    arguments = ("b163", *HARDWARE, "--vary", "scalar=ladder,tnaf")
    code, out, _ = explore(*arguments)
    assert code == 0
    assert all(words in out for words in ("A model", "Break-even", "needs a Koblitz curve"))
    *ladders, tnaf = csv.DictReader(io.StringIO(explore(*arguments, "--csv")[1]))
    assert {(row["method"], row["timing"]) for row in ladders} == {("model", "constant")}
    assert "Koblitz" in tnaf["error"]
