"""What runs in place of the user's hooks, a shared libc, and field operations already traced."""

import hashlib
from collections.abc import Callable, Collection, Sequence
from typing import Protocol

from curvesmith.model import BinaryField, Kernel
from curvesmith.verify.images.cpu import Cpu
from curvesmith.verify.images.engine import Engine
from curvesmith.verify.images.machine import Machine, Step
from curvesmith.verify.images.operations import CrashError, UnknownError, location
from curvesmith.verify.reference import field_of


class Elements:
    """Field elements as they lie in memory."""

    def __init__(self, kernel: Kernel) -> None:
        field, word = kernel.field, kernel.choices.word or kernel.target.word or 32
        if isinstance(field, BinaryField):
            self.size = -(-field.degree // word) * word // 8
        else:
            self.size = field.degree * -(-field.prime.bit_length() // word) * word // 8
        self.field = field_of(field, 8 * self.size // field.degree)

    def is_element(self, value: int) -> bool:
        return self.field.number(value) < self.field.size and (
            self.field.element(self.field.number(value)) == value
        )


# Given a machine and a kernel's pointers, it does the kernel's work. False if it will not.
Work = Callable[..., bool]


class Trace(Protocol):
    """What one run of a field operation showed of it."""

    @property
    def own_stack(self) -> int: ...

    @property
    def kept(self) -> frozenset[int]: ...


def install(engine: Engine, kernel: Kernel, prefix: str) -> None:
    cpu, chosen = engine.cpu, kernel.choices.spelled()
    bodies: dict[str, Callable[[Cpu, Machine], int | None]] = {}
    if chosen.get("sha256") == "external":
        bodies[f"{prefix}_sha256"] = _sha256
    if chosen.get("watchdog") == "hook":
        bodies[f"{prefix}_watchdog"] = lambda cpu, machine: None
    places = {address: name for name in bodies for address in cpu.image.copies(name)}
    for name in ("memcpy", "memmove", "memset"):
        bodies[name] = bodies[f"__{name}_chk"] = _fill if name == "memset" else _copy
    for address, name in (places | cpu.image.imports).items():
        engine.stand_in(location(address), _function(cpu, name, bodies.get(name)))
    engine.draws_nonce = {*map(location, cpu.image.copies(f"{prefix}_nonces_next"))}


def computing(elements: Elements, compute: Callable[..., int]) -> Work:
    """The reference computes the result, if the operands are field elements."""
    size = elements.size

    def work(machine: Machine, out: int, *inputs: int) -> bool:
        loaded = [machine.load(at, 0, size) for at in inputs]
        if not all(elements.is_element(value) for value, _ in loaded):
            return False
        mask = ((1 << 8 * size) - 1) * any(mask for _, mask in loaded)
        machine.store(out, 0, size, compute(*(value for value, _ in loaded)), mask)
        return True

    return work


def summarise(
    engine: Engine, address: int, pointers: int, work: Work, traces: Sequence[Trace]
) -> None:
    """From now on `work` stands in. It spoils the stack and the registers that the runs did."""
    cpu = engine.cpu
    start, real = cpu.image.data_start, engine.block(location(address))
    kept = frozenset.intersection(*(trace.kept for trace in traces))
    spoiled = _spoiled(cpu, {register.offset for register in cpu.arbitrary} - kept)
    dead = b"\xff" * max(trace.own_stack for trace in traces)

    def step(registers: dict[int, int], masks: dict[int, int], machine: Machine) -> int:
        given = [cpu.argument(machine, i) for i in range(pointers)]
        if any(doubt for _, doubt in given) or not work(machine, *(start + at for at, _ in given)):
            return real(registers, masks, machine)
        if dead:
            machine.put(cpu.top(machine) - len(dead), dead, machine.has_secrets)
        following = cpu.leave(machine)
        if machine.has_secrets:
            masks.update(spoiled)
        return following

    engine.stand_in(location(address), step)


def _spoiled(cpu: Cpu, registers: Collection[int]) -> dict[int, int]:
    """Masks for these. What a function leaves in them is of no use to correct code."""
    sizes = {register.offset: register.size for register in cpu.arbitrary}
    return {at: (1 << 8 * sizes[at]) - 1 for at in registers if at in sizes}


def _function(cpu: Cpu, name: str, body: Callable[[Cpu, Machine], int | None] | None) -> Step:
    spoiled = _spoiled(
        cpu, cpu.scratch if body in (_copy, _fill) else ()
    )  # a hook's are the user's

    def step(registers: dict[int, int], masks: dict[int, int], machine: Machine) -> int:
        if name == "__stack_chk_fail":
            raise CrashError("it overruns a buffer on the stack")
        if body is None:
            raise UnknownError(f"it calls `{name}`, which is not in the image")
        result = body(cpu, machine)
        if machine.has_secrets:
            masks.update(spoiled)
        if result is not None:
            cpu.set_word(machine, cpu.result, result)
        return cpu.leave(machine)

    return step


def _public(cpu: Cpu, machine: Machine, *indices: int) -> list[int]:
    arguments = [cpu.argument(machine, index) for index in indices]
    if any(doubt for _, doubt in arguments):
        machine.leak("a pointer or a length for a library's function", None)
    if arguments[-1][0] > machine.size:
        raise CrashError(f"it passes a length of {arguments[-1][0]}")
    return [value for value, _ in arguments]


def _copy(cpu: Cpu, machine: Machine) -> int:
    to, source, size = _public(cpu, machine, 0, 1, 2)
    if size:
        machine.store(to, 0, size, *machine.load(source, 0, size))
    return to


def _fill(cpu: Cpu, machine: Machine) -> int:
    (to, size), (byte, doubt) = _public(cpu, machine, 0, 2), cpu.argument(machine, 1)
    if size:
        machine.put(to, bytes([byte & 0xFF]) * size, bool(doubt & 0xFF))
    return to


def _sha256(cpu: Cpu, machine: Machine) -> None:
    start, (digest, data, size) = cpu.image.data_start, _public(cpu, machine, 0, 1, 2)
    value, mask = machine.load(start + data, 0, size) if size else (0, 0)
    machine.put(start + digest, hashlib.sha256(value.to_bytes(size, "little")).digest(), bool(mask))
