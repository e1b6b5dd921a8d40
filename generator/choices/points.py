"""The candidates for `coordinates` and `scalar`."""

from dataclasses import dataclass

from curvesmith.errors import Diagnostic, InputError
from curvesmith.generator.algorithms.scalars.regular import widest_window
from curvesmith.generator.algorithms.scalars.tau import is_koblitz
from curvesmith.generator.algorithms.scalars.tau_digits import NARROWEST, Expansion
from curvesmith.generator.choices import halving
from curvesmith.generator.options import needs_variable_time, place_of
from curvesmith.keys import CHOICE_KEYS, Family, family_of
from curvesmith.model import Algorithm, Curve, Kernel

_LADDER = Algorithm("ladder")
_AFFINE = Algorithm("affine")
_NARROWEST = 2  # of the windows


@dataclass(frozen=True)
class Method:
    coordinates: Algorithm
    scalar: Algorithm


def methods(kernel: Kernel) -> list[Method]:
    """Every method that fits the keys which are set, with all of its parameters set.

    There is none if the kernel multiplies no points.
    """
    choices = kernel.choices
    if kernel.curve is None or not kernel.has_points:
        return []
    _check(kernel, kernel.curve)
    family = family_of(kernel.field)
    systems = [Algorithm(value.name) for value in CHOICE_KEYS["coordinates"].of(family).values]
    return [
        Method(system, scalar)
        for scalar in _scalar_methods(kernel, kernel.curve)
        for system in ([choices.coordinates] if choices.coordinates else systems)
        if scalar.name != "naf_2qp" or system == _AFFINE
        if scalar.name != "halving" or system == halving.COORDINATES
    ]


def _scalar_methods(kernel: Kernel, curve: Curve) -> list[Algorithm]:
    asked = kernel.choices.scalar
    if asked and asked.name == "halving":
        return halving.candidates(kernel, curve)
    if asked and asked.parameters:
        return [asked]
    found = []
    for value in CHOICE_KEYS["scalar"].of(family_of(curve.field)).values:
        if (asked and asked.name != value.name) or (value.name == "tnaf" and not is_koblitz(curve)):
            continue
        if value.name == "halving":
            found += halving.candidates(kernel, curve)
            continue
        windows = [(p.name, n) for p in value.parameters for n in p.numbers or ()]
        found += [Algorithm(value.name, (w,)) for w in windows] or [Algorithm(value.name)]
    if kernel.choices.timing == "variable":
        return found
    return [scalar for scalar in found if _is_constant_time(scalar, curve)]


def _is_constant_time(scalar: Algorithm, curve: Curve) -> bool:
    window = scalar.get("window")
    if scalar.name == "tnaf":
        return Expansion.of(curve, window if isinstance(window, int) else NARROWEST).is_possible
    if not _is_regular(scalar, curve):
        return scalar.name in ("ladder", "halving")
    return (window if isinstance(window, int) else _NARROWEST) <= widest_window(curve)


def _is_regular(scalar: Algorithm, curve: Curve) -> bool:
    """Whether it has a form whose digits are never 0."""
    return scalar.name == "signed_window" and family_of(curve.field) is Family.OEF


def _why_not_in_tau(scalar: Algorithm, curve: Curve) -> tuple[str, str]:
    """The cause, and the windows that would do."""
    [value] = (v for v in CHOICE_KEYS["scalar"].of(Family.BINARY).values if v.name == "tnaf")
    windows = [w for w in value.parameters[0].numbers or () if Expansion.of(curve, w).is_possible]
    others = f" or a window of {' or '.join(map(str, windows))}" * bool(windows)
    if scalar.get("window") == _NARROWEST:
        return "with the digits 1 and -1 alone, their number depends on the scalar", others
    if curve.cofactor % curve.order == 0:
        return "it needs the points of order n to be one cycle, but n divides the cofactor", others
    return f"the sums in its table need a larger order, and n is {curve.order}", others


def _check(kernel: Kernel, curve: Curve) -> None:
    scalar, coordinates = kernel.choices.scalar, kernel.choices.coordinates
    if scalar is None:
        return
    place = place_of(kernel, "scalar")
    if scalar.name == "halving":
        halving.check(kernel, curve, scalar)
    if scalar.name == "tnaf" and not is_koblitz(curve):
        message = f"`scalar = {scalar}` conflicts with `curve = {curve.name}`"
        cause = "it needs a Koblitz curve, whose a is 0 or 1 and whose b is 1"
        way_out = "choose `scalar = signed_window` or `ladder`, or a Koblitz curve such as k163"
        raise InputError(Diagnostic(message, place, cause, way_out))
    if scalar.name == "naf_2qp" and coordinates not in (None, _AFFINE):
        message = f"`scalar = {scalar}` conflicts with `coordinates = {coordinates}`"
        cause = "the y that it saves is that of an affine addition"
        way_out = "set `coordinates = affine`, or choose `scalar = naf`"
        raise InputError(Diagnostic(message, place, cause, way_out))
    if kernel.choices.timing != "variable" and not _is_constant_time(scalar, curve):
        cause, instead = "its steps depend on the digits of the scalar", "`scalar = ladder`"
        widest = widest_window(curve)
        if scalar.name == "tnaf":
            cause, others = _why_not_in_tau(scalar, curve)
            instead += others
        elif _is_regular(scalar, curve):
            cause = f"a window of W bits needs an order above 2^(W + 2), and n is {curve.order}"
            instead += f" or a window of at most {widest}" * (widest >= _NARROWEST)
        elif _is_constant_time(Algorithm("signed_window"), curve):
            instead = f"`scalar = signed_window` or {instead}"
        raise needs_variable_time(kernel, "scalar", cause, instead)
