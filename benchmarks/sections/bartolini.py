"""Bartolini and others: what MULGF saves on XScale, where the time goes, and small caches."""

from collections.abc import Iterator
from statistics import mean

from benchmarks.files import PUBLISHED
from benchmarks.jobs import Figures, Job, Profiling, Setup, Timing
from benchmarks.layout import (
    Cell,
    Finding,
    Results,
    Section,
    code,
    findings,
    percent,
    ratio,
    span,
    table,
)

Pair = tuple[Job, Job]  # without MULGF, and with it

_PAPER = PUBLISHED["bartolini"]
_FUNCTIONS = tuple(_PAPER["saving"])
_DEPTHS = {163: 3, 233: 3, 283: 4}  # of Karatsuba, down to single words
_CACHES = ("icache", "dcache")
_NEGLIGIBLE = 0.01


def _setups(degree: int, **changes: object) -> tuple[Setup, Setup]:
    setup = Setup(f"b{degree}", "xscale").but(
        timing="variable", sqr="spread", reduce="fixed", inv="eea_opt", scalar="naf"
    )
    setup = setup.but(**{"coordinates": "jacobian"} | changes)
    karatsuba = f"karatsuba(depth={_DEPTHS[degree]},base={{}})"
    return (
        setup.but(mul=karatsuba.format("comb")),
        setup.but(mul=karatsuba.format("clmul"), extensions="mulgf"),
    )


def _timed(plain: Setup, extended: Setup) -> Pair:
    return Timing(plain, _FUNCTIONS, one_scalar=True), Timing(extended, _FUNCTIONS, one_scalar=True)


def _with_caches(size: int) -> Pair:
    keys = {f"{cache}_{key}": n for cache in _CACHES for key, n in (("size", size), ("ways", 1))}
    plain, extended = (Profiling(setup, ("ecdh",)) for setup in _setups(233, **keys))
    return plain, extended


_PLAIN, _EXTENDED = (Profiling(s, ("fe_mul", *_FUNCTIONS), hottest=True) for s in _setups(233))
_JACOBIAN = {163: _timed(*_setups(163)), 233: (_PLAIN, _EXTENDED), 283: _timed(*_setups(283))}
_AFFINE = _timed(*_setups(233, coordinates="affine"))
_AUTO = _timed(Setup("b233", "xscale"), Setup("b233", "xscale").but(extensions="mulgf"))
_GAINS = {
    **{f"B-{degree}, `jacobian`": pair for degree, pair in _JACOBIAN.items()},
    "B-233, `affine`": _AFFINE,
    "B-233, `auto`, constant time": _AUTO,
}
_SMALL = _with_caches(1024)
_SIZES = {
    "256 bytes, direct": _with_caches(256),
    "1 KB, direct": _SMALL,
    "4 KB, direct": _with_caches(4096),
    "32 KB, 32 ways": _JACOBIAN[233],
}


def _savings(results: Results, pair: Pair, part: str = "") -> list[float]:
    return [1 - results[pair[1]][f + part] / results[pair[0]][f + part] for f in _FUNCTIONS]


def _hottest(figures: Figures, function: str) -> dict[str, float]:
    start = f"{function}.in."
    parts = {name.removeprefix(start): n for name, n in figures.items() if name.startswith(start)}
    return {name: cycles / figures[function] for name, cycles in parts.items()}


def _cpi(figures: Figures, function: str = "ecdh") -> float:
    return figures[function] / figures[f"{function}.instructions"]


def _miss_rate(figures: Figures, cache: str) -> float:
    return figures[f"ecdh.{cache}.misses"] / figures[f"ecdh.{cache}.accesses"]


def _gains(results: Results) -> str:
    rows: list[list[Cell]] = []
    for heading, pair in _GAINS.items():
        savings = _savings(results, pair)
        cycles = (results[job]["ecdh"] for job in pair)
        rows.append([heading, *cycles, *map(percent, (*savings, mean(savings)))])
    counts = _savings(results, _JACOBIAN[233], ".instructions")
    rows.append(
        ["B-233, `jacobian`, in instructions", "", "", *map(percent, (*counts, mean(counts)))]
    )
    for unit in ("cycles", "instructions"):
        theirs = (f"{_PAPER['saving'][function][unit]:.0%}" for function in _FUNCTIONS)
        rows.append([f"the paper, 233 bits, in {unit}", "", "", *theirs, ""])
    return table(("kernel", "`ecdh`, cycles", "with MULGF", *code(*_FUNCTIONS), "mean"), rows)


def _profiles(results: Results) -> str:
    rows: list[list[Cell]] = []
    for function in _FUNCTIONS:
        for job, name in ((_PLAIN, "no"), (_EXTENDED, "yes")):
            figures = results[job]
            hot = ", ".join(f"`{f}` {percent(n)}" for f, n in _hottest(figures, function).items())
            moves = figures[f"{function}.moves"] / figures[f"{function}.instructions"]
            rows.append(
                [f"`{function}`", name, hot, percent(moves), ratio(_cpi(figures, function))]
            )
    return table(("function", "MULGF", "most cycles in", "loads and stores", "CPI"), rows, words=3)


def _caches(results: Results) -> str:
    rows: list[list[Cell]] = []
    for heading, pair in _SIZES.items():
        for job, name in zip(pair, ("no", "yes"), strict=True):
            figures = results[job]
            rates = (f"{_miss_rate(figures, cache):.2%}" for cache in _CACHES)
            rows.append([heading, name, figures["ecdh"], ratio(_cpi(figures)), *rates])
    headings = ("each cache", "MULGF", "`ecdh`, cycles", "CPI", "fetches missed", "data missed")
    return table(headings, rows, words=2)


def _with_small_caches(results: Results) -> Iterator[Finding]:
    before, after = (_cpi(results[job]) for job in _SMALL)
    claim = f"With caches of 1 KB, MULGF lowers the CPI, by {_PAPER['cpi_fall']:.0%} on average"
    yield Finding(claim, f"from {ratio(before)} to {ratio(after)}", [after < before])
    for cache, change in (("icache", "lowers the fetches'"), ("dcache", "raises the data's")):
        before, after = (_miss_rate(results[job], cache) for job in _SMALL)
        holds = after < before if cache == "icache" else after > before
        yield Finding(f"There it {change} miss rate", f"from {before:.2%} to {after:.2%}", [holds])


def _findings(results: Results) -> str:
    projective = [s for pair in _JACOBIAN.values() for s in _savings(results, pair)]
    at_233, affine = _savings(results, _JACOBIAN[233]), _savings(results, _AFFINE)
    word_product = next(iter(_hottest(results[_PLAIN], "fe_mul")))
    hottest = [_hottest(results[_PLAIN], function) for function in _FUNCTIONS]
    shares = span((functions.get(word_product, 0) for functions in hottest), percent)
    slower = [
        results[slow][function] / results[fast][function]
        for slow, fast in zip(_AFFINE, _JACOBIAN[233], strict=True)
        for function in _FUNCTIONS
    ]
    both = mean(results[_AFFINE[0]][f] / results[_EXTENDED][f] for f in _FUNCTIONS)
    large = [_miss_rate(results[job], cache) for job in _JACOBIAN[233] for cache in _CACHES]

    return findings(
        Finding(
            "The product of two words is the costliest routine: "
            f"{_PAPER['word_product_mean']:.0%} on average",
            f"`{word_product}` takes {shares}",
            [next(iter(functions)) == word_product for functions in hottest],
        ),
        Finding(
            f"MULGF saves {_PAPER['mean_saving']:.0%} of the time on average (here: at least that)",
            f"{percent(mean(projective))} over the three sizes",
            [mean(projective) >= _PAPER["mean_saving"]],
        ),
        Finding(
            "ECDSA gains less than half as much as ECDH",
            f"{span(at_233[1:3], percent)} against {percent(at_233[0])}, with no file to hash",
            [saving < at_233[0] / 2 for saving in at_233[1:3]],
        ),
        Finding(
            f"It saves less in affine coordinates: {_PAPER['affine_saving']:.0%}",
            f"{percent(mean(affine))} against {percent(mean(at_233))}",
            [a < b for a, b in zip(affine, at_233, strict=True)],
        ),
        *(
            Finding(
                f"Projective coordinates beat affine ones {case} MULGF",
                f"affine takes {span(factors)} times as long",
                [factor > 1 for factor in factors],
            )
            for case, factors in (
                ("without", slower[: len(_FUNCTIONS)]),
                ("with", slower[len(_FUNCTIONS) :]),
            )
        ),
        Finding(
            f"Both gain about {_PAPER['affine_over_projective']}-fold (here: at least that)",
            f"{ratio(both)}-fold",
            [both >= _PAPER["affine_over_projective"]],
        ),
        Finding(
            f"With caches of 32 KB, memory hardly matters (here: under {_NEGLIGIBLE:.0%} missed)",
            f"at most {max(large):.3%} of accesses miss",
            [rate < _NEGLIGIBLE for rate in large],
        ),
        *_with_small_caches(results),
    )


def _content(results: Results) -> dict[str, str]:
    parts = {"gains": _gains, "profiles": _profiles, "caches": _caches, "findings": _findings}
    return {name: part(results) for name, part in parts.items()}


SECTION = Section(
    "bartolini",
    list(dict.fromkeys(job for pair in (*_GAINS.values(), *_SIZES.values()) for job in pair)),
    _content,
)
