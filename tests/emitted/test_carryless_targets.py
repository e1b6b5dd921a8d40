"""Each NIST curve on x86-64, AArch64 and RISC-V, with and without its carry-less multiplier."""

import random

import pytest

from curvesmith.measure import bench
from tests.emitted.test_nist_vectors import FILES, is_valid
from tests.support import nist
from tests.support.hosts import needs_vpclmulqdq
from tests.support.kernels import sources

CPUS = {
    "x86-64": ("x86-64",),
    "aarch64": ("aarch64",),
    "rv32imc": ("rv32imc",),
    "rv32imc_zbb_zbc": ("rv32imc", "extensions=zbb,zbc"),
}


def each_pair(*quick):
    pairs = [(curve, cpu) for curve in nist.CURVES for cpu in CPUS]
    marked = [
        pair if pair in quick else pytest.param(*pair, marks=pytest.mark.full) for pair in pairs
    ]
    return pytest.mark.parametrize(("curve", "cpu"), marked)


@each_pair(("k163", "aarch64"))
def test_a_nist_case_of_each_file_and_outcome_passes(curve, cpu):
    check_nist_cases(curve, cpu, *CPUS[cpu])


@needs_vpclmulqdq
@pytest.mark.full
@pytest.mark.parametrize("curve", ["k233", "b283"])
def test_nist_cases_pass_in_two_lanes(curve):
    check_nist_cases(curve, "avx", "x86-64", "extensions=vpclmulqdq")


def check_nist_cases(curve, cpu, *target):
    cases = {file: nist.cases(file, curve) for file in FILES}
    built = sources(curve, *target, "api=point,ecdh,ecdsa", proved=False)
    assert built.kernel.choices.language == "asm"
    with built.start() as session:
        assert session.program.warnings == ""
        for file, (check, _) in FILES.items():
            random.Random(cpu).shuffle(cases[file])
            by_outcome = {case.get("Result"): case for case in cases[file]}
            assert any(map(is_valid, by_outcome.values()))
            for case in by_outcome.values():
                check(session, case)


@each_pair(("k163", "x86-64"))
def test_the_gate_passes(curve, cpu):
    """`sources` raises if a proof fails or cannot be finished."""
    built = sources(curve, *CPUS[cpu], "api=field,point" if curve == "k163" else "api=field")
    assert "ec_fe_mul:" in built.files["ec_asm.S"]


def test_zbc_cuts_the_instructions_of_a_product_fourfold():
    def instructions(*settings):
        built = sources("k233", "rv32imc", "api=field", *settings, proved=False)
        return bench(built.kernel, built.prefix, built.files, ["fe_mul"]).cycles["fe_mul"].max

    assert 4 * instructions("extensions=zbc") <= instructions()
