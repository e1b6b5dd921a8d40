"""Integer arithmetic with `sltu` carries: run against Python's, and proved in whole kernels."""

import random
import re
from dataclasses import replace

import pytest

from curvesmith.generator.backends.riscv import RiscvBackend, printer
from curvesmith.generator.ir.routines import Names
from curvesmith.targets import TARGETS
from tests.generator.test_arm_numbers import WORDS, cases, operands
from tests.generator.test_riscv_backend import CLANG, RV32, assert_exact_size, cpu, measure, sizes
from tests.support import tools
from tests.support.kernels import sources
from tests.verify.edits import edited
from tests.verify.test_edits import outcome

# Each function is called on its share of the inputs, and all the results are written out.
DRIVER = """
    .macro run function, count
    li s2, \\count
9:  mv a0, s0; mv a1, s1; call \\function
    addi s0, s0, {size}; addi s1, s1, 3 * {size}; addi s2, s2, -1
    bnez s2, 9b
    .endm
    .global _start
_start:
    lla s0, results; lla s1, inputs
{runs}
    li a0, 1; lla a1, results; sub a2, s0, a1; li a7, 64; ecall
    li a0, 0; li a7, 93; ecall
    .data
inputs: .incbin "inputs.bin"
    .bss
    .balign 4
results: .zero {total}
"""


def emulate(folder, text, inputs):
    """The result of `case<i>` for each of `inputs[i]`, in one list."""
    size, rows = 4 * WORDS, [(*row, 0, 0)[:3] for own in inputs for row in own]
    runs = "\n".join(f"run case{i}, {len(own)}" for i, own in enumerate(inputs))
    (folder / "run.s").write_text(
        text + DRIVER.format(runs=runs, size=size, total=size * len(rows))
    )
    (folder / "inputs.bin").write_bytes(
        b"".join(x.to_bytes(size, "little") for r in rows for x in r)
    )
    tools.run(*CLANG, *cpu(()), "-nostdlib", "-fuse-ld=lld", "run.s", "-o", "run", cwd=folder)
    output = tools.run("qemu-riscv32", "./run", cwd=folder)
    return [int.from_bytes(output[i : i + size], "little") for i in range(0, len(output), size)]


@pytest.mark.full
@pytest.mark.parametrize(
    ("multiplies", "banned"), [("all", None), ("short", "mulh"), ("none", "mul")]
)
def test_operations_on_numbers(tmp_path, multiplies, banned):
    rng = random.Random(multiplies)
    target = replace(TARGETS[RV32], constant_time_short_multiplier=multiplies == "short")
    backend = RiscvBackend(target, Names("ec"), may_multiply=multiplies == "all")
    chosen, lines, size = list(cases(rng)), [".option norelax"], 0
    for i, case in enumerate(chosen):
        compiled = backend.compile(case.function(backend.machine, f"f{i}"))
        lines += [f"case{i}:", *printer.print_code(compiled.lines)]
        size += compiled.cost.flash
    text = "\n".join([*lines, ""])
    assert not (banned and re.search(rf"^ +{banned}", text, re.MULTILINE))
    (tmp_path / "all.S").write_text(text)
    assert sizes(tmp_path, "all.S", ()) == [size] * 2
    inputs = [list(operands(rng, case.limits)) for case in chosen]
    expected = [case.expect(*row) for case, own in zip(chosen, inputs, strict=True) for row in own]
    assert emulate(tmp_path, text, inputs) == expected


@pytest.mark.full
def test_an_extension_field_is_proved_and_has_the_stated_size(tmp_path):
    built = sources("f186", RV32)
    assert_exact_size(tmp_path, built)
    assert measure(built).flash <= built.generated.flash


@pytest.mark.parametrize(
    ("old", "new"),
    [(r"sltu +(\w+),.*", r"li \1, 0"), (r"sltu +(\w+), (\w+), (\w+)", r"sltu \1, \3, \2")],
)
def test_a_wrong_carry_is_shown_wrong(old, new):
    built = sources("f186", RV32, "mul=column", proved=False)
    assert outcome(built, edited(built, "ec_asm.S", "fe_mul", old, new), "fe_mul")[0] == 3
