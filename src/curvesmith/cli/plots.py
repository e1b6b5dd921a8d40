"""The file of `--plot`."""

import os
from pathlib import Path

from curvesmith.errors import Diagnostic, InputError, UsageError
from curvesmith.output import write_files


def check_plot(path: Path) -> None:
    if path.suffix.lower() != ".svg":
        raise UsageError(Diagnostic(f"--plot writes SVG, and {path} does not end in .svg"))


def write_plot(path: Path, picture: str) -> None:
    path = Path(os.path.realpath(path))
    if os.path.lexists(path) and not os.path.isfile(path):  # noqa: PTH113 (it never raises)
        raise InputError(Diagnostic(f"cannot write the plot to {path}: it is not a file"))
    write_files(path.parent, {path.name: picture}, owned=Path.is_file)
