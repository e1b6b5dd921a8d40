"""What each carry-less multiplier gains in the field, with every other key left to `auto`."""

from collections.abc import Mapping

from benchmarks.jobs import FIELD, Setup, Timing
from benchmarks.layout import Results, Section, code, number, table


def _field(spec: str, target: str, extension: str) -> Timing:
    return Timing(Setup(spec, target).but(api="field", extensions=extension), FIELD)


def _example(name: str) -> Timing:
    return _field(f"examples/opcodes/{name}.curve", "mote", name)


_GFMUL: Mapping[tuple[str, ...], Timing] = {
    ("`none`", ""): _field("b163", "atmega128", "none"),
    ("`gfmul`", "both halves at once"): _field("b163", "atmega128", "gfmul"),
    ("`gfmul_halves`", "one for each half"): _example("gfmul_halves"),
    ("`gfmul_reverse`", "the low half, and a bit reversal"): _example("gfmul_reverse"),
}
_MULGF: Mapping[tuple[str, ...], Timing] = {
    (f"`{name}`",): _field("f233", "xscale", name) for name in ("none", "mulgf")
}


def _content(results: Results) -> dict[str, str]:
    def of(*headings: str, jobs: Mapping[tuple[str, ...], Timing]) -> str:
        rows = ([*names, *(number(results[job][f]) for f in FIELD)] for names, job in jobs.items())
        return table((*headings, *code(*FIELD)), rows, words=len(headings))

    return {"gfmul": of("extension", "opcodes", jobs=_GFMUL), "mulgf": of("extension", jobs=_MULGF)}


SECTION = Section("opcodes", [*_GFMUL.values(), *_MULGF.values()], _content)
