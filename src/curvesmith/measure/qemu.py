"""Builds a kernel for AArch64 or RISC-V with clang, and counts its instructions under qemu-user."""

import re
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from curvesmith.errors import Diagnostic, MissingToolError
from curvesmith.isa.riscv import march
from curvesmith.measure.elf import Elf
from curvesmith.measure.program import (
    HARNESS,
    MODE,
    Line,
    Program,
    Workspace,
    find_program,
)
from curvesmith.model import Target

UNIT = "instructions"
LEFT_OUT = (
    "These are exact counts of the instructions that qemu-user ran, and not cycles: the model",
    "gives each instruction a cost of one, and knows no pipeline, cache or wait state.",
)

# A call that runs for longer is taken never to return.
INSTRUCTION_LIMIT = 10**10

_FREESTANDING = HARNESS / "freestanding"
# The descriptor on which the counter sends its figures to the runner.
_COUNTS_FILE = "-DCOUNTS_FILE=100"
_DISASSEMBLED = re.compile(r"^ *([0-9a-f]+):\s+(\S+)", re.MULTILINE)


@dataclass(frozen=True)
class Cpu:
    flags: tuple[str, ...]
    optimisation: str
    emulator: str
    model: str  # it has the target's instructions, and few others
    size_t: str


def cpu_of(target: Target) -> Cpu:
    if target.isa == "aarch64":
        return Cpu(("--target=aarch64-linux-gnu",), "-O2", "qemu-aarch64", "cortex-a53", "<Q")
    flags = ("--target=riscv32-unknown-elf", f"-march={march(target.extensions)}", "-mabi=ilp32")
    switches = (
        f"{name}={str(name in target.extensions).lower()}" for name in ("zba", "zbb", "zbc", "zbs")
    )
    return Cpu((*flags, "-mno-relax"), "-Os", "qemu-riscv32", ",".join(("rv32", *switches)), "<I")


def compile_flags(target: Target) -> list[str]:
    """For clang, with the harness's headers in place of a C library's."""
    return [*cpu_of(target).flags, "-nostdlibinc", "-isystem", str(_FREESTANDING)]


def build(workspace: Workspace, compiler: str | None, flags: Sequence[str]) -> Program:
    cpu = cpu_of(workspace.kernel.target)
    emulator = find_program((cpu.emulator,), "qemu-user")
    firmware, sized = _link(workspace, find_program((compiler or "clang",), "clang"), flags)
    counter = workspace.build_runner(
        "qemu_counter.c", "-shared", "-fPIC", _COUNTS_FILE, _plugin_version(workspace, emulator)
    )

    addresses = firmware.addresses()
    main = next(symbol for symbol in firmware.symbols if symbol.name == "main")
    watchdog = addresses.get(f"{workspace.prefix}_watchdog", 0)
    settings = {
        "mode": MODE,
        "limit": INSTRUCTION_LIMIT,
        "code": firmware.code.start,
        "code_end": firmware.code.stop,
        "main": main.address,
        "main_end": main.address + main.size,
        **{name: addresses[f"harness_{name}"] for name in ("call_site", "return_site", "replied")},
        "watchdog": watchdog,
    }
    plugin = [f"file={str(counter).replace(',', ',,')}", *(f"{k}={v}" for k, v in settings.items())]
    return Program(
        command=(
            *(emulator, "-cpu", cpu.model, "-plugin", ",".join(plugin)),
            str(workspace.folder / "firmware.elf"),
        ),
        entries=workspace.numbered_entries(),
        method="model",
        unit=UNIT,
        flash=sized.flash,
        static_ram=sized.static_ram,
        warnings=workspace.warnings,
        size_t=struct.Struct(cpu.size_t),
        watchdog=watchdog,
        listing=partial(_listing, workspace, firmware),
    )


def _plugin_version(workspace: Workspace, emulator: str) -> str:
    if "-plugin" not in workspace.run(emulator, "-h"):
        raise MissingToolError(
            Diagnostic(
                f"{emulator} was built without plugins, so it cannot count instructions",
                help="install a qemu-user that is not linked statically, such as Debian 12's, "
                "or build qemu with --enable-plugins",
            )
        )
    major = re.search(r"version (\d+)", workspace.run(emulator, "--version"))
    return f"-DPLUGIN_VERSION={1 if major and int(major[1]) < 9 else 2}"


def _link(workspace: Workspace, clang: str, flags: Sequence[str]) -> tuple[Elf, Elf]:
    """The program that runs, and the kernel alone with the library routines that it calls."""
    find_program(("ld.lld",), "lld")
    target = workspace.kernel.target
    common = [clang, *compile_flags(target), "-Qunused-arguments", cpu_of(target).optimisation]

    def compiled(source: str, *options: str) -> str:
        name = f"{source.rpartition('/')[2]}.o" if source.startswith("/") else f"{source}.o"
        workspace.run(*common, *options, "-c", source, "-o", name)
        return name

    kernel = [compiled(source, *flags) for source in workspace.sources]
    library = compiled(str(_FREESTANDING / "library.c"), "-ffreestanding", "-ffunction-sections")
    harness = [workspace.render("entries.c"), *workspace.hook_sources]
    harness += [str(HARNESS / name) for name in ("checked_runner.c", "checked_call.S")]
    harness += [str(_FREESTANDING / "system.c"), "-ffreestanding", "-DEMULATED", _COUNTS_FILE]

    link = [*common, "-nostdlib", "-static", "-fuse-ld=lld", *kernel, library]
    link += [flag for flag in flags if flag.startswith(("-Wl,", "-flto"))]
    workspace.run(*link, *harness, "-o", "firmware.elf")
    symbols = [f"{workspace.prefix}_{name}" for name in workspace.header.functions]
    link += [f"-Wl,--gc-sections,--entry={symbols[0]}", *(f"-Wl,-u,{name}" for name in symbols)]
    workspace.run(*link, *workspace.hooks_left_out(symbols[0]), "-o", "sized.elf")
    return Elf(workspace.folder / "firmware.elf"), Elf(workspace.folder / "sized.elf")


def _listing(workspace: Workspace, firmware: Elf) -> dict[int, Line]:
    features = "+aes" if workspace.kernel.target.isa == "aarch64" else "+m,+c,+zbb,+zbc"
    objdump = find_program(("llvm-objdump",), "llvm")
    text = workspace.run(
        objdump, "-dz", "--no-show-raw-insn", f"--mattr={features}", "firmware.elf"
    )
    function_at, call = firmware.function_finder(), firmware.addresses()["harness_call_site"]
    lines = {int(address, 16): mnemonic for address, mnemonic in _DISASSEMBLED.findall(text)}
    return {at: Line(None if at == call else function_at(at), name) for at, name in lines.items()}
