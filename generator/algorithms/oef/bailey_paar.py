"""Bailey and Paar's inversion, and Fermat's in the subfield.

With r = 1 + p + ... + p^(m - 1), the norm a^r lies in GF(p), and 1 / a = a^(r - 1) / a^r. With
S(k) = a^(1 + p + ... + p^(k - 1)), S(i + j) = S(i)^(p^j) * S(j), and a^(r - 1) = S(m - 1)^p.
"""

from collections.abc import Sequence
from functools import cache
from itertools import groupby, pairwise
from typing import NamedTuple

from curvesmith.generator.algorithms.chains import addition_chain, short_chain
from curvesmith.generator.ir.routines import Copy, For, Names, Routine, Statement, invoke
from curvesmith.model import ExtensionField

_SHORTEST_LOOP = 3


class _Step(NamedTuple):
    callee: str
    result: str
    operands: tuple[str, ...]


def inverse(names: Names, field: ExtensionField) -> Routine:
    steps = _conjugates(field.degree)
    maps = sum(step.callee != "fe_mul" for step in steps)
    steps += [
        _Step("fe_mul_base", "norm", (steps[-1].result, "a")),
        _Step("base_inv", "factor", ("norm",)),
        _Step("fe_scale", "r", (steps[-1].result, "factor")),
    ]
    method = (
        f"Bailey-Paar: a^(e - 1) over the norm a^e, for e = (p^{field.degree} - 1) / (p - 1). "
        f"Frobenius maps: {maps}."
    )
    return _routine(names, "fe_inv", "r = 1 / a, and 0 for 0", method, steps)


def norm(names: Names, field: ExtensionField) -> Routine:
    steps = _conjugates(field.degree)
    steps.append(_Step("fe_mul_base", "norm", (steps[-1].result, "a")))
    summary = "r = the norm of a, which lies in GF(p)"
    return _routine(names, "fe_norm", summary, "The product of a and its conjugates.", steps)


def subfield_inverse(names: Names, field: ExtensionField) -> Routine:
    return subfield_power(names, "base_inv", "1 / a = a^(p - 2)", field.prime - 2)


@cache
def subfield_power(names: Names, name: str, spelled: str, exponent: int) -> Routine:
    steps = [
        _Step("base_mul", str(i + j), tuple("a" if k == 1 else str(k) for k in (i, j)))
        for i, j in short_chain(exponent)
    ]
    summary = f"r = {spelled}, for a in GF(p)"
    return _routine(names, name, summary, f"Products in GF(p): {len(steps)}.", steps)


def _conjugates(m: int) -> list[_Step]:
    """The cheapest way to a^(r - 1)."""
    ways = [_by_chain(m)]
    if m % 2 == 0 and m > 2:
        ways.append(_by_pairs(m))
    return min(ways, key=lambda way: (sum(s.callee == "fe_mul" for s in way), len(way)))


def _by_chain(m: int) -> list[_Step]:
    steps = _sums(addition_chain(m - 1), "a")
    return [*steps, _Step("fe_frobenius_1", "conjugates", (steps[-1].result if steps else "a",))]


def _by_pairs(m: int) -> list[_Step]:
    """For even m, a^p serves twice, which saves a map: a^(r - 1) = S(m - 2)^(p^2) * a^p."""
    steps = [_Step("fe_frobenius_1", "first", ("a",)), _Step("fe_mul", "S2", ("first", "a"))]
    steps += _sums([2 * k for k in addition_chain(m // 2 - 1)], "S2")
    return [
        *steps,
        _Step("fe_frobenius_2", "rest", (steps[-1].result,)),
        _Step("fe_mul", "conjugates", ("rest", "first")),
    ]


def _sums(chain: Sequence[int], start: str) -> list[_Step]:
    """S(k) for each k of the chain, from that of its first."""
    name = {k: f"S{k}" for k in chain} | {chain[0]: start}
    steps = []
    for last, k in pairwise(chain):
        steps.append(_Step(f"fe_frobenius_{k - last}", f"mapped{k}", (name[last],)))
        steps.append(_Step("fe_mul", name[k], (f"mapped{k}", name[k - last])))
    return steps


def _routine(names: Names, name: str, summary: str, method: str, steps: list[_Step]) -> Routine:
    """The last step writes r. Any other result takes a temporary whose value is dead."""
    last_use = {value: n for n, step in enumerate(steps) for value in step.operands}
    place, busy_until = {"a": "a"}, dict[str, int]()
    calls = []
    for n, (callee, result, operands) in enumerate(steps):
        free = [t for t in (place[operands[0]], *busy_until) if busy_until.get(t, n + 1) <= n]
        if n == len(steps) - 1:
            place[result] = "r"
        else:
            place[result] = free[0] if free else f"&t{len(busy_until) + 1}"
            busy_until[place[result]] = last_use[result]
        calls.append(invoke(callee, *(place[value] for value in (result, *operands))))
    body: list[Statement] = []
    for call, run in groupby(calls):
        turns = len(list(run))
        body += [For("i", turns, [call])] if turns >= _SHORTEST_LOOP else [call] * turns
    parameters = names.output("r"), names.input("a")
    temporaries = tuple(t.removeprefix("&") for t in busy_until)
    return Routine(name, summary, parameters, body or [Copy("r", "a")], temporaries, method=method)
