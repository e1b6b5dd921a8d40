"""Runs lines of x86-64 or AArch64 assembly on the CPU and on the verifier's model, from one state.

A state is general registers, flags, vector registers, then memory whose upper part is the stack.
"""

import platform
import re
from dataclasses import dataclass, replace

import pytest

from curvesmith.targets import TARGETS
from curvesmith.verify.readers.source import Source
from curvesmith.verify.symbolic.memory import Region
from curvesmith.verify.symbolic.run import Run
from curvesmith.verify.symbolic.terms import const
from curvesmith.verify.symbolic.walks import substitute
from tests.support import tools

STATE, FLAGS_AT, VECTORS_AT, MEMORY_AT, STACK_AT, SIZE = 0x1000_0000, 128, 144, 400, 656, 976
POINTER, STACK = STATE + MEMORY_AT + 128, STATE + SIZE - 64
TAKEN_AT = FLAGS_AT + 8  # set if the line jumps to `1f`
TABLE = '.section .rodata.t,"a",%progbits\n.balign 16\n.Ltable:\n' + "".join(
    f".quad {3**k}\n" for k in range(36, 40)
)
_EDGES = (0, 1, 7, 8, 31, 32, 63, 64, 0x7F, 0x80, 0xFF, 2**15, 2**31 - 1, 2**31, 2**32 - 1, 2**63)


@dataclass(frozen=True)
class Machine:
    target: str
    program: type
    cpu: type
    registers: tuple[int, ...]  # the model's numbers of those in a state
    pointer: int  # the places in a state of a pointer, of a small index and of the stack pointer
    index: int
    stack_pointer: int
    flags: dict[str, int]  # their bits
    jump: str
    frame: str  # it runs each of `cases` on its own entry of `states`, and prints the state after
    extensions: tuple[str, ...] = ()


def expand(form, choices):
    return re.sub(r"[A-Z]+[0-9]*(?![a-z])", lambda word: str(choices[word[0]]()), form)


def random_state(machine, rng):
    def word():
        edge = rng.choice(_EDGES)
        return rng.choice([rng.getrandbits(64), rng.getrandbits(64), edge, ~edge % 2**64])

    words = [word() for _ in range(SIZE // 8)]
    words[machine.pointer], words[machine.stack_pointer] = POINTER, STACK
    words[machine.index] = 16 * rng.randrange(2)
    words[FLAGS_AT // 8] = sum(rng.getrandbits(1) << bit for bit in machine.flags.values())
    words[TAKEN_AT // 8] = 0
    return b"".join(w.to_bytes(8, "little") for w in words)


def run_on_cpu(machine, assembler, lines, states, folder):
    cases = "".join(
        f".Lcase{i}:\n{line}\n{machine.jump} passed\n1: {machine.jump} taken\n"
        for i, line in enumerate(lines)
    )
    addresses = "".join(f".quad .Lcase{i}\n" for i in range(len(lines)))
    (folder / "states").write_bytes(b"".join(states))
    (folder / "a.s").write_text(
        f".text\n.global _start\n{machine.frame}\n{cases}{TABLE}"
        f'.data\n.balign 16\nstates: .incbin "states"\ncases:\n{addresses}.quad 0\nturn: .quad 0\n'
        f'.section .state,"aw",%progbits\nstate: .space {SIZE}\n'
    )
    tools.run(*assembler, "-c", "a.s", cwd=folder)
    tools.run("ld.lld", f"--section-start=.state={STATE:#x}", "a.o", "-o", "a", cwd=folder)
    isa = TARGETS[machine.target].isa
    emulator = () if platform.machine() == isa else (f"qemu-{isa}",)
    output = tools.run(*emulator, str(folder / "a"))
    assert len(output) == SIZE * len(lines)
    return [output[i : i + SIZE] for i in range(0, len(output), SIZE)]


def _number(state, at, size=8):
    return int.from_bytes(state[at : at + size], "little")


def read(machine, line):
    source = Source("a.S", f".text\n{line}\nnop\nnop\n1: nop\n{TABLE}")
    return machine.program(source, replace(TARGETS[machine.target], extensions=machine.extensions))


def _finish(program, cpu):
    """Whether the line jumped."""
    end = program.listing.target("1f", 0) - 2
    cpu.pc = 1
    while cpu.pc < end:
        program.step(cpu)
    return cpu.pc > end


def check(machine, line, before, after):
    """What the model leaves undefined is not compared, so it may only be flags or dead stack."""
    cpu, memory = machine.cpu(Run({})), Region("memory", STACK_AT - MEMORY_AT)
    memory.write(0, list(before[MEMORY_AT:STACK_AT]))
    cpu.memory.place(memory, 16)
    cpu.stack.move(cpu.stack.top - 64)
    cpu.stack.cells[STACK_AT - SIZE :] = before[STACK_AT:]
    cpu.memory.starts = {
        memory: const(STATE + MEMORY_AT, 64),
        cpu.stack: const(STACK - cpu.stack.top, 64),
    }
    for i, n in enumerate(machine.registers):
        cpu.r[n] = const(_number(before, 8 * i), 64)
    cpu.v[:16] = [const(_number(before, VECTORS_AT + 16 * i, 16), 128) for i in range(16)]

    def take_flags(names, state):
        flags = _number(state, FLAGS_AT)
        cpu.flags.update({n: lambda n=n: const(flags >> machine.flags[n], 1) for n in names})

    take_flags(machine.flags, before)
    cpu.forget = lambda names: take_flags(names, after)
    assert _finish(read(machine, line), cpu) == bool(after[TAKEN_AT]), line
    for i, n in enumerate(machine.registers):
        assert cpu.r[n].known == _number(after, 8 * i), line
    for i in range(16):
        assert cpu.v[i].known == _number(after, VECTORS_AT + 16 * i, 16), line
    for name, bit in machine.flags.items():
        assert cpu.flag(name).known == _number(after, FLAGS_AT) >> bit & 1, (line, name)
    assert bytes(memory.cells) == after[MEMORY_AT:STACK_AT], line
    stack = zip(cpu.stack.cells[STACK_AT - SIZE :], after[STACK_AT:], strict=True)
    assert all(cell == byte for cell, byte in stack if isinstance(cell, int)), line


def check_unknown(machine, line, seed):
    """A proof builds terms where a run folds constants. The two must agree."""
    program = read(machine, line)

    def results(run):
        cpu = machine.cpu(run)
        initial = {*cpu.r, *cpu.v}
        _finish(program, cpu)
        return [*cpu.r, *cpu.v, *map(cpu.flag, machine.flags)], initial

    (unknown, untouched), run = results(Run()), Run({}, seed)
    for term, known in zip(unknown, results(run)[0], strict=True):
        if term not in untouched and (value := substitute(term, run.values).known) is not None:
            assert value == known.known, line
        else:
            assert term in untouched or term.width == 1, line  # a flag may be undefined


def trials(quick, full):
    return pytest.mark.parametrize("trials", [quick, pytest.param(full, marks=pytest.mark.full)])
