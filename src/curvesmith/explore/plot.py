"""Time against flash, as an SVG picture.

Points carry numbers and a legend spells them out, since a choice can be longer than the axis.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import jinja2

from curvesmith.explore.measuring import FIELD_FUNCTIONS, Measured
from curvesmith.explore.tables import clock_name

_LEFT, _TOP, _WIDTH, _HEIGHT = 100, 70, 620, 440
_LINE, _CHARACTER, _RADIUS = 16, 7, 5
_LEGEND_LINES = 40
_MOST_TICKS = 7
_WIDEST_LINEAR_RATIO = 8
_DIRECTIONS = 12

_Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class _Scale:
    """Logarithmic where the figures are far apart."""

    least: float
    most: float

    @property
    def is_logarithmic(self) -> bool:
        return self.least > 0 and self.most > self.least * _WIDEST_LINEAR_RATIO

    def share(self, value: float) -> float:
        """How far along the axis a value is, from 0 to 1."""
        low, high = self._ends()
        return (self._stretched(value) - low) / (high - low)

    def ticks(self) -> list[int]:
        low, high = self._ends()
        round_numbers = [digit * 10**power for power in range(13) for digit in (1, 2, 5)]
        if self.is_logarithmic:
            return [tick for tick in round_numbers if 0 <= self.share(tick) <= 1]
        step = next(step for step in round_numbers if (high - low) / step <= _MOST_TICKS)
        return list(range(max(0, math.ceil(low / step) * step), math.floor(high) + 1, step))

    def _stretched(self, value: float) -> float:
        return math.log(value) if self.is_logarithmic else value

    def _ends(self) -> tuple[float, float]:
        low, high = self._stretched(self.least), self._stretched(self.most)
        margin = 0.08 * ((high - low) or high or 1)
        return low - margin, high + margin


def draw(rows: Sequence[Measured], function: str | None = None) -> str:
    function = function or _plotted_function(rows)
    rows = [row for row in rows if function in row.measurement.cycles]
    sizes = [row.measurement.flash for row in rows]
    times = [row.measurement.cycles[function].mean for row in rows]
    across, up = _Scale(min(sizes), max(sizes)), _Scale(min(times), max(times))

    def x_of(size: float) -> float:
        return round(_LEFT + _WIDTH * across.share(size), 1)

    def y_of(time: float) -> float:
        return round(_TOP + _HEIGHT * (1 - up.share(time)), 1)

    spots = [(x_of(size), y_of(time)) for size, time in zip(sizes, times, strict=True)]
    names = [", ".join(row.varied.values()) for row in rows]
    column = _CHARACTER * max(map(len, [*names, ", ".join(rows[0].varied)])) + 60
    legend = _LEFT + _WIDTH + 40
    points = [
        {
            "number": index + 1,
            "spot": spots[index],
            "label": label,
            "name": names[index],
            "figures": f"{times[index]:,} {row.measurement.unit}, {sizes[index]:,} bytes",
            "is_on_front": row.is_on_front,
            "entry": (
                legend + index // _LEGEND_LINES * column,
                _TOP + _LINE * (2 + index % _LEGEND_LINES),
            ),
        }
        for index, (row, label) in enumerate(zip(rows, _place_labels(spots), strict=True))
    ]
    clocks = dict.fromkeys((row.measurement.unit, row.measurement.method) for row in rows)
    targets = dict.fromkeys(row.kernel.target.name for row in rows)
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template("plot.svg.j2").render(
        width=legend + column * math.ceil(len(rows) / _LEGEND_LINES),
        height=_TOP + max(_HEIGHT + 60, _LINE * (3 + min(len(rows), _LEGEND_LINES))),
        frame={"left": _LEFT, "top": _TOP, "right": _LEFT + _WIDTH, "bottom": _TOP + _HEIGHT},
        title=f"{rows[0].kernel.name} on {', '.join(targets)}",
        x_title=_axis_title("flash, bytes", across),
        y_title=_axis_title(
            f"{function}, " + " or ".join(clock_name(*clock) for clock in clocks), up
        ),
        x_ticks=[(x_of(tick), f"{tick:,}") for tick in across.ticks()],
        y_ticks=[(y_of(tick), f"{tick:,}") for tick in up.ticks()],
        legend={"x": legend, "title": ", ".join(rows[0].varied)},
        points=points,
        stairs=_stairs([s for s, row in zip(spots, rows, strict=True) if row.is_on_front])
        if len(clocks) == 1
        else [],
    )


def _plotted_function(rows: Sequence[Measured]) -> str:
    counts = Counter(name for row in rows for name in row.work if name not in FIELD_FUNCTIONS)
    if counts:  # the one that most rows have
        return max(("point_mul", *counts), key=counts.__getitem__)
    return next((f"fe_{key}" for key in ("mul", "sqr", "inv") if key in rows[0].varied), "fe_mul")


def _axis_title(title: str, scale: _Scale) -> str:
    return f"{title} (log scale)" if scale.is_logarithmic else title


def _stairs(spots: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    """The least time for each amount of flash. On the page, less time is a larger y."""
    corners: list[tuple[float, float]] = []
    for x, y in sorted(spots, key=lambda spot: (spot[0], -spot[1])):
        if not corners:
            corners.append((x, y))
        elif y > corners[-1][1]:
            corners += [(x, corners[-1][1]), (x, y)]
    return corners


def _place_labels(spots: Sequence[tuple[float, float]]) -> list[dict[str, float]]:
    """Each number goes to the nearest place where it covers no point and no other number."""
    taken: list[_Box] = [(x, y, _RADIUS, _RADIUS) for x, y in spots]
    labels = []
    for number, (x, y) in enumerate(spots, 1):
        half_width = len(str(number)) * _CHARACTER / 2 + 1
        for attempt in count():
            ring, turn = divmod(attempt, _DIRECTIONS)
            # The first try is up and to the right, clear of the stairs.
            angle, reach = -(turn + 1.5) * 2 * math.pi / _DIRECTIONS, 14 + 9 * ring
            box = (x + reach * math.cos(angle), y + reach * math.sin(angle), half_width, 6)
            # In a crowd, an overlap is better than a number that is far from its point.
            if ring > 8 or not any(_overlap(box, other) for other in taken):
                break
        taken.append(box)
        labels.append({"x": round(box[0], 1), "y": round(box[1], 1), "is_far": ring > 0})
    return labels


def _overlap(first: _Box, second: _Box) -> bool:
    """A box is its centre, half its width and half its height."""
    return all(abs(first[i] - second[i]) < first[i + 2] + second[i + 2] for i in (0, 1))
