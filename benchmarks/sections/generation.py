"""How long `gen` and `verify` take."""

from benchmarks.host_jobs import Generation
from benchmarks.jobs import Setup
from benchmarks.layout import Cell, Results, Section, curve_name, table

_JOBS = [
    Generation(Setup(*pair))
    for pair in (("k163", "atmega128"), ("oef160", "atmega128"), ("b571", "c"))
]


def _content(results: Results) -> dict[str, str]:
    def cells(job: Generation) -> list[Cell]:
        setup, figures = job.setup, results[job]
        seconds = (f"{figures[name]:.1f}" for name in ("gen", "again", "verify"))
        return [curve_name(setup.spec), f"`{setup.target}`", *seconds, figures["megabytes"]]

    headings = ("curve", "target", "`gen`", "`gen` again", "`verify`", "MB")
    return {"table": table(headings, map(cells, _JOBS), words=2)}


SECTION = Section("generation", _JOBS, _content)
