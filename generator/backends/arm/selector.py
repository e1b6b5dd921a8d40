"""What ARM adds to the shared selector: products by a subroutine, and the target's opcodes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from curvesmith.generator.backends.arm import added
from curvesmith.generator.backends.arm.arithmetic import Arithmetic
from curvesmith.generator.backends.arm.products import Multiplier, Products
from curvesmith.generator.backends.load_store import selector
from curvesmith.generator.backends.load_store.numbers import Word, bounded
from curvesmith.generator.extensions.recognise import Match
from curvesmith.generator.ir.folding import ones
from curvesmith.generator.ir.words import (
    Array,
    Function,
    Opcode,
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
        products = Products(code, context.multiplier, self._call_product)
        super().__init__(code, products, context, function, frame)
        self._name, self._masked_product = function.name, context.masked_product

    def _intrinsic(self, match: Match, operands: Sequence[int]) -> list[int]:
        return added.emit(self.code, match, operands)

    def _call_product(self, x: Word, y: Word) -> list[Word]:
        callee = self._masked_product(x.limit.bit_length(), y.limit.bit_length())
        results = tuple(self.code.fresh() for _ in range(0, callee.returned_bits or 0, 32))
        self._branch(callee, f"{self._name}_{callee.name}", results, (x.register, y.register))
        return bounded([Word(result, ones(32)) for result in results], x.limit * y.limit)
