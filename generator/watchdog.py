"""Places the calls of the caller's watchdog hook, in one pass over the linked routines.

Each statement has a price, which is an upper estimate of its time. One that stays within the
interval runs whole, after a call of the hook if what has gone before leaves too little. Any other
is opened: a long routine or loop calls the hook first, and its body is treated in the same way.
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from curvesmith.generator.algorithms.protocols.wiping import WIPE
from curvesmith.generator.costs.counting import PriceList
from curvesmith.generator.ir.routines import (
    Break,
    Clear,
    Comment,
    Copy,
    CopyBytes,
    For,
    If,
    Return,
    Routine,
    Statement,
    While,
    call_in,
    flatten,
    invoke,
)
from curvesmith.generator.program import Program
from curvesmith.model import Kernel

_HOOK = Routine(
    "watchdog",
    "called again and again during a long operation",
    (),
    (),
    method="It runs in the middle of work on secrets, and must return.",
    is_external=True,
)
_MULTIPLICATIONS = 8  # the interval aimed at: a step of the ladder fits
_LEAST_STATEMENTS = 500  # in the interval, so that a tiny field has no call on every line
# Cycles on an 8-bit CPU, which loops over the bits of a shift. A wider one needs a quarter.
_STATEMENT, _CALL, _BYTE = 16, 160, 12
_OPERATORS = {r"<<|>>": 230, r" [/%*] ": 80, r" [-+&|^<>?] |[=!<>]=|\[": 12}


class Interval(NamedTuple):
    """The most that passes between two calls."""

    multiplications: int
    cycles: int


def add_calls(
    kernel: Kernel, program: Program, prices: PriceList, element_bytes: int
) -> tuple[Program, Interval]:
    cycles = {name: prices.longest(function) for name, function in program.functions.items()}
    if "fe_mul" not in cycles:  # it is a routine then
        cycles["fe_mul"] = cycles["fe_prepare"] + cycles["fe_mul_prepared"]
    placer = _Placer(cycles, element_bytes, 1 if kernel.target.isa == "avr" else 1 / 4)
    routines = {_HOOK.name: _HOOK}
    routines |= {name: placer.routine(routine) for name, routine in program.routines.items()}
    longest = max([placer.longest, *map(placer.of_function, cycles.keys() & program.exported)])
    interval = Interval(math.ceil(longest / cycles["fe_mul"]), math.ceil(longest))
    return replace(program, routines=routines), interval


class _Placer:
    """Takes the routines in the order of linking, callees first."""

    def __init__(self, cycles: Mapping[str, float], element_bytes: int, scale: float) -> None:
        self._element_bytes, self._scale = element_bytes, scale
        self._call = scale * _CALL
        self._limit = max(
            _MULTIPLICATIONS * cycles["fe_mul"], _LEAST_STATEMENTS * _STATEMENT * scale
        )
        self._prices = dict(cycles)
        self._tails: dict[str, float] = {}  # of each long routine: from its last call to its end
        self._exits: list[float] = []
        self._longest = self._limit

    @property
    def longest(self) -> float:
        """With the way into a long routine, and out of the last one."""
        return self._longest + 2 * self._call

    def of_function(self, name: str) -> float:
        return self._call + self._prices[name]

    def routine(self, routine: Routine) -> Routine:
        price = self._prices[routine.name] = self._of_block(routine.body)
        # The hook's own frames would lie beyond what is wiped, and hold nothing to wipe.
        if price + self._call <= self._limit or routine.name == WIPE:
            return routine
        body, self._tails[routine.name] = self._opened(routine.body)
        return replace(routine, body=body)

    def _opened(self, body: Sequence[Statement]) -> tuple[list[Statement], float]:
        """With a call of the hook first. Also the most that is pending at any way out."""
        first = len(self._exits)
        placed, pending = self._block(body, 0)
        return [invoke(_HOOK.name), *placed], max([pending, *self._exits[first:]])

    def _block(self, body: Sequence[Statement], pending: float) -> tuple[list[Statement], float]:
        placed: list[Statement] = []
        for statement in body:
            call = call_in(statement)
            is_long = self._price(statement) > self._limit
            opens = is_long and isinstance(statement, For | While | If)
            tail = self._tails.get(call.callee) if call else None
            if tail is not None:
                now = self._call
            else:
                now = self._own(statement) if opens else self._price(statement)
            if pending and pending + now > self._limit and tail is None:
                placed.append(invoke(_HOOK.name))
                pending = 0
            self._longest = max(self._longest, pending + now)
            pending = pending + now if tail is None else tail + self._call
            self._longest = max(self._longest, pending)
            if opens and isinstance(statement, If):
                then, after_then = self._block(statement.body, pending)
                otherwise, after_otherwise = self._block(statement.otherwise, pending)
                statement = replace(statement, body=then, otherwise=otherwise)
                pending = max(after_then, after_otherwise)
            elif opens and isinstance(statement, For | While):
                turn, after = self._opened(statement.body)
                pending = max(pending, after + self._own(statement))
                statement = replace(statement, body=turn)
                self._longest = max(self._longest, pending)
            if any(isinstance(inner, Return | Break) for inner in flatten([statement])):
                self._exits.append(pending)
            placed.append(statement)
        return placed, pending

    def _of_block(self, body: Sequence[Statement]) -> float:
        return sum(map(self._price, body))

    def _price(self, statement: Statement) -> float:
        """With all that it holds and calls."""
        own = self._own(statement)
        match statement:
            case For(stop=int(stop)):
                return own + max(stop - statement.start, 0) * (own + self._of_block(statement.body))
            case For() | While():
                return math.inf
            case If():
                return own + max(map(self._of_block, (statement.body, statement.otherwise)))
        return own

    def _own(self, statement: Statement) -> float:
        if call := call_in(statement):
            return self.of_function(call.callee)
        match statement:
            case Comment():
                return 0
            case Copy():
                extra = _BYTE * statement.elements * self._element_bytes
            case Clear() | CopyBytes():
                # No buffer is longer than two points, or than two blocks of SHA-256.
                extra = _BYTE * max(4 * self._element_bytes + 2, 128)
            case _:
                text = " ".join(part for part in vars(statement).values() if isinstance(part, str))
                extra = sum(n * len(re.findall(pattern, text)) for pattern, n in _OPERATORS.items())
        return self._scale * (_STATEMENT + extra)
