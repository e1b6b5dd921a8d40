"""The shipped OEF curves give every answer of their vector files, on every target."""

import pytest

from curvesmith.errors import InputError
from curvesmith.measure import bench
from tests.support import oef, oef_checks
from tests.support.kernels import SANITIZERS, sources

TARGETS = ("c", "atmega128", "cortex-m0plus", "cortex-m3", "cortex-m4", "xscale", "mac2424")
TARGETS += ("x86-64", "aarch64", "rv32imc")
QUICK = [("oef160", "c"), ("oef186", "cortex-m4")]
TOO_WIDE = ("oef186", "mac2424")


@pytest.mark.parametrize(
    ("name", "target"),
    [
        pytest.param(name, target, marks=() if (name, target) in QUICK else pytest.mark.full)
        for name in oef.SHIPPED
        for target in TARGETS
        if (name, target) != TOO_WIDE
    ],
)
def test_every_answer(name, target):
    vectors = oef.vector_file(name)
    # A proof adds nothing to known answers, and the verifier has its own tests.
    built = sources(name, target, proved=False)
    with built.start(flags=SANITIZERS if target == "c" else ()) as session:
        assert session.program.warnings == ""
        oef_checks.check_answers(session, vectors.answers)
        # Simulated products are slow, so there `public_key` is asked for one alone.
        g, last = (vectors.curve.gx, vectors.curve.gy), vectors.multiples.popitem()
        oef_checks.check_multiples(session, vectors.multiples, None if target == "c" else g)
        oef_checks.check_multiples(session, dict([last]))
        oef_checks.check_refusals(session)


def test_a_prime_wider_than_the_coprocessors_word_is_refused():
    with pytest.raises(InputError) as raised:
        sources(*TOO_WIDE, proved=False)
    (diagnostic,) = raised.value.diagnostics
    assert "mac2424" in diagnostic.message
    assert diagnostic.help


def test_bench_times_every_field_operation():
    built = sources("f134", "atmega128", proved=False)
    cycles = bench(built.kernel, built.prefix, built.files).cycles
    assert list(cycles) == ["fe_add", "fe_sub", "fe_mul", "fe_sqr", "fe_inv", "self_test"]
    assert all(0 < spread.min == spread.max for spread in cycles.values())
