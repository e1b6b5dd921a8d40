"""The ARM passes, in order, and the file that they make."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from curvesmith.generator.backends.arm import (
    added,
    bunching,
    frame,
    hoisting,
    layout,
    masked,
    peephole,
    printer,
    products,
    selector,
    timing,
)
from curvesmith.generator.backends.arm.core import core_of
from curvesmith.generator.backends.arm.steps import Line
from curvesmith.generator.backends.backend import Cost, render
from curvesmith.generator.backends.load_store import allocator
from curvesmith.generator.backends.load_store.backend import LoadStoreBackend
from curvesmith.generator.backends.load_store.frame import fill
from curvesmith.generator.backends.load_store.grouping import group_loads
from curvesmith.generator.backends.load_store.steps import Step
from curvesmith.generator.extensions import macros, recognise, usage
from curvesmith.generator.ir.routines import Names
from curvesmith.generator.ir.words import (
    Array,
    Compute,
    Function,
    Load,
    MultiplyAdd,
    Note,
    OnNumbers,
    Op,
    Opcode,
    Store,
    walk,
)
from curvesmith.generator.machine import Machine
from curvesmith.generator.passes import dead_code, expansion, scheduler
from curvesmith.generator.program import Program
from curvesmith.isa import arm
from curvesmith.isa.arm import ARGUMENT_REGISTERS, IP, LR
from curvesmith.model import Target

_INSTRUCTION_SETS = {
    "arm": "ARM code for ARMv5TE",
    "thumb1": "Thumb code for ARMv6-M",
    "thumb2": "Thumb-2 code for ARMv7-M",
}
# How many loads to bring together. Each takes a register, so the best of these is kept.
_LOAD_GROUPS = {"arm": (2, 4), "thumb1": (1,), "thumb2": (2, 4)}
_CALLER_SAVED = frozenset({*ARGUMENT_REGISTERS, IP, LR})


@dataclass(frozen=True)
class Compiled:
    lines: list[Line]
    written: frozenset[int]  # by the function and its helpers
    cost: Cost


class ArmBackend(LoadStoreBackend):
    def __init__(self, target: Target, names: Names, may_multiply: bool) -> None:
        super().__init__(names, "r", printer.DIRECTIVES)
        assert target.isa is not None
        self._isa = isa = target.isa
        self._core = target.base
        # Of the 14 registers, the others hold pointers and the words that are being loaded.
        self.machine = Machine(
            word=32,
            held_words=10,
            unroll_limit=None,
            may_multiply=may_multiply,
            may_multiply_halves=target.constant_time_short_multiplier,
            widest_factor=arm.widest_factor(isa),
            is_cramped=isa == "thumb1",
            has_slow_loads=True,
            matches=recognise.select(target.opcodes, 32, partial(added.is_usable, isa)),
        )
        self._opcodes = {macros.mnemonic(opcode): opcode for opcode in target.opcodes}
        multiplier = products.multiplier_of(target, may_multiply)
        self._context = selector.Context(
            names, self.machine, self._clobbers, isa, multiplier, self._masked_product
        )
        self._subroutines: dict[tuple[int, int], Function] = {}
        self._compiled: dict[Function, Compiled] = {}

    def compile(self, function: Function) -> Compiled:
        if function not in self._compiled:
            body = function.body
            if self._isa == "thumb1":
                body = expansion.expand(body, self.machine, only=selector.MISSING_FROM_THUMB1)
            body = scheduler.schedule(dead_code.remove_dead_code(body))
            # Words that are loaded ahead may have to outlast the calls that multiply.
            calls = self._context.multiplier is products.Multiplier.NONE and any(
                isinstance(op, MultiplyAdd) for op, _ in walk(body)
            )
            sizes = dict.fromkeys((*_LOAD_GROUPS[self._isa], *[1] * calls))
            groups = [body] if self._bunches(body) else map(partial(group_loads, body), sizes)
            self._compiled[function] = min(
                (self._lower(function, grouped) for grouped in groups),
                key=lambda c: (c.cost.cycles + c.cost.per_turn, c.cost.flash),
            )
        return self._compiled[function]

    def _bunches(self, body: list[Op]) -> bool:
        """Straight code on words, with rows that depend on data, spends half its time on loads."""
        is_plain = all(isinstance(op, Compute | Load | Store | Note) for op in body)
        has_rows = any(isinstance(op, Load) and op.operands for op in body)
        sets_flags = any(isinstance(op, Compute) and op.opcode is Opcode.ABOVE for op in body)
        return self._isa == "thumb2" and is_plain and has_rows and not sets_flags

    def _lower(self, function: Function, body: list[Op]) -> Compiled:
        # The kernels of prime fields are short and straight, and much of their time goes on loads.
        hoists = self._isa != "thumb1" and any(isinstance(op, OnNumbers) for op, _ in walk(body))
        steps, size = self._allocate(function, body, hoists)
        steps = peephole.join_transfers(steps, self._isa, is_hoisted=hoists or self._bunches(body))
        written = frozenset(r for step in steps for r in (*step.results, *step.clobbers))
        steps, stack = frame.wrap_in_frame(steps, self._isa, function, written, size)
        sizes = {name: len(opcode.encoding) // 8 for name, opcode in self._opcodes.items()}
        lines = layout.lay_out(steps, self._isa, sizes)
        own = {name: opcode.cycles for name, opcode in self._opcodes.items()}
        once, twice = (timing.cycles(lines, self._core, own, count) for count in (1, 2))
        cost = Cost(2 * once - twice, sum(line.size for line in lines), stack, twice - once)
        return self._with_subroutines(function, Compiled(lines, written, cost))

    def _masked_product(self, x_bits: int, y_bits: int) -> Function:
        if (x_bits, y_bits) not in self._subroutines:
            together = 2 if self._isa == "arm" else 1
            self._subroutines[x_bits, y_bits] = masked.product(
                self.machine, x_bits, y_bits, together
            )
        return self._subroutines[x_bits, y_bits]

    def _with_subroutines(self, function: Function, compiled: Compiled) -> Compiled:
        """They follow the function that calls them, and count as a part of it."""
        lines, cost = list(compiled.lines), compiled.cost
        for _, subroutine in sorted(self._subroutines.items()):
            symbol = self._names.symbol(f"{function.name}_{subroutine.name}")
            once, twice = (timing.calls(compiled.lines, symbol, count) for count in (1, 2))
            if twice:
                own = self.compile(subroutine)
                convention = self._convention(subroutine)
                lines += [Line(remark=f"{subroutine.summary}: {convention}"), Line(label=symbol)]
                lines += own.lines
                cost = Cost(
                    cost.cycles + (2 * once - twice) * own.cost.cycles,
                    cost.flash + own.cost.flash,
                    max(cost.stack, compiled.cost.stack + own.cost.stack),
                    cost.per_turn + (twice - once) * own.cost.cycles,
                )
        return Compiled(lines, compiled.written, cost)

    def _allocate(self, function: Function, body: list[Op], hoists: bool) -> tuple[list[Step], int]:
        core = core_of(self._isa, early_link=hoists)

        def allocate(offsets: Mapping[Array, int]) -> list[Step]:
            selection = selector.Selector(self._context, function, offsets).select(body)
            if self._bunches(body):
                selection = bunching.bunch_loads(selection, len(core.registers))
            steps = allocator.allocate(selection, core)
            return hoisting.hoist_loads(steps, self._isa) if hoists else steps

        return fill(function, core, allocate)

    def _clobbers(self, callee: Function) -> frozenset[int]:
        return _CALLER_SAVED | (self.compile(callee).written if callee.is_helper else frozenset())

    def cost(self, function: Function) -> Cost:
        return self.compile(function).cost

    def assembly(self, program: Program, context: Mapping[str, object]) -> str:
        contents = {
            "instruction_set": _INSTRUCTION_SETS[self._isa],
            "is_thumb": self._isa != "arm",
            "macros": added.definitions(self._isa, usage.opcodes_used(program, self.machine)),
        }
        return render("arm", "assembly.S.j2", {**context, **self._contents(program), **contents})

    def _print(self, function: Function) -> list[str]:
        return printer.print_code(self.compile(function).lines)
