"""Picks the fastest design that fits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf

from curvesmith.errors import Diagnostic, InputError
from curvesmith.generator.options import place_of
from curvesmith.generator.space import Design
from curvesmith.model import Kernel

_KB = 1024
_ALGORITHM_KEYS = ("mul", "sqr", "reduce", "inv", "coordinates", "scalar")


@dataclass(frozen=True)
class _Budget:
    memory: str  # the attribute of a footprint
    asked: int | None
    default: int | None
    capacity: int | None

    @property
    def key(self) -> str:
        return f"max_{self.memory}"

    def rounded(self, need: int) -> int:
        """Sizes of C are estimates, so a few bytes of flash must not decide for a slow design."""
        return -(-need // _KB) * _KB if self.memory == "flash" else need

    def need(self, design: Design) -> int:
        return design.footprint.flash if self.memory == "flash" else design.footprint.ram


def fits(kernel: Kernel, design: Design) -> bool:
    limits = (
        (budget, budget.asked or budget.default or budget.capacity) for budget in _budgets(kernel)
    )
    return all(limit is None or budget.need(design) <= limit for budget, limit in limits)


def spare_flash(kernel: Kernel, design: Design) -> float:
    _, flash = _budgets(kernel)
    return (flash.asked or flash.default or flash.capacity or inf) - flash.need(design)


def spare_ram(kernel: Kernel, design: Design) -> float:
    ram, _ = _budgets(kernel)
    return (ram.asked or ram.default or ram.capacity or inf) - ram.need(design)


def choose(kernel: Kernel, designs: Sequence[Design]) -> tuple[Kernel, Design]:
    """The design, and the kernel with its algorithms and the budgets that were applied."""
    budgets, everything = _budgets(kernel), designs
    for budget in budgets:
        if limit := budget.asked or budget.capacity:
            fitting = [design for design in designs if budget.need(design) <= limit]
            if not fitting:
                raise _too_large(kernel, budget, designs, everything)
            designs = fitting
    applied: dict[str, int | None] = {}
    for budget in budgets:
        limit = budget.asked
        if limit is None and budget.default is not None:
            limit = max(budget.default, budget.rounded(min(map(budget.need, designs))))
            designs = [design for design in designs if budget.need(design) <= limit]
        applied[budget.memory] = limit
    best = _fastest(designs)
    chosen = replace(best.choices, max_flash=applied["flash"], max_ram=applied["ram"])
    return replace(kernel, choices=chosen), best


def warnings(kernel: Kernel, design: Design) -> tuple[Diagnostic, ...]:
    """Of the default budgets that had to grow. The design is then the smallest, and slow."""
    return tuple(
        Diagnostic(
            f"the code needs more than the default `{budget.key} = {budget.default}`",
            place_of(kernel, "api", "target"),
            f"one of the smallest designs was taken, which needs {budget.need(design)} bytes",
            f"for a faster one, export less with `api`, or set a larger `{budget.key}`",
        )
        for budget in _budgets(kernel)
        if budget.asked is None and budget.default and budget.need(design) > budget.default
    )


def _budgets(kernel: Kernel) -> tuple[_Budget, _Budget]:
    choices, target = kernel.choices, kernel.target
    return (
        _Budget("ram", choices.max_ram, target.default_max_ram, target.ram),
        _Budget("flash", choices.max_flash, target.default_max_flash, target.flash),
    )


def _fastest(designs: Sequence[Design]) -> Design:
    return min(designs, key=lambda design: (design.speed, design.footprint.flash))


def _too_large(
    kernel: Kernel, budget: _Budget, designs: Sequence[Design], everything: Sequence[Design]
) -> InputError:
    smallest = min(designs, key=budget.need)
    need, memory = budget.need(smallest), "RAM" if budget.memory == "ram" else "flash"
    fixed = {key: kernel.choices.spelled().get(key) for key in _ALGORITHM_KEYS}
    ways_out = [f"leave `{key} = {value}` to `auto`" for key, value in fixed.items() if value]
    if len(kernel.choices.api or ()) > 1:
        ways_out.append("export less with `api`")
    chosen = smallest.choices.spelled()
    notes = [f"that is with {', '.join(f'`{k} = {chosen[k]}`' for k in fixed if k in chosen)}"]
    if (least := min(map(budget.need, everything))) < need:
        ram = kernel.choices.max_ram
        limit = f"`max_ram = {ram}`" if ram else f"the RAM of {kernel.target.name}"
        notes.append(f"{least} bytes would do, but not within {limit}")
    if budget.asked:
        message = f"the code does not fit in `{budget.key} = {budget.asked}`"
        ways_out.insert(0, f"set `{budget.key} = {need}`")
    else:
        message = (
            f"the code does not fit in the {budget.capacity} bytes of {memory} "
            f"of `target = {kernel.target.name}`"
        )
        ways_out.append("choose a larger part")
    label = f"the smallest needs {need} bytes of {memory}"
    place = place_of(kernel, budget.key, "mul", "target")
    return InputError(Diagnostic(message, place, label, ", or ".join(ways_out), tuple(notes)))
