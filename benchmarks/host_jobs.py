"""The measurements that time whole programs on this machine."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass

from benchmarks.jobs import PREFIX, Figures, Job
from curvesmith.errors import MissingToolError
from curvesmith.generator import Generated
from curvesmith.measure import openssl

# One race is so short that a slow spell of the host can cover it, and slow one side more.
_RACES = 4

# A child's peak starts at its parent's size, so a small process comes between.
_PEAK = """
import resource, subprocess, sys
code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(code)
"""


@dataclass(frozen=True)
class Race(Job):
    """Ticks of ours and of OpenSSL's. There are none if this CPU lacks an extension."""

    @property
    def needs_quiet(self) -> bool:
        return True

    @property
    def rounds(self) -> int:
        return _RACES

    def measure(self, generated: Generated) -> Figures:
        try:
            races = openssl.compare(generated.kernel, PREFIX, generated.files).races
        except MissingToolError:
            if not generated.kernel.target.extensions:
                raise
            return {}
        ours = {name: race.ours for name, race in races.items()}
        return ours | {f"{name}.openssl": race.openssl for name, race in races.items()}


@dataclass(frozen=True)
class Generation(Job):
    """Seconds of `gen`, of `gen` again and of `verify`, and the peak of their largest process."""

    @property
    def needs_quiet(self) -> bool:
        return True

    def measure(self, generated: Generated) -> Figures:
        with tempfile.TemporaryDirectory() as folder:
            gen = ("gen", self.setup.spec, "--target", self.setup.target, "-o", folder)
            commands = {"gen": gen, "again": gen, "verify": ("verify", folder)}
            runs = {name: _timed(folder, *command) for name, command in commands.items()}
        figures = {name: round(seconds, 1) for name, (seconds, _) in runs.items()}
        return figures | {"megabytes": round(max(peak for _, peak in runs.values()))}


def _timed(folder: str, *arguments: str) -> tuple[float, float]:
    """One command's wall time, and the peak of its largest process in MB."""
    environment = {**os.environ, "CURVESMITH_CACHE": f"{folder}/cache"}
    command = [sys.executable, "-S", "-c", _PEAK, sys.executable, "-m", "curvesmith", *arguments]
    start = time.perf_counter()
    done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True)
    return time.perf_counter() - start, int(done.stdout) / 1024
