"""The exported functions, and the routines of the field and the curve."""

from functools import cache

from curvesmith.generator.algorithms import encoding, halving, invert, ladder, scalars, validate
from curvesmith.generator.algorithms.formulas import Coefficients, fourth_root_b, sqrt_b
from curvesmith.generator.algorithms.oef import bailey_paar, lim_hwang, points
from curvesmith.generator.algorithms.oef import encoding as oef_encoding
from curvesmith.generator.algorithms.protocols import embedding, keys, wiping
from curvesmith.generator.algorithms.scalars.regular_tau import Secrecy
from curvesmith.generator.ir.routines import Names, Routine
from curvesmith.generator.machine import Machine
from curvesmith.model import Algorithm, Curve, ExtensionField, Kernel, binary, extension

EXPORTS = {
    "field": ("fe_from_bytes", "fe_to_bytes", "fe_add", "fe_sub", "fe_mul", "fe_sqr", "fe_inv"),
    "point": ("point_check", "point_mul", "public_key", "point_compress", "point_decompress"),
    "ecdh": ("public_key", "ecdh", "ecdh_cofactor"),
    "ecdsa": (
        *("ecdsa_sign", "ecdsa_sign_with_nonce", "ecdsa_verify"),
        *("signature_to_der", "signature_from_der"),
    ),
    "elgamal": ("elgamal_encrypt", "elgamal_decrypt"),
}


def exported(kernel: Kernel) -> list[str]:
    names = [name for api in kernel.api for name in EXPORTS[api]]
    if kernel.curve and "elgamal" in kernel.api and embedding.message_bytes(kernel.curve):
        names += ["point_embed", "point_extract"]
    if kernel.api == kernel.full_api:
        names += ["keygen", "self_test"] if kernel.curve else ["self_test"]
    return list(dict.fromkeys(names))


def build_routines(kernel: Kernel, names: Names, machine: Machine) -> dict[str, Routine]:
    """Up to `point_mul`: all that the cost of a design depends on."""
    build = _extension_routines if isinstance(kernel.field, ExtensionField) else _binary_routines
    routines = [wiping.PLACEHOLDER, *build(kernel, names, machine)]
    return {routine.name: routine for routine in routines}


def _binary_routines(kernel: Kernel, names: Names, machine: Machine) -> list[Routine]:
    field = binary(kernel.field)
    routines = [
        encoding.from_bytes(names, field, machine),
        encoding.to_bytes(names, field, machine),
        *invert.routines(kernel, names, machine),
    ]
    if kernel.curve:
        coordinates = kernel.choices.coordinates or Algorithm("lopez_dahab")
        scalar = kernel.choices.scalar or Algorithm("ladder")
        routines += _curve_routines(kernel.curve, names, machine)
        if scalar.name == "halving":
            return routines + halving.routines(kernel, names, machine, scalar)
        size = machine.element_bytes(field)
        secrecy = Secrecy.of(kernel, machine)
        routines += scalars.routines(names, kernel.curve, coordinates.name, scalar, size, secrecy)
    return routines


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
    if kernel.curve and kernel.has_points:
        routines += points.routines(kernel, names, machine)
        routines += keys.routines(names, kernel.curve)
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
        "fourth_root_b": ("the fourth root of b", fourth_root_b(curve)),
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
        *keys.routines(names, curve),
    ]
