"""The kinds of measurement. A job gives a flat mapping of figures, and can run in any process."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import asdict, dataclass, replace
from functools import partial
from statistics import mean
from typing import Self

from benchmarks.files import ROOT
from curvesmith.dsl import load_kernel
from curvesmith.errors import InputError
from curvesmith.explore.reduction import reduction_cycles
from curvesmith.generator import Generated, generate
from curvesmith.measure import KnownAnswer, Session, open_session, profiles
from curvesmith.measure.benchmark import checked_call
from curvesmith.measure.cases import known_answers
from curvesmith.model import Kernel

PREFIX = "ec"
FIELD = ("fe_mul", "fe_sqr", "fe_inv")
CORE = (*FIELD, "point_mul")

Figures = Mapping[str, float]

# The host's clock is not exact, so the least of many timings counts.
_HOST_ROUNDS, _FIELD_RUNS = 7, 25
_LOADS_AND_STORES = ("ld", "st", "push", "pop", "load")
_HOTTEST = 3


@dataclass(frozen=True)
class Setup:
    """A spec, a target and settings, as on the command line."""

    spec: str  # a shipped name, or a path from the root of the repository
    target: str
    settings: tuple[tuple[str, str], ...] = ()

    def but(self, **settings: object) -> Self:
        merged = dict(self.settings) | {key: str(value) for key, value in settings.items()}
        return replace(self, settings=tuple(sorted(merged.items())))

    @property
    def assignments(self) -> list[str]:
        return [f"{key}={value}" for key, value in self.settings]

    def load(self) -> Kernel:
        spec = str(ROOT / self.spec) if self.spec.endswith(".curve") else self.spec
        return load_kernel(spec, target=self.target, settings=self.assignments)

    def generate(self) -> Generated:
        return generate(self.load(), PREFIX)

    def __str__(self) -> str:
        return " ".join((self.spec, self.target, *self.assignments))


@dataclass(frozen=True)
class Job(ABC):
    setup: Setup

    @property
    def needs_quiet(self) -> bool:
        """Whether it reads the host's clock, so that nothing else may run meanwhile."""
        return False

    @property
    def rounds(self) -> int:
        """How often it takes its turn at that clock. The least of each figure counts."""
        return 1

    @property
    def label(self) -> str:
        """What its figures are kept under."""
        return f"{type(self).__name__.lower()}: {self.setup}"

    @abstractmethod
    def measure(self, generated: Generated) -> Figures: ...

    def built(self, generated: Generated) -> AbstractContextManager[Callable[[], Figures]]:
        """Gives what takes one turn."""
        return nullcontext(partial(self.measure, generated))

    def run(self) -> Figures:
        return self.measure(self.setup.generate())


@dataclass(frozen=True)
class Timing(Job):
    """The mean cycles of each function on the inputs of `curvesmith bench`. Answers are checked."""

    functions: tuple[str, ...] = CORE
    one_scalar: bool = False  # above the field, the first of those inputs alone
    sized: bool = False  # adds `flash` and `ram`, for which every function runs once
    counted: bool = False  # adds what `Counting` gives

    @property
    def needs_quiet(self) -> bool:
        return self.setup.target in ("c", "x86-64")

    @property
    def rounds(self) -> int:
        return _HOST_ROUNDS if self.needs_quiet else 1

    def measure(self, generated: Generated) -> Figures:
        with self.built(generated) as measure:
            return measure()

    @contextmanager
    def built(self, generated: Generated) -> Iterator[Callable[[], Figures]]:
        with open_session(generated.kernel, PREFIX, generated.files, caches=True) as session:
            wanted = session.functions if self.sized else self.functions
            cases = self._cases(generated.kernel, list(wanted))
            counts = _operations(generated) if self.counted else {}
            yield lambda: self._time(session, cases) | counts

    def _time(self, session: Session, cases: Sequence[KnownAnswer]) -> dict[str, float]:
        timings: dict[str, list[int]] = {}
        for case in cases:
            in_field = case.function.startswith("fe_")
            again = case.function in self.functions and (in_field or not self.one_scalar)
            if again or case.function not in timings:
                result = checked_call(session, case, _FIELD_RUNS if in_field else 1)
                timings.setdefault(case.function, []).append(result.cycles)
        figures: dict[str, float] = {name: round(mean(timings[name])) for name in self.functions}
        if self.sized:
            figures["flash"] = session.program.flash
            figures["ram"] = session.program.static_ram + session.deepest_stack
        return figures

    def _cases(self, kernel: Kernel, wanted: Sequence[str]) -> list[KnownAnswer]:
        if self.one_scalar:  # the reference interpreter answers fewer cases for constant time
            kernel = replace(kernel, choices=replace(kernel.choices, timing="constant"))
        with_points = [*wanted, "public_key"] if "point_mul" in wanted else wanted
        return [case for case in known_answers(kernel, with_points) if case.function in wanted]


@dataclass(frozen=True)
class Attempt(Timing):
    """A refusal, as when nothing fits the budgets, is a result too: it gives no figures."""

    def run(self) -> Figures:
        kernel = self.setup.load()
        try:
            generated = generate(kernel, PREFIX)
        except InputError:
            return {}
        return self.measure(generated)


@dataclass(frozen=True)
class Profiling(Job):
    """One traced call of each function, as `curvesmith bench --profile` makes it."""

    functions: tuple[str, ...]
    mnemonics: tuple[str, ...] = ()  # those whose runs are kept
    hottest: bool = False  # keeps the cycles in the costliest functions, as `F.in.NAME`

    def measure(self, generated: Generated) -> Figures:
        figures: dict[str, float] = {}
        for call in profiles(generated.kernel, PREFIX, generated.files, self.functions):
            moves = (n for name, n in call.mix.items() if name.startswith(_LOADS_AND_STORES))
            parts = {"instructions": call.instructions, "moves": sum(moves)}
            parts |= {name: call.mix.get(name, 0) for name in self.mnemonics}
            for name, use in call.caches.items():
                parts |= {f"{name}.accesses": use.accesses, f"{name}.misses": use.misses}
            for name, cycles in list(call.by_function.items())[: _HOTTEST * self.hottest]:
                parts[f"in.{name.removeprefix(f'{PREFIX}_')}"] = cycles
            figures[call.function] = call.cycles
            figures |= {f"{call.function}.{name}": n for name, n in parts.items()}
        return figures


@dataclass(frozen=True)
class Counting(Job):
    """The field operations that `point_mul` is expected to do: `add`, `mul`, `sqr` and `inv`."""

    def measure(self, generated: Generated) -> Figures:
        return _operations(generated)


@dataclass(frozen=True)
class Reduction(Job):
    """One reduction modulo p on the MAC2424."""

    def measure(self, generated: Generated) -> Figures:
        return {"reduction": reduction_cycles(generated.kernel)}


def _operations(generated: Generated) -> dict[str, float]:
    assert generated.operations
    return {name: round(count, 2) for name, count in asdict(generated.operations).items()}
