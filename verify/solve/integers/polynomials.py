"""Sparse polynomials with integer coefficients, in numbered variables."""

from collections.abc import Iterable

Monomial = tuple[int, ...]  # its variables, in order
Polynomial = dict[Monomial, int]  # no coefficient is zero; one that is shared is never changed


def constant(value: int) -> Polynomial:
    return {(): value} if value else {}


def variable(number: int) -> Polynomial:
    return {(number,): 1}


def combine(parts: Iterable[tuple[int, Polynomial]]) -> Polynomial:
    """The sum of each polynomial times its factor."""
    total: Polynomial = {}
    for factor, polynomial in parts:
        for monomial, coefficient in polynomial.items():
            total[monomial] = total.get(monomial, 0) + factor * coefficient
    return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}


def plus(a: Polynomial, b: Polynomial, factor: int = 1) -> Polynomial:
    return combine(((1, a), (factor, b)))


def negated(a: Polynomial) -> Polynomial:
    return plus({}, a, -1)


def merged(a: Monomial, b: Monomial) -> Monomial:
    return tuple(sorted(a + b)) if a and b else a or b


def times(a: Polynomial, b: Polynomial) -> Polynomial:
    return combine((c, {merged(m, n): d for n, d in b.items()}) for m, c in a.items())


def variables(a: Polynomial) -> set[int]:
    return {number for monomial in a for number in monomial}
