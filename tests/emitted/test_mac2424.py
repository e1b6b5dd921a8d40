"""C over the MAC2424's primitives: its answers, its counts and its limits."""

import json
import re

import pytest

from curvesmith.cli import main
from curvesmith.errors import ProofFailedError
from curvesmith.measure import bench, profile
from curvesmith.verify import gate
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
