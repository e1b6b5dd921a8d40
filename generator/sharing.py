"""The ways in which a design may share work between products. No key sets them: budgets do."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache

from curvesmith.generator.costs.counting import PriceList
from curvesmith.generator.ir.routines import (
    Invoke,
    Local,
    Names,
    Routine,
    Struct,
    count_calls,
    invoke,
)
from curvesmith.generator.ir.words import Function
from curvesmith.generator.passes import products
from curvesmith.generator.passes.products import MUL_ADD, MUL_PREPARED, PREPARE, Offer, Table
from curvesmith.generator.passes.temporaries import TABLE
from curvesmith.generator.program import Program, link

LEAST_GAIN = 0.005  # of the time of `point_mul`; less is not worth a second multiplier's flash
MOST_GAIN = 1.1  # a multiplier that is so much slower than another does not overtake it by sharing

_PLAIN = ("fe_add", "fe_add3", "fe_mul", "fe_sqr")


@dataclass(frozen=True)
class Sharing:
    offer: Offer
    # Whether a routine may hold a table though it calls, in a rare case, what has another.
    nests: bool = False
    # Whether `fe_mul` is the two halves in turn. That halves the code, and costs two more calls.
    splits_mul: bool = False


def ways(
    kernels: Mapping[str, Function], prices: PriceList, names: Names, word: int, exports_mul: bool
) -> list[Sharing]:
    """From the fastest to the smallest."""
    shared = [name for name in (PREPARE, MUL_PREPARED, MUL_ADD) if name in kernels]
    if not shared:
        return []
    offer = Offer(tuple((name, prices.of_call(name)) for name in (*_PLAIN, *shared)))
    if PREPARE not in kernels:
        return [Sharing(offer)]
    offer = replace(offer, table=_table(kernels[PREPARE], names, word))
    in_turn = "fe_mul", prices.of_call(PREPARE) + prices.of_call(MUL_PREPARED)
    halves = replace(offer, prices=(*offer.prices, in_turn))
    split = [Sharing(halves, nests, splits_mul=True) for nests in (True, False)]
    # A whole `fe_mul` that is neither exported nor in a formula would be code for next to nothing.
    whole = [Sharing(offer)] if exports_mul else []
    return [Sharing(replace(offer, has_second_table=True), nests=True), *whole, *split]


class Sharer:
    """Rewrites each routine once, since the designs of one kernel have most in common."""

    def __init__(self, names: Names) -> None:
        self._names = names
        # By identity. Each routine is kept with its result, so that its id stays its own.
        self._rewritten: dict[tuple[int, Offer, bool], tuple[Routine, Routine]] = {}

    def routines(
        self, root: Iterable[str], routines: Mapping[str, Routine], sharing: Sharing
    ) -> dict[str, Routine]:
        """Those that the roots reach."""
        found: dict[str, Routine] = {}

        @cache
        def multiplies(name: str) -> bool:
            if name not in routines:
                return name == "fe_mul"
            callees = [call.callee for call in routines[name].calls()]
            below = [c for c in dict.fromkeys(callees) if multiplies(c) and c != "fe_mul"]
            is_leaf = not below
            if below and sharing.nests and "fe_mul" in callees:
                is_leaf = not any(map(count_calls(name, routines, below).get, below))
            found[name] = self._rewrite(routines[name], sharing.offer, is_leaf)
            return bool(below) or "fe_mul" in callees

        for name in root:
            multiplies(name)
        if sharing.splits_mul and sharing.offer.table:
            found["fe_mul"] = products.holding(self._halves_in_turn(), sharing.offer.table)
        return found

    def program(
        self, program: Program, kernels: Mapping[str, Function], sharing: Sharing
    ) -> Program:
        routines = self.routines(program.exported, program.routines, sharing)
        functions = dict(program.functions)
        called = {call.callee for routine in routines.values() for call in routine.calls()}
        functions |= {name: kernels[name] for name in called - {*routines, *functions}}
        callees = (callee for function in functions.values() for callee in function.callees())
        if "fe_mul" in routines and functions["fe_mul"] not in callees:
            routines["fe_mul"] = replace(
                routines["fe_mul"], summary=functions.pop("fe_mul").summary
            )
        if sharing.offer.table:
            routines = _kept_apart(routines, sharing.offer.table)
        return link(program.exported, functions, routines)

    def _rewrite(self, routine: Routine, offer: Offer, is_leaf: bool) -> Routine:
        key = id(routine), offer, is_leaf
        if key not in self._rewritten:
            self._rewritten[key] = routine, products.rewrite(routine, offer, is_leaf)
        return self._rewritten[key][1]

    def _halves_in_turn(self) -> Routine:
        names = self._names
        body = [invoke(PREPARE, f"&{TABLE}", "b"), invoke(MUL_PREPARED, "r", "a", f"&{TABLE}")]
        parameters = names.output("r"), names.input("a"), names.input("b")
        return Routine("fe_mul", "r = a * b", parameters, body, method="r may alias a or b.")


def _table(prepare: Function, names: Names, word: int) -> Table:
    array = prepare.arrays[0]
    size = array.size * word // 8
    words = Local(f"uint{word}_t", "w", size, array.size)
    summary = f"What {names.symbol(PREPARE)} makes of a factor, for any number of products."
    variable = Local(names.symbol(array.struct), TABLE, size)
    return Table(Struct(array.struct, summary, others=(words,)), variable)


def _kept_apart(routines: Mapping[str, Routine], table: Table) -> dict[str, Routine]:
    """A routine with one caller would be inlined, and its table would stay in that frame."""
    sites = Counter(call.callee for routine in routines.values() for call in routine.calls())
    alone = {n for n, r in routines.items() if table.variable in r.locals and sites[n] == 1}

    def change(call: Invoke) -> Invoke:
        return replace(call, is_opaque=True) if call.callee in alone else call

    return {
        name: products.with_calls(routine, change)
        if alone.intersection(call.callee for call in routine.calls())
        else routine
        for name, routine in routines.items()
    }
