"""The AAPCS asks for a stack pointer that is a multiple of 8 wherever a global function starts."""

import pytest

from tests.verify.edits import edited, files, outcome


@pytest.mark.parametrize("target", ["cortex-m0plus", "cortex-m4", "xscale"])
def test_a_call_of_a_global_function_needs_an_aligned_stack(target):
    output = files(target, "api=field")

    def verdict(gap):
        around = rf"sub sp, #{gap}\n    \g<0>\n    add sp, #{gap}"
        changed = edited(output, "ec_asm.S", "fe_sub", r"bl +ec_fe_add", around)
        return outcome(output, changed, "fe_sub")

    assert verdict(8) == (0, "")
    code, message = verdict(4)
    assert code == 3 and "not aligned to 8 bytes" in message
