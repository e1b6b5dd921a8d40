"""Register allocation, in one pass.

When the registers run out, the value whose next use is furthest away goes to the stack (Belady's
rule). X, Y and Z are kept for addressing, and r0 and r1 for the multiplier.

A turn of a loop ends by putting back what the registers held when it began.
"""

from dataclasses import dataclass

from curvesmith.generator.backends.avr import added, pinning, turns
from curvesmith.generator.backends.avr.steps import RESULT_REGISTER, Action, Selection, Step, Z
from curvesmith.generator.backends.avr.sums import SumPlacer
from curvesmith.generator.extensions.recognise import Match

_COMMUTATIVE = ("eor", "and", "or")


@dataclass(frozen=True)
class Allocation:
    steps: list[Step]
    spill_slots: int


@dataclass(frozen=True)
class _Head:
    """The state at the start of a turn."""

    carried: tuple[int, ...]  # registers
    others: dict[int, int]  # the value in each other register
    in_slots: frozenset[int]


def allocate(selection: Selection) -> Allocation:
    allocator = _Allocator(selection)
    for position, step in enumerate(selection.steps):
        allocator.position = position
        allocator.look_ahead(position)
        allocator.place(step)
    return Allocation(allocator.steps, allocator.slot_count)


class _Allocator(SumPlacer):
    def __init__(self, selection: Selection) -> None:
        super().__init__(selection)
        self._wants_among: dict[int, frozenset[int]] = {}  # for the added opcode that reads it
        self._demands = turns.demands(selection.steps)
        self._heads: list[_Head] = []
        self._hint: dict[int, int] = {}  # the register that a value must end its turn in
        for position, step in reversed(list(enumerate(selection.steps))):
            for source in self._kept_until(step):
                self._uses[source].append(position)
            for result, source in zip(step.results[: step.tied], step.sources, strict=False):
                if step.needs_upper or (step.text == "swap" and result in self._wants_upper):
                    self._wants_upper.add(source)
                if result in self._wants_among:
                    self._wants_among[source] = self._wants_among[result]
            if step.match:
                self._note_wishes(step, step.match)
            if step.action is Action.RETURN:
                self._hint[step.sources[0]] = RESULT_REGISTER
        self._in_product = pinning.products(selection.steps, self._uses, selection.constants)
        self._pinned = self._in_product | pinning.indices(selection.steps, self._uses)
        self._pinned |= pinning.computed_indices(selection.steps, self._uses)
        self._readers = pinning.readers(selection.steps, self._uses)
        self._partners = pinning.partners(selection.steps, self._uses)

    def place(self, step: Step) -> None:
        if step.action is Action.REPEAT:
            self._end_turn(step)
            return
        if step.match:
            self._place_added(step, step.match)
            return
        if step.action is Action.SUM:
            self._place_sum(step)
            return
        if step.action is Action.PRODUCT:
            self._place_product(step)
            return
        if step.action is Action.ROW:
            self._bring_stride(step.sources[-1])
        if step.action is Action.CALL:
            for register in list(self._holder):
                self._evict(register)
        sources, tied = step.sources, step.tied
        if step.text in _COMMUTATIVE and self._lives_on(sources[0]) > self._lives_on(sources[1]):
            sources = sources[::-1]
        self._locked = set()
        self._pass_through_scratch(step, sources)
        self._locked = {self._register[s] for s in sources[tied:] if s in self._register}
        read = [self._fetch(source) for source in sources[tied:]]
        written = [
            self._claim(source, step.needs_upper, result in self._wants_upper, result)
            for source, result in zip(sources[:tied], step.results, strict=False)
        ]
        for source in sources[tied:]:
            self._consume(source)
        if step.action is Action.ROW and read[-1] == Z + 1:
            self._register.pop(sources[-1], None)
        physical = (*written, *read)
        self._locked = set(written)
        written += self._take_for(step.results[tied:], may_move=not sources)
        for result, register in zip(step.results, written, strict=True):
            if self._uses[result]:
                self._assign(result, register)
        if step.action is Action.LOOP:
            self._begin_loop(step, tuple(written))
        self.steps.append(
            Step(
                step.action,
                tuple(written),
                physical,
                step.text,
                step.number,
                step.array,
                step.table,
                step.callee,
                step.pointers,
                step.terms,
                step.counter,
            )
        )

    def _bring_stride(self, stride: int) -> None:
        """Once registers have run short, it is made anew for each row, where Z is about to be."""
        if stride in self._strides and stride not in self._register and self.slot_count:
            self._copy(stride, Z + 1)
            self._register[stride] = Z + 1

    def _pass_through_scratch(self, step: Step, sources: tuple[int, ...]) -> None:
        """Where registers are short, what is loaded and used up at once needs none of them."""
        is_load = step.action in (Action.LOAD, Action.LOAD_ROW)
        if not (is_load or step.text in _COMMUTATIVE) or (scratch := self._scratch()) is None:
            return
        result = step.results[0]
        if result in self._pinned or not self._is_only_read(result):
            return
        if not is_load:
            spilled = sources[0]
            if spilled in self._register or spilled not in self._slot or self._lives_on(spilled):
                return
            self._copy(spilled, scratch)
            self._register[spilled] = scratch
        self._pinned[result] = self._in_product[result] = scratch

    def _is_only_read(self, value: int) -> bool:
        """Whether the next step uses the value up, and leaves its result elsewhere."""
        reader = self._readers.get(value)
        if reader is None or reader.action in (Action.STORE, Action.MULTIPLY):
            return reader is not None
        if reader.text not in _COMMUTATIVE:
            return False
        other = reader.sources[reader.sources[0] == value]
        return other in self._register and not self._lives_on(other)

    def _take_for(self, results: tuple[int, ...], may_move: bool) -> list[int]:
        """Making room up top takes a move, which could land on a source that is yet to be read."""
        hinted = {}
        for result in results:
            register = self._pinned.get(result, self._hint.get(result))
            if register is not None and not (register in self._holder or register in self._locked):
                hinted[result] = register
                self._locked.add(register)
        return [hinted[r] if r in hinted else self._take_one(r, may_move) for r in results]

    def _take_one(self, result: int, may_move: bool) -> int:
        if may_move and (wanted := self._wants_among.get(result, frozenset()) - self._locked):
            return self._take_among(wanted)
        wants_upper = may_move and result in self._wants_upper
        return self._take_in_pair(result) or self._take(False, wants_upper)

    def _note_wishes(self, step: Step, match: Match) -> None:
        for name, source in zip(match.inputs, step.sources, strict=True):
            allowed = added.places(match)[name]
            if 1 < len(allowed) < len(self._preference):
                self._wants_among[source] = allowed

    def _place_added(self, step: Step, match: Match) -> None:
        """r0 and r1 are filled just before the opcode, and emptied just after it."""
        sources = dict(zip(match.inputs, step.sources, strict=True))
        results = dict(zip(match.written, step.results, strict=True))
        places = added.places(match)
        scratch = {n: r for n in places if (r := added.scratch_of(match, n)) is not None}
        placed, self._locked = dict(scratch), set()
        for name in places:
            if name in sources and name not in scratch:
                placed[name] = self._bring(sources[name], places[name], name in results)
        for name in scratch:
            if name in sources:
                if self._constants.get(sources[name]):
                    self._fetch(sources[name])
                self._move(sources[name], scratch[name])
        for source in step.sources:
            self._consume(source)
        unread = frozenset(self._locked)
        self._locked = {placed[name] for name in results if name in placed}
        for name, allowed in places.items():
            if name not in placed:
                hint = self._hint.get(results[name], -1)
                is_free = hint in allowed and hint not in self._holder and hint not in self._locked
                placed[name] = self._take_among(frozenset([hint]) if is_free else allowed, unread)
        read, written = (tuple(placed[name] for name in names) for names in (sources, results))
        self.steps.append(Step(Action.ADDED, written, read, match=match))
        for name, result in results.items():
            if not self._uses[result]:
                continue
            register = placed[name]
            if name in scratch and result not in self._pinned:
                register = self._take_one(result, may_move=True)
                self.steps.append(Step(Action.MOVE, (register,), (scratch[name],)))
            self._assign(result, register)

    def _kept_until(self, step: Step) -> tuple[int, ...]:
        """What a loop reads from outside must last to the end of the turn, for the next one."""
        if step.action is Action.REPEAT and step.counter:
            return step.sources + self._demands[step.counter].inputs
        return step.sources

    def _begin_loop(self, step: Step, carried: tuple[int, ...]) -> None:
        """Spills and loads now what would otherwise be spilled or loaded in every turn."""
        assert step.counter is not None
        demand = self._demands[step.counter]
        room = max(0, len(self._preference) - demand.registers)

        def others() -> dict[int, int]:
            return {r: value for r, value in self._holder.items() if r not in carried}

        idle = sorted(self._register.keys() - {*demand.inputs, *step.results})
        kept = [*demand.inputs, *idle][:room]
        for register, value in others().items():
            if value not in kept:
                self._evict(register)
        for value in demand.inputs[:room]:
            if len(self._locked | self._holder.keys()) < len(self._preference):
                self._fetch(value)
        self._heads.append(_Head(carried, others(), frozenset(self._slot)))
        self._hint.update((value, carried[i]) for value, i in demand.becomes.items())

    def _end_turn(self, step: Step) -> None:
        assert step.counter is not None
        head = self._heads.pop()
        wanted = {**head.others, **dict(zip(head.carried, step.sources, strict=True))}
        held = {r: self._register[v] for r, v in wanted.items() if v in self._register}
        self.steps += turns.permute(held)
        for register, value in wanted.items():
            if register not in held:
                self._copy(value, register)
        self._holder = dict(head.others)
        self._register = {value: register for register, value in head.others.items()}
        for value in self._kept_until(step):
            self._consume(value)
        # A loop may take no turns, so nothing can count on a spill inside it.
        for value in self._slot.keys() - head.in_slots:
            self._free_slots.add(self._slot.pop(value))
        counter, carried = head.carried[: step.counter.size], head.carried[step.counter.size :]
        for result, register in zip(step.results, carried, strict=True):
            if self._uses[result]:
                self._assign(result, register)
        self.steps.append(Step(Action.REPEAT, carried, counter, counter=step.counter))
