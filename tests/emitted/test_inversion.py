"""Every value of `inv`."""

import random

import pytest

from curvesmith.dsl import load_kernel
from curvesmith.errors import InputError
from curvesmith.generator import generate
from curvesmith.generator.algorithms.chains import addition_chain
from curvesmith.measure import bench
from curvesmith.model import BinaryField
from curvesmith.pipeline import build
from tests.support import checks, fields, openssl
from tests.support.kernels import SANITIZERS, sources
from tests.verify.edits import edited, verdict

EUCLID = ["eea", "eea_opt", "aia", "maia"]
full = pytest.mark.full

FIELDS = {
    "degree 2": 0b111,
    "one full byte": 0x11B,
    "a full word": 1 << 64 | 0x1B,
    "second term at the top": 1 << 63 | 1 << 62 | 1,
}


def variable(spec, target, inv, *settings, proved=True):
    return sources(spec, target, "timing=variable", f"inv={inv}", *settings, proved=proved)


def start(built):
    return built.start(None, SANITIZERS if built.kernel.target.name == "c" else ())


@pytest.mark.parametrize("inv", EUCLID)
@pytest.mark.parametrize(
    ("shape", "target", "word"),
    [
        ("one full byte", "atmega128", 8),
        ("a full word", "c", 32),
        *(
            pytest.param(shape, "atmega128", 8, marks=full)
            for shape in FIELDS
            if "byte" not in shape
        ),
        *(pytest.param(shape, "c", w, marks=full) for shape in FIELDS for w in (8, 16, 64)),
    ],
)
def test_inverses_agree_with_flint(inv, shape, target, word):
    field, rng = BinaryField("f", FIELDS[shape]), random.Random(shape)
    powers = [1 << e for e in range(field.degree)]
    values = [0, *powers, *(fields.inverse(p, field.polynomial) for p in powers)]
    values += [rng.getrandbits(field.degree) for _ in range(200)]
    with start(variable(field, target, inv, f"word={word}")) as session:
        for a in values:
            result = session.call("fe_inv", a.to_bytes(field.element_bytes), alias=(None, 0)[a % 2])
            assert int.from_bytes(result.output) == fields.inverse(a, field.polynomial), hex(a)


@full
@pytest.mark.parametrize("inv", EUCLID)
@pytest.mark.parametrize("target", ["c", "atmega128"])
@pytest.mark.parametrize("name", ["sect163k1", "sect113r1"])
def test_products_agree_with_openssl(inv, target, name):
    with start(variable(openssl.curve(name), target, inv, "scalar=ladder")) as session:
        n = openssl.curve(name).order
        checks.check_products(session, name, [1, n - 1, checks.random_scalar(name)])


@pytest.mark.full
def test_each_takes_its_own_time_and_fits_its_estimates():
    cycles = {}
    for inv in [*EUCLID, "itoh_tsujii"]:
        built = variable("f163", "atmega128", inv, proved=False)
        measured = bench(built.kernel, built.prefix, built.files)
        cycles[inv] = measured.cycles["fe_inv"].mean
        assert measured.flash <= built.generated.flash
        assert measured.ram <= built.generated.ram
    assert len(set(cycles.values())) == len(cycles)
    assert cycles["eea_opt"] < cycles["eea"]


@pytest.mark.parametrize("inv", EUCLID)
def test_euclid_needs_variable_time(inv):
    with pytest.raises(InputError, match=rf"(?s)`inv = {inv}` conflicts.*`timing = variable`"):
        generate(load_kernel("k163", settings=[f"inv={inv}"]), "ec")


@pytest.mark.full
def test_statuses_say_what_was_proved():
    built = variable(openssl.curve("sect113r1"), "atmega128", "eea_opt", "scalar=ladder")
    reports = {report.name: report for report in build(built.kernel, "ec").reports}
    assert reports["ec_row_add_shifted"].status == reports["ec_word_degree"].status == "proved"
    assert reports["ec_fe_inv"].status == reports["ec_ladder_recover"].status == "partial"
    assert "ec_row_add_shifted, ec_word_degree; the loop" in reports["ec_fe_inv"].evidence
    assert "assuming that ec_fe_inv is right" in reports["ec_ladder_recover"].evidence
    assert reports["ec_ladder_step"].status == "proved"


@pytest.mark.parametrize(
    ("function", "old", "new"),
    [
        ("row_add_shifted", r"\^", "|"),
        ("fe_inv", r"\(64 - du\) / 32 \+ 1", "(63 - du) / 64 + 1"),
        ("fe_inv", r"g\[0\] = 1", "g[0] = 2"),
    ],
)
def test_a_fault_in_a_part_or_in_the_loop_is_shown(function, old, new):
    built = variable(BinaryField("f", FIELDS["a full word"]), "c", "eea_opt", proved=False)
    code, message = verdict(built, edited(built, "ec.c", function, old, new))
    assert (code, f"ec_{function} is wrong" in message) == (3, True)


def test_chains_are_shortest():
    # Knuth's c(r): the least n that needs r steps (OEIS A003064).
    least = [1, 2, 3, 5, 7, 11, 19, 29, 47, 71, 127, 191]
    steps = [len(addition_chain(n)) - 1 for n in range(1, 192)]
    assert [steps.index(r) + 1 for r in range(12)] == least
    assert [len(addition_chain(m - 1)) - 1 for m in (163, 233, 283, 409, 571)] == [
        9,
        10,
        11,
        10,
        12,
    ]
