"""The binary kernels that are AVR's own: the comb on half bytes, and squaring in two halves."""

import random

import pytest

from curvesmith.errors import InputError
from curvesmith.model import BinaryField
from tests.support import checks, fields
from tests.support.kernels import sources

FIXED = ("api=field", "reduce=fixed", "inv=itoh_tsujii(tables=0)")
ALIGNED = "mul=comb(window=4, aligned=1)"


def field_of(*exponents):
    return BinaryField("f", sum(1 << exponent for exponent in (*exponents, 0)))


def cycles(spec, *settings, proved=True):
    """Of `fe_mul` and `fe_sqr`, once they have agreed with the oracle."""
    built = sources(spec, "atmega128", *FIXED, *settings, proved=proved)
    zero = bytes(built.kernel.field.element_bytes)
    with built.start() as session:
        checks.check_field(session, samples=2)
        return session.call("fe_mul", zero, zero).cycles, session.call("fe_sqr", zero).cycles


@pytest.mark.parametrize(
    ("exponents", "sqr"),
    [
        ((8, 4, 3, 1), "table(bits=8)"),
        pytest.param((17, 7, 5, 1), "spread", marks=pytest.mark.full),
        ((31, 12, 2, 1), "table(bits=4)"),  # a row has one byte more than an element
        pytest.param((33, 13), "table(bits=8)", marks=pytest.mark.full),
    ],
    ids=str,
)
def test_short_fields_are_proved_and_right(exponents, sqr):
    cycles(field_of(*exponents), ALIGNED, f"sqr={sqr}")


@pytest.mark.full
@pytest.mark.parametrize("aligned", [0, 1])
@pytest.mark.parametrize(
    ("shape", "degree"),
    # One page and two, the longest row in one band, and the shortest and longest in two.
    [*(("sparse", m) for m in (126, 173, 174, 253)), ("fills_last_word", 200), ("dense", 180)],
)
def test_each_shape_of_row_is_right(shape, degree, aligned):
    polynomial = fields.random_irreducible(random.Random(degree), shape, [degree], 8)
    mul = f"mul=comb(window=4, aligned={aligned})"
    cycles(BinaryField("f", polynomial), mul, "sqr=table(bits=8)", proved=False)


@pytest.mark.full
@pytest.mark.parametrize(("curve", "mul", "sqr"), [("k163", 4400, 440), ("k233", 8300, 540)])
def test_auto_keeps_its_speed(curve, mul, sqr):
    measured = cycles(curve)
    assert measured[0] <= mul and measured[1] <= sqr


@pytest.mark.parametrize(
    ("target", "mul", "cause"),
    [
        ("cortex-m4", "comb(aligned=1)", "only AVR assembly"),
        ("atmega128", "karatsuba(base=comb(window=3, aligned=1))", "`window = 4`"),
        ("atmega128", "comb(loops=1, aligned=1)", "in loops"),
    ],
)
def test_pages_are_refused_where_they_do_not_apply(target, mul, cause):
    with pytest.raises(InputError, match=cause):
        sources("k163", target, "api=field", f"mul={mul}", proved=False)
