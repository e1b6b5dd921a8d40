"""Terms as SMT-LIB bit-vectors, operation for operation."""

import hashlib
from functools import partial

from curvesmith.verify.solve.obligation import Obligation, Strategy, script
from curvesmith.verify.symbolic.terms import FIELD_OPS, TRUE, Op, Term, and_
from curvesmith.verify.symbolic.walks import postorder
from curvesmith.verify.trouble import UnreadableError

_OPERATORS = {
    Op.XOR: "bvxor",
    Op.AND: "bvand",
    Op.OR: "bvor",
    Op.ADD: "bvadd",
    Op.SUB: "bvsub",
    Op.MUL: "bvmul",
    Op.EQUAL: "bvcomp",
}


def word_obligation(name: str, never: Term, given: Term = TRUE, opaque: bool = False) -> Obligation:
    """That a one-bit term is 0 for all inputs of which `given` holds.

    With `opaque`, field operations are functions of which Z3 knows nothing. Else they are refused.
    """
    if given.known == 1:
        return Obligation(name, word_text(never, opaque), Strategy.SEARCH)
    premises = partial(word_text, given, opaque)
    return Obligation(name, word_text(and_(given, never), opaque), Strategy.SEARCH, premises)


def word_text(root: Term, opaque: bool = False) -> str:
    """A script that asserts that the term is not zero. Terms of one shape give one text."""
    declarations: dict[str, str] = {}
    bindings: list[tuple[str, str]] = []
    names: dict[Term, str] = {}
    for term in postorder([root]):
        if term.op is Op.CONST:
            names[term] = f"(_ bv{term.ones} {term.width})"
        elif term.op is Op.VAR:
            names[term] = name = f"|{term.detail}|"
            declarations[name] = f"(declare-const {name} (_ BitVec {term.width}))"
        else:
            args = [names[arg] for arg in term.args]
            if term.op is Op.APPLY or (opaque and term.op in FIELD_OPS):
                name = _function(term)
                sorts = " ".join(f"(_ BitVec {arg.width})" for arg in term.args)
                declarations[name] = f"(declare-fun {name} ({sorts}) (_ BitVec {term.width}))"
                value = f"({name} {' '.join(args)})"
            else:
                value = _expression(term, args)
            names[term] = f"t{len(bindings)}"
            bindings.append((names[term], value))
    assertion = f"(distinct {names[root]} (_ bv0 {root.width}))"
    return script(list(declarations.values()), bindings, assertion)


def _function(term: Term) -> str:
    """Its name tells apart the rings, and the widths, that one operation is used with."""
    if term.op is Op.APPLY:
        name = term.detail.name
    else:
        ring = sorted((key, n) for key, n in vars(term.detail).items() if isinstance(n, int))
        digest = hashlib.sha256(repr((type(term.detail).__name__, ring)).encode()).hexdigest()
        name = f"{term.op.name.lower()} in {digest[:16]}"
    return f"|{name} of {' '.join(str(arg.width) for arg in term.args)}|"


def _expression(term: Term, args: list[str]) -> str:
    match term.op:
        case Op.EXTRACT:
            return f"((_ extract {term.detail + term.width - 1} {term.detail}) {args[0]})"
        case Op.CONCAT:
            return "".join(f"(concat {a} " for a in args[:0:-1]) + args[0] + ")" * (len(args) - 1)
        case Op.BELOW:
            return f"(ite (bvult {args[0]} {args[1]}) #b1 #b0)"
        case Op.CHOOSE:
            return f"(ite (= {args[0]} #b1) {args[1]} {args[2]})"
        case Op.CLMUL:
            a, b = term.args
            wide, zero = f"((_ zero_extend {b.width}) {args[1]})", f"(_ bv0 {term.width})"
            rows = [
                f"(ite (= ((_ extract {i} {i}) {args[0]}) #b1)"
                f" (bvshl {wide} (_ bv{i} {term.width})) {zero})"
                for i in range(a.width)
            ]
            return f"(bvxor {zero} {' '.join(rows)})"
        case Op.LOOKUP:
            index, *entries = args
            for i in range(term.args[0].width):
                test = f"(= ((_ extract {i} {i}) {index}) #b1)"
                pairs = zip(entries[::2], entries[1::2], strict=True)
                entries = [f"(ite {test} {odd} {even})" for even, odd in pairs]
            return entries[0]
        case op if op in FIELD_OPS:
            raise UnreadableError("it looks at the bits of a field product")
    return f"({_OPERATORS[term.op]} {args[0]} {args[1]})"
