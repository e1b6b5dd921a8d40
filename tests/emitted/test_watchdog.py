"""The hook is called as often as the header says, and costs nothing when it is off."""

import re

import pytest

from curvesmith.verify.reference.protocols import Protocols
from tests.support.kernels import FULL_API, sources

HOOK = "watchdog=hook"


def stated(built, unit):
    return int(re.search(rf"#define EC_WATCHDOG_{unit} (\d+)", built.files["ec.h"])[1])


def test_nothing_of_it_is_emitted_by_default():
    built = sources("k163", "c", FULL_API, proved=False)
    assert built.kernel.choices.watchdog == "off"
    assert not any("ec_watchdog" in text.lower() for text in built.files.values())


@pytest.mark.parametrize(
    ("spec", "settings"),
    [
        ("f163", ()),
        pytest.param("k163", (), marks=pytest.mark.full),
        pytest.param("oef134", (), marks=pytest.mark.full),
        pytest.param("f163", ("timing=variable", "inv=eea"), marks=pytest.mark.full),
        pytest.param("f160", ("timing=variable", "inv=im"), marks=pytest.mark.full),
    ],
)
def test_the_longest_gap_on_avr_is_within_what_the_header_states(spec, settings):
    built = sources(spec, "atmega128", FULL_API, HOOK, *settings, proved=False)
    with built.start() as session:
        result = session.call("self_test")  # it runs every family
    assert result.status == 0
    assert 0 < result.silence <= stated(built, "CYCLES") < result.cycles
    assert result.stack <= built.generated.ram


@pytest.mark.full
def test_the_longest_gap_in_multiplications_is_within_what_the_header_states():
    built = sources("k163", "cortex-m4", "api=field,ecdh", HOOK, proved=False)
    k = bytes(20) + b"\7"
    peer = Protocols(built.kernel.curve).public_key(k)
    with built.start() as session:
        multiplication, result = session.call("fe_mul", k, k), session.call("ecdh", k, peer)
    assert "WATCHDOG_CYCLES" not in built.files["ec.h"]
    assert 0 < result.silence <= stated(built, "MULTIPLICATIONS") * multiplication.cycles


@pytest.mark.full
@pytest.mark.parametrize("spec", ["k163", "oef134"])
def test_the_verifier_accepts_the_calls(spec):
    assert "ec_watchdog();" in sources(spec, "c", "api=ecdh", HOOK).files["ec.c"]
