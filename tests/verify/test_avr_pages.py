"""A table that AVR code aligns within its frame may lie anywhere in 255 bytes of slack."""

import pytest

from curvesmith.model import BinaryField
from tests.support import objects
from tests.support.kernels import sources
from tests.verify.edits import edited, outcome

FIELD = BinaryField("f", 1 << 17 | 1 << 3 | 1)
NO_TABLES = "inv=itoh_tsujii(tables=0)"
SETTINGS = ("api=field", "mul=comb(window=4, aligned=1)", "sqr=table(bits=8)", NO_TABLES)
ALIGNMENT = r"subi  r30, lo8\((-\d+)\)\n +sbci  r31, hi8\(-\d+\)"
FIRST_COLUMN = r"(?=\n +; column 0)"


def moved(distance):
    return lambda m: f"subi r30, lo8({int(m[1]) - distance})\nsbci r31, hi8({int(m[1]) - distance})"


@pytest.mark.parametrize(
    ("old", "new", "is_accepted"),
    [
        (FIRST_COLUMN, "\npush r2\npop r2", True),
        # Each of these goes wrong at just one placement of the stack, or at few.
        (ALIGNMENT, moved(1), False),
        (ALIGNMENT, moved(-1), False),
        (FIRST_COLUMN, "\nstd Y+5, r1", False),
        (r"andi  r30, 0xf0", "andi r30, 0x70", False),
        (r"andi  r30, 0xf0", "andi r30, 0xf8", False),
        (FIRST_COLUMN, "\nsubi r31, -1", False),
        (FIRST_COLUMN, "\nldi r30, 0x10\nstd Z+0, r28", False),
    ],
)
def test_edits(old, new, is_accepted):
    output = sources(FIELD, "atmega128", *SETTINGS, proved=False)
    code, text = outcome(output, edited(output, "ec_asm.S", "fe_mul", old, new), "fe_mul")
    assert (code == 0) == is_accepted, text


@pytest.mark.full
def test_the_linked_code_is_proved(tmp_path):
    output = sources(FIELD, "atmega128", *SETTINGS, proved=False)
    lifted = objects.lift(output, objects.build(tmp_path, output, objects.IMAGE))
    assert objects.verdict(output, lifted, "fe_mul") == (0, "")


def test_a_wrong_exchange_of_halves_is_refused():
    output = sources(FIELD, "atmega128", *SETTINGS, proved=False)
    changed = edited(output, "ec_asm.S", "fe_sqr", r"andi  r30, 0x0f", "andi r30, 0x07")
    assert outcome(output, changed, "fe_sqr")[0] == 3
