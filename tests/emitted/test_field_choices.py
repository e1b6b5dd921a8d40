"""Every value of `mul`, `sqr` and `reduce`: proved, run, measured, or refused with a reason."""

import random
from functools import cache

import pytest

from curvesmith.errors import InputError
from curvesmith.keys import CHOICE_KEYS, Family
from curvesmith.measure import bench
from curvesmith.model import BinaryField
from tests.support import checks, fields
from tests.support.kernels import SANITIZERS, sources

TARGETS = ("c", "atmega128")
# More than 11 bytes, where the AVR no longer writes a masked comb out whole.
F97 = BinaryField("f97", 1 << 97 | 1 << 6 | 1)
F7 = BinaryField("f7", 1 << 7 | 1 << 6 | 1)
BASELINE = {"mul": "comb_lr", "sqr": "spread", "reduce": "fixed"}
BASES = ("shift_add(fused = 0)", "comb_rl", "comb_lr", "comb(window = 4)", "holes")
VALUES = {
    "mul": (
        *BASES,
        "shift_add(fused = 1)",
        "comb(window = 1)",
        "karatsuba(depth = 1, base = comb_rl)",
    ),
    "sqr": ("spread", "table(bits = 4)", "table(bits = 8)"),
    "reduce": ("fixed", "bit", "word"),
}
MORE_MULTIPLIERS = (
    *(f"comb(window = {window})" for window in (2, 3, 5, 6, 7)),
    *(f"karatsuba(depth = 2, base = {base})" for base in BASES),
)


def full(*values):
    return pytest.param(*values, marks=pytest.mark.full)


def build(spec, target, *, proved=True, **choices):
    """The field alone. On `c` a table needs variable timing, and nothing else may."""
    choices = {"api": "field", "inv": "itoh_tsujii", **BASELINE, **choices}
    if target == "c" and any(name in str(choices) for name in ("comb(", "table")):
        choices["timing"] = "variable"
    return sources(spec, target, *(f"{k}={v}" for k, v in choices.items()), proved=proved)


@cache
def checked_cycles(spec, target, choices):
    """Proves and runs one output. Gives the cycles of `fe_mul` and of `fe_sqr`."""
    built = build(spec, target, **dict(choices))
    assert dict(choices).items() <= built.kernel.choices.spelled().items()
    zero = bytes(built.kernel.field.element_bytes)
    with built.start(flags=SANITIZERS if target == "c" else ()) as session:
        checks.check_field(session, samples=2)
        return session.call("fe_mul", zero, zero).cycles, session.call("fe_sqr", zero).cycles


def check(spec, target, **choices):
    return checked_cycles(spec, target, tuple((BASELINE | choices).items()))


def refusal(spec, target, *settings):
    with pytest.raises(InputError) as caught:
        sources(spec, target, *settings, proved=False)
    return caught.value.diagnostics[0]


@pytest.mark.parametrize("key", VALUES)
def test_the_catalogue_is_covered(key):
    tested = {value.partition("(")[0] for value in VALUES[key]}
    assert tested == {value.name for value in CHOICE_KEYS[key].of(Family.BINARY).values} - {"clmul"}


@pytest.mark.parametrize(("key", "value"), [(k, v) for k in VALUES for v in VALUES[k]])
@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("spec", [pytest.param(F97, id="f97"), full("k163")])
def test_each_value_is_proved_and_right(spec, target, key, value):
    check(spec, target, **{key: value})


@pytest.mark.parametrize("key", VALUES)
@pytest.mark.parametrize("spec", [pytest.param(F97, id="f97"), full("k163")])
def test_each_value_takes_its_own_number_of_cycles(spec, key):
    cycles = [check(spec, "atmega128", **{key: value})[key == "sqr"] for value in VALUES[key]]
    assert len(set(cycles)) == len(cycles), dict(zip(VALUES[key], cycles, strict=True))


@pytest.mark.full
def test_every_window_and_base_is_right_and_takes_its_own_number_of_cycles():
    values = (*VALUES["mul"], *MORE_MULTIPLIERS)
    for value in (*MORE_MULTIPLIERS, "comb(window = 8)"):
        check(F97, "c", mul=value)
    assert len({check(F97, "atmega128", mul=value)[0] for value in values}) == len(values)


@pytest.mark.parametrize("key", VALUES)
def test_each_value_is_its_own_c(key):
    def code(value):
        text = build(F97, "c", **{key: value}).files["ec.c"]
        return tuple(line for line in text.splitlines() if not line.lstrip().startswith(("/", "*")))

    assert len(set(map(code, VALUES[key]))) == len(VALUES[key])


@pytest.mark.parametrize(
    ("mul", "reduce"), [("shift_add(fused = 1)", "word"), full("shift_add(fused = 0)", "bit")]
)
@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    ("shape", "degree", "word"),
    [
        ("second_term_near_top", 43, 16),
        full("dense", 75, 8),
        full("fills_last_word", 64, 32),
        full("one_bit_in_last_word", 65, 64),
        full("sparse", 2, 8),
    ],
)
def test_the_steps_that_know_the_polynomial_take_any_shape(
    shape, degree, word, target, mul, reduce
):
    word = word if target == "c" else 8
    polynomial = fields.random_irreducible(random.Random(shape), shape, [degree], word)
    check(BinaryField("f", polynomial), target, mul=mul, reduce=reduce, word=str(word))


@pytest.mark.full
def test_a_fused_product_leaves_a_plain_multiplier_for_the_reciprocal():
    polynomial = fields.random_irreducible(random.Random(0), "dense", [90], 8)
    field, choices = BinaryField("f", polynomial), {"mul": "shift_add(fused = 1)", "word": "8"}
    check(field, "c", **choices)
    assert "reciprocal" in build(field, "c", **choices).files["ec.c"]


@pytest.mark.parametrize(
    ("mul", "reduce"),
    [("shift_add(fused = 1)", "bit"), full("shift_add(fused = 0)", "word"), full("comb_rl", "bit")],
)
@pytest.mark.parametrize(
    ("target", "choices"), [full("c", {}), ("atmega128", {}), ("atmega128", {"language": "c"})]
)
def test_estimates_are_upper_bounds(target, choices, mul, reduce):
    built = build("k163", target, proved=False, mul=mul, reduce=reduce, **choices)
    measured = bench(built.kernel, built.prefix, built.files)
    assert measured.flash <= built.generated.flash
    assert measured.ram <= built.generated.ram


@pytest.mark.full
@pytest.mark.parametrize(("key", "value"), [(k, v) for k in VALUES for v in VALUES[k]])
@pytest.mark.parametrize("curve", ["k233", "b571"])
def test_each_value_fits_an_atmega128_with_its_curve(curve, key, value):
    built = build(curve, "atmega128", proved=False, api="field, point", **{key: value})
    assert built.generated.flash <= built.kernel.target.flash
    assert built.generated.ram <= built.kernel.target.ram


@pytest.mark.parametrize("setting", ["mul=clmul", "mul=karatsuba(base=clmul)", "sqr=clmul"])
@pytest.mark.parametrize("target", TARGETS)
def test_clmul_needs_a_carryless_multiplier(target, setting):
    diagnostic = refusal("k163", target, setting)
    assert diagnostic.message.startswith(f"`{setting[:3]} = ")
    assert f"`target = {target}`" in diagnostic.message
    assert diagnostic.label == "this target has no carry-less multiplier"


@pytest.mark.parametrize(
    ("spec", "target", "setting", "said"),
    [
        ("k163", "c", "mul=karatsuba(depth=4)", "the largest that applies is `depth = 3`"),
        (F97, "atmega128", "mul=karatsuba(depth=5)", "the largest that applies is `depth = 4`"),
        (F7, "c", "mul=karatsuba", "no depth applies"),
        (F7, "atmega128", "mul=comb(window=8)", "the largest that applies is `window = 7`"),
        ("k163", "c", "mul=karatsuba(base=shift_add(fused=1))", "cannot be the base"),
        ("k163", "c", "mul=comb(window=1)", "conflicts with `timing = constant`"),
        ("k163", "c", "mul=comb", "choose `comb_lr` or `holes`"),
        ("k163", "atmega128", "mul=comb(window=8, loops=0)", "not fit in the 4096 bytes of RAM"),
    ],
)
def test_what_does_not_apply_says_why(spec, target, setting, said):
    assert said in refusal(spec, target, setting, "api=field").render()


def test_the_largest_depth_that_applies_is_not_the_one_before():
    deepest, before = (
        build("k163", "c", proved=False, mul=f"karatsuba(depth = {depth}, base = holes)")
        for depth in (3, 2)
    )
    assert "ec_karatsuba_2(" in deepest.files["ec.c"]
    assert "ec_karatsuba_2(" not in before.files["ec.c"]


@pytest.mark.full
def test_a_budget_brings_in_the_smallest_algorithms():
    settings = "api=field", "inv=itoh_tsujii"
    in_loops = {"mul": "shift_add(fused = 1, loops = 1)", "reduce": "word"}
    in_loops["inv"] = "itoh_tsujii(tables = 0)"
    smallest = build("k163", "atmega128", proved=False, **in_loops).generated
    chosen = sources("k163", "atmega128", *settings, f"max_flash={smallest.flash}", proved=False)
    assert chosen.kernel.choices.mul.name == "shift_add"
