"""Proving arithmetic modulo a prime: each coefficient is below it, and congruent to its formula."""

from collections.abc import Mapping, Sequence

from curvesmith.verify.proofs.replay import Call
from curvesmith.verify.proofs.suspects import suspects
from curvesmith.verify.reference import OptimalField
from curvesmith.verify.solve.integers.polynomials import Polynomial, combine, plus, times
from curvesmith.verify.solve.integers.translate import Translation
from curvesmith.verify.symbolic import terms, walks
from curvesmith.verify.symbolic.run import Run
from curvesmith.verify.symbolic.terms import FIELD_OPS, Op, Term

_LEMMAS = "bounds and congruences of its integers"


def prove_residues(
    call: Call, run: Run, actual: Mapping[str, Term], expected: Mapping[str, Term]
) -> None:
    [output] = call.contract.interface.outputs
    field, got, wanted = output.residues, actual[output.name], expected[output.name]
    assert field
    translation = Translation()
    inputs = translation.elements(run.elements)
    formula = walks.postorder([wanted], lambda term: term.op not in FIELD_OPS)
    leaves = [got, *(t for t in formula if t.op not in FIELD_OPS and t.width == field.bits)]
    roots = [piece for leaf in leaves for piece in terms.pieces(leaf, field.stride)]
    values, m = translation.values(roots, inputs), field.degree
    known = {leaf: values[i * m : i * m + m] for i, leaf in enumerate(leaves)}
    for term in formula:
        if term.op in FIELD_OPS:
            known[term] = _by_definition(field, term, [known.get(arg, []) for arg in term.args])

    for i, (value, due) in enumerate(zip(known[got], known[wanted], strict=True)):
        if not translation.prover.at_most(value, field.prime - 1):
            doubt = "below the prime"
        elif not translation.prover.is_multiple(plus(value, due, -1), field.prime):
            doubt = "congruent to its formula"
        else:
            continue
        call.ledger.exhibit(lambda: translation.prover.unproved(_LEMMAS))
        call.replay(suspects(field, run.elements, got, wanted))
        raise call.ledger.unfinished(f"nothing shows that coefficient {i} of the result is {doubt}")
    for obligation in translation.lemmas.obligations(_LEMMAS):
        call.ledger.discharge(obligation)


def _by_definition(
    field: OptimalField, term: Term, operands: Sequence[Sequence[Polynomial]]
) -> list[Polynomial]:
    """The coefficients of the result, not reduced modulo p."""
    m = field.degree
    match term.op, operands:
        case Op.FIELD_ADD | Op.FIELD_SUB, [a, b]:
            return [plus(a[i], b[i], 1 if term.op is Op.FIELD_ADD else -1) for i in range(m)]
        case Op.FIELD_MUL, [a, b]:
            return [
                combine((field.w if i > k else 1, times(a[i], b[k - i])) for i in range(m))
                for k in range(m)
            ]
        case Op.FIELD_BASE, [a]:
            return [a[0], *[{}] * (m - 1)]
        case Op.FROBENIUS, [a, _]:
            images = field.images(term.args[1].ones)
            return [combine((images[i][k], a[i]) for i in range(m)) for k in range(m)]
    raise AssertionError(f"{term.op} is not a polynomial")
