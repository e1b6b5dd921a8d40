"""What each value of a key costs on the ATmega128, at 163 bits."""

from collections.abc import Mapping

from benchmarks.jobs import FIELD, Attempt, Setup
from benchmarks.layout import Cell, Results, Section, code, ratio, table
from curvesmith.generator import pareto

Rows = Mapping[str, Attempt]

_REFUSED = "refused"
_ARITHMETIC = {"mul": "comb(window = 4)", "sqr": "table(bits = 8)", "reduce": "fixed"}


def _field(**keys: str) -> Attempt:
    setup = Setup("f163", "atmega128").but(
        **_ARITHMETIC | {"inv": "itoh_tsujii(tables = 0)"} | keys
    )
    return Attempt(setup, FIELD, sized=True)


def _points(curve: str, **keys: object) -> Attempt:
    setup = Setup(curve, "atmega128").but(**_ARITHMETIC, api="point", max_ram=4096).but(**keys)
    return Attempt(setup, ("point_mul",), sized=True)


def _public(scalar: str, curve: str = "b163", **keys: str) -> Attempt:
    return _points(curve, timing="variable", inv="eea_opt", scalar=scalar, **keys)


_MUL = {
    mul: _field(mul=mul)
    for mul in (
        *(f"comb(window = {window})" for window in range(1, 7)),
        "comb(window = 4, aligned = 1)",
        *(f"comb(window = {window}, loops = 1)" for window in (2, 4)),
        *(f"karatsuba(depth = {depth}, base = comb(window = 4))" for depth in (1, 2, 3)),
        *("comb_lr", "comb_rl", "holes", "shift_add(fused = 0)", "shift_add(fused = 1)"),
    )
}
_SQUARERS = ("table(bits = 8)", "table(bits = 4)", "spread")
_REDUCE = {
    how: [_field(reduce=how, sqr=sqr) for sqr in _SQUARERS] for how in ("fixed", "word", "bit")
}
_INV = {
    **{inv: _field(inv=inv) for inv in (f"itoh_tsujii(tables = {n})" for n in (0, 1))},
    **{inv: _field(inv=inv, timing="variable") for inv in ("eea", "eea_opt", "aia", "maia")},
}
_SCALARS = ("binary_lr", "binary_rl", "mary", "naf", "booth", "naf_2qp", "signed_window", "ladder")
_VARIABLE = {
    **{f"B-163, `{scalar}`": _public(scalar) for scalar in _SCALARS},
    **{f"K-163, `{scalar}`": _public(scalar, "k163") for scalar in ("ladder", "tnaf")},
}
_CONSTANT = {
    f"{curve[0].upper()}-163, `{scalar}`": _points(curve, scalar=scalar)
    for curve, scalars in (
        ("b163", ("ladder", "halving")),
        ("k163", ("ladder", *(f"tnaf(window = {window})" for window in range(3, 7)))),
    )
    for scalar in scalars
} | {"K-163, `ladder`, `language = c`": _points("k163", scalar="ladder", language="c")}
_COORDINATES = {
    system: [_public(scalar, coordinates=system) for scalar in ("naf", "ladder")]
    for system in ("lopez_dahab", "lambda", "xs", "jacobian", "projective", "affine")
}


def _sized(results: Results, heading: str, function: str, rows: Rows) -> str:
    """The fastest first. Where the rows do the same work, `*` marks the Pareto front."""
    names = (function, "flash", "ram")
    costs = {
        row: tuple(results[job][n] for n in names) for row, job in rows.items() if results[job]
    }
    front = {
        best
        for spec in {job.setup.spec for job in rows.values()}
        for best in pareto.front(
            [r for r in costs if rows[r].setup.spec == spec], costs.__getitem__
        )
    }
    cells: list[list[Cell]] = [
        ["*" * (row in front), row, *costs[row]] for row in sorted(costs, key=costs.__getitem__)
    ]
    cells += (["", row, _REFUSED, "", ""] for row in rows if row not in costs)
    return table(("", heading, f"`{function}`", "flash", "RAM"), cells, words=2)


def _content(results: Results) -> dict[str, str]:
    def cycles(function: str, *jobs: Attempt) -> list[Cell]:
        return [results[job].get(function, _REFUSED) for job in jobs]

    def quoted(rows: Rows) -> Rows:
        return {f"`{value}`": job for value, job in rows.items()}

    reductions = (
        [f"`{how}`", *cycles("fe_mul", jobs[0]), *cycles("fe_sqr", *jobs)]
        for how, jobs in _REDUCE.items()
    )
    systems = ([f"`{name}`", *cycles("point_mul", *jobs)] for name, jobs in _COORDINATES.items())
    cheapest = min(results[job]["fe_inv"] / results[job]["fe_mul"] for job in _INV.values())
    squarers = (f"`fe_sqr`: `{_SQUARERS[0]}`", *code(*_SQUARERS[1:]))
    return {
        "mul": _sized(results, "`mul`", "fe_mul", quoted(_MUL)),
        "reduce": table(("`reduce`", "`fe_mul`", *squarers), reductions),
        "inv": _sized(results, "`inv`", "fe_inv", quoted(_INV)),
        "inversion_ratio": ratio(cheapest),
        "variable": _sized(results, "curve and `scalar`", "point_mul", _VARIABLE),
        "constant": _sized(results, "curve and `scalar`", "point_mul", _CONSTANT),
        "coordinates": table(code("coordinates", "naf", "ladder"), systems),
    }


_JOBS = [
    *(job for rows in (_MUL, _INV, _VARIABLE, _CONSTANT) for job in rows.values()),
    *(job for rows in (_REDUCE, _COORDINATES) for jobs in rows.values() for job in jobs),
]
SECTION = Section("choices", list(dict.fromkeys(_JOBS)), _content)
