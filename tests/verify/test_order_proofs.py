"""Arithmetic modulo the order is proved, and a planted fault is shown by an input."""

import pytest

from curvesmith.verify.gate import prove_function
from curvesmith.verify.report import FunctionReport, Status
from tests.support.order import probes
from tests.verify.edits import edited

full = pytest.mark.full
FUNCTIONS = (
    *(f"sc_{name}" for name in ("add", "mul", "inv", "is_zero", "read", "write", "shift_in")),
    *("sc_from_element", "scalar_from_seed", "scalar_times_cofactor"),
)


def outcome(output, files, name):
    return prove_function(output.kernel, "ec", tuple(files.items()), f"ec_{name}")


@pytest.mark.parametrize(
    ("spec", "machine", "n", "cofactor"),
    [
        ("k163", "c", None, None),
        ("k163", "cortex-m4", 3, 5),
        pytest.param("k163", "atmega128", None, None, marks=full),
        pytest.param("k233", "atmega128", None, None, marks=full),
        pytest.param("b571", "c word=64", None, None, marks=full),
        pytest.param("k163", "xscale", 2**96 - 17, 2**70 + 12345, marks=full),
        pytest.param("oef160", "cortex-m0plus", 251, 6, marks=full),
        pytest.param("oef160", "mac2424", None, None, marks=full),
    ],
)
def test_every_function_is_proved(spec, machine, n, cofactor):
    output = probes(spec, *machine.split(), n=n, cofactor=cofactor, exported=False)
    steps = [step for bits in (16, 24, 32) if (step := f"sc_step_{bits}") in output.files["ec.c"]]
    for name in (*steps, *FUNCTIONS):
        report = outcome(output, output.files, name)
        assert isinstance(report, FunctionReport), str(report)
        assert report.status is Status.PROVED


@pytest.mark.parametrize(
    ("target", "function", "old", "new"),
    [
        ("c", "sc_step_32", r"0x99f8a5efu", "0x99f8a5edu"),
        ("c", "sc_step_32", r"mask = ec_sc_opaque\(.*\);", "mask = 0xffffffffu;"),
        ("c", "sc_add", r"mask = ec_sc_opaque\(.*\);", "mask = 0xffffffffu;"),
        ("c", "sc_shift_in", r"0x99f8a5eeu", "0x99f8a5efu"),
        ("c", "sc_mul", r"i < 6", "i < 5"),
        ("c", "sc_inv", r"i < 4", "i < 3"),
        ("c", "sc_inv", r"j = 0", "j = 1"),
        ("c", "sc_write", r"t.w\[0\] = 1", "t.w[0] = 2"),
        ("c", "scalar_from_seed", r"carry = 1", "carry = 0"),
        ("c", "scalar_times_cofactor", r"i < 1", "i < 2"),
        ("cortex-m4", "sc_add", r"adc ", "add "),
        pytest.param("atmega128", "sc_mul", r"adc ", "add ", marks=full),
        pytest.param("atmega128", "sc_mul", r"sbc +(r\d+), \1", r"ldi r17, 0xff", marks=full),
    ],
)
def test_a_planted_fault_is_refuted(target, function, old, new):
    output = probes("k163", target, exported=False)
    changed = edited(output, "ec.c" if target == "c" else "ec_asm.S", function, old, new)
    assert outcome(output, changed, function).exit_code == 3
