"""Shi and Yan's Tables 1, 3 and 4: their algorithms in portable C, on this machine."""

from itertools import pairwise

from benchmarks.files import PUBLISHED
from benchmarks.jobs import CORE, FIELD, Setup, Timing
from benchmarks.layout import Cell, Finding, Results, Section, beside, findings, ratio, span, table
from benchmarks.sections.kernels import DEGREES

# The paper's choices, wherever a row does not name another.
CHOICES = {
    "api": "field,point",
    "timing": "variable",
    "mul": "comb_rl",
    "sqr": "table(bits=4)",
    "reduce": "word",
    "inv": "eea_opt",
    "coordinates": "affine",
    "scalar": "binary_lr",
}

_PAPER = PUBLISHED["shi_yan"]
_TICKS_A_NANOSECOND = 3
_WORDS, _EUCLIDS = (8, 16, 32), ("eea", "eea_opt")
_COLUMNS = [*((degree, 32) for degree in DEGREES), (163, 16), (163, 8)]

# By the paper's row: our heading, the function, and the choices that differ.
_ROWS: dict[str, tuple[str, str, dict[str, str]]] = {
    "add": ("`fe_add`", "fe_add", {}),
    "comb_rl": ("`fe_mul`, `comb_rl`", "fe_mul", {}),
    "comb": ("`fe_mul`, `comb(window = 4)`", "fe_mul", {"mul": "comb(window=4)", "inv": "maia"}),
    "bit": ("`fe_sqr`, `reduce = bit`", "fe_sqr", {"reduce": "bit"}),
    "word": ("`fe_sqr`, `reduce = word`", "fe_sqr", {}),
    "fixed": ("`fe_sqr`, `reduce = fixed`", "fe_sqr", {"reduce": "fixed"}),
    "eea": ("`fe_inv`, `eea`", "fe_inv", {"inv": "eea"}),
    "maia": ("`fe_inv`, `maia`", "fe_inv", {"mul": "comb(window=4)", "inv": "maia"}),
    "eea_opt": ("`fe_inv`, `eea_opt`", "fe_inv", {}),
}


def _job(degree: int, word: int, /, **changes: str) -> Timing:
    """Table 4's kernels serve Tables 1 and 3 too. Any other needs the field alone."""
    if {*changes.values()} <= {*_EUCLIDS, "lopez_dahab"}:
        setup = Setup(f"b{degree}", "c").but(**CHOICES | changes, word=word)
        return Timing(setup, ("fe_add", *CORE), one_scalar=True)
    choices = {key: CHOICES[key] for key in ("timing", "mul", "sqr", "reduce", "inv")}
    return Timing(Setup(f"f{degree}", "c").but(**choices | changes, word=word), FIELD, True)


def _ours(results: Results, row: str) -> list[float]:
    _, function, changes = _ROWS[row]
    return [results[_job(*column, **changes)][function] for column in _COLUMNS]


def _theirs(row: str) -> list[float]:
    """In ticks. The paper times a reduction alone, so it takes the place of a squaring's own."""

    def times(name: str) -> list[float]:
        return [t * _TICKS_A_NANOSECOND for t in _PAPER["table1"][name] + _PAPER["table3"][name]]

    if _ROWS[row][1] != "fe_sqr":
        return times(row)
    return [s - w + r for s, w, r in zip(times("sqr"), times("word"), times(row), strict=True)]


def _point_mul(results: Results, word: int, **changes: str) -> list[float]:
    return [results[_job(degree, word, **changes)]["point_mul"] for degree in DEGREES]


def _over(first: list[float], second: list[float]) -> list[float]:
    return [a / b for a, b in zip(first, second, strict=True)]


def _table4(results: Results) -> str:
    rows: list[list[Cell]] = []
    for word in _WORDS:
        ours = [_point_mul(results, word, inv=inv) for inv in _EUCLIDS]
        theirs = [_PAPER["table4"][str(word)][inv] for inv in _EUCLIDS]
        for inv, ticks, times in zip(_EUCLIDS, ours, theirs, strict=True):
            pairs = zip(ticks, times, strict=True)
            cells = (beside(f"{a / 1e6:,.1f}", f"{b * _TICKS_A_NANOSECOND:,.1f}") for a, b in pairs)
            rows.append([str(word), f"`{inv}`", *cells])
        gains = zip(_over(*ours), _over(*theirs), strict=True)
        rows.append([str(word), "speed-up", *(beside(ratio(a), ratio(b)) for a, b in gains)])
    return table(("word", "`inv`", *map(str, DEGREES)), rows, words=2)


def _findings(results: Results) -> str:
    def slower(claim: str, what: str, slow: str, fast: str) -> Finding:
        ours = _over(_ours(results, slow), _ours(results, fast))
        theirs = _over(_theirs(slow), _theirs(fast))
        evidence = f"{what} takes {beside(span(ours), span(theirs))} times as long"
        return Finding(claim, evidence, [n > 1 for n in ours])

    by_word = [_point_mul(results, word) for word in _WORDS]
    euclid = [
        gain
        for word, fast in zip(_WORDS, by_word, strict=True)
        for gain in _over(_point_mul(results, word, inv="eea"), fast)
    ]
    halving = [n for narrow, wide in pairwise(by_word) for n in _over(narrow, wide)]
    growth = [times[-1] / times[0] for times in by_word]
    affine = _over(by_word[-1], _point_mul(results, 32, coordinates="lopez_dahab"))
    return findings(
        slower("Reducing by words beats reducing by bits", "a squaring with `bit`", "bit", "word"),
        slower("Code for one polynomial is faster still", "one with `word`", "word", "fixed"),
        slower("A window of 4 beats the right-to-left comb", "`comb_rl`", "comb_rl", "comb"),
        slower("Squaring is cheaper than multiplying", "the windowed comb", "comb", "word"),
        slower("MAIA is slower than Euclid's algorithm", "`maia`", "maia", "eea"),
        Finding(
            "Optimising Euclid's algorithm speeds up kP",
            f"by a factor of {span(euclid)}",
            [n > 1 for n in euclid],
        ),
        Finding(
            "Narrower words are slower",
            f"with half the word, kP takes {span(halving)} times as long",
            [n > 1 for n in halving],
        ),
        Finding(
            "Large fields suffer more from narrow words",
            f"from 163 to 571 bits kP grows {ratio(growth[0])}-fold with 8-bit words, "
            f"and {ratio(growth[-1])}-fold with 32",
            [growth[0] > growth[-1]],
        ),
        Finding(
            "With 32-bit words, projective coordinates gain nothing",
            f"affine kP takes {span(affine)} times as long as in `lopez_dahab`",
            [n <= 1 for n in affine],
        ),
    )


def _content(results: Results) -> dict[str, str]:
    headings = [
        str(degree) if word == 32 else f"{degree}, word {word}" for degree, word in _COLUMNS
    ]
    rows = (
        [heading, *map(beside, _ours(results, row), _theirs(row))]
        for row, (heading, _, _) in _ROWS.items()
    )
    return {
        "field": table(("ticks of", *headings), rows),
        "points": _table4(results),
        "findings": _findings(results),
    }


_JOBS = [
    *(_job(*column, **changes) for column in _COLUMNS for _, _, changes in _ROWS.values()),
    *(_job(degree, word, inv=inv) for degree in DEGREES for word in _WORDS for inv in _EUCLIDS),
    *(_job(degree, 32, coordinates="lopez_dahab") for degree in DEGREES),
]
# A curve's jobs go together, since the reference interpreter keeps only its latest answers.
SECTION = Section(
    "shi-yan-host", sorted(dict.fromkeys(_JOBS), key=lambda job: job.setup.spec), _content
)
