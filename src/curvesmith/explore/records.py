"""The results as JSON and as CSV."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict

from curvesmith.explore.combinations import Failure, choices_of
from curvesmith.explore.measuring import CORE_FUNCTIONS, FUNCTIONS, Measured, Row
from curvesmith.explore.modelling import Estimate, Ranking
from curvesmith.generator.costs.model import OPERATIONS, Counts, Prices
from curvesmith.keys import KERNEL_KEYS

_FORMAT = 1
_COUNTS = tuple(f"{name}_count" for name in OPERATIONS)
_PRICES = tuple(f"{name}_cost" for name in OPERATIONS)
# A spreadsheet runs a cell that starts with one of these as a formula.
_FORMULA_STARTS = ("=", "+", "-", "@")

_Record = dict[str, object]


def measured_json(rows: Sequence[Row]) -> _Record:
    records = [_failure(row) if isinstance(row, Failure) else _measured(row) for row in rows]
    return {"format": _FORMAT, "proved": False, "rows": records}


def modelled_json(results: Sequence[Ranking | Failure]) -> _Record:
    rows: list[_Record] = []
    break_even: list[_Record] = []
    for result in results:
        if isinstance(result, Failure):
            rows.append(_failure(result))
            continue
        varied = {"varied": dict(result.varied)}
        rows += [
            {
                **varied,
                "choices": _method(estimate),
                "cost": _rounded(estimate.cost),
                "operations": _operations(estimate.work.counts),
                "costs": _prices(estimate.prices),
            }
            for estimate in result.estimates
        ]
        break_even += [
            {
                **varied,
                "scalar": str(b.scalar),
                "against": str(b.against),
                "ratio": _rounded(b.ratio),
            }
            for b in result.break_even
        ]
    return {"format": _FORMAT, "method": "model", "rows": rows, "break_even": break_even}


def measured_csv(rows: Sequence[Row]) -> str:
    timed = {name for row in rows if isinstance(row, Measured) for name in row.cycles}
    functions = [name for name in FUNCTIONS if name in CORE_FUNCTIONS or name in timed]
    figures = ("method", "unit", *functions, "flash", "ram", *_COUNTS, "pareto", "error")
    gains = [f"{name}_speedup" for name in functions if "extensions" in rows[0].varied]
    papers = [name for row in rows if isinstance(row, Measured) for name in _published(row)]
    columns = [*rows[0].varied, *KERNEL_KEYS, *figures, *gains, *papers]
    return _csv(columns, map(_measured_cells, rows))


def modelled_csv(results: Sequence[Ranking | Failure]) -> str:
    lines: list[_Record] = []
    for result in results:
        if isinstance(result, Failure):
            lines.append({**result.varied, "error": result.reason})
            continue
        ratios = {b.scalar: _rounded(b.ratio) for b in result.break_even}
        lines += [
            {
                **result.varied,
                **_method(estimate),
                "method": "model",
                "cost": _rounded(estimate.cost),
                **dict(zip(_COUNTS, _operations(estimate.work.counts).values(), strict=True)),
                **dict(zip(_PRICES, _prices(estimate.prices).values(), strict=True)),
                "break_even": ratios.get(estimate.method.scalar),
            }
            for estimate in result.estimates
        ]
    keys = (*results[0].varied, "scalar", "coordinates", "inv", "timing")
    return _csv([*keys, "method", "cost", *_COUNTS, *_PRICES, "break_even", "error"], lines)


def _failure(failure: Failure) -> _Record:
    return {"varied": dict(failure.varied), "error": failure.reason}


def _measured(row: Measured) -> _Record:
    report = row.measurement.to_json()
    del report["format"], report["target"]
    return {
        "varied": dict(row.varied),
        "choices": choices_of(row.kernel),
        **report,
        **({"operations": _operations(row.operations)} if row.operations else {}),
        "pareto": row.is_on_front,
        **({"speedup": _speedups(row)} if row.speedups else {}),
        **({"published": list(map(asdict, row.published))} if row.published else {}),
    }


def _speedups(row: Measured) -> dict[str, float]:
    return {name: round(ratio, 3) for name, ratio in row.speedups.items()}


def _measured_cells(row: Row) -> _Record:
    if isinstance(row, Failure):
        return {**row.varied, "error": row.reason}
    measurement = row.measurement
    counts = _operations(row.operations).values() if row.operations else ()
    return {
        **row.varied,
        **choices_of(row.kernel),
        "method": measurement.method,
        "unit": measurement.unit,
        **row.cycles,
        "flash": measurement.flash,
        "ram": measurement.ram,
        **dict(zip(_COUNTS, counts, strict=False)),
        "pareto": int(row.is_on_front),
        **{f"{name}_speedup": ratio for name, ratio in _speedups(row).items()},
        **_published(row),
    }


def _published(row: Measured) -> _Record:
    """Where the paper has two figures for one thing, the first."""
    cells: _Record = {}
    for comparison in row.published:
        if comparison.figure not in FUNCTIONS:
            cells[comparison.figure] = comparison.ours
        cells.setdefault(f"{comparison.figure}_paper", comparison.paper)
        cells.setdefault(f"{comparison.figure}_paper_source", comparison.source)
    return cells


def _method(estimate: Estimate) -> dict[str, str]:
    return {
        "scalar": str(estimate.method.scalar),
        "coordinates": str(estimate.method.coordinates),
        **({"inv": str(estimate.inv)} if estimate.inv else {}),
        "timing": estimate.timing,
    }


def _operations(counts: Counts) -> dict[str, float]:
    return {name: round(float(count), 1) for name, count in asdict(counts).items()}


def _prices(prices: Prices) -> dict[str, float]:
    return {name: _rounded(price) for name, price in asdict(prices).items()}


def _rounded(number: float) -> float:
    """The unit is the user's, so what counts is significant digits."""
    return float(f"{number:.8g}")


def _csv(columns: Sequence[str], lines: Iterable[Mapping[str, object]]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(columns)), lineterminator="\n")
    writer.writeheader()
    writer.writerows({column: _inert(cell) for column, cell in line.items()} for line in lines)
    return text.getvalue()


def _inert(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    text = "".join(c if c.isprintable() else " " for c in cell).strip()
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text
