"""The modelled meaning of each ARM instruction, against Unicorn on random states."""

import random
import re
from dataclasses import replace

import pytest
from unicorn import UC_ARCH_ARM, UC_MODE_ARM, UC_MODE_THUMB, Uc, arm_const

from curvesmith.targets import TARGETS
from curvesmith.verify.readers.arm import instructions
from curvesmith.verify.readers.arm.machine import ArmProgram
from curvesmith.verify.readers.arm.state import SP, Cpu
from curvesmith.verify.readers.source import Source
from curvesmith.verify.symbolic.memory import Region
from curvesmith.verify.symbolic.run import Run
from curvesmith.verify.symbolic.terms import concat, const
from curvesmith.verify.symbolic.walks import substitute
from tests.support import tools

TRIALS, SLOT, RAM, RAM_BYTES, STACK = 48, 16, 0x20000, 0x400, 0x30800
EDGES = (0, 1, 31, 32, 33, 0xFF, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF)
REGISTERS = [getattr(arm_const, f"UC_ARM_REG_R{n}") for n in range(15)]
CPUS = {"thumb1": "cortex-m0plus", "thumb2": "cortex-m4", "arm": "xscale"}

# D and E are distinct registers; R is any; r7 is a pointer and r6 a small index.
THUMB1 = [
    *(
        f"{op}s D, R"
        for op in [
            "and",
            "orr",
            "eor",
            "bic",
            "mov",
            "mvn",
            "adc",
            "sbc",
            "lsl",
            "lsr",
            "asr",
            "ror",
        ]
    ),
    *(f"{op}s D, R, {second}" for op in ("add", "sub") for second in ("R", "#5")),
    *(f"{op}s D, R, #SHIFT" for op in ("lsl", "lsr", "asr")),
    *(
        f"{op} D, R"
        for op in [
            "uxtb",
            "uxth",
            "sxtb",
            "sxth",
            "rev",
            "rev16",
            "cmp",
            "cmn",
            "tst",
            "mov",
            "add",
            "negs",
        ]
    ),
    *(
        "movs D, #BYTE",
        "cmp R, #BYTE",
        "rsbs D, R, #0",
        "muls D, E, D",
        "adds D, D, D",
        "sbcs D, D",
    ),
    *("adcs D, D", "mov r9, R", "nop", "b 1f", *(f"b{c} 1f" for c in instructions.CONDITIONS)),
    *(
        f"{op}{size} D, [r7, {to}]"
        for op in ("ldr", "str")
        for size in ("", "h", "b")
        for to in ("#8", "r6")
    ),
    *("ldm r7!, {r0, r2-r4}", "stmia r7!, {r1, r5}", "ldm r7, {r1, r7}", "push {r1, r4, lr}"),
    *("pop {r0, r3}", "sub sp, #16", "add sp, sp, #4", "add D, sp, #8", "ldr D, [sp, #4]"),
]
SHARED = [
    *(
        f"{op}{s} D, R, {second}"
        for op in ["and", "orr", "eor", "bic", "add", "adc", "sub", "sbc", "rsb"]
        for s in ("", "s")
        for second in ("R", "R, KIND #SHIFT", "#BYTE", "R, rrx")
    ),
    *(
        f"{op}{s} D, R, {by}"
        for op in ("lsl", "lsr", "asr", "ror")
        for s in ("", "s")
        for by in ("R", "#SHIFT")
    ),
    *("mvns D, R, KIND #SHIFT", "teq R, R, lsr #32", "rrxs D, R", "mov D, #0xff00", "clz D, R"),
    *("mul D, E, R", "mla D, E, R, R", "umull D, E, r8, R", "umlal D, E, r8, R", "adds D, R, #-1"),
    *("movs r8, #BYTE", "mvns D, #BYTE"),
    *("ldr D, [r7], #4", "str D, [r7, #-8]!", "ldrb D, [r7, r6, lsl #1]", "ldrd r2, r3, [r7, #8]"),
    *("strd r4, r5, [r7], #8", "ldmdb r7!, {r0-r2}", "stmdb r7, {r3, r9}", "str D, [sp, #-4]!"),
]
FORMS = {
    "thumb1": THUMB1,
    "thumb2": [
        *THUMB1,
        *SHARED,
        *(
            "orn D, R, R",
            "rbit D, R",
            "mls D, R, R, R",
            "umaal D, E, R, R",
            "umlal D, E, D, E",
            "movw D, #0x1234",
            "movt D, #0xbeef",
            "cbz R, 1f",
            "cbnz R, 1f",
        ),
        *(f"{op} D, R, #BIT, #1" for op in ("ubfx", "sbfx", "bfi")),
        *(f"{op} D, R, #3, #13" for op in ("ubfx", "sbfx", "bfi")),
    ],
    "arm": [
        *(form for form in THUMB1 if not re.match(r"[us]xt|rev|muls", form)),
        *(form for form in SHARED if not re.match(r"ldrd|strd", form)),
        *("eors D, R, R, KIND R", "add D, R, R, KIND R"),
    ],
}


def instance(form, rng):
    d, e = rng.sample(range(6), 2)
    choices = {
        "D": lambda: f"r{d}",
        "E": lambda: f"r{e}",
        "R": lambda: f"r{rng.randrange(6)}",
        "KIND": lambda: rng.choice(["lsl", "lsr", "asr", "ror"]),
        "SHIFT": lambda: rng.randrange(1, 32),
        "BIT": lambda: rng.randrange(32),
        "BYTE": lambda: rng.randrange(256),
    }
    return re.sub(r"\b[A-Z]+\b", lambda word: str(choices[word[0]]()), form)


def emulated(emulator, address, registers, flags, data):
    emulator.mem_write(RAM, data)
    emulator.mem_write(STACK - RAM_BYTES // 2, data)
    emulator.reg_write(arm_const.UC_ARM_REG_APSR_NZCV, flags << 28)
    emulator.reg_write_batch(list(zip(REGISTERS, registers, strict=True)))
    emulator.emu_start(address, 0, count=1)
    after = list(emulator.reg_read_batch(REGISTERS))
    return (
        after,
        emulator.reg_read(arm_const.UC_ARM_REG_APSR_NZCV) >> 28,
        bytes(emulator.mem_read(RAM, RAM_BYTES))
        + emulator.mem_read(after[SP], STACK + 16 - after[SP]),
        emulator.reg_read(arm_const.UC_ARM_REG_PC) % SLOT == 0,
    )


def modelled(program, index, registers, flags, data, true_flags):
    cpu, memory = Cpu(Run({})), Region("memory", RAM_BYTES)
    memory.write(0, list(data))
    cpu.memory.place(memory, 4)
    cpu.stack.push(const(int.from_bytes(data[RAM_BYTES // 2 :][:16], "little"), 128))
    cpu.memory.starts = {memory: const(RAM, 32), cpu.stack: const(STACK - cpu.stack.top, 32)}
    cpu.r, cpu.pc = [const(value, 32) for value in registers], index
    cpu.flags = {name: lambda i=i: const(flags >> i, 1) for i, name in enumerate("VCZN")}
    # A flag that the model gives up on is taken from the emulator.
    cpu.forget = lambda names: cpu.flags.update(
        {n: lambda n=n: const(true_flags >> "VCZN".index(n), 1) for n in names}
    )
    program.step(cpu)
    stack = cpu.stack.cells[cpu.stack.top :]
    below = data[RAM_BYTES // 2 + 16 - len(stack) :]
    return (
        [register.known for register in cpu.r],
        concat(map(cpu.flag, "VCZN")).known,
        bytes(
            [
                *memory.cells,
                *(old if new is None else new for new, old in zip(stack, below, strict=False)),
            ]
        ),
        cpu.pc != index + 1,
    )


@pytest.mark.parametrize("isa", CPUS)
def test_instructions(isa, tmp_path):
    rng, mode = random.Random(isa), "arm" if isa == "arm" else "thumb"
    lines = [instance(form, rng) for form in FORMS[isa] for _ in range(TRIALS)]
    preamble = f".syntax unified\n.{mode}\n"
    slots = "".join(f"{line}\nnop\nnop\n.balign {SLOT}\n1:\n" for line in lines)
    (tmp_path / "a.s").write_text(preamble + slots)
    tools.run("arm-none-eabi-as", f"-mcpu={CPUS[isa]}", "a.s", "-o", "a.o", cwd=tmp_path)
    tools.run("arm-none-eabi-objcopy", "-O", "binary", "a.o", "a.bin", cwd=tmp_path)
    emulator = Uc(UC_ARCH_ARM, UC_MODE_ARM if isa == "arm" else UC_MODE_THUMB)
    emulator.mem_map(0, 0x200000)
    emulator.mem_write(0x100000, (tmp_path / "a.bin").read_bytes())
    source = Source("a.S", preamble + slots.replace(f".balign {SLOT}\n", ""))
    program = ArmProgram(source, replace(TARGETS["c"], isa=isa))
    for i, line in enumerate(lines):
        registers = [rng.choice([rng.getrandbits(32), rng.choice(EDGES)]) for _ in REGISTERS]
        registers[6], registers[7], registers[SP] = 4 * rng.randrange(16), RAM + 0x100, STACK
        state = registers, rng.getrandbits(4), rng.randbytes(RAM_BYTES)
        expected = emulated(emulator, 0x100000 + i * SLOT + (isa != "arm"), *state)
        assert modelled(program, 3 * i, *state, expected[1]) == expected, line


@pytest.mark.parametrize("kind", ["lsl", "lsr", "asr", "ror"])
def test_a_shift_by_an_unknown_count_agrees_with_one_by_a_known_count(kind):
    source = Source("a.S", f".syntax unified\n.arm\n{kind}s r0, r1, r2")
    program, rng = ArmProgram(source, replace(TARGETS["c"], isa="arm")), random.Random(kind)

    def result(run):
        cpu = Cpu(run)
        cpu.pc = 0
        program.step(cpu)
        return concat([cpu.r[0], *map(cpu.flag, "NZC")])

    unknown = result(Run())
    for count in (*range(36), 64, 255, 256, 257):
        run = Run({"r2 on entry": count}, rng.random())
        known = result(run)
        assert substitute(unknown, {"flag C, time 1": 0, **run.values}).known == known.known
