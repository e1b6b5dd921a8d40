"""`scalar = halving`."""

from functools import cache

import pytest

from curvesmith.errors import InputError
from curvesmith.measure import bench
from curvesmith.verify.reference import Group
from tests.emitted.test_point_choices import case, tiny_koblitz
from tests.emitted.test_regular_tau import PLAIN_FIELD
from tests.emitted.test_small_curves import find_curve
from tests.support import checks, openssl
from tests.support.kernels import SANITIZERS, sources

CURVE = "sect113r1"


@cache
def toy(name):
    return {
        "odd": lambda: tiny_koblitz(0b100000000101, 1, 991),
        "even": lambda: find_curve(0b100011011, 2),  # the degree, so a is not 1
        "six": lambda: find_curve(0b100011011, 6),  # the cofactor
        "seven": lambda: tiny_koblitz(0b1011, 1, 7),  # n
    }[name]()


def kernel(curve, target, window, bits, *settings):
    spec = openssl.curve(curve) if isinstance(curve, str) else curve
    scalar = f"scalar=halving(window={window},bits={bits})"
    return sources(spec, target, scalar, *PLAIN_FIELD, *settings, proved=False)


@pytest.mark.parametrize(
    ("name", "target", "window", "bits"),
    [
        case("even", "c", "3", "1", quick=True),
        case("odd", "c", "4", "1", quick=False),
        case("odd", "c", "6", "1", quick=False),
        case("six", "atmega128", "2", "2", quick=False),
        case("even", "atmega128", "5", "4", quick=False),
        case("seven", "c", "2", "1", quick=False),
    ],
)
def test_every_scalar_of_a_toy_curve(name, target, window, bits):
    curve = toy(name)
    group, multiples = Group(curve), [None]
    for _ in range(1, curve.order):
        multiples.append(group.add(multiples[-1], group.generator))
    built = kernel(curve, target, window, bits)
    with built.start(flags=SANITIZERS if target == "c" else ()) as session:
        for k in range(1, curve.order):
            scalar = k.to_bytes(curve.scalar_bytes)
            result = session.call("point_mul", scalar, group.encode(multiples[k]))
            assert result.output == group.encode(multiples[k * k % curve.order]), k


@pytest.mark.parametrize(
    ("target", "window", "bits"),
    [
        case("atmega128", "4", "4", quick=True),
        case("cortex-m0plus", "3", "2", quick=False),
        case("xscale", "3", "1", quick=False),
        case("rv32imc", "5", "4", quick=False),
    ],
)
def test_each_target_agrees_with_openssl_in_one_time(target, window, bits):
    built, known = kernel(CURVE, target, window, bits), openssl.curve(CURVE)
    n = known.order
    # These are recoded as 1 and as all ones, which leave most buckets empty.
    unit = pow(2, int(window) - 1 - n.bit_length(), n)
    scalars = [1, n - 1, unit, unit * ((1 << n.bit_length() - 1) - 1) % n]
    scalars.append(checks.random_scalar(CURVE))
    point = Group(known).encode(Group(known).generator)
    with built.start() as session:
        checks.check_products(session, CURVE, scalars)
        runs = [session.call("point_mul", k.to_bytes(known.scalar_bytes), point) for k in scalars]
    assert len({run.cycles for run in runs}) == 1
    if target == "atmega128":
        assert built.generated.cycles == pytest.approx(runs[0].cycles, rel=0.1)
    measured = bench(built.kernel, built.prefix, built.files, ["fe_add"])
    assert measured.flash <= built.generated.flash


@pytest.mark.full
@pytest.mark.parametrize(
    ("target", "settings", "scalar"),
    [
        ("atmega128", [], "halving(window = 4, bits = 4)"),
        ("atmega128", ["max_flash=20000"], "ladder"),
        ("cortex-m4", [], "ladder"),
    ],
)
def test_auto_halves_where_a_table_fits_and_may_be_indexed(target, settings, scalar):
    built = sources("b163", target, *settings, "mul=comb(window=4)", "sqr=spread", proved=False)
    assert str(built.kernel.choices.scalar) == scalar


@pytest.mark.parametrize(
    ("curve", "target", "settings", "words"),
    [
        ("k233", "c", ["scalar=halving"], ["`curve = k233`", "trace 1", "`scalar = ladder`"]),
        ("b163", "c", ["scalar=halving", "coordinates=affine"], ["`coordinates = lambda`"]),
        ("b163", "cortex-m4", ["scalar=halving(bits=4)"], ["cache", "`bits = 1`"]),
        ("b409", "atmega128", ["scalar=halving(bits=4)"], ["in reach", "fewer `bits`"]),
        ("seven", "c", ["scalar=halving(window=3)"], ["n is 7", "a window of at most 2"]),
    ],
)
def test_where_it_does_not_apply_it_says_why(curve, target, settings, words):
    with pytest.raises(InputError) as refusal:
        sources(toy(curve) if curve == "seven" else curve, target, *settings, proved=False)
    assert [word for word in words if word not in str(refusal.value)] == []
