"""Field kernels that keep their loops: proved, run, and chosen where a budget is tight."""

import pytest

from curvesmith.errors import InputError
from curvesmith.generator import generate
from curvesmith.measure import bench
from curvesmith.model import BinaryField
from tests.support import checks
from tests.support.kernels import sources
from tests.verify import edits

F7 = BinaryField("f7", 1 << 7 | 1 << 6 | 1)
F24 = BinaryField("f24", 1 << 24 | 1 << 4 | 1 << 3 | 1 << 1 | 1)  # it fills its bytes
F35 = BinaryField("f35", 1 << 35 | 1 << 2 | 1)
F71 = BinaryField("f71", 1 << 71 | 1 << 6 | 1)
TIGHT = ("api=ecdh", "max_flash=5500", "max_ram=600")


def full(*values):
    return pytest.param(*values, marks=pytest.mark.full)


def comb(window, loops, strips):
    return f"comb(window = {window}, loops = {loops}, strips = {strips})"


def build(field, target, mul, reduce="word", proved=True):
    settings = f"mul={mul}", f"reduce={reduce}", "sqr=spread", "inv=itoh_tsujii"
    timing = ["timing=variable"] * (target == "c")
    return sources(field, target, *settings, *timing, proved=proved)


@pytest.mark.parametrize(
    ("field", "target", "mul", "reduce"),
    [
        (F35, "atmega128", comb(3, 1, 1), "word"),
        (F24, "atmega128", comb(3, 2, 2), "fixed"),
        full(F35, "atmega128", comb(4, 1, 2), "bit"),
        full(F7, "atmega128", comb(2, 1, 1), "word"),
        full(F7, "atmega128", comb(1, 2, 3), "fixed"),
        full(F35, "atmega128", "comb_lr(loops = 1)", "word"),
        full(F35, "atmega128", "shift_add(fused = 1, loops = 1)", "word"),
        full(F71, "cortex-m0plus", comb(4, 1, 2), "word"),
        full(F71, "cortex-m4", comb(3, 2, 1), "fixed"),
        full(F71, "rv32imc", comb(5, 1, 1), "word"),
        full(F71, "xscale", "comb_lr(loops = 1)", "word"),
        full(F71, "c", comb(3, 2, 2), "word"),
    ],
    ids=lambda value: getattr(value, "name", value),
)
def test_each_form_is_proved_and_computes_the_field(field, target, mul, reduce):
    built = build(field, target, mul, reduce)
    assert str(built.kernel.choices.mul) == mul
    with built.start() as session:
        checks.check_field(session, samples=2)


def test_a_column_too_few_is_refused():
    built = build(F35, "atmega128", comb(3, 1, 1), proved=False)
    last_pass = r"(?s)(the bits from 0 up.*?ldi +r\d+, )0x05"
    changed = edits.edited(built, "ec_asm.S", "comb_5", last_pass, r"\g<1>0x04")
    assert edits.outcome(built, changed, "fe_mul")[0] == 3


@pytest.mark.parametrize(
    ("mul", "message"),
    [
        ("comb(loops = 0, strips = 2)", "`strips = 2` conflicts with `loops = 0`"),
        ("karatsuba(base = comb(loops = 1))", "cannot be the base of `karatsuba`"),
    ],
)
def test_parameters_that_conflict_are_refused(mul, message):
    with pytest.raises(InputError, match=message):
        build(F35, "atmega128", mul, proved=False)


def test_loops_that_are_ruled_out_are_not_taken_for_a_budget():
    def chosen(mul, flash):
        settings = f"mul={mul}", "sqr=spread", "reduce=word", f"max_flash={flash}"
        return sources(F71, "atmega128", *settings, proved=False)

    small = chosen("comb(window = 4)", 2000)
    assert small.kernel.choices.mul.get("loops")
    with pytest.raises(InputError, match="does not fit"):
        chosen("comb(window = 4, loops = 0)", 2000)


@pytest.mark.full
def test_ecdh_on_k163_fits_5500_bytes_of_flash_and_600_of_ram():
    built = sources("k163", "atmega128", *TIGHT)
    measured = bench(built.kernel, built.prefix, built.files)
    assert measured.flash <= 5500
    assert measured.ram <= 600
    assert measured.cycles["ecdh"].max <= 7_600_000
    assert generate(built.kernel, "ec").files == built.files
