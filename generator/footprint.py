"""The flash and RAM of a whole program."""

from collections import Counter
from dataclasses import dataclass
from functools import cache

from curvesmith.generator.backends.backend import Backend
from curvesmith.generator.backends.c import estimates, routine_estimates
from curvesmith.generator.ir.words import Call, walk
from curvesmith.generator.program import Program
from curvesmith.model import Kernel


@dataclass(frozen=True)
class Footprint:
    flash: int
    ram: int
    asm_flash: int


class Meter:
    """Measures the programs of one kernel, which share most of their functions."""

    def __init__(self, kernel: Kernel, backend: Backend) -> None:
        self._backend = backend
        self._compiler = estimates.compiler_for(kernel.target)
        self._element_bytes = backend.machine.element_bytes(kernel.field)
        self._cost = cache(backend.cost)
        self._calls = cache(
            lambda f: [op.callee.name for op, _ in walk(f.body) if isinstance(op, Call)]
        )

    def measure(self, program: Program) -> Footprint:
        backend, compiler = self._backend, self._compiler
        tables = sum(map(backend.table_size, program.tables()))
        kernels = sum(self._cost(function).flash for function in program.functions.values())
        data = sum(data.size + compiler.alignment for data in program.data())
        routine_costs = {
            name: routine_estimates.of_routine(compiler, routine, self._element_bytes)
            for name, routine in program.routines.items()
        }
        flash = kernels + tables + (backend.table_padding() if tables else 0)
        flash += sum(cost.flash for cost in routine_costs.values()) + data + compiler.library
        static = data + (0 if backend.writes_assembly else tables)
        frames = {name: cost.stack for name, cost in routine_costs.items()}
        frames |= {name: self._cost(f).stack for name, f in program.functions.items()}
        return Footprint(
            flash,
            self._deepest_stack(program, frames) + (static if compiler.constants_take_ram else 0),
            kernels + tables if backend.writes_assembly else 0,
        )

    def _deepest_stack(self, program: Program, frames: dict[str, int]) -> int:
        """A C function with one call may be inlined, and its frame then adds to the caller's."""
        calls = {name: self._calls(f) for name, f in program.functions.items()}
        calls |= {name: [c.callee for c in r.calls()] for name, r in program.routines.items()}
        sites = Counter(callee for callees in calls.values() for callee in callees)
        in_assembly = program.functions if self._backend.writes_assembly else {}
        merged: dict[str, int] = {}  # a frame, with those inlined into it
        beyond: dict[str, int] = {}  # the deepest of the calls that remain
        for name, callees in calls.items():
            inlined, beyond[name] = [0], 0
            for callee in callees:
                depth = merged[callee] + beyond[callee]
                if sites[callee] == 1 and callee not in (*in_assembly, *program.exported):
                    # Inlined or not, it saves registers once on any path.
                    inlined.append(merged[callee] - self._compiler.saved)
                    depth = beyond[callee] + self._compiler.saved
                beyond[name] = max(beyond[name], depth)
            # The locals of routines are all of one size, so gcc packs those of different calls.
            is_packed = all(
                callee not in program.functions or callee in in_assembly for callee in callees
            )
            merged[name] = frames[name] + (max(inlined) if is_packed else sum(inlined))
        return max(merged[name] + beyond[name] for name in program.exported)
