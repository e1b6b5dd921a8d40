"""A chain of field multiplications as a power of its one input."""

from curvesmith.verify.reference import AnyField
from curvesmith.verify.solve.obligation import Obligation, Strategy, any_of, script
from curvesmith.verify.symbolic.terms import Op, Term, resize
from curvesmith.verify.symbolic.walks import postorder
from curvesmith.verify.trouble import UnreadableError

_POWERS = (Op.FIELD_MUL, Op.FROBENIUS, Op.FIELD_BASE)


def inverse_obligation(result: Term, base: str, field: AnyField) -> Obligation:
    """That the result is base^e, with e positive and -1 modulo the order of the field's units.

    A power is its own constant coefficient if raising it to the power p leaves it as it is.
    """
    root, units = resize(result, field.bits), field.size - 1
    names: dict[Term, str] = {}
    bindings: list[tuple[str, str]] = []
    faults = []
    for term in postorder([root]):
        if term.op is Op.CONST:
            continue
        if term.op is Op.VAR and term.detail == base and not result.ones >> field.bits:
            names[term] = "1"
            continue
        operands = term.args[:1] if term.op is Op.FROBENIUS else term.args
        is_own = bool(term.detail is field)
        if term.op not in _POWERS or not is_own or not names.keys() >= {*operands}:
            break
        exponent = f"(+ 0 {' '.join(names[operand] for operand in operands)})"
        if term.op is Op.FROBENIUS:
            exponent = f"(* {term.detail.prime ** term.args[1].ones} {exponent})"
        elif term.op is Op.FIELD_BASE:
            faults.append(f"(distinct (mod (* {term.detail.prime - 1} {exponent}) {units}) 0)")
        names[term] = f"e{len(bindings)}"
        bindings.append((names[term], exponent))
    if root not in names:
        raise UnreadableError("it is not made of multiplications and squarings alone")
    faults.append(f"(distinct (mod (+ {names[root]} 1) {units}) 0)")
    return Obligation("the exponent is -1", script([], bindings, any_of(faults)), Strategy.EXPAND)
