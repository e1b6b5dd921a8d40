"""The two Diffie-Hellman primitives of SEC 1."""

from dataclasses import replace

from curvesmith.generator.algorithms.protocols import sizes
from curvesmith.generator.algorithms.protocols.refusals import first_failure, refuse
from curvesmith.generator.algorithms.protocols.wiping import wiped, work_of
from curvesmith.generator.ir.routines import (
    Assign,
    Clear,
    Comment,
    CopyBytes,
    Local,
    Names,
    Return,
    Routine,
    Statement,
    apart,
    invoke,
)
from curvesmith.model import Curve

_REFUSALS = "Refuses a k outside 1 .. n - 1, and a peer that is not a point of order n."


def routines(names: Names, curve: Curve) -> list[Routine]:
    plain, with_cofactor = wiped(_plain(names, curve)), _with_cofactor(names, curve)
    if curve.cofactor % curve.order == 1:
        outer = replace(plain[1], name=with_cofactor.name, summary=with_cofactor.summary)
        return [*plain, outer]
    return [*plain, *wiped(with_cofactor)]


def _plain(names: Names, curve: Curve) -> Routine:
    body: list[Statement] = [
        Comment("on an error the product is zeroed"),
        Assign("status", invoke(work_of("point_mul"), "product", "k", "peer"), "const int"),
        CopyBytes("secret", "product + 1", names.macro("FE_BYTES")),
        Return("status"),
    ]
    product = sizes.buffer(names, curve, "product", "POINT_BYTES")
    return _exchange(names, "ecdh", "secret = the x of k * peer", body, (product,))


def _with_cofactor(names: Names, curve: Curve) -> Routine:
    summary = f"secret = the x of h * k * peer, with the cofactor h = {curve.cofactor}"
    size = names.macro("FE_BYTES")
    body: list[Statement]
    if curve.cofactor % curve.order == 0:
        body = [
            *first_failure(invoke("scalar_check", "k"), invoke("point_check", "peer")),
            Comment("n divides h, so every product is infinity"),
            Clear("secret", size),
            Return(f"status != 0 ? status : {names.macro('ERROR_DEGENERATE')}"),
        ]
        return _exchange(names, "ecdh_cofactor", summary, body, ())
    body = [
        *first_failure(invoke("scalar_check", "k")),
        refuse("secret", size),
        Comment("h k, from a frame that is gone again when the product takes its place"),
        apart("scalar_times_cofactor", "product", "k"),
        Assign("outcome", invoke(work_of("point_mul"), "product", "product", "peer"), "const int"),
        CopyBytes("secret", "product + 1", size),
        Return("outcome"),
    ]
    product = sizes.buffer(names, curve, "product", "POINT_BYTES")
    return _exchange(names, "ecdh_cofactor", summary, body, (product,))


def _exchange(
    names: Names, name: str, summary: str, body: list[Statement], buffers: tuple[Local, ...]
) -> Routine:
    parameters = (
        names.bytes_out("secret", "FE_BYTES"),
        names.bytes_in("k", "SCALAR_BYTES"),
        names.bytes_in("peer", "POINT_BYTES"),
    )
    return Routine(name, summary, parameters, body, returns="int", method=_REFUSALS, locals=buffers)
