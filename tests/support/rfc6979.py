"""RFC 6979's vectors with SHA-256, from OpenSSL's copy in the package cryptography-vectors."""

import re
from functools import cache
from typing import NamedTuple

import cryptography_vectors

from tests.support import tools


class Vector(NamedTuple):
    key: int
    public_pem: str
    message: bytes
    der: bytes


@cache
def vectors(curve):
    """For a curve such as `k163`."""
    path = "asymmetric/ECDSA/RFC6979/evppkey_ecdsa_rfc6979.txt"
    with cryptography_vectors.open_vector_file(path, "r") as file:
        text = file.read()
    name = f"{curve[0].upper()}-{curve[1:]}"
    private, public = (
        re.search(rf"Key={name}_{kind}\n(-----BEGIN.*?END [A-Z ]+-----\n)", text, re.DOTALL)[1]
        for kind in ("PRIV", "PUB")
    )
    shown = tools.run("openssl", "pkey", "-text", "-noout", stdin=private.encode()).decode()
    key = int(re.sub(r"[\s:]", "", re.search(r"priv:(.*?)pub:", shown, re.DOTALL)[1]), 16)
    signed = rf'DigestSign = SHA256\nKey = {name}_PRIV\n.*\nInput = "(\w+)"\nOutput = (\w+)'
    found = [Vector(key, public, m.encode(), bytes.fromhex(d)) for m, d in re.findall(signed, text)]
    assert [vector.message for vector in found] == [b"sample", b"test"]
    return found
