"""Chung, Sim and Lee: their field and their kP, on our model of the MAC2424."""

from benchmarks.files import PUBLISHED
from benchmarks.jobs import FIELD, Figures, Job, Profiling, Reduction, Setup, Timing
from benchmarks.layout import (
    Cell,
    Finding,
    Results,
    Section,
    beside,
    findings,
    number,
    percent,
    ratio,
    table,
)
from curvesmith.explore.published import FIGURES

_PAPER = PUBLISHED["chung"]
_CHOICES = {"timing": "variable", "mul": "column", "reduce": "divide", "inv": "bp"}
_WINDOWS = {"scalar": "signed_window(window = 4)"}
_SYSTEMS = ("mixed", "modified_jacobian", "affine")
_MNEMONICS = ("multiply", "multiply_add", "divide_step")

# Each row is a figure, and the one choice that it differs in.
_FIELD_ROWS: list[tuple[str, dict[str, str]]] = [
    ("fe_add", {}),
    ("fe_sub", {}),
    ("fe_mul", {}),
    ("fe_mul", {"mul": "karatsuba(depth = 1)"}),
    ("fe_mul", {"mul": "row"}),
    ("fe_mul", {"reduce": "fold"}),
    ("fe_sqr", {}),
    ("reduction", {}),
    ("reduction", {"reduce": "fold"}),
    ("fe_inv", {}),
    ("fe_inv", {"inv": "im"}),
    ("fe_inv", {"reduce": "fold"}),
    ("fe_inv", {"inv": "im", "reduce": "fold"}),
]


def _job(figure: str, **changes: str) -> Job:
    setup = Setup("oef160", "mac2424").but(**_CHOICES | changes)
    if figure == "point_mul":
        return Timing(setup.but(api="point", **_WINDOWS), (figure,), counted=True)
    if figure == "reduction":
        return Reduction(setup.but(api="field"))
    return Profiling(setup.but(api="field"), ("fe_add", "fe_sub", *FIELD), _MNEMONICS)


def _theirs(figure: str, **changes: str) -> list[tuple[int, str]]:
    """Each figure that the paper has for these choices, and where."""
    if figure in _PAPER["table3"]:
        return [(_PAPER["table3"][figure], "table 3")]
    chosen = _CHOICES | _WINDOWS | changes
    return [
        (cycles, source)
        for name, choices, cycles, source in FIGURES
        if name == figure and choices.items() <= chosen.items()
    ]


def _field(results: Results) -> str:
    rows: list[list[Cell]] = []
    for figure, changes in _FIELD_ROWS:
        figures = results[_job(figure, **changes)]
        counts: list[Cell] = ["", "", ""]
        if figure != "reduction":
            plain, adding, steps = (figures[f"{figure}.{name}"] for name in _MNEMONICS)
            counts = [plain + adding, steps, figures[f"{figure}.moves"]]
        name = "one reduction" if figure == "reduction" else f"`{figure}`"
        choice = ", ".join(f"`{key} = {value}`" for key, value in changes.items())
        theirs = "; ".join(f"{number(n)} ({where})" for n, where in _theirs(figure, **changes))
        rows.append([name, choice, theirs, figures[figure], *counts])
    headings = ("cycles of", "choice", "the paper", "our model")
    return table((*headings, "multiplies", "division steps", "loads and stores"), rows, words=3)


def _points(results: Results) -> str:
    prices = {name: _theirs(f"fe_{name}")[0][0] for name in ("add", "mul", "sqr", "inv")}
    rows: list[list[Cell]] = []
    for system in _SYSTEMS:
        figures = results[_job("point_mul", coordinates=system)]
        counts = _counts(figures)
        if system == "mixed":
            counts = beside(counts, _counts(_PAPER["operations"]))
        priced = sum(figures[name] * price for name, price in prices.items())
        [(theirs, _)] = _theirs("point_mul", coordinates=system)
        rows.append([f"`{system}`", counts, figures["point_mul"], priced, theirs])
    headings = ("`coordinates`", "operations", "our model", "at the paper's prices", "its table 6")
    return table(headings, rows, words=2)


def _counts(figures: Figures) -> str:
    return " + ".join(f"{number(figures[name])}{name[0].upper()}" for name in ("inv", "mul", "sqr"))


def _findings(results: Results) -> str:
    def beats(claim: str, figure: str, **changes: str) -> Finding:
        factor = results[_job(figure, **changes)][figure] / results[_job(figure)][figure]
        [other] = changes.values()
        return Finding(claim, f"`{other}` takes {ratio(factor)} times as long", [factor > 1])

    ours = [results[_job("point_mul", coordinates=system)]["point_mul"] for system in _SYSTEMS]
    theirs = [_theirs("point_mul", coordinates=system)[0][0] for system in _SYSTEMS]
    saving = beside(percent(1 - ours[0] / ours[1]), percent(1 - theirs[0] / theirs[1]))
    factor = beside(ratio(ours[2] / ours[0]), ratio(theirs[2] / theirs[0]))
    return findings(
        beats("Multiplying by columns beats rows", "fe_mul", mul="row"),
        beats("Karatsuba does not help", "fe_mul", mul="karatsuba(depth = 1)"),
        beats("Division steps beat folding", "reduction", reduce="fold"),
        beats("BP inverts faster than IM", "fe_inv", inv="im"),
        Finding("Mixed coordinates beat modified Jacobian", f"by {saving}", [ours[0] < ours[1]]),
        Finding(
            "Affine coordinates are the slowest",
            f"they take {factor} times as long as `mixed`",
            [ours[2] == max(ours)],
        ),
    )


def _content(results: Results) -> dict[str, str]:
    return {"field": _field(results), "points": _points(results), "findings": _findings(results)}


_JOBS = [
    *(_job(figure, **changes) for figure, changes in _FIELD_ROWS),
    *(_job("point_mul", coordinates=system) for system in _SYSTEMS),
]
SECTION = Section("chung", list(dict.fromkeys(_JOBS)), _content)
