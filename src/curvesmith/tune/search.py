"""Measures what `auto` picks, then the model's front, and then climbs from the fastest."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from curvesmith.generator import pareto
from curvesmith.model import Choices, Kernel
from curvesmith.tune import seeds
from curvesmith.tune.neighbours import ALGORITHM_KEYS, dialects, neighbours, with_choices
from curvesmith.tune.trials import Trial, attempt
from curvesmith.workers import run_all, tidily

# Timings on a host wander by this much, and a winner must be more than lucky.
_HOST_NOISE = 0.03
# A neighbour that the model finds this many times as slow as the winner is not built.
_HOPELESS = 3

# Opens a bar for a stage, which is told the designs that are still open, and their total.
Progress = Callable[[str], AbstractContextManager[Callable[[list[str], int], None]]]
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Outcome:
    function: str
    trials: Sequence[Trial]  # each design once; the first is what `auto` picks
    winner: Trial
    is_finished: bool  # every neighbour of the winner was tried

    @property
    def front(self) -> list[Trial]:
        return pareto.front(self.trials, lambda trial: trial.costs)


def tune(asked: Kernel, auto: Trial, most: int, progress: Progress) -> Outcome:
    """`most` bounds the designs that are measured, `auto`'s among them."""
    [function] = auto.measurement.cycles
    search = _Search(asked, function, most, progress, [auto], auto, {auto.kernel.choices})
    search.sow()
    is_finished = search.climb()
    distinct: dict[object, Trial] = {}
    for trial in (auto, search.winner, *search.trials):
        distinct.setdefault((trial.algorithms, trial.costs[1:]), trial)
    winner = distinct[search.winner.algorithms, search.winner.costs[1:]]
    return Outcome(function, list(distinct.values()), winner, is_finished)


@dataclass
class _Search:
    asked: Kernel
    function: str
    most: int
    progress: Progress
    trials: list[Trial]
    winner: Trial
    seen: set[Choices]

    @property
    def room(self) -> int:
        return self.most - len(self.trials)

    def sow(self) -> None:
        """Half of the trials go to the model's front, and the rest are kept for climbing."""
        if not (share := self.room // 2):
            return
        kernels = dialects(self._within_budgets(self.asked))
        fronts = self._run("modelling", seeds.modelled_front, kernels)
        # With room for its tables, the fastest of a front is faster still.
        roomy = [self._within_budgets(front[0].kernel) for front in fronts if front]
        tight = [seed.kernel for seed in seeds.spread_out(fronts)]
        self._measure("measuring", self._unseen([*roomy, *tight])[:share])

    def climb(self) -> bool:
        while untried := self._unseen(
            neighbours(self._within_budgets(self.winner.kernel), self.asked)
        ):
            if self.room <= 0:
                return False
            self._measure("refining", untried[: self.room], self.winner.modelled * _HOPELESS)
        return True

    def _measure(
        self, stage: str, kernels: Sequence[Kernel], hopeless: float | None = None
    ) -> None:
        self.seen.update(kernel.choices for kernel in kernels)
        work = partial(tidily, partial(attempt, function=self.function, hopeless=hopeless))
        for trial in filter(None, self._run(stage, work, kernels)):
            self.trials.append(trial)
            self.seen.add(trial.kernel.choices)
            noise = _HOST_NOISE if trial.measurement.method == "native" else 0
            if trial.cycles < self.winner.cycles * (1 - noise):
                self.winner = trial

    def _run(
        self, stage: str, work: Callable[[Kernel], _Result], kernels: Sequence[Kernel]
    ) -> list[_Result]:
        with self.progress(f"best {self.winner.cycles:,} of {len(self.trials)}; {stage}") as show:

            def report(remaining: list[Kernel]) -> None:
                show(list(map(self._label, remaining)), len(kernels))

            return run_all(work, kernels, report, "a measurement")

    def _label(self, kernel: Kernel) -> str:
        own, best = kernel.choices.spelled(), self.winner.kernel.choices.spelled()
        keys = (key for key in ("word", "language", *ALGORITHM_KEYS) if key in own)
        return next((f"{key} = {own[key]}" for key in keys if own[key] != best.get(key)), "")

    def _unseen(self, kernels: Sequence[Kernel]) -> list[Kernel]:
        return list({k.choices: k for k in kernels if k.choices not in self.seen}.values())

    def _within_budgets(self, kernel: Kernel) -> Kernel:
        """Those that `auto` applied: the user's, or the target's defaults."""
        applied = self.trials[0].kernel.choices
        return with_choices(kernel, max_flash=applied.max_flash, max_ram=applied.max_ram)
