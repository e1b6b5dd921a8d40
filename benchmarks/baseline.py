"""The exact figures that the tests compare with. `make baseline` runs this to write them again."""

import sys
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from benchmarks import tools
from benchmarks.files import BASELINE, ROOT, read_json
from benchmarks.jobs import Attempt, Figures, Job
from benchmarks.refresh import refresh
from benchmarks.sections import records

# Most of this kernel's time is the search for a design, so the quick suite names the methods.
_SMALL = records.SMALL.but(
    mul="comb(loops=1)", inv="itoh_tsujii", scalar="ladder", coordinates="lopez_dahab"
)
_AVR = [job for job in records.SECTION.jobs if job.setup.target == "atmega128"]
QUICK = [
    *(job for job in _AVR if job.setup != records.SMALL),
    Attempt(_SMALL, ("ecdh",), sized=True),
]
SECTION = replace(records.SECTION, jobs=list(dict.fromkeys([*records.SECTION.jobs, *QUICK])))
UPDATE = "if that is intended, run `make baseline` and commit benchmarks/baseline.json"


def recorded() -> Mapping[str, Any]:
    return dict(read_json(BASELINE)[SECTION.name])


def differences(old: Figures, new: Figures, only: Collection[str] | None = None) -> list[str]:
    """A line for each figure that differs, either way, or that one side lacks."""

    def line(name: str) -> str:
        if name in old and name in new:
            return f"{name}: {old[name]:,} became {new[name]:,} ({new[name] - old[name]:+,})"
        return f"{name}: {'no longer measured' if name in old else 'not in the baseline'}"

    names = (name for name in {**old, **new} if only is None or name in only)
    return [line(name) for name in names if old.get(name) != new.get(name)]


def other_compiler(job: Job, versions: Mapping[str, str]) -> str | None:
    """Says so if the baseline's compiler for this job is not the one that is installed."""
    name = tools.compiler(job.setup.target)
    if (installed := tools.version(name)) == versions[name]:
        return None
    return f"the baseline is of {name} {versions[name]}, and this is {installed}"


def main() -> str | None:
    old = recorded()["jobs"] if BASELINE.exists() else {}
    if refresh([SECTION], BASELINE):
        return "error: the baseline is unchanged"
    for label, figures in recorded()["jobs"].items():
        if changes := differences(old.get(label, {}), figures):
            print(label, *changes, sep="\n  ")
    print(f"wrote {BASELINE.relative_to(ROOT)}")
    return None


if __name__ == "__main__":
    sys.exit(main())
