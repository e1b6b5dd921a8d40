"""Mutants of an emitted kernel, what the verifier says of each, and a second opinion."""

import random
import re
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from curvesmith.dsl import load_kernel
from curvesmith.errors import ProofError
from curvesmith.generator import generate
from curvesmith.verify import gate
from curvesmith.verify.report import FunctionReport, Status
from tests.mutation.behaviour import behaviour
from tests.mutation.operators import assembly_lines, c_lines, mutate
from tests.support import tools

# A target of each back end, and the compiler that says whether a mutant of it is still a program.
BACK_ENDS = {
    "c": "gcc",
    "atmega128": "avr-gcc -mmcu=atmega128",
    "cortex-m4": "arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb",
    "rv32imc": "clang --target=riscv32 -march=rv32imc",
    "x86-64": "clang --target=x86_64-linux-gnu",
    "aarch64": "clang --target=aarch64-linux-gnu",
    "mac2424": "gcc",
}
LEVELS = ("field", "point")

_SPEC = str(Path(__file__).with_name("curves.curve"))
_CONSTRAINTS = ("-std=c99", "-ffreestanding", "-I.", "-pedantic-errors")
_STRING_H = """#include <stddef.h>
void *memcpy(void *, const void *, size_t);
void *memset(void *, int, size_t);
"""
_FIELD_LEVEL = re.compile(r"ec_(fe_|base_(?!multiply)|clmul|mac|(?!comb|tau).*table)")


def families(target):
    return ("oef",) if target == "mac2424" else ("random", "koblitz", "oef")


@cache
def original(target, family):
    return generate(
        load_kernel(_SPEC, kernel=family, target=target, settings=("api=field,point",)), "ec"
    )


@dataclass(frozen=True)
class Mutant:
    target: str
    family: str
    file: str
    function: str
    changes: tuple[tuple[int, str], ...]

    @property
    def files(self):
        files = original(self.target, self.family).files
        lines = files[self.file].split("\n")
        for index, text in self.changes:
            lines[index] = text
        return {**files, self.file: "\n".join(lines)}

    def __str__(self):
        old = original(self.target, self.family).files[self.file].split("\n")
        edits = "; ".join(f"`{old[i].strip()}` -> `{text.strip()}`" for i, text in self.changes)
        return f"{self.target}, {self.family}, {self.function}: {edits}"


def mutants(target, family, level, count, seed=0):
    """Distinct ones. A function is drawn first, so that a long one does not crowd out the rest."""
    lines, rng = _lines(target, family), random.Random(f"{target} {family} {level} {seed}")
    functions = {}
    for position, line in enumerate(lines):
        if bool(_FIELD_LEVEL.match(line.function)) == (level == "field"):
            functions.setdefault(line.function, []).append(position)
    weights = [len(positions) ** 0.5 for positions in functions.values()]
    found = []
    while len(found) < count:
        position = rng.choice(rng.choices(list(functions.values()), weights)[0])
        if changes := mutate(lines, position, rng):
            line = lines[position]
            mutant = Mutant(target, family, line.file, line.function, (*changes.items(),))
            if mutant not in found and _builds(mutant):
                found.append(mutant)
    return found


@cache
def _lines(target, family):
    output = original(target, family)
    assembly = assembly_lines("ec_asm.S", output.files["ec_asm.S"], output.kernel.target.isa)
    return [*c_lines("ec.c", output.files["ec.c"]), *assembly]


def _builds(mutant):
    with tempfile.TemporaryDirectory() as folder:
        for name, text in mutant.files.items():
            Path(folder, name).write_text(text)
        Path(folder, "string.h").write_text(_STRING_H)
        stage = "-fsyntax-only" if mutant.file.endswith(".c") else "-c"
        command = (*BACK_ENDS[mutant.target].split(), *_CONSTRAINTS, stage, mutant.file)
        return tools.attempt(*command, cwd=folder).returncode == 0


def judge(mutant):
    """One of `refuted` (exit 3), `refused` (exit 4), `equivalent` and `survived`."""
    output = original(mutant.target, mutant.family)
    job = gate.Job(output.kernel, "ec", tuple(mutant.files.items()), output.stack)
    try:
        reports = []
        for name in _affected(job.functions(), mutant):
            reports.append(outcome := gate.outcome(job, name))
            if not isinstance(outcome, FunctionReport):
                raise outcome
    except ProofError as error:
        return "refuted" if error.exit_code == 3 else "refused"
    if any(report.status is not Status.PROVED for report in reports):
        return "survived"
    try:
        is_alike = behaviour(output.kernel, mutant.files) == _expected(mutant.target, mutant.family)
    except ProofError:
        return "survived"
    return "equivalent" if is_alike else "survived"


@cache
def _expected(target, family):
    output = original(target, family)
    return behaviour(output.kernel, output.files)


def _affected(planned, mutant):
    """The functions that can reach the change, the nearest first."""
    lines, reached = _lines(mutant.target, mutant.family), [mutant.function]
    for name in reached:
        users = (line.function for line in lines if re.search(rf"\b{name}\b", line.code))
        table_users = ["ec_fe_mul_prepared"] * (name == "ec_fe_prepare")
        reached += [user for user in dict.fromkeys([*table_users, *users]) if user not in reached]
    return [name for name in reached if name in planned] or planned
