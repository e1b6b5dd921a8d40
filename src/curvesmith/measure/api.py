"""The functions of the generated C API, as a caller sees them."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from curvesmith.model import Kernel


class Buffer(Enum):
    """What a pointer argument points to."""

    ELEMENT = auto()  # the opaque `P_fe`
    ELEMENT_BYTES = auto()
    SCALAR = auto()
    POINT = auto()
    COMPRESSED = auto()
    TWO_POINTS = auto()
    SIGNATURE = auto()
    MESSAGE = auto()
    SEED = auto()
    STRING = auto()  # an input of any length; the next argument is that length
    DER = auto()  # an output that is filled in part
    LENGTH = auto()  # a `size_t` that says how much of it


@dataclass(frozen=True)
class Function:
    """Its parameters are the outputs, and then the inputs."""

    name: str
    outputs: tuple[Buffer, ...]
    inputs: tuple[Buffer, ...]
    has_status: bool = True

    @property
    def parameters(self) -> list[str]:
        """Each is a "pointer" or a "number"."""
        kinds = []
        for buffer in self.outputs + self.inputs:
            kinds += ["pointer", "number"] if buffer is Buffer.STRING else ["pointer"]
        return kinds


_FE, _K, _POINT, _DIGEST = Buffer.ELEMENT, Buffer.SCALAR, Buffer.POINT, Buffer.STRING

_FUNCTIONS = (
    Function("fe_from_bytes", (_FE,), (Buffer.ELEMENT_BYTES,)),
    Function("fe_to_bytes", (Buffer.ELEMENT_BYTES,), (_FE,), has_status=False),
    Function("fe_add", (_FE,), (_FE, _FE), has_status=False),
    Function("fe_sub", (_FE,), (_FE, _FE), has_status=False),
    Function("fe_mul", (_FE,), (_FE, _FE), has_status=False),
    Function("fe_sqr", (_FE,), (_FE,), has_status=False),
    Function("fe_inv", (_FE,), (_FE,), has_status=False),
    Function("point_mul", (_POINT,), (_K, _POINT)),
    Function("public_key", (_POINT,), (_K,)),
    Function("point_check", (), (_POINT,)),
    Function("point_compress", (Buffer.COMPRESSED,), (_POINT,)),
    Function("point_decompress", (_POINT,), (Buffer.COMPRESSED,)),
    Function("keygen", (_K, _POINT), (Buffer.SEED,)),
    Function("ecdh", (Buffer.ELEMENT_BYTES,), (_K, _POINT)),
    Function("ecdh_cofactor", (Buffer.ELEMENT_BYTES,), (_K, _POINT)),
    Function("ecdsa_sign", (Buffer.SIGNATURE,), (_K, _DIGEST)),
    Function("ecdsa_sign_with_nonce", (Buffer.SIGNATURE,), (_K, _DIGEST, _K)),
    Function("ecdsa_verify", (), (Buffer.SIGNATURE, _POINT, _DIGEST)),
    Function("signature_to_der", (Buffer.DER, Buffer.LENGTH), (Buffer.SIGNATURE,)),
    Function("signature_from_der", (Buffer.SIGNATURE,), (Buffer.STRING,)),
    Function("elgamal_encrypt", (Buffer.TWO_POINTS,), (_POINT, _POINT, _K)),
    Function("elgamal_decrypt", (_POINT,), (Buffer.TWO_POINTS, _K)),
    Function("point_embed", (_POINT,), (Buffer.MESSAGE,)),
    Function("point_extract", (Buffer.MESSAGE,), (_POINT,)),
    Function("self_test", (), ()),
)

# One operation of each kind, for reports that have no room for all.
PROTOCOLS = ("keygen", "ecdh", "ecdsa_sign", "ecdsa_verify", "elgamal_encrypt", "elgamal_decrypt")

# What a header may declare and leave for the firmware to define.
_HOOKS = ("sha256", "watchdog")


class Header:
    """What `P.h` declares. Names are without the prefix."""

    def __init__(self, kernel: Kernel, prefix: str, text: str) -> None:
        declared = set(re.findall(rf"^(?:int|void) +{prefix}_(\w+)\(", text, re.MULTILINE))
        self.functions = {f.name: f for f in _FUNCTIONS if f.name in declared}
        self.hooks = tuple(name for name in _HOOKS if name in declared)
        self.sizes = _fixed_sizes(kernel)
        for kind, macro in ((Buffer.MESSAGE, "MESSAGE_BYTES"), (Buffer.DER, "DER_MAX_BYTES")):
            if size := re.search(rf"#define {prefix.upper()}_{macro} +(\d+)", text):
                self.sizes[kind] = int(size[1])


def _fixed_sizes(kernel: Kernel) -> dict[Buffer, int]:
    element = kernel.field.element_bytes
    if not kernel.curve:
        return {Buffer.ELEMENT_BYTES: element}
    scalar, point = kernel.curve.scalar_bytes, 1 + 2 * element
    return {
        Buffer.ELEMENT_BYTES: element,
        Buffer.SCALAR: scalar,
        Buffer.POINT: point,
        Buffer.COMPRESSED: 1 + element,
        Buffer.TWO_POINTS: 2 * point,
        Buffer.SIGNATURE: 2 * scalar,
        Buffer.SEED: scalar + 16,
    }
