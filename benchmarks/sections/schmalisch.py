"""Schmalisch and Timmermann's Tables 6 to 8: the operations of each method, at their prices."""

from collections.abc import Callable

from benchmarks.files import PUBLISHED
from benchmarks.jobs import Counting, Setup
from benchmarks.layout import Finding, Results, Section, findings, number, percent, span, table
from curvesmith.generator.costs import published
from curvesmith.generator.costs.model import Counts, Prices, Work

Method = tuple[str, str]  # `scalar` and `coordinates`
Costs = dict[Method, list[float]]  # for each degree

_PAPER = PUBLISHED["schmalisch"]
_RUNS = 100_000  # that the paper's prices are totals of
_SPECS = {163: "b163"} | {m: f"benchmarks/curves/c2tnb{m}v1.curve" for m in (191, 239)}

_TWO_Q_PLUS_P, _LADDER = ("naf_2qp", "affine"), ("ladder", "lopez_dahab")
_THEIRS = [
    ("naf", "affine"),
    _TWO_Q_PLUS_P,
    ("ladder", "affine"),
    *(("naf", system) for system in ("jacobian", "lopez_dahab", "projective")),
    _LADDER,
]
_METHODS = [*_THEIRS, *(("signed_window(window=4)", system) for system in ("affine", "lambda"))]
_FORMS: dict[str, Callable[[float], str]] = {
    "table6": "{:.2f}".format,
    "table7": "{:.2f}".format,
    "table8": number,
}


def _job(method: Method, degree: int) -> Counting:
    setup = Setup(_SPECS[degree], "c").but(api="point", timing="variable", mul="comb_lr", inv="eea")
    return Counting(setup.but(scalar=method[0], coordinates=method[1]))


def _prices(name: str, method: Method, degree: int) -> Prices:
    if name == "table8":
        return published.hardware_prices(degree, has_inverter=method[1] == "affine")
    return Prices(*(time / _RUNS for time in _PAPER["prices"][name][[*_SPECS].index(degree)]))


def _ours(results: Results, name: str) -> Costs:
    def cost(method: Method, degree: int) -> float:
        return Work(Counts(**results[_job(method, degree)])).cost(_prices(name, method, degree))

    return {method: [cost(method, degree) for degree in _SPECS] for method in _METHODS}


def _printed(name: str) -> Costs:
    return {(scalar, system): _PAPER[name][scalar][system] for scalar, system in _THEIRS}


def _recomputed(name: str) -> Costs:
    """From the paper's own counts, which give its ladder's coordinates no closer name."""

    def cost(method: Method, degree: int) -> float:
        work = published.methods(degree)[("ladder", "projective") if method == _LADDER else method]
        return work.cost(_prices(name, method, degree))

    return {method: [cost(method, degree) for degree in _SPECS] for method in _THEIRS}


def _table(results: Results, name: str) -> str:
    ours, printed, recomputed = _ours(results, name), _printed(name), _recomputed(name)
    rows = []
    for method in _METHODS:
        sources = [costs.get(method) for costs in (ours, printed, recomputed)]
        cells = (_FORMS[name](s[at]) if s else "" for at in range(len(_SPECS)) for s in sources)
        rows.append([_name(method), *cells])
    headings = (text for degree in _SPECS for text in (f"{degree}: ours", "printed", "recomputed"))
    return table(("method", *headings), rows)


def _name(method: Method) -> str:
    return f"`{method[0]}` in `{method[1]}`"


def _fastest(claim: str, winner: Method, tables: list[Costs], among: list[Method]) -> Finding:
    cases = [{m: costs[m][at] for m in among} for costs in tables for at in range(len(_SPECS))]
    best = [min(case, key=case.__getitem__) for case in cases]
    rivals = [min((m for m in among if m != winner), key=case.__getitem__) for case in cases]
    margins = [case[rival] / case[winner] for case, rival in zip(cases, rivals, strict=True)]
    names = " or ".join(dict.fromkeys(map(_name, rivals)))
    evidence = f"the best other, {names}, takes {span(margins)} times as long"
    return Finding(claim, evidence, [method == winner for method in best], among == _THEIRS)


def _findings(results: Results) -> str:
    software = [_ours(results, name) for name in ("table6", "table7")]
    hardware = _ours(results, "table8")
    savings = [1 - a / b for a, b in zip(hardware[_TWO_Q_PLUS_P], hardware[_LADDER], strict=True)]
    again = "Beyond the paper: the same, against signed windows too"
    return findings(
        _fastest("In software the projective ladder is the fastest", _LADDER, software, _THEIRS),
        _fastest(again, _LADDER, software, _METHODS),
        _fastest("In hardware 2Q + P is the fastest", _TWO_Q_PLUS_P, [hardware], _THEIRS),
        _fastest(again, _TWO_Q_PLUS_P, [hardware], _METHODS),
        Finding(
            "There it beats the projective ladder, by up to 40%",
            f"it saves {span(savings, percent)}",
            [saving > 0 for saving in savings],
        ),
    )


def _disagreement(name: str) -> str:
    printed, recomputed = _printed(name), _recomputed(name)
    pairs = (pair for m in _THEIRS for pair in zip(printed[m], recomputed[m], strict=True))
    return percent(max(abs(again / given - 1) for given, again in pairs))


def _content(results: Results) -> dict[str, str]:
    tables = {name: _table(results, name) for name in _FORMS}
    errors = {f"{name}_off": _disagreement(name) for name in _FORMS}
    return {**tables, **errors, "findings": _findings(results)}


SECTION = Section("schmalisch", [_job(m, degree) for degree in _SPECS for m in _METHODS], _content)
