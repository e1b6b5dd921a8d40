"""What a platform builds from, what it hands back, and the tools that every platform needs."""

import shutil
import struct
import subprocess
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2

from curvesmith.errors import CurvesmithError, Diagnostic, MissingToolError
from curvesmith.measure import extensions
from curvesmith.measure.api import Header
from curvesmith.model import Kernel

HARNESS = Path(__file__).with_name("harness")

# Every harness adds this function to the kernel's own. It returns `sizeof (P_fe)`.
ELEMENT_SIZE = "element_size"

# In a runner's command, this stands for the mode of `harness/trace.h`.
MODE = "{mode}"

_QUOTED_LINES = 20

# A simulator takes longer to compile than most kernels, and `explore` starts hundreds.
_runners: dict[tuple[str, ...], bytes] = {}


@dataclass(frozen=True)
class Line:
    """An instruction of a built program."""

    function: str | None  # None in the harness
    mnemonic: str


@dataclass(frozen=True)
class Program:
    """A built kernel, behind a runner that speaks the protocol of `harness/protocol.h`."""

    command: tuple[str, ...]
    entries: Mapping[str, int]  # what the runner calls each function
    method: str
    unit: str  # what the runner's clock counts
    flash: int
    static_ram: int
    warnings: str  # all that the compiler and the linker printed
    size_t: struct.Struct
    watchdog: int = 0  # the address of that hook, where the runner can watch it
    listing: Callable[[], Mapping[int, Line]] | None = None  # by address, while the runner lasts


class Workspace:
    """A scratch folder with a kernel's sources in it.

    `hooks` is C that defines what the header leaves to the firmware, in place of the harness's own.
    """

    def __init__(
        self,
        folder: Path,
        kernel: Kernel,
        prefix: str,
        files: Mapping[str, str],
        hooks: str | None = None,
    ) -> None:
        self.folder = folder
        self.kernel = kernel
        self.prefix = prefix
        self.header = Header(kernel, prefix, files[f"{prefix}.h"])
        self.warnings = ""
        # A folder of their own, off the include path, lets the prefix be `main` or `string`.
        (folder / "kernel").mkdir()
        for name, text in files.items():
            (folder / "kernel" / name).write_text(text, encoding="utf-8")
        self.sources = [f"kernel/{name}" for name in files if name.endswith((".c", ".S"))]
        # These are linked into what runs, and are no part of the kernel's size.
        self.hook_sources = [self.render("hooks.c")] if self.header.hooks else []
        if hooks is not None:
            (folder / "hooks.c").write_text(f'#include "kernel/{prefix}.h"\n{hooks}\n', "utf-8")

    def numbered_entries(self) -> dict[str, int]:
        """For a runner that is linked with the kernel, and so knows its functions by number."""
        return {name: number for number, name in enumerate((ELEMENT_SIZE, *self.header.functions))}

    def hooks_left_out(self, symbol: str) -> list[str]:
        """Options that link a program for its size alone, with `symbol` in place of each hook."""
        return [f"-Wl,--defsym={self.prefix}_{hook}={symbol}" for hook in self.header.hooks]

    def render(self, name: str, **more: object) -> str:
        """Write the harness file `name` for this kernel."""
        loader = jinja2.FileSystemLoader(HARNESS)
        templates = jinja2.Environment(
            loader=loader, undefined=jinja2.StrictUndefined, trim_blocks=True
        )
        text = templates.get_template(f"{name}.j2").render(
            prefix=self.prefix,
            functions=self.header.functions,
            hooks=self.header.hooks,
            root_fractions=_root_fractions,
            **more,
        )
        (self.folder / name).write_text(text + "\n", encoding="utf-8")
        return name

    def build_runner(self, source: str, *options: str) -> Path:
        """Compile a simulator of the harness, with the opcodes that the target turns on."""
        target = self.kernel.target
        assert target.word
        opcodes = extensions.in_c(target.opcodes, target.word)
        command = (host_compiler(), "-O2", "-I.", f"-I{HARNESS}", str(HARNESS / source), *options)
        runner, key = self.folder / "runner", (opcodes, *command)
        if key in _runners:
            runner.write_bytes(_runners[key])
            runner.chmod(0o700)
        else:
            (self.folder / "added_opcodes.h").write_text(opcodes, encoding="utf-8")
            self.run(*command, "-o", runner.name)
            _runners[key] = runner.read_bytes()
        return runner

    def run(self, *command: str) -> str:
        """Run one step of the build, and return its standard output."""
        done = subprocess.run(
            command,
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
        if done.returncode:
            raise BuildError(
                Diagnostic(
                    f"{command[0]} could not build {self.prefix} for {self.kernel.target.name}",
                    label=" ".join(command),
                    notes=quote(done.stderr),
                )
            )
        self.warnings += done.stderr
        return done.stdout


def _root_fractions(degree: int, count: int) -> list[str]:
    """The first 32 bits after the point, in a root of each of the first primes."""
    primes = [n for n in range(2, 312) if all(n % d for d in range(2, n))]
    return [hex(int(p ** (1 / degree) % 1 * 2**32)) for p in primes[:count]]


class BuildError(CurvesmithError):
    """The compiler or the linker refused the sources."""


def quote(output: str) -> tuple[str, ...]:
    """The start of a tool's output, as notes for a diagnostic."""
    return tuple(line for line in output.splitlines() if line.strip())[:_QUOTED_LINES]


def missing(what: str, package: str) -> MissingToolError:
    return MissingToolError(
        Diagnostic(
            f"{what} is not installed",
            help=f"install it; on Debian and Ubuntu: sudo apt-get install {package}",
        )
    )


def missing_module(name: str) -> MissingToolError:
    return MissingToolError(Diagnostic(f"{name} is not installed", help=f"pip install {name}"))


def find_program(names: Sequence[str], package: str) -> str:
    """The first of these programs that is installed."""
    for name in names:
        if shutil.which(name):
            return name
    raise missing(names[0], package)


def host_compiler() -> str:
    return find_program(("gcc", "cc", "clang"), "gcc")
