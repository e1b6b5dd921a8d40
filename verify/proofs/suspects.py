"""Inputs on which arithmetic modulo a prime goes wrong, where random ones would not show it.

A lost carry needs words at their extremes, and a lost fold needs a result close to 0 or p.
Nothing here is trusted: each input is only a candidate, and is run before anyone sees it.
"""

import random
from collections.abc import Callable, Iterator, Mapping
from math import gcd

from curvesmith.verify.reference import OptimalField
from curvesmith.verify.symbolic import walks
from curvesmith.verify.symbolic.evaluate import evaluator
from curvesmith.verify.symbolic.terms import Op, Term

_MOST_OPERATIONS = 10_000_000
_MOST_TRIALS = 6_000

_Inputs = dict[str, int]


def suspects(
    field: OptimalField, inputs: Mapping[str, OptimalField], actual: Term, expected: Term
) -> Iterator[_Inputs]:
    generator, got, wanted = random.Random(0), evaluator(actual), evaluator(expected)
    order = walks.postorder([actual, expected])
    others = {t.detail: t.width for t in order if t.op is Op.VAR and t.detail not in inputs}
    compared = [a.ones for t in order if t.op in (Op.EQUAL, Op.BELOW) for a in t.args if a.known]
    notable = [0, 1, -1, *compared]
    yield {name: own.join([-1] * own.degree) for name, own in inputs.items()}
    for trial in range(min(_MOST_TRIALS, _MOST_OPERATIONS // len(order))):
        values = {name: generator.getrandbits(width) for name, width in others.items()}
        values |= {name: _extreme(own, notable, generator) for name, own in inputs.items()}
        if inputs and trial % 3 == 0:
            small = generator.getrandbits(generator.randrange(field.prime.bit_length()))
            _aim(field, inputs, values, wanted, generator.choice((*notable, small)), generator)
        if got(values) != wanted(values):
            yield values


def _extreme(field: OptimalField, notable: list[int], generator: random.Random) -> int:
    p, bits = field.prime, field.prime.bit_length()

    def near_a_power() -> int:
        return (1 << generator.randrange(bits)) - generator.randrange(2)

    kinds: list[Callable[[], int]] = [
        lambda: generator.randrange(p),
        lambda: -1 - generator.getrandbits(generator.randrange(bits)),
        lambda: generator.choice((*notable, 2, -2)),
        lambda: generator.choice((1, -1)) * near_a_power() + generator.choice((0, near_a_power())),
        lambda: int.from_bytes(generator.choices(b"\0\1\x7f\x80\xfe\xff", k=(bits + 7) // 8)),
        lambda: 0,
    ]
    mixed = generator.sample(kinds, generator.randint(1, 3))
    return field.join(generator.choice(mixed)() for _ in range(field.degree))


def _aim(
    field: OptimalField,
    inputs: Mapping[str, OptimalField],
    values: _Inputs,
    wanted: Callable[[_Inputs], int],
    target: int,
    generator: random.Random,
) -> None:
    """Changes a coefficient of an input so that one of the result is the target."""
    p, name = field.prime, generator.choice(list(inputs))
    own, k = inputs[name], generator.randrange(field.degree)
    if generator.getrandbits(1):
        values |= {n: f.element(generator.randrange(f.size)) for n, f in inputs.items()}
    coefficients = own.coefficients(values[name])
    i = (
        k
        if own.degree == field.degree and generator.getrandbits(1)
        else generator.randrange(own.degree)
    )

    def result(value: int) -> int:
        coefficients[i] = value
        values[name] = own.join(coefficients)
        return field.coefficients(wanted(values))[k]

    # The result is at most quadratic in it, and is taken to be linear.
    start = result(0)
    slope = (result(1) - start) % p
    result((target - start) * pow(slope, -1, p) if gcd(slope, p) == 1 else generator.randrange(p))
