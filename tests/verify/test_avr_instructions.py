"""The modelled meaning of each AVR instruction, against libsimavr on random states."""

import random
from pathlib import Path

import pytest

from curvesmith.targets import TARGETS
from curvesmith.verify.readers.avr.instructions import INSTRUCTIONS
from curvesmith.verify.readers.avr.machine import AvrProgram
from curvesmith.verify.readers.avr.state import SREG, Cpu
from curvesmith.verify.readers.source import Source
from curvesmith.verify.symbolic.memory import Region
from curvesmith.verify.symbolic.run import Run
from curvesmith.verify.symbolic.terms import PLACEMENT, concat, const, var
from curvesmith.verify.symbolic.walks import substitute
from tests.support import tools

pytestmark = pytest.mark.xdist_group("avr stepper")

DATA_BYTES, RAM, STACK = 0x400, range(0x1C0, 0x280), 0x380
SP_ADDRESS, SREG_ADDRESS = 0x5D, 0x5F
TRIALS = 96
TARGET = TARGETS["atmega128"]
# Return addresses are symbols in the model; every call in a proved kernel exercises these.
CALLS = {"call", "rcall", "ret"}
EDGES = (0, 1, 0x0F, 0x10, 0x7F, 0x80, 0xFF)


def operand(kind, rng, mnemonic):
    low = rng.randrange(26 if mnemonic in ("ld", "st", "lpm") else 32)
    return {
        "r": f"r{rng.choice([low, 5])}",
        "h": f"r{rng.randrange(16, 32)}",
        "e": f"r{rng.randrange(0, 32, 2)}",
        "w": f"r{rng.randrange(24, 32, 2)}",
        "k": str(rng.choice([*EDGES, rng.getrandbits(8), -3])),
        "q": str(rng.randrange(64)),
        "b": str(rng.randrange(8)),
        "i": rng.choice(["0x3d", "0x3e", "0x3f"]) if mnemonic == "in" else "0x3f",
        "p": rng.choice(["{}", "{}+", "-{}"]).format(rng.choice("XYZ")),
        "z": rng.choice(["Z", "Z+"]),
        "o": f"{rng.choice('YZ')}+{rng.randrange(64)}",
        "l": "1f",
    }[kind]


def random_data(rng, kinds):
    data = bytearray(rng.randbytes(DATA_BYTES))
    data[0x20:0x100] = bytes(0xE0)
    data[:32] = [rng.choice(EDGES) if rng.random() < 0.5 else byte for byte in data[:32]]
    if set(kinds) & set("poz"):
        for low in (26, 28, 30):
            data[low : low + 2] = rng.choice([0x1FF, 0x200, 0x1D3]).to_bytes(2, "little")
    data[SP_ADDRESS : SP_ADDRESS + 2] = STACK.to_bytes(2, "little")
    data[SREG_ADDRESS] = rng.getrandbits(8)
    return data


@pytest.fixture(scope="module")
def stepper(tmp_path_factory):
    program = tmp_path_factory.mktemp("stepper") / "stepper"
    tools.run("gcc", Path(__file__).with_name("avr_stepper.c"), "-lsimavr", "-o", program)
    return program


def model_step(program, index, data, flash):
    """The data space after the instruction, and how many instructions further on it stops."""
    cpu = Cpu(Run({"SREG on entry": data[SREG_ADDRESS]}))
    cpu.r = [const(byte, 8) for byte in data[:32]]
    memory = Region("memory", len(RAM))
    memory.write(0, list((flash or data)[RAM.start : RAM.stop]))
    cpu.memory.tables = {"flash": memory} if flash else {}
    cpu.push(const(data[STACK + 1], 8))
    before = cpu.stack.top
    cpu.memory.starts = {memory: const(RAM.start, 16), cpu.stack: const(STACK + 1 - before, 16)}
    cpu.pc = index
    program.step(cpu)

    after = bytearray(data)
    after[:32] = [register.known for register in cpu.r]
    after[SREG_ADDRESS] = cpu.read_port(SREG).known
    after[SP_ADDRESS] += cpu.stack.top - before
    if cpu.stack.top < before:
        after[STACK] = cpu.pop().known
    if not flash:
        after[RAM.start : RAM.stop] = memory.cells
    return after, cpu.pc + cpu.skip - index


@pytest.mark.parametrize("mnemonic", sorted(set(INSTRUCTIONS) - CALLS))
def test_instruction(mnemonic, stepper, tmp_path):
    rng, kinds = random.Random(mnemonic), INSTRUCTIONS[mnemonic].operands
    lines = [
        f"{mnemonic} {', '.join(operand(kind, rng, mnemonic) for kind in kinds)}"
        for _ in range(TRIALS)
    ]
    text = "".join(f"{line}\nnop\nnop\n1: nop\n" for line in lines)
    (tmp_path / "a.S").write_text(text)
    tools.run("avr-gcc", "-mmcu=atmega128", "-nostdlib", "a.S", "-o", "a.elf", cwd=tmp_path)
    tools.run("avr-objcopy", "-O", "binary", "a.elf", "a.bin", cwd=tmp_path)
    flash = (tmp_path / "a.bin").read_bytes()
    stride = len(flash) // TRIALS
    states = [random_data(rng, kinds) for _ in lines]
    records = b"".join((i * stride).to_bytes(4, "little") + s for i, s in enumerate(states))
    replies = tools.run(stepper, tmp_path / "a.bin", stdin=records)[-len(records) :]

    program = AvrProgram(Source("a.S", text), TARGET)
    for i, (line, data) in enumerate(zip(lines, states, strict=True)):
        reply = replies[i * (4 + DATA_BYTES) :][: 4 + DATA_BYTES]
        left_in_slot = ((i + 1) * stride - int.from_bytes(reply[:4], "little")) // 2
        after, distance = model_step(program, 4 * i, data, flash if mnemonic == "lpm" else None)
        assert (after.hex(), distance) == (reply[4:].hex(), 4 - left_in_slot), line


@pytest.mark.parametrize("seed", range(4))
def test_arithmetic_on_an_unknown_address_agrees_with_that_on_a_known_one(seed):
    rng = random.Random(seed)
    choices = ["add", "adc", "sub", "sbc", "cp", "mov"]
    for _ in range(100):
        lines = [
            f"{rng.choice(choices)} r{rng.randrange(4)}, r{rng.randrange(4)}" for _ in range(6)
        ]
        program, values = AvrProgram(Source("a.S", "\n".join(lines)), TARGET), rng.randbytes(4)
        known = {f"r{n}": value for n, value in enumerate(values)}
        ends = []
        for registers in ([const(v, 8) for v in values], [var(r, 8, PLACEMENT) for r in known]):
            cpu = Cpu(Run({}))
            cpu.r[:4], cpu.pc = registers, 0
            for _ in lines:
                program.step(cpu)
            ends.append(substitute(concat([*cpu.r[:4], cpu.read_port(SREG)]), known).known)
        assert ends[0] == ends[1], lines
