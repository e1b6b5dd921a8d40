"""Builds a kernel for x86-64, which must be this machine."""

import platform
import re
from collections.abc import Sequence
from pathlib import Path

from curvesmith.errors import Diagnostic, MissingToolError
from curvesmith.measure import native
from curvesmith.measure.program import HARNESS, Program, Workspace

_CPU_INFO = Path("/proc/cpuinfo")
_FEATURES = ("pclmulqdq", "sse4_1")


def build(workspace: Workspace, compiler: str | None, flags: Sequence[str]) -> Program:
    require_host()
    runner = [str(HARNESS / name) for name in ("checked_runner.c", "checked_call.S")]
    # Binding a library routine on its first call would count as the kernel's stack.
    extra = (workspace.render("entries.c"), "-Wl,-z,now")
    return native.build(workspace, compiler, flags, extra, runner)


def require_host() -> None:
    if not native.is_x86_64():
        problem = f"this machine is {platform.machine()}"
    elif lacking := _lacking_features():
        problem = f"this CPU lacks {' and '.join(lacking)}"
    else:
        return
    raise MissingToolError(
        Diagnostic(
            f"target x86-64 is measured natively, and {problem}",
            help="run this on an x86-64 CPU with PCLMULQDQ and SSE4.1, or choose `--target c`",
        )
    )


def _lacking_features() -> list[str]:
    text = _CPU_INFO.read_text(encoding="utf-8") if _CPU_INFO.exists() else ""
    flags = re.search(r"^flags\s*:(.*)", text, re.MULTILINE)
    return [name.upper() for name in _FEATURES if flags and name not in flags[1].split()]
