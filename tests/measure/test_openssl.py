"""`bench --against openssl`. No time is asserted."""

import json

import pytest

from curvesmith.cli import main
from curvesmith.errors import CurvesmithError, ProofFailedError
from curvesmith.measure.openssl import compare
from tests.support.kernels import sources, spell
from tests.support.openssl import SMALL_KOBLITZ


def test_a_curve_that_openssl_does_not_name_is_compared(tmp_path, capsys):
    spec = tmp_path / "k83.curve"
    spec.write_text(spell(SMALL_KOBLITZ))
    options = ["--target", "x86-64", "--set", "api=ecdh,ecdsa", "--against", "openssl", "--json"]
    assert main(["bench", str(spec), *options]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["method"] == "native"
    races = printed["against"]["functions"]
    assert list(races) == ["ecdh", "ecdsa_sign", "ecdsa_verify"]
    for race in races.values():
        assert race["ratio"] == round(race["openssl"] / race["ours"], 3)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["oef160"], "no optimal extension fields"),
        (["f163"], "has no curve"),
        (["k163", "--target", "aarch64"], "does not run natively"),
        (["k163", "--set", "api=field"], "neither ecdh nor ecdsa"),
    ],
)
def test_what_cannot_be_compared_is_refused(capsys, arguments, cause):
    assert main(["bench", *arguments, "--against", "openssl"]) == CurvesmithError.exit_code
    assert cause in capsys.readouterr().err


@pytest.mark.full
@pytest.mark.parametrize(
    ("function", "parameters", "complaint"),
    [
        ("ecdh", "const uint8_t *peer", "secrets of ecdh differ"),
        ("ecdsa_sign", "const uint8_t *digest, size_t len", "OpenSSL refuses the signature"),
    ],
)
def test_a_wrong_answer_is_not_timed(function, parameters, complaint):
    built = sources(SMALL_KOBLITZ, "c", "api=ecdh,ecdsa", proved=False)
    wrong = f"int ec_{function}(uint8_t *out, const uint8_t *k, {parameters})"
    source = built.files["ec.c"].replace(f"ec_{function}(", f"unused_{function}(")
    files = {**built.files, "ec.c": f"{source}\n{wrong} {{ out[5] = k[5]; return 0; }}\n"}
    with pytest.raises(ProofFailedError) as raised:
        compare(built.kernel, "ec", files)
    assert complaint in raised.value.diagnostics[0].notes[0]
