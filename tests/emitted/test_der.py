"""Signatures to and from DER, against OpenSSL."""

import hashlib
import itertools
import random

import pytest

from curvesmith.generator.algorithms.protocols.der import max_bytes
from tests.support import nist, openssl, rfc6979, tools
from tests.support.kernels import SANITIZERS
from tests.support.probes import ENCODING, SIGNATURE, Probe

full = pytest.mark.full
TO, FROM = "signature_to_der", "signature_from_der"


def start(order, target):
    return Probe(order, target, [TO, FROM]).start(SANITIZERS if target == "c" else ())


def raw(order, *values):
    return b"".join(value.to_bytes(-(-order.bit_length() // 8)) for value in values)


def by_openssl(pairs, folder):
    """The encodings, end to end."""
    lines = ["asn1 = SEQUENCE:all", "[all]", *(f"p{i} = SEQUENCE:p{i}" for i in range(len(pairs)))]
    for i, (r, s) in enumerate(pairs):
        lines += [f"[p{i}]", f"r = INTEGER:{r:#x}", f"s = INTEGER:{s:#x}"]
    (folder / "pairs.cnf").write_text("\n".join(lines) + "\n")
    command = "asn1parse", "-genconf", "pairs.cnf", "-noout", "-out", "pairs.der"
    tools.run("openssl", *command, cwd=folder)
    return contents((folder / "pairs.der").read_bytes())[0]


def contents(der):
    """Of the first element, and what follows it."""
    start = 2 + (der[1] & 0x7F if der[1] & 0x80 else 0)
    stop = start + (int.from_bytes(der[2:start]) or der[1])
    return der[start:stop], der[stop:]


def element(tag, body, *, error=0, spare=0):
    """Its length is off by `error`, and takes `spare` bytes more than it needs."""
    length = len(body) + error
    count = (length >= 0x80) + (length >= 0x100) + spare
    return (
        bytes([tag, 0x80 | count if count else length])
        + (length.to_bytes(count) if count else b"")
        + body
    )


def integer(value):
    return value.to_bytes(value.bit_length() // 8 + 1)


def malformed(order, r, s):
    """Each kind of wrong encoding of a signature, with the error that it gets."""
    body = element(2, integer(r)) + element(2, integer(s))
    whole = element(0x30, body)
    wrong = {
        "a trailing byte": whole + b"\0",
        "a byte after s": element(0x30, body + b"\0"),
        "a third integer": element(0x30, body + b"\2\1\1"),
        "no s": element(0x30, element(2, integer(r))),
        "no integers": element(0x30, b""),
        "a SET": element(0x31, body),
        "a primitive SEQUENCE": element(0x10, body),
        "a long tag": b"\x3f\x10" + whole[1:],
        "an indefinite length": b"\x30\x80" + body + b"\0\0",
        "a huge length": b"\x30\x82\xff\xff" + body,
        "a length of 255 bytes": b"\x30\xff" + body,
    }
    lengths = [{"error": -1}, {"error": 1}, *({"spare": spare} for spare in (1, 2, 8))]
    wrong |= {f"a length with {how}": element(0x30, body, **how) for how in lengths}
    errors = {why: (der, ENCODING) for why, der in wrong.items()}
    size = len(raw(order, 0))
    for name, value in (("r", r), ("s", s)):
        digits = integer(value)
        changes = {
            "is empty": (element(2, b""), ENCODING),
            "is an OCTET STRING": (element(4, digits), ENCODING),
            "is constructed": (element(0x22, digits), ENCODING),
            "has a needless zero": (element(2, b"\0" + digits), ENCODING),
            "is negative": (element(2, b"\x80" + digits[1:]), ENCODING),
            "is less 256^size": (element(2, b"\xff" + raw(order, value)), ENCODING),
            "is plus 256^size": (element(2, integer(value + 256**size)), ENCODING),
            "claims 65,535 bytes": (b"\2\x82\xff\xff" + digits, ENCODING),
            "is 0": (element(2, b"\0"), SIGNATURE),
            "is n": (element(2, integer(order)), SIGNATURE),
            "is all ones": (element(2, integer(256**size - 1)), SIGNATURE),
            **{f"has a length with {h}": (element(2, digits, **h), ENCODING) for h in lengths},
        }
        for why, (changed, error) in changes.items():
            halves = {"r": element(2, integer(r)), "s": element(2, integer(s)), name: changed}
            errors[f"{name} {why}"] = element(0x30, halves["r"] + halves["s"]), error
    return errors


# The long forms begin at 488 bits for the sequence, and at 1,000 and 1,016 for the rest.
@pytest.mark.parametrize(
    ("bits", "target"),
    [
        *((bits, "c") for bits in (2, 232, 570, 1024)),
        (1024, "atmega328p"),
        (163, "cortex-m0plus"),
        *(pytest.param(b, "c", marks=full) for b in (8, 487, 488, 999, 1000, 1015, 1016)),
        *(pytest.param(bits, "atmega128", marks=full) for bits in (163, 570)),
    ],
)
def test_encodings_are_those_of_openssl_and_all_others_are_refused(bits, target, tmp_path):
    order, generator = 2**bits - 1, random.Random(bits)
    edges = {1, 0x7F, 0x80, 0xFF, 0x100, order // 2, order // 256, order - 1}
    edges |= {2 ** (8 * n - 1) - 1 for n in (61, 62, 125, 126, 127, 128)}
    values = [value for value in sorted(edges) if 0 < value < order]
    pairs = list(itertools.product(values, repeat=2))
    pairs += [(generator.randrange(1, order), generator.randrange(1, order)) for _ in range(8)]
    pairs = [*(pairs if target == "c" else pairs[::5]), (order - 1, order - 1)]
    with start(order, target) as session:
        encoded, zeros = [], raw(order, 0, 0)
        for number, pair in enumerate(pairs):
            alias = 0 if number % 2 else None
            written = session.call(TO, raw(order, *pair), alias=alias)
            read = session.call(FROM, written.output, alias=alias)
            assert (written.status, read.status, read.output) == (0, 0, raw(order, *pair))
            encoded.append(written.output)
        assert b"".join(encoded) == by_openssl(pairs, tmp_path)
        longest = encoded[-1]
        assert len(longest) == max_bytes(session.kernel.curve)

        cases = malformed(order, order - 1, order - 1)
        cases |= {f"cut to {n}": (longest[:n], ENCODING) for n in range(len(longest))}
        for why, (der, error) in cases.items():
            result = session.call(FROM, der)
            assert (result.status, result.output) == (error, zeros), why
        for pair in [(0, 1), (1, 0), (order, 1), (1, order)]:
            result = session.call(TO, raw(order, *pair), alias=0)
            assert result.status == SIGNATURE
            assert not any(b"".join(result.buffers))


@pytest.mark.parametrize("curve", ["k163", pytest.param("k571", marks=full)])
def test_openssl_refuses_the_same_encodings_of_a_true_signature(curve, tmp_path):
    vector, order = rfc6979.vectors(curve)[0], openssl.curve(nist.CURVES[curve]).order
    (tmp_path / "key.pem").write_text(vector.public_pem)
    (tmp_path / "digest").write_bytes(hashlib.sha256(vector.message).digest())

    def verifies(der):
        (tmp_path / "sig").write_bytes(der)
        command = "-verify", "-pubin", "-inkey", "key.pem", "-in", "digest", "-sigfile", "sig"
        return tools.attempt("openssl", "pkeyutl", *command, cwd=tmp_path).returncode == 0

    r, rest = contents(contents(vector.der)[0])
    pair = int.from_bytes(r), int.from_bytes(contents(rest)[0])
    with start(order, "c") as session:
        assert verifies(vector.der)
        assert session.call(FROM, vector.der).output == raw(order, *pair)
        for why, (der, error) in malformed(order, *pair).items():
            assert not verifies(der), why
            assert session.call(FROM, der).status == error, why
