"""The flash and RAM of a whole program."""

import math
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cache
from itertools import zip_longest
from typing import NamedTuple

from curvesmith.generator.algorithms.protocols import wiping
from curvesmith.generator.backends.backend import Backend, Cost
from curvesmith.generator.backends.c import CBackend, estimates, is_in_assembly, routine_estimates
from curvesmith.generator.ir.routines import Routine
from curvesmith.generator.ir.words import Call, Function, walk
from curvesmith.generator.program import Program
from curvesmith.model import Kernel

_SHORT_ROUTINE = 3  # statements
# gcc inlines no call that takes a frame beyond 256 bytes and to 11 times its own locals. Frames
# that the caller was inlined into count too, so it may refuse sooner. Others may inline all.
_LARGE_FRAME, _MOST_GROWTHS = 256, (8, 11, math.inf)


@dataclass(frozen=True)
class Footprint:
    flash: int
    ram: int
    asm_flash: int


class _Figures(NamedTuple):
    routine: Routine
    cost: Cost
    unoptimised_stack: int
    saved: int
    slots: list[int]


class Meter:
    """Measures the programs of one kernel, which share most of their functions."""

    def __init__(self, kernel: Kernel, backend: Backend) -> None:
        self._backend = backend
        self._compiler = estimates.compiler_for(kernel.target)
        self._element_bytes = backend.machine.element_bytes(kernel.field)
        self._has_hook = kernel.choices.watchdog == "hook"
        self._cost = cache(backend.cost)
        self._unoptimised = cache(self._unoptimised_frame)
        self._calls = cache(
            lambda f: [op.callee.name for op, _ in walk(f.body) if isinstance(op, Call)]
        )
        # By identity. Each routine is kept with its figures, so that its id stays its own.
        self._routines: dict[int, _Figures] = {}

    def measure(self, program: Program) -> Footprint:
        backend, compiler = self._backend, self._compiler
        tables = sum(map(backend.table_size, program.tables()))
        kernels = sum(self._cost(function).flash for function in program.functions.values())
        data = sum(data.size + compiler.alignment for data in program.data())
        flash = kernels + tables + (backend.table_padding() if tables else 0)
        flash += sum(self._of_routine(routine).cost.flash for routine in program.routines.values())
        flash += data + compiler.library
        for name in self._inlined(program) & program.routines.keys():
            flash -= routine_estimates.prologue(compiler, program.routines[name])
        tables_in_c = tables if isinstance(backend, CBackend) else 0
        static = data + tables_in_c
        assembly = (program.functions[name] for name in self._in_assembly(program))
        depths = self._depths(program)
        stack = max(depths[name] for name in program.exported)
        return Footprint(
            flash,
            stack + (static if compiler.constants_take_ram else 0),
            sum(self._cost(function).flash for function in assembly) + tables - tables_in_c,
        )

    def stack_bounds(self, program: Program) -> dict[str, int]:
        """Of each function in assembly that is entered from C, with all that it calls."""
        in_assembly, depths = self._in_assembly(program), self._depths(program)
        entered = {*program.exported}
        for name, callees in self._callees(program).items():
            entered.update(() if name in in_assembly else callees)
        return {name: depths[name] for name in program.functions if name in in_assembly & entered}

    def with_wiping(self, program: Program) -> Program:
        """With a function that wipes as much stack as the deepest work on secrets can use."""
        if wiping.WIPE not in program.routines:
            return program
        compiler, works = self._compiler, wiping.works(program.routines.values())
        hook = compiler.saved * self._has_hook  # its calls are placed later
        optimised = self._depths(program, also_inlined=_short_routines(program))
        depth, unoptimised = (
            hook + max(depths[name] for name in works)
            for depths in (optimised, self._unoptimised_depths(program))
        )
        bits = max(compiler.register_bits, 32)  # on AVR a turn of the loop costs five stores
        wipe = wiping.wipe(depth, unoptimised, bits, compiler.alignment)
        return replace(program, routines={**program.routines, wipe.name: wipe})

    def _of_routine(self, routine: Routine) -> _Figures:
        if id(routine) not in self._routines:
            cost = routine_estimates.of_routine(self._compiler, routine, self._element_bytes)
            scalars = routine_estimates.unoptimised_scalars(self._compiler, routine)
            saved = routine_estimates.saved(self._compiler, routine)
            slots = routine_estimates.slots(self._compiler, routine, self._element_bytes)
            self._routines[id(routine)] = _Figures(
                routine, cost, cost.stack + scalars, saved, slots
            )
        return self._routines[id(routine)]

    def _in_assembly(self, program: Program) -> set[str]:
        return {name for name, f in program.functions.items() if is_in_assembly(self._backend, f)}

    def _callees(self, program: Program) -> dict[str, list[str]]:
        calls = {name: self._calls(f) for name, f in program.functions.items()}
        return calls | {name: [c.callee for c in r.calls()] for name, r in program.routines.items()}

    def _unoptimised_frame(self, function: Function) -> int:
        if not isinstance(backend := self._backend, CBackend) or backend.takes(function):
            return self._cost(function).stack
        body, word = backend.compile(function), backend.machine.word
        return estimates.unoptimised_stack(self._compiler, backend.declared(function), body, word)

    def _unoptimised_depths(self, program: Program) -> dict[str, int]:
        depths = {name: self._unoptimised(f) for name, f in program.functions.items()}
        depths |= {
            name: self._of_routine(r).unoptimised_stack for name, r in program.routines.items()
        }
        for name, callees in self._callees(program).items():
            depths[name] += max((depths[callee] for callee in callees), default=0)
        return depths

    def _inlined(self, program: Program) -> set[str]:
        """The static C functions with one direct call."""
        routines = program.routines.values()
        sites = Counter(callee for callees in self._callees(program).values() for callee in callees)
        apart = {*program.exported, *(r.name for r in routines if r.is_external)}
        apart |= {call.callee for routine in routines for call in routine.calls() if call.is_opaque}
        apart |= self._in_assembly(program)
        return {name for name, count in sites.items() if count == 1} - apart

    def _depths(self, program: Program, also_inlined: Collection[str] = ()) -> dict[str, int]:
        """The worst case. A frame that is left apart lies on top of those that were inlined."""
        calls, inlined = self._callees(program), self._inlined(program).union(also_inlined)
        cases = [self._depths_if(program, calls, inlined, growth) for growth in _MOST_GROWTHS]
        return {name: max(depths[name] for depths in cases) for name in calls}

    def _depths_if(
        self, program: Program, calls: dict[str, list[str]], candidates: set[str], growth: float
    ) -> dict[str, int]:
        """The frame of a function that is inlined adds to the caller's."""
        frames = {name: self._cost(f).stack for name, f in program.functions.items()}
        frames |= {name: self._of_routine(r).cost.stack for name, r in program.routines.items()}
        in_assembly = self._in_assembly(program)
        merged: dict[str, int] = {}  # a frame, with those inlined into it
        beyond: dict[str, int] = {}  # the deepest of the calls that remain
        slots: dict[str, list[int]] = {}  # the sizes of the locals in it, the largest first
        most = self._compiler.saved
        saved = {name: self._of_routine(r).saved for name, r in program.routines.items()}
        for name, callees in calls.items():
            taken = frames[name] - saved.get(name, most)
            room = max(_LARGE_FRAME, growth * max(taken, 1)) - taken
            may_be_inlined = {
                c
                for c in candidates.intersection(callees)
                if merged[c] - saved.get(c, most) <= room
            }
            # With others inlined into it, it may save every register.
            more = most - saved.get(name, most) if may_be_inlined else 0
            inlined, beyond[name] = [0], more
            for callee in callees:
                depth = merged[callee] + beyond[callee] + more
                if callee in may_be_inlined:
                    # Inlined or not, it saves registers once on any path.
                    inlined.append(merged[callee] - saved.get(callee, most))
                    depth = beyond[callee] + max(saved.get(callee, most), more)
                beyond[name] = max(beyond[name], depth)
            # gcc packs the locals of different calls of routines, one of each to a slot.
            is_packed = all(
                callee not in program.functions or callee in in_assembly for callee in callees
            )
            merged[name] = frames[name] + (max(inlined) if is_packed else sum(inlined))
            theirs = [slots[callee] for callee in callees if callee in may_be_inlined]
            shared = [*map(max, zip_longest(*theirs, fillvalue=0))]
            if is_packed:
                merged[name] += sum(shared) - max(map(sum, theirs), default=0)
            own = self._of_routine(r).slots if (r := program.routines.get(name)) else ()
            slots[name] = sorted((*own, *shared), reverse=True)
        return {name: merged[name] + beyond[name] for name in calls}


def _short_routines(program: Program) -> set[str]:
    """Those with variables that -O2 inlines into several callers. The wipe allows for that."""
    routines = program.routines.values()
    opaque = {call.callee for routine in routines for call in routine.calls() if call.is_opaque}
    lengths = {r.name: len([*r.statements()]) for r in routines if r.elements or r.locals}
    return {name for name, length in lengths.items() if length <= _SHORT_ROUTINE} - opaque
