"""The RISC-V passes, in order, and the file that they make."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import prod

from curvesmith.generator.backends.backend import Cost, render
from curvesmith.generator.backends.load_store import allocator, grouping
from curvesmith.generator.backends.load_store.backend import LoadStoreBackend
from curvesmith.generator.backends.load_store.frame import fill
from curvesmith.generator.backends.load_store.selector import Context
from curvesmith.generator.backends.load_store.steps import Step
from curvesmith.generator.backends.riscv import frame, layout, printer
from curvesmith.generator.backends.riscv.arithmetic import Arithmetic
from curvesmith.generator.backends.riscv.carries import Carries
from curvesmith.generator.backends.riscv.core import CORE
from curvesmith.generator.backends.riscv.selector import Selector
from curvesmith.generator.extensions import recognise
from curvesmith.generator.ir.routines import Names
from curvesmith.generator.ir.words import Array, Function, Opcode
from curvesmith.generator.machine import Machine
from curvesmith.generator.passes import dead_code, expansion, scheduler
from curvesmith.generator.program import Program
from curvesmith.isa import riscv
from curvesmith.model import Target

_CALLER_SAVED = frozenset({riscv.RA, *riscv.ARGUMENT_REGISTERS, *riscv.TEMPORARY_REGISTERS})
# Most cores stall if the next instruction needs what a load brings.
_LOADS_TOGETHER = 2


@dataclass(frozen=True)
class Compiled:
    lines: list[layout.Line]
    written: frozenset[int]  # by the function and its helpers
    cost: Cost


class RiscvBackend(LoadStoreBackend):
    """Cores differ in their timing, so each instruction counts as one cycle."""

    def __init__(self, target: Target, names: Names, may_multiply: bool) -> None:
        super().__init__(names, "a", printer.DIRECTIVES)
        self._extensions, self._has_zbb = target.extensions, "zbb" in target.extensions
        opcodes = [opcode for opcode in riscv.CARRYLESS if opcode.extension in target.extensions]
        # Of the 28 registers, the others hold pointers, constants and words that are being loaded.
        self.machine = Machine(
            word=32,
            most_arguments=8,
            held_words=20,
            unroll_limit=None,
            may_multiply=may_multiply,
            may_multiply_halves=target.constant_time_short_multiplier,
            matches=recognise.select(opcodes, 32, lambda match: True),
        )
        self._context = Context(names, self.machine, self._clobbers)
        self._compiled: dict[Function, Compiled] = {}

    def compile(self, function: Function) -> Compiled:
        if function not in self._compiled:
            self._compiled[function] = self._lower(function)
        return self._compiled[function]

    def _lower(self, function: Function) -> Compiled:
        missing = () if self._has_zbb else (Opcode.TOP_BIT,)
        body = dead_code.remove_dead_code(expansion.expand(function.body, self.machine, missing))
        body = grouping.group_loads(scheduler.schedule(body), _LOADS_TOGETHER)

        def allocate(offsets: Mapping[Array, int]) -> list[Step]:
            code = Arithmetic(has_zbb=self._has_zbb, may_multiply=self.machine.may_multiply)
            integers = Carries(code, self.machine)
            selection = Selector(code, integers, self._context, function, offsets).select(body)
            return allocator.allocate(selection, CORE)

        steps, size = fill(function, CORE, allocate)
        written = frozenset(r for step in steps for r in (*step.results, *step.clobbers))
        steps, stack = frame.wrap_in_frame(steps, function, written, size)
        lines = layout.lay_out(steps)
        once, twice = (_instructions_run(lines, count) for count in (1, 2))
        cost = Cost(2 * once - twice, sum(line.size for line in lines), stack, twice - once)
        return Compiled(lines, written, cost)

    def _clobbers(self, callee: Function) -> frozenset[int]:
        return self.compile(callee).written | {riscv.RA} if callee.is_helper else _CALLER_SAVED

    def cost(self, function: Function) -> Cost:
        return self.compile(function).cost

    def assembly(self, program: Program, context: Mapping[str, object]) -> str:
        contents = {"march": riscv.march(self._extensions), "extensions": self._extensions}
        return render("riscv", "assembly.S.j2", {**context, **self._contents(program), **contents})

    def _print(self, function: Function) -> list[str]:
        return printer.print_code(self.compile(function).lines)


def _instructions_run(lines: list[layout.Line], count: int) -> int:
    return sum(
        (1 + (line.instruction.mnemonic in riscv.PAIRS)) * prod(t.at(count) for t in line.loops)
        for line in lines
        if line.instruction
    )
