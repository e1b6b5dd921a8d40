"""Optimal extension fields in the language. Their messages are in rejected/oef.txt."""

import json
from dataclasses import replace

import pytest

from curvesmith.cli import main
from curvesmith.dsl import from_record, load_kernel, to_record, weaknesses
from curvesmith.keys import CHOICE_KEYS, Family, Kind
from tests.support import oef
from tests.support.kernels import spell

CLEAN = """\
field f { prime = 65521; polynomial = x^3 - 2 }
curve e over f {
  a = 65518; order = 281281754068411; cofactor = 1
  b = 53259*x^2 + 26849*x + 47188
  gx = 13728*x^2 + 13711*x + 52230
  gy = 27334*x^2 + 60965*x + 8067
}
"""
B = "53259*x^2 + 26849*x + 47188"


@pytest.mark.parametrize("name", oef.SHIPPED)
def test_shipped_curves_are_those_of_the_vector_files(name):
    assert load_kernel(name).curve == oef.vector_file(name).curve


@pytest.mark.parametrize("name", [*oef.SHIPPED, "f160"])
def test_a_kernel_survives_its_record(name):
    kernel = load_kernel(name, settings=["mul = karatsuba(depth = 2, base = row)", "inv = im"])
    assert from_record(json.loads(json.dumps(to_record(kernel))), "record") == kernel


@pytest.mark.parametrize(
    ("clean", "pasted"),
    [
        ("65521", "2¹⁶ − 15"),
        ("65521", "2**16-15"),
        ("65521", "0XFF F1"),
        ("x^3 - 2", "X^3 – 2"),
        ("x^3 - 2", "-2 + t**3"),
        ("x^3 - 2", "z^{3} + 65519"),
        ("x^3 - 2", "𝑥³\xa0−\t2"),
        ("65518", "-3"),
        ("65518", "−3"),
        ("65518", "0*x - 3"),
        (B, "47188 + 26849*x + 53259*x**2"),
        (B, "53259x^2 + 26849x + 47188"),
        (B, "53259 T² + 26849 T + 47188"),
        (B, "53259·z^2 +\r\n 26849×z\r\n + 47188"),
        (B, "0xd00b x^2 + 0x68e1x + 0xb854"),
        (B, "(53259x + 26849) * x + 47188"),
        (B, "53259 * (x + 1)^2 - 53259 * (2x + 1) + 26849x + 47188"),
    ],
)
def test_pasted_forms_mean_the_same(write, clean, pasted):
    assert clean in CLEAN
    assert load_kernel(write(CLEAN.replace(clean, pasted), "pasted.curve")) == load_kernel(
        write(CLEAN)
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_other_encodings(write, encoding):
    assert load_kernel(write(CLEAN.encode(encoding), "other.curve")) == load_kernel(write(CLEAN))


@pytest.mark.parametrize(
    ("p", "m", "cofactor"), [(5, 4, 2), (251, 5, 4), (257, 4, 1), (37, 2, 20), (65537, 2, 3)]
)
def test_curves_from_pari_pass_with_their_own_cofactor_alone(write, refusal, p, m, cofactor):
    curve = oef.curve(oef.field(p, m, least_w=p // 2), cofactor)
    assert load_kernel(write(spell(curve))).curve == curve
    wrong = write(spell(replace(curve, cofactor=cofactor + 1)))
    assert refusal(load_kernel, wrong).message == "the cofactor is wrong"


@pytest.mark.parametrize(("spec", "family"), [("oef134", Family.OEF), ("k163", Family.BINARY)])
def test_a_family_takes_its_own_values_alone(refusal, spec, family):
    for key in (key for key in CHOICE_KEYS.values() if key.kind is Kind.ALGORITHM):
        for value in key.values:
            settings = [f"{key.name} = {value.name}"]
            if value.family in (None, family):
                choices = load_kernel(spec, settings=settings).choices
                assert getattr(choices, key.name).name == value.name
            else:
                assert value.family.value in refusal(load_kernel, spec, settings=settings).label


def warnings(curve):
    return "\n".join(finding.message for finding in weaknesses(curve))


def test_weaknesses_of_the_shipped_curves():
    oef160, oef186, oef134 = (warnings(load_kernel(name).curve) for name in oef.SHIPPED)
    assert "at most 80 bits" in oef160
    assert "degree, 10, is composite: Weil descent" in oef160
    assert "degree 5 over GF(65371^2)" in oef160
    assert "degree 3 over GF(2147483647^2)" in oef186
    assert oef134.split("\n") == [
        "`oef134` has a 135-bit order, for at most 67 bits of security: too weak to guard secrets",
        "NIST and SEC 2 have no curve over an OEF, and such curves have had less scrutiny",
    ]


@pytest.mark.parametrize(
    ("field", "curve", "findings"),
    [
        (
            "prime = 13; polynomial = x^2 - 2",
            "a = 3*x + 8; b = 5*x + 10; gx = 8*x + 11; gy = 7*x; order = 13; cofactor = 12",
            ["anomalous"],
        ),
        (
            "prime = 43; polynomial = x^3 - 3",
            "a = 37*x^2 + 23*x + 26; b = 0; gx = 41*x^2 + 8*x + 32; gy = 28*x^2 + 41*x + 4; "
            "order = 139; cofactor = 572",
            [
                "supersingular",
                "the embedding degree is 2: ",
                "defined over the subfield GF(43)",
                "degree 3 over GF(43)",
            ],
        ),
    ],
    ids=["anomalous", "supersingular"],
)
def test_weaknesses_of_special_curves(write, field, curve, findings):
    spec = write(f"field f {{ {field} }}\ncurve e over f {{ {curve} }}")
    said = warnings(load_kernel(spec).curve)
    assert [finding for finding in findings if finding not in said] == []


def test_check_and_list_show_oefs(capsys):
    assert main(["check", "OEF160"]) == main(["list"]) == 0
    said = capsys.readouterr().out
    assert "field f160 is valid: x^10 - 2 is irreducible modulo the prime 65371" in said
    assert all(word in said for word in ("Weil descent", "oef134", "chudnovsky", "divide"))


@pytest.mark.parametrize(("clean", "wrong"), [("65521", "65523"), ("x^3 - 2", "x^3 - 8")])
def test_a_wrong_field_exits_1_and_writes_nothing(write, tmp_path, clean, wrong):
    assert main(["gen", str(write(CLEAN.replace(clean, wrong))), "-o", "out"]) == 1
    assert not (tmp_path / "out").exists()
