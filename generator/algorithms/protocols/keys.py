"""The exported functions on points and keys, which the protocols build on."""

from curvesmith.generator.algorithms import encoding
from curvesmith.generator.algorithms.protocols.refusals import first_failure, refuse
from curvesmith.generator.algorithms.protocols.wiping import wiped, work_of
from curvesmith.generator.ir.routines import (
    Assign,
    Comment,
    CopyBytes,
    Names,
    Return,
    Routine,
    Statement,
    invoke,
)
from curvesmith.model import Curve


def routines(names: Names, curve: Curve) -> list[Routine]:
    secret = (_point_mul(names), _public_key(names), _keygen(names, curve))
    return [_point_check(names), *(part for routine in secret for part in wiped(routine))]


def _point_check(names: Names) -> Routine:
    body = [*first_failure(invoke("point_read", "&x", "&y", "point")), Return("status")]
    summary = "0 if these bytes encode a point of order n"
    parameters = (names.bytes_in("point", "POINT_BYTES"),)
    return Routine("point_check", summary, parameters, body, ("x", "y"), returns="int")


def _point_mul(names: Names) -> Routine:
    body: list[Statement] = [
        *first_failure(invoke("scalar_check", "k"), invoke("point_read", "&x", "&y", "point")),
        refuse("out", names.macro("POINT_BYTES")),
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
        *first_failure(invoke("scalar_check", "k")),
        refuse("out", names.macro("POINT_BYTES")),
        invoke("base_multiply", "&x", "&y", "k"),
        *encoding.write_point(names, "out", "&x", "&y"),
        Return("0"),
    ]
    parameters = names.bytes_out("out", "POINT_BYTES"), names.bytes_in("k", "SCALAR_BYTES")
    method = "Refuses a k outside 1 .. n - 1."
    return Routine("public_key", "out = k * G", parameters, body, ("x", "y"), (), "int", method)


def _keygen(names: Names, curve: Curve) -> Routine:
    body: list[Statement] = [
        Comment("k may be the same buffer as seed, so it is written last"),
        invoke("scalar_from_seed", "key", "seed"),
        Assign("status", invoke(work_of("public_key"), "point", "key"), "const int"),
        CopyBytes("k", "key", names.macro("SCALAR_BYTES")),
        Return("status"),
    ]
    parameters = (
        names.bytes_out("k", "SCALAR_BYTES"),
        names.bytes_out("point", "POINT_BYTES"),
        names.bytes_in("seed", "SEED_BYTES"),
    )
    summary = "k = seed mod (n - 1) + 1, and point = k * G, for a seed that is random and secret"
    key = names.buffer("key", "SCALAR_BYTES", curve.scalar_bytes)
    return Routine("keygen", summary, parameters, body, returns="int", locals=(key,))
