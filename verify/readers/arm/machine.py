"""Decoding ARM and Thumb assembly, and running a function under the AAPCS."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from curvesmith.model import Target
from curvesmith.verify.readers.arm import instructions as arm
from curvesmith.verify.readers.arm.operands import (
    Flexible,
    flexible,
    memory,
    number,
    register,
    register_list,
)
from curvesmith.verify.readers.arm.state import LR, PC, SP, Cpu
from curvesmith.verify.readers.assembly.listing import SYMBOL, Dialect, Line
from curvesmith.verify.readers.assembly.program import (
    RETURNED,
    AssemblyProgram,
    Decoded,
    multiplying,
)
from curvesmith.verify.readers.source import Source
from curvesmith.verify.symbolic import terms
from curvesmith.verify.symbolic.memory import Region
from curvesmith.verify.symbolic.observations import Leak
from curvesmith.verify.symbolic.run import Run
from curvesmith.verify.symbolic.terms import Term
from curvesmith.verify.trouble import UnreadableError

_SAVED = range(4, 12)
_ARGUMENTS = 4
_SHIFTS = ("lsl", "lsr", "asr", "ror")
_FLAG_SETTERS = (*arm.LOGIC, *arm.ARITHMETIC, *_SHIFTS, "rrx", "neg", "mul")
# With the first of its registers that it reads.
_MULTIPLIES = {
    **dict.fromkeys(("mul", "muls", "mla", "mls"), (Leak.MULTIPLY, 1)),
    **dict.fromkeys(("umlal", "umaal"), (Leak.LONG_MULTIPLY, 0)),
    "umull": (Leak.LONG_MULTIPLY, 2),
}
_SIZES = {"": 4, "h": 2, "b": 1}
_MANY = {"ldm": False, "ldmia": False, "ldmdb": True, "stm": False, "stmia": False, "stmdb": True}


class ArmProgram(AssemblyProgram[Cpu]):
    def __init__(self, source: Source, target: Target) -> None:
        is_thumb = target.isa != "arm"
        dialect = Dialect(
            "@",
            r"\.rodata",
            {".byte": 1, ".hword": 2, ".word": 4},
            ".inst.w" if is_thumb else ".inst",
            code_alignment=4,
            preamble=(".syntax unified", ".thumb" if is_thumb else ".arm"),
            harmless=r"\.eabi_attribute \w+, ?\d+",
            function_mark=".thumb_func" if is_thumb else "",
            pool=".ltorg",
        )
        super().__init__(source, target, dialect)

    def defines(self, name: str) -> bool:
        # Without its type, a symbol does not tell the linker which instruction set it is in.
        return super().defines(name) and self.listing.types.get(name) == "function"

    def enter(self, run: Run, name: str, arguments: Sequence[Region | Term]) -> Term:
        if len(arguments) > _ARGUMENTS:
            raise UnreadableError("arguments on the stack")
        cpu = Cpu(run, self.target.ram)
        for n, argument in enumerate(arguments):
            cpu.r[n] = (
                cpu.memory.place(argument, argument.alignment)
                if isinstance(argument, Region)
                else terms.resize(argument, 32)
            )
        cpu.r[LR], cpu.pc = cpu.memory.link(RETURNED), self.listing.labels[name]
        self._finish(cpu, _SAVED)
        return cpu.r[0]

    def _decode(self, index: int, line: Line) -> Decoded:
        name, operands = re.sub(r"\.[nw]$", "", line.mnemonic), line.operands
        sets_flags = name.endswith("s") and name[:-1] in _FLAG_SETTERS
        decoded = (
            _data_processing(name[: len(name) - sets_flags], sets_flags, operands)
            or _bit_manipulation(name, operands)
            or self._transfer(name, operands)
            or self._control(index, name, operands)
        )
        if not decoded:
            raise UnreadableError(f"the instruction `{line.mnemonic}` with these operands")
        if name in _MULTIPLIES:
            leak, first = _MULTIPLIES[name]
            return multiplying(decoded, leak, decoded[1][first:])
        return decoded

    def _transfer(self, name: str, operands: Sequence[str]) -> Decoded | None:
        loads = name.startswith("ld")
        match name[:3], name[3:], operands:
            case "ldr", "", [d, literal] if literal.startswith("="):
                table = literal[1:] if re.fullmatch(SYMBOL, literal[1:]) else None
                if table is None:
                    return _load_literal, (register(d), terms.const(number(literal, lead="="), 32))
                if table in self.listing.tables:
                    return self._load_table, (register(d), table)
            case "ldr" | "str", "d", [first, second, *place] if first != second:
                if self.target.isa == "arm":
                    raise UnreadableError("a pair of words, which ARMv5 needs aligned to 8 bytes")
                pair = register(first), register(second)
                return partial(arm.transfer, loads, 4), (pair, memory(place))
            case "ldr" | "str", suffix, [data, *place] if suffix in _SIZES:
                single = (register(data, or_pc=name == "ldr"),)
                return partial(arm.transfer, loads, _SIZES[suffix]), (single, memory(place))
            case _, _, [base, listed] if name in _MANY:
                moves = register(base.removesuffix("!")), base.endswith("!"), register_list(listed)
                return partial(arm.transfer_many, loads, _MANY[name]), moves
            case _, _, [listed] if name in ("push", "pop"):
                many = partial(arm.transfer_many, name == "pop", name == "push")
                return many, (SP, True, register_list(listed))
        return None

    def _load_table(self, cpu: Cpu, d: int, name: str) -> None:
        _load_literal(cpu, d, cpu.memory.table(name, self.listing.tables[name]))

    def _control(self, index: int, name: str, operands: Sequence[str]) -> Decoded | None:
        match name, operands:
            case "nop", []:
                return lambda cpu: None, ()
            case "bx", [link]:
                return lambda cpu, n: cpu.write(PC, cpu.r[n]), (register(link),)
            case "bl", [label]:
                call = Cpu.call_global if label in self.listing.exported else Cpu.call
                return call, (self.listing.target(label, index),)
            case "b", [label]:
                return self._jump(index, label, lambda cpu: True)
            case "cbz" | "cbnz", [tested, label]:
                n, on_zero = register(tested), name == "cbz"
                return self._jump(
                    index, label, lambda cpu: cpu.run.decide(terms.is_zero(cpu.r[n])) == on_zero
                )
            case _, [label] if name[0] == "b" and name[1:] in arm.CONDITIONS:
                test, outcome = arm.CONDITIONS[name[1:]]
                return self._jump(
                    index, label, lambda cpu: cpu.run.decide(test(cpu.flag)) == outcome
                )
        return None

    def _jump(self, index: int, label: str, is_taken: Callable[[Cpu], bool]) -> Decoded:
        target = self.listing.target(label, index)
        is_linked = self.listing.is_far(label, index)

        def branch(cpu: Cpu) -> None:
            if is_taken(cpu):
                cpu.pc = target
                if is_linked:
                    cpu.pass_veneer()

        return branch, ()


def _load_literal(cpu: Cpu, d: int, value: Term) -> None:
    cpu.write(d, value)
    cpu.forget("NZ")  # an assembler may make a `movs` of a byte, which keeps the carry


def _data_processing(name: str, sets_flags: bool, operands: Sequence[str]) -> Decoded | None:
    def operation(name: str, d: int | None, n: int, second: Flexible) -> Decoded:
        kind = arm.logic if name in arm.LOGIC else arm.arithmetic
        return partial(kind, name, sets_flags or d is None), (d, n, second)

    match name, operands:
        case "mov" | "mvn", [d, *second]:
            return operation(name, register(d), 0, flexible(second))
        case _, [n, *second] if name in arm.COMPARISONS:
            return operation(arm.COMPARISONS[name], None, register(n), flexible(second))
        case "neg", [d, n]:
            return operation("rsb", register(d), register(n), Flexible(0))
        case "rrx", [d, m]:
            return operation("mov", register(d), 0, flexible([m, "rrx"]))
        case _, [d, _] | [d, _, _] if name in _SHIFTS:
            shifted = flexible([operands[-2], f"{name} {operands[-1]}"])
            return operation("mov", register(d), 0, shifted)
        case _, [d, second] if name in arm.LOGIC or name in arm.ARITHMETIC:
            return operation(name, register(d), register(d), flexible([second]))
        case _, [d, n, *second] if name in arm.LOGIC or name in arm.ARITHMETIC:
            return operation(name, register(d), register(n), flexible(second))
        case "mul", [d, _] | [d, _, _]:
            return partial(arm.multiply, sets_flags), [*map(register, (d, *operands[-2:]))]
        case "mla", [_, _, _, _]:
            return partial(arm.multiply, False), [*map(register, operands)]
        case "mls", [_, _, _, _]:
            return arm.multiply_subtract, [*map(register, operands)]
        case "umull" | "umlal" | "umaal", [_, _, _, _]:
            return partial(arm.multiply_long, name), [*map(register, operands)]
    return None


def _bit_manipulation(name: str, operands: Sequence[str]) -> Decoded | None:
    match name, operands:
        case _, [d, m] if name in arm.UNARY:
            return lambda cpu, d, m: cpu.write(d, arm.UNARY[name](cpu.r[m])), (
                register(d),
                register(m),
            )
        case "movw", [d, half]:
            return Cpu.write, (register(d), terms.const(number(half, range(2**16)), 32))
        case "movt", [d, half]:
            return arm.insert_field, (
                register(d),
                terms.const(number(half, range(2**16)), 16),
                16,
                16,
            )
        case "ubfx" | "sbfx" | "bfi", [d, n, lowest, size]:
            low = number(lowest, range(32))
            span = register(d), register(n), low, number(size, range(1, 33 - low))
            if name == "bfi":
                return lambda cpu, d, n, *field: arm.insert_field(cpu, d, cpu.r[n], *field), span
            return partial(arm.extract_field, name == "sbfx"), span
    return None
