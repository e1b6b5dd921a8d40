"""The versions of the programs that figures depend on, and the host's CPU."""

import os
import platform
import re
import subprocess
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from benchmarks.host_jobs import Generation, Race
from benchmarks.jobs import Job
from curvesmith.measure.program import find_program

_PACKAGES = {"avr-gcc": "gcc-avr", "arm-none-eabi-gcc": "gcc-arm-none-eabi"}
_CPU_INFO = Path("/proc/cpuinfo")


def compiler(target: str) -> str:
    """A target that is not built in is an example's, which refines the ATmega128."""
    if target.startswith(("cortex", "xscale")):
        return "arm-none-eabi-gcc"
    if target in ("aarch64", "rv32imc"):
        return "clang"
    return "gcc" if target in ("c", "x86-64", "mac2424") else "avr-gcc"


@cache
def version(program: str) -> str:
    find_program((program,), _PACKAGES.get(program, program))
    option = "version" if program == "openssl" else "--version"
    text = subprocess.run([program, option], capture_output=True, text=True, check=True).stdout
    # A package's own version is in brackets.
    return str(re.findall(r"\d+\.\d+\.\d+", re.sub(r"\(.*?\)", "", text))[0])


def used_by(jobs: Iterable[Job]) -> dict[str, str]:
    tools: dict[str, str] = {}
    for job in jobs:
        programs = [compiler(job.setup.target), *["openssl"] * isinstance(job, Race)]
        tools |= {program: version(program) for program in programs}
        if job.needs_quiet:
            tools["cpu"] = _cpu()
        if isinstance(job, Generation):
            tools["cores"] = str(len(os.sched_getaffinity(0)))
    return dict(sorted(tools.items()))


def _cpu() -> str:
    text = _CPU_INFO.read_text("utf-8") if _CPU_INFO.exists() else ""
    found = dict(re.findall(r"^(model name|cpu family|model)\s*: (.*)", text, re.M))
    if len(found) < 3:
        return platform.machine()
    return f"{found['model name']} (family {found['cpu family']}, model {found['model']})"
