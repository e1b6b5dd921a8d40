"""Terms as linear arithmetic, where sums of indices cost nothing. Bit-vectors take minutes.

A term is the natural number that its bits spell. Nothing is approximated: a sum wraps around unless
the bounds of its operands show that it cannot.
"""

from functools import partial
from typing import NamedTuple

from curvesmith.verify.solve.obligation import Obligation, Strategy, script
from curvesmith.verify.symbolic import terms, walks
from curvesmith.verify.symbolic.terms import Op, Term
from curvesmith.verify.trouble import UnreadableError

_LOGIC = {Op.AND: "and", Op.OR: "or", Op.XOR: "xor"}


class _Value(NamedTuple):
    text: str
    least: int
    most: int
    test: str = ""  # if it is 0 or 1 as a Boolean says, that Boolean

    @property
    def is_one(self) -> str:
        return self.test or f"(= {self.text} 1)"


def linear_obligation(name: str, never: Term, given: Term = terms.TRUE) -> Obligation:
    """That a one-bit term is 0 for all inputs of which `given` holds."""
    premises = None if given.known == 1 else partial(_text, given)
    return Obligation(name, _text(terms.and_(given, never)), Strategy.LINEAR, premises)


def _text(root: Term) -> str:
    [root] = walks.shared([root])
    declarations: dict[str, str] = {}
    bindings: list[tuple[str, str]] = []
    ranges, values = [], dict[Term, _Value]()
    for term in walks.postorder([root]):
        if term.op is Op.CONST:
            values[term] = _Value(str(term.ones), term.ones, term.ones)
            continue
        name, args = f"t{len(bindings)}", [values[arg] for arg in term.args]
        if term.op in (Op.VAR, Op.APPLY):
            symbol = f"|{term.detail.name if args else term.detail}|"
            sorts = " ".join(["Int"] * len(args))
            declarations[symbol] = f"(declare-fun {symbol} ({sorts}) Int)"
            text = f"({symbol} {' '.join(a.text for a in args)})" if args else symbol
            value = _Value(text, 0, terms.mask(term.width))
            ranges.append(f"(<= 0 {name} {value.most})")
        else:
            value = _operation(term, args)
        bindings.append((name, value.test or value.text))
        bounded = _Value(name, value.least, min(value.most, term.ones))
        values[term] = _truth(name) if value.test else bounded
    assertion = f"(and true {' '.join(ranges)} {values[root].is_one})"
    return script(list(declarations.values()), bindings, assertion)


def _operation(term: Term, args: list[_Value]) -> _Value:
    a, b, modulus = args[0], args[-1], 1 << term.width
    match term.op:
        case Op.ADD if b.least == b.most >= modulus // 2:
            back = modulus - b.most
            return _wrapped(f"(- {a.text} {back})", a.least - back, a.most - back, modulus)
        case Op.ADD:
            return _wrapped(f"(+ {a.text} {b.text})", a.least + b.least, a.most + b.most, modulus)
        case Op.SUB:
            return _wrapped(f"(- {a.text} {b.text})", a.least - b.most, a.most - b.least, modulus)
        case Op.MUL if Op.CONST in (term.args[0].op, term.args[1].op):
            product = _Value(f"(* {a.text} {b.text})", a.least * b.least, a.most * b.most)
            return _bits(product, 0, term.width)
        case Op.EQUAL if a.test and b.most == 0:
            return _truth(f"(not {a.test})")
        case Op.CHOOSE if term.width == 1:
            return _truth(f"(ite {a.is_one} {args[1].is_one} {b.is_one})")
        case Op.EQUAL | Op.BELOW:
            return _truth(f"({'=' if term.op is Op.EQUAL else '<'} {a.text} {b.text})")
        case Op.CHOOSE:
            text = f"(ite {a.is_one} {args[1].text} {b.text})"
            return _Value(text, min(args[1].least, b.least), max(args[1].most, b.most))
        case Op.EXTRACT:
            return _bits(a, term.detail, term.width)
        case Op.CONCAT:
            lows = [sum(part.width for part in term.args[:i]) for i in range(len(args))]
            return _sum(list(zip(args, lows, strict=True)))
        case Op.XOR if not term.args[0].ones & term.args[1].ones:
            return _sum([(a, 0), (b, 0)])
        case Op.AND if b.least == b.most == terms.mask(b.most.bit_length()):
            return _bits(a, 0, b.most.bit_length())
        case Op.AND | Op.OR | Op.XOR:
            places = [i for i in range(term.width) if term.ones >> i & 1]
            return _sum([(_logic(term.op, _bits(a, i, 1), _bits(b, i, 1)), i) for i in places])
    raise UnreadableError("a product of unknown values, or a table, among the indices of a string")


def _wrapped(text: str, least: int, most: int, modulus: int) -> _Value:
    if least < 0:
        return _Value(f"(ite (< {text} 0) (+ {text} {modulus}) {text})", 0, modulus - 1)
    if most >= modulus:
        return _Value(f"(ite (< {text} {modulus}) {text} (- {text} {modulus}))", 0, modulus - 1)
    return _Value(text, least, most)


def _truth(condition: str) -> _Value:
    return _Value(f"(ite {condition} 1 0)", 0, 1, condition)


def _logic(op: Op, a: _Value, b: _Value) -> _Value:
    return _truth(f"({_LOGIC[op]} {a.is_one} {b.is_one})")


def _bits(a: _Value, low: int, width: int) -> _Value:
    if low and a.most >> low == 1:
        a = _truth(f"(>= {a.text} {1 << low})")
    elif low:
        a = _Value(f"(div {a.text} {1 << low})", a.least >> low, a.most >> low)
    if a.most >> width:
        return _Value(f"(mod {a.text} {1 << width})", 0, terms.mask(width))
    return a


def _sum(parts: list[tuple[_Value, int]]) -> _Value:
    """Each is shifted left by its number."""
    parts = [(a, low) for a, low in parts if a.most]
    if len(parts) == 1 and parts[0][1] == 0:
        return parts[0][0]
    texts = [f"(* {1 << low} {a.text})" for a, low in parts]
    return _Value(
        f"(+ 0 {' '.join(texts) or 0})",
        sum(a.least << low for a, low in parts),
        sum(a.most << low for a, low in parts),
    )
