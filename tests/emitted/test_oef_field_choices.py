"""Every value of `mul`, `reduce`, `inv` and `word` on an OEF, and the rolled forms of each."""

import re

import pytest

from curvesmith.keys import CHOICE_KEYS, Family
from tests.support import oef, oef_checks, tools
from tests.support.kernels import SANITIZERS, sources

VALUES = {
    "mul": (
        "column",
        "row",
        "karatsuba(depth = 1, base = column)",
        "karatsuba(depth = 3, base = row)",
    ),
    "reduce": ("fold", "divide"),
    "inv": ("bp", "im"),
    "word": ("8", "16", "32", "64"),
}
DEFAULTS = {("mul", "column"), ("reduce", "fold"), ("inv", "bp"), ("word", "32")}
CASES = [(k, v) for k in VALUES for v in VALUES[k] if (k, v) not in DEFAULTS or k == "mul"]


def case(*values, quick):
    return pytest.param(*values, marks=() if quick else pytest.mark.full)


@pytest.mark.parametrize("key", ["mul", "reduce", "inv"])
def test_the_catalogue_is_covered(key):
    tested = {value.partition("(")[0] for value in VALUES[key]}
    assert tested == {value.name for value in CHOICE_KEYS[key].of(Family.OEF).values}


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [case(name, *choice, quick=name == "oef186") for name in oef.SHIPPED for choice in CASES],
)
def test_each_value_gives_the_vectors(name, key, value):
    timing = "variable" if value == "im" else "constant"
    built = sources(name, "c", "api=field", f"timing={timing}", f"{key}={value}", proved=False)
    assert {*DEFAULTS - {c for c in DEFAULTS if c[0] == key}, (key, value)} <= {
        *built.kernel.choices.spelled().items()
    }
    with built.start(flags=SANITIZERS if key in ("inv", "word") else ()) as session:
        oef_checks.check_answers(session, oef.vector_file(name).answers)
        oef_checks.check_field(session, samples=1)


@pytest.mark.parametrize(
    ("name", "target", "mul"),
    [
        case(name, target, mul, quick=(name, mul) == ("f160", "column"))
        for name, target in (("f160", "cortex-m4"), ("f134", "atmega128"), ("f186", "c"))
        for mul in VALUES["mul"][:3]
    ],
)
def test_a_smaller_budget_rolls_the_loops(name, target, mul):
    fastest = sources(name, target, f"mul={mul}", proved=False).generated
    budget = f"max_flash={fastest.flash - 1}"
    built = sources(name, target, f"mul={mul}", budget, proved=False)
    assert built.generated.flash < fastest.flash
    with built.start() as session:
        oef_checks.check_field(session, samples=1)


@pytest.mark.full
@pytest.mark.parametrize(("p", "m"), [(239, 2), (65371, 5), (2**31 - 1, 2)])
def test_c_without_a_multiplier_is_proved_and_right(p, m):
    with sources(oef.field(p, m), "xscale", "language=c").start() as session:
        oef_checks.check_field(session, samples=1)


@pytest.mark.full
@pytest.mark.parametrize("target", ["c", "atmega128", "cortex-m0plus"])
def test_the_largest_field(target):
    with sources(oef.field(4294967197, 32, 2**31), target, proved=False).start() as session:
        oef_checks.check_field(session, samples=1)


@pytest.mark.parametrize(("p", "m", "word"), [(3, 2, 32), (5, 4, 8), (7, 3, 16)])
def test_im_inverts_every_element_of_a_small_field(p, m, word):
    """Here the degrees often drop by more than two, or end up equal."""
    field = oef.field(p, m)
    built = sources(field, "c", "inv=im", "timing=variable", f"word={word}", proved=False)
    with built.start(flags=SANITIZERS) as session:
        for answer in oef.answers(field, [(u, 0) for u in range(field.size)]):
            result = session.call("fe_inv", oef.encode(field, answer.u))
            assert result.output == oef.encode(field, answer.inverse)


@pytest.mark.parametrize(
    ("name", "target", "flags", "forbidden"),
    [
        case(name, *rest, quick=(name, rest[0]) == ("f160", "xscale"))
        for name in ("f160", "f186", "f134")
        for rest in (
            ("cortex-m0plus", "-mthumb", "__aeabi_lmul"),
            ("cortex-m3", "-mthumb", "[us]m(ull|lal)|__aeabi_lmul"),
            ("xscale", "-marm", "[us]m(ull|lal)|mul|mla|__aeabi_lmul"),
        )
    ],
)
def test_compiled_c_has_no_multiply_that_finishes_early(tmp_path, name, target, flags, forbidden):
    for file, text in sources(name, target, "language=c", proved=False).files.items():
        (tmp_path / file).write_text(text, "utf-8")
    tools.run("arm-none-eabi-gcc", f"-mcpu={target}", flags, "-Os", "-S", "ec.c", cwd=tmp_path)
    assert not re.search(rf"\t({forbidden})\s", (tmp_path / "ec.s").read_text("utf-8"))
