"""The word IR as C statements.

A value that has no name and one use becomes part of the expression that uses it. The others are
variables, and one of the same name is used again once its value is dead.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count

from curvesmith.generator.ir.routines import Names
from curvesmith.generator.ir.words import (
    Affine,
    Array,
    Call,
    Cell,
    Compute,
    Continue,
    Function,
    Index,
    Load,
    Lookup,
    Loop,
    Note,
    Op,
    Opcode,
    Operand,
    Return,
    Storage,
    Store,
    Value,
    walk,
)

_OPERATORS = {
    Opcode.XOR: "^",
    Opcode.AND: "&",
    Opcode.OR: "|",
    Opcode.SHL: "<<",
    Opcode.SHR: ">>",
    Opcode.SHL_BY: "<<",
    Opcode.SHR_BY: ">>",
    Opcode.ABOVE: ">",
    Opcode.ADD: "+",
    Opcode.SUB: "-",
}
_ASSOCIATIVE = (Opcode.XOR, Opcode.AND, Opcode.OR)
_ADDITIVE = (Opcode.ADD, Opcode.SUB)
INDENT = "    "


def c_type(bits: int) -> str:
    return f"uint{bits}_t"


def parameters(function: Function, names: Names, word: int) -> list[str]:
    word = function.word or word

    def declare(array: Array) -> str:
        qualifier = "" if array.writable else "const "
        if array.storage is Storage.ELEMENT or array.struct != "fe":
            return f"{qualifier}{names.symbol(array.struct)} *{array.name}"
        if not array.is_sized:
            return f"{qualifier}{c_type(word)} *{array.name}"
        return f"{qualifier}{c_type(word)} {array.name}[{array.words}]"

    hidden = "volatile " if function.hides_scalars else ""
    scalars = [f"{hidden}{c_type(value.bits)} {value.name}" for value in function.scalars]
    return [*map(declare, function.arrays), *scalars]


def print_kernel(function: Function, body: list[Op], names: Names, word: int) -> list[str]:
    word = function.word or word
    lines = [
        f"{c_type(word)} {array.name}{f'[{array.rows}]' if array.rows else ''}[{array.words}];"
        for array in function.locals
    ]
    statements = _Printer(function, body, names).block(body, set())
    if lines and statements[0]:
        lines.append("")
    lines += statements
    return [INDENT + line if line else "" for line in lines[0 if lines[0] else 1 :]]


class _Printer:
    def __init__(self, function: Function, body: list[Op], names: Names) -> None:
        self._names = names
        self._uses = Counter(value for op, _ in walk(body) for value in op.used())
        self._variable = {value: value.name for value in function.scalars}
        self._inlined: dict[Value, Op] = {}
        self._reserved = {array.name for array in (*function.arrays, *function.locals)}
        self._reserved |= set(self._variable.values())

    def block(self, block: list[Op], outer: set[str], carried: Sequence[Value] = ()) -> list[str]:
        last_read = self._choose_inlined(block)
        holders: dict[str, Value] = {}
        lines: list[str] = []
        for position, op in enumerate(block):
            result = op.defined()[0] if op.results and not isinstance(op, Loop) else None
            if result in self._inlined:
                continue
            if isinstance(op, Note):
                if not isinstance(block[(position + 1) % len(block)], Note):
                    lines += ["", f"/* {op.text} */"]
            elif isinstance(op, Loop):
                lines += self._loop(op, outer | {*holders})
            elif isinstance(op, Continue):
                lines += self._renew(carried, op.operands, outer | {*holders})
            elif result is None:
                lines.append(self._statement(op))
            else:
                name = next(
                    name
                    for name in _names_like(result.name or "t")
                    if name not in outer and name not in self._reserved
                    if name not in holders
                    or (last_read[holders[name]] <= position and holders[name].bits == result.bits)
                )
                if name in holders:
                    lines.append(self._assignment(name, op))
                else:
                    lines.append(f"{c_type(result.bits)} {name} = {self._expression(op)};")
                holders[name], self._variable[result] = result, name
        return lines

    def _loop(self, loop: Loop, outer: set[str]) -> list[str]:
        lines = []
        for value, first, last in zip(loop.carried, loop.operands, loop.results, strict=True):
            name = self._reserve(value.name, outer)
            lines.append(f"{c_type(value.bits)} {name} = {self._bare(first)};")
            self._variable.update((v, name) for v in (value, last) if isinstance(v, Value))
        counter = loop.counter
        test = f"{counter} < {loop.turns}"
        if loop.count:
            test = f"{counter}{f' + {-loop.turns}' if loop.turns else ''} < {loop.count.name}"
        return [
            *lines,
            f"for (unsigned {counter} = 0; {test}; {counter}++) {{",
            *(line and INDENT + line for line in self.block(loop.body, outer, loop.carried)),
            "}",
        ]

    def _renew(
        self, carried: Sequence[Value], operands: Sequence[Operand], outer: set[str]
    ) -> list[str]:
        """All at once: a variable that a later one is computed from is assigned last."""
        first, last = [], []
        for position, (value, operand) in enumerate(zip(carried, operands, strict=True)):
            name, text = self._variable[value], self._bare(operand)
            if any(self._reads(later, value) for later in operands[position + 1 :]):
                held = self._reserve(f"next_{name}", outer)
                first.append(f"{c_type(value.bits)} {held} = {text};")
                last.append(f"{name} = {held};")
            elif operand is not value:
                first.append(f"{name} = {text};")
        return first + last

    def _reads(self, operand: Operand, value: Value) -> bool:
        if isinstance(operand, Value) and operand in self._inlined:
            return any(self._reads(inner, value) for inner in self._inlined[operand].used())
        return operand is value

    def _reserve(self, stem: str, outer: set[str]) -> str:
        name = next(name for name in _names_like(stem) if name not in outer | self._reserved)
        self._reserved.add(name)
        return name

    def _choose_inlined(self, block: list[Op]) -> dict[Value, int]:
        """Gives, for each value, the position of the last statement that reads it."""
        last_read: dict[Value, int] = {}
        in_loops: set[Value] = set()
        next_write = len(block)
        for position in reversed(range(len(block))):
            op, statement = block[position], position
            for result in op.defined():
                is_single = not result.name and self._uses[result] == 1 and result not in in_loops
                if is_single and (not isinstance(op, Load) or last_read[result] <= next_write):
                    self._inlined[result], statement = op, last_read[result]
            used = op.used()
            if isinstance(op, Loop):
                inside = [value for inner, _ in walk(op.body) for value in inner.used()]
                in_loops.update(inside)
                used += inside
            for value in used:
                last_read[value] = max(last_read.get(value, 0), statement)
            if isinstance(op, Store | Loop) or (isinstance(op, Call) and op.pointers):
                next_write = position
        return last_read

    def _statement(self, op: Op) -> str:
        if isinstance(op, Store):
            value = op.operands[0]
            if isinstance(value, Value) and value in self._inlined:
                return self._assignment(self._cell(op.cell), self._inlined[value])
            return f"{self._cell(op.cell)} = {self._bare(value)};"
        if isinstance(op, Return):
            return f"return {self._bare(op.operands[0])};"
        return f"{self._expression(op)};"

    def _assignment(self, target: str, op: Op) -> str:
        if isinstance(op, Compute) and op.opcode in _ASSOCIATIVE:
            first, *others = self._terms(op)
            if self._bare(first) == target:
                operator = _OPERATORS[op.opcode]
                spell = self._bare if len(others) == 1 else self._enclosed
                return f"{target} {operator}= {f' {operator} '.join(map(spell, others))};"
        is_sum = isinstance(op, Compute) and op.opcode in _ADDITIVE and not _is_cast(op)
        if is_sum and isinstance(op, Compute) and self._bare(op.operands[0]) == target:
            return f"{target} {_OPERATORS[op.opcode]}= {self._bare(op.operands[1])};"
        return f"{target} = {self._expression(op)};"

    def _terms(self, op: Compute) -> list[Operand]:
        """The operands of a run of one associative operator."""
        terms = []
        for operand in op.operands:
            inner = self._inlined.get(operand) if isinstance(operand, Value) else None
            is_same = isinstance(inner, Compute) and inner.opcode is op.opcode
            terms += self._terms(inner) if isinstance(inner, Compute) and is_same else [operand]
        return terms

    def _expression(self, op: Op) -> str:
        match op:
            case Load():
                return self._cell(op.cell)
            case Lookup():
                return f"{self._names.symbol(op.table.name)}[{self._bare(op.operands[0])}]"
            case Call():
                pointers = map(self._pointer, op.pointers, op.callee.arrays)
                spell = self._in_decimal if op.callee.is_primitive else self._bare
                arguments = ", ".join([*pointers, *map(spell, op.operands)])
                return f"{self._names.symbol(op.callee.name)}({arguments})"
        assert isinstance(op, Compute)
        if op.opcode in _ASSOCIATIVE:
            return f" {_OPERATORS[op.opcode]} ".join(map(self._enclosed, self._terms(op)))
        first, second = self._enclosed(op.operands[0]), op.operands[1]
        cast = f"({c_type(op.defined()[0].bits)})"
        match op.opcode:
            case Opcode.SHL_BY | Opcode.SHR_BY if isinstance(op.operands[0], int):
                first = cast + first
            case Opcode.RESIZE:
                return cast + first
            case Opcode.MUL:
                is_wide = isinstance(a := op.operands[0], Value) and a.bits == op.defined()[0].bits
                return f"{'' if is_wide else cast}{first} * {self._enclosed(second)}"
            case Opcode.ADD | Opcode.SUB:
                left = self._term(op.operands[0], (Opcode.MUL, *_ADDITIVE))
                text = f"{left} {_OPERATORS[op.opcode]} {self._term(second, (Opcode.MUL,))}"
                return f"{cast}({text})" if _is_cast(op) else text
            case Opcode.NEG:
                return f"{cast}(0u - {first})"
        operand = second if isinstance(second, int) else self._enclosed(second)
        text = f"{first} {_OPERATORS[op.opcode]} {operand}"
        return f"{cast}({text})" if _is_cast(op) else text

    def _bare(self, operand: Operand) -> str:
        if isinstance(operand, int):
            return f"0x{operand:02x}u" if operand > 1 else f"{operand}u"
        if operand in self._inlined:
            return self._expression(self._inlined[operand])
        return self._variable[operand]

    def _in_decimal(self, operand: Operand) -> str:
        is_short = isinstance(operand, int) and operand < 0xFFFF
        return str(operand) if is_short else self._bare(operand)

    def _enclosed(self, operand: Operand) -> str:
        op = self._inlined.get(operand) if isinstance(operand, Value) else None
        is_binary = isinstance(op, Compute) and not _is_cast(op)
        return f"({self._bare(operand)})" if is_binary else self._bare(operand)

    def _term(self, operand: Operand, tighter: tuple[Opcode, ...]) -> str:
        """Of a sum. The `tighter` operations need no parentheses."""
        op = self._inlined.get(operand) if isinstance(operand, Value) else None
        is_tight = isinstance(op, Compute) and op.opcode in tighter
        return self._bare(operand) if is_tight else self._enclosed(operand)

    def _cell(self, cell: Cell) -> str:
        if cell.array.table:
            symbol, words = self._names.symbol(cell.array.name), cell.array.words
            if isinstance(cell.row, Value):
                return f"{symbol}[{words} * {self._enclosed(cell.row)} + {_index(cell.index)}]"
            return f"{symbol}[{_index(cell.index + cell.row * words)}]"
        if not cell.array.rows:
            return f"{_words_of(cell.array)}[{_index(cell.index)}]"
        row = self._bare(cell.row) if isinstance(cell.row, Value) else _index(cell.row)
        return f"{cell.array.name}[{row}][{_index(cell.index)}]"

    def _pointer(self, cell: Cell, parameter: Array) -> str:
        if parameter.storage is Storage.ELEMENT:
            return cell.array.name
        words = _words_of(cell.array)
        if cell.array.rows:
            assert not isinstance(cell.row, Value)
            words += f"[{_index(cell.row)}]"
        if isinstance(cell.index, Affine):
            return f"&{words}[{_index(cell.index)}]"
        return f"{words} + {cell.index}" if cell.index else words


def _names_like(stem: str) -> Iterator[str]:
    return (f"{stem}_{n}" if n > 1 else stem for n in count(1))


def _is_cast(op: Compute) -> bool:
    # A narrow word is promoted to int, so a left shift or a sum keeps bits that must be cut off.
    may_grow = op.opcode in (Opcode.SHL, Opcode.SHL_BY, *_ADDITIVE)
    is_promoted = may_grow and op.defined()[0].bits < 32
    return is_promoted or op.opcode in (Opcode.RESIZE, Opcode.NEG)


def _words_of(array: Array) -> str:
    return f"{array.name}->w" if array.storage is Storage.ELEMENT else array.name


def _index(index: Index) -> str:
    if isinstance(index, int):
        return str(index)
    terms = [(k > 0, name if abs(k) == 1 else f"{abs(k)} * {name}") for name, k in index.terms]
    if index.constant:
        terms.append((index.constant > 0, str(abs(index.constant))))
    added = " + ".join(text for is_added, text in terms if is_added)
    return " - ".join([added, *(text for is_added, text in terms if not is_added)])
