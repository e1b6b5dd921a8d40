"""Generates, builds and measures each combination, and finds the Pareto front."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from curvesmith.errors import CurvesmithError, Diagnostic, MissingToolError
from curvesmith.explore.combinations import Combination, Failure
from curvesmith.explore.published import Comparison, compare
from curvesmith.explore.subsets import NONE
from curvesmith.generator import generate, pareto
from curvesmith.generator.costs.model import Counts
from curvesmith.measure import Measurement, bench
from curvesmith.measure.api import PROTOCOLS
from curvesmith.model import Kernel
from curvesmith.targets import is_mac2424
from curvesmith.workers import run_all, tidily

FIELD_FUNCTIONS = ("fe_mul", "fe_sqr", "fe_inv")
CORE_FUNCTIONS = ("point_mul", *FIELD_FUNCTIONS)
FUNCTIONS = (*PROTOCOLS, *CORE_FUNCTIONS)
_PREFIX = "ec"


@dataclass(frozen=True)
class Measured:
    varied: Mapping[str, str]
    kernel: Kernel  # with every choice made
    measurement: Measurement
    operations: Counts | None
    is_on_front: bool = False
    speedups: Mapping[str, float] = field(default_factory=dict)  # against `extensions = none`
    warnings: tuple[Diagnostic, ...] = ()
    published: tuple[Comparison, ...] = ()

    @property
    def cycles(self) -> dict[str, int]:
        """The mean of each function that is compared."""
        spreads = self.measurement.cycles
        return {name: spreads[name].mean for name in FUNCTIONS if name in spreads}

    @property
    def work(self) -> tuple[str, ...]:
        """The functions whose time counts on the front."""
        return tuple(name for name in self.cycles if name not in FIELD_FUNCTIONS) or FIELD_FUNCTIONS


Row = Measured | Failure


def measure_all(
    combinations: Sequence[Combination | Failure], progress: Callable[[list[str], int], None]
) -> list[Row]:
    jobs = [combination for combination in combinations if isinstance(combination, Combination)]

    def report(remaining: list[Combination]) -> None:
        progress([", ".join(job.varied.values()) for job in remaining], len(jobs))

    results = iter(run_all(partial(tidily, _measure), jobs, report, "a measurement"))
    rows = [c if isinstance(c, Failure) else next(results) for c in combinations]
    return add_speedups(mark_front(rows))


def add_speedups(rows: Sequence[Row]) -> list[Row]:
    """Each row with extensions is set against the one that differs only in having none."""
    measured = {tuple(row.varied.items()): row for row in rows if isinstance(row, Measured)}

    def compared(row: Measured) -> Measured:
        plain = measured.get(tuple({**row.varied, "extensions": NONE}.items()))
        if plain is None or plain is row:
            return row
        shared = (name for name, cycles in row.cycles.items() if cycles and name in plain.cycles)
        return replace(row, speedups={n: plain.cycles[n] / row.cycles[n] for n in shared})

    return [compared(row) if isinstance(row, Measured) else row for row in rows]


def mark_front(rows: Sequence[Row]) -> list[Row]:
    """Rows compete only if the same clock timed the same work."""
    rivals: dict[object, list[Measured]] = {}
    for row in rows:
        if isinstance(row, Measured):
            subject = row.kernel.field if row.work == FIELD_FUNCTIONS else row.kernel.curve
            clock = row.measurement.method, row.measurement.unit, is_mac2424(row.kernel.target)
            rivals.setdefault((clock, subject, row.work), []).append(row)
    best = {id(row) for group in rivals.values() for row in pareto.front(group, _costs)}
    return [
        replace(row, is_on_front=id(row) in best) if isinstance(row, Measured) else row
        for row in rows
    ]


def _costs(row: Measured) -> tuple[int, ...]:
    return *(row.cycles[name] for name in row.work), row.measurement.flash, row.measurement.ram


def _measure(job: Combination) -> Row:
    try:
        generated = generate(job.kernel, _PREFIX)
        measurement = bench(generated.kernel, _PREFIX, generated.files, FUNCTIONS)
    except MissingToolError:
        raise
    except CurvesmithError as error:
        return Failure(job.varied, error)
    row = Measured(job.varied, generated.kernel, measurement, generated.operations)
    return replace(row, warnings=generated.warnings, published=compare(row.kernel, row.cycles))
