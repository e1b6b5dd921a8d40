"""libFuzzer on the generated parsers, under ASan and UBSan. FUZZ_RUNS sets a run's length."""

import os
import random
import re
from pathlib import Path

import pytest

from curvesmith.dsl import load_kernel
from curvesmith.measure.program import missing
from curvesmith.verify.reference import embedding
from curvesmith.verify.reference.protocols import Protocols
from tests.support import tools
from tests.support.kernels import FULL_API, SANITIZERS, STRICT, sources
from tests.support.probes import Probe

full = pytest.mark.full
HERE = Path(__file__).parent
DER = "signature_from_der"
# The inputs of a short run. A long one has 20 times as many.
RUNS = {
    DER: 5000,
    "fe_from_bytes": 1000,
    "point_check": 2000,
    "point_decompress": 500,
    "point_extract": 500,
    "ecdsa_verify": 100,
}


def build(folder, files, *flags):
    for name, text in files.items():
        (folder / name).write_text(text)
    flags = *STRICT, *SANITIZERS, "-fsanitize=fuzzer", "-fno-sanitize-coverage=stack-depth", *flags
    built = tools.attempt("clang", *flags, "-I.", HERE / "parsers.c", "ec.c", cwd=folder)
    if b"libclang_rt" in built.stderr:
        raise missing("libFuzzer", "libclang-rt-dev")
    assert built.returncode == 0, built.stderr.decode()


def fuzz(folder, parser, seeds, runs):
    """The exit status and the log. An input that fails is left in the folder."""
    corpus = folder / parser
    corpus.mkdir()
    for number, seed in enumerate(seeds):
        (corpus / str(number)).write_bytes(seed)
    options = "-seed=1", f"-runs={runs}", f"-max_len={max(map(len, seeds)) + 16}", "-reload=0"
    # Naming each function that is newly reached would take longer than a short run.
    options += "-print_funcs=0", "-use_value_profile=1"
    done = tools.attempt("env", f"PARSER={parser}", "./a.out", *options, corpus, cwd=folder)
    return done.returncode, done.stderr.decode(errors="replace")


def assert_survives(folder, parser, seeds, scale):
    runs = int(os.environ.get("FUZZ_RUNS", scale * RUNS[parser]))
    status, log = fuzz(folder, parser, seeds, runs)
    assert status == 0, log[-4000:]
    # Both sides of the parser were reached.
    assert len(seeds) <= int(re.search(r"^accepted: (\d+)", log, re.MULTILINE)[1]) < runs, parser


def signatures(curve):
    """In DER, with integers of every kind of length."""
    size, n = curve.scalar_bytes, curve.order
    pairs = [(1, 1), (0x80, n - 1), (n // 2, n // 256), (n - 1, n - 1)]
    encode = Protocols(curve).signature_to_der
    return [encode(r.to_bytes(size) + s.to_bytes(size)) for r, s in pairs]


def valid_inputs(curve):
    reference, generator = Protocols(curve), random.Random(1)
    group = reference.group
    keys = [k.to_bytes(curve.scalar_bytes) for k in (1, 2, curve.order // 3, curve.order - 1)]
    points = [reference.public_key(k) for k in keys]
    digests = [generator.randbytes(length) for length in (0, 1, curve.scalar_bytes, 32)]
    messages = [generator.randbytes(embedding.message_bytes(curve)) for _ in range(4)]
    return {
        DER: signatures(curve),
        "fe_from_bytes": [point[-curve.field.element_bytes :] for point in points],
        "point_check": points,
        "point_decompress": [reference.point_compress(point) for point in points],
        "point_extract": [group.encode(embedding.embed(group, message)) for message in messages],
        "ecdsa_verify": [
            reference.ecdsa_sign(k, digest) + point + digest
            for k, point, digest in zip(keys, points, digests, strict=True)
        ],
    }


@pytest.mark.parametrize("scale", [1, pytest.param(20, marks=full)])
@pytest.mark.parametrize("name", ["odd", "even", "oef"])
def test_every_parser_on_a_small_curve(name, scale, tmp_path):
    kernel = sources(str(HERE / f"{name}.curve"), "c", FULL_API, proved=False)
    # The short run would spend most of its time in the optimiser.
    build(tmp_path, kernel.files, *["-O0"] * (scale == 1))
    for parser, seeds in valid_inputs(kernel.kernel.curve).items():
        assert_survives(tmp_path, parser, seeds, scale)


def der_alone(order):
    probe = Probe(order, "c", ["signature_to_der", DER])
    return probe.files, signatures(probe.kernel.curve)


@pytest.mark.parametrize(
    ("bits", "scale"),
    [(570, 4), *(pytest.param(bits, 40, marks=full) for bits in (570, 1024))],
)
def test_der_with_long_lengths(bits, scale, tmp_path):
    files, seeds = der_alone(load_kernel("b571").curve.order if bits == 570 else 2**bits - 1)
    build(tmp_path, files, "-DDER_ALONE")
    assert_survives(tmp_path, DER, seeds, scale)


@full
def test_a_planted_over_read_is_caught(tmp_path):
    files, seeds = der_alone(load_kernel("b571").curve.order)
    check = "length > len - start"
    assert files["ec.c"].count(check) == 1
    files["ec.c"] = files["ec.c"].replace(check, f"{check} + 1")
    build(tmp_path, files, "-DDER_ALONE")
    status, log = fuzz(tmp_path, DER, seeds, 2_000_000)
    assert status != 0
    assert "heap-buffer-overflow" in log
    assert "READ of size" in log
