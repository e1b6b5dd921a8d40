"""Moves loads up, into registers that would lie idle, once the registers are allocated.

On the Cortex-M3 and M4 a load that follows another takes one cycle, not two. XScale waits for a
loaded word unless two other steps come first.
"""

from dataclasses import replace

from curvesmith.generator.backends.load_store.steps import Action, Step
from curvesmith.isa.arm import SP

_FURTHEST = 12  # steps that a load moves to join another
_XSCALE_DISTANCE = 2


def hoist_loads(steps: list[Step], isa: str) -> list[Step]:
    """It renames registers from each such load on, so it starts after the last step that cannot."""
    start = max((i + 1 for i, step in enumerate(steps) if _is_pinned(step)), default=0)
    names = {register: register for step in steps for register in step.results}
    done: list[Step] = []
    for step, live in zip(steps[start:], _live_before(steps[start:]), strict=True):
        place, renamed = len(done), _renamed(step, names)
        if _is_load(step):
            idle = {names[register] for register in names if register not in live}
            place, idle = _place(renamed, done, idle, isa)
            if place < len(done) and names[step.results[0]] not in idle:
                other = next(register for register in names if names[register] == min(idle))
                names[step.results[0]], names[other] = names[other], names[step.results[0]]
                renamed.results = (min(idle),)
        elif step.action is Action.SPILL:  # ahead of the loads, so that the next can join them
            while (
                place and _is_load(done[place - 1]) and done[place - 1].results != renamed.sources
            ):
                place -= 1
        done.insert(place, renamed)
    return steps[:start] + done


def _place(load: Step, done: list[Step], idle: set[int], isa: str) -> tuple[int, set[int]]:
    """Where the load goes, and the registers that are idle from there on."""
    place, left, passed = len(done), idle, 0
    while place and passed < (_XSCALE_DISTANCE if isa == "arm" else _FURTHEST):
        step = done[place - 1]
        if isa != "arm" and _is_load(step):
            return place, left
        remaining = left.difference(step.results, step.sources)
        if not remaining or _must_follow(load, step):
            break
        place, left, passed = place - 1, remaining, passed + 1
    return (place, left) if isa == "arm" else (len(done), idle)


def _must_follow(load: Step, step: Step) -> bool:
    if load.action is Action.RELOAD:
        return step.action is Action.SPILL and step.immediates == load.immediates
    return step.action is Action.STORE or not set(load.sources).isdisjoint(step.results)


def _is_load(step: Step) -> bool:
    return step.action is Action.RELOAD or step.mnemonic == "ldr"


def _is_pinned(step: Step) -> bool:
    return bool(step.places) or step.action in (Action.LOOP, Action.REPEAT)


def _renamed(step: Step, names: dict[int, int]) -> Step:
    results, sources = (tuple(names.get(r, r) for r in rs) for rs in (step.results, step.sources))
    return replace(step, results=results, sources=sources)


def _live_before(steps: list[Step]) -> list[frozenset[int]]:
    live = [frozenset({SP})]
    for step in reversed(steps):
        live.append(live[-1].difference(step.results).union(step.sources))
    return live[:0:-1]
