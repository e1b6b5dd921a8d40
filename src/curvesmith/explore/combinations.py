"""The kernels that a spec, its settings and the varied keys make together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import prod

from curvesmith.dsl import Spec, select_kernel
from curvesmith.dsl.files import read_files
from curvesmith.dsl.selection import select_target
from curvesmith.dsl.spec import check_spec
from curvesmith.errors import CurvesmithError, Diagnostic, InputError, UsageError
from curvesmith.explore.axes import Axis, is_offered, read_axes
from curvesmith.explore.subsets import every_subset
from curvesmith.keys import AUTO, CHOICE_KEYS, Family, family_of
from curvesmith.model import Kernel

MOST_COMBINATIONS = 2000
_SUBJECTS = ("curve", "field")


@dataclass(frozen=True)
class Combination:
    varied: Mapping[str, str]
    kernel: Kernel


@dataclass(frozen=True)
class Failure:
    """A combination that cannot work."""

    varied: Mapping[str, str]
    error: CurvesmithError

    @property
    def reason(self) -> str:
        """On one line: what is wrong, its cause and the way out."""
        first = self.error.diagnostics[0]
        text = f"{first.message}: {first.label}" if first.label else first.message
        text += f"; {first.help}" if first.help else ""
        return Diagnostic(text).render().removeprefix("error: ")


def combine(
    spec: str, kernel: str | None, target: str | None, settings: Sequence[str], vary: Sequence[str]
) -> list[Combination | Failure]:
    """In the order of nested loops, with the last key innermost."""
    checked = check_spec(read_files(spec), finish_kernels=False)
    own_target = select_target(checked, kernel=kernel, target=target, settings=settings)
    subjects = [axis for axis in read_axes(vary, checked, own_target) if axis.key in _SUBJECTS]
    families = {
        values: _families(
            checked, kernel, [*settings, *map("{0.key}={1}".format, subjects, values)]
        )
        for values in product(*(axis.values for axis in subjects))
    }
    axes = read_axes(vary, checked, own_target, set().union(*families.values()))
    _check_usage(axes, target, settings)

    def select(varied: Mapping[str, str]) -> Combination | Failure:
        every = [*settings, *(f"{key}={value}" for key, value in varied.items())]
        try:
            chosen = select_kernel(checked, kernel=kernel, target=target, settings=every)
        except InputError as error:
            return Failure(varied, error)
        return Combination(varied, _without_protocols(chosen, every))

    keys = [axis.key for axis in axes]
    every_value = product(*(axis.values for axis in axes))
    rows = [dict(zip(keys, values, strict=True)) for values in every_value]
    # Each field takes the algorithms of its own family, and not those of the other.
    rows = [
        row
        for row in rows
        if any(
            all(axis.is_listed or is_offered(axis.key, row[axis.key], family) for axis in axes)
            for family in families[tuple(row[axis.key] for axis in subjects)]
        )
    ]
    if "target" in keys and any(a.key == "extensions" and not a.is_listed for a in axes):
        # Each target takes its own extensions, and not those of the others.
        subsets = {
            name: every_subset(select_target(checked, kernel=kernel, target=name, settings=()))
            for name in {row["target"] for row in rows}
        }
        rows = [row for row in rows if row["extensions"] in subsets[row["target"]]]
    combinations = [select(row) for row in rows]
    # A mistake that no value cures is not the fault of any row.
    if all(isinstance(c, Failure) for c in combinations) and isinstance(
        base := select({}), Failure
    ):
        raise base.error
    return combinations


def choices_of(kernel: Kernel) -> dict[str, str]:
    return {"target": kernel.target.name, **kernel.choices.spelled()}


def _without_protocols(kernel: Kernel, settings: Sequence[str]) -> Kernel:
    """They take long to build and to run, so a row has them only if something asks about them."""
    is_asked = any(_key_of(setting) in ("api", "sha256") for setting in settings)
    if is_asked or kernel.choices.api or kernel.choices.sha256 or not kernel.curve:
        return kernel
    return replace(kernel, choices=replace(kernel.choices, api=("field", "point")))


def _key_of(setting: str) -> str:
    return setting.partition("=")[0].strip().lower()


def _families(spec: Spec, kernel: str | None, settings: Sequence[str]) -> set[Family]:
    """That of the field which the settings name; or all, and the rows will say what is wrong."""
    naming = [s for s in settings if _key_of(s) in _SUBJECTS]
    unchosen = [f"{key}={AUTO}" for key in CHOICE_KEYS]
    try:
        return {family_of(select_kernel(spec, kernel=kernel, settings=naming + unchosen).field)}
    except InputError:
        return set(Family)


def _check_usage(axes: Sequence[Axis], target: str | None, settings: Sequence[str]) -> None:
    fixed = {_key_of(setting): "--set" for setting in settings}
    if target is not None:
        fixed["target"] = "--target"
    for axis in axes:
        if axis.key in fixed:
            message = f"`{axis.key}` is both varied and fixed by {fixed[axis.key]}"
            raise UsageError(Diagnostic(message, help="keep one of the two"))
    if (count := prod(len(axis.values) for axis in axes)) > MOST_COMBINATIONS:
        message = f"that is {count:,} combinations, and the most is {MOST_COMBINATIONS:,}"
        raise UsageError(Diagnostic(message, help="vary fewer keys, or list their values"))
