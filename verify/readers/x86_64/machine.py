"""Decoding x86-64 assembly, and running a function under the System V ABI."""

from collections.abc import Sequence

from curvesmith.model import Target
from curvesmith.verify.readers.assembly.hosted import UNWINDING, HostedProgram
from curvesmith.verify.readers.assembly.listing import Dialect, Line
from curvesmith.verify.readers.assembly.program import RETURNED, Decoded
from curvesmith.verify.readers.source import Source
from curvesmith.verify.readers.x86_64 import avx, scalar, vector
from curvesmith.verify.readers.x86_64.operands import (
    NAMES,
    RAX,
    RBP,
    RBX,
    RCX,
    RDI,
    RDX,
    RSI,
    VECTOR_NAMES,
    operand,
)
from curvesmith.verify.readers.x86_64.state import FLAGS, Cpu, Effect
from curvesmith.verify.symbolic.memory import Region
from curvesmith.verify.symbolic.run import Run
from curvesmith.verify.symbolic.terms import Term
from curvesmith.verify.trouble import UnreadableError

_SAVED = (RBX, RBP, 12, 13, 14, 15)
_DIALECT = Dialect(
    "#",
    r"\.rodata",
    {".byte": 1, ".short": 2, ".long": 4, ".quad": 8},
    word="",
    code_alignment=64,
    harmless=UNWINDING,
    mnemonic=r"[A-Za-z]\w*",
    operand_characters=r"\w\s.,$%@()+-",
)


class X86Program(HostedProgram[Cpu]):
    ARGUMENTS = (RDI, RSI, RDX, RCX, 8, 9)

    def __init__(self, source: Source, target: Target) -> None:
        super().__init__(source, target, _DIALECT)

    def enter(self, run: Run, name: str, arguments: Sequence[Region | Term]) -> Term:
        cpu = Cpu(run, avx.EXTENSION in self.target.extensions)
        self._pass(cpu, arguments)
        cpu.push(cpu.memory.link(RETURNED))
        cpu.pc = self.listing.labels[name]
        self._finish(cpu, _SAVED)
        return cpu.r[RAX]

    def _name(self, register: int) -> str:
        return NAMES[64][register]

    def _decode(self, index: int, line: Line) -> Decoded:
        name, effect = line.mnemonic, self._control(index, line)
        if name in avx.INSTRUCTIONS and avx.EXTENSION not in self.target.extensions:
            raise UnreadableError(
                f"`{name}` needs the extension `{avx.EXTENSION}`, which is not on"
            )
        if not effect:
            operands = [operand(text, self.listing.tables) for text in line.operands]
            decoder = vector.INSTRUCTIONS.get(name) or avx.INSTRUCTIONS.get(name)
            effect = (decoder(operands) if decoder else None) or scalar.decode(name, operands)
        if not effect:
            raise UnreadableError(f"the instruction `{name}` with these operands")
        return effect, ()

    def _control(self, index: int, line: Line) -> Effect | None:
        match line.mnemonic, line.operands:
            case "ret" | "retq", []:
                return _return
            case "jmp", [label]:
                return self._goto(index, label.removesuffix("@PLT"))
            case "call" | "callq", [label]:
                go = self._goto(index, label.removesuffix("@PLT"))

                def call(cpu: Cpu) -> None:
                    cpu.push(cpu.memory.link(cpu.pc))
                    go(cpu)

                return call
            case name, [label] if name[0] == "j" and name[1:] in scalar.CONDITIONS:
                holds, go = scalar.CONDITIONS[name[1:]], self._goto(index, label)
                return lambda cpu: go(cpu) if cpu.run.decide(holds(cpu)) else None
        return None

    def _check_entry(self, cpu: Cpu) -> None:
        cpu.require_aligned_stack("at a call", pushed=8)

    def _pass_dynamic_linker(self, cpu: Cpu) -> None:
        for n in (RAX, 10, 11):
            cpu.r[n] = cpu.unknown(self._name(n), 64)
        cpu.v[8:] = [cpu.unknown(name, 128) for name in VECTOR_NAMES[8:]]
        cpu.high = [cpu.unknown("a high lane", 128) for _ in cpu.high]
        cpu.forget(FLAGS)
        cpu.stack.lose_red_zone()


def _return(cpu: Cpu) -> None:
    cpu.pc = cpu.memory.follow(cpu.pop())
