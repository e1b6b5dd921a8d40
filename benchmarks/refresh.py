"""Measures sections again, and keeps the figures of each as soon as it is whole."""

import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks import schedule, tools
from benchmarks.files import read_json, write_json
from benchmarks.layout import Section


def refresh(sections: Sequence[Section], path: Path) -> list[str]:
    """Returns the names of those that failed, whose old figures stay in the file."""
    # Host timings come last, when every worker is done.
    ordered = sorted(sections, key=lambda section: any(job.needs_quiet for job in section.jobs))
    failed = []
    for section, found in zip(ordered, schedule.outcomes(s.jobs for s in ordered), strict=True):
        # Jobs that fail alike are reported once.
        failures = {f: job for job, f in found.items() if isinstance(f, schedule.Failure)}
        for failure, job in failures.items():
            print(f"error: {job.label}\n{failure.cause}", file=sys.stderr)
        if failures:
            failed.append(section.name)
            continue
        figures = {job.label: outcome for job, outcome in found.items()}
        entry = {"tools": tools.used_by(section.jobs), "jobs": figures}
        write_json(path, dict(sorted((read_json(path) | {section.name: entry}).items())))
    return failed
