"""The model's counts from the generator's own routines, and its prices from a back end."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from curvesmith.generator.backends.backend import Backend
from curvesmith.generator.costs.model import Counts, Prices, Work
from curvesmith.generator.ir.routines import ADDITIONS, Tally
from curvesmith.generator.ir.words import Call, Function, walk
from curvesmith.model import Kernel
from curvesmith.targets import is_mac2424

_PRICED = ("fe_add", "fe_mul", "fe_sqr", "fe_inv")
_GREATEST_COUNT = 255


@dataclass(frozen=True)
class _Overheads:
    """Cycles for what the C compiler makes of a routine."""

    call: float
    arguments: float
    routine: float  # saving and restoring registers, and the return
    statement: float
    copied_byte: float


# From the instructions that avr-gcc emits: three pointers take a movw and a 16-bit addition each,
# eight registers are pushed and popped, and a copy is a loop of ld, st, dec and brne.
_AVR = _Overheads(call=4, arguments=7, routine=36, statement=6, copied_byte=7)
_HOST = _Overheads(call=1, arguments=3, routine=8, statement=1, copied_byte=0.25)
_NONE = _Overheads(0, 0, 0, 0, 0)  # `bench` counts nothing but the primitives of the MAC2424


def counts_of(tally: Tally) -> Counts:
    """`tally` has `fe_inv` among its leaves."""
    add, mul, sqr, inv = (tally.calls.get(name, 0) for name in _PRICED)
    return Counts(add + _other_additions(tally), mul, sqr, inv)


def _other_additions(tally: Tally) -> float:
    return sum(worth * tally.calls.get(name, 0) for name, worth in ADDITIONS.items())


class PriceList:
    """The cycles of one set of field kernels: exact for assembly, a weighted count for C."""

    def __init__(self, kernel: Kernel, backend: Backend, kernels: Mapping[str, Function]) -> None:
        self._backend, self._kernels = backend, kernels
        self._overheads = _AVR if kernel.target.isa == "avr" else _HOST
        if is_mac2424(kernel.target):
            self._overheads = _NONE
        self._copy = self._overheads.copied_byte * backend.machine.element_bytes(kernel.field)
        self._cycles = cache(self._with_callees)

    def prices(self, inversion: Tally) -> Prices:
        add, mul, sqr = (self._call(name) for name in ("fe_add", "fe_mul", "fe_sqr"))
        return Prices(add, mul, sqr, self._total(inversion, inversion.calls))

    def work(self, tally: Tally) -> Work:
        """`tally` has `fe_inv` among its leaves."""
        others = {name: times for name, times in tally.calls.items() if name not in _PRICED}
        # The counts take a subtraction for an addition, and so on, but each has its own price.
        counted_twice = _other_additions(tally) * self._call("fe_add")
        return Work(counts_of(tally), self._total(tally, others) - counted_twice)

    def of_call(self, name: str) -> float:
        """With its arguments."""
        return self._overheads.arguments + self._call(name)

    def of_kernel(self, function: Function) -> float:
        """As `of_call`, for one that is not in the set."""
        return self._overheads.arguments + self._overheads.call + self._cycles(function, 0)

    def longest(self, function: Function) -> float:
        """Its cycles with its callees, at the greatest count."""
        return self._cycles(function, _GREATEST_COUNT)

    def _total(self, tally: Tally, calls: Mapping[str, float]) -> float:
        each = self._overheads
        return (
            sum(
                times * self._call(name) + tally.turns.get(name, 0) * self._turn(name)
                for name, times in calls.items()
                if times
            )
            + each.arguments * (sum(tally.calls.values()) + tally.routine_calls)
            + (each.call + each.routine) * tally.routine_calls
            + each.statement * tally.statements
            + self._copy * tally.copies
        )

    def _call(self, name: str) -> float:
        return self._overheads.call + self._cycles(self._kernels[name], 0)

    def _turn(self, name: str) -> float:
        """What each unit of a kernel's run-time count adds."""
        return self._cycles(self._kernels[name], 1) - self._cycles(self._kernels[name], 0)

    def _with_callees(self, function: Function, count: int) -> float:
        own, ops = self._backend.cost(function), walk(function.body, count=count)
        called = (
            times * self._cycles(op.callee, count) for op, times in ops if isinstance(op, Call)
        )
        return own.cycles + count * own.per_turn + sum(called)
