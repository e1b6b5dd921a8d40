"""Any input gives a kernel that survives its record, or a message with a way out."""

import re

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from curvesmith.dsl import from_record, load_kernel, to_record
from curvesmith.errors import InputError, UsageError

SPEC = """\
field f5 { polynomial = x^5 + x^2 + 1 }
curve tiny over f5 {
  a = 1; b = 1; gx = 0x8; gy = 0x1f
  order = 2^4 - 5; cofactor = 2
}
target mote : atmega128 { extensions = none; cache = none }
kernel k {
  curve = tiny; target = mote; api = field, point
  mul = karatsuba(depth = 1, base = comb(window = 2 * (1 + 1)))
}
"""
TOKENS = re.findall(r"\w+|.", SPEC, re.S)
OEF_SPEC = """\
field f25 { prime = 2^2 + 1; polynomial = x^2 - 2 }
curve tiny over f25 { a = -1; b = 2x; gx = (x + 1)^1; gy = 4 * x + 2; order = 17; cofactor = 1 }
kernel k { mul = karatsuba(depth = 1); inv = bp; coordinates = mixed }
"""
OEF_TOKENS = re.findall(r"\w+|.", OEF_SPEC, re.S)
OPCODE_SPEC = """\
field f5 { polynomial = 0x25 }
target lab : xscale {
  extensions = mac, mulgf; dcache_size = 1024
  opcode mac {
    operands = d: r0..r7, n: r4..r5
    meaning = d:r1 = n[3:0] < 2 ? ~d : clmul(d, n) ^ (lr << 0b1)
    encoding = 1110 0111 1111 1111 0ddd 000n 1111 0000; cycles = 2
  }
}
"""
OPCODE_TOKENS = re.findall(r"\w+|.", OPCODE_SPEC, re.S)

pieces = st.sampled_from([*sorted(set(TOKENS)), "", "use", '"', "#", "auto", "²", "0x", "99"])
pieces |= st.text(max_size=3)
edits = st.lists(st.tuples(st.integers(0, len(TOKENS) - 1), pieces), max_size=3)
seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=300,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)


def assert_loads_or_explains(path, **options):
    try:
        kernel = load_kernel(path, **options)
    except (InputError, UsageError) as failure:
        assert failure.diagnostics
        assert all(diagnostic.help for diagnostic in failure.diagnostics)
        assert str(failure).replace("\n", "").isprintable()
    else:
        assert from_record(to_record(kernel), "record") == kernel


def test_the_seed_is_valid(write):
    assert load_kernel(write(SPEC)).curve.order == 11
    assert load_kernel(write(OEF_SPEC)).curve.order == 17
    assert load_kernel(write(OPCODE_SPEC), target="lab").target.extensions == ("mulgf", "mac")


@seeded
@given(edits)
def test_edited_specs(write, edits):
    tokens = list(TOKENS)
    for index, piece in edits:
        tokens[index] = piece
    assert_loads_or_explains(write("".join(tokens)))


@seeded
@given(st.integers(0, len(OPCODE_TOKENS) - 1), st.sampled_from(OPCODE_TOKENS) | pieces)
def test_edited_opcodes(write, index, piece):
    text = "".join([*OPCODE_TOKENS[:index], piece, *OPCODE_TOKENS[index + 1 :]])
    assert_loads_or_explains(write(text), target="lab")


@seeded
@given(st.data())
def test_edited_oef_specs(write, data):
    tokens = list(OEF_TOKENS)
    # A number in place of a number still parses, and so reaches the mathematics.
    numbers = [index for index, token in enumerate(tokens) if token.isdigit()]
    odd_numbers = st.sampled_from(["0", "1", "3", "7", "32", "65", "4095", "(-1)", "(2^4095)", "x"])
    edit = st.tuples(st.sampled_from(numbers), odd_numbers)
    edit |= st.tuples(st.integers(0, len(tokens) - 1), st.sampled_from(OEF_TOKENS) | pieces)
    for index, piece in data.draw(st.lists(edit, max_size=3)):
        tokens[index] = piece
    assert_loads_or_explains(write("".join(tokens)))


@seeded
@given(st.binary(max_size=60))
def test_bytes(write, data):
    assert_loads_or_explains(write(data))


@seeded
@given(st.lists(pieces, max_size=5).map("".join), st.sampled_from(["mul=", "word=", "curve=", ""]))
def test_options(write, text, key):
    options = {"settings": [key + text]} if key else {"target": text}
    assert_loads_or_explains(write(SPEC), **options)
