"""What Chung, Sim and Lee report for the MAC2424, beside what we count for the same choices.

These figures are only shown. No price and no choice of ours derives from them.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from curvesmith.explore.reduction import reduction_cycles
from curvesmith.model import ExtensionField, Kernel
from curvesmith.targets import is_mac2424

AUTHORS = "Chung, Sim and Lee"
REDUCTION = "reduction"  # of one column's sum, modulo p

_FIELD = 2**16 - 165, 10, 2
_COLUMN = {"mul": "column", "reduce": "divide"}
_BP = {**_COLUMN, "inv": "bp"}
_POINTS = {**_BP, "scalar": "signed_window(window = 4)", "timing": "variable"}
_ESTIMATE = "section 3.3, an estimate without the inverse modulo p"

# What each is of, the choices that it was taken with, its cycles, and where the paper has it.
FIGURES = (
    (REDUCTION, {"reduce": "divide"}, 39, "section 3.1"),
    (REDUCTION, {"reduce": "fold"}, 90, "section 3.1, by shifts and additions"),
    ("fe_mul", _COLUMN, 723, "table 3"),
    ("fe_sqr", _COLUMN, 667, "table 3; section 3.2 says 717"),
    ("fe_inv", _BP, 5378, "table 3"),
    ("fe_inv", _BP, 3886, _ESTIMATE),
    ("fe_inv", {"reduce": "divide", "inv": "im"}, 5431, _ESTIMATE),
    ("point_mul", {**_POINTS, "coordinates": "mixed"}, 2_448_265, "table 6"),
    ("point_mul", {**_POINTS, "coordinates": "modified_jacobian"}, 2_711_543, "table 6"),
    ("point_mul", {**_POINTS, "coordinates": "affine"}, 3_632_657, "table 6"),
)


@dataclass(frozen=True)
class Comparison:
    figure: str
    choices: Mapping[str, str]  # those that the paper's figure was taken with
    ours: int
    paper: int
    source: str


def compare(kernel: Kernel, cycles: Mapping[str, int]) -> tuple[Comparison, ...]:
    """`kernel` has every choice made, and `cycles` has the mean of each function."""
    field, chosen = kernel.field, kernel.choices.spelled()
    if not (is_mac2424(kernel.target) and isinstance(field, ExtensionField)):
        return ()
    if (field.prime, field.degree, field.w) != _FIELD:
        return ()
    ours = {**cycles, REDUCTION: reduction_cycles(kernel)}
    return tuple(
        Comparison(figure, choices, ours[figure], paper, source)
        for figure, choices, paper, source in FIGURES
        if figure in ours and choices.items() <= chosen.items()
    )
