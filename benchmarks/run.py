"""Measures the figures of `docs/performance.md`, and writes that page and the README's figures."""

import argparse
import sys
from pathlib import Path

if not __package__:
    sys.path[0] = str(Path(__file__).resolve().parents[1])

from benchmarks import page
from benchmarks.files import MEASURED, ROOT, read_json, write_whole
from benchmarks.refresh import refresh
from benchmarks.sections import SECTIONS


def main() -> str | None:
    names = [section.name for section in SECTIONS]
    parser = argparse.ArgumentParser(description=__doc__)
    choice = parser.add_mutually_exclusive_group()
    about = f"the sections to measure, by default all: {', '.join(names)}"
    choice.add_argument("sections", nargs="*", default=[], metavar="NAME", help=about)
    choice.add_argument("--render", action="store_true", help="measure nothing")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(names):
        parser.error(f"there is no section {min(unknown)}; choose from {', '.join(names)}")

    wanted = [] if options.render else options.sections or names
    failed = refresh([section for section in SECTIONS if section.name in wanted], MEASURED)
    measured = read_json(MEASURED)
    if open_sections := dict.fromkeys([*failed, *page.lacking(measured)]):
        return (
            f"error: the page is unchanged, for want of {', '.join(open_sections)}\n"
            f"help: all else is kept; run `benchmarks/run.py {' '.join(open_sections)}`"
        )
    for path, text in page.render(measured).items():
        write_whole(path, text)
        print(f"wrote {path.relative_to(ROOT)}")
    return None


if __name__ == "__main__":
    sys.exit(main())
