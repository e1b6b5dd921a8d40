"""Shortest addition chains."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise

Chain = tuple[int, ...]


@cache
def addition_chain(n: int) -> Chain:
    """A shortest one from 1 to n, each step adding some earlier value to the last one.

    Chains of this form include a shortest one for every n below 12,509.
    """
    best = _factor_chain(n)
    while shorter := next(_chains(n, (1,), len(best) - 2), None):
        best = shorter
    return best


@cache
def _factor_chain(n: int) -> Chain:
    """Usually a shortest one already, and it keeps just one earlier value alive at a time."""
    chains = [_binary_chain(n)]
    for factor in range(2, n):
        if n % factor == 0:
            rest = tuple(factor * k for k in _binary_chain(n // factor)[1:])
            chains.append(_factor_chain(factor) + rest)
    return min(chains, key=len)


@cache
def factor_chains(n: int, most: int) -> list[Chain]:
    """All with up to so many values that go from factor to factor of n, each by its bits."""
    chains = [_binary_chain(n)]
    for factor in range(2, n):
        if n % factor == 0:
            rest = tuple(factor * k for k in _binary_chain(n // factor)[1:])
            chains += [start + rest for start in factor_chains(factor, most - len(rest))]
    return [chain for chain in dict.fromkeys(chains) if len(chain) <= most]


def _binary_chain(n: int) -> Chain:
    return (*_binary_chain(n - 1 if n % 2 else n // 2), n) if n > 1 else (1,)


def _chains(n: int, start: Chain, steps: int) -> Iterator[Chain]:
    """The ways on from `start` to n in exactly so many steps."""
    last = start[-1]
    if steps <= 1:
        if steps == 1 and n - last in start:
            yield (*start, n)
        return
    for earlier in reversed(start):
        value = last + earlier
        # Doubling all the way is the fastest. Any other way has a step that adds at most `last`.
        if value << steps - 1 != n and value + last << steps - 2 < n:
            break
        if value < n:
            yield from _chains(n, (*start, value), steps - 1)


def short_chain(n: int) -> list[tuple[int, int]]:
    """The sums of a short chain to an n that is too large to search for.

    Windows of n's bits are added from a small set: the odd numbers up to some bound, or the runs
    of ones on the way to the run that n begins with.
    """
    bits = f"{n:b}"
    runs: list[tuple[int, int]] = []
    for last, k in pairwise(addition_chain(len(bits) - len(bits.lstrip("1")))):
        run, other = (1 << last) - 1, (1 << k - last) - 1
        runs += [(run << i, run << i) for i in range(k - last)] + [(run << k - last, other)]
    odd = ([(1, 1), *((k, 2) for k in range(1, top, 2))] for top in range(1, 16, 2))
    return min((_by_windows(n, start) for start in (runs, *odd)), key=len)


def _by_windows(n: int, start: list[tuple[int, int]]) -> list[tuple[int, int]]:
    sums = {i + j: (i, j) for i, j in start}
    windows = sorted((f"{k:b}" for k in (1, *sums) if k % 2), key=len, reverse=True)
    value, rest = 0, f"{n:b}"
    while rest:
        window = next((w for w in windows if rest.startswith(w)), "0")
        for _ in window if value else ():
            sums.setdefault(2 * value, (value, value))
            value *= 2
        if value and window != "0":
            sums.setdefault(value + int(window, 2), (value, int(window, 2)))
        value, rest = value + int(window, 2), rest[len(window) :]
    wanted = {n}
    for total in reversed(sums):
        wanted.update(sums[total] if total in wanted else ())
    return [terms for total, terms in sums.items() if total in wanted]
