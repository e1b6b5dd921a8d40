"""Builds a kernel for an AVR part, and the simulator that runs it."""

import re
import struct
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from curvesmith.measure.elf import Elf
from curvesmith.measure.program import (
    ELEMENT_SIZE,
    MODE,
    BuildError,
    Line,
    Program,
    Workspace,
    find_program,
    missing,
)

# A call that runs for longer is taken never to return. At 16 MHz this is ten minutes.
CYCLE_LIMIT = 10**10

# The linker keeps RAM apart from flash by adding this to its addresses.
_RAM_OFFSET = 0x800000

_DISASSEMBLED = re.compile(r"^ *(\w+):\t(\w\w) (\w\w) [^\t\n]*\t(\S+)", re.MULTILINE)


def build(workspace: Workspace, compiler: str | None, flags: Sequence[str]) -> Program:
    target = workspace.kernel.target
    command = [find_program((compiler or "avr-gcc",), "gcc-avr"), f"-mmcu={target.base}"]
    if not Path(workspace.run(*command, "-print-file-name=libc.a").strip()).is_absolute():
        raise missing("avr-libc", "avr-libc")
    simulator = _build_simulator(workspace)

    symbols = {name: f"{workspace.prefix}_{name}" for name in workspace.header.functions}
    command += ["-Os", *flags, workspace.render("avr_main.c")]
    # Nothing in the firmware calls these, so link-time optimisation would drop them.
    keep = [f"-Wl,--require-defined={symbol}" for symbol in symbols.values()]
    workspace.run(*command, "-o", "empty.elf")
    command += [*workspace.sources, *keep]
    workspace.run(*command, *workspace.hook_sources, "-o", "firmware.elf")
    empty, firmware = (Elf(workspace.folder / name) for name in ("empty.elf", "firmware.elf"))
    sized = firmware
    if workspace.hook_sources:
        workspace.run(*command, *workspace.hooks_left_out("main"), "-o", "sized.elf")
        sized = Elf(workspace.folder / "sized.elf")

    (workspace.folder / "firmware.bin").write_bytes(firmware.image())

    addresses = firmware.addresses()
    return Program(
        command=(
            *(str(simulator), target.base, str(workspace.folder / "firmware.bin")),
            *map(str, (addresses["main"], addresses["_end"] - _RAM_OFFSET, CYCLE_LIMIT)),
            MODE,
        ),
        entries={name: addresses[s] for name, s in {**symbols, ELEMENT_SIZE: "main"}.items()},
        method="simulator",
        unit="cycles",
        flash=sized.flash - empty.flash,
        static_ram=sized.static_ram - empty.static_ram,
        warnings=workspace.warnings,
        size_t=struct.Struct("<H"),
        watchdog=addresses.get(f"{workspace.prefix}_watchdog", 0),
        listing=partial(_listing, workspace, firmware),
    )


def _build_simulator(workspace: Workspace) -> Path:
    try:
        return workspace.build_runner("avr_runner.c", "-lsimavr")
    except BuildError as error:
        if any("simavr" in line for line in error.diagnostics[0].notes):
            raise missing("libsimavr", "libsimavr-dev") from error
        raise


def _listing(workspace: Workspace, firmware: Elf) -> dict[int, Line]:
    text = workspace.run(find_program(("avr-objdump",), "binutils-avr"), "-dz", "firmware.elf")
    opcodes, function_at = workspace.kernel.target.opcodes, firmware.function_finder()
    listing = {}
    for address, low, high, mnemonic in _DISASSEMBLED.findall(text):
        added = (op.name for op in opcodes if op.decode(int(high + low, 16)) is not None)
        listing[int(address, 16)] = Line(function_at(int(address, 16)), next(added, mnemonic))
    return listing | {0: Line(None, "call")}  # the runner puts it in place of the reset vector
