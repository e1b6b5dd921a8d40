"""Small kernels to edit by hand, and what the verifier then says of them."""

import re

from curvesmith.errors import CurvesmithError
from curvesmith.verify.gate import prove, prove_function
from curvesmith.verify.report import FunctionReport
from tests.support import openssl
from tests.support.kernels import sources

CURVE = "sect113r1"  # neither a nor b is 0 or 1


def files(target, *settings):
    return sources(openssl.curve(CURVE), target, *settings, proved=False)


def edited(output, name, function, old, new):
    """The files, with the first match of `old` after the start of the function replaced."""
    text = output.files[name]
    start = (
        re.search(rf"^(\w.* )?ec_{function}(:$|\([^;]*?\)\n{{)", text, re.MULTILINE).end()
        if function
        else 0
    )
    changed, count = re.subn(old, new, text[start:], count=1)
    assert count, old
    return {**output.files, name: text[:start] + changed}


def verdict(output, changed):
    """The exit code, and the message."""
    try:
        prove(output.kernel, "ec", changed)
    except CurvesmithError as error:
        return error.exit_code, str(error)
    return 0, ""


def outcome(output, changed, function):
    try:
        result = prove_function(output.kernel, "ec", tuple(changed.items()), f"ec_{function}")
    except CurvesmithError as error:  # the files could not be read at all
        result = error
    return (0, "") if isinstance(result, FunctionReport) else (result.exit_code, str(result))


def witness(message):
    """The first function that is said to be wrong, and the values shown with it."""
    first = message.split("\n\n")[0]
    values = re.findall(r"= (input|expected|actual) +(.+) = (0x\w+)", first)
    function = re.match(r"error: (\w+) is wrong", first)[1]
    return function, {f"{role} {name}": int(value, 16) for role, name, value in values}
