"""Builds a kernel for x86-64, which must be this machine."""

import platform
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from curvesmith.errors import Diagnostic, MissingToolError
from curvesmith.isa.x86_64 import EXTENSION
from curvesmith.measure import native
from curvesmith.measure.program import HARNESS, Program, Workspace

_CPU_INFO = Path("/proc/cpuinfo")
_FEATURES = ("pclmulqdq", "sse4_1")
_WIDE_FEATURES = ("avx2", "vpclmulqdq")


def build(workspace: Workspace, compiler: str | None, flags: Sequence[str]) -> Program:
    require_host(workspace.kernel.target.extensions)
    runner = [str(HARNESS / name) for name in ("checked_runner.c", "checked_call.S")]
    # Binding a library routine on its first call would count as the kernel's stack.
    extra = (workspace.render("entries.c"), "-Wl,-z,now")
    return native.build(workspace, compiler, flags, extra, runner)


def require_host(extensions: Collection[str] = ()) -> None:
    if not native.is_x86_64():
        problem = f"this machine is {platform.machine()}"
    elif lacking := _lacking(_FEATURES):
        problem = f"this CPU lacks {lacking}"
    elif EXTENSION in extensions and (lacking := _lacking(_WIDE_FEATURES)):
        raise MissingToolError(
            Diagnostic(
                f"`extensions = {EXTENSION}` is measured natively, and this CPU lacks {lacking}",
                help="run this on a CPU with AVX2 and VPCLMULQDQ, or leave the extension out",
            )
        )
    else:
        return
    raise MissingToolError(
        Diagnostic(
            f"target x86-64 is measured natively, and {problem}",
            help="run this on an x86-64 CPU with PCLMULQDQ and SSE4.1, or choose `--target c`",
        )
    )


def _lacking(features: Sequence[str]) -> str:
    text = _CPU_INFO.read_text(encoding="utf-8") if _CPU_INFO.exists() else ""
    flags = re.search(r"^flags\s*:(.*)", text, re.MULTILINE)
    return " and ".join(name.upper() for name in features if flags and name not in flags[1].split())
