"""Registers for carry chains and for the products that they add."""

from itertools import pairwise

from curvesmith.generator.backends.avr.added import SCRATCH
from curvesmith.generator.backends.avr.registers import RegisterFile
from curvesmith.generator.backends.avr.steps import Action, Link, Selection, Step

_IMMEDIATE = {"sub": "subi", "sbc": "sbci"}
_COMMUTATIVE = ("add", "adc")
_STEPS_AHEAD = 12
_BETWEEN_PRODUCTS = (Action.LOAD, Action.SUM, Action.PRODUCT)


class SumPlacer(RegisterFile):
    def __init__(self, selection: Selection) -> None:
        super().__init__(selection)
        self._selected = selection.steps
        self._pairs: list[int] = []  # that products have moved to, the latest last

    def look_ahead(self, position: int) -> None:
        """Keeps other values from splitting the pairs that the next products will move to."""
        self._reserved = ()
        if not self._pairs or self._selected[position].action not in _BETWEEN_PRODUCTS:
            return
        coming = enumerate(self._selected[position : position + _STEPS_AHEAD], position)
        lives = [(at, self._uses[s.results[1]][0]) for at, s in coming if self._needs_pair(s)]
        wanted = bool(lives) + any(end > start for (_, end), (start, _) in pairwise(lives))
        halves = (pair + half for pair in self._pairs[::-1][:wanted] for half in (0, 1))
        self._reserved = tuple(r for r in halves if r not in self._holder)

    def _place_sum(self, step: Step) -> None:
        sources = list(step.sources)
        for position, (mnemonic, other, _) in enumerate(step.links):
            if other and mnemonic in _COMMUTATIVE:
                pair = sorted((sources[position], sources[other]), key=self._cost_of_claiming)
                sources[position], sources[other] = pair
        others = sources[step.tied :]
        self._locked = {self._register[s] for s in others if s in self._register}
        written = [self._claim(source, False, False) for source in sources[: step.tied]]
        read, links = list(written), []
        for (mnemonic, other, _), register in zip(step.links, written, strict=True):
            if other is None:
                links.append(Link(mnemonic))
            elif mnemonic in _IMMEDIATE and sources[other] in self._constants and register >= 16:
                links.append(Link(_IMMEDIATE[mnemonic], constant=self._constants[sources[other]]))
            else:
                links.append(Link(mnemonic, len(read)))
                read.append(self._fetch(sources[other]))
        for mask in step.results[step.tied :]:
            written.append(self._take(False, mask in self._wants_upper))
        for source in others:
            self._consume(source)
        for result, register in zip(step.results, written, strict=True):
            if self._uses[result]:
                self._assign(result, register)
        self.steps.append(Step(Action.SUM, tuple(written), tuple(read), links=tuple(links)))

    def _cost_of_claiming(self, value: int) -> int:
        if value in self._constants:
            return 2
        return self._lives_on(value)

    def _place_product(self, step: Step) -> None:
        self._locked = {self._register[s] for s in step.sources if s in self._register}
        factors = tuple(map(self._fetch, step.sources))
        self.steps.append(Step(Action.MULTIPLY, SCRATCH, factors))
        for source in step.sources:
            self._consume(source)
        self._locked, self._reserved = set(), ()
        pair = self._take_pair() if self._needs_pair(step) else None
        if pair is not None:
            self._pairs = [*(other for other in self._pairs[-2:] if other != pair), pair]
        for half, result in enumerate(step.results):
            if not self._uses[result]:
                continue
            register = SCRATCH[half]
            if result not in self._pinned:
                register = self._take(False, False) if pair is None else pair + half
                self.steps.append(Step(Action.MOVE, (register,), (SCRATCH[half],)))
            self._assign(result, register)

    def _needs_pair(self, step: Step) -> bool:
        moves = (self._uses[half] and half not in self._pinned for half in step.results)
        return step.action is Action.PRODUCT and all(moves)

    def _take_pair(self) -> int:
        """For `movw`. Making one costs the move that it saves, and the next product gains."""
        free = [r for r in (*self._pairs[::-1], *self._preference) if r not in self._holder]
        for register in free:
            if register ^ 1 in free:
                return register & ~1
        kept, refuge = self._take(False, False), self._take(False, False)
        if kept ^ 1 in self._holder:
            self._move_down(kept ^ 1, refuge)
        return kept & ~1
