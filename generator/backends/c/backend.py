"""The passes for kernels in C, in order."""

from collections.abc import Mapping

from curvesmith.generator.backends.backend import Backend, Cost, render
from curvesmith.generator.backends.c import estimates
from curvesmith.generator.ir.native_numbers import WIDEST_NUMBER
from curvesmith.generator.ir.routines import Names
from curvesmith.generator.ir.words import Function, Op, Table
from curvesmith.generator.machine import Integers, Machine
from curvesmith.generator.passes import dead_code, expansion, scheduler
from curvesmith.generator.program import Program
from curvesmith.isa import arm
from curvesmith.model import Target


class CBackend:
    writes_assembly = False

    def __init__(self, target: Target, word: int, may_multiply: bool) -> None:
        # Unrolled code is slower on an 8-bit CPU, where the compiler runs out of pointers.
        is_small = target.int_bits < 32
        self.machine = Machine(
            word,
            held_words=0 if is_small else 10,
            unroll_limit=2 if is_small else 10,
            may_multiply=may_multiply,
            may_multiply_halves=target.constant_time_short_multiplier,
            is_compiled=True,
            # A wider one would call the library's long multiply, which branches on its operands.
            widest_factor=arm.widest_factor(target.isa),
            widest_number=WIDEST_NUMBER,
            integers=Integers(16 if is_small else 32, _widest_product(target, may_multiply)),
        )
        self._compiler = estimates.compiler_for(target)
        self._bodies: dict[Function, list[Op]] = {}

    def takes(self, function: Function) -> bool:
        """Whether it goes into assembly, as a subclass may decide for some functions."""
        return False

    def compile(self, function: Function) -> list[Op]:
        if function not in self._bodies:
            body = expansion.expand(function.body, self.machine)
            body = dead_code.remove_dead_code(body)
            self._bodies[function] = scheduler.schedule(body)
        return self._bodies[function]

    def declared(self, function: Function) -> Function:
        """With any arrays that its compiled body needs beside its own."""
        return function

    def cost(self, function: Function) -> Cost:
        return estimates.of_kernel(self._compiler, function, self.compile(function), self.machine)

    def preamble(self, program: Program, names: Names) -> str:
        """What the kernels need ahead of them in the source."""
        return ""

    def table_size(self, table: Table) -> int:
        return len(table.entries) * table.bits // 8

    def table_padding(self) -> int:
        return self._compiler.alignment

    def assembly(self, program: Program, context: Mapping[str, object]) -> str:
        return render("c", "no_assembly.S.j2", context)


def is_in_assembly(backend: Backend, function: Function) -> bool:
    return not isinstance(backend, CBackend) or backend.takes(function)


def _widest_product(target: Target, may_multiply: bool) -> int:
    if not may_multiply:
        return 32 if target.constant_time_short_multiplier else 0
    # On these, the library's long multiply branches on its operands.
    return 32 if target.isa in ("avr", "thumb1") else 64
