"""The contracts of `fe_fused_*`: kernels in assembly that each compute a whole formula.

Such a contract is read from the code, and then proved like any other. It says only which sums and
products the outputs are. The caller's proof shows that those are the right ones.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

from curvesmith.verify.interface import Interface
from curvesmith.verify.program import Program
from curvesmith.verify.proofs.contracts import Contract, Method, element
from curvesmith.verify.proofs.replay import Call
from curvesmith.verify.readers.c.types import PointerType
from curvesmith.verify.reference import Field
from curvesmith.verify.solve.fused import claims
from curvesmith.verify.solve.fused.guess import Evaluator, Formula, Guess
from curvesmith.verify.solve.fused.lanes import WORD
from curvesmith.verify.symbolic import terms, walks
from curvesmith.verify.symbolic.run import Run
from curvesmith.verify.symbolic.terms import Term
from curvesmith.verify.trouble import CodeError, UnreadableError

_STEM = "fe_fused_"


def contracts(program: Program, field: Field) -> Iterator[Contract]:
    """A kernel that shows no formula has none. It is then run as part of its callers.

    An object's bytes are held to the text's formula, since the callers were proved over that one.
    """
    program = program.as_written
    for symbol in program.definitions():
        if symbol.startswith(program.symbol(_STEM)) and program.is_internal_assembly(symbol):
            with suppress(CodeError):
                yield _contract(program, field, symbol)


def prove_formula_of(call: Call, outputs: Mapping[str, Term]) -> None:
    field = call.program.field
    assert isinstance(field, Field)
    outputs = _shared(outputs)
    guess = Guess(field, outputs)
    if call.contract.statement != _statement(guess.formula, list(outputs)):
        raise UnreadableError("not every path computes the formula of the assembly file")
    for obligation in claims.obligations(call.contract.statement, field, outputs, guess):
        call.ledger.discharge(obligation, lambda model: call.replay_at_random())


def _contract(program: Program, field: Field, symbol: str) -> Contract:
    kinds = program.unit.functions[symbol].signature.parameters
    if {*kinds} != {PointerType(program.element)} or program.word.bits != WORD:
        raise UnreadableError("its operands are not elements of 64-bit words")
    names = [f"operand_{n + 1}" for n in range(len(kinds))]
    operands = tuple(element(field, name, writes=True) for name in names)
    interface, run = Interface(symbol.removeprefix(program.symbol("")), operands), Run()
    inputs = {name: run.input(name, field.degree) for name in names}
    outputs = program.call(run, interface, inputs, {}).outputs
    changed = {n: t for n, t in outputs.items() if terms.resize(t, field.degree) is not inputs[n]}
    formula = Guess(field, _shared(changed)).formula
    elements = [*formula.outputs.values(), *(e for pair in formula.products for e in pair)]
    if any(isinstance(s, str) and s not in names for e in elements for s, _ in e):
        raise UnreadableError("it uses what was left in a register")
    operands = tuple(replace(p, is_output=p.name in changed) for p in operands)
    statement, meaning = _statement(formula, list(changed)), partial(_meaning, field, formula)
    return Contract(replace(interface, parameters=operands), statement, meaning, Method.FUSED, ())


def _shared(outputs: Mapping[str, Term]) -> dict[str, Term]:
    """So that the two operands of a square are one term."""
    return dict(zip(outputs, walks.shared(list(outputs.values())), strict=True))


def _meaning(field: Field, formula: Formula, **inputs: Term) -> dict[str, Term]:
    @cache
    def source(name: str | int) -> Term:
        if isinstance(name, str):
            return inputs[name]
        return terms.field_mul(field, *map(evaluate, formula.products[name]))

    evaluate = Evaluator(field, source)
    return {name: evaluate(value) for name, value in formula.outputs.items()}


def _statement(formula: Formula, outputs: list[str]) -> str:
    """The whole formula, so that two with one statement are the same."""

    def spell(value: frozenset[tuple[str | int, int]]) -> str:
        powers = ((s if isinstance(s, str) else f"p{s + 1}", 1 << times) for s, times in value)
        return " + ".join(s + f"^{power}" * (power > 1) for s, power in sorted(powers)) or "0"

    results = ", ".join(f"{name} becomes {spell(formula.outputs[name])}" for name in outputs)
    products = (f"p{n + 1} = ({spell(a)})({spell(b)})" for n, (a, b) in enumerate(formula.products))
    return "; ".join([results, *products])
