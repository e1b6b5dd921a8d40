"""What the algorithms work out at generation time."""

import pytest

from curvesmith.algebra import gf2
from curvesmith.dsl import load_kernel
from curvesmith.generator.algorithms import holes, linear, reduce
from curvesmith.generator.algorithms.api import build_routines
from curvesmith.generator.algorithms.invert import addition_chain
from curvesmith.generator.ir.formula import Formula
from curvesmith.generator.ir.routines import Copy, Names, invoke, operation_count
from curvesmith.generator.machine import Machine
from curvesmith.generator.passes.temporaries import lower_formula
from curvesmith.model import BinaryField

MACHINE = Machine(32, held_words=10, unroll_limit=10)


def field_of(*exponents):
    return BinaryField("f", sum(1 << exponent for exponent in exponents))


def routines_of(curve):
    return build_routines(load_kernel(curve), Names("ec"), MACHINE)


@pytest.mark.parametrize(
    "lengths", [range(1, 300), pytest.param(range(300, 1024), marks=pytest.mark.full)], ids=str
)
def test_every_addition_chain_is_one(lengths):
    for n in lengths:
        chain = addition_chain(n)
        assert (chain[0], chain[-1]) == (1, n)
        assert all(chain[i] - chain[i - 1] in chain[:i] for i in range(1, len(chain)))


@pytest.mark.parametrize(
    ("curve", "count"),
    [
        ("k163", "9M + 162S"),
        ("k233", "10M + 232S"),
        ("k283", "11M + 282S"),
        ("k409", "10M + 408S"),
        ("k571", "12M + 570S"),
    ],
)
def test_inversion_is_short_and_needs_two_temporaries(curve, count):
    routines = routines_of(curve)
    assert operation_count("fe_inv", routines) == count
    assert len(routines["fe_inv"].elements) == 2


@pytest.mark.parametrize(("curve", "count"), [("k163", "5M + 4S + 3A"), ("b163", "6M + 4S + 3A")])
def test_a_constant_of_one_is_folded_out_of_the_ladder(curve, count):
    routines = routines_of(curve)
    assert operation_count("ladder_step", routines) == count
    assert len(routines["ladder_step"].elements) == 1


def test_formulas_fold_constants_and_share_steps():
    formula = Formula()
    x, y = formula.input("x"), formula.input("y")
    zero, one = formula.constant("zero", 0), formula.constant("one", 1)
    assert x * one + zero * y is x
    assert x * y is y * x
    assert x * x is x**2


def test_an_output_waits_while_its_parameter_is_still_read():
    formula = Formula()
    x, y = formula.input("x"), formula.input("y")
    lowered = lower_formula({"x": x * y, "y": x + y})
    assert lowered.body == [
        invoke("fe_mul", "&t1", "x", "y"),
        invoke("fe_add", "y", "x", "y"),
        Copy("x", "&t1"),
    ]


@pytest.mark.parametrize("bits", [8, 16, 32])
def test_the_fullest_column_stays_in_its_hole(bits):
    def survives(step):
        ones = sum(1 << bit for bit in range(0, bits, step))
        kept = sum(1 << bit for bit in range(0, 2 * bits, step))
        return ones * ones & kept == gf2.clmul(ones, ones)

    assert survives(holes.spacing(bits))
    assert not survives(holes.spacing(bits) - 1)


@pytest.mark.parametrize(
    "exponents", [(2, 1, 0), (7, 6, 0), (8, 4, 3, 1, 0), (12, 3, 0), (163, 7, 6, 3, 0)]
)
def test_newtons_identities_give_the_traces(exponents):
    field = field_of(*exponents)
    expected = sum(gf2.trace(1 << i, field.polynomial) << i for i in range(field.degree))
    assert linear.traces_of_powers(field) == expected


@pytest.mark.parametrize(
    ("exponents", "folds"),
    [
        ((571, 10, 5, 2, 0), True),
        ((239, 158, 0), True),
        ((7, 6, 0), True),
        ((532, 531, 0), False),
        ((600, *range(0, 500, 2)), False),
    ],
)
def test_awkward_polynomials_are_not_folded(exponents, folds):
    assert reduce.folds_cheaply(field_of(*exponents), MACHINE.word) is folds
