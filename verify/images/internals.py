"""Kernels that only formulas call. Once they are traced, the reference stands in for them too.

If a trial fails, the kernel stays, and its fault shows in the exported function that meets it.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from curvesmith.verify.images import stand_ins
from curvesmith.verify.images.calls import Outcome, call
from curvesmith.verify.images.engine import Engine
from curvesmith.verify.images.machine import Machine
from curvesmith.verify.images.operations import StoppedError, UnknownError
from curvesmith.verify.images.stand_ins import Elements
from curvesmith.verify.images.trials import Trial, Trials
from curvesmith.verify.proofs.powers import repeated_square, squarings_of

_LARGEST_TABLE = 1 << 15
_UNWRITTEN = b"\xa5"
_MARK = b"stood in"  # a table that a stand-in made holds the factor, and then this


def summarise(
    engine: Engine, prefix: str, elements: Elements, trials: Trials
) -> Iterator[tuple[int, str]]:
    """Gives the address and the name of each kernel that now has a stand-in."""
    names = "fe_prepare", "fe_mul_prepared", "fe_mul_add"
    prepare, multiply, mul_add = (engine.cpu.image.exported(f"{prefix}_{name}") for name in names)
    with suppress(StoppedError):
        if prepare is not None and multiply is not None:
            _summarise_halves(engine, prepare, multiply, elements, list(trials.of("fe_mul")))
            yield from zip((prepare, multiply), names, strict=False)
    with suppress(StoppedError):
        if mul_add is not None:
            field, outcomes = elements.field, [call(engine, mul_add, t) for t in trials.sums()]
            step = stand_ins.computing(
                elements, lambda a, b, c, d: field.add(field.mul(a, b), field.mul(c, d))
            )
            stand_ins.summarise(engine, mul_add, 5, step, outcomes)
            yield mul_add, names[2]
    yield from _summarise_powers(engine, prefix, elements, trials)


def _summarise_powers(
    engine: Engine, prefix: str, elements: Elements, trials: Trials
) -> Iterator[tuple[int, str]]:
    image = engine.cpu.image
    for symbol in sorted({symbol.name for symbol in image.symbols}):
        name = symbol.removeprefix(f"{prefix}_")
        count, address = squarings_of(name), image.exported(symbol) if name != symbol else None
        if count and address is not None:
            with suppress(StoppedError):
                outcomes = [call(engine, address, trial) for trial in trials.powers(count)]
                power = partial(repeated_square, elements.field, count)
                stand_ins.summarise(
                    engine, address, 2, stand_ins.computing(elements, power), outcomes
                )
                yield address, name


def _summarise_halves(
    engine: Engine, prepare: int, multiply: int, elements: Elements, products: Sequence[Trial]
) -> None:
    room = _UNWRITTEN * min(len(engine.cpu.image.arena) // 2, _LARGEST_TABLE)
    made: list[Outcome] = []
    used: list[Outcome] = []
    for product in products:
        # Both calls have the same buffers, so that the table stays where it was made.
        a, b = product.inputs["a"], product.inputs["b"]
        inputs = {"r": a, "a": a, "t": room, "b": b}
        first = Trial(inputs, {}, None, product.secrets, passed=("t", "b"), scratch="t")
        made.append(call(engine, prepare, first))
        second = replace(
            product,
            inputs={"a": a, "t": made[-1].scratch, "b": bytes(len(b))},
            secrets=product.secrets and product.secrets | {"t"},
            same_as={"a": "r"} if "a" in product.same_as else {},
            passed=("r", "a", "t"),
        )
        used.append(call(engine, multiply, second))
    size, extent = elements.size, max(len(each.scratch.rstrip(_UNWRITTEN)) for each in made)
    if extent < size + len(_MARK):
        raise UnknownError("the table has no room for a mark")
    product_of = stand_ins.computing(elements, elements.field.mul)

    def mark(machine: Machine, table: int, b: int) -> bool:
        value, mask = machine.load(b, 0, size)
        machine.put(table, value.to_bytes(size, "little").ljust(extent, _UNWRITTEN), bool(mask))
        machine.put(table + size, _MARK, bool(mask))
        return True

    def from_mark(machine: Machine, r: int, a: int, table: int) -> bool:
        if machine.get(table + size, len(_MARK)) != _MARK:
            return False
        if not product_of(machine, r, a, table):
            raise UnknownError("fe_mul_prepared is given a factor that is no field element")
        return True

    stand_ins.summarise(engine, prepare, 2, mark, made)
    stand_ins.summarise(engine, multiply, 3, from_mark, used)
