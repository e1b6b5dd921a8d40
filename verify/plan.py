"""Which functions a program must have, and the proof that each one gets."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from curvesmith.errors import Diagnostic, ProofFailedError
from curvesmith.model import Curve
from curvesmith.verify import api, safety
from curvesmith.verify.entries import Entry, Proof
from curvesmith.verify.interface import Interface, Returns
from curvesmith.verify.program import Program
from curvesmith.verify.proofs import (
    binary,
    extension,
    fused,
    halving,
    lifting,
    multiples,
    oef_points,
    order,
    powers,
    protocols,
    scans,
    strings,
    tau,
)
from curvesmith.verify.proofs.answers import Tested, hashes, multiplications, try_inverses
from curvesmith.verify.proofs.contracts import Family
from curvesmith.verify.proofs.exported import Trial, signature
from curvesmith.verify.proofs.identity import prove_formula
from curvesmith.verify.proofs.kernels import prove_contract
from curvesmith.verify.proofs.ladder import ladder_formulas
from curvesmith.verify.proofs.points import point_formulas
from curvesmith.verify.proofs.replay import Call
from curvesmith.verify.proofs.rows import row_families
from curvesmith.verify.proofs.scene import Formula, Subject
from curvesmith.verify.proofs.verdict import Ledger
from curvesmith.verify.readers.c.unit import Signature
from curvesmith.verify.reference import Field
from curvesmith.verify.report import FunctionReport, Property, Status
from curvesmith.verify.trouble import UnreadableError


def plan(program: Program) -> dict[str, Proof]:
    """A proof for each function that has a contract. Any other is run as part of its callers."""
    defined, kernels = program.definitions(), _kernels(program)
    proofs: dict[str, Proof] = {}
    declarations: dict[str, Interface | Signature] = {}

    def with_safety(name: str, proof: Proof, ledger: Ledger) -> FunctionReport:
        report = proof(ledger)
        ledger.spend(Property.RESULT)
        safety.prove(program, name, ledger, report.status, kernels, declarations)
        ledger.spend(Property.TIMING)
        return report

    for name, declaration, proof in _proofs(program, kernels):
        if program.symbol(name) in defined and program.symbol(name) not in proofs:
            program.check_declaration(name, declaration)
            declarations[name] = declaration
            proofs[program.symbol(name)] = partial(with_safety, name, proof)
    for symbol, (place, is_exported) in defined.items():
        if is_exported and symbol not in proofs and not program.is_internal_assembly(symbol):
            raise UnreadableError(f"{symbol} is exported, but has no contract", place)
    _check_api(program)
    return proofs


def _kernels(program: Program) -> list[Family]:
    return [*_field_families(program), *map(Family.of, order.contracts(program))]


def _proofs(program: Program, kernels: Sequence[Family]) -> Iterator[Entry]:
    """For one name, the first counts."""
    curve = program.kernel.curve
    for index, family in enumerate(kernels):
        is_euclid = family.interface.name == "fe_inv" and _inverts_by_euclid(program)
        prove = _euclid if is_euclid else _kernel
        # The time of a function may tell its return code, so one that has a code is run.
        callees = [f for f in kernels[:index] if f.interface.returns is not Returns.STATUS]
        proof = partial(prove, program, family, callees)
        yield Entry(family.interface.name, family.interface, proof)
    if curve:
        for formula in _formulas(program):
            proof = partial(_formula, program, curve, formula, kernels)
            yield Entry(formula.interface.name, formula.interface, proof)
    for layer in (halving, multiples, tau, lifting, strings, protocols):
        yield from layer.entries(program, kernels)
    yield from _examples(program, kernels)


def _examples(program: Program, kernels: Sequence[Family]) -> Iterator[Entry]:
    """For what no proof is due."""
    callees = list(kernels)
    if curve := program.kernel.curve:
        hashing = hashes(program)
        yield Entry("sha256", hashing[0].contract.interface, partial(_tested, program, hashing, []))
        for tested in multiplications(program, curve):
            interface = tested.contract.interface
            proof = partial(_tested, program, [tested], list(callees))
            yield Entry(interface.name, interface, proof)
            callees.append(Family.of(tested.contract))
    for export in api.exports(program.kernel):
        proof = partial(_exported, program, export, callees)
        yield Entry(export.name, signature(program, export), proof)


def _field_families(program: Program) -> list[Family]:
    if isinstance(program.field, Field):
        *basic, inverse = binary.field_contracts(program.field)
        contracts = [*basic, *powers.contracts(program, program.field), *halving.contracts(program)]
        contracts.append(inverse)
        contracts += [*scans.contracts(program), *fused.contracts(program, program.field)]
        return [*row_families(program), *map(Family.of, contracts)]
    return [*map(Family.of, extension.field_contracts(program, program.field))]


def _formulas(program: Program) -> list[Formula]:
    if isinstance(program.field, Field):
        return [*ladder_formulas(program.field), *point_formulas(program)]
    return oef_points.formulas(program)


def _check_api(program: Program) -> None:
    kernel, defined, exports = program.kernel, program.definitions(), api.exports(program.kernel)
    names = [*api.FIELD * ("field" in kernel.api), *(export.name for export in exports)]
    for symbol in map(program.symbol, names):
        is_exported = symbol in defined and defined[symbol][1]
        if not is_exported or symbol not in program.unit.declared_in_header:
            raise UnreadableError(f"{symbol} is missing, or is not exported", program.header)
    sizes = api.sizes(kernel.curve) if kernel.curve else {"FE": kernel.field.element_bytes}
    needed = {"FE", *(size for e in exports for _, size in (*e.outputs, *e.inputs))}
    for name, size in sizes.items():
        macro = program.symbol(f"{name}_BYTES").upper()
        if (value := program.unit.macro(macro)) != size and (value or name in needed):
            notes = (f"expected {macro} = {size}", f"actual   {macro} = {value}")
            raise ProofFailedError(Diagnostic(f"{macro} is wrong", program.header, notes=notes))


def _inverts_by_euclid(program: Program) -> bool:
    chosen = program.kernel.choices.inv
    return chosen is not None and chosen.name not in ("itoh_tsujii", "bp")


def _kernel(
    program: Program, family: Family, callees: Sequence[Family], ledger: Ledger
) -> FunctionReport:
    for contract in family.members.values():
        prove_contract(Call(program, contract, callees, ledger))
    aliasing = family.interface.outputs and family.interface.allows_aliasing
    return ledger.proved(family.statement, "all inputs" + ", aliased too" * bool(aliasing))


def _euclid(
    program: Program, family: Family, callees: Sequence[Family], ledger: Ledger
) -> FunctionReport:
    contract = replace(family.members[()], statement="r = 1 / a, and 0 for 0")
    count = try_inverses(Call(program, contract, callees, ledger))
    parts = ", ".join(program.symbol(name) for name in sorted(ledger.relies_on))
    evidence = (
        f"Z3 proved {parts or 'no part of it'}; the loop that joins them, with its invariant, its "
        f"degree bounds and its termination, is not proved, and agrees with the reference on "
        f"{count} edge and random inputs"
    )
    status = Status.PARTIAL if parts else Status.TESTED
    return FunctionReport(ledger.function, status, contract.statement, evidence)


def _formula(
    program: Program, curve: Curve, formula: Formula, callees: Sequence[Family], ledger: Ledger
) -> FunctionReport:
    prove_formula(Subject(program, curve, formula, callees, ledger))
    return ledger.proved(formula.statement, "when " + "; when ".join(formula.cases))


def _tested(
    program: Program, cases: Sequence[Tested], callees: Sequence[Family], ledger: Ledger
) -> FunctionReport:
    call = Call(program, cases[0].contract, callees, ledger)
    return ledger.tested(call.contract.statement, sum(case.run(call) for case in cases))


def _exported(
    program: Program, export: api.Export, callees: Sequence[Family], ledger: Ledger
) -> FunctionReport:
    if program.unit.functions[ledger.function].body is None:
        raise UnreadableError(f"{ledger.function} must be written in C")
    return ledger.tested(export.statement, Trial(program, export, callees, ledger).try_examples())
