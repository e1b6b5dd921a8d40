"""Proving that a field function meets its contract for all inputs."""

import random
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import combinations

from curvesmith.errors import ProofFailedError, ProofUnfinishedError
from curvesmith.verify.interface import Kind
from curvesmith.verify.program import Outcome
from curvesmith.verify.proofs.congruences import prove_congruence
from curvesmith.verify.proofs.contracts import Method
from curvesmith.verify.proofs.fused import prove_formula_of
from curvesmith.verify.proofs.replay import Call
from curvesmith.verify.proofs.residues import prove_residues
from curvesmith.verify.reference import Field
from curvesmith.verify.report import Property
from curvesmith.verify.safety.arithmetic import prove_timing, replay_in_pairs
from curvesmith.verify.solve.blast import Bits, Blaster
from curvesmith.verify.solve.circuit import Circuit
from curvesmith.verify.solve.exponent import inverse_obligation
from curvesmith.verify.solve.linear_forms import linear_bits
from curvesmith.verify.solve.obligation import Obligation, Strategy, ask
from curvesmith.verify.solve.product import product_obligations
from curvesmith.verify.solve.triggers import trigger_inputs
from curvesmith.verify.solve.words import word_obligation
from curvesmith.verify.symbolic import terms
from curvesmith.verify.symbolic.run import Run, explore
from curvesmith.verify.symbolic.terms import Term
from curvesmith.verify.trouble import CodeError, FaultError, UnreadableError

_SIMULATIONS = 128


def prove_contract(call: Call) -> None:
    """Inputs are never written, so two of them may be one object. The output needs more care."""
    read_late = _prove(call)
    # No caller may let a table overlap anything.
    names = [p.name for p in call.contract.interface.inputs if p.kind is not Kind.TABLE]
    for count in range(1, len(names) + 1):
        for aliased in combinations(names, count):
            if read_late.intersection(aliased):
                _prove(replace(call, aliased=aliased))


def _prove(call: Call) -> set[str]:
    paths: list[tuple[Run, Outcome | FaultError]] = []
    try:
        paths += explore(call.execute)
        finished = [(run, end) for run, end in paths if not isinstance(end, FaultError)]
        for run, end in paths:
            if isinstance(end, FaultError):
                run.risks.append((run.condition, end.message))
            _discharge_side_conditions(call, run)
        last = finished[-1][1]
        actual = dict(last.outputs)
        for run, end in finished[:-1]:
            actual = {n: terms.choose(run.condition, end.outputs[n], t) for n, t in actual.items()}
        if call.contract.method is not Method.TABLE:
            _prove_outputs(call, finished[-1][0], actual, call.expected(last))
    except ProofUnfinishedError:
        replay_in_pairs(call)
        raise
    except CodeError:
        # A wrong function is often an unreadable one too, and an input says more than a refusal.
        call.replay_at_random()
        with suppress(UnreadableError):
            routes = (
                ask(word_obligation("a path", terms.and_(run.domain, run.condition)))
                for run, _ in paths
                if run.route
            )
            call.replay(answer.model for answer in routes if answer.model)
        replay_in_pairs(call)
        raise
    prove_timing(call, finished)
    return {name for _, end in finished for name in end.read_late}


def _discharge_side_conditions(call: Call, run: Run) -> None:
    for lemma in run.lemmas.values():
        call.ledger.discharge(lemma, call.replay_at_random, Property.MEMORY)
    if run.risks:
        call.replay([{}])
    for condition, fault in run.risks:
        about = Property.ABI if fault in run.conventions else Property.MEMORY
        never = word_obligation(f"never: {fault}", condition, run.domain)
        call.ledger.discharge(never, call.replay_at_random, about)


def _prove_outputs(
    call: Call, run: Run, actual: Mapping[str, Term], expected: Mapping[str, Term]
) -> None:
    got, wanted = (terms.concat(side[name] for name in actual) for side in (actual, expected))
    statement = call.contract.statement
    if call.contract.method is Method.WORDS:
        differs = terms.invert(terms.equal(got, wanted))
        call.ledger.discharge(
            word_obligation(statement, differs, run.domain), call.replay_at_random
        )
    elif call.contract.method is Method.EXPONENT:
        field = call.contract.interface.inputs[0].residues or call.program.field
        call.ledger.discharge(inverse_obligation(got, "a", field), call.replay_at_random)
    elif call.contract.method is Method.FUSED:
        prove_formula_of(call, actual)
    elif call.contract.method is Method.CONGRUENCE:
        prove_congruence(call, run, actual, expected)
    elif call.contract.method is Method.INTEGERS:
        prove_residues(call, run, actual, expected)
    else:
        _prove_polynomials(call, got, wanted)


def _prove_polynomials(call: Call, actual: Term, expected: Term) -> None:
    circuit = Circuit()
    blaster = Blaster(circuit)
    if call.contract.method is Method.LINEAR:
        wanted, [got] = linear_bits(circuit, expected), blaster.blast([actual])
    else:
        got, wanted = blaster.blast([actual, expected])
    errors = [circuit.xor(x, y) for x, y in zip(got, wanted, strict=True)]
    suspects = [*errors, *sorted(blaster.table_excess)]
    obligations = partial(_polynomial_obligations, call, circuit, blaster, got, errors)
    try:
        _simulate(call, circuit, suspects)
        call.replay(trigger_inputs(circuit, suspects, blaster.conditions))
    except ProofFailedError:
        call.ledger.exhibit(obligations)
        raise
    for obligation in obligations():
        call.ledger.discharge(obligation, lambda model: call.replay([circuit.read_model(model)]))


def _polynomial_obligations(
    call: Call, circuit: Circuit, blaster: Blaster, got: Bits, errors: Bits
) -> list[Obligation]:
    field, obligations = call.program.field, list(blaster.columns.lemmas())
    if excess := sorted(blaster.table_excess):
        obligations.append(circuit.all_zero("each table is linear in its index", excess))
    # A product over the contracts of its callees is the specification's on sight, and needs no cut.
    if call.contract.method is Method.PRODUCT and len(call.aliased) < 2 and any(errors):
        assert isinstance(field, Field)
        factors = [p.name for p in call.contract.interface.inputs]
        pairs = list(zip(factors[::2], factors[1::2], strict=True))
        obligations += product_obligations(circuit, field, pairs, got[: field.degree])
        errors = errors[field.degree :]
    if errors:
        # Carries and comparisons would multiply out into too many monomials.
        strategy = Strategy.EXPAND if circuit.degree(errors) <= 2 else Strategy.SEARCH
        obligations.append(circuit.all_zero(call.contract.statement, errors, strategy))
    return obligations


def _simulate(call: Call, circuit: Circuit, errors: Sequence[int]) -> None:
    """Most faults show on random inputs, long before Z3 would find one."""
    generator = random.Random(0)
    patterns = {
        name: [generator.getrandbits(len(nodes)) for _ in range(_SIMULATIONS)]
        for name, nodes in circuit.variables.items()
    }
    values = circuit.simulate(patterns, _SIMULATIONS)
    failing = [t for t in range(_SIMULATIONS) if any(values[node] >> t & 1 for node in errors)]
    call.replay({name: samples[t] for name, samples in patterns.items()} for t in failing)
