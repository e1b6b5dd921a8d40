"""Times each function on seeded inputs, and checks every answer that it times."""

import dataclasses
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from statistics import mean

from curvesmith.measure.api import Header
from curvesmith.measure.cases import KnownAnswer, known_answers
from curvesmith.measure.session import Result, Session, open_session
from curvesmith.model import Kernel

_FORMAT = 1
_RUNS = 25


@dataclass(frozen=True)
class Spread:
    min: int
    mean: int
    max: int


@dataclass(frozen=True)
class Measurement:
    target: str
    method: str
    unit: str  # "cycles", or "nanoseconds" on a host with no cycle counter
    flash: int  # the kernel's code and constants, with the library routines that it pulls in
    ram: int  # its static data and its deepest stack
    cycles: Mapping[str, Spread]
    known_answer: KnownAnswer  # a public key, a product, or else the first that was timed
    hooks: tuple[str, ...] = ()  # the firmware's functions, for which the harness stood in
    watchdog_interval: int | None = None  # the most cycles seen without a call of that hook

    def to_json(self) -> dict[str, object]:
        """The object that `bench --json` prints."""
        return {
            "format": _FORMAT,
            "target": self.target,
            "method": self.method,
            **({} if self.unit == "cycles" else {"unit": self.unit}),
            "flash": self.flash,
            "ram": self.ram,
            **({"hooks": list(self.hooks)} if self.hooks else {}),
            **({"watchdog_interval": self.watchdog_interval} if self.watchdog_interval else {}),
            "cycles": {name: dataclasses.asdict(spread) for name, spread in self.cycles.items()},
        }


def bench(
    kernel: Kernel, prefix: str, files: Mapping[str, str], only: Collection[str] | None = None
) -> Measurement:
    """Build the kernel and measure it. Raises ProofFailedError if it gives a wrong answer.

    A function that is not among `only` runs once, for its answer and its stack.
    """
    with open_session(kernel, prefix, files, caches=True) as session:
        cases = known_answers(kernel, session.functions)
        timings: dict[str, list[int]] = {}
        silence = 0
        for case in cases:
            if only is None or case.function in only or case.function not in timings:
                result = checked_call(session, case)
                timings.setdefault(case.function, []).append(result.cycles)
                silence = max(silence, result.silence or 0)
    program = session.program
    shown = next(name for name in ("public_key", "fe_mul", *timings) if name in timings)
    return Measurement(
        target=kernel.target.name,
        method=program.method,
        unit=program.unit,
        flash=program.flash,
        ram=program.static_ram + session.deepest_stack,
        cycles={
            name: Spread(min(times), round(mean(times)), max(times))
            for name, times in timings.items()
            if only is None or name in only
        },
        known_answer=next(case for case in cases if case.function == shown),
        hooks=session.header.hooks,
        watchdog_interval=silence or None,
    )


def timed_functions(kernel: Kernel, prefix: str, files: Mapping[str, str]) -> list[str]:
    exported = Header(kernel, prefix, files[f"{prefix}.h"]).functions
    return list(dict.fromkeys(case.function for case in known_answers(kernel, exported)))


def checked_call(session: Session, case: KnownAnswer, runs: int = _RUNS) -> Result:
    result = session.call(case.function, *case.inputs, runs=runs)
    if result.status or result.output != case.output:
        raise session.failure(
            case.function,
            case.inputs,
            "gave a wrong answer",
            f"expected: {case.output.hex() or 'status 0'}",
            f"got:      {f'status {result.status}' if result.status else result.output.hex()}",
        )
    return result
