"""Instruction selection: from the word IR to steps on virtual registers of one byte."""

from itertools import count

from curvesmith.generator.backends.avr.chains import MASK, UNARY, Chain, Product
from curvesmith.generator.backends.avr.indices import Counters, only_row
from curvesmith.generator.backends.avr.steps import (
    ARGUMENT_REGISTERS,
    Action,
    Link,
    Selection,
    Step,
    Stream,
)
from curvesmith.generator.ir.words import (
    Call,
    Cell,
    Compute,
    Continue,
    Function,
    Intrinsic,
    Load,
    Lookup,
    Loop,
    Note,
    Op,
    Opcode,
    Operand,
    Return,
    Shift,
    Store,
    Value,
    walk,
)
from curvesmith.generator.machine import Machine

_MNEMONICS = {Opcode.XOR: "eor", Opcode.AND: "and", Opcode.OR: "or"}
# Whether it goes left, and which byte of the product it is.
_VARIABLE_SHIFTS = {
    Opcode.SHL_BY: (True, 0),
    Opcode.SHL_OUT: (True, 1),
    Opcode.SHR_BY: (False, 1),
    Opcode.SHR_OUT: (False, 0),
}


def select(function: Function, body: list[Op], machine: Machine) -> Selection:
    selector = _Selector(machine)
    if machine.may_multiply:
        shifts = (op for op, _ in walk(body) if isinstance(op, Shift) and len(op.operands) == 1)
        selector.multiplied = {op.amount for op in shifts if all(op.results)}
    arguments = {}
    registers = ARGUMENT_REGISTERS[len(function.arrays) :]
    for value, register in zip(function.scalars, registers, strict=False):
        selector.bytes[value] = (selector.fresh(),)
        arguments[selector.bytes[value][0]] = register
    for op in body:
        selector.select(op)
    constants = {virtual: value for value, virtual in selector.constants.items()}
    return Selection(selector.steps, constants, arguments)


def _takes_long(shift: Shift) -> bool:
    """Whether a multiply is faster than shifting one word bit by bit."""
    low, high = shift.results
    return bool(low and high) or (shift.amount if low else 8 - shift.amount) > 2


class _Selector:
    def __init__(self, machine: Machine) -> None:
        self.steps: list[Step] = []
        self.bytes: dict[Value, tuple[int, ...]] = {}  # lowest first
        self.constants: dict[int, int] = {}
        self.multiplied: set[int] = set()  # the shifts whose power of two is worth a register
        self._machine = machine
        self._numbers = count()
        self._counters = Counters()
        self._powers: dict[tuple[int, bool], int] = {}
        self._products: dict[tuple[int, int], tuple[int, int]] = {}
        self._row: tuple[Value, Stream] | None = None  # the one that Z points at
        self._row_terms = 0  # how many of the stream's terms that took in

    def fresh(self) -> int:
        return next(self._numbers)

    def select(self, op: Op) -> None:
        match op:
            case Compute():
                self.bytes[op.defined()[0]] = self._compute(op)
            case Intrinsic():
                found = self._machine.match(op.primitive)
                written = self._define((*op.results, *[0] * len(found.clobbers)))
                sources = tuple(map(self._byte, op.operands))
                self._add(Step(Action.ADDED, written, sources, match=found))
            case Product():
                factors = tuple(map(self._byte, op.operands[:2]))
                self._add(Step(Action.PRODUCT, self._define(op.results), factors))
            case Chain():
                self._chain(op)
            case Shift():
                self._shift(op)
            case Load():
                self.bytes[op.defined()[0]] = (self._load(op.cell),)
            case Store():
                self._access(Action.STORE, (), (self._byte(op.operands[0]),), op.cell)
            case Lookup():
                results = tuple(self.fresh() for _ in range(op.table.bits // 8))
                self.bytes[op.defined()[0]], self._row = results, None
                self._add(Step(Action.LOOKUP, results, self.bytes[op.used()[0]], table=op.table))
            case Call() if not op.operands:
                self._row = None
                pointers = tuple(map(self._counters.locate, op.pointers))
                self._add(Step(Action.CALL, callee=op.callee, pointers=pointers))
            case Loop():
                self._loop(op)
            case Continue():
                pass  # the loop has its operands
            case Return():
                self._add(Step(Action.RETURN, (), (self._byte(op.operands[0]),)))
            case Note():
                self._add(Step(Action.NOTE, text=op.text))
            case _:
                raise AssertionError(f"AVR code has no {type(op).__name__} of this kind")

    def _loop(self, loop: Loop) -> None:
        for op, _ in walk(loop.body):
            if not isinstance(op, Compute) or op.opcode not in _VARIABLE_SHIFTS:
                continue
            if op.operands[1] in self.bytes:
                self._power(op)  # once, ahead of the loop
        outside = dict(self._powers), dict(self._products)
        row = only_row(loop)
        if row and row.row not in self.bytes:
            row = None
        counter = self._counters.enter(loop, holds_row=row is not None)
        self._row = None
        if row:
            stream, _ = self._counters.locate(row)
            self._point_at_row(row, stream, stream.before(counter.number))
        if loop.count:
            turns = [self._byte(loop.count)]
        else:
            # The low byte runs out once for each count of the high byte.
            turns = [self._byte(n) for n in (loop.turns, -(-loop.turns // 256))[: counter.size]]
        left = tuple(self.fresh() for _ in turns)
        carried = self._define(loop.carried)
        first = (*turns, *map(self._byte, loop.operands))
        self._add(Step(Action.LOOP, (*left, *carried), first, counter=counter))
        for op in loop.body:
            self.select(op)
        renewed = (*left, *map(self._byte, loop.body[-1].operands if carried else ()))
        self._add(Step(Action.REPEAT, self._define(loop.results), renewed, counter=counter))
        self._counters.leave()
        self._powers, self._products = outside
        self._row = None

    def _chain(self, op: Chain) -> None:
        length = max(i for i, result in enumerate(op.results) if result) + 1
        mnemonics = [mnemonic for mnemonic in op.mnemonics[:length] if mnemonic != MASK]
        sources, links = list(op.operands[: len(mnemonics)]), []
        for mnemonic, second in zip(mnemonics, op.operands[len(op.results) :], strict=False):
            links.append(Link(mnemonic, None if mnemonic in UNARY else len(sources)))
            sources += [second] * (mnemonic not in UNARY)
        read, written = tuple(map(self._byte, sources)), self._define(op.results[:length])
        self._add(Step(Action.SUM, written, read, links=tuple(links)))

    def _define(self, words: tuple[Operand, ...]) -> tuple[int, ...]:
        virtuals = tuple(self.fresh() for _ in words)
        for word, virtual in zip(words, virtuals, strict=True):
            if isinstance(word, Value):
                self.bytes[word] = (virtual,)
        return virtuals

    def _compute(self, op: Compute) -> tuple[int, ...]:
        first, second = op.operands
        size = op.defined()[0].bits // 8
        if op.opcode in _MNEMONICS:
            return tuple(self._bitwise(op.opcode, first, second, i) for i in range(size))
        if op.opcode is Opcode.SUB:
            return (self._alu("sub", self._byte(first), self._byte(second)),)
        if op.opcode is Opcode.RESIZE:
            return tuple(self._byte(first, i) for i in range(size))
        if op.opcode is Opcode.MUL:
            results = self.fresh(), self.fresh()
            self._add(Step(Action.MULTIPLY, results, (self._byte(first), self._byte(second))))
            return results
        if op.opcode in _VARIABLE_SHIFTS:
            return (self._shift_by(op),)
        if op.opcode is Opcode.TOP_BIT:
            return (self._top_bit(self._byte(first)),)
        if op.opcode is Opcode.ABOVE:
            return (self._compare(self._constant(0), self._byte(second), self._byte(first)),)
        if (op.opcode, size, second) == (Opcode.SHR, 2, 8):
            return self._byte(first, 1), self._constant(0)
        assert size == 1 and isinstance(first, Value) and isinstance(second, int)
        if op.opcode is Opcode.SWAP:
            return (self._alu("swap", self._byte(first)),)
        if op.opcode is Opcode.NEG:
            return (self._alu("neg", self._byte(first)),)
        return (self._shift_byte(first, second, left=op.opcode is Opcode.SHL),)

    def _bitwise(self, opcode: Opcode, first: Operand, second: Operand, i: int) -> int:
        mnemonic = _MNEMONICS[opcode]
        if isinstance(second, int) and opcode is not Opcode.XOR:
            return self._alu(mnemonic + "i", self._byte(first, i), constant=second >> 8 * i & 0xFF)
        return self._alu(mnemonic, self._byte(first, i), self._byte(second, i))

    def _shift_by(self, op: Compute) -> int:
        """One product gives both what stays in the byte and what leaves it."""
        left, half = _VARIABLE_SHIFTS[op.opcode]
        factors = self._byte(op.operands[0]), self._power(op)
        if factors not in self._products:
            self._products[factors] = product = self.fresh(), self.fresh()
            # To the right the factor is 2^(8 - shift), which a byte holds only when halved.
            self._add(Step(Action.MULTIPLY, product, factors, number=0 if left else 1))
        return self._products[factors][half]

    def _power(self, op: Compute) -> int:
        key = amount, left = self._byte(op.operands[1]), _VARIABLE_SHIFTS[op.opcode][0]
        if key not in self._powers:
            self._powers[key] = power = self.fresh()
            sources = self._constant(1), amount
            self._add(Step(Action.POWER, (power,), sources, number=1 if left else -1))
        return self._powers[key]

    def _top_bit(self, byte: int) -> int:
        """The top bit lies outside a mask if the bits within it are less than half the byte."""
        index = self._compare(self._constant(0), self._constant(0x0F), byte)
        for mask in (0x33, 0x55):
            doubled = self._alu("lsl", self._alu("andi", byte, constant=mask))
            index = self._compare(index, doubled, byte)
        return index

    def _compare(self, bits: int, lesser: int, greater: int) -> int:
        result = self.fresh()
        self._add(Step(Action.COMPARE, (result,), (bits, lesser, greater)))
        return result

    def _shift_byte(self, value: Value, amount: int, *, left: bool) -> int:
        byte = self._byte(value)
        if amount >= 4:
            kept = 0xF0 if left else 0x0F
            byte, amount = self._alu("swap", byte), amount - 4
            if value.possible & kept:
                byte = self._alu("andi", byte, constant=kept)
        for _ in range(amount):
            byte = self._alu("lsl" if left else "lsr", byte)
        return byte

    def _shift(self, op: Shift) -> None:
        wanted = [i for i, result in enumerate(op.results) if isinstance(result, Value)]
        low, high = wanted[0], wanted[-1]
        if len(op.operands) == 1 and op.amount in self.multiplied and _takes_long(op):
            factors = self._byte(op.operands[0]), self._constant(1 << op.amount)
            self._add(Step(Action.MULTIPLY, self._define(op.results), factors))
            return
        if len(op.operands) == 1 and (op.amount == 4 or low == high):
            self._shift_one_word(op)
            return
        if op.amount <= 4:
            words, distance = [*op.operands, 0], op.amount
            if low and words[low - 1] != 0:
                low -= 1
        else:
            # A whole byte to the left costs nothing, and the way back is shorter.
            words, distance = [0, *op.operands], op.amount - 8
            if high + 1 < len(words) and words[high + 1] != 0:
                high += 1
        sources = tuple(map(self._byte, words[low : high + 1]))
        results = tuple(self.fresh() for _ in sources)
        self._add(Step(Action.CHAIN, results, sources, number=distance))
        for result, virtual in zip(op.results[low:], results, strict=False):
            if isinstance(result, Value):
                self.bytes[result] = (virtual,)

    def _shift_one_word(self, op: Shift) -> None:
        word, (low, high) = op.used()[0], op.results
        if isinstance(low, Value) and isinstance(high, Value):
            swapped = self._alu("swap", self._byte(word))
            self.bytes[high] = (self._alu("andi", swapped, constant=0x0F),)
            self.bytes[low] = (self._alu("eor", swapped, self._byte(high)),)
        elif isinstance(low, Value):
            self.bytes[low] = (self._shift_byte(word, op.amount, left=True),)
        elif isinstance(high, Value):
            self.bytes[high] = (self._shift_byte(word, 8 - op.amount, left=False),)

    def _load(self, cell: Cell) -> int:
        result, array = self.fresh(), cell.array
        if not isinstance(cell.row, Value):
            self._access(Action.LOAD, (result,), (), cell)
            return result
        stream, offset = self._counters.locate(cell)
        if self._row != (cell.row, stream):
            self._point_at_row(cell, stream, stream)
        terms = stream.terms[self._row_terms :]
        self._add(Step(Action.LOAD_ROW, (result,), number=offset, array=array, terms=terms))
        return result

    def _point_at_row(self, cell: Cell, stream: Stream, start: Stream) -> None:
        assert isinstance(cell.row, Value)
        self._row, self._row_terms = (cell.row, stream), len(start.terms)
        multiplies = self._machine.may_multiply and not cell.array.paged
        stride = (self._constant(cell.array.words),) if multiplies else ()
        sources = (self._byte(cell.row), *stride)
        self._add(Step(Action.ROW, (), sources, array=cell.array, terms=start.terms))

    def _access(
        self, action: Action, results: tuple[int, ...], sources: tuple[int, ...], cell: Cell
    ) -> None:
        stream, offset = self._counters.locate(cell)
        self._add(
            Step(action, results, sources, number=offset, array=cell.array, terms=stream.terms)
        )

    def _alu(self, mnemonic: str, *sources: int, constant: int | None = None) -> int:
        result = self.fresh()
        self._add(Step(Action.ALU, (result,), sources, mnemonic, constant))
        return result

    def _byte(self, operand: Operand, i: int = 0) -> int:
        if isinstance(operand, int):
            return self._constant(operand >> 8 * i & 0xFF)
        return self.bytes[operand][i] if i < operand.bits // 8 else self._constant(0)

    def _constant(self, value: int) -> int:
        if value not in self.constants:
            self.constants[value] = self.fresh()
        return self.constants[value]

    def _add(self, step: Step) -> None:
        self.steps.append(step)
