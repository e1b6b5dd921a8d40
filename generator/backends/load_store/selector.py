"""Instruction selection: from the word IR to steps on virtual registers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from curvesmith.generator.backends.load_store.addresses import Addresses, describe
from curvesmith.generator.backends.load_store.core import Core
from curvesmith.generator.backends.load_store.emitter import Emitter
from curvesmith.generator.backends.load_store.numbers import Integers, Word, bounded
from curvesmith.generator.backends.load_store.steps import Action, Selection, Step, Turns
from curvesmith.generator.extensions.recognise import Match
from curvesmith.generator.ir.folding import ones, possible
from curvesmith.generator.ir.routines import Names
from curvesmith.generator.ir.words import (
    Add,
    Array,
    Call,
    Compute,
    Continue,
    Function,
    Intrinsic,
    Load,
    Lookup,
    Loop,
    MultiplyAdd,
    Note,
    OnNumbers,
    Op,
    Opcode,
    Operand,
    Return,
    Store,
    Subtract,
    SubtractModulo,
    Value,
    walk,
)
from curvesmith.generator.machine import Machine

_SHIFTS_OUT = (Opcode.SHL_OUT, Opcode.SHR_OUT)


@dataclass(frozen=True)
class Context:
    names: Names
    machine: Machine
    clobbers: Callable[[Function], frozenset[int]]  # the registers that a call may change


def _needed(steps: list[Step], core: Core) -> list[Step]:
    live: set[int] = set()
    kept, needs_carry = [], False
    for step in reversed(steps):
        gives_carry = needs_carry and step.mnemonic in core.sets_carry
        if step.action is not Action.COMPUTE or gives_carry or not live.isdisjoint(step.results):
            needs_carry = core.needs_carry(step, needs_carry)
            live.update(step.sources)
            kept.append(step)
    return kept[::-1]


class Selector(ABC):
    """A value of less than 32 bits is held with zeros above it, and one of 64 as two words."""

    def __init__(
        self,
        code: Emitter,
        integers: Integers,
        context: Context,
        function: Function,
        frame: Mapping[Array, int],
    ) -> None:
        self._context, self._integers = context, integers
        self.code, self._names = code, code.core.names
        pointers = {array: code.fresh() for array in function.arrays}
        self._words: dict[Value, tuple[int, ...]] = {}
        scalars = self._define(tuple(function.scalars))
        self._arguments = [*pointers.values(), *scalars]
        for array in function.constants:
            pointers[array] = code.address_of(context.names.symbol(array.name))
        named = {value.name: self._word(value) for value in function.scalars}
        self._addresses = Addresses(code, pointers, frame, named)
        self._rests: dict[Operand, int] = {}

    def select(self, body: list[Op]) -> Selection:
        for op in body:
            self._select(op)
        code = self.code
        return Selection(_needed(code.steps, code.core), self._arguments, code.recipes)

    @abstractmethod
    def _intrinsic(self, match: Match, operands: Sequence[int]) -> list[int]:
        """The virtual registers of the primitive's results."""

    def _select(self, op: Op) -> None:
        code = self.code
        match op:
            case Compute():
                self._words[op.defined()[0]] = self._compute(op)
            case OnNumbers():
                words = [word.register for word in self._on_numbers(op)]
                for i, result in enumerate(op.results):
                    if isinstance(result, Value):
                        self._words[result] = (words[i] if i < len(words) else code.constant(0),)
            case Intrinsic():
                match = self._context.machine.match(op.primitive)
                made = self._intrinsic(match, [self._word(operand) for operand in op.operands])
                for result, word in zip(op.results, made, strict=True):
                    if isinstance(result, Value):
                        self._words[result] = (word,)
            case Load():
                row = self._word(op.operands[0]) if op.operands else None
                base, offset = self._addresses.reach(op.cell, row)
                word = code.emit(
                    self._names.load, base, immediates=(offset,), remark=describe(op.cell)
                )
                self._words[op.defined()[0]], code.steps[-1].cell = (word,), op.cell
            case Store():
                base, offset = self._addresses.reach(op.cell)
                sources, remark = (self._word(op.operands[0]), base), describe(op.cell)
                store = Step(self._names.store, (), sources, (offset,), remark=remark)
                self._add(replace(store, action=Action.STORE, cell=op.cell))
            case Lookup():
                self._words[op.defined()[0]] = (self._look_up(op),)
            case Call():
                self._call(op)
            case Loop():
                self._loop(op)
            case Continue():
                pass  # the loop has its operands
            case Return():
                given = self._words[op.used()[0]]
                self._add(Step(sources=given, action=Action.RETURN, places=self._in_order(given)))
            case Note():
                self._add(Step(remark=op.text, action=Action.NOTE))
            case _:
                raise AssertionError(f"assembly has no {type(op).__name__}")

    def _compute(self, op: Compute) -> tuple[int, ...]:
        code, (first, second), bits = self.code, op.operands, op.defined()[0].bits
        halves = range(-(-bits // 32))
        a, b = self._word(first), self._word(second)
        names = self._names
        match op.opcode:
            case Opcode.XOR | Opcode.AND | Opcode.OR:
                mnemonic = {Opcode.XOR: names.xor, Opcode.AND: names.and_}.get(op.opcode, names.or_)
                pairs = ((self._word(first, i), self._word(second, i)) for i in halves)
                return tuple(code.bitwise(mnemonic, x, y) for x, y in pairs)
            case Opcode.RESIZE if bits >= 32:
                return tuple(self._word(first, i) for i in halves)
            case Opcode.RESIZE:
                return (self._cut(a, possible(first), bits),)
            case Opcode.SHL | Opcode.SHR:
                assert isinstance(second, int)
                distance = second if op.opcode is Opcode.SHL else -second
                words = [self._shifted_word(first, distance - 32 * i) for i in halves]
                reach = possible(first) << max(distance, 0)
                return (self._cut(words[0], reach, bits), *words[1:])
            case Opcode.MUL:
                return code.multiply_long(a, b) if bits > 32 else (code.multiply(a, b),)
            case Opcode.NEG:
                return (self._cut(code.negate(a), ones(32), bits),)
            case Opcode.SHL_BY | Opcode.SHR_BY:
                kind = names.left if op.opcode is Opcode.SHL_BY else names.right
                return (code.shift_by(kind, a, b),)
            case Opcode.SHL_OUT | Opcode.SHR_OUT:
                kind = names.right if op.opcode is Opcode.SHL_OUT else names.left
                return (code.shift_out(kind, a, self._rest(second)),)
            case Opcode.TOP_BIT:
                return (code.top_bit(a),)
            case Opcode.ABOVE:
                return (code.above(a, b),)
        raise AssertionError(f"assembly has no {op.opcode.name}")

    def _on_numbers(self, op: OnNumbers) -> list[Word]:
        numbers = [
            bounded([Word(self._word(word), possible(word)) for word in words], limit)
            for words, limit in zip(op.numbers(), op.limits, strict=True)
        ]
        length = 1 + max(i for i, result in enumerate(op.results) if isinstance(result, Value))
        match op, numbers:
            case Add(), [a, b]:
                return self._integers.add(a, b, length)
            case Subtract(), [a, b]:
                return self._integers.subtract(a, b, length)
            case SubtractModulo(), [a, b, d]:
                return self._integers.subtract_modulo(a, b, d, length)
            case MultiplyAdd(), [c, a, b]:
                return self._integers.multiply_add(c, a, b, length)
        raise AssertionError(f"assembly has no {type(op).__name__}")

    def _cut(self, word: int, reach: int, bits: int) -> int:
        if bits >= 32 or not reach >> bits:
            return word
        return self.code.bitwise(self._names.and_, word, self.code.constant(ones(bits)))

    def _shifted_word(self, operand: Operand, distance: int) -> int:
        """The low word of the operand, shifted left by a distance that may be negative."""
        names = self._names
        low, high = (
            self.code.shift(names.left if d >= 0 else names.right, self._word(operand, i), abs(d))
            for i, d in enumerate((distance, distance + 32))
        )
        return self.code.bitwise(names.or_, low, high)

    def _rest(self, amount: Operand) -> int:
        if amount not in self._rests:
            self._rests[amount] = self.code.rest_of(self._word(amount))
        return self._rests[amount]

    def _look_up(self, op: Lookup) -> int:
        table = self._addresses.table(self._context.names.symbol(op.table.name))
        return self.code.look_up(table, self._word(op.operands[0]), op.table.bits)

    def _in_order(self, words: Sequence[int]) -> tuple[frozenset[int], ...]:
        return tuple(frozenset({self.code.core.arguments[i]}) for i in range(len(words)))

    def _call(self, op: Call) -> None:
        sources = (*map(self._addresses.pointer_to, op.pointers), *map(self._word, op.operands))
        self._branch(op.callee, op.callee.name, self._define(op.results), sources)

    def _branch(
        self, callee: Function, name: str, results: tuple[int, ...], sources: tuple[int, ...]
    ) -> None:
        self._add(
            Step(
                self._names.call,
                results,
                sources,
                symbol=self._context.names.symbol(name),
                action=Action.CALL,
                places=(*self._in_order(results), *self._in_order(sources)),
                clobbers=self._context.clobbers(callee),
            )
        )

    def _loop(self, loop: Loop) -> None:
        code, addresses = self.code, self._addresses
        for op, _ in walk(loop.body):
            is_outward = isinstance(op, Compute) and op.opcode in _SHIFTS_OUT
            if is_outward and op.operands[1] in self._words:
                self._rest(op.operands[1])  # once, ahead of the loop
        if loop.count:
            left = code.add_constant(self._word(loop.count), loop.turns)
        else:
            left = code.constant(loop.turns)
        streams = addresses.streams_of(loop)
        first = (left, *map(addresses.start_of, streams), *map(self._word, loop.operands))
        outside = dict(addresses.pointers), dict(self._rests)
        counter, pointers = code.fresh(), [code.fresh() for _ in streams]
        addresses.pointers.update(zip(streams, pointers, strict=True))
        turns = Turns(loop.turns, is_counted=loop.count is not None)
        remark = f"for each {loop.counter}"
        heads = (counter, *pointers, *self._define(loop.carried))
        # What the registers cannot carry from turn to turn waits where a spill would.
        held = min(len(heads), len(code.core.registers))
        homes = [code.fresh() for _ in heads[held:]]
        self._put(homes, first[held:])
        opening = Step("", heads[:held], first[:held], remark=remark, action=Action.LOOP)
        self._add(replace(opening, tied=held, turns=turns))
        self._get(homes, heads[held:])
        self._integers.forget()
        for op in loop.body:
            self._select(op)
        self._integers.forget()
        moved = [
            code.add_constant(pointer, stream.terms[-1][1])
            for stream, pointer in zip(streams, pointers, strict=True)
        ]
        renewed = map(self._word, loop.body[-1].operands if loop.carried else ())
        ends = (code.fresh(), *(code.fresh() for _ in streams), *self._define(loop.results))
        last = (counter, *moved, *renewed)
        self._put(homes, last[held:])
        self._add(Step("", ends[:held], last[:held], action=Action.REPEAT))
        self._get(homes, ends[held:])
        addresses.pointers, self._rests = outside

    def _put(self, homes: list[int], words: tuple[int, ...]) -> None:
        for home, word in zip(homes, words, strict=True):
            self._add(Step("", (), (word,), (home,), action=Action.SPILL))

    def _get(self, homes: list[int], words: tuple[int, ...]) -> None:
        for home, word in zip(homes, words, strict=True):
            self._add(Step("", (word,), (), (home,), action=Action.RELOAD))

    def _define(self, results: tuple[Operand, ...]) -> tuple[int, ...]:
        virtuals: list[int] = []
        for result in results:
            bits = result.bits if isinstance(result, Value) else 32
            words = tuple(self.code.fresh() for _ in range(0, bits, 32))
            if isinstance(result, Value):
                self._words[result] = words
            virtuals += words
        return tuple(virtuals)

    def _word(self, operand: Operand, i: int = 0) -> int:
        if isinstance(operand, int):
            return self.code.constant(operand >> 32 * i)
        words = self._words[operand]
        return words[i] if i < len(words) else self.code.constant(0)

    def _add(self, step: Step) -> None:
        self.code.steps.append(step)
