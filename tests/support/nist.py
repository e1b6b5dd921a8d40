"""NIST's CAVP vectors for ECDSA (FIPS 186-3), which are kept outside the repository."""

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
    """The records of a file for a curve such as `k163`, each as a dict of text."""
    whole = vectors.path(f"nist-cavp/{file}").read_text()
    parts = re.split(r"^\[([PKB]-\d+)\]$", whole, flags=re.MULTILINE)
    section = parts[parts.index(f"{curve[0].upper()}-{curve[1:]}") + 1]
    records = (re.findall(r"^(\w+) = (.*)$", text, re.MULTILINE) for text in section.split("\n\n"))
    return [dict(record) for record in records if len(record) > 1]
