"""Operations on virtual registers. Each core supplies its instructions for them."""

from abc import ABC, abstractmethod
from itertools import count

from curvesmith.generator.backends.load_store.core import Core
from curvesmith.generator.backends.load_store.steps import CONSTANT, FIRST_VIRTUAL, Step

WORD_MASK = 2**32 - 1


class Emitter(ABC):
    """Operands and results are virtual registers, unless they are named as numbers."""

    def __init__(self, core: Core) -> None:
        self.core = core
        self.steps: list[Step] = []
        self.recipes: dict[int, Step] = {}
        self._numbers = count(FIRST_VIRTUAL)
        self._remade: dict[object, int] = {}
        self._known: dict[int, int] = {}
        self._shifts: dict[int, tuple[int, str, int]] = {}

    def fresh(self) -> int:
        return next(self._numbers)

    def emit(
        self, mnemonic: str, *sources: int, immediates: tuple[int, ...] = (), remark: str = ""
    ) -> int:
        result = self.fresh()
        self.steps.append(Step(mnemonic, (result,), sources, immediates, remark=remark))
        return result

    def _remake(self, recipe: Step) -> int:
        key = recipe.mnemonic, recipe.immediates
        if key not in self._remade:
            self._remade[key] = virtual = self.fresh()
            self.recipes[virtual] = recipe
        return self._remade[key]

    def constant(self, value: int) -> int:
        virtual = self._remake(Step(CONSTANT, immediates=(value & WORD_MASK,)))
        self._known[virtual] = value & WORD_MASK
        return virtual

    def known(self, a: int) -> int | None:
        return self._known.get(a)

    def shift(self, kind: str, a: int, amount: int) -> int:
        if amount == 0 or self._known.get(a) == 0:
            return a
        if amount >= 32:
            return self.constant(0)
        result = self.emit(kind, a, immediates=(amount,))
        self._shifts[result] = a, kind, amount
        return result

    def times(self, a: int, factor: int) -> int:
        """By shifts and additions, which take the same time on every core."""
        lowest, *others = (bit for bit in range(32) if factor >> bit & 1)
        total = a
        for bit in others:
            total = self.add(total, self.shift(self.core.names.left, a, bit - lowest))
        return self.shift(self.core.names.left, total, lowest)

    @abstractmethod
    def address_of(self, symbol: str) -> int: ...

    @abstractmethod
    def look_up(self, table: int, index: int, bits: int) -> int: ...

    @abstractmethod
    def bitwise(self, mnemonic: str, a: int, b: int) -> int: ...

    @abstractmethod
    def add(self, a: int, b: int) -> int: ...

    @abstractmethod
    def add_constant(self, a: int, value: int) -> int: ...

    @abstractmethod
    def negate(self, a: int) -> int: ...

    @abstractmethod
    def shift_by(self, kind: str, a: int, amount: int) -> int: ...

    @abstractmethod
    def rest_of(self, amount: int) -> int:
        """What `shift_out` needs to know of a shift by this amount."""

    @abstractmethod
    def shift_out(self, kind: str, a: int, rest: int) -> int:
        """The bits that leave a word which is shifted the other way than `kind`."""

    @abstractmethod
    def above(self, a: int, b: int) -> int: ...

    @abstractmethod
    def top_bit(self, a: int) -> int: ...

    @abstractmethod
    def multiply(self, a: int, b: int) -> int: ...

    @abstractmethod
    def multiply_long(self, a: int, b: int) -> tuple[int, int]: ...
