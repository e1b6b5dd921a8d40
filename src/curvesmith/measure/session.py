"""Calls the functions of a built kernel, with bytes in and bytes out."""

import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from curvesmith.errors import Diagnostic, ProofFailedError
from curvesmith.measure import arm, avr, mac2424, native, qemu, runner, x86_64
from curvesmith.measure.api import Buffer, Header
from curvesmith.measure.program import ELEMENT_SIZE, Program, Workspace, quote
from curvesmith.measure.runner import Block, Number, Runner, RunnerStoppedError, Trace
from curvesmith.model import Kernel
from curvesmith.targets import is_mac2424

_Platform = Callable[[Workspace, str | None, Sequence[str]], Program]
_PLATFORMS: Mapping[str | None, _Platform] = {
    None: native.build,
    "avr": avr.build,
    **dict.fromkeys(("thumb1", "thumb2", "arm"), arm.build),
    "x86_64": x86_64.build,
    **dict.fromkeys(("aarch64", "riscv"), qemu.build),
}

# An output starts out as this, so that a function that fails to write or to zero it shows.
_UNWRITTEN = b"\xa5"


@dataclass(frozen=True)
class Result:
    status: int  # 0 from a function that returns nothing
    output: bytes  # the outputs end to end; DER is cut to the length that was given for it
    cycles: int  # from the call instruction to the return, both included
    stack: int  # bytes, the return address included
    trace: Trace | None = None  # from a session that is traced
    buffers: tuple[bytes, ...] = ()  # each output, whole
    dead_stack: bytes = b""  # if asked for: what the call left there, lowest address first
    silence: int | None = None  # the most cycles without a call of `P_watchdog`, if simulated


class Session:
    """A running kernel. Field elements go in and come out as their big-endian bytes."""

    def __init__(
        self, kernel: Kernel, prefix: str, header: Header, program: Program, runner: Runner
    ) -> None:
        self.kernel = kernel
        self.prefix = prefix
        self.header = header
        self.program = program
        self.functions = header.functions
        self.deepest_stack = 0
        self._runner = runner

    def call(
        self,
        name: str,
        *inputs: bytes,
        alias: int | Mapping[int, int] | None = None,
        runs: int = 1,
        dead_stack: bool = False,
    ) -> Result:
        """Call the function `name`, which is given without the prefix. Lengths pass themselves.

        Equal inputs are passed as one buffer. `alias` numbers an input whose buffer is also the
        first output, or maps outputs to inputs. Where the clock is not exact, `cycles` is the least
        of `runs` timings.

        Raises ProofFailedError if the function crashes, breaks the ABI or changes an input.
        """
        function = self.functions[name]
        try:
            operands = [
                self._operand(kind, data)
                for kind, data in zip(function.inputs, inputs, strict=True)
            ]
            aliases = {0: alias} if isinstance(alias, int) else alias
            result = self._call(name, operands, aliases, runs, dead_stack)
            if function.outputs == (Buffer.ELEMENT,):
                encoded = self._call("fe_to_bytes", [Block(result.output, aligned=True)])
                return replace(result, output=encoded.output)
            return result
        except RunnerStoppedError as fault:
            raise self.failure(name, inputs, "went wrong", *quote(str(fault))) from None

    def failure(
        self, name: str, inputs: Sequence[bytes], what: str, *notes: str
    ) -> ProofFailedError:
        """The error for a call that shows the code to be wrong."""
        shown = [f"input {number}: {data.hex()}" for number, data in enumerate(inputs, 1)]
        message = f"{name} {what} on {self.kernel.target.name}"
        return ProofFailedError(Diagnostic(message, notes=(*shown, *notes)))

    @cached_property
    def _sizes(self) -> dict[Buffer, int]:
        element = self._runner.call(self.program.entries[ELEMENT_SIZE], [], [], 1).status
        return {
            Buffer.ELEMENT: element,
            Buffer.LENGTH: self.program.size_t.size,
            **self.header.sizes,
        }

    def _operand(self, kind: Buffer, data: bytes) -> Block:
        if kind is Buffer.ELEMENT:
            element = self._call("fe_from_bytes", [self._operand(Buffer.ELEMENT_BYTES, data)])
            if element.status:
                raise self.failure("fe_from_bytes", [data], "refused an operand")
            return Block(element.output, aligned=True)
        if kind is not Buffer.STRING and len(data) != self._sizes[kind]:
            raise ValueError(f"{kind.name} takes {self._sizes[kind]} bytes, not {len(data)}")
        return Block(data, aligned=False)

    def _call(
        self,
        name: str,
        operands: Sequence[Block],
        aliases: Mapping[int, int] | None = None,
        runs: int = 1,
        dead_stack: bool = False,
    ) -> Result:
        function = self.functions[name]
        blocks = list(dict.fromkeys(operands))
        read: list[int | Number] = []
        for kind, operand in zip(function.inputs, operands, strict=True):
            read.append(blocks.index(operand))
            if kind is Buffer.STRING:
                read.append(Number(len(operand.contents)))
        shared = {out: blocks.index(operands[number]) for out, number in (aliases or {}).items()}
        written: dict[int, int] = {}  # the size of each output, by its block
        for number, kind in enumerate(function.outputs):
            if number not in shared:
                blocks.append(Block(b"", aligned=False))
            at = shared.get(number, len(blocks) - 1)
            written[at] = self._sizes[kind]
            blocks[at] = Block(
                blocks[at].contents.ljust(written[at], _UNWRITTEN),
                aligned=blocks[at].aligned or kind in (Buffer.ELEMENT, Buffer.LENGTH),
            )
        if len(written) < len(function.outputs):
            raise ValueError("two outputs cannot share a buffer")

        entry = self.program.entries[name]
        reply = self._runner.call(entry, blocks, [*written, *read], runs, dead_stack)
        for number, (before, after) in enumerate(zip(blocks, reply.contents, strict=True)):
            start = written.get(number, 0)
            if before.contents[start:] != after[start:]:
                raise self.failure(name, [o.contents for o in operands], "changed an input")
        self.deepest_stack = max(self.deepest_stack, reply.stack)
        buffers = tuple(reply.contents[at][:size] for at, size in written.items())
        output = b"".join(buffers)
        if Buffer.LENGTH in function.outputs:
            (length,) = self.program.size_t.unpack(buffers[1])
            if length > len(buffers[0]):
                raise self.failure(name, [o.contents for o in operands], "gave too great a length")
            output = output[:length]
        status = reply.status if function.has_status else 0
        silence = reply.silence if self.program.watchdog else None
        return Result(
            status,
            output,
            reply.cycles,
            reply.stack,
            reply.trace,
            buffers,
            reply.dead_stack,
            silence,
        )


@contextmanager
def open_session(
    kernel: Kernel,
    prefix: str,
    files: Mapping[str, str],
    *,
    compiler: str | None = None,
    flags: Sequence[str] = (),
    traced: bool = False,
    caches: bool = False,
    hooks: str | None = None,
) -> Iterator[Session]:
    """Build every source in `files` for the kernel's target, and start it.

    The default compilers and options are in docs/command.md. `flags` come after those.
    `traced` gives each simulated result its trace. `caches` models the target's, if it describes
    any; without it every access hits, and the run is faster. `hooks` is C that defines `P_sha256`
    and `P_watchdog` where the header asks for them; without it the harness brings its own.
    """
    with tempfile.TemporaryDirectory(prefix="curvesmith-") as folder:
        workspace = Workspace(Path(folder), kernel, prefix, files, hooks)
        build = mac2424.build if is_mac2424(kernel.target) else _PLATFORMS[kernel.target.isa]
        program = build(workspace, compiler, flags)
        log = Path(folder, "runner.log")
        with runner.start(program, log, traced=traced, caches=caches) as running:
            yield Session(kernel, prefix, workspace.header, program, running)
