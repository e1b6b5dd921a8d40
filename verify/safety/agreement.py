"""That two runs with the same public inputs and results agree on all that takes time."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

from curvesmith.verify.proofs.verdict import Ledger
from curvesmith.verify.report import Property
from curvesmith.verify.solve.obligation import Obligation, ask
from curvesmith.verify.solve.words import word_obligation
from curvesmith.verify.symbolic import terms, walks
from curvesmith.verify.symbolic.observations import Leak, Observation
from curvesmith.verify.symbolic.run import Run
from curvesmith.verify.symbolic.terms import Op, Term

# Given inputs to try first. It raises if two runs of the code differ.
Replay = Callable[[Sequence[Mapping[str, int]]], None]

_TWIN = " in the other run"


class Path(NamedTuple):
    run: Run
    results: Term  # the public ones


def prove_agreement(
    ledger: Ledger, leaks: frozenset[Leak], paths: Sequence[Path], replay: Replay
) -> None:
    """The paths must cover all inputs. Up to the first difference, two runs take the same one."""
    if not (exposed := _exposed(leaks, [path.run for path in paths])):
        return
    results = paths[-1].results
    for path in paths[:-1]:
        results = terms.choose(path.run.condition, path.results, results)
    if results.op is Op.CONST:
        replay([])  # nothing can excuse a difference, and examples find one sooner than Z3
    domain = paths[0].run.domain

    def refute(model: Mapping[str, int]) -> None:
        first = {name: value for name, value in model.items() if not name.endswith(_TWIN)}
        second = {n.removesuffix(_TWIN): value for n, value in model.items() if n.endswith(_TWIN)}
        replay([first, first | second])
        for seen in exposed:
            if not ask(_obligation([seen], results, domain)).holds:
                error = ledger.unfinished(f"{seen.leak.value} may depend on a secret", seen.place)
                error.about = Property.TIMING
                raise error

    ledger.discharge(_obligation(exposed, results, domain), refute, Property.TIMING)


def _exposed(leaks: frozenset[Leak], runs: Sequence[Run]) -> list[Observation]:
    """What paths have in common counts once."""
    found: dict[tuple[tuple[bool, ...], int], Observation] = {}
    for run in runs:
        counts: Counter[tuple[bool, ...]] = Counter()
        for seen in run.observations:
            if seen.leak in leaks:
                counts[seen.route] += 1
                found.setdefault((seen.route, counts[seen.route]), seen)
    return list(found.values())


def _obligation(exposed: Sequence[Observation], results: Term, domain: Term) -> Obligation:
    twin = _twins([results, domain, *(t for seen in exposed for t in (seen.value, seen.condition))])

    def in_both(fact: Term) -> Term:
        return terms.and_(fact, twin[fact])

    differences = (
        terms.and_(in_both(seen.condition), terms.invert(terms.equal(seen.value, twin[seen.value])))
        for seen in exposed
    )
    alike = terms.and_(in_both(domain), terms.equal(results, twin[results]))
    never, given = walks.shared([reduce(terms.or_, differences), alike])
    name = "runs that differ only in secrets take the same time"
    return word_obligation(name, never, given, opaque=True)


def _twins(roots: Sequence[Term]) -> dict[Term, Term]:
    """Each term, on other secrets."""
    twin: dict[Term, Term] = {}
    for term in walks.postorder(roots, lambda t: not t.depends & terms.DATA):
        if not term.depends & terms.DATA:
            twin[term] = term
        elif term.op is Op.VAR:
            twin[term] = terms.var(term.detail + _TWIN, term.width)
        else:
            twin[term] = walks.rebuild(term, [twin[arg] for arg in term.args])
    return twin
