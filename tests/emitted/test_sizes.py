"""The sizes that the generator states, against those that `bench` measures."""

import pytest

from curvesmith.measure import bench
from curvesmith.measure.elf import Elf
from tests.support import nist, openssl, tools
from tests.support.kernels import sources

QUICK = [
    ("k163", "atmega128", ()),
    ("k163", "atmega328p", ("api=field",)),
    ("b163", "c", ("api=point",)),
    ("f160", "c", ("inv=im", "timing=variable")),
]
FULL = [
    *(("k163", target, ("api=auto",)) for target in ("atmega128", "cortex-m0plus", "c")),
    *((curve, "atmega128", ()) for curve in ("b163", "k283")),
    # Routines whose locals differ in size, which gcc inlines into one frame.
    *(
        (curve, "atmega128", ("api=ecdh", f"timing={timing}"))
        for curve in ("k163", "b163")
        for timing in ("constant", "variable")
    ),
    ("k233", "atmega328p", ()),
    ("k163", "atmega128", ("language=c",)),
    *(
        ("k163", target, ("api=ecdh", "mul=comb(window=4,loops=1)", "scalar=ladder", "sqr=spread"))
        for target in ("cortex-m4", "rv32imc")
    ),
    ("b571", "c", ()),
    *((curve, "c", (f"word={word}",)) for curve in ("k163", "b283") for word in (8, 16, 32, 64)),
    ("oef160", "c", ()),
    ("f186", "c", ("word=64", "reduce=divide", "inv=im", "timing=variable")),
    ("f186", "atmega128", ("inv=im", "timing=variable")),
    *(
        (field, target, ("language=c",))
        for field in ("f160", "f186")
        for target in ("atmega128", "cortex-m0plus", "xscale")
    ),
]


def parameter(curve, target, settings, marks=()):
    return pytest.param(
        curve, target, settings, id="-".join((curve, target, *settings)), marks=marks
    )


@pytest.mark.parametrize(
    ("curve", "target", "settings"),
    [parameter(*case) for case in QUICK] + [parameter(*case, pytest.mark.full) for case in FULL],
)
def test_estimates_are_upper_bounds(curve, target, settings):
    built = sources(curve, target, *settings, proved=False)
    measured = bench(built.kernel, built.prefix, built.files)
    assert measured.flash <= built.generated.flash
    assert measured.ram <= built.generated.ram


@pytest.mark.parametrize("target", ["atmega128", "atmega328p"])
@pytest.mark.parametrize(
    "curve", [c if c == "k163" else pytest.param(c, marks=pytest.mark.full) for c in nist.CURVES]
)
def test_the_size_of_assembly_is_exact(tmp_path, curve, target):
    built = sources(curve, target, proved=False)
    for name, text in built.files.items():
        (tmp_path / name).write_text(text, "utf-8")
    tools.run("avr-gcc", f"-mmcu={target}", "-c", "ec_asm.S", cwd=tmp_path)
    assert Elf(tmp_path / "ec_asm.o").flash == built.generated.asm_flash


def test_bench_times_what_the_api_exports_and_shows_a_public_key():
    built = sources("k163", "c", "api=point", proved=False)
    measured = bench(built.kernel, built.prefix, built.files)
    assert list(measured.cycles) == [
        *("point_mul", "public_key", "point_check"),
        *("point_compress", "point_decompress"),
    ]
    answer = measured.known_answer
    assert answer.output == openssl.public_key("sect163k1", int.from_bytes(answer.inputs[0]))
