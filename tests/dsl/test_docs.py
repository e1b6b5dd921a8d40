import re
from pathlib import Path

import pytest

from curvesmith import keys
from curvesmith.dsl import load_kernel

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "language.md").read_text("utf-8")


@pytest.mark.parametrize("example", re.findall(r"^```\n(.*?)^```", PAGE, re.M | re.S), ids=len)
def test_the_examples_are_shipped_curves(write, example):
    curve = load_kernel(write(example)).curve
    assert curve.gy == load_kernel(curve.name).curve.gy


def test_every_key_and_value_has_its_row():
    for key in (keys.KERNEL_KEYS | keys.TARGET_KEYS).values():
        rows = re.findall(rf"^\| [^|]*`{key.name}`.*", PAGE, re.M)
        assert any(all(value.name in row for value in key.values) for row in rows), key.name


def test_the_opcode_that_is_tried_is_the_shipped_example():
    page = (ROOT / "docs" / "opcodes.md").read_text("utf-8")
    example = (ROOT / "examples" / "opcodes" / "gfmul_halves.curve").read_text("utf-8")
    assert example[example.index("use b163") :] in page
