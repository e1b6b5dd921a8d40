"""The values that can do without a register of their own, for as long as they live."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from curvesmith.generator.backends.avr import added
from curvesmith.generator.backends.avr.steps import Action, Step, Z

_MULTIPLY = (Action.MULTIPLY, Action.PRODUCT)
# A chain or a loop can claim so many registers that a constant has to go by way of r0.
_TAKE_PRODUCT = (*_MULTIPLY, Action.ROW, Action.CALL, Action.LOOP, Action.CHAIN)

Uses = Mapping[int, Sequence[int]]  # the positions of the steps that read each value


def products(steps: list[Step], uses: Uses, constants: Mapping[int, int]) -> dict[int, int]:
    """A product stays in r1:r0 if it is used up before they are wanted again."""
    pinned = {}
    wanted_at = len(steps)
    for position, step in reversed(list(enumerate(steps))):
        for result, register in _left_in_scratch(step):
            last = max(uses[result], default=0)
            if last < wanted_at or (last == wanted_at and _reads_at(steps[last], result, register)):
                pinned[result] = register
        takes = step.action in _TAKE_PRODUCT and not (step.array and step.array.paged)
        if takes or (step.match and added.takes_scratch(step.match)):
            wanted_at = position
        if step.links and any(constants.get(source) for source in step.sources):
            wanted_at = position
    return pinned


def _left_in_scratch(step: Step) -> list[tuple[int, int]]:
    if step.action in _MULTIPLY:
        return list(zip(step.results, added.SCRATCH, strict=True))
    if not step.match:
        return []
    registers = (added.scratch_of(step.match, name) for name in step.match.written)
    return [(v, r) for v, r in zip(step.results, registers, strict=True) if r is not None]


def _reads_at(step: Step, value: int, register: int) -> bool:
    """Whether an added opcode wants the value in that register, and nowhere else."""
    return step.match is not None and all(
        added.scratch_of(step.match, name) == register
        for name, source in zip(step.match.inputs, step.sources, strict=True)
        if source == value
    )


def readers(steps: list[Step], uses: Uses) -> dict[int, Step]:
    """The values that the next step alone reads, and so could pass through r0 or r1."""
    return {
        step.results[0]: reader
        for position, (step, reader) in enumerate(pairwise(steps))
        if len(step.results) == 1 and list(uses[step.results[0]]) == [position + 1]
    }


def partners(steps: list[Step], uses: Uses) -> dict[int, tuple[int, int]]:
    """The values that a chain copies, and their copies, in twos that `movw` could move."""
    found: dict[int, tuple[int, int]] = {}
    for position, step in enumerate(steps):
        if step.action is Action.CHAIN and all(max(uses[s]) > position for s in step.sources):
            for values in (step.sources, step.results):
                for pair in zip(values[::2], values[1::2], strict=False):
                    found |= dict.fromkeys(pair, pair)
    return found


def computed_indices(steps: list[Step], uses: Uses) -> dict[int, int]:
    """An index that begins as a copy is made in ZL, if nothing but arithmetic comes between."""
    pinned: dict[int, int] = {}
    for position, step in enumerate(steps):
        if step.action is not Action.LOOKUP or max(uses[step.sources[0]]) > position:
            continue
        run = [step.sources[0]]
        for at in reversed(range(position)):
            earlier = steps[at]
            if earlier.action is not Action.ALU:
                break
            if earlier.results[0] != run[-1]:
                continue
            if all(max(uses[source]) > at for source in earlier.sources):
                pinned |= dict.fromkeys(run, Z)
            if max(uses[earlier.sources[0]]) > at:
                break
            run.append(earlier.sources[0])
    return pinned


def indices(steps: list[Step], uses: Uses) -> dict[int, int]:
    """An index is loaded and trimmed in ZL, if that comes just before Z is set from it."""
    pinned: dict[int, int] = {}
    run: list[int] = []  # a load, and what the steps since have made of it alone
    for step in steps:
        follows = bool(run) and step.sources[:1] == (run[-1],) and len(uses[run[-1]]) == 1
        if follows and step.action in (Action.ROW, Action.LOOKUP):
            pinned |= dict.fromkeys(run, Z)
        if follows and step.action is Action.ALU and len(step.sources) == 1:
            run += step.results
        else:
            run = list(step.results) if step.action is Action.LOAD else []
    return pinned
