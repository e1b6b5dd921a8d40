"""Shi and Yan's Tables 5 to 10: their algorithms and their opcodes on the ATmega128."""

from benchmarks.files import PUBLISHED
from benchmarks.jobs import CORE, Figures, Setup, Timing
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
from benchmarks.sections.records import OPCODES
from benchmarks.sections.shi_yan_host import CHOICES

_PAPER = PUBLISHED["shi_yan"]
_CYCLES_A_SECOND = 16_000_000
_LITTLE = 1.25

_C = Setup("b163", "atmega128").but(**CHOICES, language="c")
_ASSEMBLY = _C.but(reduce="fixed", language="asm")
_GFMUL = _ASSEMBLY.but(extensions="gfmul", mul="clmul", sqr="clmul")
_ALL = _GFMUL.but(extensions=OPCODES)
_AUTO = Setup("b163", "atmega128").but(api="field,point")


def _job(setup: Setup, **options: bool) -> Timing:
    return Timing(setup, ("fe_add", *CORE), one_scalar=True, **options)


# By the name of the paper's row: where it is, our heading, and the job.
_ROWS = {
    "eea": ("5", "C, `inv = eea`", _job(_C.but(inv="eea"))),
    "eea_opt": ("5", "C, `inv = eea_opt`", _job(_C, counted=True)),
    "baseline": (
        "5, 8, 9",
        "the same, `reduce = fixed`: the baseline",
        _job(_C.but(reduce="fixed")),
    ),
    "projective": ("5", "C, `lopez_dahab`", _job(_C.but(coordinates="lopez_dahab"))),
    "projective_fixed": (
        "5",
        "the same, `reduce = fixed`",
        _job(_C.but(coordinates="lopez_dahab", reduce="fixed"), sized=True),
    ),
    "assembly": ("8", "the baseline in assembly", _job(_ASSEMBLY)),
    "gfmul": ("8", "with `gfmul`", _job(_GFMUL)),
    "shift": ("8", "with `shift`", _job(_ASSEMBLY.but(extensions="shift"))),
    "msb": ("8", "with `msb`", _job(_ASSEMBLY.but(extensions="msb"))),
    "all": ("8, 9, 10", "with all three", _job(_ALL)),
    "all_projective": ("10", "the same, `lopez_dahab`", _job(_ALL.but(coordinates="lopez_dahab"))),
    "auto": ("", "`auto`, constant time, no opcodes", _job(_AUTO)),
    "auto_all": ("", "the same with all three", _job(_AUTO.but(extensions=OPCODES))),
}

Runs = dict[str, Figures]


def _inversion_ratio(figures: Figures) -> float:
    return figures["fe_inv"] / figures["fe_mul"]


def _shares(figures: Figures) -> dict[str, float]:
    cycles = {name: figures[name] * figures[f"fe_{name}"] for name in ("add", "mul", "sqr", "inv")}
    return {name: part / sum(cycles.values()) for name, part in cycles.items()}


def _points(runs: Runs) -> str:
    theirs, rows = _PAPER["point_mul"], list[list[Cell]]()
    for name, (where, heading, _) in _ROWS.items():
        ours = runs[name]["point_mul"]
        gain = ratio(runs["baseline"]["point_mul"] / ours)
        if name in theirs:
            gain = beside(gain, ratio(theirs["baseline"] / theirs[name]))
        rows.append([where, heading, ours, theirs.get(name, ""), gain])
    return table(("table", "choices", "our kP", "the paper's", "speed-up"), rows, words=2)


def _field(runs: Runs) -> str:
    def cells(figures: Figures) -> list[Cell]:
        return [figures["fe_inv"], figures["fe_mul"], ratio(_inversion_ratio(figures))]

    rows = []
    for name in ("baseline", "assembly", "gfmul", "shift", "msb", "all"):
        row = cells(runs[name])
        if theirs := _PAPER["table9"].get(name):
            row = list(map(beside, row, cells(theirs)))
        rows.append([_ROWS[name][1].rpartition(": ")[2], *row])
    return table(("choices", "`fe_inv`", "`fe_mul`", "I/M"), rows)


def _findings(runs: Runs) -> str:
    ours = {name: figures["point_mul"] for name, figures in runs.items()}
    theirs = _PAPER["point_mul"]

    def gain(slow: str, fast: str) -> tuple[float, str]:
        factor = ours[slow] / ours[fast]
        return factor, beside(ratio(factor), ratio(theirs[slow] / theirs[fast]))

    opcodes = {name: gain("assembly", name) for name in OPCODES.split(",")}
    ranked = sorted(opcodes, key=lambda name: -opcodes[name][0])
    inversion = _shares(runs["eea_opt"])["inv"]
    plain, extended = gain("baseline", "projective_fixed"), gain("all", "all_projective")
    before, after = (_inversion_ratio(runs[name]) for name in ("baseline", "all"))
    gains = ", ".join(f"`{name}` {opcodes[name][1]}" for name in ranked)
    seconds = ours["auto"] / _CYCLES_A_SECOND
    return findings(
        Finding("Inversion takes most of an affine kP", percent(inversion), [inversion > 0.5]),
        Finding(
            "On an 8-bit CPU, projective coordinates are faster",
            f"by a factor of {plain[1]}",
            [plain[0] > 1],
        ),
        Finding(
            "The shift is the most valuable opcode",
            f"speed-ups over plain assembly: {gains}",
            [ranked[0] == "shift"],
        ),
        Finding("MSB is the least valuable", f"`{ranked[-1]}` is", [ranked[-1] == "msb"]),
        Finding(
            f"GFMUL gains little while each step inverts (here: a factor below {_LITTLE})",
            f"a factor of {opcodes['gfmul'][1]}",
            [opcodes["gfmul"][0] < _LITTLE],
        ),
        Finding(
            "The three opcodes raise I/M",
            f"from {ratio(before)} to {ratio(after)}",
            [after > before],
        ),
        Finding(
            "With them, projective coordinates are over twice as fast",
            f"a factor of {extended[1]}",
            [extended[0] > 2],
        ),
        Finding(
            "It takes the opcodes to bring kP below a second at 16 MHz",
            f"without them, `auto` takes {seconds:.2f} s",
            [seconds >= 1],
        ),
    )


def _content(results: Results) -> dict[str, str]:
    runs = {name: results[job] for name, (_, _, job) in _ROWS.items()}
    sections, sized, shares = _PAPER["table6"], runs["projective_fixed"], _shares(runs["eea_opt"])
    return {
        "points": _points(runs),
        "field": _field(runs),
        "flash": beside(sized["flash"], sections["text"] + sections["data"]),
        "ram": number(sized["ram"]),
        "their_ram": number(sections["data"] + sections["bss"]),
        **{name: beside(percent(shares[name]), percent(s)) for name, s in _PAPER["table7"].items()},
        "findings": _findings(runs),
    }


SECTION = Section("shi-yan-avr", [job for _, _, job in _ROWS.values()], _content)
