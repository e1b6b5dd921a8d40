"""Which functions a program must have, and the proof that each one gets."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from curvesmith.errors import Diagnostic, ProofFailedError
from curvesmith.model import Curve
from curvesmith.verify.interface import Interface
from curvesmith.verify.program import Program
from curvesmith.verify.proofs import binary, extension, oef_points, order
from curvesmith.verify.proofs.answers import point_contracts, try_examples, try_inverses
from curvesmith.verify.proofs.contracts import Contract, Family
from curvesmith.verify.proofs.identity import prove_formula
from curvesmith.verify.proofs.kernels import prove_contract
from curvesmith.verify.proofs.ladder import ladder_formulas
from curvesmith.verify.proofs.points import point_formulas
from curvesmith.verify.proofs.replay import Call
from curvesmith.verify.proofs.rows import row_families
from curvesmith.verify.proofs.scene import Formula, Subject
from curvesmith.verify.proofs.verdict import Ledger
from curvesmith.verify.reference import Field
from curvesmith.verify.report import FunctionReport, Status
from curvesmith.verify.trouble import UnreadableError

Proof = Callable[[Ledger], FunctionReport]

_EXPORTS = {
    "field": ("fe_from_bytes", "fe_to_bytes", "fe_add", "fe_sub", "fe_mul", "fe_sqr", "fe_inv"),
    "point": ("point_mul", "public_key", "point_check"),
}


def plan(program: Program) -> dict[str, Proof]:
    """A proof for each function that has a contract. Any other is run as part of its callers."""
    proofs: dict[str, Proof] = {}
    interfaces: dict[str, Interface] = {}

    def add(interface: Interface, proof: Proof) -> None:
        symbol = program.symbol(interface.name)
        interfaces[symbol], proofs[symbol] = interface, proof

    kernels = [*_field_families(program), *map(Family.of, order.contracts(program))]
    for index, family in enumerate(kernels):
        is_euclid = family.interface.name == "fe_inv" and _inverts_by_euclid(program)
        prove = _euclid if is_euclid else _kernel
        add(family.interface, partial(prove, program, family, kernels[:index]))
    if curve := program.kernel.curve:
        for formula in _formulas(program):
            add(formula.interface, partial(_formula, program, curve, formula, kernels))
        for contract in point_contracts(curve):
            add(contract.interface, partial(_examples, program, curve, contract, kernels))

    defined = program.definitions()
    for symbol, (place, is_exported) in defined.items():
        if symbol in interfaces:
            program.check_declaration(interfaces[symbol])
        elif is_exported and not program.is_internal_assembly(symbol):
            raise UnreadableError(f"{symbol} is exported, but has no contract", place)
    _check_api(program)
    return {symbol: proof for symbol, proof in proofs.items() if symbol in defined}


def _field_families(program: Program) -> list[Family]:
    if isinstance(program.field, Field):
        return [*row_families(program), *map(Family.of, binary.field_contracts(program.field))]
    return [*map(Family.of, extension.field_contracts(program, program.field))]


def _formulas(program: Program) -> list[Formula]:
    if isinstance(program.field, Field):
        return [*ladder_formulas(program.field), *point_formulas(program)]
    return oef_points.formulas(program)


def _check_api(program: Program) -> None:
    kernel, defined = program.kernel, program.definitions()
    api = kernel.choices.api or ()
    for symbol in (program.symbol(name) for part in api for name in _EXPORTS[part]):
        is_exported = symbol in defined and defined[symbol][1]
        if not is_exported or symbol not in program.unit.declared_in_header:
            raise UnreadableError(f"{symbol} is missing, or is not exported", program.header)
    sizes = {"FE_BYTES": kernel.field.element_bytes}
    if kernel.curve and "point" in api:
        sizes["SCALAR_BYTES"] = kernel.curve.scalar_bytes
        sizes["POINT_BYTES"] = 1 + 2 * kernel.field.element_bytes
    for name, size in sizes.items():
        macro = program.symbol(name).upper()
        if (value := program.unit.macro(macro)) != size:
            notes = (f"expected {macro} = {size}", f"actual   {macro} = {value}")
            raise ProofFailedError(Diagnostic(f"{macro} is wrong", program.header, notes=notes))


def _inverts_by_euclid(program: Program) -> bool:
    chosen = program.kernel.choices.inv
    return chosen is not None and chosen.name not in ("itoh_tsujii", "bp")


def _closed(ledger: Ledger, scope: str) -> str:
    return f"Z3 closed {ledger.closed} obligation{'s' * (ledger.closed != 1)}: {scope}"


def _kernel(
    program: Program, family: Family, callees: Sequence[Family], ledger: Ledger
) -> FunctionReport:
    for contract in family.members.values():
        prove_contract(Call(program, contract, callees, ledger))
    aliasing = family.interface.outputs and family.interface.allows_aliasing
    evidence = _closed(ledger, "all inputs" + ", aliased too" * bool(aliasing))
    return FunctionReport(ledger.function, Status.PROVED, family.statement, evidence)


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
    status, evidence = Status.PROVED, _closed(ledger, "when " + "; when ".join(formula.cases))
    if "fe_inv" in ledger.relies_on and _inverts_by_euclid(program):
        status = Status.PARTIAL
        evidence += f"; all assuming that {program.symbol('fe_inv')} is right, which is not proved"
    return FunctionReport(ledger.function, status, formula.statement, evidence)


def _examples(
    program: Program, curve: Curve, contract: Contract, callees: Sequence[Family], ledger: Ledger
) -> FunctionReport:
    count = try_examples(Call(program, contract, callees, ledger), curve)
    evidence = (
        f"its field functions and point formulas have their own entries; its loops and checks are "
        f"not proved, and agree with the reference on {count} edge and random inputs"
    )
    return FunctionReport(ledger.function, Status.TESTED, contract.statement, evidence)
