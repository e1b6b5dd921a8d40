"""What a section of the page is, and the pieces of Markdown that it is made of."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from benchmarks.jobs import Figures, Job

Results = Mapping[Job, Figures]
Cell = str | float


@dataclass(frozen=True)
class Section:
    """The unit that is measured again, whole or not at all."""

    name: str
    jobs: Sequence[Job]
    content: Callable[[Results], Mapping[str, str]]  # what the templates get under its name


@dataclass(frozen=True)
class Finding:
    """A paper's conclusion, tested on this run's figures."""

    claim: str
    evidence: str
    cases: Sequence[bool]  # whether it is true of each case that was tried
    is_theirs: bool = True  # or else it goes further than the paper does

    @property
    def verdict(self) -> str:
        if all(self.cases):
            return "holds"
        if any(self.cases):
            return f"**holds in {sum(self.cases)} of {len(self.cases)} cases**"
        return "**no longer holds**" if self.is_theirs else "**does not hold**"


def findings(*rows: Finding) -> str:
    headings = ("the paper's conclusion", "with curvesmith", "verdict")
    return table(headings, ((row.claim, row.evidence, row.verdict) for row in rows), words=3)


def table(headings: Sequence[str], rows: Iterable[Sequence[Cell]], words: int = 1) -> str:
    """The first `words` columns hold text, and the others figures, which are set to the right."""
    rule = "|" + "---|" * words + "--:|" * (len(headings) - words)
    lines = []
    for row in (headings, *rows):
        assert len(row) == len(headings), row
        cells = (cell if isinstance(cell, str) else number(cell) for cell in row)
        lines.append("|" + "".join(f" {cell} |" if cell else " |" for cell in cells))
    return "\n".join((lines[0], rule, *lines[1:]))


def number(value: float) -> str:
    return f"{round(value):,}"


def ratio(value: float) -> str:
    return f"{value:.2f}" if value < 10 else f"{value:.1f}"


def percent(share: float) -> str:
    return f"{100 * share:.1f}%".replace("-", "−")


def span(values: Iterable[float], form: Callable[[float], str] = ratio) -> str:
    ordered = sorted(values)
    return " to ".join(dict.fromkeys(map(form, (ordered[0], ordered[-1]))))


def beside(ours: Cell, theirs: Cell) -> str:
    """Our figure, with the paper's in brackets."""
    mine, other = (cell if isinstance(cell, str) else number(cell) for cell in (ours, theirs))
    return f"{mine} ({other})"


def code(*names: str) -> list[str]:
    return [f"`{name}`" for name in names]


def curve_name(spec: str) -> str:
    return spec if spec.startswith("oef") else f"{spec[0].upper()}-{spec[1:]}"
