"""The field IR: structured routines that call the field kernels by name.

Integers here are counters, flags and bytes of encodings, and their expressions are C text.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property


@dataclass(frozen=True)
class Names:
    """How the prefix enters the names of the output."""

    prefix: str

    def symbol(self, name: str) -> str:
        return f"{self.prefix}_{name}"

    def macro(self, name: str) -> str:
        return f"{self.prefix.upper()}_{name}"

    @property
    def element(self) -> str:
        return self.symbol("fe")

    def output(self, name: str) -> "Parameter":
        return Parameter(f"{self.element} *", name)

    def input(self, name: str) -> "Parameter":
        return Parameter(f"const {self.element} *", name)

    def bytes_in(self, name: str, size: str | int) -> "Parameter":
        """The size is a number, or a macro without the prefix."""
        return Parameter("const uint8_t ", name, self._length(size))

    def bytes_out(self, name: str, size: str | int) -> "Parameter":
        return Parameter("uint8_t ", name, self._length(size))

    def string_in(self, name: str) -> tuple["Parameter", "Parameter"]:
        """Any number of bytes: a pointer, and `len`."""
        return Parameter("const uint8_t *", name), Parameter("size_t ", "len")

    def buffer(self, name: str, macro: str, size: int) -> "Local":
        """Bytes on the stack. `size` is the macro's value."""
        return Local("uint8_t", name, size, self.macro(macro))

    def _length(self, size: str | int) -> str:
        return str(size) if isinstance(size, int) else self.macro(size)


@dataclass(frozen=True)
class Parameter:
    type: str
    name: str
    length: str = ""

    def __str__(self) -> str:
        return f"{self.type}{self.name}[{self.length}]" if self.length else self.type + self.name


@dataclass(frozen=True)
class Invoke:
    callee: str
    arguments: tuple[str | int, ...]
    turns: float = 0.0  # the mean of a `count` that is known only at run time
    is_opaque: bool = False  # through a volatile pointer, so that the callee is never inlined
    # On the first call of a formula: what it takes to lower that formula again.
    origin: object = field(default=None, compare=False, repr=False)


def invoke(callee: str, *arguments: str | int, turns: float = 0.0) -> Invoke:
    return Invoke(callee, arguments, turns)


def apart(callee: str, *arguments: str | int) -> Invoke:
    """A call that keeps a frame of its own."""
    return Invoke(callee, arguments, is_opaque=True)


@dataclass(frozen=True)
class Assign:
    """With a type, it also declares its target."""

    target: str
    value: str | Invoke
    type: str = ""
    operator: str = "="


@dataclass(frozen=True)
class Copy:
    """Copies a field element, or a struct of several. Both sides are pointers."""

    target: str
    source: str
    elements: int = 1


@dataclass(frozen=True)
class CopyBytes:
    """`memcpy`: the two must not overlap."""

    target: str
    source: str
    size: str


@dataclass(frozen=True)
class Clear:
    pointer: str
    size: str


@dataclass(frozen=True)
class If:
    condition: str | Invoke
    body: "Sequence[Statement]"
    otherwise: "Sequence[Statement]" = ()
    chance: float = 1.0  # that the condition holds


@dataclass(frozen=True)
class For:
    """Counts through start ... stop - 1. A stop that is text is a parameter, or needs `turns`."""

    counter: str
    stop: int | str
    body: "Sequence[Statement]"
    start: int = 0
    turns: float | None = None  # how many are expected
    type: str = "unsigned"  # of the counter


@dataclass(frozen=True)
class While:
    condition: str
    body: "Sequence[Statement]"
    turns: float  # how many are expected


@dataclass(frozen=True)
class Break:
    pass


@dataclass(frozen=True)
class Return:
    value: str = ""


@dataclass(frozen=True)
class Discard:
    """Tells the compiler that a variable is not read, on purpose."""

    name: str


@dataclass(frozen=True)
class Comment:
    text: str


_Memory = Copy | CopyBytes | Clear
Statement = Invoke | Assign | _Memory | If | For | While | Break | Return | Discard | Comment


@dataclass(frozen=True)
class Data:
    """A constant array. On AVR it takes RAM as well as flash."""

    name: str
    summary: str
    items: tuple[int, ...]
    bits: int = 8  # of each item
    is_element: bool = False  # if so, it has the type of one, and these are its words

    @property
    def size(self) -> int:
        return len(self.items) * self.bits // 8


@dataclass(frozen=True)
class Local:
    """A variable that is declared at the top of its routine, with no value."""

    type: str
    name: str
    size: int  # in bytes, of the whole array if it is one
    length: int | str | None = None

    def __str__(self) -> str:
        return self.name if self.length is None else f"{self.name}[{self.length}]"


@dataclass(frozen=True)
class Struct:
    """A type made of field elements, then of `others`. With neither, it is `same_as` renamed."""

    name: str
    summary: str
    members: tuple[str, ...] = ()
    same_as: str = ""
    others: tuple[Local, ...] = ()


@dataclass(frozen=True)
class Routine:
    name: str
    summary: str
    parameters: tuple[Parameter, ...]
    body: Sequence[Statement]
    elements: tuple[str, ...] = ()  # its local field elements
    data: tuple[Data, ...] = ()
    returns: str = "void"
    method: str = ""
    locals: tuple[Local, ...] = ()  # its other variables that live on the stack
    types: tuple[Struct, ...] = ()  # those that it needs declared
    is_external: bool = False  # the header declares it, and the caller defines it
    is_thin: bool = False  # it keeps so few values that it saves next to no registers
    constant: int | None = None  # the element that it loads, if that is all it does
    unfused: Sequence[Statement] = ()  # the operations that one kernel does in its place

    def statements(self) -> Iterator[Statement]:
        return flatten(self.body)

    def calls(self) -> list[Invoke]:
        return self._calls

    @cached_property
    def _calls(self) -> list[Invoke]:
        return [call for statement in self.statements() if (call := call_in(statement))]


@dataclass
class Tally:
    """What one run is expected to do, with all that it calls down to the leaves."""

    calls: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    turns: dict[str, float] = field(default_factory=lambda: defaultdict(float))  # summed by leaf
    statements: float = 0.0  # on integers; a test, and a turn of a loop, are one each
    copies: float = 0.0  # of field elements; clearing one counts too
    routine_calls: float = 0.0  # of what is not a leaf

    def add(self, other: "Tally", times: float) -> None:
        for mine, theirs in (self.calls, other.calls), (self.turns, other.turns):
            for leaf, amount in theirs.items():
                mine[leaf] += amount * times
        self.statements += other.statements * times
        self.copies += other.copies * times
        self.routine_calls += other.routine_calls * times


def tally(name: str, routines: Mapping[str, Routine], leaves: Collection[str] = ()) -> Tally:
    """A leaf is a kernel, or one of `leaves`.

    Only chances and turns weigh a statement: a `Return` or a `Break` leaves those after it as
    they are.
    """
    known: dict[Invoke, Tally] = {}

    def of_call(call: Invoke) -> Tally:
        if call not in known:
            total = known[call] = Tally()
            if call.callee in routines and call.callee not in leaves:
                routine = routines[call.callee]
                given = zip(routine.parameters, call.arguments, strict=False)
                bound = {p.name: n if isinstance(n, int) else call.turns or 1 for p, n in given}
                total.routine_calls = 1
                visit(routine.body, 1, bound, total)
            else:
                total.calls[call.callee], total.turns[call.callee] = 1, call.turns
        return known[call]

    def visit(
        body: Sequence[Statement], times: float, bound: Mapping[str, float], total: Tally
    ) -> None:
        for statement in body if times else ():
            if call := call_in(statement):
                total.add(of_call(call), times)
            if isinstance(statement, For | While):
                turns = _turns(statement, bound)
                total.statements += times * turns
                visit(statement.body, times * turns, bound, total)
            elif isinstance(statement, If):
                total.statements += times
                visit(statement.body, times * statement.chance, bound, total)
                visit(statement.otherwise, times * (1 - statement.chance), bound, total)
            elif isinstance(statement, _Memory):
                total.copies += times * (statement.elements if isinstance(statement, Copy) else 1)
            elif isinstance(statement, Assign) and not call:
                total.statements += times

    return of_call(invoke(name))


def count_calls(
    name: str, routines: Mapping[str, Routine], leaves: Collection[str] = ()
) -> dict[str, float]:
    """How often one run that succeeds is expected to call each kernel, or each of the leaves."""
    return tally(name, routines, leaves).calls


_LETTERS = {"fe_inv": "I", "fe_mul": "M", "fe_sqr": "S", "fe_mul_a": "Ma", "fe_add": "A"}
# The other kernels that count as additions, and as how many.
ADDITIONS = {"fe_add3": 2, "fe_sub": 1, "fe_neg": 1, "fe_times_2": 1, "fe_times_3": 2}

# The kernels that stand for several operations, or for one in part.
_PARTS = {"fe_mul_prepared": ("fe_mul",), "fe_mul_add": ("fe_mul", "fe_mul", "fe_add")}


def operation_count(name: str, routines: Mapping[str, Routine]) -> str:
    """Such as `5M + 4S + 3A`; empty if the routine does no field arithmetic."""
    routines = {n: replace(r, body=r.unfused) if r.unfused else r for n, r in routines.items()}
    counts = count_calls(name, routines, _LETTERS.keys() - {name})
    counts["fe_add"] += sum(worth * counts[op] for op, worth in ADDITIONS.items())
    for kernel, parts in _PARTS.items():
        for part in parts:
            counts[part] += counts[kernel]
    for kernel, times in list(counts.items()):
        if (squarings := kernel.removeprefix("fe_sqr_")).isdigit():
            counts["fe_sqr"] += times * int(squarings)
    terms = [f"{n}{letter}" for op, letter in _LETTERS.items() if (n := round(counts[op]))]
    is_mean = any(counts[op] % 1 for op in _LETTERS)
    return "about " * (is_mean and bool(terms)) + " + ".join(terms)


def _turns(loop: For | While, bound: Mapping[str, float]) -> float:
    if isinstance(loop, While):
        return loop.turns
    if loop.turns is not None:
        return loop.turns
    return (bound.get(loop.stop, 1) if isinstance(loop.stop, str) else loop.stop) - loop.start


def flatten(body: Sequence[Statement]) -> Iterator[Statement]:
    for statement in body:
        yield statement
        if isinstance(statement, If | For | While):
            yield from flatten(statement.body)
        if isinstance(statement, If):
            yield from flatten(statement.otherwise)


def call_in(statement: Statement) -> Invoke | None:
    match statement:
        case Invoke():
            return statement
        case Assign(value=Invoke() as call) | If(condition=Invoke() as call):
            return call
    return None
