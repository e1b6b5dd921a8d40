"""The AVR passes, in order, and the file that they make."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from curvesmith.generator.backends.avr import (
    added,
    addressing,
    allocator,
    frame,
    loops,
    lowering,
    peephole,
    printer,
    selector,
    steps,
)
from curvesmith.generator.backends.backend import Cost, aliasing, heading, render, wrap
from curvesmith.generator.extensions import macros, recognise, usage
from curvesmith.generator.ir.routines import Names
from curvesmith.generator.ir.words import PAGE, Call, Cell, Function, Table, walk
from curvesmith.generator.machine import Machine
from curvesmith.generator.passes import dead_code, scheduler
from curvesmith.generator.program import Program
from curvesmith.isa.avr import RETURN_ADDRESS_BYTES
from curvesmith.isa.opcodes import Opcode

_REGISTERS = {f"r{number}": number for number in range(32)}


@dataclass(frozen=True)
class Compiled:
    code: loops.Code
    clobbered: frozenset[int]  # by the function and its helpers
    cost: Cost


class AvrBackend:
    writes_assembly = True

    def __init__(self, names: Names, may_multiply: bool, opcodes: Sequence[Opcode] = ()) -> None:
        # Of the 24 registers that hold data, two are left for loads and for a constant.
        self.machine = Machine(
            word=8,
            most_arguments=len(steps.ARGUMENT_REGISTERS),
            held_words=22,
            unroll_limit=None,
            carry_chain=7,
            may_multiply=may_multiply,
            matches=recognise.select(opcodes, 8, added.is_usable),
        )
        self._names = names
        self._compiled: dict[Function, Compiled] = {}

    def compile(self, function: Function) -> Compiled:
        if function not in self._compiled:
            self._compiled[function] = self._tail_call(function) or self._run_passes(function)
        return self._compiled[function]

    def _run_passes(self, function: Function) -> Compiled:
        body = dead_code.remove_dead_code(function.body)
        body = dead_code.remove_dead_code(lowering.lower(body, self.machine.may_multiply))
        body = scheduler.schedule(body)
        selection = selector.select(function, body, self.machine)
        allocation = allocator.allocate(selection)
        addressed = addressing.address(function, allocation, self._names)
        addressed = replace(addressed, code=peephole.improve(addressed.code))
        clobbered = frozenset(frame.written_registers(addressed.code)).union(
            *(self.compile(callee).clobbered for callee in function.callees())
        )
        code = frame.wrap_in_frame(addressed, clobbered, function.is_helper)
        pushes = sum(line.mnemonic == "push" for line in loops.flatten(code))
        stack = RETURN_ADDRESS_BYTES + pushes + addressed.frame_size
        return Compiled(code, clobbered, _cost(code, stack))

    def _tail_call(self, function: Function) -> Compiled | None:
        """A kernel that only hands its arguments on to another is a jump."""
        match function.body:
            case [Call(callee=callee, pointers=pointers)] if not callee.is_helper:
                if pointers == tuple(map(Cell, function.arrays)):
                    code: loops.Code = [steps.op("jmp", self._names.symbol(callee.name))]
                    return Compiled(code, frozenset(), _cost(code, 0))
        return None

    def cost(self, function: Function) -> Cost:
        return self.compile(function).cost

    def table_size(self, table: Table) -> int:
        # The assembler pads a section to its alignment.
        return -(-len(printer.table_bytes(table)) // PAGE) * PAGE

    def table_padding(self) -> int:
        return 2 * PAGE

    def assembly(self, program: Program, context: Mapping[str, object]) -> str:
        tables = [
            {
                "symbol": self._names.symbol(table.name),
                "summary": table.summary,
                "planes": table.bits // 8,
                "rows": printer.print_table(table),
            }
            for table in program.tables()
        ]
        functions = [
            {
                "symbol": self._names.symbol(function.name),
                "is_global": not function.is_helper,
                "comment": self._comment(function),
                "lines": printer.print_code(loops.flatten(self.compile(function).code)),
            }
            for function in program.functions.values()
        ]
        lines = (line for f in program.functions.values() for line in self.compile(f).code)
        kept = [line.counter for line in lines if isinstance(line, loops.Repeat)]
        opcodes = usage.opcodes_used(program, self.machine)
        contents = {
            "macros": macros.definitions(opcodes, ".word", ";", _REGISTERS),
            "tables": tables,
            "functions": functions,
            "has_loops": bool(kept),
            "has_counts": any(loop.count for loop in kept),
        }
        return render("avr", "assembly.S.j2", {**context, **contents})

    def _comment(self, function: Function) -> list[str]:
        cycles, stack = self._totals(function, 2)
        time = f"Always {cycles}"
        if self.cost(function).per_turn:
            odd, pair = (self._totals(function, count)[0] - cycles for count in (3, 4))
            turns = f"{pair} * (count / 2) + {odd} * (count % 2)"
            time = f"Takes {cycles - pair} + {f'{odd} * count' if pair == 2 * odd else turns}"
        return wrap(
            *heading(self._names.symbol(function.name), function),
            f"{function.method} {aliasing(function)}".strip(),
            printer.convention(function),
            f"{time} cycles, with ret and without the call. "
            f"Code: {self.cost(function).flash} bytes. Stack: {stack} bytes.",
        )

    def _totals(self, function: Function, count: int) -> tuple[int, int]:
        """Cycles and stack, with those of the callees."""
        own = self.cost(function)
        cycles, deepest = own.cycles, 0
        if own.per_turn:
            cycles = loops.cycles(self.compile(function).code, count)
        for op, times in walk(function.body, count=count):
            if isinstance(op, Call):
                called, stack = self._totals(op.callee, count)
                cycles, deepest = cycles + times * called, max(deepest, stack)
        return cycles, own.stack + deepest


def _cost(code: loops.Code, stack: int) -> Cost:
    once = loops.cycles(code, count=1)
    per_turn = -(-(loops.cycles(code, count=3) - once) // 2)
    return Cost(once - per_turn, loops.size(code), stack, per_turn)
