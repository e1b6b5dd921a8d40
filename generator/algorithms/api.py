"""The exported functions, and every routine that they may need."""

from functools import cache

from curvesmith.generator.algorithms import encoding, invert, ladder, scalars, validate
from curvesmith.generator.algorithms.formulas import Coefficients, sqrt_b
from curvesmith.generator.algorithms.oef import bailey_paar, lim_hwang, points
from curvesmith.generator.algorithms.oef import encoding as oef_encoding
from curvesmith.generator.ir.routines import (
    Assign,
    Clear,
    If,
    Names,
    Return,
    Routine,
    Statement,
    invoke,
)
from curvesmith.generator.machine import Machine
from curvesmith.model import Algorithm, Curve, ExtensionField, Kernel, extension

EXPORTS = {
    "field": ("fe_from_bytes", "fe_to_bytes", "fe_add", "fe_sub", "fe_mul", "fe_sqr", "fe_inv"),
    "point": ("point_check", "point_mul", "public_key"),
}


def build_routines(kernel: Kernel, names: Names, machine: Machine) -> dict[str, Routine]:
    field = kernel.field
    if isinstance(field, ExtensionField):
        return {routine.name: routine for routine in _extension_routines(kernel, names, machine)}
    routines = [
        encoding.from_bytes(names, field, machine),
        encoding.to_bytes(names, field, machine),
        *invert.routines(kernel, names, machine),
    ]
    if kernel.curve:
        coordinates = kernel.choices.coordinates or Algorithm("lopez_dahab")
        scalar = kernel.choices.scalar or Algorithm("ladder")
        routines += _curve_routines(kernel.curve, names, machine)
        size = machine.element_bytes(field)
        routines += scalars.routines(names, kernel.curve, coordinates.name, scalar, size)
    return {routine.name: routine for routine in routines}


def _extension_routines(kernel: Kernel, names: Names, machine: Machine) -> list[Routine]:
    field = extension(kernel.field)
    is_euclid = kernel.choices.inv == Algorithm("im")
    routines = [
        oef_encoding.from_bytes(names, field, machine),
        oef_encoding.to_bytes(names, field, machine),
        *oef_encoding.constants(names, field, kernel.curve, machine),
        bailey_paar.subfield_inverse(names, field),
        *(
            lim_hwang.routines(names, field, machine)
            if is_euclid
            else [bailey_paar.inverse(names, field)]
        ),
    ]
    if kernel.curve and "point" in (kernel.choices.api or ()):
        routines += points.routines(kernel, names, machine)
        routines += [_point_check(names), _point_mul(names), _public_key(names)]
    return routines


@cache
def _curve_routines(curve: Curve, names: Names, machine: Machine) -> list[Routine]:
    """Those that every method shares. Validation may need the x-only ladder."""
    constants = {
        "zero": ("0", 0),
        "one": ("1", 1),
        "a": ("the coefficient a", curve.a),
        "b": ("the coefficient b", curve.b),
        "sqrt_b": ("the square root of b", sqrt_b(curve)),
        "gx": ("the x of G", curve.gx),
        "gy": ("the y of G", curve.gy),
    }
    words = machine.words(curve.field.degree)
    return [
        *(
            encoding.constant(names, name, meaning, value, words, machine.word)
            for name, (meaning, value) in constants.items()
        ),
        ladder.step(names, Coefficients.of(curve)),
        ladder.ladder(names, curve),
        validate.scalar_check(names, curve),
        validate.curve_residual(names, Coefficients.of(curve)),
        validate.subgroup_check(names, curve),
        validate.point_read(names, curve),
        _point_check(names),
        _point_mul(names),
        _public_key(names),
    ]


def _point_check(names: Names) -> Routine:
    body: list[Statement] = [
        Assign("status", invoke("point_read", "&x", "&y", "point"), "const int"),
        Return("status"),
    ]
    summary = "0 if these bytes encode a point of order n"
    parameters = (names.bytes_in("point", "POINT_BYTES"),)
    return Routine("point_check", summary, parameters, body, ("x", "y"), returns="int")


def _point_mul(names: Names) -> Routine:
    body: list[Statement] = [
        Assign("status", invoke("point_read", "&x", "&y", "point"), "int"),
        Assign("bad_scalar", invoke("scalar_check", "k"), "const int"),
        If("bad_scalar != 0", [Assign("status", "bad_scalar")], chance=0),
        _refusal(names),
        invoke("scalar_multiply", "out", "k", "&x", "&y"),
        Return("0"),
    ]
    parameters = (
        names.bytes_out("out", "POINT_BYTES"),
        names.bytes_in("k", "SCALAR_BYTES"),
        names.bytes_in("point", "POINT_BYTES"),
    )
    method = "Refuses a k outside 1 .. n - 1, and a point that does not have order n."
    return Routine("point_mul", "out = k * point", parameters, body, ("x", "y"), (), "int", method)


def _public_key(names: Names) -> Routine:
    body: list[Statement] = [
        Assign("status", invoke("scalar_check", "k"), "const int"),
        _refusal(names),
        invoke("load_gx", "&x"),
        invoke("load_gy", "&y"),
        invoke("scalar_multiply", "out", "k", "&x", "&y"),
        Return("0"),
    ]
    parameters = names.bytes_out("out", "POINT_BYTES"), names.bytes_in("k", "SCALAR_BYTES")
    method = "Refuses a k outside 1 .. n - 1."
    return Routine("public_key", "out = k * G", parameters, body, ("x", "y"), (), "int", method)


def _refusal(names: Names) -> Statement:
    body: list[Statement] = [Clear("out", names.macro("POINT_BYTES")), Return("status")]
    return If("status != 0", body, chance=0)
