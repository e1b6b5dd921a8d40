"""Walks over the graph of terms: to list it, and to build it again with changes."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from curvesmith.verify.symbolic import terms
from curvesmith.verify.symbolic.terms import FIELD_OPS, Op, Term

_CONSTRUCTORS: Mapping[Op, Callable[..., Term]] = {
    Op.XOR: terms.xor,
    Op.AND: terms.and_,
    Op.OR: terms.or_,
    Op.ADD: terms.add,
    Op.SUB: terms.sub,
    Op.MUL: terms.mul,
    Op.CLMUL: terms.carryless_mul,
    Op.EQUAL: terms.equal,
    Op.BELOW: terms.below,
    Op.CHOOSE: terms.choose,
    Op.FIELD_ADD: terms.field_add,
    Op.FIELD_SUB: terms.field_sub,
    Op.FIELD_MUL: terms.field_mul,
    Op.FIELD_INV: terms.field_inv,
    Op.FIELD_BASE: terms.field_base,
    Op.FROBENIUS: terms.frobenius,
}


def rebuild(term: Term, args: Sequence[Term]) -> Term:
    """The same operation on other arguments."""
    match term.op:
        case Op.CONST | Op.VAR:
            return term
        case Op.EXTRACT:
            return terms.extract(args[0], term.detail, term.width)
        case Op.CONCAT:
            return terms.concat(args)
        case Op.LOOKUP:
            return terms.lookup(args[0], args[1:])
        case Op.APPLY:
            return terms.apply(term.detail, *args)
        case op if op in FIELD_OPS:
            return _CONSTRUCTORS[op](term.detail, *args)
    return _CONSTRUCTORS[term.op](*args)


def postorder(roots: Iterable[Term], is_leaf: Callable[[Term], bool] | None = None) -> list[Term]:
    """Each term once, after its arguments."""
    order: list[Term] = []
    seen: set[Term] = set()
    stack = [(root, False) for root in roots]
    while stack:
        term, finished = stack.pop()
        if finished:
            order.append(term)
        elif term not in seen:
            seen.add(term)
            stack.append((term, True))
            if not (is_leaf and is_leaf(term)):
                stack += [(arg, False) for arg in term.args if arg not in seen]
    return order


def alternatives(a: Term) -> Iterator[Term]:
    """The terms among which this one chooses."""
    waiting, seen = [a], {a}
    while waiting:
        term = waiting.pop()
        if term.op is Op.CHOOSE:
            waiting += [arm for arm in term.args[1:] if arm not in seen]
            seen.update(term.args[1:])
        else:
            yield term


def shared(roots: Sequence[Term]) -> list[Term]:
    """The same terms, in which those that are built alike are one object."""
    unique: dict[tuple[Any, ...], Term] = {}
    done: dict[Term, Term] = {}
    for term in postorder(roots):
        args = tuple([done[arg] for arg in term.args])
        key = (term.op, term.width, term.ones, args, term.detail)
        if key not in unique:
            unique[key] = Term(*key) if args else term
        done[term] = unique[key]
    return [done[root] for root in roots]


def substitute(root: Term, values: Mapping[str, int]) -> Term:
    """The term with these variables replaced by constants."""
    done: dict[Term, Term] = {}
    for term in postorder([root]):
        if term.op is Op.VAR and term.detail in values:
            done[term] = terms.const(values[term.detail], term.width)
        else:
            done[term] = rebuild(term, [done[arg] for arg in term.args])
    return done[root]
