"""Runs jobs on all cores, or alone where the host's clock counts. A failure stops no other job."""

import os
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from benchmarks.jobs import Figures, Job
from curvesmith.errors import CurvesmithError
from curvesmith.generator import Generated
from curvesmith.workers import run_all, tidily

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Failure:
    cause: str


def outcomes(groups: Iterable[Iterable[Job]]) -> Iterator[dict[Job, Figures | Failure]]:
    """Those of each group in turn. A job that two groups have runs once."""
    known: dict[Job, Figures | Failure] = {}
    for group in groups:
        jobs = list(dict.fromkeys(group))
        new = [job for job in jobs if job not in known]
        started = dict(zip(new, _in_parallel(new), strict=True))
        known |= {job: s for job, s in started.items() if not isinstance(s, Generated)}
        known |= _in_turns({job: s for job, s in started.items() if isinstance(s, Generated)})
        yield {job: known[job] for job in jobs}


def _in_turns(kernels: Mapping[Job, Generated]) -> dict[Job, Figures | Failure]:
    """All are built first and then take turns, so that a slow spell of the host falls on all."""
    found: dict[Job, Figures | Failure] = {}
    with ExitStack() as stack:
        turns: dict[Job, Callable[[], Figures]] = {}
        for job, generated in kernels.items():
            built = _attempt(partial(stack.enter_context, job.built(generated)))
            if isinstance(built, Failure):
                found[job] = built
            else:
                turns[job] = built
        for number in range(max((job.rounds for job in turns), default=0)):
            for job, turn in turns.items():
                old = found.get(job, {})
                if number < job.rounds and not isinstance(old, Failure):
                    new = _attempt(turn) if number else _reported(job, turn)
                    found[job] = new if isinstance(new, Failure) else _least(old, new)
    return found


def _least(old: Figures, new: Figures) -> Figures:
    return {name: min(figure, old.get(name, figure)) for name, figure in new.items()}


def _in_parallel(jobs: list[Job]) -> list[Figures | Generated | Failure]:
    try:
        return run_all(partial(tidily, _start), jobs, lambda _: None, "a measurement")
    except CurvesmithError as error:  # a worker died
        return [Failure(str(error))] * len(jobs)


def _start(job: Job) -> Figures | Generated | Failure:
    return _attempt(job.setup.generate) if job.needs_quiet else _reported(job, job.run)


def _reported(job: Job, step: Callable[[], Figures]) -> Figures | Failure:
    start, outcome = _cpu_seconds(), _attempt(step)
    print(f"{_cpu_seconds() - start:6.1f} CPU-s  {job.label}", file=sys.stderr, flush=True)
    return outcome


def _attempt(step: Callable[[], _Result]) -> _Result | Failure:
    try:
        return step()
    except CurvesmithError as error:
        return Failure(str(error))
    except Exception:
        return Failure(traceback.format_exc())


def _cpu_seconds() -> float:
    """Of this process, and of the compilers and simulators that it has waited for."""
    return sum(os.times()[:4])
