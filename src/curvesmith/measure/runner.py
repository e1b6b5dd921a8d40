"""Our end of the protocol in `harness/protocol.h` and `harness/trace.h`."""

import struct
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from signal import strsignal
from typing import IO

from curvesmith.measure.program import MODE, Program

_REPLY = struct.Struct("=4q")
_TRACE, _TALLY = struct.Struct("=7Q"), struct.Struct("=3Q")
_TRACED, _CACHED = 1, 2


@dataclass(frozen=True)
class Block:
    """Memory that an argument points to."""

    contents: bytes
    aligned: bool  # for any type; the other blocks are put at odd addresses


@dataclass(frozen=True)
class Number:
    """An argument that is passed by value."""

    value: int


@dataclass(frozen=True)
class CacheUse:
    accesses: int
    misses: int

    @property
    def miss_rate(self) -> float:
        return self.misses / self.accesses


@dataclass(frozen=True)
class Trace:
    path: int  # a digest of the instructions' addresses, in order
    addresses: int  # likewise of the loads and stores that a cache would see
    caches: Mapping[str, CacheUse]
    tallies: Mapping[int, tuple[int, int]]  # an instruction's runs and cycles, by its address


@dataclass(frozen=True)
class Reply:
    status: int
    cycles: int
    stack: int
    silence: int  # the most cycles that passed without a call of the watchdog's hook
    contents: list[bytes]  # of each block, after the call
    dead_stack: bytes
    trace: Trace | None


class RunnerStoppedError(Exception):
    """The runner met a fault, and this is what it said."""


class Runner:
    def __init__(
        self, process: subprocess.Popen[bytes], log: Path, traced: bool, watchdog: int
    ) -> None:
        assert process.stdin and process.stdout
        self._requests: IO[bytes] = process.stdin
        self._replies: IO[bytes] = process.stdout
        self._process = process
        self._log = log
        self._traced = traced
        self._watchdog = watchdog

    def call(
        self,
        entry: int,
        blocks: Sequence[Block],
        arguments: Sequence[int | Number],
        runs: int,
        dead_stack: bool = False,
    ) -> Reply:
        """Call a function. An `int` among the arguments is the address of that block."""
        words = [entry, runs, dead_stack, self._watchdog, len(arguments), len(blocks)]
        for argument in arguments:
            words += [True, argument.value] if isinstance(argument, Number) else [False, argument]
        for block in blocks:
            words += [len(block.contents), block.aligned]
        with suppress(BrokenPipeError):  # the read below reports it
            self._requests.write(struct.pack(f"={len(words)}I", *words))
            self._requests.write(b"".join(block.contents for block in blocks))
            self._requests.flush()
        status, cycles, stack, silence = _REPLY.unpack(self._read(_REPLY.size))
        contents = [self._read(len(block.contents)) for block in blocks]
        left = self._read(stack if dead_stack else 0)
        trace = self._read_trace() if self._traced else None
        return Reply(status, cycles, stack, silence, contents, left, trace)

    def _read_trace(self) -> Trace:
        path, addresses, *uses, count = _TRACE.unpack(self._read(_TRACE.size))
        caches = {"icache": CacheUse(*uses[:2]), "dcache": CacheUse(*uses[2:])}
        rows = _TALLY.iter_unpack(self._read(count * _TALLY.size))
        return Trace(
            path,
            addresses,
            {name: use for name, use in caches.items() if use.accesses},
            {address: (runs, cycles) for address, runs, cycles in rows},
        )

    def _read(self, size: int) -> bytes:
        data = self._replies.read(size)
        if len(data) < size:
            code = self._process.wait()
            ending = strsignal(-code) if code < 0 else f"exit status {code}"
            raise RunnerStoppedError(self._log.read_text(errors="replace") or ending)
        return data


@contextmanager
def start(
    program: Program, log: Path, *, traced: bool = False, caches: bool = False
) -> Iterator[Runner]:
    mode = str(_TRACED * traced | _CACHED * caches)
    command = [part.replace(MODE, mode) for part in program.command]
    pipe = subprocess.PIPE
    with (
        log.open("wb") as errors,
        suppress(BrokenPipeError),  # from closing the pipe to a runner that has stopped
        subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=errors) as process,
    ):
        try:
            yield Runner(process, log, traced and program.listing is not None, program.watchdog)
        finally:
            process.kill()
