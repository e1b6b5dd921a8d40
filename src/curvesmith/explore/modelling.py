"""Ranks methods by the cost model, and finds where inversion stops paying."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from curvesmith.errors import Diagnostic, InputError, UsageError
from curvesmith.explore.combinations import Combination, Failure
from curvesmith.generator import budget, generate, search
from curvesmith.generator.choices.points import Method
from curvesmith.generator.costs.counting import counts_of
from curvesmith.generator.costs.model import OPERATIONS, Counts, Prices, Work, break_even
from curvesmith.generator.ir.routines import Names, Tally
from curvesmith.generator.space import Space
from curvesmith.measure import bench
from curvesmith.model import Algorithm, Kernel

MEASURED: Literal["measured"] = "measured"
# What the user gave, or None for the back end's prices.
Costs = Mapping[str, float] | Literal["measured"] | None

_PREFIX = "ec"
_CHEAPEST, _DEAREST = 1e-12, 1e12


@dataclass(frozen=True)
class Estimate:
    method: Method
    timing: str
    inv: Algorithm | None  # None where its price was given
    work: Work
    prices: Prices

    @property
    def cost(self) -> float:
        return self.work.cost(self.prices)


@dataclass(frozen=True)
class BreakEven:
    scalar: Algorithm
    against: Algorithm  # the projective coordinates that overtake affine ones first
    ratio: float


@dataclass(frozen=True)
class Ranking:
    varied: Mapping[str, str]
    kernel: Kernel
    estimates: Sequence[Estimate]  # the cheapest first
    break_even: Sequence[BreakEven]


def read_costs(text: str | None) -> Costs:
    if text is None:
        return None
    if text.strip().lower() == MEASURED:
        return MEASURED
    way_out = f"write `--costs add=1,mul=163,sqr=1,inv=163`, or `--costs {MEASURED}`"
    costs: dict[str, float] = {}
    for item in text.split(","):
        name, _, number = (part.strip().lower() for part in item.partition("="))
        try:
            price = float(number)
        except ValueError:
            price = math.nan
        if name not in OPERATIONS:
            cause = f"--costs prices {', '.join(OPERATIONS)}, not {name!r}"
        elif name in costs:
            cause = f"--costs prices `{name}` twice"
        elif not (_CHEAPEST <= price <= _DEAREST or (price == 0 and name != "mul")):
            cause = f"the cost of `{name}` must be a number from {_CHEAPEST:g} to {_DEAREST:g}"
        else:
            costs[name] = price
            continue
        raise UsageError(Diagnostic(cause, help=way_out))
    if missing := [name for name in OPERATIONS if name not in costs and name != "inv"]:
        raise UsageError(Diagnostic(f"--costs lacks {', '.join(missing)}", help=way_out))
    return costs


def rank(combination: Combination, costs: Costs) -> Ranking | Failure:
    try:
        estimates = _estimate(combination.kernel, costs)
    except InputError as error:
        return Failure(combination.varied, error)
    ranked = sorted(estimates, key=lambda estimate: estimate.cost)
    return Ranking(combination.varied, combination.kernel, ranked, _break_even(estimates))


def _estimate(kernel: Kernel, costs: Costs) -> list[Estimate]:
    """With `timing` left out, it takes in the methods that would need `timing = variable`."""
    if kernel.curve is None or not kernel.has_points:
        message = "the model ranks ways to multiply a point, and this kernel multiplies none"
        raise InputError(Diagnostic(message, help="name a curve, and keep `point` in `api`"))
    if kernel.choices.timing:
        return _estimate_space(Space(kernel, Names(_PREFIX)), costs)
    variable = _estimate(_with(kernel, timing="variable"), costs)
    try:
        constant = _estimate(_with(kernel, timing="constant"), costs)
    except InputError:
        return variable
    # Such a row would only say that giving up constant time gains nothing.
    known = {(estimate.method, estimate.cost) for estimate in constant}
    return [*constant, *(e for e in variable if (e.method, e.cost) not in known)]


def _estimate_space(space: Space, costs: Costs) -> list[Estimate]:
    inv: Algorithm | None
    if isinstance(costs, Mapping):
        inv, prices = _given_prices(space, costs)
        works = [_counted(space.point_mul(method)) for method in space.methods]
    else:
        kernel, design = budget.choose(space.kernel, search.shortlist(space))
        arithmetic = design.arithmetic
        offers = {
            inv: _measured_prices(_with(kernel, inv=inv))
            if costs
            else space.prices(arithmetic, inv)
            for inv in space.inverters
        }
        inv, prices = min(offers.items(), key=lambda offer: offer[1].inv)
        works = [space.work(arithmetic, method) for method in space.methods]
    timing = space.kernel.choices.timing or ""
    pairs = zip(space.methods, works, strict=True)
    return [Estimate(method, timing, inv, work, prices) for method, work in pairs]


def _counted(tally: Tally) -> Work:
    """Halving's linear map has no price of its own, and is about as much work as a product."""
    maps = sum(times for name, times in tally.calls.items() if name.startswith("fe_slope_"))
    return Work(counts_of(tally) + Counts(mul=maps))


def _given_prices(space: Space, costs: Mapping[str, float]) -> tuple[Algorithm | None, Prices]:
    if "inv" in costs:
        return None, Prices(**costs)
    inv = space.inverters[0]
    counts = counts_of(space.inversion(inv))
    if inv.name != "itoh_tsujii":
        message = f"the cost of `inv = {inv}` does not follow from those of add, mul and sqr"
        raise InputError(Diagnostic(message, help="give `inv` in --costs too"))
    return inv, Prices(**costs, inv=Work(counts).cost(Prices(**costs, inv=0)))


def _measured_prices(kernel: Kernel) -> Prices:
    """As the model's, they leave out the runs of squarings, which only spare flash buys."""
    space = Space(_with(kernel, api=("field",), max_flash=None, max_ram=None), Names(_PREFIX))
    field_alone, design = budget.choose(space.kernel, search.shortlist(space))
    generated = generate(_with(field_alone, max_flash=design.footprint.flash), _PREFIX)
    cycles = bench(generated.kernel, _PREFIX, generated.files).cycles
    return Prices(*(cycles[f"fe_{name}"].mean for name in OPERATIONS))


def _break_even(estimates: Sequence[Estimate]) -> list[BreakEven]:
    found: dict[Algorithm, BreakEven] = {}
    for affine in (e for e in estimates if e.method.coordinates.name == "affine"):
        scalar = affine.method.scalar
        rivals = [
            BreakEven(scalar, rival.method.coordinates, ratio)
            for rival in estimates
            if (rival.method.scalar, rival.timing) == (scalar, affine.timing)
            and (ratio := break_even(affine.work, rival.work, affine.prices)) is not None
        ]
        if rivals:
            found.setdefault(scalar, min(rivals, key=lambda rival: rival.ratio))
    return list(found.values())


def _with(kernel: Kernel, **choices: Any) -> Kernel:
    return replace(kernel, choices=replace(kernel.choices, **choices))
