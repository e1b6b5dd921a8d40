"""Turns allocated steps into instructions, with X, Y and Z shared among the arrays.

Y points into the frame, if there is one, and moves when an access is out of its reach. Any other
array is reached through one pointer register; every way to share them out is tried. No index is
computed: in a loop the pointer, or its home, moves on by the stride.
"""

from collections import defaultdict
from dataclasses import dataclass

from curvesmith.generator.backends.avr import peephole, printer
from curvesmith.generator.backends.avr.allocator import Allocation
from curvesmith.generator.backends.avr.expansion import expand
from curvesmith.generator.backends.avr.layout import Layout
from curvesmith.generator.backends.avr.loops import Code, Repeat, cycles
from curvesmith.generator.backends.avr.pages import Pages
from curvesmith.generator.backends.avr.plans import TAKEN, Plan, plans, pointed_at, spare_pairs
from curvesmith.generator.backends.avr.pointers import FRAME, Pointers, spell
from curvesmith.generator.backends.avr.stacked import StackedPointers
from curvesmith.generator.backends.avr.steps import (
    ARGUMENT_REGISTERS,
    CALL_SAVED,
    POINTER_NAMES,
    SPILLS,
    Action,
    Counter,
    Step,
    Stream,
    X,
    Y,
    Z,
    add_to_pair,
    loop_bodies,
    op,
)
from curvesmith.generator.ir.routines import Names
from curvesmith.generator.ir.words import Array, Function, Storage

_ACCESSES = (Action.LOAD, Action.STORE, Action.LOAD_ROW)
_ROW = Array("row", Storage.WORDS, 0, 0)
_TYPICAL_COUNT = 16
_SAVING_A_PAIR, _MAKING_A_FRAME = 8, 16  # cycles

_State = dict[int, tuple[Stream, int]]


@dataclass(frozen=True)
class Addressed:
    code: Code
    frame_size: int
    y_offset: int  # how far into the frame Y has moved at the end


def address(function: Function, allocation: Allocation, names: Names) -> Addressed:
    outline = [s for s in allocation.steps if _takes_a_pointer(s) or s.counter or pointed_at(s)]
    spare = spare_pairs(function, allocation)

    def settle(plan: Plan, homes: list[Stream], steps: list[Step], slots: int) -> _Addresser | None:
        """Adds homes until none is missed: keeping one up can take a pointer from another."""
        while True:
            homes.sort(key=lambda home: (len(home.terms), list(plan).index(home.array)))
            layout = Layout(function, homes, spare, slots)
            if layout.size and Y in plan.values():
                return None
            trial = _Addresser(function, plan, layout, names).run(steps)
            if not trial.pointers.homeless:
                return trial
            homes = [*homes, *trial.pointers.homeless]

    trials = (settle(plan, [], outline, 0) for plan in plans(function, allocation))
    best = min(filter(None, trials), key=lambda trial: trial.overhead)
    if stacked := _on_the_stack(function, allocation, best, names):
        return stacked
    final = settle(best.plan, [*best.layout.homes], allocation.steps, allocation.spill_slots)
    assert final is not None
    return Addressed(final.pointers.code, final.layout.size, final.pointers.y_offset)


def _on_the_stack(
    function: Function, allocation: Allocation, best: "_Addresser", names: Names
) -> Addressed | None:
    """Where each row of a table would fetch the table's address from the frame."""
    tables = [home.array for home in best.layout.slot if home.array.rows and not home.terms]
    steps = allocation.steps
    if len(tables) != 1 or function.locals or any(s.counter or s.callee for s in steps):
        return None
    homes = [home for home in best.layout.homes if home.array is not tables[0]]
    layout = Layout(function, homes, (), allocation.spill_slots)
    arrival = ARGUMENT_REGISTERS[function.arrays.index(tables[0])]
    pointers = StackedPointers(layout, names, tables[0], arrival)
    _Addresser(function, best.plan, layout, names, pointers).run(steps)
    return Addressed(pointers.code, 0, 0) if pointers.is_in_order else None


def _takes_a_pointer(step: Step) -> bool:
    """With a table on pages there is one plan, in which nothing else has Z."""
    return step.action in TAKEN and not (step.array and step.array.paged)


class _Addresser:
    def __init__(
        self,
        function: Function,
        plan: Plan,
        layout: Layout,
        names: Names,
        pointers: Pointers | None = None,
    ) -> None:
        self.plan, self.layout = plan, layout
        self.pointers = pointers or Pointers(layout, names)
        self._pages = Pages(self.pointers)
        self._function, self._names = function, names
        self._page = ""  # of flash, in ZH
        self._ended: set[Counter] = set()
        self._open: list[tuple[Code, _State]] = []  # what is before each loop, and at its head

    @property
    def overhead(self) -> int:
        """Cycles, as far as they differ between plans."""
        saved = {pair for pair in self.layout.pair.values() if pair in CALL_SAVED}
        if self.layout.size or Y in self.plan.values():
            saved.add(Y)
        frame = _MAKING_A_FRAME if self.layout.size else 0
        code = cycles(peephole.improve(self.pointers.code), _TYPICAL_COUNT)
        return code + _SAVING_A_PAIR * len(saved) + frame

    def run(self, steps: list[Step]) -> "_Addresser":
        for step in reversed(steps):
            if step.action in _ACCESSES:
                _, stream, offset = self._locate(step)
                self.pointers.coming[stream].append(offset)
        bodies = loop_bodies(steps)
        self._enter(steps)
        for step in steps:
            match step.action:
                case Action.LOAD | Action.STORE | Action.LOAD_ROW:
                    self._access(step)
                case Action.ROW:
                    self._point_at_row(step)
                case Action.LOOKUP:
                    self._look_up(step)
                case Action.CALL:
                    self._call(step)
                case Action.LOOP if step.counter:
                    self._begin_loop(step.counter, [steps[i] for i in bodies[step.counter]])
                case Action.REPEAT if step.counter:
                    self._end_loop(step.counter, step.sources)
                case _:
                    self.pointers.code += expand(step)
        return self

    def _enter(self, steps: list[Step]) -> None:
        """Puts the arguments where they are first wanted, before anything overwrites them."""
        arrival = dict(zip(self._function.arrays, ARGUMENT_REGISTERS, strict=False))
        homed = [array for array in arrival if Stream(array) in self.layout.homes]
        in_pairs = [array for array in homed if Stream(array) in self.layout.pair]
        for array in homed:
            if array not in in_pairs:
                self.pointers.keep(Stream(array), arrival[array])
        for array in (array for array in arrival if array.paged):
            self._pages.enter(array, arrival[array])
        taken: set[int] = set()
        for step in steps:
            taken.update(TAKEN.get(step.action, ()))
            if (first := pointed_at(step)) and (pointer := self.plan[first]) not in taken:
                taken.add(pointer)
                if first in arrival:
                    remark = f"{POINTER_NAMES[pointer]} = {first.name}"
                    self.pointers.code.append(op("movw", pointer, arrival[first], remark=remark))
                    self.pointers.at[pointer] = Stream(first), 0
        for array in in_pairs:
            self.pointers.keep(Stream(array), arrival[array])

    def _locate(self, step: Step) -> tuple[int, Stream, int]:
        assert step.array is not None and step.number is not None
        if step.array.paged:
            return Z, Stream(step.array), step.number
        if step.action is Action.LOAD_ROW:
            return Z, Stream(_ROW, step.terms), step.number
        if pointed_at(step):
            return self.plan[step.array], Stream(step.array, step.terms), step.number
        return Y, FRAME, self.layout.start[step.array] + step.number

    def _access(self, step: Step) -> None:
        if step.array is SPILLS and isinstance(self.pointers, StackedPointers):
            self.pointers.spill(step)
            return
        pointer, stream, offset = self._locate(step)
        if not stream.array.paged:
            self.pointers.point(pointer, stream)
        if step.array and step.array.table:
            place = self.pointers.in_flash(offset)
            self.pointers.code.append(op("lpm", *step.results, place))
            return
        if stream.array.paged:
            place = self._pages.operand(stream.array, offset)
        else:
            place = self.pointers.operand(pointer, offset)
        suffix, remark = "" if pointer == X else "d", printer.describe(step, self._ended)
        if step.action is Action.STORE:
            self.pointers.code.append(op("st" + suffix, place, *step.sources, remark=remark))
        else:
            self.pointers.code.append(op("ld" + suffix, *step.results, place, remark=remark))

    def _point_at_row(self, step: Step) -> None:
        assert step.array is not None
        if step.array.paged:
            self._pages.point_at_row(step.array, *step.sources)
            return
        code = self.pointers.code
        if len(step.sources) == 2:
            code += [op("mul", *step.sources), op("movw", Z, 0)]
        else:
            code += [op("mov", Z, *step.sources), op("clr", Z + 1)]
            code += [op("lsl", Z), op("rol", Z + 1)] * (step.array.words.bit_length() - 1)
        remark = f"Z = the row of {step.array.name}"
        offset = self.pointers.add(Z, Stream(step.array, step.terms), remark)
        self.pointers.at[Z] = Stream(_ROW), offset

    def _look_up(self, step: Step) -> None:
        """A table has a page of flash for each byte of its entries, so the index is all of ZL."""
        assert step.table is not None
        code = self.pointers.code
        if self.pointers.at.pop(Z, None):
            self._page = ""
        code.append(op("mov", Z, *step.sources))
        symbol = self._names.symbol(step.table.name)
        pages = [symbol, *(f"{symbol} + {256 * plane}" for plane in range(1, len(step.results)))]
        planes = zip(pages, step.results, strict=True)
        for page, result in sorted(planes, key=lambda plane: plane[0] != self._page):
            if page != self._page:
                code.append(op("ldi", Z + 1, f"hi8({page})"))
                self._page = page
            code.append(op("lpm", result, "Z"))

    def _call(self, step: Step) -> None:
        assert step.callee is not None and len(step.pointers) <= len(ARGUMENT_REGISTERS)
        pointers = self.pointers
        for pair, (stream, offset) in zip(ARGUMENT_REGISTERS, step.pointers, strict=False):
            at = pointers.copy(pair, stream, spell(stream, offset))
            pointers.code += add_to_pair(pair, offset - at)
        pointers.code.append(op("call", self._names.symbol(step.callee.name)))
        pointers.at, self._page = {Y: pointers.at[Y]}, ""

    def _begin_loop(self, counter: Counter, body: list[Step]) -> None:
        """A pointer that serves one stream alone stays on it. Any other is loaded when needed."""
        pointers = self.pointers
        for home in self._homes_of(counter):
            pointer = self.plan[home.array]
            pointers.point(pointer, home.before(counter.number))
            pointers.move(pointer, 0)
            pointers.keep(home, pointer)
        firsts: dict[int, dict[Stream, int]] = defaultdict(dict)  # the first offset on each stream
        for step in body:
            if step.action in _ACCESSES:
                pointer, stream, offset = self._locate(step)
                firsts[pointer].setdefault(stream.before(counter.number + 1), offset)
        lost = {pointer for step in body for pointer in TAKEN.get(step.action, ())}
        lost |= {pointer for pointer, streams in firsts.items() if len(streams) > 1}
        if Z in pointers.at and pointers.at[Z][0].array is _ROW and not counter.holds_row:
            lost.add(Z)
        for pointer in (X, Z, Y):  # Y last, since loading the others can move it
            if pointer in lost:
                pointers.at.pop(pointer, None)
            elif pointer == Y and self.layout.slot:
                pointers.move(Y, 0)
            elif firsts[pointer]:
                [(stream, offset)] = firsts[pointer].items()
                pointers.point(pointer, stream.before(counter.number))
                pointers.at[pointer] = stream, pointers.at[pointer][1]
                if pointer == X:
                    pointers.move(X, offset + (stream.stride(counter) < 0))
                elif stream.array.table:
                    pointers.move(Z, offset)
                else:
                    pointers.reach(pointer, offset)
        self._open.append((pointers.code, dict(pointers.at)))
        pointers.code, self._page = [], ""

    def _end_loop(self, counter: Counter, registers: tuple[int, ...]) -> None:
        pointers = self.pointers
        before, head = self._open.pop()
        self._ended.add(counter)
        for home in self._homes_of(counter):
            self._advance(home, home.stride(counter))
        pointers.at = {p: (s, at - s.stride(counter)) for p, (s, at) in pointers.at.items()}
        for pointer in (X, Z, Y):
            if pointer in head:
                pointers.point(pointer, head[pointer][0])
                pointers.move(pointer, head[pointer][1])
        pointers.code = [*before, Repeat(pointers.code, counter, registers)]
        pointers.at, self._page = head, ""
        if not counter.count:
            for pointer, (stream, at) in head.items():
                moved = stream.stride(counter) * counter.turns
                pointers.at[pointer] = stream.before(counter.number), at + moved

    def _advance(self, home: Stream, stride: int) -> None:
        pointer, pair = self.plan[home.array], self.layout.pair.get(home, 0)
        if pair >= 16:
            self.pointers.code += add_to_pair(pair, stride)
            return
        self.pointers.point(pointer, home)
        self.pointers.move(pointer, stride)
        self.pointers.keep(home, pointer)

    def _homes_of(self, counter: Counter) -> list[Stream]:
        """First those that are in their pointers now."""
        held = {stream.array for stream, _ in self.pointers.at.values()}
        homes = [home for home in self.layout.homes if home.counter is counter]
        return sorted(homes, key=lambda home: home.array not in held)
