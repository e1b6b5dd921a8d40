"""Every value of `coordinates` and `scalar`."""

import random
from functools import cache

import pytest

from curvesmith.errors import InputError
from curvesmith.keys import CHOICE_KEYS, Family
from curvesmith.measure import bench
from curvesmith.model import BinaryField, Curve
from curvesmith.verify import gate
from curvesmith.verify.reference import Group
from tests.emitted.test_small_curves import all_points, find_curve
from tests.support import checks, openssl
from tests.support.kernels import SANITIZERS, sources
from tests.verify.edits import edited

KOBLITZ, RANDOM = "k83", "sect113r1"
SYSTEMS = [value.name for value in CHOICE_KEYS["coordinates"].of(Family.BINARY).values]
WINDOWED = ("mary", "signed_window", "tnaf")
# Between them, these hold every value of both keys but `halving`.
METHODS = [
    ("lambda", "tnaf(window=4)"),
    ("jacobian", "mary(window=3)"),
    ("projective", "ladder"),
    ("affine", "ladder"),
    ("lopez_dahab", "signed_window(window=4)"),
    ("affine", "naf_2qp"),
    ("projective", "binary_lr"),
    ("lambda", "binary_rl"),
    ("xs", "naf"),
    ("jacobian", "booth"),
]
EVERY_METHOD = [
    (system, f"{value.name}(window=3)" if value.parameters else value.name)
    for value in CHOICE_KEYS["scalar"].of(Family.BINARY).values
    for system in SYSTEMS
    if value.name != "naf_2qp" or system == "affine"
    if value.name != "halving"  # which fits few curves, and is in test_halving.py
]


def kernel(curve, target, system, scalar, proved=False):
    """The field arithmetic is fixed, so that nothing is searched and only the method differs."""
    field = "mul=comb(window=4)", "sqr=spread", "inv=itoh_tsujii"
    if scalar == "ladder" and target == "c":
        field = "mul=holes", *field[1:]
    timing = "constant" if scalar == "ladder" else "variable"
    settings = f"coordinates={system}", f"scalar={scalar}", f"timing={timing}", *field
    spec = openssl.curve(curve) if isinstance(curve, str) else curve
    return sources(spec, target, *settings, proved=proved)


def case(*values, quick):
    return pytest.param(*values, id="-".join(values), marks=[] if quick else [pytest.mark.full])


@pytest.mark.parametrize(
    ("curve", "target", "system", "scalar"),
    [
        case(curve, target, system, scalar, quick=index == 2 * row + column)
        for index, (system, scalar) in enumerate(METHODS)
        for row, curve in enumerate((KOBLITZ, RANDOM))
        for column, target in enumerate(("atmega128", "c"))
        if curve == KOBLITZ or "tnaf" not in scalar
    ],
)
def test_it_is_proved_and_agrees_with_openssl(curve, target, system, scalar):
    built, order = kernel(curve, target, system, scalar, proved=True), openssl.curve(curve).order
    with built.start() as session:
        checks.check_products(session, curve, [1, order - 1, checks.random_scalar(curve)])


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize(
    "curve", [case(c, quick=c == RANDOM) for c in (RANDOM, "sect163k1", "sect163r2")]
)
def test_the_formulas_are_proved_whichever_constants_fold(curve, system):
    proved = set()
    for scalar in "ladder", "binary_rl", "signed_window(window=2)":
        built = kernel(curve, "c", system, scalar)
        for name in FORMULAS - proved:
            if f"void ec_{name}(" in built.files["ec.c"]:
                assert verdict(built, built.files, name).status.value == "proved", name
                proved.add(name)
    assert proved >= {"point_double", "point_add", "affine_from_xy", "point_to_xy"}


FORMULAS = {
    *(f"point_{name}" for name in ("double", "negate", "add", "add_mixed", "ladder_step")),
    *("point_from_affine", "point_to_affine", "point_to_xy", "affine_from_xy", "affine_negate"),
    *("ladder_step_affine", "ladder_recover_affine"),
}


def verdict(built, files, function):
    return gate.prove_function(built.kernel, "ec", tuple(files.items()), f"ec_{function}")


@cache
def tiny_koblitz(polynomial, a, order):
    field = BinaryField("f", polynomial)
    group = Group(Curve("tiny", field, a, 1, 0, 0, 0, 0))
    points = all_points(group)
    generator = next(p for p in points if group.multiply(order, p) is None)
    return Curve("tiny", field, a, 1, *generator, order, (len(points) + 1) // order)


def check_every_scalar(curve, system, scalar, target="c"):
    group = Group(curve)
    multiples = [None]
    for _ in range(1, curve.order):
        multiples.append(group.add(multiples[-1], group.generator))
    flags = SANITIZERS if target == "c" else ()
    with kernel(curve, target, system, scalar).start(flags=flags) as session:
        for k in range(1, curve.order):
            result = session.call(
                "point_mul", k.to_bytes(curve.scalar_bytes), group.encode(multiples[k])
            )
            expected = group.encode(multiples[k * k % curve.order])
            assert (result.status, result.output) == (0, expected), f"{k=}, n={curve.order}"


@pytest.mark.parametrize(
    ("system", "scalar"), [case(*method, quick=method in METHODS) for method in EVERY_METHOD]
)
def test_every_scalar_where_sums_meet_their_exceptions(system, scalar):
    check_every_scalar(tiny_koblitz(0b100011011, 0, 3), system, scalar)
    is_koblitz = "tnaf" in scalar
    curve = tiny_koblitz(0b100101, 1, 11) if is_koblitz else find_curve(0b100101, 2)
    check_every_scalar(curve, system, scalar)


@pytest.mark.parametrize(
    ("name", "window"),
    [case(name, str(w), quick=w == 6) for name in WINDOWED for w in range(2, 7)],
)
def test_every_window_and_every_scalar(name, window):
    # The first has an even degree, and the last has scalars of two bytes.
    curves = (0b1000011, 1, 7), (0b1000010001, 0, 127), (0b100000000101, 1, 991)
    for curve, target in zip(curves, ("c", "atmega128", "c"), strict=True):
        system = SYSTEMS[(int(window) + curve[2]) % len(SYSTEMS)]
        check_every_scalar(tiny_koblitz(*curve), system, f"{name}(window={window})", target)


@pytest.mark.parametrize(("window", "a"), [case("4", "0", quick=True), case("5", "1", quick=False)])
def test_every_scalar_with_a_table_by_conjugates(window, a):
    curve = ((0b1000010001, 0, 127), (0b100000000101, 1, 991))[int(a)]
    check_every_scalar(tiny_koblitz(*curve), "xs", f"tnaf(window={window})")


@pytest.mark.parametrize(
    ("curve", "window"),
    [
        case(curve, str(window), quick=window == 5)
        for curve, window in [(KOBLITZ, 6), ("sect163k1", 5), ("sect239k1", 2), ("sect571k1", 4)]
    ],
)
def test_long_scalars_are_reduced_and_recoded_in_tau(curve, window):
    order, rng = openssl.curve(curve).order, random.Random(curve)
    scalars = [2, order - 2, order // 2, (1 << order.bit_length() - 1) - 1]
    scalars += [rng.randrange(1, order) for _ in range(8)]
    built = kernel(curve, "c", "lopez_dahab", f"tnaf(window={window})")
    with built.start(flags=SANITIZERS) as session:
        checks.check_products(session, curve, scalars)


@pytest.mark.full
def test_no_value_is_an_alias_of_another():
    methods = [("lopez_dahab", f"{name}(window={w})") for name in WINDOWED for w in (2, 3)]
    methods += [("affine", name) for name in ("binary_lr", "binary_rl", "naf", "booth", "naf_2qp")]
    methods += [(system, name) for system in SYSTEMS for name in ("naf", "ladder")]
    curve, cycles = tiny_koblitz(0b100000000101, 1, 991), {}
    k, point = (0b1101110011).to_bytes(2), Group(curve).encode(Group(curve).generator)
    for method in dict.fromkeys(methods):
        with kernel(curve, "atmega128", *method).start() as session:
            cycles[method] = session.call("point_mul", k, point).cycles
    assert len(set(cycles.values())) == len(cycles), cycles


@pytest.mark.parametrize(
    ("target", "system", "scalar"),
    [
        case(target, *method, quick=index < 2 and target != "c")
        for index, method in enumerate([*METHODS, ("lopez_dahab", "tnaf(window=6)")])
        for target in ("atmega128", "c")
        if target != "c" or index % 2 == 0
    ],
)
def test_estimates_are_upper_bounds(target, system, scalar):
    built = kernel(KOBLITZ, target, system, scalar)
    measured = bench(built.kernel, built.prefix, built.files)
    assert measured.flash <= built.generated.flash
    assert measured.ram <= built.generated.ram


@pytest.mark.parametrize(
    ("curve", "settings", "words"),
    [
        ("k163", ["scalar=naf"], ["`scalar = naf`", "`timing = constant`", "`timing = variable`"]),
        ("k163", ["scalar=tnaf(window=2)"], ["`scalar = tnaf(window = 2)`", "a window of 3 or"]),
        (
            "b163",
            ["scalar=tnaf", "timing=variable"],
            ["`curve = b163`", "Koblitz", "signed_window"],
        ),
        (
            "k163",
            ["scalar=naf_2qp", "coordinates=lambda", "timing=variable"],
            ["`scalar = naf_2qp`", "`coordinates = lambda`", "`coordinates = affine`"],
        ),
    ],
)
def test_a_value_that_does_not_apply_says_why(curve, settings, words):
    with pytest.raises(InputError) as refusal:
        sources(curve, "c", *settings, proved=False)
    assert [word for word in words if word not in str(refusal.value)] == []


@pytest.mark.parametrize(
    ("system", "scalar", "function", "old", "new", "when"),
    [
        ("lopez_dahab", "naf", "point_add_mixed", r"ec_point_double\(p\);", "", "Q = P"),
        ("jacobian", "binary_rl", "point_add", r"\*p = \*q;", "", "P is at infinity"),
        ("lambda", "naf", "point_add_mixed", r"ec_load_zero\(&p->z\);", "", "Q = -P"),
        ("affine", "naf", "point_double", r"return;", "", "p is at infinity"),
        ("projective", "ladder", "point_ladder_step", r"same_x & same_y", "same_x", "Q = -P"),
        ("affine", "ladder", "ladder_step_affine", r"ec_fe_cmov.*", "", "the points are opposite"),
    ],
)
def test_a_missing_exceptional_case_fails_its_proof(system, scalar, function, old, new, when):
    built = kernel(RANDOM, "c", system, scalar)
    error = verdict(built, edited(built, "ec.c", function, old, new), function)
    assert error.exit_code == 3
    assert f"ec_{function} is wrong" in str(error)
    assert f"when {when}" in str(error)
