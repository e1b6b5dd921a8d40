"""What `auto` picks, the conflicts among choices, and the budgets."""

import dataclasses
import re

import pytest

from curvesmith.dsl import load_kernel
from curvesmith.errors import InputError
from curvesmith.generator import budget, generate, search
from curvesmith.generator.ir.routines import Names
from curvesmith.generator.space import Space


def generated(spec, target, *settings, **facts):
    if not any(setting.startswith("api=") for setting in settings):
        settings = ("api=field,point", *settings)
    kernel = load_kernel(spec, target=target, settings=settings)
    kernel = dataclasses.replace(kernel, target=dataclasses.replace(kernel.target, **facts))
    return generate(kernel, "ec")


def refusal(*arguments, **facts):
    with pytest.raises(InputError) as caught:
        generated(*arguments, **facts)
    return caught.value.diagnostics[0]


@pytest.mark.parametrize(
    ("target", "settings"),
    [
        ("c", ()),
        ("c", ("mul=karatsuba", "timing=variable", "sqr=table", "api=point")),
        ("c", ("timing=variable", "scalar=signed_window")),
        ("atmega128", ("api=auto",)),
        ("atmega128", ("timing=variable",)),
        ("atmega328p", ("language=c",)),
    ],
)
def test_the_resolved_kernel_gives_the_same_files(target, settings):
    first = generated("b163", target, *settings)
    assert list(first.files) == ["ec.h", "ec.c", "ec_asm.S"]
    assert generate(first.kernel, "ec") == first
    unset = {key for key, value in vars(first.kernel.choices).items() if value is None}
    without_hash = {"sha256"} if "ecdsa" not in first.kernel.api else set()
    assert unset == without_hash | ({"max_flash", "max_ram"} if target == "c" else set())
    for key, value in first.kernel.choices.spelled().items():
        assert re.search(rf"{key} += {re.escape(value)}\n", first.files["ec.h"])


def test_a_cache_keeps_tables_out_of_constant_time_code():
    choices = generated("k163", "c", constant_time_multiplier=False).kernel.choices
    assert "window" not in str(choices.mul)
    assert str(choices.sqr) == "spread"


@pytest.mark.parametrize(
    "setting", ["mul=comb(window=4)", "mul=karatsuba(base=comb(window=2))", "sqr=table(bits=4)"]
)
def test_a_table_under_a_cache_names_both_keys_and_the_ways_out(setting):
    key = setting[:3]
    diagnostic = refusal("k163", "c", setting)
    assert f"`{key} = " in diagnostic.message
    assert "`timing = constant`" in diagnostic.message
    assert "`timing = variable`" in diagnostic.help
    assert "`cache = none`" in diagnostic.help
    assert diagnostic.place == load_kernel("k163", settings=[setting]).places[key]
    variable = generated("k163", "c", setting, "timing=variable").kernel.choices
    uncached = generated("k163", "c", setting, has_cache=False).kernel.choices
    assert variable.spelled()[key] == uncached.spelled()[key]


def test_holes_need_a_constant_time_multiplier():
    diagnostic = refusal("k163", "c", "mul=holes", constant_time_multiplier=False)
    assert "`mul = holes` conflicts with `timing = constant`" in diagnostic.message
    chosen = generated("k163", "c", constant_time_multiplier=False).kernel.choices.mul
    assert "holes" not in str(chosen)


@pytest.mark.parametrize(("key", "size"), [("max_flash", "flash"), ("max_ram", "ram")])
@pytest.mark.full
def test_a_refused_budget_says_what_would_do(key, size):
    arguments = "k163", "atmega128", "language=c"
    need = int(re.search(r"needs (\d+)", refusal(*arguments, f"{key}=100").label)[1])
    assert getattr(generated(*arguments, f"{key}={need}"), size) == need
    assert f"`{key} = {need}`" in refusal(*arguments, f"{key}={need - 1}").help


def test_a_budget_changes_the_choice():
    free = generated("k163", "atmega128", "api=field")
    tight = generated("k163", "atmega128", "api=field", f"max_ram={free.ram - 1}")
    assert str(free.kernel.choices.mul) == "comb(window = 4, aligned = 1)"
    assert tight.kernel.choices.mul != free.kernel.choices.mul
    assert tight.ram < free.ram


@pytest.mark.full
def test_a_default_budget_grows_to_the_least_that_works():
    assert generated("k163", "atmega328p").kernel.choices.max_ram == 1024
    large = generated("b571", "atmega328p", "language=c")
    assert 1024 < large.ram == large.kernel.choices.max_ram <= 2048


def test_a_default_budget_does_not_outgrow_the_part():
    diagnostic = refusal("k163", "atmega328p", "language=c", "mul=comb(window=8)")
    assert "2048 bytes of RAM" in diagnostic.message
    assert "`mul = comb(window = 8)`" in diagnostic.help


@pytest.mark.parametrize("curve", ["k163", "b409"])
@pytest.mark.full
def test_stopping_at_the_first_tier_loses_nothing(curve, monkeypatch):
    quick = generated(curve, "atmega128")
    monkeypatch.setattr(search, "_fastest_that_fit", lambda space, built: [])
    assert generated(curve, "atmega128") == quick


@pytest.mark.parametrize("setting", ["inv=eea", "scalar=naf"])
def test_a_variable_time_algorithm_tells_of_the_timing_key(setting):
    diagnostic = refusal("k163", "c", setting)
    assert f"`{setting.replace('=', ' = ')}` conflicts" in diagnostic.message
    assert "`timing = variable`" in diagnostic.help


@pytest.mark.full
def test_a_koblitz_curve_takes_the_frobenius_map_with_either_timing():
    fixed, free = (generated("k163", "atmega128", f"timing={t}") for t in ("constant", "variable"))
    assert fixed.kernel.choices.scalar.name == free.kernel.choices.scalar.name == "tnaf"
    assert free.cycles < fixed.cycles < 0.7 * generated("k163", "atmega128", "scalar=ladder").cycles


@pytest.mark.parametrize("target", ["c", "atmega128"])
def test_without_points_the_inversion_is_chosen_by_its_own_cost(target):
    settings = ("api=field", "timing=variable")
    space = Space(load_kernel("k163", target=target, settings=settings), Names("ec"))
    best = search.shortlist(space)[0]
    costs = {inv: space.prices(best.arithmetic, inv).inv for inv in space.inverters}
    assert len(set(costs.values())) > 1
    # With no flash to spare, no table comes to the help of either.
    output = generated("k163", target, *settings, f"max_flash={best.footprint.flash}")
    assert output.kernel.choices.inv == min(costs, key=costs.get)


@pytest.mark.parametrize("share", [0.97, 0.8, 0.65])
@pytest.mark.parametrize("memory", ["flash", "ram"])
def test_the_staged_search_finds_what_trying_everything_finds(memory, share):
    settings = ("timing=variable", "mul=comb", "coordinates=lopez_dahab")
    settings += ("inv=itoh_tsujii(tables=0)",)
    limit = round(share * getattr(generated("k163", "c", *settings), memory))
    settings += (f"max_{memory}={limit}", "api=field,point")
    space = Space(load_kernel("k163", settings=settings), Names("ec"))
    designs = [space.design(a, plan) for tier in space.tiers for a in tier for plan in space.plans]
    fitting = [d.speed.cycles for d in designs if getattr(d.footprint, memory) <= limit]
    if fitting:
        _, found = budget.choose(space.kernel, search.shortlist(space))
        assert found.speed.cycles == min(fitting)
    else:
        least = min(getattr(design.footprint, memory) for design in designs)
        assert f"needs {least} bytes" in refusal("k163", "c", *settings).label


@pytest.mark.parametrize(
    ("api", "exported"),
    [
        ("point", "point_check point_mul public_key point_compress point_decompress"),
        ("field", "fe_from_bytes fe_to_bytes fe_add fe_sub fe_mul fe_sqr fe_inv"),
    ],
)
def test_an_api_exports_its_own_functions_alone(api, exported):
    for name in ("ec.h", "ec.c"):
        text = generated("k163", "c", f"api={api}").files[name]
        found = re.findall(r"^(?:void|int|uint\d+_t) ec_(\w+)\(", text, re.MULTILINE)
        assert sorted(found) == sorted(exported.split())
