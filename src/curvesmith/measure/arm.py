"""Builds a kernel for an ARM core, and the emulator that runs it."""

import struct
from collections.abc import Mapping, Sequence
from dataclasses import astuple
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

from curvesmith.errors import Diagnostic, MissingToolError
from curvesmith.measure import arm_decoder
from curvesmith.measure.arm_decoder import Instruction
from curvesmith.measure.arm_timing import timing
from curvesmith.measure.elf import Elf
from curvesmith.measure.program import (
    ELEMENT_SIZE,
    MODE,
    Line,
    Program,
    Workspace,
    find_program,
    missing,
    missing_module,
)
from curvesmith.model import Target

# A call that runs for longer is taken never to return.
CYCLE_LIMIT = 10**10

# `struct instruction` and its flags, in harness/arm_model.h.
_RECORD = struct.Struct("=QIiH3B4B4B3x")
_ALWAYS_JUMPS, _PREDICTED, _SETS_SP, _PUBLIC, _ADDED, _DOUBLEWORD = (1 << i for i in range(6))


def cpu_flags(target: Target) -> list[str]:
    return [f"-mcpu={target.base}", "-marm" if target.isa == "arm" else "-mthumb"]


def build(workspace: Workspace, compiler: str | None, flags: Sequence[str]) -> Program:
    target = workspace.kernel.target
    firmware = sized = _link(workspace, compiler, flags, workspace.hook_sources, "firmware.elf")
    if workspace.hook_sources:
        alone = [*flags, *workspace.hooks_left_out("harness_element_size")]
        sized = _link(workspace, compiler, alone, (), "sized.elf")
    runner = workspace.build_runner("arm_runner.c", *_unicorn_flags())
    addresses = firmware.addresses()
    code = dict(arm_decoder.instructions(firmware, target))

    image, table = workspace.folder / "firmware.bin", workspace.folder / "instructions.bin"
    image.write_bytes(firmware.image())
    table.write_bytes(_table(target, firmware, code))
    numbers = [addresses[f"harness_{name}"] for name in ("data", "data_end", "static_end")]
    numbers += [CYCLE_LIMIT, target.memory_latency or 0]
    for geometry in (target.icache, target.dcache):
        numbers += astuple(geometry) if geometry else (0, 0, 0)
    names = (ELEMENT_SIZE, *workspace.header.functions)
    return Program(
        command=(str(runner), target.base, str(image), str(table), *map(str, numbers), MODE),
        entries={name: addresses[f"harness_call_{name}"] for name in names},
        method="model",
        unit="cycles",
        flash=sized.flash,
        static_ram=sized.static_ram,
        warnings=workspace.warnings,
        size_t=struct.Struct("<I"),
        watchdog=addresses.get(f"{workspace.prefix}_watchdog", 0) & ~1,
        listing=partial(_listing, firmware, code),
    )


def _unicorn_flags() -> list[str]:
    """The runner links with the library in Unicorn's Python package: hooks in C are far faster."""
    package = find_spec("unicorn")
    if not package or not package.origin:
        raise missing_module("unicorn")
    folder = Path(package.origin).parent
    library = folder / "lib" / "libunicorn.so.2"
    if library.exists():
        return [f"-I{folder / 'include'}", str(library), f"-Wl,-rpath,{library.parent}"]
    raise MissingToolError(
        Diagnostic(
            f"the unicorn package in {folder} has no {library.name}",
            help="install the Linux wheel: pip install --force-reinstall unicorn",
        )
    )


def _link(
    workspace: Workspace, compiler: str | None, flags: Sequence[str], more: Sequence[str], name: str
) -> Elf:
    """Whichever compiler is chosen, gcc links, since it knows where newlib and libgcc are."""
    gcc = find_program(("arm-none-eabi-gcc",), "gcc-arm-none-eabi")
    cpu = cpu_flags(workspace.kernel.target)
    libc = Path(workspace.run(gcc, "-print-file-name=libc.a").strip())
    if not libc.is_absolute():
        raise missing("newlib", "libnewlib-arm-none-eabi")
    sources = [*map(workspace.render, ("arm_calls.S", "arm_size.c")), *workspace.sources, *more]
    if compiler and "clang" in compiler:
        clang = [find_program((compiler,), "clang"), "--target=arm-none-eabi", "-fshort-enums"]
        clang += [*cpu, "-Os", "-isystem", str(libc.parent.parent / "include")]
        clang += [flag for flag in flags if not flag.startswith("-Wl,")]
        for source in sources:
            workspace.run(*clang, "-Qunused-arguments", "-c", source, "-o", f"{source}.o")
        sources = [f"{source}.o" for source in sources]
        # clang marks its objects' stacks, and ld then warns of newlib's, which are unmarked.
        flags = ["-Wl,-z,noexecstack", *(f for f in flags if f.startswith(("-m", "-Wl,")))]
    elif compiler:
        gcc = find_program((compiler,), compiler)
    layout = ("-nostartfiles", "-T", workspace.render("arm.ld"))
    workspace.run(gcc, *cpu, "-Os", *flags, *layout, *sources, "-o", name)
    return Elf(workspace.folder / name)


def _table(target: Target, firmware: Elf, code: Mapping[int, Instruction]) -> bytes:
    # The compiler's own helpers, whose names are reserved, may keep conventions of their own.
    public = {
        symbol.address & ~1
        for symbol in firmware.symbols
        if symbol.is_function and symbol.is_exported and not symbol.name.startswith("__")
    }
    table = bytearray(_RECORD.size * (max(code) // 2 + 1))
    for address, instruction in code.items():
        record = _record(target.base, instruction, address in public)
        table[address // 2 * _RECORD.size : (address // 2 + 1) * _RECORD.size] = record
    return bytes(table)


@cache
def _record(core: str, instruction: Instruction, is_public: bool) -> bytes:
    cost, stack_change = timing(core, instruction), instruction.stack_change
    flags = (
        _ALWAYS_JUMPS * instruction.always_jumps
        | _PREDICTED * cost.is_predicted
        | _SETS_SP * (stack_change is None)
        | _PUBLIC * is_public
        | _ADDED * (instruction.added_cycles is not None)
        | _DOUBLEWORD * (instruction.name in ("ldrd", "strd"))
    )
    waits = sum(1 << awaited for awaited in set(cost.waits_for))
    return _RECORD.pack(
        *(waits, cost.issue, stack_change or 0, flags, instruction.size, cost.taken),
        len(cost.latencies),
        *bytes(cost.latencies).ljust(4, b"\0"),
        *bytes(cost.latencies.values()).ljust(4, b"\0"),
    )


def _listing(firmware: Elf, code: Mapping[int, Instruction]) -> dict[int, Line]:
    function_at, start = firmware.function_finder(), firmware.addresses()["harness_end"]
    return {
        address: Line(function_at(address) if address >= start else None, instruction.name)
        for address, instruction in code.items()
    }
