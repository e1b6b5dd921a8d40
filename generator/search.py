"""Narrows a space down to the few designs that the budgets must choose from."""

from collections.abc import Sequence
from itertools import groupby, product

from curvesmith.generator import budget, pareto
from curvesmith.generator.choices.arithmetic import Arithmetic
from curvesmith.generator.space import Design, Plan, Space
from curvesmith.model import Kernel

# The multipliers of a later tier lose more than this, so it is built only if the budgets do too.
_NEAR_THE_FASTEST = 1.1
_HELD_ELEMENTS = 5  # a product, and the frames that lead to the second one


def shortlist(space: Space) -> list[Design]:
    built: list[Arithmetic] = []
    for tier in space.tiers:
        built += tier
        if fitting := _fastest_that_fit(space, built):
            return fitting
    return _trade_offs(space, built)


def trade_offs(space: Space) -> list[Design]:
    """Whatever the budgets, the designs that may be the best within some budget."""
    return _trade_offs(space, [arithmetic for tier in space.tiers for arithmetic in tier])


def with_sharing(space: Space, kernel: Kernel, design: Design) -> Design:
    """Its products share work, in the first way that the kernel's budgets allow."""
    return next((d for d in space.with_sharing(design) if budget.fits(kernel, d)), design)


def filling_budgets(space: Space, kernel: Kernel, design: Design) -> Design:
    """With all that the memory which is left can buy.

    Its tables may let Itoh and Tsujii's inversion overtake Euclid's, which the ranking cannot see.
    """
    filled, powering = _filled(space, kernel, design), space.inverters[0]
    if design.plan.inv == powering or powering.name != "itoh_tsujii":
        return filled
    rival = space.design(design.arithmetic, design.plan._replace(inv=powering))
    rivals = [_filled(space, kernel, rival)] if budget.fits(kernel, rival) else []
    return min([filled, *rivals], key=lambda candidate: candidate.speed)


def _filled(space: Space, kernel: Kernel, design: Design) -> Design:
    design = with_sharing(space, kernel, design)
    design = next((d for d in space.with_tables(design) if budget.fits(kernel, d)), design)
    faster = space.with_powers(design, budget.spare_flash(kernel, design))
    return next((d for d in faster if budget.fits(kernel, d)), design)


def _fastest_that_fit(space: Space, built: Sequence[Arithmetic]) -> list[Design]:
    """Ranks every design by the model, and links them in that order until one fits."""
    kernel = space.kernel
    speeds = {pair: space.best_speed(*pair) for pair in product(built, space.plans)}
    # Halving sets no mark: its table often does not fit, and no other multiplier would mend that.
    marks = [speed for (_, plan), speed in speeds.items() if not _halves(plan)]
    slowest = min(marks or speeds.values()).cycles * _NEAR_THE_FASTEST
    near = sorted(
        (pair for pair in speeds if speeds[pair].cycles <= slowest), key=speeds.__getitem__
    )
    fitting: list[Design] = []
    for best, equals in groupby(near, speeds.__getitem__):
        # One that fits only without its shared products is slower than its rank.
        if any(design.speed < best for design in fitting):
            break
        designs = (_shallowest(space, space.design(*pair)) for pair in equals)
        shared = (with_sharing(space, kernel, d) for d in designs if budget.fits(kernel, d))
        fitting += (design for design in shared if not _crowds_out_comb(space, design))
    return fitting


def _shallowest(space: Space, design: Design) -> Design:
    """Without a table of G, verification runs the scalar method while it holds another product.

    So a design that is a few elements over its RAM may fit with the least table.
    """
    kernel, element = space.kernel, space.backend.machine.element_bytes(space.kernel.field)
    is_near = -_HELD_ELEMENTS * element <= budget.spare_ram(kernel, design) < 0
    if is_near and budget.spare_flash(kernel, design) > 0:
        return space.with_least_table(design)
    return design


def _crowds_out_comb(space: Space, design: Design) -> bool:
    """Halving gains less on `point_mul` than keys and signatures lose without a table of G."""
    if space.kernel.choices.scalar or not _halves(design.plan):
        return False
    combs = (d for d in space.with_tables(design) if d.option.teeth)
    fits = [budget.fits(space.kernel, comb) for comb in combs]
    return bool(fits) and not any(fits)


def _halves(plan: Plan) -> bool:
    return plan.method is not None and plan.method.scalar.name == "halving"


def _trade_offs(space: Space, built: Sequence[Arithmetic]) -> list[Design]:
    """Pairs each arithmetic that no other beats with each plan that no other beats."""

    def own_costs(arithmetic: Arithmetic) -> tuple[float, ...]:
        prices, size = space.prices(arithmetic, space.inverters[0]), space.footprint(arithmetic)
        return prices.mul, prices.sqr, size.flash, size.ram

    def best_plans(arithmetic: Arithmetic) -> list[Plan]:
        return pareto.front(space.plans, lambda plan: _costs(space.design(arithmetic, plan)))

    arithmetics = pareto.front(built, own_costs)
    # The order of the plans turns on what a multiplication costs, so both extremes have a say.
    plans = dict.fromkeys([*best_plans(arithmetics[0]), *best_plans(arithmetics[-1])])
    return [space.design(*pair) for pair in product(arithmetics, plans)]


def _costs(design: Design) -> tuple[float, ...]:
    return *design.speed, design.footprint.flash, design.footprint.ram
