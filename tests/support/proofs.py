"""The gate, less the functions whose text another test of this run has already proved.

Most kernels of the matrix differ from some other in a few functions alone. The tests of the gate
and of the command do not come this way.
"""

import hashlib
import os
import re
from pathlib import Path

from curvesmith.verify import gate

_NAME = re.compile(r"\bec_\w+")
_COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
_OPENING = re.compile(r"^(?:\w[^;=(\n]*?\b(ec_\w+)[(\[]|(ec_\w+):)", re.MULTILINE)
_OF_THE_FIELD = re.compile(r"ec_(fe_(mul|sqr|add|sub|inv|from_bytes|to_bytes)|row_\w+)")


def prove_what_is_new(generated):
    job = gate.Job(generated.kernel, "ec", tuple(generated.files.items()), generated.stack)
    planned, parts = job.functions(), _parts(generated.files)
    folder = Path(os.environ["CURVESMITH_CACHE"], "functions")
    marks = {name: folder / _key(generated, name, planned, parts) for name in planned}
    due = [name for name, mark in marks.items() if not mark.exists()]
    gate.raise_failures(list(gate.outcomes(job, due, None).values()))
    folder.mkdir(exist_ok=True)
    for name in due:
        marks[name].touch()


def _parts(files):
    """The text from each function or table to the next."""
    parts = {}
    for text in (_COMMENT.sub("", files[name]) for name in ("ec.c", "ec_asm.S")):
        openings = list(_OPENING.finditer(text))
        for opening, end in zip(openings, [*(o.start() for o in openings[1:]), None], strict=False):
            name = opening[1] or opening[2]
            own = re.sub(
                r"(?m)^\s*\.(global|type|section|hidden).*$|^[;@#].*$",
                "",
                text[opening.start() : end],
            )
            parts[name] = parts.get(name, "") + own.strip()
    return parts


def _key(generated, function, planned, parts):
    kernel, stack = generated.kernel, dict(generated.stack)
    reached = [function]
    reached += ["ec_fe_prepare"] * (function == "ec_fe_mul_prepared")  # its proof runs both
    for name in reached:
        # Integer arithmetic is proved through its callees, and so are the examples of Euclid.
        apart = () if _OF_THE_FIELD.fullmatch(function) else planned
        named = dict.fromkeys(_NAME.findall(parts[name]))
        reached += [n for n in named if n in parts and n not in reached and n not in apart]
    choices = kernel.choices
    setting = [kernel.field, kernel.target, choices.word, choices.timing, choices.language]
    if not _OF_THE_FIELD.fullmatch(function):
        setting += [kernel.curve, choices.coordinates, choices.scalar]
    texts = [(parts[name], stack.get(name)) for name in reached]
    return hashlib.sha256(repr((setting, texts)).encode()).hexdigest()
