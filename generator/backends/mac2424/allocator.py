"""Places quantities in the two accumulators, and gives the word IR back as calls of primitives.

A word in memory is loaded at each use. The quantity whose next use is furthest away is spilled.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count

from curvesmith.generator.backends.mac2424.steps import InMemory, Quantity, Source, Step, Word
from curvesmith.generator.ir.folding import ones
from curvesmith.generator.ir.words import (
    Array,
    Call,
    Cell,
    Function,
    Loop,
    Op,
    Operand,
    Return,
    Storage,
    Store,
    Value,
)
from curvesmith.isa import mac2424 as mac
from curvesmith.isa.mac2424 import ACCUMULATOR_BITS, ACCUMULATORS, WORD_BITS, Primitive

SPILL = Array("spill", Storage.LOCAL, 0, 0)  # its size is known only afterwards
_NAMES = tuple(f"acc{number}" for number in range(ACCUMULATORS))
_NEVER = 1 << 62


def _callee(primitive: Primitive) -> Function:
    pointers = [Array("word", Storage.WORDS, 1, WORD_BITS)] * primitive.parameters.count("*")
    return Function(primitive.function, primitive.summary, arrays=pointers, is_primitive=True)


CALLEES = {primitive: _callee(primitive) for primitive in mac.PRIMITIVES}


class Allocator:
    def __init__(self) -> None:
        self.spilled_words = 0
        self._homes: dict[Word, Cell] = {}
        self._held: dict[Quantity, Value] = {}
        self._ops: list[Op] = []
        self._uses: dict[Quantity, list[int]] = {}
        self._now = 0

    def block(self, steps: Sequence[Step]) -> list[Op]:
        outer = self._ops, self._uses, self._now
        self._ops, self._uses = [], defaultdict(list)
        for position, step in enumerate(steps):
            for quantity in step.reads():
                self._uses[quantity].append(position)
        for word in self._homes:  # a loop's next turn may need them
            self._uses[word.of].append(len(steps))
        for self._now, step in enumerate(steps):
            self._place(step)
            for quantity in filter(self._is_dead, [*step.reads(), *filter(None, [step.result])]):
                self._held.pop(quantity, None)
                for word in _words(quantity):
                    self._homes.pop(word, None)
        ops, self._held = self._ops, {}
        self._ops, self._uses, self._now = outer
        return ops

    def _place(self, step: Step) -> None:
        op = step.does
        if isinstance(op, Primitive):
            self._compute(op, step)
        elif isinstance(op, InMemory):
            assert step.result
            self._homes[Word(step.result)] = op.cell
        elif isinstance(op, Store):
            self._rescue(lambda home: _overlap(home, op.cell))
            self._store(op.cell, step.sources[0])
        elif isinstance(op, Loop):
            self._leave(step)
            self._ops.append(
                Loop((), (), op.counter, op.turns, self.block(step.body), (), op.count)
            )
        elif isinstance(op, Call):
            self._leave(step)
            operands = tuple(map(self._operand, step.sources))
            results = (self._take(step.result),) if step.result else ()
            self._ops.append(replace(op, results=results, operands=operands))
        elif isinstance(op, Return):
            self._ops.append(replace(op, operands=tuple(map(self._operand, step.sources))))
        else:
            self._ops.append(op)

    def _compute(self, primitive: Primitive, step: Step) -> None:
        assert step.result
        sources, cells = list(step.sources), []
        if primitive is mac.LOAD_PART:
            word = sources.pop(0)
            assert isinstance(word, Word)
            cells.append(self._homes[word])
        wholes = [source for source in sources if isinstance(source, Quantity)]
        for quantity in wholes:
            if quantity not in self._held and quantity.words > 1:
                self._reload(quantity, wholes, step)
        operands = tuple(map(self._operand, sources))
        if all(not self._is_dead(quantity) for quantity in self._held):
            self._make_room(())
        self._held = {q: value for q, value in self._held.items() if not self._is_dead(q)}
        self._call(primitive, self._take(step.result), cells, *operands)

    def _reload(self, quantity: Quantity, wholes: Sequence[Quantity], step: Step) -> None:
        self._make_room(wholes, step.reads())
        value = self._operand(Word(quantity))
        for word in list(_words(quantity))[1:]:
            self._held.pop(quantity, None)
            before, value = value, self._take(quantity)
            self._call(mac.LOAD_PART, value, [self._homes[word]], before, word.start)

    def _make_room(self, kept: Sequence[Quantity], needed: Sequence[Quantity] = ()) -> None:
        if len(self._held) == ACCUMULATORS:
            others = (quantity for quantity in self._held if quantity not in kept)
            victim = max(others, key=lambda q: self._now if q in needed else self._next_use(q))
            self._spill(victim)
            del self._held[victim]

    def _leave(self, step: Step) -> None:
        """A callee, or a loop's body, has both accumulators to itself."""
        regions = {_region(cell) for cell in _written(step)}
        for quantity in self._held:
            self._spill(quantity)
        self._held = {}
        self._rescue(lambda home: _region(home) in regions, step.reads())

    def _rescue(self, is_lost: Callable[[Cell], bool], needed: Sequence[Quantity] = ()) -> None:
        """Copies the words that are still needed from cells that are about to be written."""
        for word, home in list(self._homes.items()):
            if is_lost(home) and (word.of in needed or not self._is_dead(word.of)):
                self._keep(word)

    def _spill(self, quantity: Quantity) -> None:
        for word in _words(quantity):
            if word not in self._homes:
                self._keep(word)

    def _keep(self, word: Word) -> None:
        taken = {home.index for home in self._homes.values() if home.array is SPILL}
        index = next(index for index in count() if index not in taken)
        self.spilled_words = max(self.spilled_words, index + 1)
        self._store(Cell(SPILL, index), word)
        self._homes[word] = Cell(SPILL, index)

    def _store(self, cell: Cell, source: Source) -> None:
        if isinstance(source, Word) and source.of in self._held:
            self._call(mac.STORE, None, [cell], self._held[source.of], source.start)
        else:
            self._call(mac.STORE, None, [cell], self._operand(source), 0)

    def _operand(self, source: Source) -> Operand:
        if isinstance(source, int):
            return source
        if isinstance(source, Quantity) and source in self._held:
            return self._held[source]
        word = source if isinstance(source, Word) else Word(source)
        if word.of.argument:
            return word.of.argument
        value = Value(WORD_BITS, ones(WORD_BITS))
        if word.of in self._held:
            self._call(mac.PART, value, [], self._held[word.of], word.start)
        else:
            self._call(mac.LOAD, value, [self._homes[word]])
        return value

    def _take(self, quantity: Quantity) -> Value:
        taken = {value.name for value in self._held.values()}
        name = next(name for name in _NAMES if name not in taken)
        self._held[quantity] = Value(64, ones(ACCUMULATOR_BITS), name)
        return self._held[quantity]

    def _call(
        self, primitive: Primitive, result: Value | None, cells: Sequence[Cell], *operands: Operand
    ) -> None:
        results = (result,) if result else ()
        self._ops.append(Call(results, operands, CALLEES[primitive], tuple(cells)))

    def _next_use(self, quantity: Quantity) -> int:
        uses = self._uses[quantity]
        return next(iter(uses[bisect_right(uses, self._now) :]), _NEVER)

    def _is_dead(self, quantity: Quantity) -> bool:
        return self._next_use(quantity) == _NEVER


def _words(quantity: Quantity) -> Iterator[Word]:
    return (Word(quantity, WORD_BITS * i) for i in range(quantity.words))


def _written(step: Step) -> Iterator[Cell]:
    op = step.does
    if isinstance(op, Store):
        yield op.cell
    elif isinstance(op, Call):
        yield from (c for c, a in zip(op.pointers, op.callee.arrays, strict=True) if a.writable)
    for inner in step.body:
        yield from _written(inner)


def _region(cell: Cell) -> Array | Storage:
    """Any field element may be any other."""
    return Storage.ELEMENT if cell.array.storage is Storage.ELEMENT else cell.array


def _overlap(a: Cell, b: Cell) -> bool:
    is_apart = a.is_fixed and b.is_fixed and (a.row, a.index) != (b.row, b.index)
    return _region(a) is _region(b) and not is_apart
