"""What `auto` gives on small CPUs, beside the fastest code known."""

from dataclasses import dataclass
from math import inf

from benchmarks.files import PUBLISHED
from benchmarks.jobs import CORE, FIELD, Attempt, Figures, Setup, Timing
from benchmarks.layout import Cell, Results, Section, code, curve_name, number, ratio, table


@dataclass(frozen=True)
class Row:
    job: Timing
    function: str
    record: str | None  # its name in published.toml
    limit: int | None  # the full test suite fails above this


def _avr(curve: str, **settings: object) -> Timing:
    return Timing(Setup(curve, "atmega128").but(**settings), CORE)


def _arm(target: str) -> Timing:
    return Timing(Setup("k233", target), CORE, one_scalar=True)


OPCODES = "gfmul,shift,msb"
SMALL = Setup("k163", "atmega128").but(api="ecdh", max_flash=5500, max_ram=600)

ROWS = (
    Row(Timing(Setup("k163", "atmega128").but(api="field"), FIELD), "fe_mul", "relic_mul", 4_400),
    Row(_avr("k163"), "fe_mul", "relic_mul", None),
    Row(_avr("k163"), "point_mul", "relic_k163", 2_380_000),
    Row(_avr("k163", timing="variable"), "point_mul", "relic_k163", 1_900_000),
    Row(_avr("b163"), "point_mul", "relic_b163", 5_300_000),
    Row(_avr("b163", extensions=OPCODES), "point_mul", "shi_yan", 3_000_000),
    Row(_avr("k163", extensions=OPCODES), "point_mul", None, 1_500_000),
    Row(Attempt(SMALL, ("ecdh",), sized=True), "ecdh", "tinyecck", 8_400_000),
    Row(_arm("cortex-m0plus"), "point_mul", "x25519", 3_000_000),
    Row(_arm("cortex-m4"), "point_mul", "gls254", 1_600_000),
)


def _shown(figures: Figures, name: str, with_sizes: bool) -> str:
    if not with_sizes:
        return number(figures[name])
    return (
        f"{number(figures[name])} in {number(figures['flash'])} and {number(figures['ram'])} bytes"
    )


def _cells(row: Row, results: Results) -> list[Cell]:
    setup, figures = row.job.setup, results[row.job]
    keys = ", ".join(code(setup.target, *setup.assignments))
    clock = "simulator" if setup.target == "atmega128" else "model"
    start = [keys, f"{curve_name(setup.spec)} `{row.function}`", clock]
    limit = row.limit or ""
    if not row.record:
        return [*start, "none known", figures[row.function], "", "", limit]
    record = PUBLISHED["records"][row.record]
    start.append(f"{record['holder']}; {record['origin']}")
    theirs = _shown(record, "cycles", "flash" in record)
    if not figures:
        return [*start, "does not fit", theirs, "", limit]
    ours = _shown(figures, row.function, "flash" in record)
    return [*start, ours, theirs, ratio(record["cycles"] / figures[row.function]), limit]


def _content(results: Results) -> dict[str, str]:
    headings = ("target", "kernel", "ours from", "the record", "ours", "theirs", "ratio", "limit")
    wins = [
        results[row.job].get(row.function, inf) < PUBLISHED["records"][row.record]["cycles"]
        for row in ROWS
        if row.record
    ]
    return {
        "table": table(headings, (_cells(row, results) for row in ROWS), words=4),
        "wins": f"{sum(wins)} of the {len(wins)}",
        "k163_record": number(PUBLISHED["records"]["relic_k163"]["cycles"]),
    }


SECTION = Section("records", list(dict.fromkeys(row.job for row in ROWS)), _content)
