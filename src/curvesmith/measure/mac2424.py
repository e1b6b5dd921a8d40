"""Builds a kernel for this machine, beside a copy that counts the coprocessor's primitives."""

import re
from collections.abc import Sequence
from dataclasses import replace

from curvesmith.isa.mac2424 import END_OF_PRIMITIVES, PRIMITIVES
from curvesmith.measure import native
from curvesmith.measure.program import Line, Program, Workspace, host_compiler

LEFT_OUT = (
    "On mac2424 the model counts the coprocessor's primitives, at one cycle each. It leaves out",
    "loops, calls, pointer set-up and all work in plain C. Flash and RAM are those of the host.",
)
_COPY = "kernel/counted-copy.c"


def build(workspace: Workspace, compiler: str | None, flags: Sequence[str]) -> Program:
    """The shipped text gives the answers and the sizes, and the copy gives the cycles."""
    prefix = workspace.prefix
    source = (workspace.folder / "kernel" / f"{prefix}.c").read_text(encoding="utf-8")
    lines = _instrument(source, prefix, list(workspace.header.functions)).split("\n")
    (workspace.folder / _COPY).write_text("\n".join(lines), encoding="utf-8")
    workspace.run(host_compiler(), "-c", _COPY, "-o", "counted.o")
    sites = f"-DCOUNTED_SITES={(len(lines) + 1) * len(PRIMITIVES)}"
    program = native.build(workspace, compiler, flags, extra=(sites, "counted.o"))
    return replace(program, method="model", unit="cycles", listing=lambda: _listing(lines, prefix))


def _instrument(source: str, prefix: str, functions: Sequence[str]) -> str:
    """Each use of a primitive reports its site: its line, and which primitive it is."""
    renames = [f"#define {prefix}_{name} counted_{prefix}_{name}" for name in functions]
    counters = ["void countPrimitive(uint32_t site, uint32_t cycles);"]
    for number, primitive in enumerate(PRIMITIVES):
        symbol = f"{prefix}_{primitive.function}"
        count = f"countPrimitive(__LINE__ * {len(PRIMITIVES)} + {number}, {primitive.cycles})"
        counters.append(f"#define {symbol}(...) ({count}, {symbol}(__VA_ARGS__))")
    primitives, kernels = source.split(END_OF_PRIMITIVES)
    return "\n".join([*renames, primitives, *counters, kernels])


def _listing(lines: Sequence[str], prefix: str) -> dict[int, Line]:
    listing, function = {}, None
    for number, line in enumerate(lines, 1):
        if definition := re.match(rf"\w[\w ]* ({prefix}_\w+)\(", line):
            function = definition[1]
        for site, primitive in enumerate(PRIMITIVES, number * len(PRIMITIVES)):
            if f"{prefix}_{primitive.function}(" in line:
                listing[site] = Line(function, primitive.name)
    return listing
