"""What `api`, `sha256` and `watchdog` select, and how the protocols share the budgets."""

import re
from dataclasses import replace
from functools import cache

import pytest

from curvesmith.dsl import from_record, load_kernel, to_record
from curvesmith.errors import InputError
from curvesmith.generator import generate

DER = {"signature_to_der", "signature_from_der"}
EXPORTS = {
    "point": {"point_mul", "public_key", "point_check", "point_compress", "point_decompress"},
    "ecdh": {"ecdh", "ecdh_cofactor", "public_key"},
    "ecdsa": {"ecdsa_sign", "ecdsa_sign_with_nonce", "ecdsa_verify", *DER},
    "elgamal": {"elgamal_encrypt", "elgamal_decrypt", "point_embed", "point_extract"},
}
# Pieces of the names of functions that each has no use for.
UNUSED = {
    "point": ("sc_", "sha256", "der_", "embed", "affine_sum", "self_test"),
    "ecdh": ("sc_mul", "sha256", "der_", "embed", "point_lift", "affine_sum", "self_test"),
    "ecdsa": ("ecdh", "embed", "point_lift", "self_test"),
    "elgamal": ("sc_", "sha256", "der_", "joint", "self_test"),
}


@cache
def generated(*settings, spec="k163", target="c"):
    return generate(load_kernel(spec, target=target, settings=settings), "ec")


def declared(output):
    return set(re.findall(r"^(?:int|void) ec_(\w+)\(", output.files["ec.h"], re.MULTILINE))


@pytest.mark.parametrize("api", EXPORTS)
def test_each_value_exports_its_own_functions_and_emits_no_others(api):
    output = generated(f"api={api}")
    assert declared(output) == EXPORTS[api]
    assert [piece for piece in UNUSED[api] if f"ec_{piece}" in output.files["ec.c"]] == []


def test_the_default_is_all_that_the_spec_allows():
    everything = set().union(*EXPORTS.values(), declared(generated("api=field")))
    assert declared(generated()) == everything | {"keygen", "self_test"}
    assert generated("api=elgamal,ecdsa,ecdh,point,field").files == generated().files
    assert declared(generated(spec="f163")) == declared(generated("api=field")) | {"self_test"}


@pytest.mark.parametrize("setting", ["api=ecdh", "api=field,ecdsa", "sha256=external"])
def test_the_protocols_need_a_curve(setting):
    with pytest.raises(InputError, match="needs a curve"):
        generated(setting, spec="f163")


def test_an_external_hash_is_declared_and_not_defined():
    output = generated("api=ecdsa", "sha256=external")
    assert "sha256" in declared(output)
    assert "sha256_compress" not in output.files["ec.c"]
    assert not output.warnings


def test_an_external_hash_that_nothing_calls_gets_a_warning():
    output = generated("api=ecdh", "sha256=external")
    assert declared(output) == EXPORTS["ecdh"]
    assert ["no effect" in warning.message for warning in output.warnings] == [True]


@pytest.mark.full
def test_a_default_budget_that_grows_gets_a_warning():
    kernel = load_kernel("k163", settings=("api=ecdh",))
    output = generate(replace(kernel, target=replace(kernel.target, default_max_flash=100)), "ec")
    assert output.kernel.choices.max_flash == -(-output.flash // 1024) * 1024
    assert ["`api`" in warning.help for warning in output.warnings] == [True]


@pytest.mark.full
def test_the_protocols_do_not_slow_the_core_where_they_fit():
    core, full = (generated(*api, target="atmega128") for api in (["api=field,point"], []))
    unlimited = {"api": None, "sha256": None}
    assert replace(full.kernel.choices, **unlimited) == replace(core.kernel.choices, **unlimited)
    assert full.cycles <= 1.01 * core.cycles  # less flash is left for the inversion's tables
    assert full.ram <= 2048


def test_the_table_of_g_takes_the_room_that_is_left_and_the_record_gives_it_again():
    def table(output):
        return re.search("Multiples of G: (.*)", output.files["ec.h"])[1]

    tight = roomy = generated("watchdog=hook", "sha256=external")
    while table(tight) == table(roomy):  # the runs of squarings come after it, and so go first
        tight = generated("watchdog=hook", "sha256=external", f"max_flash={tight.flash - 1}")
    assert replace(tight.kernel.choices, max_flash=None) == roomy.kernel.choices
    assert tight.flash < roomy.flash
    assert generate(from_record(to_record(tight.kernel), "ec.json"), "ec").files == tight.files


@pytest.mark.parametrize(
    "target", ["mac2424", *(pytest.param(t, marks=pytest.mark.full) for t in ("c", "atmega128"))]
)
def test_a_kernel_is_the_same_when_a_process_generates_it_again(target):
    kernel = load_kernel("oef160", target=target, settings=["api=ecdsa"])
    first = generate(kernel, "ec")
    assert generate(kernel, "ec") == first
