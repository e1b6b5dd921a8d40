"""Fused formulas, table scans and matrices on vectors: each is proved, and wrong edits are not."""

import re

import pytest

from curvesmith.review import run_by_proof
from curvesmith.verify import gate
from curvesmith.verify.solve.fused import laws
from curvesmith.verify.solve.obligation import ask
from curvesmith.verify.symbolic import terms
from tests.support import objects, openssl
from tests.support.kernels import sources
from tests.verify.edits import edited, files, outcome

full = pytest.mark.full
PROVED, WIDE, STEP = (0, ""), "extensions=vpclmulqdq", "fe_fused_ladder_step"


def ladder(*settings):
    return files("x86-64", "api=ecdh", *settings)


def koblitz(*settings):
    return sources("k163", "x86-64", "api=ecdh", "scalar=tnaf(window=4)", *settings, proved=False)


def codes(output, function, old, new, *proofs):
    changed = edited(output, "ec_asm.S", function, old, new)
    return [outcome(output, changed, name)[0] for name in proofs or [function]]


@pytest.mark.parametrize("settings", [(WIDE,), pytest.param((), marks=full)])
def test_a_step_is_one_kernel_and_is_proved(settings):
    output = ladder(*settings)
    assert str(output.kernel.choices.reduce) == "fixed(fused = 1)"
    assert [outcome(output, output.files, name) for name in (STEP, "ladder_step")] == [PROVED] * 2


@full
@pytest.mark.parametrize(
    ("curve", "target", "settings"),
    [
        ("sect193r1", "x86-64", (WIDE,)),  # its top word has one bit
        ("sect131r1", "x86-64", ("mul=clmul",)),
        ("sect131r1", "aarch64", ()),
    ],
)
def test_other_fields_and_multipliers_are_proved(curve, target, settings):
    output = sources(openssl.curve(curve), target, "api=ecdh", *settings, proved=False)
    assert [outcome(output, output.files, name) for name in (STEP, "ladder_step")] == [PROVED] * 2


@pytest.mark.parametrize(
    ("old", "new"),
    [
        # The first two leave a formula, but a wrong one.
        pytest.param(r"\(%r8\)", "(%r9)", marks=full),
        (r"vinserti128 +\$1, \(%rdx\)", "vinserti128 $1, (%rcx)"),
        pytest.param(r"vpclmulqdq +\$0x10", "vpclmulqdq $0x00", marks=full),
        pytest.param("vpxor", "vpor", marks=full),
        pytest.param(r"vextracti128 \$1", "vextracti128 $0", marks=full),
    ],
)
def test_a_wrong_step_is_refuted(old, new):
    assert codes(ladder(WIDE), STEP, old, new, "ladder_step") == [3]


def test_a_fault_above_the_lowest_word_is_the_kernels_own():
    """The formula is read from the lowest words, so only the kernel's proof can see this."""
    last_store = r"    vmovdqu +%xmm(\d+), \(%rdi\)"
    flip = r"    vpsrldq $13, %xmm\1, %xmm15\n    vpslldq $9, %xmm15, %xmm15\n"
    flip += r"    vpxor %xmm15, %xmm\1, %xmm\1\n\g<0>"
    assert codes(ladder(WIDE), STEP, last_store, flip) == [3]


@full
def test_a_fault_that_no_trial_meets_is_not_proved():
    rare = r"    vpxor %xmm15, %xmm15, %xmm15\n    vpcmpeqq %xmm15, %xmm\1, %xmm15\n"
    rare += r"    vpsrlq $63, %xmm15, %xmm15\n    vpxor %xmm15, %xmm\1, %xmm\1\n\g<0>"
    assert codes(ladder(WIDE), STEP, r"    vmovdqu +%xmm(\d+), \(%rdi\)", rare) in ([3], [4])


@full
def test_a_caller_may_not_pass_one_element_twice():
    output = ladder(WIDE)
    changed = edited(output, "ec.c", "ladder_step", "x1, z1", "x1, x1")
    code, message = outcome(output, changed, "ladder_step")
    assert (code, "overlap" in message) == (3, True)


@pytest.mark.parametrize("settings", [(), pytest.param((WIDE,), marks=full)])
def test_a_scan_is_proved_and_a_wrong_entry_is_not(settings):
    output = koblitz(*settings)
    assert outcome(output, output.files, "fe_scan_4") == PROVED
    assert codes(output, "fe_scan_4", r" 144\(%rsi\)", " 96(%rsi)") == [3]


@full
@pytest.mark.parametrize("settings", [(), (WIDE,)])
def test_a_matrix_is_proved_and_a_wrong_column_is_not(settings):
    output = ladder(*settings)
    name = max(re.findall(r"ec_(fe_sqr_\d\d):", output.files["ec_asm.S"]))
    assert outcome(output, output.files, name) == PROVED
    assert codes(output, name, r"\.quad 0x\w+", ".quad 0x1") == [3]


@full
def test_the_bytes_of_avx_are_proved_only_with_the_extension(tmp_path):
    output, plain = ladder(WIDE), ladder()
    path = objects.build(tmp_path, output, objects.OBJECT)
    lifted = objects.lift(output, path)
    matrix = max(re.findall(r"ec_(fe_sqr_\d\d):", output.files["ec_asm.S"]))
    assert [objects.verdict(output, lifted, name) for name in (STEP, matrix)] == [PROVED] * 2
    assert objects.verdict(plain, objects.lift(plain, path), "fe_mul")[0] == 4


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (r"\n", "\n    ret\n"),  # a formula that changes nothing
        pytest.param(r"\(%r8\)", "(%r9)", marks=full),  # another formula
        pytest.param("vpxor", "vpor", marks=full),  # no formula
    ],
)
def test_an_object_must_have_the_formula_that_the_callers_were_proved_over(old, new, tmp_path):
    output = ladder(WIDE)
    text = edited(output, "ec_asm.S", STEP, old, new)["ec_asm.S"]
    path = objects.build(tmp_path, output, objects.OBJECT, text)
    assert objects.verdict(output, objects.lift(output, path), STEP)[0] == 3


def test_arithmetic_that_runs_a_kernel_outside_its_contract_is_proved_again_in_an_object():
    output = ladder(WIDE)
    unreduced = r"\n    ec_fe t = *a;\n    t.w[1] = ~t.w[1];\n    ec_fe_sqr_14(&t, &t);\n"
    changed = edited(output, "ec.c", "fe_is_zero", r"\n", unreduced)
    job = gate.Job(output.kernel, "ec", tuple(changed.items()))
    names = "ec_fe_is_zero", "ec_fe_inv"
    found = dict.fromkeys(job.functions()) | {name: gate.outcome(job, name) for name in names}
    again = ["ec_fe_sqr_14" in run_by_proof(job.program(), name, found) for name in names]
    assert again == [True, False]


@full
@pytest.mark.parametrize(
    "code",
    [
        "0x66, 0xc5, 0xf8, 0x77",  # a prefix before VEX
        "0xc5, 0xf2, 0x6f, 0xc0",  # a move with a second source
        "0xc4, 0xe3, 0xfd, 0x38, 0xc0, 0x01",  # vinserti128 with W set
        "0x62, 0xf1, 0x7d, 0x08, 0x70, 0xc0, 0x00",  # EVEX
    ],
)
def test_encodings_that_a_processor_may_fault_on_are_refused(code, tmp_path):
    output = ladder(WIDE)
    text = edited(output, "ec_asm.S", "fe_add", "\n", f"\n.byte {code}\n")["ec_asm.S"]
    path = objects.build(tmp_path, output, objects.OBJECT, text)
    assert objects.verdict(output, objects.lift(output, path), "fe_add")[0] == 4


def test_z3_refuses_a_cancellation_that_is_wrong():
    x, y = terms.var("x", 64), terms.var("y", 64)
    total = terms.xor(x, y), 0
    for left, holds in (("ac", True), ("abc", False), ("a", False)):
        cancellation = laws.Cancellation()
        cancellation.add_product((x, 0), "ab")
        cancellation.add_product((y, 0), "bc")
        cancellation.add_sum(total)
        cancellation.claim(total, left)
        assert ask(cancellation.obligation()).holds == holds
