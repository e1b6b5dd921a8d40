"""The page of figures and the README are what the templates make of the measured data."""

import pytest

from benchmarks import page, schedule
from benchmarks.files import MEASURED, PAGE, README, read_json, write_json
from benchmarks.jobs import Job, Reduction, Setup
from benchmarks.layout import Finding, Section
from benchmarks.refresh import refresh
from benchmarks.sections import SECTIONS


def test_each_section_is_measured():
    assert page.lacking(read_json(MEASURED)) == [], "run benchmarks/run.py with these names"


def test_no_two_jobs_of_a_section_share_a_label():
    for section in SECTIONS:
        assert len({job.label for job in section.jobs}) == len(section.jobs), section.name


def test_the_page_and_the_readme_are_as_rendered():
    for path, text in page.render(read_json(MEASURED)).items():
        way_out = "edit benchmarks/templates/, and run `benchmarks/run.py --render`"
        assert path.read_text("utf-8") == text, way_out


def test_a_section_whose_jobs_changed_is_lacking():
    measured = read_json(MEASURED)
    measured["opcodes"]["jobs"].popitem()
    del measured["x86"]
    assert page.lacking(measured) == ["opcodes", "x86"]


@pytest.mark.parametrize(("cycles", "verdict"), [(1, "**no longer holds**"), (10**6, "holds")])
def test_a_verdict_follows_the_figures(cycles, verdict):
    measured = read_json(MEASURED)
    [row] = (figures for label, figures in measured["chung"]["jobs"].items() if "mul=row" in label)
    row["fe_mul"] = cycles
    lines = page.render(measured)[PAGE].splitlines()
    [line] = (line for line in lines if "by columns beats rows" in line)
    assert line.endswith(f"| {verdict} |")


def test_a_cpu_that_lacks_an_extension_is_named_and_claims_nothing_of_it():
    measured = read_json(MEASURED)
    measured["x86"]["tools"]["cpu"] = "An Older CPU"
    for label, figures in measured["x86"]["jobs"].items():
        if "vpclmulqdq" in label:
            figures.clear()
    texts = page.render(measured)
    assert texts[PAGE].count("An Older CPU") == 1
    assert "This CPU lacks the extension `vpclmulqdq`." in texts[PAGE]
    assert "times with VPCLMULQDQ" not in texts[README]


def test_a_verdict_counts_its_cases():
    assert Finding("", "", [True, False, True]).verdict == "**holds in 2 of 3 cases**"


def test_a_section_that_fails_keeps_its_old_figures_and_stops_no_other(tmp_path, capfd):
    path, good = tmp_path / "measured.json", Reduction(Setup("f160", "mac2424").but(mul="column"))
    bad = Reduction(good.setup.but(mul="no_such_method"))
    write_json(path, {"first": "old", "second": "old", "third": "old"})
    sections = [Section("first", [good, bad], dict), Section("second", [good], dict)]

    assert refresh(sections, path) == ["first"]
    kept = read_json(path)
    assert kept["first"] == kept["third"] == "old"
    assert kept["second"]["jobs"] == {good.label: good.run()}
    assert "no_such_method" in capfd.readouterr().err


def test_host_jobs_take_turns_and_keep_their_least_time():
    turns, times = [], iter([5, 9, 3, 4, 6])

    class Clocked(Job):
        rounds = 3

        def measure(self, generated):
            turns.append(self.setup.spec)
            if turns == ["a", "b", "a", "b"]:
                raise RuntimeError("stopped")
            return {"ticks": next(times)}

    a, b = (Clocked(Setup(name, "c")) for name in "ab")
    found = schedule._in_turns({a: None, b: None})
    assert turns == ["a", "b", "a", "b", "a"]
    assert found[a] == {"ticks": 3} and "stopped" in found[b].cause
