"""The passes for the MAC2424, in order."""

from collections import Counter
from dataclasses import replace

from curvesmith.generator.backends.backend import Cost, render
from curvesmith.generator.backends.c.backend import CBackend
from curvesmith.generator.backends.mac2424.allocator import CALLEES, SPILL, Allocator
from curvesmith.generator.backends.mac2424.selector import Selector
from curvesmith.generator.ir.routines import Names
from curvesmith.generator.ir.words import Array, Call, Function, Loop, Op, walk
from curvesmith.generator.machine import Machine
from curvesmith.generator.passes import dead_code
from curvesmith.generator.program import Program
from curvesmith.isa import mac2424 as mac
from curvesmith.model import Target

_PRIMITIVES = {callee: primitive for primitive, callee in CALLEES.items()}
# Upper estimates for the host's compiler, which keeps a word that it has loaded once.
_CODE_BYTES = {mac.DIVIDE_STEP: 36}
_OTHER_CODE_BYTES = 8
_STACK_BYTES_PER_WORD = 8


class Mac2424Backend(CBackend):
    """Its cycles are those that `bench` counts. Its sizes are the host's."""

    def __init__(self, target: Target) -> None:
        super().__init__(target, mac.WORD_BITS, may_multiply=True)
        self.machine = Machine(
            mac.WORD_BITS,
            held_words=1,
            unroll_limit=None,
            carry_chain=3,
            widest_number=mac.ACCUMULATOR_BITS,
            has_division_step=True,
        )
        self._scratch: dict[Function, list[Array]] = {}

    def compile(self, function: Function) -> list[Op]:
        if function not in self._bodies:
            selector, allocator = Selector(function), Allocator()
            steps = selector.block(dead_code.remove_dead_code(function.body))
            self._bodies[function] = allocator.block(steps)
            scratch = self._scratch[function] = [*selector.arrays]
            if words := allocator.spilled_words:
                scratch.append(replace(SPILL, words=words, bits=words * mac.WORD_BITS))
        return self._bodies[function]

    def declared(self, function: Function) -> Function:
        """A copy, since other kernels of this process may have the same function."""
        self.compile(function)
        return replace(function, locals=[*function.locals, *self._scratch[function]])

    def primitives(self, function: Function, count: int = 1) -> Counter[mac.Primitive]:
        """How often each runs in one call, without the function's callees."""
        runs: Counter[mac.Primitive] = Counter()
        for op, times in walk(self.compile(function), count=count):
            if isinstance(op, Call) and op.callee in _PRIMITIVES:
                runs[_PRIMITIVES[op.callee]] += times
        return runs

    def cost(self, function: Function) -> Cost:
        def cycles_at(count: int) -> int:
            return sum(p.cycles * runs for p, runs in self.primitives(function, count).items())

        compiler, ops = self._compiler, [op for op, _ in walk(self.compile(function))]
        flash = compiler.function + sum(map(self._code_bytes, ops))
        arrays = *function.arrays, *self.declared(function).locals
        words = sum(array.size for array in arrays if array.is_sized)
        stack = compiler.saved + _STACK_BYTES_PER_WORD * words
        return Cost(cycles_at(0), flash, stack, cycles_at(1) - cycles_at(0))

    def preamble(self, program: Program, names: Names) -> str:
        used = {p for function in program.functions.values() for p in self.primitives(function)}
        context = {
            "prefix": names.prefix,
            "primitives": [primitive for primitive in mac.PRIMITIVES if primitive in used],
            "end": mac.END_OF_PRIMITIVES,
        }
        return render("mac2424", "primitives.c.j2", context)

    def _code_bytes(self, op: Op) -> int:
        if not isinstance(op, Call):
            return self._compiler.loop * isinstance(op, Loop)
        if op.callee in _PRIMITIVES:
            return _CODE_BYTES.get(_PRIMITIVES[op.callee], _OTHER_CODE_BYTES)
        return self._compiler.call + self._compiler.argument * (len(op.pointers) + len(op.operands))
