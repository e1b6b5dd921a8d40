"""Each exported function of an image: its results, its timing and its stack."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from curvesmith.errors import Diagnostic, ProofError, ProofFailedError, ProofUnfinishedError
from curvesmith.model import Kernel
from curvesmith.verify.images import internals, stand_ins
from curvesmith.verify.images.calls import Outcome, WrongResultError, call
from curvesmith.verify.images.cpus import cpu_of
from curvesmith.verify.images.engine import Engine
from curvesmith.verify.images.loading import Image
from curvesmith.verify.images.operations import LeakError, StoppedError, UnknownError
from curvesmith.verify.images.trials import FIELD_OPERATIONS, Trial, Trials
from curvesmith.verify.objects.elf import load
from curvesmith.verify.report import Property, Status

_FLAGS_HELP = "the bound is for the compilers and flags under Sizes in docs/generator.md"


@dataclass(frozen=True)
class Checked:
    function: str
    property: Property
    status: Status
    evidence: str
    seconds: float


def check(kernel: Kernel, prefix: str, path: Path, ram_at_most: int) -> list[Checked]:
    """Nothing for an object that is yet to be linked, or for a function that the linker dropped."""
    elf = load(path)
    if elf.kind == "object":
        return []
    try:
        checker = _Checker(kernel, prefix, Image(elf), ram_at_most)
    except UnknownError as error:
        raise ProofUnfinishedError(Diagnostic(f"cannot run {path}: {error.message}")) from None
    checked = [finding for name in checker.trials.names for finding in checker.function(name)]
    if not checked:
        message = f"{path} has no global symbol of a function of {prefix}.h"
        advice = "give the image before it is stripped; with LTO, keep each function with `-u NAME`"
        raise ProofUnfinishedError(Diagnostic(message, help=advice))
    return checked


class _Checker:
    def __init__(self, kernel: Kernel, prefix: str, image: Image, ram_at_most: int) -> None:
        self._prefix, self._image, self._ram_at_most = prefix, image, ram_at_most
        self._engine = Engine(cpu_of(image, kernel.target))
        self._elements = stand_ins.Elements(kernel)
        self.trials = Trials(kernel, self._elements)
        stand_ins.install(self._engine, kernel, prefix)
        found = internals.summarise(self._engine, prefix, self._elements, self.trials)
        self._summarised = dict(found)

    def function(self, name: str) -> Iterator[Checked]:
        symbol, engine, start = f"{self._prefix}_{name}", self._engine, time.monotonic()
        address = self._image.exported(symbol)
        if address is None:
            return
        engine.visited.clear()
        engine.verdicts.clear()
        trials = list(self.trials.of(name))
        outcomes = [self._call(symbol, address, trial) for trial in trials]
        stack = self._stack(symbol, max(outcome.stack for outcome in outcomes))
        stood_in = {self._summarised[at] for at in engine.stood_in() if at in self._summarised}
        if name in FIELD_OPERATIONS:
            self._summarise(name, address, outcomes)

        apart = f"; {', '.join(sorted(stood_in))} ran apart" if stood_in else ""
        results = f"the image gave the reference's answers on {_count(len(trials), 'input')}{apart}"
        yield Checked(symbol, Property.RESULT, Status.TESTED, results, time.monotonic() - start)
        if secrets := sorted({secret for trial in trials for secret in trial.secrets}):
            runs = sum(bool(trial.secrets) for trial in trials)
            timing = (
                f"{_count(runs, 'run')} of the image with all of {', '.join(secrets)} marked as "
                "secret: no branch, cached address or instruction of variable latency saw a marked "
                "bit, so for those public inputs any secret runs alike"
            )
            if engine.verdicts:
                branches = _count(len(engine.verdicts), "verdict")
                timing += f", up to {branches} of which one way always refuses"
            yield Checked(symbol, Property.TIMING, Status.TESTED, timing + apart, 0.0)
        yield Checked(symbol, Property.ABI, Status.TESTED, stack, 0.0)

    def _summarise(self, name: str, address: int, outcomes: Sequence[Outcome]) -> None:
        elements, pointers = self._elements, 1 + FIELD_OPERATIONS[name]
        work = stand_ins.computing(elements, getattr(elements.field, name.removeprefix("fe_")))
        if address not in self._summarised:  # a linker may fold `fe_sub` into `fe_add`
            stand_ins.summarise(self._engine, address, pointers, work, outcomes)
            self._summarised[address] = name

    def _stack(self, symbol: str, stack: int) -> str:
        static, most = self._image.static_ram(self._prefix), self._ram_at_most
        used = f"{stack} bytes of stack and {static} of static data"
        if stack + static > most:
            message = (
                f"{symbol} takes {used} in {self._image.elf.name}, and the manifest says {most}"
            )
            raise _about(Property.ABI, ProofFailedError(Diagnostic(message, help=_FLAGS_HELP)))
        return f"on the paths that ran: saved integer registers restored; {used}, of at most {most}"

    def _call(self, symbol: str, address: int, trial: Trial) -> Outcome:
        try:
            return call(self._engine, address, trial)
        except StoppedError as error:
            raise self._explained(symbol, trial, error) from None

    def _explained(self, symbol: str, trial: Trial, error: StoppedError) -> ProofError:
        name, notes = self._image.elf.name, []
        if (address := error.address) is not None:
            holder = self._image.holder(address)
            within = f" in {holder.name}" if holder else ""
            is_code = address not in self._image.imports
            text = self._engine.cpu.text(address) if is_code else self._image.imports[address]
            notes.append(f"at {address:#x}{within}: {text}" if is_code else f"in {text}")
        for buffer, data in trial.inputs.items():
            kind = "secret" if buffer in trial.secrets else "input"
            notes.append(f"{kind} {buffer} = {data.hex(' ')}")
        notes += (f"with {a} the same buffer as {b}" for a, b in trial.same_as.items())
        notes += error.notes if isinstance(error, WrongResultError) else ()
        about = Property.RESULT
        if isinstance(error, UnknownError):
            message = f"{symbol} cannot be followed in {name}: {error.message}"
            return ProofUnfinishedError(Diagnostic(message, notes=tuple(notes)))
        if isinstance(error, LeakError):
            about, fault = Property.TIMING, "is not constant-time"
            advice = "if the source has no such thing, build with other flags or another compiler"
        else:
            fault, advice = "is wrong", "build the image again, from these sources"
        message = f"{symbol} {fault} in {name}: {error.message}"
        return _about(about, ProofFailedError(Diagnostic(message, help=advice, notes=tuple(notes))))


def _about(about: Property, error: ProofError) -> ProofError:
    error.about = about
    return error


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
