"""Picks the kernels `fe_sqr_N` and the chain of the inversion together, for the flash that is left.

Routines ask for `fe_sqr_times`. Once the rest of a design is settled, each such call becomes the
cheapest run of the kernels that were picked.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import groupby, pairwise

from curvesmith.generator.algorithms import invert
from curvesmith.generator.algorithms.chains import Chain, addition_chain, factor_chains
from curvesmith.generator.algorithms.powers import Way, name_of
from curvesmith.generator.backends.backend import Backend
from curvesmith.generator.costs.counting import PriceList
from curvesmith.generator.ir.routines import (
    For,
    If,
    Invoke,
    Names,
    Routine,
    Statement,
    While,
    count_calls,
    invoke,
)
from curvesmith.generator.program import Program, link
from curvesmith.model import Algorithm, BinaryField

_REPEATED = "fe_sqr_times"
# The first of these that a program has is what must be fast.
_HOT = ("point_mul", "ecdh", "elgamal_decrypt", "ecdsa_verify", "fe_inv")
# The least share of the time that a kernel must save: of a multiple, and of a mere inversion.
_LEAST_GAIN, _LEAST_GAIN_ALONE = 0.002, 0.05
_MOST_TABLES = 3
_MOST_CALLS_SPELLED = 4
_CALLS_FLASH = 128  # for the calls that take the place of one


@dataclass(frozen=True)
class _Kernel:
    way: Way
    count: int
    cycles: float
    flash: int


@dataclass(frozen=True)
class Powers:
    kernels: tuple[_Kernel, ...]
    chain: Chain | None  # of Itoh and Tsujii's inversion, if that is the one
    square: float  # the cycles of `fe_sqr`
    saved: float  # cycles, of the hot function
    saved_of_inversion: float

    @cached_property
    def _runs(self) -> "_Runs":
        return _Runs(self.square, self.kernels)

    def apply(self, program: Program, names: Names, field: BinaryField) -> Program:
        routines = dict(program.routines)
        if self.chain:
            routines["fe_inv"] = invert.itoh_tsujii(names, field, self.chain)
        routines = {name: _expanded(routine, self._calls) for name, routine in routines.items()}
        functions = {
            name_of(kernel.count): kernel.way.build(kernel.count) for kernel in self.kernels
        }
        return link(program.exported, {**program.functions, **functions}, routines)

    def _calls(self, r: str | int, a: str | int, count: int) -> Iterator[Statement]:
        for each, run in groupby(self._runs.of(count)):
            times, name = len([*run]), name_of(each) if each > 1 else "fe_sqr"
            if each == 1 and times > 1:
                yield invoke(_REPEATED, r, a, times)
            elif times > _MOST_CALLS_SPELLED:
                yield from (invoke(name, r, a), For("run", times, [invoke(name, r, r)], start=1))
            else:
                yield from (invoke(name, r, a), *[invoke(name, r, r)] * (times - 1))
            a = r


class _Runs:
    """The cheapest way to each number of squarings."""

    def __init__(self, square: float, kernels: Iterable[_Kernel]) -> None:
        self._prices = {1: square} | {kernel.count: kernel.cycles for kernel in kernels}
        self._best = [(0.0, 0)]  # the cycles, and the count of one of the kernels

    def cycles(self, count: int) -> float:
        best, prices = self._best, self._prices.items()
        for n in range(len(best), count + 1):
            best.append(min((best[n - k][0] + price, k) for k, price in prices if k <= n))
        return best[count][0]

    def of(self, count: int) -> list[int]:
        self.cycles(count)
        counts = []
        while count:
            counts.append(self._best[count][1])
            count -= counts[-1]
        return sorted(counts, reverse=True)


class Planner:
    """For one program. It adds the kernel that saves most, for as long as one fits and pays."""

    def __init__(
        self,
        program: Program,
        inv: Algorithm,
        field: BinaryField,
        backend: Backend,
        prices: PriceList,
    ) -> None:
        self._backend, self._prices = backend, prices
        self._most_tables = most if isinstance(most := inv.get("tables"), int) else _MOST_TABLES
        self._chains: list[Chain] = []
        if inv.name == "itoh_tsujii":
            shortest = addition_chain(field.degree - 1)
            self._chains = [shortest, *factor_chains(field.degree - 1, len(shortest) + 1)]
        self._square, self._mul = prices.of_call("fe_sqr"), prices.of_call("fe_mul")
        self._hot = next((name for name in _HOT if name in program.routines), None)
        self._demands, self._inversions = _demands(self._hot, program.routines)
        self._sample = cache(self._measure)
        self._plain = self._cost(())

    def plans(
        self, ways: Sequence[Way], cycles: float, flash: float, table_flash: float
    ) -> list[Powers]:
        """From the fastest to the smallest. `cycles` are those of the hot function."""
        least = cycles * (_LEAST_GAIN_ALONE if self._hot == "fe_inv" else _LEAST_GAIN)
        counts = {*self._demands, *(b - a for c in self._chains for a, b in pairwise(c))} - {1}
        # Too few squarings cannot save enough, whatever does them.
        ways = ways if self._plain[0] > least else ()
        offers = [kernel for way in ways for kernel in self._offers(way, sorted(counts))]
        chosen: tuple[_Kernel, ...] = ()
        found: list[Powers] = []
        total = self._plain[0]
        while offers:
            used = [kernel for kernel in chosen if kernel.way.is_table]
            left = flash - sum(kernel.flash for kernel in chosen)
            for_table = min(left, table_flash - sum(k.flash for k in used))
            for_table = for_table if len(used) < self._most_tables else 0
            offers = [
                offer
                for offer in offers
                if offer.flash <= (for_table if offer.way.is_table else left)
                and all(offer.count != kernel.count for kernel in chosen)
            ]
            costs = {offer: self._cost((*chosen, offer)) for offer in offers}
            best = min(offers, key=lambda offer: (costs[offer][0], offer.flash), default=None)
            if best is None or total - costs[best][0] < least:
                break
            chosen, (total, inversion, chain) = (*chosen, best), costs[best]
            saved = self._plain[0] - total, self._plain[1] - inversion
            found.append(Powers(chosen, chain, self._square, *saved))
        return found[::-1]

    def _offers(self, way: Way, counts: Sequence[int]) -> Iterator[_Kernel]:
        """Two kernels are compiled at most, and the cycles of the others follow from theirs."""
        for count in counts if way.is_table else way.counts:
            cycles, flash = self._sample(way, way.counts[0])
            if not way.is_table and (steps := way.counts.index(count)):
                second, flash = self._sample(way, way.counts[1])
                cycles += steps * (second - cycles)
            if cycles < count * self._square:
                yield _Kernel(way, count, cycles, flash)

    def _measure(self, way: Way, count: int) -> tuple[float, int]:
        function = way.build(count)
        tables = sum(map(self._backend.table_size, function.tables())) if way.is_table else 0
        flash = self._backend.cost(function).flash + tables + _CALLS_FLASH
        return self._prices.of_kernel(function), flash

    def _cost(self, kernels: Sequence[_Kernel]) -> tuple[float, float, Chain | None]:
        """Of all that the kernels bear on, and of one inversion with its best chain."""
        runs = _Runs(self._square, kernels)

        def along(chain: Chain) -> float:
            return sum(self._mul + runs.cycles(b - a) for a, b in pairwise(chain))

        chain = min(self._chains, key=along, default=None)
        inversion = along(chain) if chain else 0
        others = sum(times * runs.cycles(count) for count, times in self._demands.items())
        return self._inversions * inversion + others, inversion, chain


def _demands(hot: str | None, routines: Mapping[str, Routine]) -> tuple[dict[int, float], float]:
    """How often each count is asked for outside the inversions, and how many those are."""
    if hot is None:
        return {}, 0
    counts: dict[str, int] = {}

    def by_name(r: str | int, a: str | int, count: int) -> list[Statement]:
        counts[name_of(count)] = count
        return [invoke(name_of(count), r, a)]

    calls = count_calls(hot, {n: _expanded(r, by_name) for n, r in routines.items()}, ("fe_inv",))
    return {count: calls[name] for name, count in counts.items() if calls[name]}, calls["fe_inv"]


def _expanded(
    routine: Routine, expand: Callable[[str | int, str | int, int], Iterable[Statement]]
) -> Routine:
    def block(body: Sequence[Statement]) -> Iterator[Statement]:
        for statement in body:
            match statement:
                case Invoke("fe_sqr_times", (r, a, int(count))):
                    yield from expand(r, a, count)
                case If():
                    otherwise = [*block(statement.otherwise)]
                    yield replace(statement, body=[*block(statement.body)], otherwise=otherwise)
                case For() | While():
                    yield replace(statement, body=[*block(statement.body)])
                case _:
                    yield statement

    is_affected = any(call.callee == _REPEATED for call in routine.calls())
    return replace(routine, body=[*block(routine.body)]) if is_affected else routine
