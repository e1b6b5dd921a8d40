"""The x86-64 kernels against OpenSSL, beside the fastest code known."""

from collections.abc import Iterable

from benchmarks.files import PUBLISHED
from benchmarks.host_jobs import Race
from benchmarks.jobs import Figures, Setup
from benchmarks.layout import Cell, Results, Section, curve_name, span, table
from benchmarks.sections.kernels import CURVES

_PLAIN = {curve: Race(Setup(curve, "x86-64")) for curve in CURVES}
_WIDE = {curve: Race(job.setup.but(extensions="vpclmulqdq")) for curve, job in _PLAIN.items()}
_NOT_RUN = "not run"


def _speed(figures: Figures, function: str) -> float:
    return figures[f"{function}.openssl"] / figures[function]


def _speeds(pair: Iterable[Figures], function: str) -> list[str]:
    return [f"{_speed(figures, function):.1f}" if figures else _NOT_RUN for figures in pair]


def _summary(runs: dict[str, Figures]) -> tuple[str, str]:
    """The range of the ratios in ECDH, and on how many curves the ratio is above the record's.

    Both are empty if the CPU could run none of these kernels.
    """
    speeds = {curve: _speed(figures, "ecdh") for curve, figures in runs.items() if figures}
    if not speeds:
        return "", ""
    wins = sum(speed > _record(curve)[0] for curve, speed in speeds.items())
    return span(speeds.values(), "{:.1f}".format), f"{wins} of {len(speeds)}"


def _record(curve: str) -> tuple[float, str]:
    return max((ratios[curve], who) for who, ratios in PUBLISHED["x86"].items() if curve in ratios)


def _content(results: Results) -> dict[str, str]:
    ecdh: list[list[Cell]] = []
    ecdsa: list[list[Cell]] = []
    for curve in CURVES:
        pair = results[_PLAIN[curve]], results[_WIDE[curve]]
        ticks = [pair[0].get("ecdh.openssl", _NOT_RUN), *(f.get("ecdh", _NOT_RUN) for f in pair)]
        record, who = _record(curve)
        ecdh.append([curve_name(curve), who, f"{record:g}", *_speeds(pair, "ecdh"), *ticks])
        signing, verifying = _speeds(pair, "ecdsa_sign"), _speeds(pair, "ecdsa_verify")
        ecdsa.append([curve_name(curve), *signing, *verifying])
    wide = "with `vpclmulqdq`"
    headings = ("curve", "the record", "its ratio", "our ratio", wide, "OpenSSL's ticks")
    content = {
        "ecdh": table((*headings, "our ticks", wide), ecdh, words=2),
        "ecdsa": table(("curve", "ratio in signing", wide, "in verifying", wide), ecdsa),
    }
    for name, jobs in (("plain", _PLAIN), ("wide", _WIDE)):
        runs = {curve: results[job] for curve, job in jobs.items()}
        content[f"{name}_range"], content[f"{name}_wins"] = _summary(runs)
    return content


SECTION = Section("x86", [jobs[curve] for curve in CURVES for jobs in (_PLAIN, _WIDE)], _content)
