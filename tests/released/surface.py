"""The public names, one a line. `python -m tests.released.surface` adds today's to surface.txt."""

import inspect
import re
from argparse import _SubParsersAction
from pathlib import Path

import curvesmith
from curvesmith import errors
from curvesmith.cli.arguments import parser
from curvesmith.dsl import built_in_targets
from curvesmith.dsl.library import shipped_names
from curvesmith.keys import CHOICE_KEYS, TARGET_KEYS
from tests.support.kernels import FULL_API, sources

RECORD = Path(__file__).with_name("surface.txt")


def _command(grammar, words):
    for action in grammar._actions:
        if isinstance(action, _SubParsersAction):
            for name, subcommand in action.choices.items():
                yield from _command(subcommand, f"{words} {name}")
        else:
            yield from (f"{words} {flag}" for flag in action.option_strings)


def _python():
    for name in curvesmith.__all__:
        yield f"python {name}"
        value = getattr(curvesmith, name)
        if inspect.isfunction(value):
            for place, parameter in enumerate(inspect.signature(value).parameters.values()):
                is_named = parameter.kind is parameter.KEYWORD_ONLY
                yield f"python {name}({parameter.name}{'' if is_named else f' at {place}'})"
        elif inspect.isclass(value) and issubclass(value, errors.CurvesmithError):
            yield f"python {name} exits {value.exit_code}"
        elif inspect.isclass(value):
            members = {*vars(value), *getattr(value, "__annotations__", ())}
            yield from (f"python {name}.{member}" for member in members if member[0] != "_")


def _language():
    yield from (f"use {name}" for name in shipped_names())
    for name, target in built_in_targets().items():
        yield f"target {name}"
        yield from (f"target {name} with {extension}" for extension in target.known_extensions)
    for key in (*CHOICE_KEYS.values(), *TARGET_KEYS.values()):
        yield f"key {key.name}"
        for value in key.values:
            yield f"key {key.name} = {value.name}"
            for parameter in value.parameters:
                for given in parameter.numbers or ("...",):
                    yield f"key {key.name} = {value.name}({parameter.name} = {given})"


def _c():
    files = sources("k163", "c", FULL_API, "sha256=external", "watchdog=hook", proved=False).files
    header = re.sub(r"/\*.*?\*/", "", files["ec.h"], flags=re.S)
    for declaration in re.findall(r"^(?:int|void) +ec_[^;]*;", header, re.M):
        yield f"C {' '.join(declaration.split())}"
    for name, value in re.findall(r"^#define (EC_\w+) +(\S.*?) *$", header, re.M):
        yield f"C {name} = {value}" if re.search("_BYTES|_ERROR_|_OK", name) else f"C {name}"


def today():
    return {*_command(parser(), "curvesmith"), *_python(), *_language(), *_c()}


def recorded():
    return set(RECORD.read_text().splitlines())


if __name__ == "__main__":
    RECORD.touch()
    RECORD.write_text("".join(f"{line}\n" for line in sorted(recorded() | today())))
