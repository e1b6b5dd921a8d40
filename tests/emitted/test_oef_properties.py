"""OEFs of awkward shapes, and curves over them, against PARI."""

import random

import pytest

from tests.support import oef, oef_checks
from tests.support.kernels import SANITIZERS, sources

WORDS = (8, 16, 32, 64)
ASSEMBLY = ("cortex-m0plus", "atmega128", "cortex-m3", "xscale", "atmega128", "cortex-m4")

# p, m, and the least w to try.
FIELDS = [
    (3, 2, 1),
    (5, 32, 1),  # the highest degree, which does not divide p - 1
    (127, 27, 1),
    (251, 25, 120),
    (257, 8, 128),  # one bit in the top byte, and c almost as large as p
    (8191, 13, 1),
    (65521, 12, 32000),
    (65537, 32, 1),
    (2**24 - 3, 4, 1),  # coefficients of three bytes
    (2**31 + 11, 2, 2**30),
    (2**32 - 5, 2, 2**32 - 6),  # x^2 + 1
    (2**32 - 5, 5, 2**31),
]
# p, m, the cofactor, and a if it is not random.
CURVES = [
    (5, 2, 1, None),
    (13, 2, 1, 0),
    (127, 3, 3, 1),
    (251, 5, 4, None),
    (257, 4, 2, None),
    (65521, 3, 1, 65521 - 3),
    (65537, 4, 1, None),
    (2**32 - 5, 2, 1, None),
]


def variants(shapes, words, quick):
    """Each shape on `c` at so many word sizes, and on one target with assembly; both in turn."""
    for index, shape in enumerate(shapes):
        on_c = [("c", WORDS[(index + i) % len(WORDS)]) for i in range(words)]
        for target, word in (*on_c, (ASSEMBLY[index % len(ASSEMBLY)], None)):
            name = "-".join(str(part) for part in (*shape, target, word) if part is not None)
            marks = () if (shape[0], word) in quick else pytest.mark.full
            yield pytest.param(shape, target, word, id=name, marks=marks)


def start(spec, target, word, *settings):
    built = sources(spec, target, *([f"word={word}"] if word else []), *settings, proved=False)
    return built.start(flags=SANITIZERS if word == 32 else ())


@pytest.mark.parametrize(
    ("shape", "target", "word"),
    list(variants(FIELDS, 4, quick=[(3, 32), (257, 8), (2**31 + 11, 16)])),
)
def test_fields(shape, target, word):
    with start(oef.field(*shape), target, word) as session:
        assert session.program.warnings == ""
        oef_checks.check_field(session)


@pytest.mark.full
@pytest.mark.parametrize("seed", range(6))
def test_random_fields_with_random_choices(seed):
    rng = random.Random(seed)
    m, bits = rng.randint(2, 16), rng.randint(8, 31)
    p = oef.gp(f"forprimestep(p = {rng.getrandbits(bits)}, oo, Mod(1, {2 * m}), print(p); break)")
    choices = {
        "mul": ("column", "row", "karatsuba"),
        "reduce": ("fold", "divide"),
        "inv": ("im", "bp"),
    }
    settings = [f"{key}={rng.choice(values)}" for key, values in choices.items()]
    field = oef.field(p, m, rng.choice((1, p // 3)))
    with start(field, "c", WORDS[seed % 4], "timing=variable", *settings) as session:
        oef_checks.check_field(session)


@pytest.mark.parametrize(("shape", "target", "word"), list(variants(CURVES, 1, quick=[(257, 8)])))
def test_curves(shape, target, word):
    p, m, cofactor, a = shape
    with start(oef.curve(oef.field(p, m), cofactor, a), target, word) as session:
        assert session.program.warnings == ""
        oef_checks.check_points(session)
