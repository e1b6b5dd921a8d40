"""The lengths of the byte strings of the C API."""

from curvesmith.generator.algorithms.protocols import der, embedding
from curvesmith.generator.ir.routines import Local, Names
from curvesmith.model import Curve

# Beyond those of a scalar. They keep the bias of a key below 2^-128.
_SPARE_SEED_BYTES = 16


def of(curve: Curve) -> dict[str, int]:
    """By the names of their macros."""
    element, scalar = curve.field.element_bytes, curve.scalar_bytes
    return {
        "FE_BYTES": element,
        "SCALAR_BYTES": scalar,
        "POINT_BYTES": 1 + 2 * element,
        "COMPRESSED_BYTES": 1 + element,
        "SIGNATURE_BYTES": 2 * scalar,
        "DER_MAX_BYTES": der.max_bytes(curve),
        "CIPHERTEXT_BYTES": 2 * (1 + 2 * element),
        "MESSAGE_BYTES": embedding.message_bytes(curve),
        "SEED_BYTES": scalar + _SPARE_SEED_BYTES,
    }


def buffer(names: Names, curve: Curve, name: str, macro: str) -> Local:
    return names.buffer(name, macro, of(curve)[macro])
