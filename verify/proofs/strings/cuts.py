"""Cutting the proof of an encoding at the lengths of r and s.

Else Z3 would try each length of one with each of the other. Trials find the term in which the code
counts the bytes, and Z3 shows that it is the specification's. What Z3 does not bear out is dropped.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

from curvesmith.model import Curve
from curvesmith.verify.proofs.strings.arithmetic import linear_obligation
from curvesmith.verify.proofs.strings.buffers import String, at_most, number
from curvesmith.verify.proofs.strings.ranges import Ranges
from curvesmith.verify.proofs.strings.x690 import integer_length
from curvesmith.verify.report import Property
from curvesmith.verify.solve.obligation import ask
from curvesmith.verify.symbolic import terms, walks
from curvesmith.verify.symbolic.terms import Op, Term

_Rule = Callable[[Term, list[Term]], Term | None]


class Claim(NamedTuple):
    name: str
    never: Term
    about: Property = Property.RESULT
    given: Term = terms.TRUE

    def holds(self) -> bool:
        return ask(linear_obligation(self.name, self.never, self.given)).holds


def cut_at_lengths(curve: Curve, sig: String, ranges: Ranges, claims: list[Claim]) -> list[Claim]:
    """Claims that imply these."""
    size, longest = number(curve.scalar_bytes), curve.order.bit_length() // 8 + 1
    halves = sig.first(size), sig.after(size)
    is_good = terms.and_(*map(ranges.specified, halves))
    is_good, r, s, *nevers = walks.shared(
        [is_good, *map(integer_length, halves), *(claim.never for claim in claims)]
    )
    cut, lemmas = {}, []
    for length, code in _lookalikes(nevers, [r, s], _samples(curve)).items():
        differs = terms.invert(terms.equal(number(code), length))
        lemma = Claim("it counts the bytes of an INTEGER", differs, given=is_good)
        if lemma.holds():
            cut[code] = terms.resize(length, code.width)
            lemmas.append(lemma)

    def is_possible(*lengths: Term) -> Term:
        within = (terms.and_(at_most(number(1), n), at_most(n, number(longest))) for n in lengths)
        return reduce(terms.and_, within)

    free = {
        length: number(terms.var(f"length of {name}", longest.bit_length()))
        for name, length in zip("rs", (r, s), strict=True)
    }
    lemmas.append(
        Claim(
            "an INTEGER has 1 byte or more, and no more than n",
            terms.invert(is_possible(r, s)),
            given=is_good,
        )
    )
    for claim, never in zip(claims, nevers, strict=True):
        refused = terms.and_(terms.invert(is_good), never)
        accepted = terms.and_(is_good, _replaced(never, cut))
        general = terms.and_(is_possible(*free.values()), _replaced(accepted, free))
        attempt = claim._replace(never=terms.or_(refused, general))
        if not attempt.holds():
            attempt = claim._replace(never=terms.or_(refused, accepted))
        lemmas.append(attempt)
    return lemmas


def _samples(curve: Curve) -> list[bytes]:
    top, size = curve.order - 1, curve.scalar_bytes
    shifted = (top >> shift for shift in (0, 3, 12, 4 * size))
    scalars = [max(1, k) for k in (1, *shifted, 0x80 % top, 1, top)]
    return [r.to_bytes(size) + s.to_bytes(size) for r, s in pairwise(scalars)]


def _lookalikes(
    roots: Sequence[Term], wanted: Sequence[Term], samples: Sequence[bytes]
) -> dict[Term, Term]:
    """For each wanted term, the first other that agrees with it on these inputs."""
    order = walks.postorder([*roots, *wanted])
    tables = [_rebuilt(order, _on(sample)) for sample in samples]

    def values(term: Term) -> tuple[int | None, ...]:
        return tuple(table[term].known for table in tables)

    by_values, first = {values(term): term for term in wanted}, dict[Term, Term]()
    downstream, own = set(wanted), set(walks.postorder(wanted))
    for term in order:
        if term in downstream or not downstream.isdisjoint(term.args):
            downstream.add(term)
        elif term.args and term not in own and values(term) in by_values:
            first.setdefault(by_values[values(term)], term)
    return first


def _replaced(root: Term, replacements: Mapping[Term, Term]) -> Term:
    return _rebuilt(walks.postorder([root]), lambda term, _: replacements.get(term))[root]


def _on(sample: bytes) -> _Rule:
    def rule(term: Term, args: list[Term]) -> Term | None:
        if term.op is Op.APPLY and (index := args[-1].known) is not None:
            return terms.const(int.from_bytes(sample[index:][:1]), 8)
        return None

    return rule


def _rebuilt(order: Sequence[Term], rule: _Rule) -> dict[Term, Term]:
    """A term that does not change stays the same object."""
    done: dict[Term, Term] = {}
    for term in order:
        args = [done[arg] for arg in term.args]
        is_kept = tuple(args) == term.args
        done[term] = rule(term, args) or (term if is_kept else walks.rebuild(term, args))
    return done
