"""What ARM adds to the shared selector: integer operations, and the target's opcodes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from curvesmith.generator.backends.arm import added
from curvesmith.generator.backends.arm.arithmetic import Arithmetic
from curvesmith.generator.backends.arm.products import Multiplier, Products
from curvesmith.generator.backends.arm.sums import Sums, Word, bounded
from curvesmith.generator.backends.load_store import selector
from curvesmith.generator.extensions.recognise import Match
from curvesmith.generator.ir.folding import ones, possible
from curvesmith.generator.ir.words import (
    Add,
    Array,
    Function,
    MultiplyAdd,
    OnNumbers,
    Op,
    Opcode,
    Subtract,
    SubtractModulo,
    Value,
)

MISSING_FROM_THUMB1 = (Opcode.TOP_BIT,)


@dataclass(frozen=True)
class Context(selector.Context):
    isa: str
    multiplier: Multiplier
    masked_product: Callable[[int, int], Function]  # for factors of so many bits


class Selector(selector.Selector):
    def __init__(self, context: Context, function: Function, frame: Mapping[Array, int]) -> None:
        code = Arithmetic(context.isa)
        super().__init__(code, context, function, frame)
        self._sums = Sums(code)
        self._products = Products(code, context.multiplier, self._call_product)
        self._name, self._masked_product = function.name, context.masked_product

    def _intrinsic(self, match: Match, operands: Sequence[int]) -> list[int]:
        return added.emit(self.code, match, operands)

    def _other(self, op: Op) -> None:
        assert isinstance(op, OnNumbers), f"ARM code has no {type(op).__name__}"
        words = self._sums.padded(self._on_numbers(op), len(op.results))
        for result, (register, _) in zip(op.results, words, strict=True):
            if isinstance(result, Value):
                self._words[result] = (register,)

    def _forget(self) -> None:
        self._products.forget()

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
        callee = self._masked_product(x.limit.bit_length(), y.limit.bit_length())
        results = tuple(self.code.fresh() for _ in range(0, callee.returned_bits or 0, 32))
        self._branch(callee, f"{self._name}_{callee.name}", results, (x.register, y.register))
        return bounded([Word(result, ones(32)) for result in results], x.limit * y.limit)
