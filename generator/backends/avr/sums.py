"""Registers for carry chains and for the products that they add."""

from curvesmith.generator.backends.avr.added import SCRATCH
from curvesmith.generator.backends.avr.registers import RegisterFile
from curvesmith.generator.backends.avr.steps import Action, Link, Step

_IMMEDIATE = {"sub": "subi", "sbc": "sbci"}
_COMMUTATIVE = ("add", "adc")
_LOADS_AHEAD = 4  # the most steps that fetch the factors of a product


class SumPlacer(RegisterFile):
    def look_ahead(self, steps: list[Step], position: int) -> None:
        """Keeps loads from splitting the last free pair, if a product is about to move to it."""
        self._reserved = ()
        if steps[position].action is Action.LOAD:
            coming = steps[position : position + _LOADS_AHEAD + 1]
            first = next((step for step in coming if step.action is not Action.LOAD), None)
            if first and first.action is Action.PRODUCT and self._needs_pair(first):
                self._reserved = self._free_pair()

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
        self._reserved = self._free_pair() if self._needs_pair(step) else ()
        self._locked = {self._register[s] for s in step.sources if s in self._register}
        factors = tuple(map(self._fetch, step.sources))
        self.steps.append(Step(Action.MULTIPLY, SCRATCH, factors))
        for source in step.sources:
            self._consume(source)
        self._locked, self._reserved = set(), ()
        pair = self._take_pair() if self._needs_pair(step) else None
        for half, result in enumerate(step.results):
            if not self._uses[result]:
                continue
            register = SCRATCH[half]
            if result not in self._pinned:
                register = self._take(False, False) if pair is None else pair + half
                self.steps.append(Step(Action.MOVE, (register,), (SCRATCH[half],)))
            self._assign(result, register)

    def _needs_pair(self, product: Step) -> bool:
        return all(self._uses[half] and half not in self._pinned for half in product.results)

    def _free_pair(self) -> tuple[int, ...]:
        free = [r for r in self._preference if r not in self._holder]
        return next(((r & ~1, r | 1) for r in free if r ^ 1 in free), ())

    def _take_pair(self) -> int:
        """For `movw`. Making one costs the move that it saves, and the next product gains."""
        if pair := self._free_pair():
            return pair[0]
        kept, refuge = self._take(False, False), self._take(False, False)
        if kept ^ 1 in self._holder:
            self._move_down(kept ^ 1, refuge)
        return kept & ~1
