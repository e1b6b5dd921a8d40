"""The command line's grammar."""

from argparse import SUPPRESS, Action, ArgumentParser, RawDescriptionHelpFormatter
from pathlib import Path

from curvesmith import __version__
from curvesmith.cli.examples import examples

_INTEGRATIONS = {
    "--cmake-dir": ("cmake", "the folder of the CMake package"),
    "--make-include": ("curvesmith.mk", "the path of the file that a Makefile includes"),
    "--platformio-script": ("platformio.py", "the path of the PlatformIO extra script"),
    "--zephyr-module": ("zephyr", "the folder of the Zephyr module"),
}


class _PrintPath(Action):
    """Unlike argparse's `version`, it does not wrap a long line."""

    def __call__(self, parser: ArgumentParser, *_: object, **__: object) -> None:
        print((Path(__file__).resolve().parents[1] / "integrations" / self.const).as_posix())
        parser.exit()


def parser() -> ArgumentParser:
    top = ArgumentParser(
        prog="curvesmith",
        description="Generate finite-field and elliptic-curve kernels that Z3 has proved.",
        epilog=examples(None),
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    top.add_argument("--version", action="version", version=f"curvesmith {__version__}")
    for flag, (name, what) in _INTEGRATIONS.items():
        top.add_argument(
            flag, action=_PrintPath, nargs=0, const=name, default=SUPPRESS, help=f"print {what}"
        )
    commands = top.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(name: str, summary: str) -> ArgumentParser:
        return commands.add_parser(
            name,
            help=summary,
            description=summary,
            epilog=examples(name),
            formatter_class=RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )

    _add_gen(command("gen", "generate a kernel, prove it, and write it"))
    _add_spec(command("check", "validate a spec, and say what is weak about its curves"))

    verify = command("verify", "prove the files in a folder as they are now")
    verify.add_argument("directory", metavar="DIR", type=Path, help="a folder that gen wrote to")
    verify.add_argument(
        "--object", metavar="ELF", type=Path, help="also prove the bytes of this object or image"
    )
    verify.add_argument(
        "--smtlib", metavar="OUT", type=Path, help="write each obligation to this folder"
    )
    verify.add_argument("--json", action="store_true", help="print one JSON object")
    verify.add_argument("--junit", metavar="FILE", type=Path, help="write a JUnit report")

    bench = command("bench", "build a kernel, run it, and measure cycles, flash and RAM")
    _add_kernel(bench)
    bench.add_argument("--json", action="store_true", help="print one JSON object")
    bench.add_argument(
        "--only", metavar="F1,F2,...", help="time and profile these functions, such as ecdsa_sign"
    )
    bench.add_argument(
        "--profile",
        action="store_true",
        help="add cycles by function, the instruction mix, CPI and miss rates",
    )
    bench.add_argument(
        "--against",
        choices=["openssl"],
        help="also time ECDH and ECDSA beside this library's, on this machine",
    )

    _add_explore(command("explore", "compare choices side by side"))
    _add_tune(command("tune", "search for the fastest choices within max_flash and max_ram"))

    importer = command("import", "print the spec of a curve that OpenSSL describes")
    importer.add_argument(
        "params",
        metavar="PARAMS",
        help="parameters, a public key or a certificate, in PEM or DER; - for standard input",
    )
    importer.add_argument("--name", metavar="NAME", help="of the curve in the spec")

    _add_output(command("arduino", "generate and prove a kernel, as an Arduino library"))
    command("list", "show the shipped specs, the targets and the algorithms")
    completion = command("completion", "print a script that completes this command in a shell")
    completion.add_argument("shell", choices=["bash", "zsh", "fish", "tcsh"])
    return top


def _add_gen(gen: ArgumentParser) -> None:
    _add_output(gen)
    gen.add_argument(
        "--check", action="store_true", help="leave DIR alone, and exit 5 if it would change"
    )
    gen.add_argument(
        "--depfile", metavar="F", help="list the spec and all that it uses here, as a Make rule"
    )
    gen.add_argument("--stamp", metavar="F", help="touch this empty file after each success")
    # For the build systems that know the board: the target, where nothing else names one.
    gen.add_argument("--default-target", help=SUPPRESS)


def _add_output(command: ArgumentParser) -> None:
    _add_kernel(command)
    command.add_argument(
        "-o", "--output", metavar="DIR", type=Path, required=True, help="the folder to write to"
    )
    command.add_argument(
        "--prefix", metavar="P", help="of files and symbols; the kernel's name if unset"
    )
    command.add_argument(
        "-v", "--verbose", action="store_true", help="print a summary, even off a terminal"
    )


def _add_explore(explore: ArgumentParser) -> None:
    _add_kernel(explore)
    explore.add_argument(
        "--vary",
        metavar="KEY[=V1,V2,...]",
        nargs="+",
        action="extend",
        default=[],
        help="keys to vary, over the listed values or over all; may be repeated",
    )
    form = explore.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print one JSON object")
    form.add_argument("--csv", action="store_true", help="print comma-separated values")
    explore.add_argument("--plot", metavar="FILE.svg", type=Path, help="draw time against flash")
    explore.add_argument(
        "--model", action="store_true", help="build nothing, and rank methods by the cost model"
    )
    explore.add_argument(
        "--costs",
        metavar="COSTS",
        help="the model's prices: `add=1,mul=163,sqr=1,inv=163`, or `measured`",
    )


def _add_tune(tune: ArgumentParser) -> None:
    _add_kernel(tune)
    tune.add_argument(
        "--function", metavar="NAME", help="the one to make fast; by default point_mul, if exported"
    )
    tune.add_argument(
        "--trials", metavar="N", type=int, default=40, help="the most designs to measure (40)"
    )
    tune.add_argument(
        "-o", "--output", metavar="FILE", type=Path, help="also write the winner's spec here"
    )
    tune.add_argument("--json", action="store_true", help="print one JSON object")
    tune.add_argument("--plot", metavar="FILE.svg", type=Path, help="draw time against flash")


def _add_spec(command: ArgumentParser) -> None:
    command.add_argument("spec", metavar="SPEC", help="a .curve file, or a shipped name like k163")


def _add_kernel(command: ArgumentParser) -> None:
    _add_spec(command)
    command.add_argument("--kernel", metavar="NAME", help="which kernel, if the spec has several")
    command.add_argument("--target", metavar="T", help="the CPU, in place of the spec's")
    command.add_argument(
        "--set",
        metavar="KEY=VALUE",
        dest="settings",
        action="append",
        default=[],
        help="a kernel key, spelled as in the language; may be repeated",
    )
