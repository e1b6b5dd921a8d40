"""`explore` as it builds and measures, in each form of output."""

import csv
import dataclasses
import io
import json
import os
import signal
import subprocess
import sys
import time
from xml.etree import ElementTree

import pytest

from curvesmith.cli import main
from curvesmith.dsl import load_kernel
from curvesmith.errors import Diagnostic, InputError
from curvesmith.explore import measuring, plot, records
from curvesmith.explore.combinations import Failure
from curvesmith.explore.measuring import Measured, mark_front
from curvesmith.measure import Measurement, Spread
from curvesmith.measure.program import find_program

SVG = "{http://www.w3.org/2000/svg}"
MULTIPLIERS = ("--target", "mote", "--vary", "mul=comb(window=2),clmul,holes")


@pytest.fixture(autouse=True)
def compilers():
    find_program(("gcc",), "gcc")
    find_program(("avr-gcc",), "gcc-avr")


def row(name, cycles, flash, ram, method="simulator"):
    spreads = {"point_mul": Spread(cycles, cycles, cycles)}
    measurement = Measurement("c", method, "cycles", flash, ram, spreads, None)
    return Measured({"mul": name}, load_kernel("k163"), measurement, None)


def test_a_row_is_what_bench_measures(explore, spec, capsys):
    code, out, _ = explore(spec, *MULTIPLIERS, "--json")
    report = json.loads(out)
    comb, clmul, holes = report["rows"]
    assert (code, report["format"], report["proved"]) == (0, 1, False)
    assert list(clmul) == ["varied", "error"]
    assert "no carry-less multiplier" in clmul["error"]
    assert comb["cycles"]["fe_mul"] != holes["cycles"]["fe_mul"]
    assert main(["bench", str(spec), "--target", "mote", "--set", "mul=holes", "--json"]) == 0
    alone = json.loads(capsys.readouterr().out)
    del alone["format"], alone["target"], alone["cycles"]["fe_add"], alone["cycles"]["self_test"]
    assert {key: holes[key] for key in alone} == alone


def test_the_table_names_its_clocks_and_says_that_nothing_was_proved(explore, spec):
    code, out, err = explore(spec, "--vary", "target=c,mote", "inv=itoh_tsujii,eea")
    assert (code, err) == (0, "")
    assert all(words in out for words in ("simulator", "this host", "No proofs ran"))
    assert sum(line.startswith("*  ") for line in out.splitlines()) == 2
    assert out.count("set `timing = variable`") == 2


def test_varying_the_timing_admits_what_needs_it(explore):
    _, out, _ = explore("k163", "--set", "scalar=naf", "--vary", "timing", "--csv")
    constant, variable = csv.DictReader(io.StringIO(out))
    assert "`timing = variable`" in constant["error"]
    assert (variable["error"], variable["method"], variable["pareto"]) == ("", "native", "1")
    assert int(variable["point_mul"]) > int(variable["fe_mul"]) > 0
    assert float(variable["mul_count"]) > 163


def test_a_value_may_cure_a_conflict(explore, spec):
    _, out, _ = explore(spec, "--set", "language=asm", "--vary", "target=c,mote", "--json")
    assert ["error" in row for row in json.loads(out)["rows"]] == [True, False]


def test_if_nothing_works_the_rows_say_why_and_nothing_is_drawn(explore, spec, tmp_path):
    code, out, err = explore(spec, "--vary", "inv=eea,aia", "--plot", tmp_path / "a.svg")
    assert (code, out.count("conflicts with")) == (1, 2)
    assert "no combination works" in err
    assert not (tmp_path / "a.svg").exists()


def test_a_wrong_answer_is_a_row_and_exits_3(explore, spec, monkeypatch):
    generate = measuring.generate

    def faulty(kernel, prefix):
        generated = generate(kernel, prefix)
        source = generated.files["ec.c"].replace(" ^ ", " | ")
        return dataclasses.replace(generated, files={**generated.files, "ec.c": source})

    monkeypatch.setattr(measuring, "generate", faulty)
    monkeypatch.setattr(measuring, "run_all", lambda work, jobs, *rest: list(map(work, jobs)))
    code, out, err = explore(spec, "--vary", "word=32")
    assert code == 3
    assert "gave a wrong answer" in out
    assert "input 1" in err


def test_a_missing_compiler_exits_6(explore, spec, monkeypatch):
    monkeypatch.setenv("PATH", "")
    code, _, err = explore(spec, "--vary", "word")
    assert code == 6
    assert "gcc" in err


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_leaves_nothing_behind(tmp_path, number):
    command = [sys.executable, "-m", "curvesmith", "explore", "k163", "--vary", "mul", "word"]
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE) as process:
        while process.poll() is None and not list(tmp_path.glob("curvesmith-*/runner.log")):
            time.sleep(0.005)
        process.send_signal(number)
        assert process.stderr.read() == b""  # it ends when the last worker has
    assert process.returncode == (130 if number == signal.SIGINT else -number)
    assert not list(tmp_path.glob("curvesmith-*"))


def test_the_front_holds_what_no_row_on_the_same_clock_beats():
    rows = [
        row("fast", 1, 9, 9),
        row("small", 9, 1, 9),
        row("lean", 9, 9, 1),
        row("as lean", 9, 9, 1),
        row("beaten", 2, 9, 9),
        row("host", 99, 99, 99, "native"),
    ]
    assert [r.varied["mul"] for r in mark_front(rows) if not r.is_on_front] == ["beaten"]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1"])
def test_no_cell_is_a_formula(text):
    rows = [Failure({"extensions": text}, InputError(Diagnostic(text)))]
    (cells,) = csv.DictReader(io.StringIO(records.measured_csv(rows)))
    assert cells["extensions"] == cells["error"] == f"'{text.strip()}"


def test_the_plot_marks_the_front_and_escapes_its_labels():
    rows = mark_front([row("<a>&", 10, 10, 10), row("b", 10, 10, 11), row("c", 10**9, 9, 10)])
    picture = ElementTree.fromstring(plot.draw(rows))
    marks = {g.find(f"{SVG}text").text: g.get("class") for g in picture.iter(f"{SVG}g")}
    assert marks == {"1": "front", "2": "beaten", "3": "front"}
    assert "<a>&" in [text.text for text in picture.iter(f"{SVG}text")]
    numbers = [g.find(f"{SVG}text").attrib for g in picture.iter(f"{SVG}g")]
    assert len({(number["x"], number["y"]) for number in numbers}) == 3


def test_the_plot_replaces_a_file_and_a_failure_keeps_the_table(explore, spec, tmp_path):
    path = tmp_path / "one point.svg"
    path.write_text("old")
    assert explore(spec, "--vary", "word=8", "--plot", path)[0] == 0
    assert ElementTree.parse(path).getroot().tag == f"{SVG}svg"
    code, out, err = explore(spec, "--vary", "word=8", "--plot", path / "under a file.svg")
    assert (code, "fe_mul" in out, "cannot write" in err) == (1, True, True)
    assert sorted(tmp_path.iterdir()) == [spec, path]
