"""The functions that a kernel may leave to its user, who is trusted to write them as documented."""

import hashlib
from collections.abc import Sequence

from curvesmith.model import Kernel
from curvesmith.verify.readers.c.machine import Summary
from curvesmith.verify.readers.c.types import BYTE, IntegerType, PointerType
from curvesmith.verify.readers.c.unit import Signature
from curvesmith.verify.symbolic import terms
from curvesmith.verify.symbolic.memory import Address
from curvesmith.verify.symbolic.terms import Term
from curvesmith.verify.trouble import UnreadableError


def callers_functions(kernel: Kernel, size: IntegerType) -> dict[str, tuple[Signature, Summary]]:
    chosen = kernel.choices.spelled()
    functions: dict[str, tuple[Signature, Summary]] = {}
    if chosen.get("sha256") == "external":
        functions["sha256"] = Signature(None, (PointerType(BYTE), PointerType(BYTE), size)), sha256
    if chosen.get("watchdog") == "hook":
        functions["watchdog"] = Signature(None, ()), lambda arguments: None
    return functions


def sha256(arguments: Sequence[Address | Term]) -> None:
    match arguments:
        case [Address() as digest, Address() as data, Term(known=int(length))]:
            message = data.load(length).known if length else 0
            if message is not None:
                hashed = hashlib.sha256(message.to_bytes(length, "little")).digest()
                digest.store(terms.const(int.from_bytes(hashed, "little"), 256))
                return
    raise UnreadableError("a hash of unknown bytes")
