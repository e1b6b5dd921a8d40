"""Optimal extension fields in ARM assembly: which multiplies they use, their sizes and cycles."""

import re

import pytest

from curvesmith.measure import bench
from curvesmith.model import ExtensionField
from tests.generator.test_arm_backend import M0, M3, M4, XSCALE, assert_exact_size
from tests.support.kernels import sources
from tests.support.oef_checks import check_field

MERSENNE = ExtensionField("mersenne", 2**31 - 1, 2, 7)
WARY = """
field small { prime = 65371; polynomial = x^2 - 2 }
target wary : %s { multiplier = variable }
kernel wary_kernel { field = small; target = wary }
"""


def multiplies(built):
    return set(re.findall(r"^ +(u?mul|u?mla|mls|umaal)", built.files["ec_asm.S"], re.MULTILINE))


@pytest.mark.parametrize(
    ("target", "timing", "allowed"),
    [
        (M0, "constant", {"mul"}),
        (M3, "constant", {"mul", "mla", "mls"}),
        (M3, "variable", {"mul", "mla", "mls", "umul", "umla"}),
        pytest.param(XSCALE, "constant", set(), marks=pytest.mark.full),
        (XSCALE, "variable", {"mul", "mla", "umul", "umla"}),
    ],
)
def test_constant_time_keeps_to_the_steady_multiplies(tmp_path, target, timing, allowed):
    built = sources(MERSENNE, target, f"timing={timing}")
    assert multiplies(built) <= allowed
    assert ("umul" in multiplies(built)) == (timing == "variable")
    assert_exact_size(tmp_path, built.generated)


@pytest.mark.full
@pytest.mark.parametrize("core", [M0, M3, M4])
def test_a_multiplier_that_is_declared_variable_is_not_used(tmp_path, core):
    (tmp_path / "wary.curve").write_text(WARY % core)
    built = sources(str(tmp_path / "wary.curve"), None)
    assert not multiplies(built)
    assert_exact_size(tmp_path, built.generated)
    with built.start() as session:
        check_field(session)


@pytest.mark.full
def test_the_cycles_of_oef160_on_the_cortex_m4():
    built = sources("oef160", M4, "api=field", proved=False)
    cycles = bench(built.kernel, built.prefix, built.files).cycles
    for name, most in {"fe_mul": 365, "fe_sqr": 265, "fe_add": 90, "fe_sub": 80}.items():
        assert cycles[name].min == cycles[name].max <= most
