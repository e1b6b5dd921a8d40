"""Inputs on which a multiplication whose proof has failed may be wrong."""

import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from itertools import islice

from curvesmith.verify.proofs.answers import Tested
from curvesmith.verify.proofs.multiples.cases import rare_events
from curvesmith.verify.proofs.multiples.engine import Engine
from curvesmith.verify.solve.obligation import ask
from curvesmith.verify.solve.words import word_obligation
from curvesmith.verify.symbolic import terms, walks
from curvesmith.verify.symbolic.terms import Op, Term
from curvesmith.verify.trouble import UnreadableError

_RANDOM_TRIALS = 16
_MOST_DOUBLES = 32


def candidates(
    engine: Engine, tested: Tested, suspects: Sequence[Term]
) -> Iterator[Mapping[str, int]]:
    n, generator, usual = engine.curve.order, random.Random(1), tested.examples[0]
    names = sorted(set(engine.origins.values()))

    def drawn() -> dict[str, int]:
        return {**usual, **{name: generator.randrange(1, n) for name in names}}

    yield from tested.examples
    path = engine.run.condition
    for suspect in (*suspects, *[path] * (path.known is None), *rare_events([path])):
        for name, value in _solutions(engine, suspect):
            yield {**drawn(), name: value}
    for name in names:
        for value in islice(_doubles(engine), _MOST_DOUBLES):
            yield {**drawn(), name: value}
    for _ in range(_RANDOM_TRIALS):
        yield drawn()


def _solutions(engine: Engine, suspect: Term) -> Iterator[tuple[str, int]]:
    """A recoded scalar is its input, or n less that."""
    n, variables = engine.curve.order, {t for t in walks.postorder([suspect]) if t.op is Op.VAR}
    involved = [value for value in engine.scalars if variables & {*walks.postorder([value])}]
    in_range = (
        terms.and_(
            terms.below(value, terms.const(n, value.width)), terms.invert(terms.is_zero(value))
        )
        for value in involved
    )
    with suppress(UnreadableError):
        model = ask(word_obligation("a suspect", reduce(terms.and_, in_range, suspect))).model
        for value in involved if model else ():
            number = walks.substitute(value, model or {}).ones
            yield from ((engine.origins[value], scalar % n) for scalar in (number, n - number))


def _doubles(engine: Engine) -> Iterator[int]:
    """The last addition meets equal points where k is twice the entry that k itself selects."""
    facts, n = engine.facts, engine.curve.order
    if engine.selector.last_entry is None:
        return
    cases, logs = engine.selector.last_entry
    is_in_tau = any(power for log in logs for _, power in log.parts)  # digits are not k's bits
    for log in dict.fromkeys(logs):
        k = 2 * (facts.residue(log).known or 0) % n
        values = {v.detail: 1 - k % 2 if v.width == 1 else (k if k % 2 else n - k) >> 1
                  for v in facts.first_bit}  # fmt: skip
        if k and (is_in_tau or logs[walks.substitute(cases.index, values).ones] in (log, -log)):
            yield from (k, n - k)
