"""`curvesmith tune`."""

import json
import sys
from argparse import Namespace
from pathlib import Path

from curvesmith.cli.display import progress_bar
from curvesmith.cli.plots import check_plot, write_plot
from curvesmith.dsl import load_kernel_and_files
from curvesmith.dsl.report import quote, suggest
from curvesmith.errors import Diagnostic, UsageError
from curvesmith.generator import Generated, generate
from curvesmith.measure.benchmark import timed_functions
from curvesmith.output import check_ownership, write_files
from curvesmith.tune import report, search, trials

# The first of these that a kernel exports is the one to make fast.
_FOREMOST = ("point_mul", "ecdh", "ecdsa_sign", "elgamal_decrypt", "fe_mul")


def run(options: Namespace) -> None:
    if options.trials < 1:
        raise UsageError(Diagnostic(f"--trials must be 1 or more, not {options.trials}"))
    if options.plot:
        check_plot(options.plot)
    asked, read = load_kernel_and_files(
        options.spec, kernel=options.kernel, target=options.target, settings=options.settings
    )
    if options.output:
        _check_output(options.output, read)
    generated = generate(asked, trials.PREFIX)
    for warning in generated.warnings:
        print(warning.render("warning"), file=sys.stderr)
    auto = trials.measure(generated, _function(options.function, generated))
    outcome = search.tune(asked, auto, options.trials, progress_bar)
    try:
        if options.output:
            files = {options.output.name: report.spec(outcome)}
            write_files(options.output.parent, files, _is_ours)
        if options.plot:
            write_plot(options.plot, report.picture(outcome))
    finally:  # the figures took long, and are not lost with a file
        print(json.dumps(report.record(outcome)) if options.json else report.spec(outcome).rstrip())


def _function(name: str | None, generated: Generated) -> str:
    timed = timed_functions(generated.kernel, trials.PREFIX, generated.files)
    if name is None:
        return next(function for function in (*_FOREMOST, *timed) if function in timed)
    if name not in timed:
        message = f"--function: this kernel has no {quote(name)} to time"
        raise UsageError(Diagnostic(message, help=suggest(name, timed)))
    return name


def _check_output(path: Path, read: tuple[Path, ...]) -> None:
    """Before the search, which is long."""
    way_out = "choose another name for -o"
    check_ownership(path, _is_ours, way_out)
    if path.exists() and any(path.samefile(spec) for spec in read):
        raise UsageError(Diagnostic(f"-o would replace {path}, which is read", help=way_out))


def _is_ours(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(report.BANNER)) in (b"", report.BANNER.encode())
