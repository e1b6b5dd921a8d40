"""Integer arithmetic with `sltu` carries: run against Python's, and proved in whole kernels."""

import random
import re
from dataclasses import replace

import pytest

from curvesmith.generator.backends.riscv import RiscvBackend, printer
from curvesmith.generator.ir.routines import Names
from curvesmith.targets import TARGETS
from curvesmith.verify.readers.riscv.machine import RiscvProgram
from curvesmith.verify.readers.source import Source
from curvesmith.verify.symbolic.memory import Region
from curvesmith.verify.symbolic.run import Run
from tests.generator.test_arm_numbers import WORDS, cases, operands
from tests.generator.test_riscv_backend import RV32, assert_exact_size, measure, sizes
from tests.support.kernels import sources
from tests.verify.edits import edited
from tests.verify.test_edits import outcome


def call(program, name, inputs, length):
    """On the verifier's reader, whose every instruction is tested against qemu."""
    result, given = Region("r", 4 * WORDS), Region("x", 12 * WORDS)
    result.alignment = given.alignment = 4
    given.write(0, [*b"".join(x.to_bytes(4 * WORDS, "little") for x in inputs)])
    program.enter(Run({}), name, [result, given])
    return result.load(0, 4 * length).known if length else 0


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
    program = RiscvProgram(Source("all.S", text), target)
    for i, case in enumerate(chosen):
        for inputs in operands(rng, case.limits):
            result = call(program, f"case{i}", inputs, case.length)
            assert result == case.expect(*inputs), (i, case.limits, inputs)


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
