"""Cycles and sizes of what `auto` gives for the shipped curves."""

from collections.abc import Iterable
from functools import partial

from benchmarks.jobs import CORE, Setup, Timing
from benchmarks.layout import Results, Section, code, curve_name, number, table

DEGREES = (163, 233, 283, 409, 571)
CURVES = [f"{family}{degree}" for degree in DEGREES for family in "kb"]

_AVR, _M0, _M4 = "atmega128", "cortex-m0plus", "cortex-m4"
_ARM = (_M0, "cortex-m3", _M4, "xscale")
_PROTOCOLS = ("keygen", "ecdh", "ecdsa_sign_with_nonce", "ecdsa_sign", "ecdsa_verify")


def _core(spec: str, target: str, **settings: str) -> Timing:
    setup = Setup(spec, target).but(api="field,point", **settings)
    return Timing(setup, CORE, one_scalar="timing" not in settings, sized=True)


def _content(jobs: list[Timing], results: Results) -> dict[str, str]:
    """The table, and each figure by itself as `SPEC TARGET NAME`, for the README."""
    names = (*jobs[0].functions, "flash", "ram")
    rows: list[list[str]] = []
    singles: dict[str, str] = {}
    for job in jobs:
        setup = job.setup
        shown = [text for text in setup.assignments if not text.startswith("api=")]
        figures = {name: number(results[job][name]) for name in names}
        rows.append([curve_name(setup.spec), ", ".join(code(setup.target, *shown))])
        rows[-1] += figures.values()
        if not shown:
            singles |= {f"{setup.spec} {setup.target} {name}": n for name, n in figures.items()}
    headings = ("curve", "target", *code(*jobs[0].functions), "flash", "RAM")
    return {"table": table(headings, rows, words=2), **singles}


def _section(name: str, jobs: Iterable[Timing]) -> Section:
    listed = list(jobs)
    return Section(name, listed, partial(_content, listed))


SECTIONS = (
    _section("avr", (_core(curve, _AVR) for curve in CURVES)),
    _section("arm", (_core("k233", target) for target in _ARM)),
    _section(
        "counted",
        (
            _core("k233", "rv32imc"),
            _core("k233", "rv32imc", extensions="zbb,zbc"),
            _core("k233", "aarch64"),
        ),
    ),
    _section(
        "oef",
        (
            _core("oef160", _AVR, timing="variable"),
            *(_core("oef160", target) for target in (_AVR, *_ARM)),
            *(_core(spec, target) for spec in ("oef134", "oef186") for target in (_AVR, _M4)),
        ),
    ),
    _section(
        "protocols",
        (
            Timing(Setup(*pair), _PROTOCOLS, sized=True)
            for pair in (("k163", _AVR), ("b163", _AVR), ("k233", _M4), ("oef160", _M4))
        ),
    ),
)
