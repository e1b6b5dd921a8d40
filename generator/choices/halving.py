"""The candidates for `scalar = halving`, and what it conflicts with."""

from itertools import product

from curvesmith.errors import Diagnostic, InputError
from curvesmith.generator.algorithms import halving
from curvesmith.generator.algorithms.linear_maps import MASKED
from curvesmith.generator.algorithms.scalars.tau import is_koblitz
from curvesmith.generator.options import (
    may_index_constants,
    may_multiply,
    needs_variable_time,
    place_of,
)
from curvesmith.model import Algorithm, Curve, Kernel

COORDINATES = Algorithm("lambda")
_WINDOWS = (2, 3, 4, 5)  # at 6, summing the buckets costs more than any curve here gains
_LOOKED_UP = (4, 2)
_MOST_OF_FLASH = 1 / 2  # that `auto` gives the table
_FLASH_WITHOUT_BUDGET = 64 * 1024
_AVR_REACH = 48 * 1024  # `lpm` reads the first 64 KB, which the other tables need too


def candidates(kernel: Kernel, curve: Curve) -> list[Algorithm]:
    """`auto` leaves it out where it cannot win: against Frobenius maps, or with masked rows.

    It does in C too, where the proof of the table would take longer than all the rest of `gen`.
    """
    choices, asked = kernel.choices, kernel.choices.scalar
    may_look_up = may_index_constants(kernel)
    if asked:
        widths = [bits for bits in _LOOKED_UP if may_look_up and _is_in_reach(kernel, bits)]
        widths.append(MASKED)
    else:
        applies = halving.has_unique_halves(curve) and choices.coordinates in (None, COORDINATES)
        pays = may_look_up and not is_koblitz(curve) and choices.language != "c"
        widths = [bits for bits in _LOOKED_UP if applies and pays and _has_room(kernel, bits)]
    given = dict(asked.parameters) if asked else {}
    windows = [window for window in _WINDOWS if window <= halving.widest_window(curve)]
    return [
        Algorithm("halving", (("window", window), ("bits", bits)))
        for window, bits in product(
            [given["window"]] if "window" in given else windows,
            [given["bits"]] if "bits" in given else widths,
        )
    ]


def _has_room(kernel: Kernel, bits: int) -> bool:
    flash = kernel.choices.max_flash or kernel.target.default_max_flash or _FLASH_WITHOUT_BUDGET
    return _table_bytes(kernel, bits) <= flash * _MOST_OF_FLASH and _is_in_reach(kernel, bits)


def _is_in_reach(kernel: Kernel, bits: int) -> bool:
    return kernel.target.isa != "avr" or _table_bytes(kernel, bits) <= _AVR_REACH


def _table_bytes(kernel: Kernel, bits: int) -> int:
    """Without a multiplier, a row is padded to up to twice its length."""
    m, row = kernel.field.degree, kernel.field.element_bytes
    if bits == MASKED:
        return m * row
    return (m << bits) // bits * row * (1 if may_multiply(kernel) else 2)


def check(kernel: Kernel, curve: Curve, scalar: Algorithm) -> None:
    def conflict(other: str, cause: str, way_out: str) -> InputError:
        message = f"`scalar = {scalar}` conflicts with `{other}`"
        return InputError(Diagnostic(message, place_of(kernel, "scalar"), cause, way_out))

    if not halving.has_unique_halves(curve):
        cause = (
            "it needs an odd n, and an a of trace 1, which makes the cofactor twice an odd number"
        )
        way_out = "choose `scalar = ladder`, or a curve such as b163"
        raise conflict(f"curve = {curve.name}", cause, way_out)
    if (coordinates := kernel.choices.coordinates) not in (None, COORDINATES):
        cause = "halving gives a point as its x and its slope"
        way_out = "set `coordinates = lambda`, or choose `scalar = ladder`"
        raise conflict(f"coordinates = {coordinates}", cause, way_out)
    window, widest = scalar.get("window"), halving.widest_window(curve)
    if (window if isinstance(window, int) else _WINDOWS[0]) > widest:
        cause = f"a window of W bits needs an order above 2^W, and n is {curve.order}"
        narrower = f" or a window of at most {widest}" * (widest >= _WINDOWS[0])
        raise conflict(f"curve = {curve.name}", cause, f"choose `scalar = ladder`{narrower}")
    bits = scalar.get("bits")
    if not _is_in_reach(kernel, width := bits if isinstance(bits, int) else MASKED):
        cause = (
            f"its table takes {_table_bytes(kernel, width)} bytes, and {_AVR_REACH} are in reach"
        )
        way_out = "choose `scalar = ladder`" + ", or fewer `bits`" * _is_in_reach(kernel, MASKED)
        raise conflict(f"target = {kernel.target.name}", cause, way_out)
    if bits in _LOOKED_UP and not may_index_constants(kernel):
        cause = "a secret picks the rows of its table, and this target may cache them"
        raise needs_variable_time(kernel, "scalar", cause, f"`bits = {MASKED}`", "`cache = none`")
