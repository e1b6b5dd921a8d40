"""Builds a kernel for this machine."""

import platform
import struct
from collections.abc import Sequence

from curvesmith.measure.elf import Elf
from curvesmith.measure.program import (
    HARNESS,
    MODE,
    Program,
    Workspace,
    find_program,
    host_compiler,
)


def is_x86_64() -> bool:
    return platform.machine().lower() in ("x86_64", "amd64")


def build(
    workspace: Workspace,
    compiler: str | None,
    flags: Sequence[str],
    extra: Sequence[str] = (),
    runner: Sequence[str] = (),
) -> Program:
    """`extra` has more options and objects for the runner, and `runner` another's sources."""
    compiler = find_program((compiler,), compiler) if compiler else host_compiler()
    objects = [f"{source}.o" for source in workspace.sources]
    for source, target in zip(workspace.sources, objects, strict=True):
        workspace.run(compiler, "-O2", *flags, "-c", source, "-o", target)

    # A partial link adds the compiler's helper routines. Those of libc are shared, so not ours.
    helpers = workspace.run(compiler, "-print-libgcc-file-name").strip()
    workspace.run(compiler, "-r", "-nostdlib", *objects, helpers, "-o", "kernel.o")
    kernel = Elf(workspace.folder / "kernel.o")

    has_counter = is_x86_64()
    workspace.run(
        *(compiler, "-O2", *flags, f"-DHAS_RDTSC={has_counter:d}", f"-I{HARNESS}"),
        *(runner or [workspace.render("native_runner.c")]),
        *(*workspace.hook_sources, *objects, *extra, "-o", "runner"),
    )
    return Program(
        command=(str(workspace.folder / "runner"), MODE),
        entries=workspace.numbered_entries(),
        method="native",
        unit="cycles" if has_counter else "nanoseconds",
        flash=kernel.flash,
        static_ram=kernel.static_ram,
        warnings=workspace.warnings,
        size_t=struct.Struct("N"),
    )
