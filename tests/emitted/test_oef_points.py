"""Every system of coordinates and scalar method on OEF curves, against PARI."""

import itertools
from functools import cache

import pytest

from curvesmith.errors import InputError
from curvesmith.keys import CHOICE_KEYS, Family
from curvesmith.model import Curve
from tests.support import checks, oef, oef_checks
from tests.support.kernels import SANITIZERS, sources

SYSTEMS = [value.name for value in CHOICE_KEYS["coordinates"].of(Family.OEF).values]
VARIABLE = [
    (system, f"{value.name}(window=3)" if value.parameters else value.name, "variable")
    for value in CHOICE_KEYS["scalar"].of(Family.OEF).values
    for system in SYSTEMS
    if value.name != "ladder" and (value.name != "naf_2qp" or system == "affine")
]
CONSTANT = [(s, how, "constant") for s in SYSTEMS for how in ("ladder", "signed_window(window=3)")]
QUICK = {
    ("mixed", "signed_window(window=3)", "variable"),
    ("chudnovsky", "signed_window(window=3)", "constant"),
    ("projective", "ladder", "constant"),
    ("affine", "naf_2qp", "variable"),
}
full = pytest.mark.full


def build(spec, target, system, scalar, timing, *more):
    keys = f"coordinates={system}", f"scalar={scalar}", f"timing={timing}"
    return sources(spec, target, *keys, *more, proved=False)


@pytest.mark.parametrize(
    "method",
    [
        pytest.param(m, marks=() if m in QUICK else full, id="-".join(m))
        for m in VARIABLE + CONSTANT
    ],
)
def test_the_vectors(method):
    # The a of oef186 is -3, and that of oef160 is x + 1.
    name = oef.SHIPPED[(VARIABLE + CONSTANT).index(method) // 7 % 2]
    with build(name, "c", *method).start(flags=("-O0",)) as session:
        oef_checks.check_multiples(session, oef.vector_file(name).multiples)


@cache
def tiny(p, m, order, cofactor, a=None):
    """A curve with this many points, all of its finite points, and the multiples of its G."""
    field = oef.field(p, m)
    script = f"""
        all = [element(i) | i <- [0 .. {field.size - 1}]];
        {{forvec(c = [[{a or 0}, {field.size - 1 if a is None else a}], [0, {field.size - 1}]],
            E = ellinit(apply(element, c), g);
            if(#E == 0 || ellcard(E) != {order * cofactor}, next);
            on = concat([[[x, y] | y <- ellordinate(E, x)] | x <- all]);
            G = [P | P <- on, ellorder(E, P) == {order}][1];
            print([c, pair(G), apply(pair, on)]); break)}}
    """
    coefficients, generator, points = oef._in_field(field, script)
    curve = Curve("tiny", field, *coefficients, *generator, order, cofactor)
    return curve, [tuple(point) for point in points], oef.multiples(curve, range(order))


def check_exhaustively(found, *method):
    curve, points, multiples = found
    n, field = curve.order, curve.field
    output = build(curve, "c", *method) if method else sources(curve, "c", proved=False)
    with output.start(flags=SANITIZERS) as session:
        for j in range(1, min(n, 12)):
            products = {k: multiples[j * k % n] for k in range(1, n)}
            oef_checks.check_multiples(session, products, multiples[j])
        for k in (0, n, n + 1, 255):
            checks.check_refused(session, "public_key", k.to_bytes(curve.scalar_bytes))
        for x, y in points:
            for point in ((x, y), (x, (y + 1) % field.size)):
                status = session.call("point_check", oef.encode_point(field, point)).status
                assert (status == 0) == (point in multiples), point
    return output.kernel.choices


# As (p, m, order, cofactor). The even cofactors give points with y = 0.
TINY = [(5, 2, 3, 8), (5, 2, 5, 4), (5, 2, 7, 4), (5, 2, 11, 2), (5, 2, 11, 3), (5, 2, 29, 1)]
SMALL = [(7, 2, 37, 1), (7, 2, 19, 2), (7, 3, 83, 4)]


@pytest.mark.parametrize(
    "shape",
    [pytest.param(s, marks=() if s[2] in (5, 29) else full, id=str(s)) for s in TINY + SMALL],
)
def test_the_default_on_every_scalar_and_point(shape):
    choices = check_exhaustively(tiny(*shape))
    assert choices.timing == "constant"
    assert shape[2] > 16 or choices.scalar.name == "ladder"


@full
@pytest.mark.parametrize(
    ("system", "scalar", "timing", "shape"),
    [
        *((s, "ladder", "constant", shape) for s, shape in zip(SYSTEMS, TINY, strict=True)),
        # Infinity is in the table.
        *(
            (s, "signed_window(window=4)", "variable", TINY[1 + i % 3])
            for i, s in enumerate(SYSTEMS)
        ),
        # The widest window that the order allows, so the last addition meets equal points.
        *((s, "signed_window(window=2)", "constant", SMALL[1]) for s in SYSTEMS),
        ("mixed", "signed_window(window=3)", "constant", SMALL[0]),
        ("mixed", "signed_window(window=4)", "constant", SMALL[2]),
        ("mixed", "signed_window(window=4)", "variable", SMALL[1]),
        ("mixed", "signed_window(window=3)", "variable", SMALL[2]),
        ("jacobian", "mary(window=3)", "variable", TINY[3]),
        ("mixed", "binary_rl", "variable", TINY[1]),
        ("chudnovsky", "booth", "variable", TINY[2]),
        *(("affine", "naf_2qp", "variable", shape) for shape in TINY[:4]),
    ],
    ids=str,
)
def test_a_method_on_every_scalar_and_point(system, scalar, timing, shape):
    check_exhaustively(tiny(*shape), system, scalar, timing)


@full
@pytest.mark.parametrize(("a", "system"), list(itertools.product((0, 10), SYSTEMS[1:])))
def test_the_cheaper_doublings(a, system):
    """Over GF(13^3), a is 0 or -3."""
    curve = oef.curve(oef.field(13, 3), 1 if a else 3, a)
    with build(curve, "c", system, "signed_window(window=3)", "constant").start() as session:
        oef_checks.check_points(session)


def test_a_window_too_wide_for_the_order_is_refused():
    curve, _, _ = tiny(5, 2, 29, 1)
    with pytest.raises(InputError, match=r"(?s)n is 29.*a window of at most 2"):
        build(curve, "c", "jacobian", "signed_window(window=3)", "constant")


@pytest.mark.parametrize(
    ("target", "system", "scalar"),
    [
        ("atmega328p", "mixed", "signed_window(window=3)"),
        pytest.param("atmega128", "affine", "ladder", marks=full),
        pytest.param("atmega128", "chudnovsky", "signed_window(window=4)", marks=full),
        pytest.param("cortex-m3", "jacobian", "signed_window(window=2)", marks=full),
        pytest.param("xscale", "projective", "signed_window(window=3)", marks=full),
    ],
)
def test_cycles_depend_on_no_secret(target, system, scalar):
    """`check_points` compares the cycles. The cofactor brings in the multiplication by n."""
    curve = oef.curve(oef.field(251, 2), 2)
    with build(curve, target, system, scalar, "constant").start() as session:
        oef_checks.check_points(session, samples=12)


@pytest.mark.parametrize(
    "target", ["cortex-m0plus", *(pytest.param(t, marks=full) for t in ("cortex-m4", "atmega328p"))]
)
def test_a_scalar_of_one_byte_steers_no_branch(target):
    """With no loop around a mask, a compiler is most tempted to branch."""
    curve, _, multiples = tiny(5, 2, 29, 1)
    with build(curve, target, "jacobian", "signed_window(window=2)", "constant").start() as session:
        oef_checks.check_multiples(session, dict(list(enumerate(multiples))[1:]))


@pytest.mark.parametrize(
    ("target", "timing", "limit"),
    [("atmega128", "variable", 6_000_000), ("cortex-m4", "constant", 1_000_000)],
)
def test_the_speed_of_oef160(target, timing, limit):
    vectors = oef.vector_file("oef160")
    curve, (k, product) = vectors.curve, list(vectors.multiples.items())[-1]
    point = oef.encode_point(curve.field, (curve.gx, curve.gy))
    with sources("oef160", target, f"timing={timing}", proved=False).start() as session:
        result = session.call("point_mul", k.to_bytes(curve.scalar_bytes), point)
    assert k.bit_length() > 150
    assert result.output == oef.encode_point(curve.field, product)
    assert result.cycles <= limit
