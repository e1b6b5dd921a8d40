"""Multiples of G, joint multiplication and affine sums, against OpenSSL and PARI."""

import itertools
import random
from dataclasses import replace
from functools import cache

import pytest

from curvesmith.dsl import load_kernel
from curvesmith.generator.algorithms.multiples import PLAIN, Option
from curvesmith.generator.algorithms.multiples.comb_table import Comb
from curvesmith.model import BinaryField
from curvesmith.verify.reference import Group
from tests.emitted.test_small_curves import find_curve
from tests.support import oef, openssl
from tests.support.kernels import SANITIZERS, sources
from tests.support.multiples import Multiples, options, probes

full = pytest.mark.full
BINARY_SYSTEMS = ("affine", "projective", "lopez_dahab", "jacobian", "lambda", "xs")
OEF_SYSTEMS = ("affine", "projective", "jacobian", "modified_jacobian", "chudnovsky", "mixed")


@cache
def curve_named(name):
    match name:
        case "tiny binary":
            return find_curve(0b100011011, 6)
        case "tiny koblitz":
            return find_curve(0b10000011, 4)
        case "tiny oef":
            return oef.curve(oef.field(13, 2), 4)
        case "oef160" | "oef134":
            return load_kernel(name).curve
    return openssl.curve(name)


def oracle(name, scalars):
    """The encoding of k G by k, and None for 0."""
    curve = curve_named(name)
    scalars = sorted({k % curve.order for k in scalars} - {0})
    if not isinstance(curve.field, BinaryField):
        points = [oef.encode_point(curve.field, p) for p in oef.multiples(curve, scalars)]
    elif name.startswith("tiny"):
        group = Group(curve)
        points = [group.encode(group.multiply(k, group.generator)) for k in scalars]
    else:
        points = [openssl.public_key(name, k) for k in scalars]
    return {0: None, **dict(zip(scalars, points, strict=True))}


def check(name, output, scalars, triples, pairs, flags=()):
    """A triple is (u1, u2, q) and a pair is (p, q), where p and q stand for p G and q G."""
    curve = curve_named(name)
    n, size = curve.order, curve.field.element_bytes
    wanted = [*scalars, *(k for u1, u2, q in triples for k in (q, u1 + u2 * q))]
    points = oracle(name, wanted + [k for p, q in pairs for k in (p, q, p + q, p - q)])
    with output.start(flags=flags) as session:
        run = Multiples(session)
        for k in scalars:
            assert run.base(k) == points[k], k
        for u1, u2, q in triples:
            total = points[(u1 + u2 * q) % n]
            assert run.joint(u1, u2, points[q]) == (total and total[1 : 1 + size]), (u1, u2, q)
        for (p, q), sign in itertools.product(pairs, (1, -1)):
            assert run.sum(points[p], points[q], sign < 0) == points[(p + sign * q) % n], (p, q)
        if output.kernel.target.isa:
            assert session.deepest_stack <= output.generated.ram
    if output.kernel.target.isa and output.kernel.choices.timing == "constant":
        assert len(run.cycles["base"]) == len(run.cycles["sum"]) == 1, run.cycles
    return run.cycles


def check_samples(name, target, option, *settings):
    curve, generator = curve_named(name), random.Random(name)
    n = curve.order
    a, b, c = (generator.randrange(1, n) for _ in range(3))
    triples = [(a, b, c), (0, b, c), (-b * c % n, b, c), (b * c % n, b, c), (n - 1, n - 1, 1)]
    output = probes(curve, target, option, *settings)
    flags = SANITIZERS if target == "c" and settings else ()
    return check(name, output, [1, 2, n - 2, n - 1, a, b], triples, [(a, b), (a, a)], flags)


def _tiny_cases():
    quick = {("tiny binary", "lambda"), ("tiny koblitz", "lopez_dahab"), ("tiny oef", "mixed")}
    families = {
        "tiny binary": BINARY_SYSTEMS,
        "tiny koblitz": BINARY_SYSTEMS,
        "tiny oef": OEF_SYSTEMS,
    }
    for name, systems in families.items():
        for system in systems:
            yield pytest.param(name, system, marks=() if (name, system) in quick else full)


@pytest.mark.parametrize(("name", "system"), list(_tiny_cases()))
def test_every_scalar_on_a_tiny_curve(name, system):
    """Q is G, -G and 5G by turns."""
    curve = curve_named(name)
    n = curve.order
    everything = [(u1, u2, (1, n - 1, 5)[(u1 + u2) % 3]) for u1 in range(n) for u2 in range(1, n)]
    pairs = list(itertools.product(range(1, n), (1, 2, n - 1)))
    output = probes(curve, "c", Option(3, True), f"coordinates={system}")
    check(name, output, range(1, n), everything, pairs)


@full
@pytest.mark.parametrize(
    "option", [Option(7, True), Option(5, True), Option(3, True), PLAIN], ids=repr
)
@pytest.mark.parametrize("name", ["tiny binary", "tiny koblitz", "tiny oef"])
def test_every_size_of_table_on_a_tiny_curve(name, option):
    """The larger tables have more rows than the curve has points, and some are infinite."""
    curve = curve_named(name)
    n = curve.order
    everything = list(itertools.product(range(n), range(1, n), (1, n - 1, 5)))
    output = probes(curve, "c", option, "coordinates=jacobian")
    check(name, output, range(1, n), everything, [])


@pytest.mark.parametrize(
    ("name", "system"),
    [
        ("tiny binary", "affine"),
        pytest.param("tiny binary", "lopez_dahab", marks=full),
        pytest.param("tiny oef", "jacobian", marks=full),
    ],
)
def test_every_scalar_takes_the_same_cycles(name, system):
    curve = curve_named(name)
    n = curve.order
    for teeth in (3, 5):
        output = probes(curve, "atmega128", Option(teeth), f"coordinates={system}")
        check(name, output, range(1, n), [], [(1, q) for q in range(1, n)])


@pytest.mark.parametrize("teeth", [3, 5, 7])
def test_only_the_last_columns_meet_exceptional_points(teeth):
    """On the integers, for every order in a range and every odd scalar below it."""
    for n in (*range(3, 300, 2), 4099, 16411, 32749):
        comb = Comb(replace(curve_named("tiny binary"), order=n), teeth)
        columns, last = comb.columns, comb.exceptional_columns
        for k in range(1, n, 2):
            signs, total = k >> 1 | 1 << teeth * columns - 1, 0
            for i in reversed(range(columns)):
                shifts = range(0, teeth * columns, columns)
                column = sum((2 * (signs >> i + shift & 1) - 1) << shift for shift in shifts)
                if last <= i < columns - 1:
                    assert all(
                        v % n for v in (total, column, 2 * total + column, 2 * total - column)
                    )
                total = 2 * total + column
            assert total == k


def test_k163_on_the_atmega128_leaves_room_for_the_arithmetic_modulo_n():
    [largest, *_] = options(curve_named("sect163k1"), "atmega128")
    cycles = check_samples("sect163k1", "atmega128", largest)
    assert max(cycles["base"]) < 2_000_000
    assert max(cycles["joint"]) < 5_000_000


@full
@pytest.mark.parametrize(
    ("name", "target", "settings"),
    [
        ("sect113r1", "atmega328p", ("coordinates=lambda",)),
        ("sect113r1", "atmega128", ("language=c",)),
        ("sect113r1", "cortex-m0plus", ()),
        ("sect113r1", "c", ("word=64", "timing=variable")),
        ("k83", "cortex-m4", ()),
        ("k83", "xscale", ()),
        ("k83", "c", ("word=16", "timing=variable", "scalar=naf")),
        ("k83", "c", ("word=8", "timing=variable", "scalar=tnaf(window=3)")),
        ("sect571k1", "c", ()),
        ("oef160", "atmega128", ()),
        ("oef160", "cortex-m3", ()),
        ("oef160", "c", ("timing=variable",)),
        ("oef134", "mac2424", ()),
    ],
    ids=str,
)
def test_the_largest_option_on_each_target(name, target, settings):
    check_samples(name, target, options(curve_named(name), target, *settings)[0], *settings)


@full
@pytest.mark.parametrize("name", ["k83", "oef134"])
def test_every_option(name):
    for option in options(curve_named(name), "c"):
        check_samples(name, "c", option)


@pytest.mark.parametrize(("multiplier", "scans"), [("constant", False), ("variable", True)])
def test_a_variable_multiplier_is_not_asked_to_find_a_secret_row(multiplier, scans, tmp_path):
    spec = tmp_path / "slow.curve"
    spec.write_text(
        f"use k163\ntarget t : cortex-m0plus {{ multiplier = {multiplier} }}\n"
        "kernel k { curve = k163; target = t; language = c; api = ecdh }\n"
    )
    code = sources(str(spec), None, "api=ecdh", proved=False).files["ec.c"]
    assert "ec_comb_select" in code
    assert ("every row is read" in code) == scans
