"""`curvesmith bench`."""

import json
import sys
from argparse import Namespace

from curvesmith.cli.display import describe, print_table
from curvesmith.cli.selection import selected_kernel
from curvesmith.errors import Diagnostic, UsageError
from curvesmith.generator import Generated, generate
from curvesmith.measure import Profile, bench, mac2424, openssl, profiles, qemu
from curvesmith.measure.benchmark import timed_functions
from curvesmith.targets import is_mac2424

_PREFIX = "ec"
_HOOKS_LEFT_OUT = "Its code and data are not in the sizes;\nits cycles and its stack are counted."


def run(options: Namespace) -> None:
    selected = selected_kernel(options)
    if options.against:
        openssl.comparable_curve(selected)
    generated = generate(selected, _PREFIX)
    for warning in generated.warnings:
        print(warning.render("warning"), file=sys.stderr)
    kernel, files = generated.kernel, generated.files
    only = None if options.only is None else _chosen(options.only, generated)
    profiled = profiles(kernel, _PREFIX, files, only or ()) if options.profile else []
    compared = openssl.compare(kernel, _PREFIX, files, only) if options.against else None
    measured = bench(kernel, _PREFIX, files, only)
    if options.json:
        more = {"profile": {p.function: p.to_json() for p in profiled}} if profiled else {}
        against = {"against": compared.to_json()} if compared else {}
        print(json.dumps(measured.to_json() | more | against))
        return
    answer = measured.known_answer
    print(describe(kernel))
    print("\nknown answer, equal to the reference interpreter's:")
    print(f"  {answer.function}({', '.join(value.hex() for value in answer.inputs)})")
    print(f"  = {answer.output.hex()}\n")
    figures = ("min", "mean", "max")
    print_table(
        (f"{measured.unit} ({measured.method})", *figures),
        ((n, f"{c.min:,}", f"{c.mean:,}", f"{c.max:,}") for n, c in measured.cycles.items()),
        numbers=figures,
    )
    print(f"\nflash: {measured.flash:,} bytes")
    print(f"RAM:   {measured.ram:,} bytes (static data and the deepest stack)")
    if measured.watchdog_interval:
        interval = f"{measured.watchdog_interval:,} {measured.unit}"
        print(f"longest without a call of the watchdog: {interval}")
    if measured.hooks:
        print(f"\nbench stood in for your {' and '.join(measured.hooks)}.", _HOOKS_LEFT_OUT)
    if is_mac2424(kernel.target):
        print("", *mac2424.LEFT_OUT, sep="\n")
    if measured.unit == qemu.UNIT:
        print("", *qemu.LEFT_OUT, sep="\n")
    if compared:
        _print_comparison(compared, measured.unit)
    for profile in profiled:
        _print_profile(profile, measured.unit)


def _chosen(listed: str, generated: Generated) -> list[str]:
    timed = timed_functions(generated.kernel, _PREFIX, generated.files)
    names = list(dict.fromkeys(name.strip() for name in listed.split(",")))
    for name in names:
        if name not in timed:
            message = f"--only names `{name}`, which `bench` does not time in this kernel"
            raise UsageError(Diagnostic(message, help=f"choose among {', '.join(timed)}"))
    return names


def _print_comparison(compared: openssl.Comparison, unit: str) -> None:
    headings = (f"{unit} (native)", "ours", f"OpenSSL {compared.version}", "times as fast")
    races = compared.races.items()
    print()
    rows = ((name, f"{r.ours:,}", f"{r.openssl:,}", f"{r.ratio:.2f}") for name, r in races)
    print_table(headings, rows, numbers=headings[1:])
    print("", *openssl.METHOD, sep="\n")


def _print_profile(profile: Profile, unit: str) -> None:
    totals = f"{profile.instructions:,} instructions"
    if unit != qemu.UNIT:
        totals = f"{profile.cycles:,} cycles, {totals}, CPI {profile.cpi:.2f}"
    print(f"\nprofile of {profile.function}: {totals}")
    for name, use in profile.caches.items():
        print(f"{name}: {use.misses:,} misses in {use.accesses:,} accesses ({use.miss_rate:.3%})")
    for headings, counts, total in (
        (("function", unit, "share"), profile.by_function, profile.cycles),
        (("instruction", "executed", "share"), profile.mix, profile.instructions),
    ):
        print()
        rows = ((name, f"{count:,}", f"{count / total:.1%}") for name, count in counts.items())
        print_table(headings, rows, numbers=headings[1:])
