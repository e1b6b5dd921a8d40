"""`gen` with no key set passes its own gate, whole API and all."""

import json

import pytest

from curvesmith.cli import main
from tests.support import oef
from tests.support.kernels import spell


def statuses(spec, target, folder):
    assert main(["gen", str(spec), "--target", target, "--prefix", "ec", "-o", str(folder)]) == 0
    functions = json.loads((folder / "ec.json").read_text())["functions"]
    return {name: entry["status"] for name, entry in functions.items()}


@pytest.mark.full
@pytest.mark.parametrize(
    ("spec", "target"),
    [("oef160", "atmega128"), ("oef134", "mac2424"), ("oef186", "c"), ("k163", "atmega328p")],
)
def test_a_shipped_curve(spec, target, tmp_path):
    found = statuses(spec, target, tmp_path)
    assert {found[f"ec_{name}"] for name in ("fe_mul", "fe_inv", "sc_mul", "sc_inv")} == {"proved"}
    assert found["ec_point_extract"] == found["ec_self_test"] == "tested"


@pytest.mark.parametrize(
    "cofactor", [1, *(pytest.param(h, marks=pytest.mark.full) for h in (2, 4, 6))]
)
def test_a_small_oef_curve(cofactor, tmp_path):
    spec = tmp_path / "small.curve"
    spec.write_text(spell(oef.curve(oef.field(257, 2), cofactor)))
    found = statuses(spec, "c", tmp_path / "out")
    assert found["ec_fe_mul"] == "proved"
    assert ("ec_point_extract" in found) == (cofactor <= 4)
