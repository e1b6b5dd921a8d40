"""Identities between field expressions, with the elements as indeterminates.

An expression is a fraction of polynomials over the integers. It is zero in every field of
characteristic p if its numerator is a sum of multiples of p and of the known relations. FLINT finds
those multiples, and Z3 checks the sum. No element is ever a bit or an integer modulo p, where
x^p = x would let wrong formulas pass.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

from flint import fmpz_mpoly_ctx, nmod_mpoly_ctx

from curvesmith.verify.reference import Field, OptimalField
from curvesmith.verify.solve.obligation import Obligation, Strategy, script
from curvesmith.verify.symbolic.terms import FIELD_OPS, Op, Term
from curvesmith.verify.symbolic.walks import postorder
from curvesmith.verify.trouble import UnreadableError

# Division eliminates the earlier ones first.
_NAMES = tuple(f"v{i}" for i in range(24))
_LEADING = 4
_INTEGERS = fmpz_mpoly_ctx.get(_NAMES, "lex")


@dataclass(frozen=True, eq=False)
class _Polynomial:
    text: str  # for Z3, as the code computes it
    expanded: Any  # for FLINT


_ZERO, _ONE = (_Polynomial(str(n), _INTEGERS.constant(n)) for n in (0, 1))

# A denominator is kept as its factors, so that a sum takes the least common one.
_Fraction = tuple[_Polynomial, Counter[_Polynomial]]


class Identities:
    """`powers` gives each known constant as a power of a named indeterminate.

    A constant below the characteristic is an integer, and any other is an indeterminate of its own.
    """

    def __init__(
        self, bits: int, powers: Mapping[int, tuple[str, int]], characteristic: int = 2
    ) -> None:
        self._bits, self._prime = bits, characteristic
        self._residues = nmod_mpoly_ctx.get(_NAMES, modulus=characteristic, ordering="lex")
        self._powers = powers
        self._symbols: dict[str, int] = {}
        self._bindings: list[tuple[str, str]] = []
        self._fractions: dict[Term, _Fraction] = {}
        self._relations: list[_Polynomial] = []
        self._curves: list[_Polynomial] = []  # the relations that are solved for a y
        self._units: list[_Polynomial] = []
        self.inverted: list[Term] = []  # each must be shown not to be zero

    def assume_zero(self, term: Term, solved_for: str | None = None) -> None:
        if solved_for:
            self._symbol(solved_for, leading=True)
            self._curves.append(self._numerator(term))
        self._relations.append(self._numerator(term))

    def assume_zero_sum(self, symbol: str, exponents: list[int]) -> None:
        total = _ZERO
        for exponent in exponents:
            total = self._add(total, self._power(symbol, exponent))
        self._relations.append(total)

    def assume_nonzero(self, term: Term) -> None:
        self._units.append(self._numerator(term))

    def zero(self, name: str, term: Term, regardless: bool = False) -> Obligation | None:
        """None if no certificate is found; `regardless`, the best attempt at one."""
        return self._vanishes(name, self._numerator(term), regardless)

    def nonzero(self, name: str, term: Term, regardless: bool = False) -> Obligation | None:
        """Some multiple of the term is a product of terms that are known not to be zero."""
        numerator = self._numerator(term)
        # Dividing by a relation can hide a factor, so it is tried without too.
        for relations in (self._relations, self._curves, []):
            if obligation := self._divides_units(name, numerator, relations):
                return obligation
        return self._vanishes(name, self._subtract(numerator, _ONE), True) if regardless else None

    def _divides_units(
        self, name: str, numerator: _Polynomial, relations: list[_Polynomial]
    ) -> Obligation | None:
        left = self._modulo_p(_divide(numerator.expanded, relations)[1])
        if left.is_zero():
            return None
        cofactor, product = self._residues.constant(1), _ONE
        for unit in self._units:
            residue = self._modulo_p(_divide(unit.expanded, relations)[1])
            while not residue.is_zero() and not (common := left.gcd(residue)).is_one():
                left, cofactor = left / common, cofactor * (residue / common)
                product = self._multiply(product, unit)
        if not left.is_constant():
            return None
        # What is left is a number that p does not divide, such as 2.
        lifted = self._lift(cofactor * pow(int(left.leading_coefficient()), -1, self._prime))
        multiple = self._multiply(numerator, _Polynomial(_spell(lifted), lifted))
        return self._vanishes(name, self._subtract(multiple, product))

    def _vanishes(
        self, name: str, polynomial: _Polynomial, regardless: bool = False
    ) -> Obligation | None:
        quotients, remainder = _divide(polynomial.expanded, self._relations)
        # Over the integers, a relation that is not monic may leave what it divides modulo p.
        for index, relation in enumerate(self._relations):
            if not (divisor := self._modulo_p(relation.expanded)).is_zero():
                more = self._lift(self._modulo_p(remainder) // divisor)
                quotients[index] += more
                remainder -= more * relation.expanded
        if not (excess := self._modulo_p(remainder)).is_zero():
            if not regardless:
                return None
            remainder -= self._lift(excess)
        multiples = [
            f"(* {_spell(q)} {r.text})" for q, r in zip(quotients, self._relations, strict=True)
        ]
        multiple_of_p = f"(* {self._prime} {_spell(remainder / self._prime)})"
        certificate = f"(+ 0 {multiple_of_p} {' '.join(multiples)})"
        declarations = [f"(declare-const {_NAMES[i]} Int)" for i in self._symbols.values()]
        assertion = f"(distinct (- {polynomial.text} {certificate}) 0)"
        return Obligation(name, script(declarations, self._bindings, assertion), Strategy.EXPAND)

    def _numerator(self, root: Term) -> _Polynomial:
        known = self._fractions
        for term in postorder([root], known.__contains__):
            if term not in known:
                known[term] = self._fraction(term, [known[arg] for arg in term.args])
        return known[root][0]

    def _fraction(self, term: Term, args: list[_Fraction]) -> _Fraction:
        match term.op if self._is_in_field(term) else None, args:
            case Op.CONST, _ if term.ones < 2:
                return (_ZERO, _ONE)[term.ones], Counter()
            case Op.CONST, _ if term.ones < self._prime:
                number = _INTEGERS.constant(self._least(term.ones))
                return _Polynomial(_spell(number), number), Counter()
            case Op.CONST, _:
                return self._power(*self._powers.get(term.ones, (hex(term.ones), 1))), Counter()
            case Op.VAR, _:
                return self._symbol(term.detail), Counter()
            case op, [(a, p), (b, q)] if op is (Op.XOR if self._prime == 2 else Op.FIELD_ADD):
                return self._add(self._scale(a, q - p), self._scale(b, p - q)), p | q
            case Op.FIELD_SUB, [(a, p), (b, q)]:
                return self._subtract(self._scale(a, q - p), self._scale(b, p - q)), p | q
            case Op.FIELD_MUL, [(a, p), (b, q)]:
                return self._multiply(a, b), p + q
            case Op.FIELD_INV, [(a, p)]:
                self.inverted.append(term.args[0])
                return self._scale(_ONE, p), Counter([a])
        raise UnreadableError("it is not made of field operations alone")

    def _is_in_field(self, term: Term) -> bool:
        """The integers modulo n can be as wide as the field, and have the same operations."""
        if term.width != self._bits or term.op not in FIELD_OPS:
            return term.width == self._bits
        ring = term.detail
        prime = ring.prime if type(ring) is OptimalField else 2 if type(ring) is Field else None
        return (prime, ring.bits) == (self._prime, self._bits)

    def _scale(self, polynomial: _Polynomial, factors: Counter[_Polynomial]) -> _Polynomial:
        return reduce(self._multiply, factors.elements(), polynomial)

    def _symbol(self, name: str, leading: bool = False) -> _Polynomial:
        if name not in self._symbols:
            free = set(range(0 if leading else _LEADING, len(_NAMES))) - set(self._symbols.values())
            if not free:
                raise UnreadableError("it uses too many constants")
            self._symbols[name] = min(free)
        return _Polynomial(_NAMES[self._symbols[name]], _INTEGERS.gen(self._symbols[name]))

    def _power(self, symbol: str, exponent: int) -> _Polynomial:
        result = _ONE
        for _ in range(exponent):
            result = self._multiply(result, self._symbol(symbol))
        return result

    def _add(self, a: _Polynomial, b: _Polynomial) -> _Polynomial:
        return self._bind(f"(+ {a.text} {b.text})", a.expanded + b.expanded)

    def _subtract(self, a: _Polynomial, b: _Polynomial) -> _Polynomial:
        return self._bind(f"(- {a.text} {b.text})", a.expanded - b.expanded)

    def _multiply(self, a: _Polynomial, b: _Polynomial) -> _Polynomial:
        if a is _ONE or b is _ONE:
            return b if a is _ONE else a
        return self._bind(f"(* {a.text} {b.text})", a.expanded * b.expanded)

    def _bind(self, text: str, expanded: Any) -> _Polynomial:
        self._bindings.append((f"p{len(self._bindings)}", text))
        return _Polynomial(self._bindings[-1][0], expanded)

    def _modulo_p(self, polynomial: Any) -> Any:
        residues = {k: int(c % self._prime) for k, c in polynomial.to_dict().items()}
        return self._residues.from_dict({k: c for k, c in residues.items() if c})

    def _lift(self, residue: Any) -> Any:
        return _INTEGERS.from_dict({k: self._least(int(c)) for k, c in residue.to_dict().items()})

    def _least(self, residue: int) -> int:
        """In size, so that an identity with -3 in it needs no multiple of p."""
        return residue if 2 * residue <= self._prime else residue - self._prime


def _divide(polynomial: Any, relations: list[_Polynomial]) -> tuple[list[Any], Any]:
    quotients = {}
    for relation in sorted(relations, key=lambda r: r.expanded.monoms()[0], reverse=True):
        quotients[relation], polynomial = divmod(polynomial, relation.expanded)
    return [quotients[relation] for relation in relations], polynomial


def _spell(polynomial: Any) -> str:
    monomials = []
    for exponents, coefficient in polynomial.to_dict().items():
        factors = [name for name, e in zip(_NAMES, exponents, strict=True) for _ in range(e)]
        number = f"(- {-coefficient})" if coefficient < 0 else str(coefficient)
        monomials.append(f"(* 1 {number} {' '.join(factors)})")
    return f"(+ 0 0 {' '.join(monomials)})"
