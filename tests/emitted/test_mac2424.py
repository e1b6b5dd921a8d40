"""C over the MAC2424's primitives: its answers, its counts and its limits."""

import json

import pytest

from curvesmith.cli import main
from curvesmith.errors import InputError, ProofFailedError
from curvesmith.measure import bench, profile
from curvesmith.verify import gate
from curvesmith.verify.report import Status
from tests.support import oef, oef_checks
from tests.support.kernels import SANITIZERS, sources

full = pytest.mark.full
ARITHMETIC = [(m, r) for m in ("column", "row", "karatsuba") for r in ("fold", "divide")]


def field_kernel(spec, mul="column", reduce="divide", inv="bp", **options):
    timing = "variable" if inv == "im" else "constant"
    settings = ("api=field", f"mul={mul}", f"reduce={reduce}", f"inv={inv}", f"timing={timing}")
    return sources(spec, "mac2424", *settings, **{"proved": False, **options})


def mix(built, function):
    return profile(built.kernel, built.prefix, built.files, function).mix


@pytest.mark.parametrize(
    ("name", "mul", "reduce", "inv"),
    [
        ("oef160", "column", "divide", "bp"),
        ("oef134", "column", "fold", "im"),
        *(
            pytest.param(name, mul, reduce, inv, marks=full)
            for name in ("oef160", "oef134")
            for (mul, reduce), inv in zip(
                ARITHMETIC, ("bp", "im", "im", "bp", "bp", "im"), strict=True
            )
        ),
    ],
)
def test_field_vectors(name, mul, reduce, inv):
    with field_kernel(name, mul, reduce, inv).start(flags=["-O0"]) as session:
        oef_checks.check_answers(session, oef.vector_file(name).answers)
        oef_checks.check_field(session)


@pytest.mark.parametrize("name", ["oef160", pytest.param("oef134", marks=full)])
def test_point_vectors(name):
    with sources(name, "mac2424", proved=False).start(flags=["-O0"]) as session:
        oef_checks.check_multiples(session, oef.vector_file(name).multiples)


@full
@pytest.mark.parametrize(
    ("p", "m", "least_w"),
    [(65521, 8, 60000), (32771, 5, 20000), (8191, 7, 1), (257, 4, 1), (3, 2, 1)],
)
@pytest.mark.parametrize(("mul", "reduce"), [ARITHMETIC[0], *ARITHMETIC[3:5]])
def test_other_fields_agree_with_pari(p, m, least_w, mul, reduce):
    with field_kernel(oef.field(p, m, least_w), mul, reduce).start(flags=["-O0"]) as session:
        oef_checks.check_field(session)


@full
def test_clang_and_the_sanitizers_find_nothing():
    with field_kernel("oef160").start(compiler="clang", flags=["-O0"]) as session:
        oef_checks.check_field(session, samples=1)
    with field_kernel("oef160").start(flags=(*SANITIZERS, "-O0")) as session:
        oef_checks.check_field(session, samples=1)


def test_a_column_product_runs_what_the_algorithm_says():
    """Column k is at most (19 - k)(p - 1)^2, so its quotient has 21 bits, or 20 from k = 3."""
    counts = mix(field_kernel("oef160"), "fe_mul")
    assert counts == {
        "multiply": 10,  # the first product of each column
        "multiply_add": 90,
        "add": 9,  # the wrapped part of a column, times w = 2
        "divide_step": 3 * 21 + 7 * 20,
        "load": 2 * 100 + 2 * 9,  # and r[k] may overwrite a[k] and b[k], which are copied first
        "store": 10 + 2 * 9,
    }


def test_a_square_has_each_product_once():
    counts = mix(field_kernel("oef160"), "fe_sqr")
    assert counts["multiply"] + counts["multiply_add"] == 10 * 11 // 2


def test_bench_labels_its_counts_a_model(capsys):
    command = ["bench", "oef160", "--target", "mac2424", "--set", "api=field"]
    assert main([*command, "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert list(report) == ["format", "target", "method", "flash", "ram", "cycles"]
    assert (report["target"], report["method"]) == ("mac2424", "model")
    # For each coefficient: two loads, an addition, a division step and a store.
    assert report["cycles"]["fe_add"] == {"min": 50, "mean": 50, "max": 50}
    assert main(command) == 0
    assert "It leaves out" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("oef160", ()),
        pytest.param("oef160", ("api=field", "mul=karatsuba", "reduce=divide"), marks=full),
        pytest.param("oef134", ("api=field", "max_flash=12000"), marks=full),
    ],
)
def test_auto_ranks_by_what_bench_counts(name, settings):
    built = sources(name, "mac2424", *settings, proved=False)
    measured = bench(built.kernel, built.prefix, built.files)
    functions = ("fe_mul", "fe_sqr") if settings else ("point_mul",)
    assert built.generated.cycles == sum(measured.cycles[f].mean for f in functions)
    assert measured.flash <= built.generated.flash
    assert measured.ram <= built.generated.ram


@full
@pytest.mark.parametrize(("mul", "reduce"), [("column", "divide"), ("karatsuba", "fold")])
def test_the_output_is_proved(mul, reduce):
    built = field_kernel("oef160", mul, reduce)
    report = gate.prove_function(built.kernel, "ec", tuple(built.files.items()), "ec_fe_mul")
    assert report.status is Status.PROVED


def test_an_accumulator_that_overflows_fails_the_proof():
    """The greatest column needs 37 bits."""
    built = field_kernel("oef160", reduce="fold")
    files = {**built.files, "ec.c": built.files["ec.c"].replace("0xffffffffffu", "0xfffffffffu")}
    outcome = gate.prove_function(built.kernel, "ec", tuple(files.items()), "ec_fe_mul")
    assert isinstance(outcome, ProofFailedError)


def test_karatsuba_may_not_outgrow_the_accumulator():
    with pytest.raises(InputError, match="conflicts") as refusal:
        field_kernel(oef.field(65521, 24), "karatsuba(depth=5)")
    assert refusal.value.diagnostics[0].help == "the largest that fits is `depth = 3`"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("oef186", "p = 2147483647 has 31 bits"),
        ("k163", "the binary field f163 conflicts"),
        ("oef160 --set language=asm", "set `language = c`"),
        ("oef160 --set word=8", "16-bit words"),
        ("oef160 --set multiplier=variable", "leave `multiplier` out"),
    ],
)
def test_what_the_part_cannot_do_is_a_located_error(capsys, tmp_path, arguments, said):
    out = tmp_path / "out"
    assert main(["gen", *arguments.split(), "--target", "mac2424", "-o", str(out)]) == 1
    message = capsys.readouterr().err
    assert said in message
    assert "-->" in message
    assert "help:" in message
    assert not out.exists()
