"""The word IR as primitives. The words of a number stay together, in one accumulator."""

from collections.abc import Sequence

from curvesmith.generator.backends.mac2424.steps import InMemory, Quantity, Source, Step, Word
from curvesmith.generator.ir.folding import ones
from curvesmith.generator.ir.words import (
    Add,
    Array,
    Cell,
    Compute,
    Continue,
    Function,
    Load,
    Loop,
    MultiplyAdd,
    OnNumbers,
    Op,
    Opcode,
    Operand,
    Shift,
    Storage,
    Store,
    Subtract,
    Value,
)
from curvesmith.isa import mac2424 as mac
from curvesmith.isa.mac2424 import ACCUMULATOR_BITS, WORD_BITS, Primitive

_DIRECT = {
    Opcode.AND: mac.AND,
    Opcode.OR: mac.OR,
    Opcode.XOR: mac.XOR,
    Opcode.SHR: mac.SHIFT_RIGHT,
    Opcode.SHL: mac.SHIFT_LEFT,
    Opcode.SUB: mac.SUBTRACT,
}


class Selector:
    def __init__(self, function: Function) -> None:
        self.arrays: list[Array] = []  # for what loops carry
        self._steps: list[Step] = []
        self._words = {value: Word(Quantity(value.bits, value)) for value in function.scalars}
        self._loaded: set[Quantity] = set()

    def block(self, block: Sequence[Op], carried: Sequence[Cell] = ()) -> list[Step]:
        outer, self._steps = self._steps, []
        for op in block:
            match op:
                case Load():
                    self._find(op.results[0], op.cell)
                case OnNumbers():
                    self._define(op.results, self._on_numbers(op))
                case Shift():
                    self._define(op.results, self._number(op.operands), -op.amount)
                case Compute():
                    self._define(op.results, self._compute(op))
                case Loop():
                    self._loop(op)
                case Continue():
                    self._store(carried, op.operands)
                case _:
                    result = Quantity(op.defined()[0].bits) if op.defined() else None
                    self._steps.append(Step(op, tuple(map(self._word, op.operands)), result))
                    self._define(op.results, result or 0)
        steps, self._steps = self._steps, outer
        return steps

    def _loop(self, loop: Loop) -> None:
        """What it carries waits in memory."""
        size = len(loop.carried)
        array = Array(f"carried{len(self.arrays) or ''}", Storage.LOCAL, size, size * WORD_BITS)
        self.arrays += [array] * bool(size)
        cells = [Cell(array, i) for i in range(size)]
        self._store(cells, loop.operands)
        loads = [Load((value,), (), cell) for value, cell in zip(loop.carried, cells, strict=True)]
        self._steps.append(Step(loop, body=self.block([*loads, *loop.body], cells)))
        for result, cell in zip(loop.results, cells, strict=True):
            self._find(result, cell)

    def _store(self, cells: Sequence[Cell], words: Sequence[Operand]) -> None:
        for cell, word in zip(cells, words, strict=True):
            self._steps.append(Step(Store((), (), cell), (self._word(word),)))

    def _find(self, value: Operand, cell: Cell) -> None:
        if isinstance(value, Value):
            self._words[value] = word = Word(Quantity(WORD_BITS))
            self._loaded.add(word.of)
            self._steps.append(Step(InMemory((), (), cell), result=word.of))

    def _on_numbers(self, op: OnNumbers) -> Source:
        numbers = op.numbers()
        if isinstance(op, MultiplyAdd):
            bits = _bits(op.limits[0] + op.limits[1] * op.limits[2])
            return self._multiply_add(numbers[0], numbers[1], numbers[2], bits)
        a, b = self._number(numbers[0]), self._number(numbers[1])
        if isinstance(op, Add):
            return self._add(a, b, _bits(sum(op.limits)))
        if isinstance(op, Subtract):
            bits = min(_bits(op.limits[0]), WORD_BITS * len(op.results))
            return self._emit(mac.SUBTRACT, bits, a, b)
        modulus = op.limits[2]
        if b != modulus:
            a = self._add(a, modulus, _bits(op.limits[0] + modulus))
            a = self._emit(mac.SUBTRACT, _bits(op.limits[0] + modulus), a, b)
        shift = (modulus & -modulus).bit_length() - 1
        assert modulus >> shift >> WORD_BITS == 0, "the divisor must fit a word"
        return self._emit(mac.DIVIDE_STEP, _bits(modulus - 1), a, modulus >> shift, shift)

    def _multiply_add(
        self, c: Sequence[Operand], a: Sequence[Operand], b: Sequence[Operand], bits: int
    ) -> Source:
        """By Horner's rule on the columns of the product, which takes one accumulator."""
        for words, other in ((a, b), (b, a)):
            factor = _constant(words)
            if factor and factor.bit_count() == 1:
                product = self._shifted(self._number(other), factor.bit_length() - 1, bits)
                return self._add(self._number(c), product, bits)
        top = len(a) + len(b) - 2
        total = self._number(c) if top == 0 else 0
        for column in reversed(range(top + 1)):
            for i, x in enumerate(a):
                if x != 0 and 0 <= column - i < len(b) and (y := b[column - i]) != 0:
                    factors = self._word(x), self._word(y)
                    if total == 0:
                        total = self._emit(mac.MULTIPLY, bits, *factors)
                    else:
                        total = self._emit(mac.MULTIPLY_ADD, bits, total, *factors)
            total = self._shifted(total, WORD_BITS if column else 0, bits)
        return self._add(total, self._number(c), bits) if top else total

    def _compute(self, op: Compute) -> Source:
        a, b = (self._value(operand) for operand in op.operands)
        result = op.defined()[0]
        bits = result.possible.bit_length()
        if op.opcode is Opcode.MUL:
            return self._emit(mac.MULTIPLY, bits, *map(self._word, op.operands))
        if op.opcode is Opcode.RESIZE:
            if op.used()[0].possible >> result.bits == 0:
                return a
        elif op.opcode is Opcode.NEG:
            a = self._emit(mac.SUBTRACT, ACCUMULATOR_BITS, 0, a)
        elif op.opcode in (Opcode.SHL, Opcode.SUB):
            a = self._emit(_DIRECT[op.opcode], ACCUMULATOR_BITS, a, b)
        else:
            return self._emit(_DIRECT[op.opcode], bits, a, b)
        return self._emit(mac.AND, bits, a, ones(result.bits))

    def _value(self, operand: Operand) -> Source:
        if isinstance(operand, Value) and operand.bits > WORD_BITS:
            return self._words[operand].of
        return self._number([operand])

    def _number(self, words: Sequence[Operand]) -> Source:
        """Each run of words from one quantity is moved as a whole."""
        total: Source = _constant([0 if isinstance(word, Value) else word for word in words]) or 0
        runs: list[tuple[int, Word, int]] = []  # a place, the first word, and a width
        for place, word in enumerate(words):
            if isinstance(word, Value):
                found, (at, first, width) = self._words[word], runs[-1] if runs else (0, None, 0)
                follows = first and found == Word(first.of, first.start + width)
                if first and follows and at + width == place * WORD_BITS:
                    runs[-1] = at, first, width + WORD_BITS
                else:
                    runs.append((place * WORD_BITS, found, WORD_BITS))
        for at, first, width in runs:
            bits = min(ACCUMULATOR_BITS, at + min(width, first.of.bits - first.start))
            if at and first.of in self._loaded and first.start == 0 and not isinstance(total, int):
                total = self._emit(mac.LOAD_PART, max(bits, _width(total)), first, total, at)
            else:
                piece = self._shifted(self._bits_of(first, width), at, bits)
                total = self._add(total, piece, max(bits, _width(total)))
        return total

    def _bits_of(self, first: Word, width: int) -> Source:
        quantity, start = first.of, first.start
        bits = quantity.bits - start
        if width == WORD_BITS and start % WORD_BITS == 0 and quantity.words > 1:
            return first
        piece: Source = quantity
        if start > 0:
            piece = self._emit(mac.SHIFT_RIGHT, bits, piece, start)
        if bits > width:
            piece = self._emit(mac.AND, width + min(start, 0), piece, ones(width + min(start, 0)))
        return self._shifted(piece, max(0, -start), min(bits, width))

    def _word(self, operand: Operand) -> Word | int:
        if isinstance(operand, int):
            return operand
        word = self._words[operand]
        if word.start % WORD_BITS == 0:
            return word
        piece = self._bits_of(word, WORD_BITS)
        assert isinstance(piece, Quantity)
        return Word(piece)

    def _define(self, results: Sequence[Operand], number: Source, start: int = 0) -> None:
        if not any(results):
            return
        # The words beside a single word belong to another number, so it may need a copy.
        if isinstance(number, int) or (isinstance(number, Word) and (start or results[1:])):
            number = self._emit(mac.ADD, _width(number), number, 0)
        first = number if isinstance(number, Word) else Word(number)
        for place, result in enumerate(results):
            if isinstance(result, Value):
                self._words[result] = Word(first.of, first.start + start + place * WORD_BITS)

    def _add(self, a: Source, b: Source, bits: int) -> Source:
        if a == 0 or b == 0:
            return b if a == 0 else a
        return self._emit(mac.ADD, bits, a, b)

    def _shifted(self, a: Source, amount: int, bits: int) -> Source:
        if isinstance(a, int):
            return a << amount
        return self._emit(mac.SHIFT_LEFT, bits, a, amount) if amount else a

    def _emit(self, primitive: Primitive, bits: int, *sources: Source) -> Quantity:
        result = Quantity(bits)
        self._steps.append(Step(primitive, sources, result))
        return result


def _bits(limit: int) -> int:
    assert limit >> ACCUMULATOR_BITS == 0, "the algorithm ignored `Machine.widest_number`"
    return limit.bit_length()


def _width(source: Source) -> int:
    if isinstance(source, int):
        return source.bit_length()
    return source.bits if isinstance(source, Quantity) else WORD_BITS


def _constant(words: Sequence[Operand]) -> int | None:
    known = [word << WORD_BITS * i for i, word in enumerate(words) if isinstance(word, int)]
    return sum(known) if len(known) == len(words) else None
