"""The modelled meaning of each AVX instruction, against the CPU on random states."""

import random
from dataclasses import replace
from functools import partial

import pytest

from curvesmith.verify.readers.x86_64 import avx, vector
from curvesmith.verify.readers.x86_64.state import Cpu
from curvesmith.verify.trouble import UnreadableError
from tests.support.hosts import needs_vpclmulqdq
from tests.verify import hosted_cpus as cpus
from tests.verify import test_x86_64_instructions as plain

MACHINE = replace(plain.MACHINE, cpu=partial(Cpu, has_lanes=True), extensions=("vpclmulqdq",))
# X and Y are registers of one and of two lanes, and V is either; M is memory.
IN_EACH_LANE = [
    *(f"v{op} {source}, V, V" for op in vector.BINARY for source in "VM"),
    *(f"v{op} $BELOW256, {source}, V, V" for op in vector.CONTROLLED for source in "VM"),
    *(f"v{op} ${count}, V, V" for op in vector.SHIFTS for count in ("BELOW16", "BELOW64")),
    *(f"vpshufd $BELOW256, {source}, V" for source in "VM"),
    *(f"vpblendd $BELOW256, {source}, V, V" for source in "VM"),
    *(f"vmovdqu {both}" for both in ("V, V", "M, V", "V, M")),
    *("vmovdqa V, V", "vpalignr $BELOW32, V, V, V"),
]
FORMS = [
    *(form.replace("V", width) for form in IN_EACH_LANE for width in "XY"),
    *(f"vinserti128 $BELOW2, {source}, Y, Y" for source in "XXM"),
    *(f"vextracti128 $BELOW2, Y, {target}" for target in "XXM"),
    *(f"vperm2i128 $BELOW256, {source}, Y, Y" for source in "YYYYM"),
    *(f"vmovq {both}" for both in ("X, X", "M, X", "X, M", "%rax, X", "X, %rcx")),
    *(f"vmovd {both}" for both in ("M, X", "X, M", "%eax, X", "X, %ecx")),
    *("vmovdqa (%rdi), X", "vmovdqa X, (%rdi)", "vzeroupper"),
    *("pxor X, X", "movq M, X", "movdqu M, X"),  # which keep the high lane
]


def instance(form, rng):
    """The high lanes come from memory, and go back there."""
    used = rng.sample(range(16), 3)
    choices = {
        **{f"BELOW{2**k}": lambda k=k: rng.randrange(2**k) for k in range(1, 9)},
        **{w: lambda w=w: f"%{w.lower()}mm{rng.choice(used)}" for w in "XY"},
        "M": lambda: f"{rng.randrange(32)}(%rdi)",
    }
    places = [(n, f"{16 * i - 128}(%rdi)") for i, n in enumerate(used)]
    before = (f"vinserti128 $1, {place}, %ymm{n}, %ymm{n}" for n, place in places)
    after = (f"vextracti128 $1, %ymm{n}, {place}" for n, place in places)
    return "\n".join([*before, cpus.expand(form, choices), *after])


@needs_vpclmulqdq
@cpus.trials(1, 4)
def test_instructions(trials, tmp_path):
    rng = random.Random(trials)
    lines = [instance(form, rng) for form in FORMS for _ in range(trials)]
    states = [cpus.random_state(MACHINE, rng) for _ in lines]
    results = cpus.run_on_cpu(MACHINE, ("gcc",), lines, states, tmp_path)
    for case in zip(lines, states, results, strict=True):
        cpus.check(MACHINE, *case)


def test_every_instruction_is_tried():
    assert avx.INSTRUCTIONS.keys() <= {form.split()[0] for form in FORMS}


@pytest.mark.parametrize(
    "line",
    [
        "vpxor %xmm0, %ymm1, %ymm2",
        "vpxor %ymm0, (%rdi), %ymm2",
        "vpxor %rax, %xmm1, %xmm2",
        "vpsllq $1, (%rdi), %ymm2",
        "vperm2i128 $1, %xmm0, %xmm1, %xmm2",
        "vmovq %ymm0, %ymm1",
        "pxor %ymm0, %ymm1",
        "movq %ymm0, %rax",
    ],
)
def test_operands_that_no_encoding_has_are_refused(line):
    with pytest.raises(UnreadableError, match="with these operands"):
        cpus.read(MACHINE, line)


def test_avx_is_refused_without_the_extension():
    with pytest.raises(UnreadableError, match="needs the extension `vpclmulqdq`"):
        cpus.read(plain.MACHINE, "vpxor %xmm0, %xmm1, %xmm2")
