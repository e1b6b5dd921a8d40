"""The registers, flags and memory of an x86-64 core."""

from collections.abc import Callable, Sequence

from curvesmith.verify.readers.assembly.hosted import Constant, HostedCore
from curvesmith.verify.readers.assembly.lanes import inserted
from curvesmith.verify.readers.x86_64.operands import (
    NAMES,
    RSP,
    VECTOR_NAMES,
    WIDE_NAMES,
    Immediate,
    Memory,
    Operand,
    Register,
    Vector,
    Wide,
)
from curvesmith.verify.symbolic.run import Run
from curvesmith.verify.symbolic.terms import Term, add, const, resize, shift_left

FLAGS = "CZSO"  # no instruction that is read looks at the parity or the half carry

_RED_ZONE = 128


class Cpu(HostedCore):
    def __init__(self, run: Run, has_lanes: bool = False) -> None:
        super().__init__(run, NAMES[64], VECTOR_NAMES, _RED_ZONE)
        self.high = [run.input(f"top of {n} on entry", 128) for n in WIDE_NAMES if has_lanes]
        self.r[RSP] = self.stack_pointer()
        self.forget(FLAGS)

    def read(self, source: Operand, bits: int, alignment: int = 1) -> Term:
        match source:
            case Register(n):
                return resize(self.r[n], bits)
            case Vector(n):
                return resize(self.v[n], bits)
            case Immediate(value):
                return const(value, bits)
        assert not isinstance(source, Wide), "only AVX reads both lanes, one at a time"
        return self.resolve(self.pointer(source), alignment).load(bits // 8)

    def write(self, target: Operand, value: Term, alignment: int = 1) -> None:
        """A register's upper bits are cleared, unless the value is a byte or 16 bits."""
        match target:
            case Register(n):
                whole = inserted(self.r[n], 0, value) if value.width < 32 else resize(value, 64)
                self.r[n] = self.move_stack(whole) if n == RSP else whole
            case Vector(n):
                self.v[n] = resize(value, 128)
            case Memory():
                self.resolve(self.pointer(target), alignment).store(value)
            case _:
                raise AssertionError("no form of an instruction writes to an immediate")

    def pointer(self, place: Memory) -> Term:
        if isinstance(place.displacement, Constant):
            return place.displacement.pointer(self)
        total = const(0, 64) if place.base is None else self.r[place.base]
        if place.index is not None:
            total = add(total, shift_left(self.r[place.index], place.scale.bit_length() - 1))
        return add(total, const(place.displacement, 64))

    def push(self, value: Term) -> None:
        self.stack.push(value)
        self.r[RSP] = self.stack_pointer()

    def pop(self) -> Term:
        value = self.stack.pop(8)
        self.r[RSP] = self.stack_pointer()
        return value


Effect = Callable[[Cpu], None]
Decoder = Callable[[Sequence[Operand]], Effect | None]  # None for operands that it does not take
