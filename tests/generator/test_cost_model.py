"""The cost model against its paper, and against the simulator."""

import pytest

from curvesmith.generator.costs import published
from curvesmith.generator.costs.model import Counts, Prices, Work, break_even
from curvesmith.keys import CHOICE_KEYS, Family
from curvesmith.measure import bench
from tests.support.kernels import sources

# Schmalisch and Timmermann, Table 8: clock cycles in hardware.
DEGREES = (163, 191, 239)
TABLE_8 = {
    ("naf", "affine"): (108266, 148060, 231156),
    ("naf_2qp", "affine"): (99246, 135772, 211956),
    ("ladder", "affine"): (108077, 148033, 231121),
    ("naf", "jacobian"): (276158, 377452, 588940),
    ("naf", "lopez_dahab"): (195636, 267436, 416860),
    ("naf", "projective"): (306419, 419407, 654823),
    ("ladder", "projective"): (163987, 224816, 350144),
}
# Their Tables 4 and 5 at 163 bits: two libraries, in milliseconds for 100,000 runs.
SOFTWARE = (Prices(230, 2203, 541, 8582), Prices(10, 271, 45, 2944))


@pytest.mark.parametrize("degree", DEGREES)
def test_the_papers_counts_and_prices_give_its_table_8(degree):
    printed = {method: row[DEGREES.index(degree)] for method, row in TABLE_8.items()}
    modelled = {
        method: work.cost(published.hardware_prices(degree, has_inverter=method[1] == "affine"))
        for method, work in published.methods(degree).items()
    }
    assert modelled == pytest.approx(printed, rel=0.031)
    assert min(modelled, key=modelled.get) == ("naf_2qp", "affine")


@pytest.mark.parametrize("prices", SOFTWARE)
def test_in_software_the_projective_ladder_wins(prices):
    methods = published.methods(163)
    assert min(methods, key=lambda m: methods[m].cost(prices)) == ("ladder", "projective")


def test_at_the_break_even_both_cost_the_same():
    methods = published.methods(163)
    affine, projective = Work(methods["naf", "affine"].counts, 900), methods["naf", "lopez_dahab"]
    ratio = break_even(affine, projective, Prices(3, 100, 20, 12345))
    prices = Prices(3, 100, 20, ratio * 100)
    assert affine.cost(prices) == pytest.approx(projective.cost(prices))
    assert break_even(affine, affine, prices) is None
    assert break_even(Work(Counts(mul=9, inv=2)), Work(Counts(mul=1, inv=1)), prices) == 0


def _methods():
    quick = {("ladder", "lopez_dahab"), ("tnaf", "lambda")}
    for scalar in (value.name for value in CHOICE_KEYS["scalar"].of(Family.BINARY).values):
        for system in (value.name for value in CHOICE_KEYS["coordinates"].of(Family.BINARY).values):
            if system == {"naf_2qp": "affine", "halving": "lambda"}.get(scalar, system):
                marks = () if (scalar, system) in quick else pytest.mark.full
                yield pytest.param(scalar, system, marks=marks)


@pytest.mark.parametrize(("scalar", "coordinates"), list(_methods()))
def test_predictions_are_within_a_tenth_of_the_simulator(scalar, coordinates):
    settings = ("timing=variable", "api=point", f"scalar={scalar}", f"coordinates={coordinates}")
    built = sources("k163", "atmega128", *settings, proved=False)
    measured = bench(built.kernel, built.prefix, built.files, ["point_mul"]).cycles["point_mul"]
    assert built.generated.cycles == pytest.approx(measured.mean, rel=0.1)


@pytest.mark.parametrize(
    "settings",
    [
        ("coordinates=mixed", "scalar=signed_window", "timing=variable"),
        pytest.param(("coordinates=jacobian", "scalar=signed_window"), marks=pytest.mark.full),
        pytest.param(("coordinates=chudnovsky", "scalar=ladder"), marks=pytest.mark.full),
        pytest.param(("coordinates=affine", "timing=variable"), marks=pytest.mark.full),
    ],
    ids=" ".join,
)
def test_predictions_for_an_oef_are_within_a_tenth_too(settings):
    built = sources("oef160", "atmega128", "api=point", *settings, proved=False)
    measured = bench(built.kernel, built.prefix, built.files, ["point_mul"]).cycles["point_mul"]
    assert built.generated.cycles == pytest.approx(measured.mean, rel=0.1)
