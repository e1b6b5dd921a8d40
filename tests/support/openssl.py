"""The `openssl` command, as an oracle for its named curves."""

import re
import tempfile
from functools import cache
from pathlib import Path

from curvesmith.model import BinaryField, Curve
from tests.support import tools

_SEQUENCE, _INTEGER, _BIT_STRING, _OCTET_STRING, _PARAMETERS = 0x30, 0x02, 0x03, 0x04, 0xA0
_EC_PUBLIC_KEY = bytes.fromhex("06072a8648ce3d0201")
_BINARY_FIELD = bytes.fromhex("06072a8648ce3d0102")
_PENTANOMIAL = bytes.fromhex("06092a8648ce3d01020303")


def _der(tag, *parts):
    body = b"".join(parts)
    return bytes([tag, len(body)] if len(body) < 128 else [tag, 0x81, len(body)]) + body


# OpenSSL names no Koblitz curve below 163 bits, so it is given this one's parameters in full.
SMALL_KOBLITZ = Curve(
    "k83",
    BinaryField("f83", 1 << 83 | 1 << 7 | 1 << 4 | 1 << 2 | 1),
    a=0,
    b=1,
    gx=0x66CECECECECECECECEC95,
    gy=0x645540189A20682F20880,
    order=0x200000000016610085479,
    cofactor=4,
)


def _integer(value):
    return _der(_INTEGER, value.to_bytes(value.bit_length() // 8 + 1))


def _explicit(curve):
    """ECParameters of SEC 1, for a field with a pentanomial."""
    field, size = curve.field, curve.field.element_bytes
    middle = [_integer(e) for e in range(1, field.degree) if field.polynomial >> e & 1]
    basis = _der(_SEQUENCE, _integer(field.degree), _PENTANOMIAL, _der(_SEQUENCE, *middle))
    return _der(
        _SEQUENCE,
        _integer(1),
        _der(_SEQUENCE, _BINARY_FIELD, basis),
        _der(_SEQUENCE, *(_der(_OCTET_STRING, c.to_bytes(size)) for c in (curve.a, curve.b))),
        _der(_OCTET_STRING, b"\4", curve.gx.to_bytes(size), curve.gy.to_bytes(size)),
        _integer(curve.order),
        _integer(curve.cofactor),
    )


@cache
def _identifier(name):
    if name == SMALL_KOBLITZ.name:
        return _explicit(SMALL_KOBLITZ)
    return tools.run("openssl", "ecparam", "-name", name, "-outform", "DER")


@cache
def curve(name):
    if name == SMALL_KOBLITZ.name:
        return SMALL_KOBLITZ
    text = tools.run(
        "openssl", "ecparam", "-name", name, "-param_enc", "explicit", "-text", "-noout"
    ).decode()

    def number(label):
        # A small value is printed as `1 (0x1)`, a large one as bytes on the lines below.
        value = re.search(rf"^{label}\b.*?:(.*\n(?: .*\n)*)", text, re.MULTILINE)[1]
        small = re.match(r" *(\d+)( \(|\n)", value)
        return int(small[1]) if small else int(re.sub(r"[\s:]", "", value), 16)

    field = BinaryField(f"{name}_field", number("Polynomial"))
    coordinate = 256**field.element_bytes
    gx, gy = divmod(number("Generator") % coordinate**2, coordinate)
    return Curve(name, field, number("A"), number("B"), gx, gy, number("Order"), number("Cofactor"))


def _private_file(name, k):
    return _der(
        _SEQUENCE,
        _der(_INTEGER, b"\1"),
        _der(_OCTET_STRING, k.to_bytes(curve(name).scalar_bytes)),
        _der(_PARAMETERS, _identifier(name)),
    )


def _public_file(name, point):
    algorithm = _der(_SEQUENCE, _EC_PUBLIC_KEY, _identifier(name))
    return _der(_SEQUENCE, algorithm, _der(_BIT_STRING, b"\0", point))


def _with_files(command, run=tools.run, **files):
    with tempfile.TemporaryDirectory() as folder:
        for file, contents in files.items():
            Path(folder, file).write_bytes(contents)
        return run("openssl", *command.split(), cwd=folder)


@cache
def public_key(name, k):
    """k·G, uncompressed."""
    key = _private_file(name, k)
    public = tools.run("openssl", "pkey", "-inform", "DER", "-pubout", "-outform", "DER", stdin=key)
    return public[-1 - 2 * curve(name).field.element_bytes :]


def convert(name, point, form):
    """The point in the form "compressed" or "uncompressed"."""
    command = f"ec -pubin -inform DER -in key -conv_form {form} -outform DER"
    size = curve(name).field.element_bytes * (1 if form == "compressed" else 2)
    return _with_files(command, key=_public_file(name, point))[-1 - size :]


def derive(name, k, peer, cofactor=False):
    command = "pkeyutl -derive -keyform DER -inkey key -peerform DER -peerkey peer"
    command += " -pkeyopt ecdh_cofactor_mode:1" * cofactor
    return _with_files(command, key=_private_file(name, k), peer=_public_file(name, peer))


def sign(name, k, digest):
    """A signature in DER, with a random nonce."""
    command = "pkeyutl -sign -keyform DER -inkey key -in digest"
    return _with_files(command, key=_private_file(name, k), digest=digest)


def verifies(name, point, digest, der):
    command = "pkeyutl -verify -pubin -keyform DER -inkey key -in digest -sigfile der"
    done = _with_files(
        command, tools.attempt, key=_public_file(name, point), digest=digest, der=der
    )
    assert b"Signature Verifi" in done.stdout, done.stderr.decode()
    return done.returncode == 0


def signature_in_der(r, s):
    recipe = f"asn1=SEQUENCE:pair\n[pair]\nr=INTEGER:{r}\ns=INTEGER:{s}\n".encode()
    return _with_files("asn1parse -genconf recipe -noout -out -", recipe=recipe)


def is_on_curve(name, point):
    return _reads(name, point)


def is_in_subgroup(name, point):
    return _reads(name, point, "-pubcheck")


def _reads(name, point, *options):
    command = ("openssl", "pkey", "-pubin", "-inform", "DER", "-noout", *options)
    return tools.attempt(*command, stdin=_public_file(name, point)).returncode == 0
