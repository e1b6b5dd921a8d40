"""The results as text."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict

from curvesmith.explore.combinations import Failure, choices_of
from curvesmith.explore.measuring import FUNCTIONS, Measured, Row
from curvesmith.explore.modelling import MEASURED, Costs, Ranking
from curvesmith.explore.published import AUTHORS
from curvesmith.generator.costs.model import Counts
from curvesmith.keys import AUTO
from curvesmith.measure import qemu
from curvesmith.measure.mac2424 import LEFT_OUT
from curvesmith.targets import is_mac2424

NO_PROOFS = (
    "Answers were checked against the reference interpreter. No proofs ran; `gen` runs them."
)
_CLOCKS = {"simulator": "a cycle-exact simulator", "native": "this host", "model": "a timing model"}
_LETTERS = {"I": "inv", "M": "mul", "S": "sqr", "A": "add"}
_NUMBERS = (*FUNCTIONS, "flash", "RAM", *_LETTERS, "cost", "I/M", "ours", "paper")
_REASON = "reason"


def clock_name(unit: str, method: str) -> str:
    return f"{unit} under qemu-user" if unit == qemu.UNIT else f"{unit} on {_CLOCKS[method]}"


def measured_text(rows: Sequence[Row]) -> str:
    measured = [row for row in rows if isinstance(row, Measured)]
    varied, choices = list(rows[0].varied), [choices_of(row.kernel) for row in measured]
    keys = dict.fromkeys(key for chosen in choices for key in chosen if key not in varied)
    differing = [key for key in keys if len({chosen.get(key) for chosen in choices}) > 1]
    clocks = dict.fromkeys((row.measurement.unit, row.measurement.method) for row in measured)
    columns = ["", *varied, *FUNCTIONS, "flash", "RAM", *_LETTERS, "timing", *differing]
    table = _align([*columns, *["clock"] * (len(clocks) > 1)], list(map(_cells, rows)))
    if not measured:
        return "\n".join(table)
    common = "; ".join(f"{key} = {choices[0][key]}" for key in keys if key not in differing)
    sources = " and ".join(clock_name(*clock) for clock in clocks)
    notes = [
        "* marks the Pareto front of time, flash and RAM.",
        f"Times are mean {sources}. Sizes are bytes.",
    ]
    if len(clocks) > 1:
        notes.append("Each clock has a front of its own.")
    if any(row.operations for row in measured):
        notes.append(
            "I, M, S, A: inversions, multiplications, squarings, additions in a point_mul."
        )
    if any(is_mac2424(row.kernel.target) for row in measured):
        notes += LEFT_OUT
    title = f"{measured[0].kernel.name}: {common}"
    more = [*_speedups(measured), *_published(measured)]
    return "\n".join([title, "", *table, *more, "", *notes, NO_PROOFS])


def _published(rows: Sequence[Measured]) -> list[str]:
    """Each figure once, under the varied keys that it depends on."""
    lines = {
        (c.figure, c.paper, c.ours): {
            "figure": c.figure,
            **{key: value for key, value in c.choices.items() if key in row.varied},
            "ours": f"{c.ours:,}",
            "paper": f"{c.paper:,}",
            "source": c.source,
        }
        for row in rows
        for c in row.published
    }
    if not lines:
        return []
    ordered = sorted(lines.values(), key=lambda line: line["figure"])
    table = _align(["figure", *rows[0].varied, "ours", "paper", "source"], ordered)
    title = f"Beside the cycles of {AUTHORS}, where they have a figure for the same choices:"
    return ["", title, "", *(f"   {line}" for line in table)]


def _speedups(rows: Sequence[Measured]) -> list[str]:
    gains = [
        {**row.varied, **{name: f"{ratio:.2f}x" for name, ratio in row.speedups.items()}}
        for row in rows
        if row.speedups
    ]
    if not gains:
        return []
    table = _align([*rows[0].varied, *FUNCTIONS], gains)
    return ["", "Speed-up against `extensions = none`:", "", *(f"   {line}" for line in table)]


def modelled_text(results: Sequence[Ranking | Failure], costs: Costs) -> str:
    if costs is None:
        source = "the back end's cycles: exact for assembly, a weighted count of operations for C"
        if any(isinstance(r, Ranking) and is_mac2424(r.kernel.target) for r in results):
            source += ", and the primitives alone on mac2424"
    elif costs == MEASURED:
        source = "measured as by `bench`, and the back end's cycles for all else"
    else:
        source = "as given, and nothing else costs anything"
    lines = ["A model of point_mul, not a measurement.", f"Costs of field operations are {source}."]
    for result in results:
        title = "; ".join(f"{key} = {value}" for key, value in result.varied.items())
        if isinstance(result, Failure):
            lines += ["", f"{title}: {result.reason}"]
        else:
            subject = f"{result.kernel.name} for {result.kernel.target.name}"
            lines += ["", f"{subject}: {title}" if title else subject, *_ranking(result)]
    return "\n".join(lines)


def _cells(row: Row) -> dict[str, str]:
    if isinstance(row, Failure):
        return {**row.varied, _REASON: row.reason}
    chosen = choices_of(row.kernel)
    return {
        "": "*" if row.is_on_front else " ",
        **chosen,
        **{
            key: f"{AUTO}: {chosen[key]}"
            if asked == AUTO and key in chosen
            else chosen.get(key, asked)
            for key, asked in row.varied.items()
        },
        **{name: f"{cycles:,}" for name, cycles in row.cycles.items()},
        "flash": f"{row.measurement.flash:,}",
        "RAM": f"{row.measurement.ram:,}",
        **(_counts(row.operations) if row.operations else {}),
        "clock": "count" if row.measurement.unit == qemu.UNIT else row.measurement.method,
    }


def _ranking(ranking: Ranking) -> Iterator[str]:
    for timing, prices in {e.timing: e.prices for e in ranking.estimates}.items():
        each = ", ".join(f"{name} = {_figure(price)}" for name, price in asdict(prices).items())
        yield f"  timing = {timing}: {each}; I/M = {prices.inv / prices.mul:.1f}"
    yield ""
    estimates = [
        {
            "scalar": str(estimate.method.scalar),
            "coordinates": str(estimate.method.coordinates),
            **({"inv": str(estimate.inv)} if estimate.inv else {}),
            "cost": _figure(estimate.cost),
            **_counts(estimate.work.counts),
            "timing": estimate.timing,
        }
        for estimate in ranking.estimates
    ]
    yield from _align(["scalar", "coordinates", "inv", "cost", *_LETTERS, "timing"], estimates)
    if ranking.break_even:
        yield from ("", "Break-even: affine coordinates pay while I/M is below this.", "")
        ratios = [
            {"scalar": str(b.scalar), "I/M": f"{b.ratio:.1f}", "against": str(b.against)}
            for b in ranking.break_even
        ]
        yield from _align(["scalar", "I/M", "against"], ratios)


def _counts(counts: Counts) -> dict[str, str]:
    return {letter: f"{getattr(counts, name):,.0f}" for letter, name in _LETTERS.items()}


def _figure(number: float) -> str:
    return f"{number:,.0f}" if number >= 1000 else f"{number:.4g}"


def _align(headings: Sequence[str], rows: Sequence[Mapping[str, str]]) -> list[str]:
    """An empty column is left out. A reason runs on across the columns that its row lacks."""
    columns = [name for name in dict.fromkeys(headings) if any(name in row for row in rows)]
    widths = {name: max(len(name), *(len(row.get(name, "")) for row in rows)) for name in columns}

    def line(row: Mapping[str, str]) -> str:
        last = max(index for index, name in enumerate(columns) if name in row)
        cells = [
            f"{row.get(name, ''):{'>' if name in _NUMBERS else '<'}{widths[name]}}"
            for name in columns[: last + 1]
        ]
        return "  ".join([*cells, row.get(_REASON, "")]).rstrip()

    return [line({name: name for name in columns}), *map(line, rows)]
