"""The checks on curves, against OpenSSL's parameters, and what is said to be weak."""

import re
import shutil
import subprocess

import pytest

from curvesmith.dsl import load, load_kernel, shipped, weaknesses
from curvesmith.errors import Diagnostic, MissingToolError

# K-17 has 130972 = 2^2 · 137 · 239 points, so a subgroup of order 137 leaves the cofactor open.
SMALL_SUBGROUP = """
field f17 { polynomial = x^17 + x^3 + 1 }
curve small over f17 { a = 0; b = 1; gx = 0xa1ae; gy = 0x268c; order = 137; cofactor = 956 }
"""
TINY = """
field f5 { polynomial = x^5 + x^2 + 1 }
curve tiny over f5 { a = 1; b = 1; gx = 0x8; gy = 0x1f; order = 11; cofactor = 2 }
"""


def openssl_parameters(name):
    if not shutil.which("openssl"):
        raise MissingToolError(Diagnostic("openssl is not installed"))
    command = ["openssl", "ecparam", "-name", name, "-param_enc", "explicit", "-text", "-noout"]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout

    def number(label):
        decimal, rows = re.search(rf"^{label}\b.*?: *(\d*).*\n((?: .*\n)*)", text, re.M).groups()
        return int(decimal) if decimal else int(re.sub(r"[\s:]", "", rows), 16)

    values = {key: number(key.title()) for key in ("polynomial", "a", "b", "order", "cofactor")}
    coordinate = 256 ** ((values["polynomial"].bit_length() + 6) // 8)
    x, y = divmod(number("Generator"), coordinate)
    return values | {"gx": x % coordinate, "gy": y}


def spec_from_openssl(name):
    values = openssl_parameters(name)
    field = f"field f {{ polynomial = {values.pop('polynomial')} }}\n"
    return field + f"curve c over f {{ {'; '.join(f'{k} = {v}' for k, v in values.items())} }}"


def parameters(curve):
    keys = ("a", "b", "gx", "gy", "order", "cofactor")
    return {"polynomial": curve.field.polynomial} | {key: getattr(curve, key) for key in keys}


NIST = [spec for spec in shipped() if spec.folder == "nist-binary"]


def test_the_ten_nist_curves_are_shipped():
    names = [spec.name for spec in NIST]
    assert names == [f"{family}{m}" for m in (163, 233, 283, 409, 571) for family in "kb"]


@pytest.mark.parametrize("spec", NIST, ids=lambda spec: spec.name)
def test_shipped_curves_are_openssls(spec):
    kernel = load_kernel(spec.name)
    assert (kernel.name, kernel.field.name) == (spec.name, f"f{kernel.field.degree}")
    for name in spec.other_names:
        assert parameters(kernel.curve) == openssl_parameters(name)


@pytest.mark.parametrize(
    "name", ["sect113r1", "sect131r2", "sect239k1", "c2pnb176v1", "c2tnb191v3", "c2pnb208w1"]
)
def test_other_standard_curves_pass_the_checks(write, name):
    assert parameters(load(write(spec_from_openssl(name))).curves["c"]) == openssl_parameters(name)


@pytest.mark.parametrize(
    ("cofactor", "reason"),
    [
        (958, "Tr(a) = 0, so the number of points is 0 mod 4"),
        (948, "cofactor · order is outside the Hasse bound"),
        (960, "cofactor · order is not the number of points"),
    ],
)
def test_wrong_cofactor_of_a_small_subgroup(write, refusal, cofactor, reason):
    assert refusal(load, write(SMALL_SUBGROUP.replace("956", str(cofactor)))).label == reason


def test_points_are_counted_in_a_tiny_field(write, refusal):
    diagnostic = refusal(load, write(TINY.replace("cofactor = 2", "cofactor = 4")))
    assert diagnostic.help == "write `cofactor = 2`"


def warnings(spec):
    return "\n".join(finding.message for finding in weaknesses(load_kernel(spec).curve))


def test_weaknesses_of_nist_curves():
    deprecated = "NIST SP 800-186 deprecates curves over binary fields"
    assert warnings("k163").split("\n") == [
        "`k163` has a 163-bit order, for at most 81 bits of security: for legacy use only",
        deprecated,
    ]
    assert warnings("k233").split("\n") == [
        "`k233` has a 232-bit order, for at most 116 bits of security",
        deprecated,
    ]


def test_weaknesses_of_a_composite_degree(write):
    said = warnings(write(spec_from_openssl("c2pnb176v1")))
    assert "degree, 176, is composite" in said
    assert "cofactor, 65390, is large" in said
    assert "Hasse" not in said


def test_weaknesses_of_a_small_subgroup(write):
    said = warnings(write(SMALL_SUBGROUP))
    assert "too weak to guard secrets" in said
    assert "the embedding degree is 4:" in said  # 2^(17 · 4) = 1 mod 137
    assert "too small for the Hasse bound" in said
