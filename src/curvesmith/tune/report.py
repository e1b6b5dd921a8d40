"""What a search found: as a spec whose comments draw the front, as JSON, and as a picture."""

import math
from collections.abc import Iterator, Sequence

from curvesmith.dsl.spelling import spell_spec
from curvesmith.explore import plot
from curvesmith.explore.combinations import choices_of
from curvesmith.explore.measuring import Measured
from curvesmith.explore.tables import NO_PROOFS, clock_name
from curvesmith.keys import AUTO
from curvesmith.tune.search import Outcome
from curvesmith.tune.trials import Trial

BANNER = "# Written by curvesmith tune."
_FORMAT = 1
_MARKS_PER_DOUBLING = 4


def spec(outcome: Outcome) -> str:
    comments = "".join(f"# {line}".rstrip() + "\n" for line in _findings(outcome))
    return f"{BANNER}\n#\n{comments}\n{spell_spec(outcome.winner.kernel)}"


def record(outcome: Outcome) -> dict[str, object]:
    front = outcome.front

    def row(trial: Trial) -> dict[str, object]:
        figures = trial.measurement.to_json()
        del figures["format"], figures["target"]
        return {"choices": choices_of(trial.kernel), **figures, "pareto": trial in front}

    return {
        "format": _FORMAT,
        "proved": False,
        "function": outcome.function,
        "finished": outcome.is_finished,
        "rows": list(map(row, outcome.trials)),
        "winner": outcome.trials.index(outcome.winner),
        "spec": spell_spec(outcome.winner.kernel),
    }


def picture(outcome: Outcome) -> str:
    front, heading = outcome.front, "against the winner"
    rows = [
        Measured({heading: _name(t, outcome)}, t.kernel, t.measurement, None, t in front)
        for t in sorted(outcome.trials, key=lambda trial: trial.costs)
    ]
    return plot.draw(rows, outcome.function)


def _findings(outcome: Outcome) -> Iterator[str]:
    auto, winner = outcome.trials[0], outcome.winner
    clock = clock_name(winner.measurement.unit, winner.measurement.method)
    count = len(outcome.trials)
    yield f"{outcome.function}, in mean {clock}; sizes in measured bytes."
    yield f"The Pareto front of {count} design{'s' * (count > 1)}, with the winner marked."
    yield f"Each {_MARKS_PER_DOUBLING} marks of a bar double the time."
    yield ""
    front = outcome.front
    yield from _chart([winner, *(trial for trial in front if trial is not winner)], outcome)
    yield ""
    if winner is auto:
        yield "Nothing was faster than what `auto` picks."
    else:
        saved = 1 - winner.cycles / auto.cycles
        yield f"The winner takes {saved:.1%} less time than what `auto` picks ({auto.cycles:,})."
    if not outcome.is_finished:
        yield "The trials ran out with neighbours of the winner untried; raise --trials to go on."
    yield NO_PROOFS


def _chart(trials: Sequence[Trial], outcome: Outcome) -> Iterator[str]:
    """The most flash comes first."""
    fastest = max(min(trial.cycles for trial in trials), 1)
    rows = [("", "flash", "RAM", outcome.function, "", "against the winner")]
    for trial in sorted(trials, key=lambda trial: (-trial.measurement.flash, trial.cycles)):
        cycles, flash, ram = (f"{figure:,}" for figure in trial.costs)
        bar = "=" * (1 + round(_MARKS_PER_DOUBLING * math.log2(max(trial.cycles / fastest, 1))))
        is_winner = trial is outcome.winner
        rows.append((">" * is_winner, flash, ram, cycles, bar, _name(trial, outcome)))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(f"{c:{side}{w}}" for c, side, w in zip(row, "<>>><<", widths, strict=True))


def _name(trial: Trial, outcome: Outcome) -> str:
    if trial is outcome.winner:
        return "the winner"
    own, best = trial.kernel.choices.spelled(), outcome.winner.kernel.choices.spelled()
    keys = [key for key in {**own, **best} if own.get(key) != best.get(key)]
    keys = [key for key in keys if not key.startswith("max_")] or keys
    return "; ".join(f"{key} = {own.get(key, AUTO)}" for key in keys)
