"""Instruction selection: from the word IR to steps on virtual registers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from curvesmith.generator.backends.arm import added
from curvesmith.generator.backends.arm.addresses import Addresses, describe
from curvesmith.generator.backends.arm.allocator import registers_of
from curvesmith.generator.backends.arm.arithmetic import Arithmetic
from curvesmith.generator.backends.arm.products import Multiplier, Products
from curvesmith.generator.backends.arm.steps import Action, Selection, Step, Turns
from curvesmith.generator.backends.arm.sums import Sums, Word, bounded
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
from curvesmith.isa.arm import SETS_CARRY

MISSING_FROM_THUMB1 = (Opcode.TOP_BIT,)

_BITWISE = {Opcode.XOR: "eor", Opcode.AND: "and", Opcode.OR: "orr"}
_SHIFTS_BY = {Opcode.SHL_BY: "lsl", Opcode.SHR_BY: "lsr"}
# What leaves a word is the word shifted the other way by the rest. A shift by 32 gives zero.
_SHIFTS_OUT = {Opcode.SHL_OUT: "lsr", Opcode.SHR_OUT: "lsl"}
_TABLE_LOADS = {8: "ldrb", 16: "ldrh", 32: "ldr"}


@dataclass(frozen=True)
class Context:
    isa: str
    names: Names
    machine: Machine
    clobbers: Callable[[Function], frozenset[int]]  # the registers that a call may change
    multiplier: Multiplier
    masked_product: Callable[[int, int], Function]  # for factors of so many bits


def select(
    context: Context, function: Function, body: list[Op], frame: Mapping[Array, int]
) -> Selection:
    selector = _Selector(context, function, frame)
    for op in body:
        selector.select(op)
    return Selection(_needed(selector.code.steps), selector.arguments, selector.code.recipes)


def _needed(steps: list[Step]) -> list[Step]:
    live: set[int] = set()
    kept, needs_carry = [], False
    for step in reversed(steps):
        gives_carry = needs_carry and step.mnemonic in SETS_CARRY
        if step.action is not Action.COMPUTE or gives_carry or not live.isdisjoint(step.results):
            needs_carry = step.needs_carry(needs_carry)
            live.update(step.sources)
            kept.append(step)
    return kept[::-1]


def _in_order(count: int) -> tuple[frozenset[int], ...]:
    return tuple(frozenset({register}) for register in range(count))


class _Selector:
    """A value of less than 32 bits is held with zeros above it, and one of 64 as two words."""

    def __init__(self, context: Context, function: Function, frame: Mapping[Array, int]) -> None:
        self._context = context
        self.code = code = Arithmetic(context.isa)
        pointers = {array: code.fresh() for array in function.arrays}
        self._words: dict[Value, tuple[int, ...]] = {}
        scalars = self._define(tuple(function.scalars))
        self.arguments = [*pointers.values(), *scalars]
        named = {value.name: self._word(value) for value in function.scalars}
        self._addresses = Addresses(code, pointers, frame, named)
        self._rests: dict[Operand, int] = {}
        self._sums = Sums(code)
        self._products = Products(code, context.multiplier, self._call_product)
        self._name = function.name

    def select(self, op: Op) -> None:
        code = self.code
        match op:
            case Compute():
                self._words[op.defined()[0]] = self._compute(op)
            case OnNumbers():
                words = self._sums.padded(self._on_numbers(op), len(op.results))
                for result, (register, _) in zip(op.results, words, strict=True):
                    if isinstance(result, Value):
                        self._words[result] = (register,)
            case Intrinsic():
                match = self._context.machine.match(op.primitive)
                made = added.emit(code, match, [self._word(operand) for operand in op.operands])
                for result, word in zip(op.results, made, strict=True):
                    if isinstance(result, Value):
                        self._words[result] = (word,)
            case Load():
                row = self._word(op.operands[0]) if op.operands else None
                base, offset = self._addresses.reach(op.cell, row)
                word = code.emit("ldr", base, immediates=(offset,), remark=describe(op.cell))
                self._words[op.defined()[0]] = (word,)
            case Store():
                base, offset = self._addresses.reach(op.cell)
                sources, remark = (self._word(op.operands[0]), base), describe(op.cell)
                self._add(Step("str", (), sources, (offset,), remark=remark, action=Action.STORE))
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
                self._add(Step(sources=given, action=Action.RETURN, places=_in_order(len(given))))
            case Note():
                self._add(Step(remark=op.text, action=Action.NOTE))
            case _:
                raise AssertionError(f"ARM code has no {type(op).__name__}")

    def _compute(self, op: Compute) -> tuple[int, ...]:
        code, (first, second), bits = self.code, op.operands, op.defined()[0].bits
        halves = range(-(-bits // 32))
        a, b = self._word(first), self._word(second)
        match op.opcode:
            case Opcode.XOR | Opcode.AND | Opcode.OR:
                mnemonic = _BITWISE[op.opcode]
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
                return (code.emit(_SHIFTS_BY[op.opcode], a, b, tied=True),)
            case Opcode.SHL_OUT | Opcode.SHR_OUT:
                return (code.emit(_SHIFTS_OUT[op.opcode], a, self._rest(second), tied=True),)
            case Opcode.TOP_BIT:
                return (code.top_bit(a),)
            case Opcode.ABOVE:
                return (code.above(a, b),)
        raise AssertionError(f"ARM code has no {op.opcode.name}")

    def _on_numbers(self, op: OnNumbers) -> list[Word]:
        numbers = [
            bounded([Word(self._word(word), possible(word)) for word in words], limit)
            for words, limit in zip(op.numbers(), op.limits, strict=True)
        ]
        length = 1 + max(i for i, result in enumerate(op.results) if isinstance(result, Value))
        match op, numbers:
            case Add(), [a, b]:
                return self._products.add(a, b, length)
            case Subtract(), [a, b]:
                return self._sums.subtract(a, b, length)
            case SubtractModulo(), [a, b, d]:
                return self._sums.subtract_modulo(a, b, d, length)
            case MultiplyAdd(), [c, a, b]:
                return self._products.multiply_add(c, a, b, length)
        raise AssertionError(f"ARM code has no {type(op).__name__}")

    def _call_product(self, x: Word, y: Word) -> list[Word]:
        callee = self._context.masked_product(x.limit.bit_length(), y.limit.bit_length())
        results = tuple(self.code.fresh() for _ in range(0, callee.returned_bits or 0, 32))
        self._branch(callee, f"{self._name}_{callee.name}", results, (x.register, y.register))
        return bounded([Word(result, ones(32)) for result in results], x.limit * y.limit)

    def _cut(self, word: int, reach: int, bits: int) -> int:
        if bits >= 32 or not reach >> bits:
            return word
        return self.code.bitwise("and", word, self.code.constant(ones(bits)))

    def _shifted_word(self, operand: Operand, distance: int) -> int:
        """The low word of the operand, shifted left by a distance that may be negative."""
        low, high = (
            self.code.shift("lsl" if d >= 0 else "lsr", self._word(operand, i), abs(d))
            for i, d in enumerate((distance, distance + 32))
        )
        return self.code.bitwise("orr", low, high)

    def _rest(self, amount: Operand) -> int:
        if amount not in self._rests:
            self._rests[amount] = self.code.subtract_from(32, self._word(amount))
        return self._rests[amount]

    def _look_up(self, op: Lookup) -> int:
        code, load = self.code, _TABLE_LOADS[op.table.bits]
        table = self._addresses.table(self._context.names.symbol(op.table.name))
        index, scale = self._word(op.operands[0]), (op.table.bits // 8).bit_length() - 1
        if scale and code.isa == "thumb2":
            return code.emit(load, table, index, shift=f"lsl #{scale}")
        return code.emit(load, table, code.shift("lsl", index, scale))

    def _call(self, op: Call) -> None:
        sources = (*map(self._addresses.pointer_to, op.pointers), *map(self._word, op.operands))
        self._branch(op.callee, op.callee.name, self._define(op.results), sources)

    def _branch(
        self, callee: Function, name: str, results: tuple[int, ...], sources: tuple[int, ...]
    ) -> None:
        self._add(
            Step(
                "bl",
                results,
                sources,
                symbol=self._context.names.symbol(name),
                action=Action.CALL,
                places=(*_in_order(len(results)), *_in_order(len(sources))),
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
        held = min(len(heads), len(registers_of(code.isa)))
        homes = [code.fresh() for _ in heads[held:]]
        self._put(homes, first[held:])
        opening = Step("", heads[:held], first[:held], remark=remark, action=Action.LOOP)
        self._add(replace(opening, tied=held, turns=turns))
        self._get(homes, heads[held:])
        self._products.forget()
        for op in loop.body:
            self.select(op)
        self._products.forget()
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
