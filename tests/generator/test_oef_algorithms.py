"""What the OEF algorithms derive at generation time, and the choices that they refuse."""

import random

import pytest

from curvesmith.errors import InputError
from curvesmith.generator import generate
from curvesmith.generator.algorithms.chains import short_chain
from curvesmith.generator.algorithms.oef import bailey_paar
from curvesmith.generator.algorithms.oef.reduction import Divide, Fold, plan
from curvesmith.generator.ir.routines import Names
from curvesmith.generator.machine import Machine
from curvesmith.model import ExtensionField
from tests.support.kernels import sources

PRIMES = (3, 5, 239, 257, 65371, 65537, 2**31 - 1, 3221225473, 2**32 - 5)
MACHINES = (Machine(8, 22, None, carry_chain=7), Machine(32, 10, None))


def follow(steps, p, value):
    for step in steps:
        if isinstance(step, Divide):
            value -= p << step.shift if value >= p << step.shift else 0
            continue
        folded = 0
        for cut in reversed(step.cuts):
            high, value = divmod(value, 1 << cut)
            folded += high * pow(2, cut, p)
        value += folded
    return value


@pytest.mark.parametrize("folds", [True, False])
@pytest.mark.parametrize("machine", MACHINES, ids=["8", "32"])
@pytest.mark.parametrize("p", PRIMES)
def test_a_plan_reduces_fully(p, machine, folds):
    limit, rng = 63 * (p - 1) ** 2, random.Random(p)
    steps = plan(machine, p, limit, folds=folds).steps
    assert any(isinstance(step, Fold) for step in steps) == folds
    all_ones = [(1 << bits) - 1 for bits in range(limit.bit_length())]
    for value in (limit, p, *all_ones, *(rng.randrange(limit) for _ in range(200))):
        assert follow(steps, p, value) == value % p


def test_the_number_of_folds_follows_the_bound():
    limits = (65370, 2 * 65370, 2**24, 19 * 65370**2)
    assert [len(plan(MACHINES[1], 65371, n, folds=True).steps) for n in limits] == [0, 1, 2, 3]


@pytest.mark.parametrize("n", [*range(1, 70), *(p - 2 for p in PRIMES[2:])])
def test_a_short_chain_reaches_its_number(n):
    reached = [1]
    for i, j in short_chain(n):
        assert i in reached and j in reached
        reached.append(i + j)
    assert reached[-1] == n
    assert len(reached) <= n.bit_length() + n.bit_count() - 1  # no longer than the binary method


@pytest.mark.parametrize(("m", "products", "maps"), [(2, 0, 1), (6, 3, 3), (10, 4, 4), (17, 4, 5)])
def test_bp_saves_a_map_for_even_m(m, products, maps):
    """The counts for 6 and 10 are those of Chung, Sim and Lee."""
    routine = bailey_paar.inverse(Names("ec"), ExtensionField("f", 65371, m, 2))
    called = [call.callee for call in routine.calls()]
    assert called.count("fe_mul") == products
    assert sum(name.startswith("fe_frobenius") for name in called) == maps


@pytest.mark.parametrize(
    ("setting", "message", "way_out"),
    [
        ("inv=im", "`inv = im` conflicts with `timing = constant`", "`inv = bp`"),
        ("mul=karatsuba(depth=5)", "does not apply to a field of degree 10", "`depth = 4`"),
        ("max_flash=100", "does not fit in `max_flash = 100`", "set `max_flash = "),
    ],
)
def test_conflicts(setting, message, way_out):
    with pytest.raises(InputError) as raised:
        sources("f160", "c", setting, proved=False)
    (diagnostic,) = raised.value.diagnostics
    assert message in diagnostic.message
    assert way_out in diagnostic.help


@pytest.mark.parametrize("settings", [(), ("max_flash=3500",)])
def test_the_resolved_kernel_gives_the_same_files(settings):
    built = sources("f160", "cortex-m4", *settings, proved=False)
    assert generate(built.kernel, built.prefix).files == built.files


def test_an_accumulator_of_64_bits_is_one_variable():
    text = sources("f160", "c", proved=False).files["ec.c"]
    assert "sum += (uint64_t)a7 * b3;" in text
