"""NIST's CAVP vectors for ECDSA and ECC CDH, which are kept outside the repository."""

import re

from tests.support import vectors

# Each shipped curve, and OpenSSL's name for it.
CURVES = {
    "k163": "sect163k1",
    "b163": "sect163r2",
    "k233": "sect233k1",
    "b233": "sect233r1",
    "k283": "sect283k1",
    "b283": "sect283r1",
    "k409": "sect409k1",
    "b409": "sect409r1",
    "k571": "sect571k1",
    "b571": "sect571r1",
}


def cases(file, curve):
    """The records of a file for a curve such as `k163`, each as a dict of text.

    Where a section names a hash, its records have that as `hash`, spelled as in hashlib.
    """
    whole = vectors.path(f"nist-cavp/{file}").read_text()
    _, *parts = re.split(r"^\[([PKB]-\d+)(?:,SHA-(\d+))?\]$", whole, flags=re.MULTILINE)
    found = []
    for heading, bits, section in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        if heading == f"{curve[0].upper()}-{curve[1:]}":
            records = (re.findall(r"(?m)^(\w+) = (.*)$", text) for text in section.split("\n\n"))
            named = {"hash": f"sha{bits}"} if bits else {}
            found += [dict(record) | named for record in records if len(record) > 1]
    return found
