"""The generator's passes, in order."""

from dataclasses import dataclass, replace

from curvesmith.errors import Diagnostic, InputError
from curvesmith.generator import budget, emit, options, search
from curvesmith.generator.costs.counting import counts_of
from curvesmith.generator.costs.model import Counts
from curvesmith.generator.extensions import usage
from curvesmith.generator.footprint import Meter
from curvesmith.generator.ir.routines import Names
from curvesmith.generator.space import Design, Space
from curvesmith.model import Kernel


@dataclass(frozen=True)
class Generated:
    kernel: Kernel  # with every choice made: generating from it gives the same files
    files: dict[str, str]
    flash: int  # an upper estimate
    ram: int  # static data and the deepest stack; an upper estimate
    asm_flash: int  # exact
    cycles: int  # by the model: of point_mul; without it, of one fe_mul and one fe_sqr
    operations: Counts | None  # expected of point_mul, if there is one
    warnings: tuple[Diagnostic, ...] = ()  # of useless opcodes and keys, and of grown budgets
    stack: tuple[tuple[str, int], ...] = ()  # the bytes that each symbol in assembly uses at most


def generate(kernel: Kernel, prefix: str) -> Generated:
    """Raises InputError if the choices conflict, or if nothing fits the budgets."""
    space, kernel, design = _choose(kernel, Names(prefix))
    design = search.filling_budgets(space, kernel, design)
    kernel = replace(kernel, choices=replace(kernel.choices, inv=design.plan.inv))
    files, size = emit.emit(kernel, space.names, space.backend, design), design.footprint
    method, cycles = design.plan.method, round(design.speed.cycles)
    operations = counts_of(space.point_mul(method)) if method else None
    warnings = options.warnings(kernel) + budget.warnings(space.kernel, design)
    warnings += usage.warnings(kernel, design.program, space.backend.machine)
    bounds = Meter(kernel, space.backend).stack_bounds(design.program)
    stack = tuple((space.names.symbol(name), bound) for name, bound in bounds.items())
    return Generated(
        kernel, files, size.flash, size.ram, size.asm_flash, cycles, operations, warnings, stack
    )


def _choose(kernel: Kernel, names: Names) -> tuple[Space, Kernel, Design]:
    space = Space(kernel, names)
    try:
        return space, *budget.choose(space.kernel, search.shortlist(space))
    except InputError as too_large:
        choices, flash = kernel.choices, kernel.target.flash
        if choices.max_flash or choices.max_ram or not flash:
            raise
        # A budget that is set brings in the algorithms that only save memory.
        try:
            return _choose(replace(kernel, choices=replace(choices, max_flash=flash)), names)
        except InputError:
            raise too_large from None
