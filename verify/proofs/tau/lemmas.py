"""What Z3 is asked about Z[tau], apart from the code.

The absolute value of a number is the root of its norm. A radius is a bound on that.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise, product
from math import floor
from typing import Any

import z3

from curvesmith.verify.proofs.tau.ring import SLACK, Digits, Number, Ring
from curvesmith.verify.solve.obligation import Obligation, Strategy

_SMALL = list(product(range(-15, 16, 2), range(-12, 13)))  # the odd numbers near the digits


def lemma(name: str, given: Sequence[Any], *claims: Any, expand: bool = False) -> Obligation:
    def text(*assertions: Any) -> str:
        solver = z3.SimpleSolver()
        solver.add(*assertions)
        return str(solver.sexpr())

    strategy = Strategy.EXPAND if expand else Strategy.SEARCH
    premises = (lambda: text(*given)) if given else None
    return Obligation(name, text(*given, z3.Not(z3.And(*claims))), strategy, premises)


def exact(value: Fraction) -> Any:
    return z3.Q(value.numerator, value.denominator)


def _is(r: Number, other: Number) -> Any:
    return z3.And(r[0] == other[0], r[1] == other[1])


def _odd(name: str) -> Number:
    return 2 * z3.Int(f"half_{name}0") + 1, z3.Int(f"{name}1")


def of_norms(ring: Ring, shift: int) -> Iterator[Obligation]:
    """tau scales the absolute value, and that of a sum is at most the sum of the two."""
    r, d = (tuple(z3.Reals(f"{name}0 {name}1")) for name in "rd")
    norm, total = ring.norm, (r[0] + d[0], r[1] + d[1])
    cross, wedge = norm(total) - norm(r) - norm(d), r[0] * d[1] - r[1] * d[0]
    yield lemma(
        "the identities of the norm",
        [],
        norm(ring.times_tau(r, shift)) == 2**shift * norm(r),
        norm((-2 * r[0], -2 * r[1])) == 4 * norm(r),
        norm((-r[0], -r[1])) == norm(r),
        4 * norm(r) == (2 * r[0] + ring.mu * r[1]) * (2 * r[0] + ring.mu * r[1]) + 7 * r[1] * r[1],
        cross * cross + 7 * wedge * wedge == 4 * norm(r) * norm(d),
        expand=True,
    )
    yield lemma("a norm is positive", [r[0] != 0], norm(r) > 0)
    x, y, t, w, a, b = z3.Reals("norm_r norm_d cross wedge radius_r radius_d")
    given = [t * t + 7 * w * w == 4 * x * y, a >= 0, b >= 0, x >= 0, y >= 0, x <= a * a, y <= b * b]
    yield lemma("the triangle inequality", given, x + t + y <= (a + b) * (a + b))


def of_digits(digits: Digits) -> Iterator[Obligation]:
    """The contract of `tau_digit` takes off the digit of its code."""
    ring, size = digits.ring, 1 << digits.shift
    r, rest, code = _odd("r"), _odd("s"), z3.Int("code")
    (t0, t1), shifted = ring.times_conjugate(r, digits.shift), ring.times_tau(rest, digits.shift)
    first, second = t0 - size * rest[0] - 2 * code + size, t1 - size * rest[1]
    given = [code >= 0, code < size, first >= 0, first <= 1, 2 * second >= -size, 2 * second < size]
    left = r[0] - shifted[0], r[1] - shifted[1]
    takes_off = z3.Or([z3.And(code == c, _is(left, d)) for c, d in enumerate(digits.by_code)])
    yield lemma("a step takes off the digit of its code", given, takes_off)
    own = (z3.Implies(_is(r, d), code == c ^ digits.top_bit) for c, d in enumerate(digits.by_code))
    yield lemma("a digit's own code is one bit from what a step gives", [takes_off], *own)


def of_radii(
    digits: Digits, radii: Sequence[Fraction], steps: Sequence[Number]
) -> Iterator[Obligation]:
    """Each radius follows from the one before, and the last remainder is a digit.

    A step does to a remainder's distance from the exact quotient what it does to the remainder:
    it takes off a digit, and divides. The first remainder is a slight combination of `steps`.
    """
    ring, radius, drifts = digits.ring, exact(digits.radius), digits.drifts(len(radii))
    fits = [ring.norm((z3.RealVal(a), z3.RealVal(b))) <= radius * radius for a, b in digits.values]
    for bounds in radii, drifts:
        for before, after in pairwise(map(exact, bounds)):
            fits.append((before + radius) * (before + radius) <= 2**digits.shift * after * after)
    yield lemma("each remainder is within its radius", [], *fits)

    limit, power = floor(radii[-1] ** 2), digits.shift * (len(radii) - 1)
    others = [r for r in _SMALL if ring.norm(r) <= limit and r not in digits.values]
    f, r = z3.Reals("f0 f1"), _odd("r")
    sides = [ring.times_conjugate(step, power) for step in steps]
    q0, q1 = (
        sum(x * exact(Fraction(s[i], 2**power)) for x, s in zip(f, sides, strict=True))
        for i in (0, 1)
    )
    for r0, r1 in others:
        is_far = ring.norm((r0 - q0, r1 - q1)) > exact(drifts[-1] ** 2)
        yield lemma(f"the last remainder is not {r0} + {r1} tau", _are_slight(f), is_far)
    given = [ring.norm(r) <= limit, *(z3.Not(_is(r, other)) for other in others)]
    is_digit = z3.Or([_is(r, digit) for digit in digits.values])
    yield lemma("the last remainder is a digit", given, is_digit)


def _are_slight(f: Sequence[Any]) -> list[Any]:
    return [z3.And(part <= exact(SLACK), -part <= exact(SLACK)) for part in f]


def of_multiples(ring: Ring, order: int, eigenvalue: int) -> Obligation:
    """What takes a point of order n to infinity has a norm that n divides."""
    t, r1 = z3.Ints("t r1")
    excess = (eigenvalue**2 - ring.mu * eigenvalue + 2) // order
    cofactor = order * t * t + (ring.mu - 2 * eigenvalue) * t * r1 + excess * r1 * r1
    claim = ring.norm((order * t - eigenvalue * r1, r1)) == order * cofactor
    return lemma("n divides the norm of a multiple of delta", [], claim, expand=True)


def of_operands(digits: Digits, radii: Sequence[Fraction], order: int) -> Obligation:
    """Remainders within these radii have norms below n, even with twice a digit taken off."""
    reaches = [exact(radius) + 2 * exact(digits.radius) for radius in radii]
    claims = [reach * reach < order for reach in reaches]
    return lemma("the sums and differences of the loop have norms below n", [], *claims)


def of_reduction(
    digits: Digits,
    modulus: tuple[int, int],
    roundings: Sequence[tuple[int, int]],
    steps: Sequence[Number],
    bits: int,
) -> Iterator[Obligation]:
    """odd + q0 steps[0] + q1 steps[1] is odd, short, and k modulo n.

    `modulus` is n with the eigenvalue. Each q is odd * numerator / denominator, rounded.
    """
    (order, eigenvalue), ((a, b), (c, d)) = modulus, steps
    half, low, *q = z3.Ints("half_k low_k q0 q1")
    k = 2 * half + low
    odd = k + order * (1 - low)
    given = [low >= 0, low <= 1, k >= 0, k < order]
    for quotient, (numerator, denominator) in zip(q, roundings, strict=True):
        error = 2 * (odd * numerator - quotient * denominator)
        given += error >= -denominator, error < denominator
    r = odd + q[0] * a + q[1] * c, q[0] * b + q[1] * d
    whole_turns = (1 - low) + sum(
        quotient * ((s0 + eigenvalue * s1) // order)
        for quotient, (s0, s1) in zip(q, steps, strict=True)
    )
    half_of_r0 = half + order // 2 * (1 - low) + q[0] * (a // 2) + q[1] * (c // 2)

    def combined(f: Sequence[Any]) -> Number:
        return f[0] * a + f[1] * c, f[0] * b + f[1] * d

    area = a * d - b * c or 1
    f = [z3.ToReal(q[0]) + z3.ToReal(odd) * exact(Fraction(d, area))]
    f.append(z3.ToReal(q[1]) - z3.ToReal(odd) * exact(Fraction(b, area)))
    yield lemma(
        "the reduced scalar is odd, is k modulo n, and fits its limbs",
        given,
        r[0] == 2 * half_of_r0 + 1,
        r[0] + eigenvalue * r[1] == k + order * whole_turns,
        *(z3.And(part >= -(1 << bits - 1), part < 1 << bits - 1) for part in r),
        _is(r, combined(f)),
        *_are_slight(f),
    )
    f, radius = z3.Reals("f0 f1"), exact(digits.radii(order, 1)[0])
    is_short = digits.ring.norm(combined(f)) <= radius * radius
    yield lemma("the reduced scalar is within its radius", _are_slight(f), is_short)
