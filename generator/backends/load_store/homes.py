"""Where spilled values wait: on the stack, or in registers that the core cannot work on."""

from dataclasses import dataclass

from curvesmith.generator.backends.load_store.core import Core
from curvesmith.generator.backends.load_store.steps import WORD_BYTES, Action, Step

# A move is a cycle faster than a load or a store, and a register takes this many to save.
_CYCLES_TO_SAVE = 4


@dataclass
class _Stay:
    start: int
    end: int
    accesses: int = 0

    @property
    def positions(self) -> int:
        """A bit for each step."""
        return (1 << self.end) - (1 << self.start)


def settle(steps: list[Step], core: Core, offset: int) -> tuple[list[Step], int]:
    """The steps with real spills and reloads, and the bytes that these take from `offset` up."""
    stays = _stays(steps)
    in_registers: dict[int, int] = {}
    densest_first = sorted(stays, key=lambda v: (stays[v].end - stays[v].start) / stays[v].accesses)
    for register in core.homes:
        taken = sum(1 << i for i, step in enumerate(steps) if register in step.clobbers)
        guests = []
        for value in densest_first:
            if value not in in_registers and not taken & stays[value].positions:
                taken |= stays[value].positions
                guests.append(value)
        is_free = register == core.homes[0]
        if is_free or sum(stays[value].accesses for value in guests) > _CYCLES_TO_SAVE:
            in_registers.update(dict.fromkeys(guests, register))
    ends: list[int] = []
    offsets = {}
    for value, stay in stays.items():
        if value not in in_registers:
            slot = next((i for i, end in enumerate(ends) if end <= stay.start), len(ends))
            ends[slot : slot + 1] = [stay.end]
            offsets[value] = offset + slot * WORD_BYTES

    def settled(step: Step) -> Step:
        if step.action not in (Action.SPILL, Action.RELOAD):
            return step
        value, is_spill = step.immediates[0], step.action is Action.SPILL
        remark = "spill" if is_spill else "reload"
        if value in in_registers:
            home = (in_registers[value],)
            return Step(core.names.move, step.results or home, step.sources or home, remark=remark)
        access = core.names.store if is_spill else core.names.load
        sources = (*step.sources, core.stack_pointer)
        return Step(access, step.results, sources, (offsets[value],), remark=remark)

    return [settled(step) for step in steps], len(ends) * WORD_BYTES


def _stays(steps: list[Step]) -> dict[int, _Stay]:
    """In the order in which they start."""
    stays: dict[int, _Stay] = {}
    starts = []
    for position, step in enumerate(steps):
        if step.action in (Action.SPILL, Action.RELOAD):
            stay = stays.setdefault(step.immediates[0], _Stay(position, position))
            stay.end = position + (step.action is Action.SPILL)
            stay.accesses += 1
        elif step.action is Action.LOOP:
            starts.append(position)
        elif step.action is Action.REPEAT:
            start = starts.pop()
            for stay in stays.values():
                if stay.start < start < stay.end:
                    stay.end = position  # the next turn reloads it too
    return stays
