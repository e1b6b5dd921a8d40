"""NIST's validation vectors: all of them in C, and some of each file on each other target."""

import hashlib
import random

import pytest

from tests.support import nist
from tests.support.exchanges import SIGNATURE, answer, scalar

pytestmark = pytest.mark.xdist_group("protocols")
full = pytest.mark.full


def scalars(session, case, *keys):
    return b"".join(scalar(session, int(case[key], 16)) for key in keys)


def element(session, text):
    return int(text, 16).to_bytes(session.kernel.field.element_bytes)


def point(session, case, name="Q"):
    return b"\4" + b"".join(element(session, case[name + axis]) for axis in "xy")


def is_valid(case):
    return case.get("Result", "P").startswith("P")


def hashed(case):
    return hashlib.new(case["hash"], bytes.fromhex(case["Msg"])).digest()


def key_pair(session, case):
    assert answer(session, "public_key", scalars(session, case, "d")) == point(session, case)


def key_validation(session, case):
    assert (session.call("point_check", point(session, case)).status == 0) == is_valid(case)


def signing(session, case, digest=None):
    k, nonce = scalars(session, case, "d"), scalars(session, case, "k")
    signature = answer(session, "ecdsa_sign_with_nonce", k, digest or hashed(case), nonce)
    assert signature == scalars(session, case, "R", "S")


def signing_a_digest(session, case):
    signing(session, case, bytes.fromhex(case["Msg"]))


def verifying(session, case):
    signature = scalars(session, case, "R", "S")
    status = session.call("ecdsa_verify", signature, point(session, case), hashed(case)).status
    assert status == (0 if is_valid(case) else SIGNATURE)


def key_agreement(session, case):
    k, peer = scalars(session, case, "dIUT"), point(session, case, "QCAVS")
    assert answer(session, "public_key", k) == point(session, case, "QIUT")
    assert answer(session, "ecdh_cofactor", k, peer) == element(session, case["ZIUT"])


# Each file's check, and its cases for one curve.
FILES = {
    "KeyPair.rsp": (key_pair, 10),
    "PKV.rsp": (key_validation, 12),
    "SigGen.txt": (signing, 75),
    "SigGenComponent.txt": (signing_a_digest, 50),
    "SigVer.rsp": (verifying, 75),
    "KAS_ECC_CDH_PrimitiveTest.txt": (key_agreement, 25),
}


def test_the_files_have_2470_cases_on_binary_curves():
    assert sum(len(nist.cases(file, curve)) for file in FILES for curve in nist.CURVES) == 2470


@pytest.mark.parametrize("file", FILES)
@pytest.mark.parametrize(
    "curve", [c if c == "k233" else pytest.param(c, marks=full) for c in nist.CURVES]
)
def test_every_case_passes_in_c(running, curve, file):
    (check, count), cases = FILES[file], nist.cases(file, curve)
    assert len(cases) == count
    for case in cases:
        check(running(curve, "c"), case)


@pytest.mark.parametrize("file", FILES)
@pytest.mark.parametrize(
    ("curve", "target"),
    [
        ("k163", "atmega128"),
        pytest.param("b163", "atmega328p", marks=full),
        ("b163", "cortex-m0plus"),
        pytest.param("k233", "cortex-m3", marks=full),
        pytest.param("k283", "cortex-m4", marks=full),
        pytest.param("b233", "xscale", marks=full),
    ],
)
def test_a_case_of_each_outcome_passes_on_each_target(running, curve, target, file):
    cases = nist.cases(file, curve)
    random.Random(target).shuffle(cases)
    by_outcome = {case.get("Result"): case for case in cases}
    assert any(map(is_valid, by_outcome.values()))
    # In half of this part's flash, the full API has room for slow arithmetic alone.
    settings = ["max_flash=32000"] if target == "atmega328p" else []
    for case in by_outcome.values():
        FILES[file][0](running(curve, target, *settings), case)
