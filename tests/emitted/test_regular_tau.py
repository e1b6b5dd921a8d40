"""`scalar = tnaf` in constant time."""

import random

import pytest

from curvesmith.errors import InputError
from curvesmith.measure import bench
from curvesmith.verify.reference import Group
from tests.emitted.test_point_choices import SYSTEMS, case, tiny_koblitz
from tests.support import checks, openssl
from tests.support.kernels import SANITIZERS, sources

# The field's polynomial, a and n.
TOYS = (0b10000011, 1, 71), (0b1000010001, 0, 127), (0b100000000101, 1, 991)
PLAIN_FIELD = "mul=comb_lr", "sqr=spread", "reduce=fixed"


def kernel(curve, target, window, system="lopez_dahab", field=PLAIN_FIELD):
    settings = f"scalar=tnaf(window={window})", f"coordinates={system}", *field
    spec = openssl.curve(curve) if isinstance(curve, str) else curve
    return sources(spec, target, *settings, proved=False)


@pytest.mark.parametrize(
    ("window", "toy", "system"),
    [
        *(
            case(str(w), str(t), SYSTEMS[(w + t) % len(SYSTEMS)], quick=False)
            for w in range(3, 7)
            for t in range(len(TOYS))
        ),
        case("5", "2", "xs", quick=True),
        case("5", "1", "xs", quick=False),
    ],
)
def test_every_scalar_of_a_toy_curve(window, toy, system):
    curve = tiny_koblitz(*TOYS[int(toy)])
    group, multiples = Group(curve), [None]
    for _ in range(1, curve.order):
        multiples.append(group.add(multiples[-1], group.generator))
    with kernel(curve, "c", window, system).start(flags=SANITIZERS) as session:
        for k in range(1, curve.order):
            scalar = k.to_bytes(curve.scalar_bytes)
            result = session.call("point_mul", scalar, group.encode(multiples[k]))
            assert result.output == group.encode(multiples[k * k % curve.order]), k


@pytest.mark.parametrize(
    ("curve", "target", "window", "system"),
    [
        case("k83", "atmega128", "5", "xs", quick=True),
        case("k83", "cortex-m4", "5", "lopez_dahab", quick=False),
        case("k83", "cortex-m0plus", "4", "lambda", quick=False),
        case("k83", "cortex-m3", "3", "jacobian", quick=False),
        case("k83", "cortex-m4", "6", "projective", quick=False),
        case("k83", "xscale", "5", "lambda", quick=False),
        case("k83", "rv32imc", "4", "affine", quick=False),
    ],
)
def test_each_target_agrees_with_openssl_in_one_time(curve, target, window, system):
    built, known = kernel(curve, target, window, system), openssl.curve(curve)
    scalars = [1, 2, known.order - 1, checks.random_scalar(curve)]
    point = Group(known).encode(Group(known).generator)
    with built.start() as session:
        checks.check_products(session, curve, scalars)
        runs = [session.call("point_mul", k.to_bytes(known.scalar_bytes), point) for k in scalars]
    assert len({run.cycles for run in runs}) == 1
    if target == "atmega128":
        assert built.generated.cycles == pytest.approx(runs[0].cycles, rel=0.1)
    measured = bench(built.kernel, built.prefix, built.files)
    assert measured.flash <= built.generated.flash
    assert measured.ram <= built.generated.ram


@pytest.mark.full
@pytest.mark.parametrize(
    ("curve", "window", "word"),
    [("sect163k1", 6, 8), ("sect239k1", 3, 16), ("sect283k1", 4, 32), ("sect571k1", 5, 64)],
)
def test_long_scalars_with_each_width_of_limb(curve, window, word):
    order, rng = openssl.curve(curve).order, random.Random(curve)
    scalars = [2, order - 2, order // 2, (1 << order.bit_length() - 1) - 1]
    scalars += [rng.randrange(1, order) for _ in range(4)]
    built = kernel(curve, "c", window, field=(*PLAIN_FIELD, f"word={word}"))
    with built.start(flags=SANITIZERS) as session:
        checks.check_products(session, curve, scalars)


@pytest.mark.parametrize(
    ("toy", "window", "words"),
    [
        ((0b10000011, 0, 29), 5, ["n is 29", "a window of 3 or 4"]),
        ((0b100000000101, 0, 23), 3, ["n divides the cofactor", "`scalar = ladder`"]),
        (TOYS[2], 2, ["1 and -1", "`timing = variable`"]),
    ],
)
def test_a_window_that_cannot_be_regular_says_why(toy, window, words):
    with pytest.raises(InputError) as refusal:
        kernel(tiny_koblitz(*toy), "c", window)
    assert [word for word in words if word not in str(refusal.value)] == []
