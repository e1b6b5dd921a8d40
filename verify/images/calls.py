"""One call of a function of the image, and what it leaves behind."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

from curvesmith.verify.images.engine import Engine
from curvesmith.verify.images.machine import Machine
from curvesmith.verify.images.operations import CrashError
from curvesmith.verify.images.trials import Trial

_ALIGNMENT = 16
_LENGTH = "len"


class WrongResultError(CrashError):
    def __init__(self, message: str, *notes: str) -> None:
        super().__init__(message)
        self.notes = notes


@dataclass(frozen=True)
class Outcome:
    stack: int  # with the return address, where a call pushes one
    own_stack: int  # below the stack pointer on entry
    kept: frozenset[int]  # the registers that it left as they were
    scratch: bytes  # what it left in the trial's


def call(engine: Engine, address: int, trial: Trial) -> Outcome:
    cpu = engine.cpu
    machine = Machine(cpu.image, cpu.target)
    machine.has_secrets, machine.has_status = bool(trial.secrets), trial.fails is not None
    _litter(engine, machine)
    expected = dict(_outputs(trial, cpu.image.pointer_bytes))
    buffers = {**expected, **trial.inputs}
    top = machine.start + machine.size
    places: dict[str, int] = {}
    for name, data in buffers.items():
        top -= _ALIGNMENT + len(data) + -len(data) % _ALIGNMENT
        places[name] = places.get(trial.same_as.get(name, ""), top)
    arguments = []
    for name, data in buffers.items():
        arguments.append(places[name] - cpu.image.data_start)
        arguments += [len(data)] * (name == trial.with_length)
        if name in trial.inputs and data:
            machine.put(places[name], data, name in trial.secrets)
    arguments = [places[name] - cpu.image.data_start for name in trial.passed] or arguments
    stack_top = top - 2 * _ALIGNMENT  # room for arguments
    cpu.call(machine, address, stack_top, arguments)
    entry = machine.copy()
    machine, lowest = engine.finish(machine)

    status, _ = cpu.status(machine)
    if trial.fails is not None and bool(status) != trial.fails:
        wanted = "an error" if trial.fails else "0"
        raise WrongResultError(f"it returns {status}, and should return {wanted}")
    for name, data in expected.items():
        if (actual := machine.get(places[name], len(data))) != data:
            notes = f"expected {name} = {data.hex(' ')}", f"actual   {name} = {actual.hex(' ')}"
            raise WrongResultError(f"`{name}` is not what the reference computes", *notes)
        entry.put(places[name], data, False)
    scratch = b""
    if trial.scratch:
        scratch = machine.get(places[trial.scratch], len(buffers[trial.scratch]))
        entry.put(places[trial.scratch], scratch, False)
    above = top - _ALIGNMENT - machine.start
    if machine.arena[above:] != entry.arena[above:]:
        raise WrongResultError("it changes memory outside its outputs")
    kept = frozenset(
        at
        for _, at, _ in cpu.arbitrary
        if (machine.registers[at], machine.masks[at]) == (entry.registers[at], entry.masks[at])
    )
    saved = {at for _, at, size in cpu.arbitrary if size <= cpu.image.pointer_bytes}
    if cpu.top(machine) != stack_top or not saved <= kept | set(cpu.scratch):
        raise WrongResultError("it does not restore the stack pointer, or a register that it must")
    return Outcome(stack_top - lowest, cpu.top(entry) - lowest, kept, scratch)


def _outputs(trial: Trial, size_bytes: int) -> Iterator[tuple[str, bytes]]:
    for name, data in trial.outputs.items():
        yield name, data
        if trial.written and trial.written[0] == name:
            yield _LENGTH, trial.written[1].to_bytes(size_bytes, "little")


def _litter(engine: Engine, machine: Machine) -> None:
    """What the caller left in registers and memory could be a secret too."""
    generator = random.Random(0)
    for _, at, size in engine.cpu.arbitrary:
        machine.registers[at] = generator.getrandbits(8 * size)
        machine.masks[at] = (1 << 8 * size) - 1 if machine.has_secrets else 0
    if machine.has_secrets:
        machine.arena_masks[:] = b"\xff" * machine.size
