"""The output links into a PIE and a shared library, and asks for no executable stack."""

import re

import pytest

from curvesmith.measure import qemu
from curvesmith.measure.api import Header
from curvesmith.measure.program import HARNESS
from curvesmith.measure.x86_64 import require_host
from tests.support import tools
from tests.support.kernels import FULL_API, sources

MAIN = '#include "ec.h"\nint main(void) { return ec_self_test(); }\n'
STRICT_LINK = "-Wl,-z,text,--fatal-warnings"


def write(folder, curve, target):
    built = sources(curve, target, FULL_API, proved=False)
    for name, text in {**built.files, "main.c": MAIN}.items():
        (folder / name).write_text(text, "utf-8")
    return built


def readelf(path, *options):
    return tools.run("readelf", "--wide", *options, str(path)).decode()


def check_headers(path):
    headers = readelf(path, "--file-header", "--program-headers", "--dynamic")
    assert re.search(r"Type: +DYN", headers)
    assert re.search(r"GNU_STACK.* RW +0", headers)
    assert "TEXTREL" not in headers


def check_exports(path, built):
    symbols = re.findall(r"(?m) \d+ ec_(\w+)$", readelf(path, "--dyn-syms"))
    assert set(symbols) == set(Header(built.kernel, "ec", built.files["ec.h"]).functions)


@pytest.mark.parametrize(
    ("curve", "target", "compiler"),
    [
        ("k233", "x86-64", "gcc"),
        pytest.param("k233", "x86-64", "clang", marks=pytest.mark.full),
        pytest.param("b163", "c", "gcc", marks=pytest.mark.full),
    ],
)
def test_on_this_machine(tmp_path, curve, target, compiler):
    if target == "x86-64":
        require_host()
    built = write(tmp_path, curve, target)
    objects = ("ec.o", "ec_asm.o")
    for step in (
        ("-fPIC", "-c", "ec.c", "ec_asm.S"),
        ("-shared", STRICT_LINK, *objects, "-o", "libec.so"),
        ("-fPIE", "-pie", STRICT_LINK, "main.c", *objects, "-o", "alone"),
        ("-fPIE", "-pie", STRICT_LINK, "main.c", "-L.", "-lec", "-Wl,-rpath,$ORIGIN", "-o", "user"),
    ):
        tools.run(compiler, *step, cwd=tmp_path)
    check_exports(tmp_path / "libec.so", built)
    for name in ("libec.so", "alone", "user"):
        check_headers(tmp_path / name)
    for name in ("alone", "user"):
        tools.run(str(tmp_path / name))


@pytest.mark.full
def test_on_aarch64(tmp_path):
    built = write(tmp_path, "k233", "aarch64")
    flags = [*qemu.compile_flags(built.kernel.target), "-fPIC", "-Qunused-arguments"]
    flags += ["-nostdlib", "-fuse-ld=lld", STRICT_LINK]
    runtime = [str(HARNESS / "freestanding" / name) for name in ("system.c", "library.c")]
    objects = ("ec.o", "ec_asm.o")
    for step in (
        ("-c", "ec.c", "ec_asm.S"),
        ("-shared", *objects, "-o", "libec.so"),
        ("-pie", "-ffreestanding", "main.c", *runtime, *objects, "-o", "alone"),
    ):
        tools.run("clang", *flags, *step, cwd=tmp_path)
    check_exports(tmp_path / "libec.so", built)
    for name in ("libec.so", "alone"):
        check_headers(tmp_path / name)
    # lld never makes the stack executable. GNU ld does, for an object that lacks this note.
    assert re.search(r"\.note\.GNU-stack .* 00 +0 +0 +1\n", readelf(tmp_path / "ec_asm.o", "-S"))
