"""The candidates for `inv`."""

from curvesmith.generator.options import needs_variable_time
from curvesmith.model import Algorithm, BinaryField, Kernel

# The one that takes constant time, and the fastest of Euclid's kind.
_BINARY = Algorithm("itoh_tsujii"), Algorithm("eea_opt")
_EXTENSION = Algorithm("bp"), Algorithm("im")


def inverters(kernel: Kernel) -> list[Algorithm]:
    asked, is_variable = kernel.choices.inv, kernel.choices.timing == "variable"
    constant_time, euclid = _BINARY if isinstance(kernel.field, BinaryField) else _EXTENSION
    if asked is None:
        return [constant_time, *[euclid] * is_variable]
    if asked != constant_time and not is_variable:
        cause = "its steps depend on the element that it inverts"
        raise needs_variable_time(kernel, "inv", cause, f"`inv = {constant_time}`")
    return [asked]
