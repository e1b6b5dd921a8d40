"""Exact cycle counts against the checked-in baseline, and against the limits of the records."""

import os
from functools import cache

import pytest

from benchmarks import baseline
from benchmarks.jobs import PREFIX, Setup, Timing
from benchmarks.sections.records import ROWS

measured = cache(lambda job: job.run())


def case(value, job, marks=()):
    """Tests of one kernel share a worker, and so one measurement."""
    kernel = str(job.setup).replace(" ", "-")
    return pytest.param(value, id=kernel, marks=[pytest.mark.xdist_group(kernel), *marks])


def compare(job, recorded, figures):
    __tracebackhide__ = True
    old = recorded["jobs"].get(job.label, {})
    if not (changes := baseline.differences(old, figures)):
        return
    other = baseline.other_compiler(job, recorded["tools"])
    if other and not os.environ.get("CI"):
        # What is all assembly takes the same cycles whoever compiles the rest.
        assembly = [name.removeprefix(f"{PREFIX}_") for name, _ in job.setup.generate().stack]
        if not (changes := baseline.differences(old, figures, assembly)):
            pytest.skip(f"{other}, so only the functions in assembly were compared")
    lines = (f"{job.setup} differs from the baseline", *changes, other, baseline.UPDATE)
    pytest.fail("\n".join(filter(None, lines)), pytrace=False)


@pytest.mark.parametrize(
    "job",
    [
        case(job, job, marks=() if job in baseline.QUICK else [pytest.mark.full])
        for job in baseline.SECTION.jobs
    ],
)
def test_the_figures_are_those_of_the_baseline(job):
    compare(job, baseline.recorded(), measured(job))


@pytest.mark.full
@pytest.mark.parametrize("row", [case(row, row.job) for row in ROWS if row.limit])
def test_a_figure_is_within_its_limit(row):
    figures, settings = measured(row.job), dict(row.job.setup.settings)
    assert figures, "nothing fits the budgets"
    assert figures[row.function] <= row.limit
    for size in ("flash", "ram"):
        if budget := settings.get(f"max_{size}"):
            assert figures[size] <= int(budget)


class TestTheComparison:
    JOB = Timing(Setup("f163", "atmega128").but(mul="comb_lr", sqr="spread", reduce="fixed"))

    def outcome(self, old, new, version=None):
        tools = {"avr-gcc": version or baseline.tools.version("avr-gcc")}
        with pytest.raises((pytest.fail.Exception, pytest.skip.Exception)) as raised:
            compare(self.JOB, {"tools": tools, "jobs": {self.JOB.label: old}}, new)
        return raised.typename, str(raised.value)

    @pytest.mark.parametrize(
        "new", [{"fe_inv": 99}, {"fe_inv": 101}, {}, {"fe_inv": 100, "ram": 1}]
    )
    def test_any_difference_fails_and_says_how_to_update(self, new):
        kind, message = self.outcome({"fe_inv": 100}, new)
        assert kind == "Failed" and "`make baseline`" in message

    def test_another_compiler_fails_in_ci(self, monkeypatch):
        monkeypatch.setenv("CI", "true")
        kind, message = self.outcome({"fe_inv": 100}, {"fe_inv": 99}, "0.1.0")
        assert kind == "Failed" and "avr-gcc 0.1.0" in message

    @pytest.mark.parametrize(("name", "expected"), [("fe_inv", "Skipped"), ("fe_mul", "Failed")])
    def test_elsewhere_it_excuses_the_c_alone(self, name, expected, monkeypatch):
        monkeypatch.delenv("CI", raising=False)
        kind, message = self.outcome({name: 100}, {name: 99}, "0.1.0")
        assert kind == expected and "avr-gcc 0.1.0" in message
