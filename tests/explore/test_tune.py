"""`tune` finds what a sweep finds, keeps what was asked, and writes the spec of its winner."""

import json
from contextlib import nullcontext
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from curvesmith.cli import main
from curvesmith.dsl import load_kernel
from curvesmith.dsl.spelling import spell_spec
from curvesmith.errors import ProofFailedError
from curvesmith.generator import generate
from curvesmith.measure import bench
from curvesmith.tune import search, trials
from curvesmith.tune.neighbours import dialects, neighbours, with_choices
from tests.support.manual import ROOT

MOTE = ("--target", "mote", "--set", "language=asm")


@pytest.fixture
def tune(capsys):
    def command(*arguments):
        return main(["tune", *map(str, arguments)]), *capsys.readouterr()

    return command


def quiet(_stage):
    return nullcontext(lambda *_: None)


def test_the_written_spec_gives_the_winner(tune, spec, tmp_path):
    output, plot = tmp_path / "new folder" / "tuned.curve", tmp_path / "front.svg"
    budget = ("--set", "max_flash=3000", "--set", "max_ram=120", "--trials", 5)
    code, out, _ = tune(spec, *MOTE, *budget, "-o", output, "--plot", plot, "--json")
    found = json.loads(out)
    rows, winner = found["rows"], found["rows"][found["winner"]]
    assert code == 0 and 1 < len(rows) <= 5 and not found["proved"] and not found["finished"]
    assert all(row["flash"] <= 3000 and row["ram"] <= 120 for row in rows)
    assert winner["cycles"]["fe_mul"]["mean"] == min(r["cycles"]["fe_mul"]["mean"] for r in rows)
    assert output.read_text().endswith(found["spec"]) and "--trials" in output.read_text()
    generated = generate(load_kernel(output), "ec")
    again = bench(generated.kernel, "ec", generated.files, ["fe_mul"]).to_json()
    assert [again[key] for key in ("cycles", "flash")] == [winner["cycles"], winner["flash"]]
    assert len(ElementTree.parse(plot).findall(".//{*}g[@class='front']")) == sum(
        row["pareto"] for row in rows
    )


@pytest.mark.full
def test_from_a_poor_start_it_climbs_to_the_best_of_a_sweep():
    fixed = ["language=asm", "sqr=spread", "reduce=fixed", "inv=itoh_tsujii"]

    def kernel(mul):
        return load_kernel("f163", target="atmega128", settings=[*fixed, f"mul={mul}"])

    def measured(window):
        return trials.measure(generate(kernel(f"comb(window={window})"), "ec"), "fe_mul")

    start = measured(2)
    climber = search._Search(kernel("comb"), "fe_mul", 40, quiet, [start], start, set())
    assert climber.climb()
    assert climber.winner.cycles <= min(measured(w).cycles for w in (3, 4, 5)) < start.cycles


def test_neighbours_keep_what_was_asked():
    def kernel(*settings):
        return load_kernel("k163", target="atmega128", settings=settings)

    asked = kernel("mul=karatsuba(depth=2)", "sqr=spread", "coordinates=lambda")
    resolved = kernel(
        "mul=karatsuba(depth=2, base=comb(window=4))",
        "sqr=spread",
        "coordinates=lambda",
        "scalar=tnaf(window=6)",
    )
    found = [k.choices for k in neighbours(resolved, asked)]
    assert {(c.mul.name, c.mul.get("depth"), c.sqr.name, c.coordinates.name) for c in found} == {
        ("karatsuba", 2, "spread", "lambda")
    }
    bases, scalars = {str(c.mul.get("base")) for c in found}, {str(c.scalar) for c in found}
    assert {"comb(window = 3)", "comb(window = 5)", "holes"} <= bases and "karatsuba" not in bases
    assert {"tnaf(window = 5)", "ladder"} <= scalars and "tnaf(window = 4)" not in scalars


def test_the_language_and_the_word_are_searched_where_they_are_open():
    def open_ones(key, target, *settings):
        asked = load_kernel("f163", target=target, settings=settings)
        return [getattr(kernel.choices, key) for kernel in dialects(asked)]

    assert open_ones("language", "cortex-m4") == ["asm", "c"]
    assert open_ones("language", "cortex-m4", "language=c") == ["c"]
    assert open_ones("word", "c") == [64, 32, 16, 8]
    assert open_ones("word", "c", "word=16") == [16]


@pytest.mark.parametrize(
    ("path", "target", "settings"),
    [
        ("k163", "atmega128", ["extensions=gfmul,msb", "mul=karatsuba(base=comb(window=3))"]),
        ("k163", "xscale", ["field=f163", "multiplier=constant", "memory_latency=12"]),
        ("oef160", "cortex-m4", ["api=ecdh,ecdsa", "sha256=external"]),
        (ROOT / "examples/opcodes/gfmul_halves.curve", None, []),
        (ROOT / "examples/opcodes/gfmul_halves.curve", None, ["extensions=none"]),
        (ROOT / "tests/mutation/curves.curve", None, []),
    ],
)
def test_a_spelled_kernel_reads_back_the_same(path, target, settings, tmp_path):
    name = "oef" if str(path).endswith("curves.curve") else None
    kernel = load_kernel(path, kernel=name, target=target, settings=settings)
    (tmp_path / "again.curve").write_text(spell_spec(kernel))
    again = load_kernel(tmp_path / "again.curve")
    assert replace(again, target=replace(again.target, name=kernel.target.name)) == kernel


def test_a_curve_that_only_has_a_shipped_name_is_spelled_out(tmp_path):
    other = load_kernel("b163")
    kernel = replace(other, curve=replace(other.curve, name="k163"))
    (tmp_path / "again.curve").write_text(spell_spec(kernel))
    assert load_kernel(tmp_path / "again.curve").curve == kernel.curve


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (("--trials", 0), 2, "--trials must be 1 or more"),
        (("--plot", "front.png"), 2, "does not end in .svg"),
        (("--function", "fe_mull"), 2, "fe_mul"),
        (("--set", "max_flash=10"), 1, "the smallest needs"),
    ],
)
def test_what_cannot_work_is_refused(tune, spec, arguments, code, message):
    result = tune(spec, *MOTE, "--set", "mul=comb_lr", *arguments)
    assert result[:2] == (code, "") and message in result[2]


def test_no_file_of_the_users_is_replaced(tune, spec, tmp_path):
    before, output = spec.read_text(), tmp_path / "tuned.curve"
    code, _, err = tune(spec, *MOTE, "-o", spec)
    assert code == 1 and "did not write it" in err and spec.read_text() == before
    for _ in range(2):
        code, out, _ = tune(spec, *MOTE, "--trials", 1, "-o", output)
        assert code == 0 and out == output.read_text()
    code, _, err = tune(output, "-o", output)
    assert code == 2 and "which is read" in err


def test_a_wrong_answer_ends_the_search(spec, monkeypatch):
    kernel = load_kernel(spec, target="mote")
    good = generate(kernel, "ec")
    wrong = {name: text.replace("eor ", "or  ") for name, text in good.files.items()}
    monkeypatch.setattr(trials, "generate", lambda *_: replace(good, files=wrong))
    with pytest.raises(ProofFailedError):
        trials.attempt(with_choices(kernel, language="asm"), "fe_mul", None)
