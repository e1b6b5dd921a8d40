"""What each register and spill slot holds, and the moves that make room."""

from collections import defaultdict

from curvesmith.generator.backends.avr import turns
from curvesmith.generator.backends.avr.added import SCRATCH
from curvesmith.generator.backends.avr.steps import SPILLS, Action, Selection, Step, Z

_LOWER = tuple(range(2, 16))
_UPPER = (*range(18, 26), 16, 17)  # those that need no saving come first
_SOON = 100  # steps: about two columns of a comb


def _multiplies_a_row(step: Step) -> bool:
    return step.action is Action.ROW and len(step.sources) == 2


class RegisterFile:
    def __init__(self, selection: Selection) -> None:
        self.steps: list[Step] = []
        self.slot_count = 0
        self._constants = selection.constants
        self._register = dict(selection.arguments)
        self._holder = {register: value for value, register in self._register.items()}
        self._slot: dict[int, int] = {}
        self._free_slots: set[int] = set()
        self._locked: set[int] = set()  # the registers of the step in hand
        # A lower register costs a push and a pop, so it is taken last; once paid for, first.
        self._preference = [*_UPPER, *_LOWER]
        self._uses: dict[int, list[int]] = defaultdict(list)  # the soonest last
        self._wants_upper: set[int] = set()
        self._in_product: dict[int, int] = {}
        self._pinned: dict[int, int] = {}
        self.position = 0  # of the step in hand
        self._strides = {s.sources[1] for s in selection.steps if _multiplies_a_row(s)}
        self._low_halves: dict[int, int] = {}  # where partners were put
        self._partners: dict[int, tuple[int, int]] = {}
        self._reserved: tuple[int, ...] = ()  # free, but soon needed for products

    def _lives_on(self, value: int) -> bool:
        """Or else lies where nothing may overwrite it."""
        return len(self._uses[value]) > 1 or value in self._in_product

    def _fetch(self, value: int) -> int:
        """The register of a source that is only read."""
        if value not in self._register:
            register = self._take(bool(self._constants.get(value)), value in self._wants_upper)
            self._copy(value, register)
            self._assign(value, register)
        return self._register[value]

    def _claim(self, value: int, needs_upper: bool, wants_upper: bool, result: int = -1) -> int:
        """A register that holds the source, and may be overwritten."""
        register = self._register.get(value)
        if register is None or self._lives_on(value) or (needs_upper and register < 16):
            needs_upper = needs_upper or bool(self._constants.get(value))
            register = None if needs_upper else self._take_in_pair(result)
            register = Z if self._pinned.get(result) == Z else register
            register = register or self._take(needs_upper, wants_upper)
            self._copy(value, register)
        self._locked.add(register)
        self._consume(value)
        return register

    def _free(self) -> list[int]:
        taken = self._locked.union(self._reserved, self._holder)
        return [register for register in self._preference if register not in taken]

    def _take_in_pair(self, value: int) -> int | None:
        """Locks its half of a pair that it can share with its partner, if one is free."""
        if value not in self._partners:
            return None
        low, free = self._partners[value][0], self._free()
        if value == low:
            found = [r for r in free if r % 2 == 0 and r + 1 in free]
        else:
            found = [r for r in free if r % 2 and self._low_halves.get(low) == r - 1]
        if not found:
            return None
        self._low_halves[value] = found[0]
        self._locked.add(found[0])
        return found[0]

    def _scratch(self) -> int | None:
        """r0 or r1, if one of them is idle and all other registers are taken."""
        if self._free():
            return None
        return next((r for r in SCRATCH if r not in self._register.values()), None)

    def _take(self, needs_upper: bool, wants_upper: bool) -> int:
        """Locks a free register, making one if it must."""
        busy, locked = self._holder, self._locked.union(self._reserved)
        free = [r for r in self._preference if r not in busy and r not in locked]
        if not free:
            free = [self._victim([r for r in busy if r not in locked])]
            self._evict(free[0])
        register = free[0]
        if needs_upper or wants_upper:
            register = next((r for r in free if r >= 16), register)
        if register < 16:
            self._preference.remove(register)
            self._preference.insert(0, register)
            movable = [r for r in _UPPER if r not in locked] if needs_upper or wants_upper else []
            if movable:
                register = self._move_down(max(movable, key=self._next_use), register)
        self._locked.add(register)
        return register

    def _victim(self, registers: list[int]) -> int:
        """Rather than spill a value that is soon needed, give up a stride, which ZH can hold."""
        furthest = max(registers, key=self._next_use)
        if self._next_use(furthest) - self.position > _SOON:
            return furthest
        return next((r for r in registers if self._holder[r] in self._strides), furthest)

    def _take_among(self, allowed: frozenset[int], unread: frozenset[int] = frozenset()) -> int:
        """Locks one of them. What is moved out of the way does not land on `unread`."""
        open_ = [r for r in self._preference if r in allowed and r not in self._locked]
        register = next((r for r in open_ if r not in self._holder), None)
        if register is None:
            register = max(open_, key=self._next_use)
            locked, self._locked = self._locked, self._locked | unread
            refuge = self._take(False, False)
            self._locked = locked
            if register in self._holder:
                self._move_down(register, refuge)
        self._locked.add(register)
        return register

    def _bring(self, value: int, allowed: frozenset[int], is_overwritten: bool) -> int:
        """Locks one of the registers, with the value in it."""
        register = self._register.get(value)
        needs_copy = is_overwritten and self._lives_on(value)
        if register is not None and register in allowed and not needs_copy:
            self._locked.add(register)
            return register
        if self._constants.get(value):
            upper = allowed.intersection(_UPPER) - self._locked
            if not upper:
                self._fetch(value)
            allowed = upper or allowed
        register = self._take_among(allowed)
        self._move(value, register)
        if not is_overwritten and value not in self._pinned:
            self._holder.pop(self._register.get(value, register), None)
            self._assign(value, register)
        return register

    def _move(self, value: int, register: int) -> None:
        """Like `_copy`, but a constant that is in a register comes from there, and spares r0."""
        if value in self._register:
            self.steps.append(Step(Action.MOVE, (register,), (self._register[value],)))
        else:
            self._copy(value, register)

    def _move_down(self, upper: int, lower: int) -> int:
        self.steps.append(Step(Action.MOVE, (lower,), (upper,)))
        self._assign(self._holder.pop(upper), lower)
        return upper

    def _next_use(self, register: int) -> int:
        return self._uses[self._holder[register]][-1]

    def _evict(self, register: int) -> None:
        value = self._holder.pop(register)
        del self._register[value]
        if value in self._constants or value in self._slot:
            return
        slot = self._slot[value] = min(self._free_slots, default=self.slot_count)
        self._free_slots.discard(slot)
        self.slot_count = max(self.slot_count, slot + 1)
        self.steps.append(Step(Action.STORE, (), (register,), number=slot, array=SPILLS))

    def _copy(self, value: int, register: int) -> None:
        if register < 16 and self._constants.get(value):
            self.steps += turns.lower_constant(register, self._constants[value])
            return
        if value in self._constants:
            step = Step(Action.CONSTANT, (register,), number=self._constants[value])
        elif value in self._register:
            step = Step(Action.MOVE, (register,), (self._register[value],))
        else:
            step = Step(Action.LOAD, (register,), number=self._slot[value], array=SPILLS)
        self.steps.append(step)

    def _assign(self, value: int, register: int) -> None:
        self._register[value] = register
        if value not in self._pinned:
            self._holder[register] = value

    def _consume(self, value: int) -> None:
        self._uses[value].pop()
        if self._uses[value]:
            return
        if value in self._register:
            self._holder.pop(self._register.pop(value), None)
        if value in self._slot:
            self._free_slots.add(self._slot.pop(value))
