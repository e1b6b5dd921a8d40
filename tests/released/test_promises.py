"""What was written against a release, or stored by one, keeps working.

The folders beside this file are the output of a release, and are never written again.
"""

import json
import shutil
from pathlib import Path

import pytest

from curvesmith.cli import main
from tests.released import surface

STORED = sorted(Path(__file__).parent.glob("format-*/*/ec.json"))


def cases(*quick):
    for path in STORED:
        marks = () if path.parent.name in quick else pytest.mark.full
        yield pytest.param(path, id="/".join(path.parts[-3:-1]), marks=marks)


def test_no_public_name_is_gone():
    assert surface.recorded() - surface.today() == set()


def test_each_public_name_is_deliberate():
    assert surface.today() - surface.recorded() == set(), surface.__doc__


def test_there_are_stored_folders():
    assert {path.parents[1].name for path in STORED} == {"format-1"}


@pytest.mark.parametrize("manifest", [*cases("koblitz")])
def test_a_stored_folder_is_still_proved(manifest, capsys):
    assert main(["verify", str(manifest.parent), "--json"]) == 0
    results = json.loads(capsys.readouterr().out)["results"]
    assert {r["function"] for r in results if r["status"] != "proved"} <= {"ec_sha256"}
    assert {r["function"] for r in results} >= {*json.loads(manifest.read_text())["functions"]}


@pytest.mark.parametrize("manifest", [*cases()])
def test_a_stored_spec_generates_over_its_old_folder(manifest, tmp_path):
    folder = shutil.copytree(manifest.parent, tmp_path / "ecc")
    spec, kernel = manifest.parents[1] / "kernels.curve", manifest.parent.name
    assert main(["gen", str(spec), "--kernel", kernel, "--prefix", "ec", "-o", str(folder)]) == 0
    before, after = (json.loads(path.read_text()) for path in (manifest, folder / "ec.json"))
    assert after["spec"]["curve"] == before["spec"]["curve"]
