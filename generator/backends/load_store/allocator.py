"""Register allocation in one pass. It spills the value whose next use is furthest away.

The end of a loop puts every value back where it was at the start.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from curvesmith.generator.backends.load_store.core import Core
from curvesmith.generator.backends.load_store.steps import FIRST_VIRTUAL, Action, Selection, Step


def allocate(selection: Selection, core: Core) -> list[Step]:
    allocator = _Allocator(selection, core)
    for position, step in enumerate(selection.steps):
        allocator.place(position, step)
    return allocator.steps


def _uses(steps: list[Step]) -> tuple[dict[int, list[int]], dict[int, int]]:
    """The positions that read each value, last first; and where each loop ends."""
    uses: dict[int, list[int]] = defaultdict(list)
    defined: dict[int, int] = {}
    ends, starts = {}, []
    for position, step in enumerate(steps):
        for source in step.sources:
            uses[source].append(position)
        if step.action is Action.LOOP:
            starts.append(position)
        elif step.action is Action.REPEAT:
            start = starts.pop()
            ends[start] = position
            for value, positions in uses.items():
                if defined.get(value, -1) < start < positions[-1]:
                    positions.append(position)  # the next turn needs it too
        defined.update(dict.fromkeys(step.results, position))
    return defaultdict(list, {value: at[::-1] for value, at in uses.items()}), ends


class _Allocator:
    def __init__(self, selection: Selection, core: Core) -> None:
        self.steps: list[Step] = []
        self._core, self._registers, self._recipes = core, core.registers, selection.recipes
        self._uses, self._loop_ends = _uses(selection.steps)
        arguments = zip(core.arguments, selection.arguments, strict=False)
        self._held = {r: value for r, value in arguments if self._uses[value]}
        self._spilled: set[int] = set()
        self._locked: set[int] = set()
        self._loops: list[tuple[tuple[int, ...], dict[int, int], set[int]]] = []
        self._wishes = {
            source: min(place)
            for step in selection.steps
            for source, place in zip(step.sources, step.places[len(step.results) :], strict=False)
            if len(place) == 1
        }
        self._position, self._program = 0, selection.steps

    def place(self, position: int, step: Step) -> None:
        self._position, self._locked = position, set()
        if step.action is Action.REPEAT:
            self._repeat(step)
            return
        if step.action is Action.LOOP and not (step.turns and step.turns.is_counted):
            self._clear_for_loop(step)
        is_reversible = step.tied and step.mnemonic in self._core.commutative
        if is_reversible and self._outlives(step.sources[0]):
            step = replace(step, sources=step.sources[::-1])
        places = [self._allowed(place) for place in step.places]
        places = places or [self._registers] * (len(step.results) + len(step.sources))
        sources = self._fetch_sources(step, places[len(step.results) :])
        for register in step.clobbers:
            if register in self._held and self._outlives(self._held[register]):
                self._save(register)
        self._forget(step.sources)
        for register in (*step.clobbers, *sources[: step.tied]):
            self._held.pop(register, None)
        results = self._place_results(step, places, sources)
        self.steps.append(replace(step, results=results, sources=sources))
        self._forget(step.results)
        if step.action is Action.LOOP:
            others = {r: value for r, value in self._held.items() if r not in results}
            self._loops.append((results, others, set(self._spilled)))
            self._wish_for(results)

    def _wish_for(self, carried: tuple[int, ...]) -> None:
        """What the loop carries on is best made where the next turn wants it."""
        *body, repeat = self._program[self._position + 1 : self._loop_ends[self._position] + 1]
        wishes = dict(zip(repeat.sources, carried, strict=True))
        for step in reversed(body):
            for result, source in zip(step.results[: step.tied], step.sources, strict=False):
                if result in wishes:
                    wishes[source] = wishes[result]
        self._wishes = wishes | self._wishes

    def _allowed(self, place: Collection[int]) -> Sequence[int]:
        return [register for register in self._registers if register in place]

    def _fetch_sources(self, step: Step, places: Sequence[Sequence[int]]) -> tuple[int, ...]:
        """A tied source gets a register that the step may overwrite."""
        sources = list(step.sources)
        if not step.places:
            self._locked = {r for r, value in self._held.items() if value in step.sources}
        for i in sorted(range(len(sources)), key=lambda i: len(places[i])):
            if step.sources[i] >= FIRST_VIRTUAL:
                sources[i] = self._fetch(step.sources[i], places[i])
        for i in range(step.tied):
            value, register = step.sources[i], sources[i]
            if register in (*sources[:i], *(sources[step.tied :] if step.keeps_sources else ())):
                if self._locked.issuperset(places[i]):
                    self._locked = set(sources)  # those that have been copied may go
                sources[i] = self._copy(value, register, self._take(places[i]))
            elif self._outlives(value) and not self._is_cheap_to_lose(register):
                if self._locked.issuperset(places[i]):
                    self._vacate(register)
                else:
                    sources[i] = self._copy(value, register, self._take(places[i]))
        return tuple(sources)

    def _is_cheap_to_lose(self, register: int) -> bool:
        """Whether to overwrite a live value, where a copy of it would only push another out."""
        value = self._held[register]
        is_kept = value in self._spilled or value in self._recipes
        return is_kept and len(self._held) == len(self._registers)

    def _place_results(
        self, step: Step, places: Sequence[Sequence[int]], sources: tuple[int, ...]
    ) -> tuple[int, ...]:
        results = dict(enumerate(sources[: step.tied]))
        self._locked = {*results.values(), *(sources if step.keeps_sources else ())}
        for i in sorted(range(step.tied, len(step.results)), key=lambda i: len(places[i])):
            wishes = (self._wishes.get(step.results[i], self._core.stack_pointer), *sources)
            if step.mnemonic == self._core.names.load:
                wishes = wishes[:1]  # a load that spares its base can join the next
            results[i] = self._take(places[i], wishes, busy=sources)
        ordered = tuple(results[i] for i in range(len(results)))
        self._held.update(zip(ordered, step.results, strict=True))
        return ordered

    def _clear_for_loop(self, step: Step) -> None:
        end = self._loop_ends[self._position]
        for register, value in list(self._held.items()):
            if value not in step.sources and self._uses[value][-1] > end:
                self._save(register)
                del self._held[register]

    def _repeat(self, step: Step) -> None:
        carried, others, spilled = self._loops.pop()
        wanted = {**others, **dict(zip(carried, step.sources, strict=True))}
        self._locked = {r for r, value in wanted.items() if self._held.get(r) == value}
        for register, value in wanted.items():
            self._fetch(value, [register])
        self.steps.append(replace(step, results=carried, sources=carried))
        self._held = {**others, **dict(zip(carried, step.results, strict=True))}
        self._spilled = spilled
        self._forget(list(self._uses))
        self._forget(step.results)

    def _fetch(self, value: int, allowed: Sequence[int]) -> int:
        holders = [register for register, held in self._held.items() if held == value]
        for register in holders:
            if register in allowed:
                self._locked.add(register)
                return register
        register = self._take(allowed)
        if holders:
            return self._copy(value, holders[0], register)
        if value in self._recipes:
            self.steps.append(replace(self._recipes[value], results=(register,)))
        else:
            assert value in self._spilled
            self.steps.append(Step("", (register,), (), (value,), action=Action.RELOAD))
        self._held[register] = value
        return register

    def _copy(self, value: int, source: int, register: int) -> int:
        self.steps.append(Step(self._core.names.move, (register,), (source,)))
        self._held[register] = value
        return register

    def _take(
        self, allowed: Sequence[int], wishes: Sequence[int] = (), busy: Collection[int] = ()
    ) -> int:
        """Frees a register and locks it. Those in `busy` are still to be read."""
        choices = [register for register in allowed if register not in self._locked]
        free = [register for register in choices if register not in self._held]
        if free:
            register = next((wish for wish in wishes if wish in free), free[0])
        else:
            register = max(choices, key=lambda r: self._uses[self._held[r]][-1])
            self._vacate(register, busy)
        self._locked.add(register)
        return register

    def _vacate(self, register: int, busy: Collection[int] = ()) -> None:
        taken = {*self._held, *self._locked, *busy}
        value = self._held[register]
        spare = next((r for r in self._registers if r not in taken), None)
        if spare is not None and value not in self._recipes:
            self._copy(value, register, spare)
        elif list(self._held.values()).count(value) == 1:
            self._save(register)
        del self._held[register]

    def _save(self, register: int) -> None:
        value = self._held[register]
        if value not in self._spilled and value not in self._recipes:
            self._spilled.add(value)
            self.steps.append(Step("", (), (register,), (value,), action=Action.SPILL))

    def _outlives(self, value: int) -> bool:
        return self._uses[value][0] > self._position

    def _forget(self, values: Collection[int]) -> None:
        """Drops their uses up to here, and frees the registers of those that have no more."""
        for value in values:
            uses = self._uses[value]
            while uses and uses[-1] <= self._position:
                uses.pop()
        self._held = {r: value for r, value in self._held.items() if self._uses[value]}
