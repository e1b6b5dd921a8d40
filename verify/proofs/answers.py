"""Functions with long loops against the reference, on chosen inputs. This is no proof."""

import random
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import islice

from curvesmith.model import Curve
from curvesmith.verify.interface import RESULT, Interface, Kind, Parameter, Returns
from curvesmith.verify.proofs.contracts import Contract, Method
from curvesmith.verify.proofs.replay import Call
from curvesmith.verify.reference import Field, Group, OptimalField, Point
from curvesmith.verify.symbolic import terms
from curvesmith.verify.symbolic.terms import Term

_POINTS_TRIED = 12
_INVERSES_TRIED = 6


def point_contracts(curve: Curve) -> list[Contract]:
    group = Group(curve)
    size = 1 + 2 * curve.field.element_bytes
    out = Parameter("out", Kind.BYTES, 8 * size, is_input=False, is_output=True)
    k, point = (
        Parameter("k", Kind.BYTES, 8 * curve.scalar_bytes),
        Parameter("point", Kind.BYTES, 8 * size),
    )

    @cache
    def decode(encoded: int) -> Point:
        return group.decode(encoded.to_bytes(size))

    def multiple(k: Term, p: Point) -> dict[str, Term]:
        valid = p is not None and 0 < k.ones < curve.order
        product = _encoded(group, group.multiply(k.ones, p)) if valid else 0
        return {"out": terms.const(product, 8 * size), RESULT: terms.const(not valid, 1)}

    return [
        Contract(
            Interface("point_mul", (out, k, point), Returns.STATUS),
            "out = k * point, or 0 with an error for an invalid scalar or point",
            lambda k, point: multiple(k, decode(point.ones)),
            Method.EXAMPLES,
        ),
        Contract(
            Interface("public_key", (out, k), Returns.STATUS),
            "out = k * G, or 0 with an error for an invalid scalar",
            lambda k: multiple(k, group.generator),
            Method.EXAMPLES,
        ),
        Contract(
            Interface("point_check", (point,), Returns.STATUS),
            "exactly the points of order n are accepted",
            lambda point: {RESULT: terms.const(decode(point.ones) is None, 1)},
            Method.EXAMPLES,
        ),
    ]


def try_inverses(call: Call) -> int:
    """Returns how many were tried. Powers of x make Euclid's longest shifts."""
    field, generator = call.program.field, random.Random(0)
    word, m = call.program.word.bits, field.degree
    if isinstance(field, Field):
        powers = [1 << e for e in (0, 1, word - 1, word, m - 1) if e < m]
        special = [field.polynomial ^ field.size]
    else:
        powers = [field.radix**e for e in (0, 1, m // 2, m - 1)]
        special = [field.prime - 1, *(power + 1 for power in powers)]
    edges = [0, field.element(field.size - 1), *special, *powers, *map(field.inv, powers)]
    drawn = [field.element(generator.randrange(field.size)) for _ in range(_INVERSES_TRIED)]
    values = sorted({*edges, *drawn})
    call.replay({"a": a} for a in values)
    replace(call, aliased=("a",)).replay([{"a": drawn[0]}])
    return len(values) + 1


def try_examples(call: Call, curve: Curve) -> int:
    """Returns how many were tried."""
    group, generator, n = Group(curve), random.Random(0), curve.order
    good = _encoded(
        group, group.multiply(generator.randrange(1, 1 << 16) % (n - 1) + 1, group.generator)
    )
    typical = {"k": generator.randrange(1, n), "point": good}
    names = [p.name for p in call.contract.interface.inputs]
    examples = [typical]
    if "k" in names:
        refused = (0, n, n + 1, terms.mask(8 * curve.scalar_bytes))
        examples += [{**typical, "k": k} for k in ((1, n - 1) * ("point" in names) + refused)]
    if "point" in names:
        examples += [{**typical, "point": p} for p in _doubtful_points(group, good, generator)]
    call.replay({name: example[name] for name in names} for example in examples)
    aliased = names if call.contract.interface.outputs else []
    for name, k in zip(aliased, (n - 2, 2), strict=False):
        replace(call, aliased=(name,)).replay([{key: {**typical, "k": k}[key] for key in names}])
    return len(examples) + len(aliased)


def _encoded(group: Group, point: Point) -> int:
    return int.from_bytes(group.encode(point))


def _doubtful_points(group: Group, good: int, generator: random.Random) -> Iterator[int]:
    field = group.field
    bits = 8 * field.element_bytes
    yield from (0, good ^ 1, good ^ 1 << bits, good ^ 2 << 2 * bits)
    if isinstance(field, OptimalField):
        yield from _unreduced(field, good)
        yield from _outside_the_subgroup(group, generator)
        return
    if bits > field.degree:
        yield from (good ^ field.polynomial, good ^ field.polynomial << bits)
    order_two = group.lift(0)
    yield _encoded(group, order_two)
    yield _encoded(group, group.add(group.generator, order_two))
    # Half of the point of order 2 has order 4, where the curve has one.
    if order_two and (order_four := group.lift(field.sqrt(order_two[1]))):
        yield _encoded(group, group.add(group.generator, order_four))
    if group.curve.cofactor > 4:
        lifted = (group.lift(generator.getrandbits(field.degree)) for _ in range(_POINTS_TRIED))
        yield from (_encoded(group, point) for point in lifted if point)


def _unreduced(field: OptimalField, good: int) -> Iterator[int]:
    """The lowest coefficient of y and the highest of x, each raised by p or as far as it goes."""
    width = 8 * field.coefficient_bytes
    for low in (0, width * (2 * field.degree - 1)):
        room = terms.mask(width) - (good >> low & terms.mask(width))
        yield good + (min(field.prime, room) << low)


def _outside_the_subgroup(group: Group, generator: random.Random) -> Iterator[int]:
    field, curve = group.field, group.curve
    xs = (field.element(generator.randrange(field.size)) for _ in range(_POINTS_TRIED))
    for point in islice(filter(None, map(group.lift, xs)), 2 * (curve.cofactor > 1)):
        yield _encoded(group, point)
        if small := group.multiply(curve.order, point):
            yield _encoded(group, small)
