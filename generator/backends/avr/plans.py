"""The ways to share X, Y and Z among the arrays."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import permutations, product

from curvesmith.generator.backends.avr.allocator import Allocation
from curvesmith.generator.backends.avr.steps import Action, Step, X, Y, Z
from curvesmith.generator.ir.words import Array, Function, Storage

Plan = Mapping[Array, int]  # the pointer register of each array that needs one
TAKEN = {Action.ROW: (Z,), Action.LOOKUP: (Z,), Action.CALL: (X, Z)}
_PAIRS = (24, 22, 20, 18, *range(16, 0, -2))  # those that need no saving come first
_MOST_ARRAYS_TRIED = 5


def pointed_at(step: Step) -> Array | None:
    """The array of an access that the frame pointer cannot make."""
    if step.action not in (Action.LOAD, Action.STORE) or step.array is None:
        return None
    if step.array.paged:
        return None  # it has Z to itself
    return step.array if step.terms or step.array.storage is not Storage.LOCAL else None


def plans(function: Function, allocation: Allocation) -> Iterator[Plan]:
    actions = {step.action for step in allocation.steps}
    accessed = dict.fromkeys(filter(None, map(pointed_at, allocation.steps)))
    walked_locals = [array for array in accessed if array.storage is Storage.LOCAL]
    arrays = [*function.arrays, *walked_locals]
    has_pages = any(array.paged for array in (*function.arrays, *function.locals))
    if _is_frameless(function, allocation) and not function.constants:
        free = (X, Y) if Action.LOOKUP in actions or has_pages else (Z, X, Y)
        shares = product(free, repeat=len(arrays)) if len(arrays) > len(free) else ()
        for pointers in (*permutations(free, len(arrays)), *shares):
            yield dict(zip(arrays, pointers, strict=True))
    choices: dict[Array, tuple[int, ...]] = dict.fromkeys(arrays, (Z, X))
    choices |= {local: (Z,) for local in function.locals if local not in accessed}
    choices |= dict.fromkeys(arrays[_MOST_ARRAYS_TRIED:], (X,))
    choices |= dict.fromkeys(_used_within_rows(allocation.steps), (X,))
    if has_pages:
        choices |= dict.fromkeys(arrays, (X,))
    choices |= dict.fromkeys(function.constants, (Z,))
    for pointers in product(*choices.values()):
        yield dict(zip(choices, pointers, strict=True))


def spare_pairs(function: Function, allocation: Allocation) -> list[int]:
    """The pairs that no value uses, where a home in one is worth the cost of saving it."""
    actions = {step.action for step in allocation.steps}
    if Action.CALL in actions or not (
        Action.LOOP in actions or _is_frameless(function, allocation)
    ):
        return []
    used = {r & ~1 for step in allocation.steps for r in (*step.results, *step.sources)}
    return [pair for pair in _PAIRS if pair not in used]


def _is_frameless(function: Function, allocation: Allocation) -> bool:
    return not (function.locals or allocation.spill_slots or function.callees())


def _used_within_rows(steps: Iterable[Step]) -> list[Array]:
    """The arrays that are accessed while Z must stay on a row."""
    within: dict[Array, None] = {}
    since_row: dict[Array, None] = {}
    for step in steps:
        if step.action is Action.ROW:
            since_row.clear()
        elif step.action is Action.LOAD_ROW or (step.counter and step.counter.holds_row):
            within |= since_row
        elif array := pointed_at(step):
            since_row[array] = None
    return list(within)
