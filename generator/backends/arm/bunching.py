"""Orders straight code, ahead of the allocator, so that its loads come in bunches.

On the Cortex-M3 and M4 a bunch of n loads takes n + 1 cycles, and one more if the step before it
computes its address. So loads are taken while registers last, and then all the work that they
allow, addresses first. No step moves up unless the registers suffice all along the way.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

from curvesmith.generator.backends.load_store.grouping import may_be_same
from curvesmith.generator.backends.load_store.steps import FIRST_VIRTUAL, Action, Selection, Step

_WINDOW = 28  # steps that are looked ahead
_SPILLED_BEYOND = 400  # steps without a use, after which a value is taken to wait on the stack


def bunch_loads(selection: Selection, registers: int) -> Selection:
    """For steps with no loop, no call and no carry."""
    return replace(selection, steps=_Buncher(selection, registers).run())


class _Buncher:
    def __init__(self, selection: Selection, registers: int) -> None:
        self._waiting, self._registers = list(selection.steps), registers
        self._alive = _alive_after(selection.steps)
        self._readers: dict[int, int] = defaultdict(int)  # how many are still waiting
        self._feeds_address: set[int] = set()
        for step in reversed(selection.steps):
            for source in set(step.sources):
                self._readers[source] += 1
            if _is_load(step) or self._feeds_address.intersection(step.results):
                self._feeds_address.update(step.sources)

    def run(self) -> list[Step]:
        done = [Step()]
        last = done[0]
        while self._waiting:
            position = self._next(last)
            step = self._waiting.pop(position)
            growth = self._growth(step)
            self._alive[: position + 1] = [alive + growth for alive in self._alive[:position]]
            for source in set(step.sources):
                self._readers[source] -= 1
            if step.action is done[-1].action is Action.NOTE:
                done.pop()  # all that it described has moved up
            done.append(step)
            last = last if step.action is Action.NOTE else step
        return done[1:]

    def _next(self, last: Step) -> int:
        if self._waiting[0].action is Action.NOTE:
            return 0
        ready = [(position, self._waiting[position]) for position in self._movable()]
        loads = [p for p, s in ready if _is_load(s) and not {*last.results} & {*s.sources}]
        if loads and _is_load(last):
            return loads[0]
        work = [(p, step) for p, step in ready if not _is_load(step)]
        urgent = [p for p, step in work if self._feeds_address.intersection(step.results)]
        return next(iter([*urgent, *(p for p, _ in work), *loads, 0]))

    def _movable(self) -> Iterator[int]:
        made: set[int] = set()
        accesses: list[Step] = []
        most = self._alive[0] - self._growth(self._waiting[0])
        for position, step in enumerate(self._waiting[:_WINDOW]):
            is_free = step.action in (Action.COMPUTE, Action.STORE) and made.isdisjoint(
                step.sources
            )
            if is_free and not any(_conflict(step, earlier) for earlier in accesses):
                growth = self._growth(step) if position else 0
                if growth <= 0 or most + growth <= self._registers:
                    yield position
            made.update(step.results)
            accesses += [step] * bool(step.cell)
            most = max(most, self._alive[position])

    def _growth(self, step: Step) -> int:
        """Of the values that are alive between the front and the step, if it goes first."""
        sources = {source for source in step.sources if source >= FIRST_VIRTUAL}
        return len(step.results) - sum(self._readers[source] == 1 for source in sources)


def _is_load(step: Step) -> bool:
    return bool(step.cell and step.results)


def _conflict(step: Step, earlier: Step) -> bool:
    is_written = Action.STORE in (step.action, earlier.action)
    return bool(is_written and step.cell and earlier.cell and may_be_same(step.cell, earlier.cell))


def _alive_after(steps: list[Step]) -> list[int]:
    changes = [0] * (len(steps) + 1)
    seen: dict[int, int] = {}
    for position, step in enumerate(steps):
        for source in (source for source in step.sources if source >= FIRST_VIRTUAL):
            since = seen.get(source, 0)
            if position - since < _SPILLED_BEYOND:
                changes[since] += 1
                changes[position] -= 1
            seen[source] = position
        seen.update(dict.fromkeys(step.results, position))
    return list(accumulate(changes))
