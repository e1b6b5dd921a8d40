"""The candidates for `inv`."""

from math import inf

from curvesmith.generator.algorithms import powers
from curvesmith.generator.algorithms.kernels import FieldKernels
from curvesmith.generator.options import may_index_constants, needs_variable_time
from curvesmith.model import Algorithm, BinaryField, Kernel

# The one that takes constant time, and the fastest of Euclid's kind.
_BINARY = Algorithm("itoh_tsujii"), Algorithm("eea_opt")
_EXTENSION = Algorithm("bp"), Algorithm("im")
_WITHIN_REACH_OF_LPM = 48 * 1024  # of 64 KB; the rest is for the program's own constants


def inverters(kernel: Kernel) -> list[Algorithm]:
    asked, is_variable = kernel.choices.inv, kernel.choices.timing == "variable"
    constant_time, euclid = _BINARY if isinstance(kernel.field, BinaryField) else _EXTENSION
    if asked is None:
        return [constant_time, *[euclid] * is_variable]
    if asked.name != constant_time.name and not is_variable:
        cause = "its steps depend on the element that it inverts"
        raise needs_variable_time(kernel, "inv", cause, f"`inv = {constant_time}`")
    return [asked]


def tables(kernel: Kernel, kernels: FieldKernels) -> list[powers.Way]:
    """The ways to do many squarings by a table.

    In C they must be asked for: its prices are too rough to stake tens of kilobytes on, and on
    AVR a table would take RAM.
    """
    choices = kernel.choices
    is_asked = choices.inv is not None and choices.inv.get("tables") is not None
    if choices.language == "c" and (kernel.target.isa == "avr" or not is_asked):
        return []
    if kernels.machine.vector_product:
        return []
    return powers.by_tables(kernels.machine, kernels.field, may_index_constants(kernel))


def table_room(kernel: Kernel) -> float:
    """The bytes that all tables together may take, whatever the budget."""
    return _WITHIN_REACH_OF_LPM if kernel.target.isa == "avr" else inf
