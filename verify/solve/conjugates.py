"""Identities in a binary field that rest on Fermat's theorem, such as those of a half-trace.

Squaring commutes with sums and products, so it is pushed down to the leaves. There the conjugates
x, x^2, x^4, ... of a variable are m indeterminates, and the square of the last is the first. Python
finds why the polynomial that results is zero, and Z3 checks that over the integers.
"""

from collections import Counter, defaultdict
from functools import cache, reduce
from itertools import product

from curvesmith.verify.reference import Field
from curvesmith.verify.solve.obligation import Obligation, Strategy, script
from curvesmith.verify.symbolic.terms import Op, Term, same
from curvesmith.verify.symbolic.walks import postorder
from curvesmith.verify.trouble import UnreadableError

# A variable's name and how often it is squared, or `_CONSTANT` and a value.
_Symbol = tuple[str, int]
_Monomial = tuple[_Symbol, ...]
_Polynomial = Counter[_Monomial]
_CONSTANT = ""
_MOST_MONOMIALS = 20_000


class Conjugates:
    """Each method gives None if it finds no certificate."""

    def __init__(self, field: Field) -> None:
        self._field = field
        self._square = cache(field.sqr)
        self._names: dict[_Symbol, str] = {}

    def zero(self, name: str, term: Term) -> Obligation | None:
        bindings, polynomial = self._expand(term)
        return self._vanishes(name, bindings, polynomial, [])

    def zero_trace(self, name: str, term: Term) -> Obligation | None:
        """A monomial has the trace of each of its conjugates, so their differences are dropped."""
        bindings, polynomial = self._expand(term)
        left, differences = _Polynomial(), []
        for monomial, count in polynomial.items():
            turns = {-k % self._field.degree for variable, k in monomial if variable != _CONSTANT}
            least = min((self._conjugate(monomial, k) for k in turns or {0}), key=_variables)
            left[least] += count
            differences.append(f"(* {count} (- {self._spell(monomial)} {self._spell(least)}))")
        return self._vanishes(name, bindings, left, differences)

    def _vanishes(
        self, name: str, bindings: list[tuple[str, str]], left: _Polynomial, dropped: list[str]
    ) -> Obligation | None:
        """What is left must be even, but for sums of constants that the reference finds to be 0."""
        coefficients: dict[_Monomial, int] = defaultdict(int)
        for monomial, count in left.items():
            if count % 2:
                constants = (value for variable, value in monomial if variable == _CONSTANT)
                coefficients[_variables(monomial)] ^= reduce(self._field.mul, constants, 1)
        if any(coefficients.values()):
            return None
        even = [f"(* {n // 2} {self._spell(monomial)})" for monomial, n in left.items() if n > 1]
        cancelling = [self._spell(monomial) for monomial, n in left.items() if n % 2]
        certificate = f"(+ (* 2 (+ 0 0 {' '.join(even)})) 0 {' '.join(cancelling + dropped)})"
        declarations = [f"(declare-const {symbol} Int)" for symbol in self._names.values()]
        assertion = f"(distinct (- {bindings[-1][0]} {certificate}) 0)"
        return Obligation(name, script(declarations, bindings, assertion), Strategy.EXPAND)

    def _expand(self, root: Term) -> tuple[list[tuple[str, str]], _Polynomial]:
        """As the code computes it, with the root bound last, and multiplied out."""
        order = postorder([root])
        squarings: dict[Term, set[int]] = defaultdict(set, {root: {0}})
        for term in reversed(order):
            for k in squarings[term]:
                for arg, j in self._operands(term, k):
                    squarings[arg].add(j)
        bindings: list[tuple[str, str]] = []
        done: dict[tuple[Term, int], tuple[str, _Polynomial]] = {}
        for term in order:
            for k in sorted(squarings[term]):
                text, polynomial = self._node(term, k, [done[o] for o in self._operands(term, k)])
                bindings.append((f"p{len(bindings)}", text))
                done[term, k] = bindings[-1][0], polynomial
        return bindings, done[root, 0][1]

    def _operands(self, term: Term, k: int) -> list[tuple[Term, int]]:
        if term.op is Op.FIELD_MUL and same(*term.args):
            return [(term.args[0], (k + 1) % self._field.degree)]
        return [(arg, k) for arg in term.args]

    def _node(
        self, term: Term, k: int, operands: list[tuple[str, _Polynomial]]
    ) -> tuple[str, _Polynomial]:
        match term.op if term.width == self._field.bits else None, operands:
            case Op.CONST, _ if term.ones < 2:
                return str(term.ones), Counter({(): term.ones})
            case Op.CONST | Op.VAR, _:
                symbol = (term.detail, 0) if term.op is Op.VAR else (_CONSTANT, term.ones)
                monomial = self._conjugate((symbol,), k)
                return self._spell(monomial), Counter([monomial])
            case Op.XOR, [(a, p), (b, q)]:
                short, long = sorted((p, q), key=len)
                total = long.copy()
                total.update(short)
                return f"(+ {a} {b})", total
            case Op.FIELD_MUL, [squared]:
                return squared
            case Op.FIELD_MUL, [(a, p), (b, q)] if len(p) * len(q) <= _MOST_MONOMIALS:
                total = _Polynomial()
                for (left, i), (right, j) in product(p.items(), q.items()):
                    total[tuple(sorted(left + right))] += i * j
                return f"(* {a} {b})", total
        raise UnreadableError("it is not made of sums, squarings and a few products alone")

    def _conjugate(self, monomial: _Monomial, times: int) -> _Monomial:
        symbols = []
        for variable, n in monomial:
            if variable == _CONSTANT:
                for _ in range(times):
                    n = self._square(n)
            else:
                n = (n + times) % self._field.degree
            symbols.append((variable, n))
        return tuple(sorted(symbols))

    def _spell(self, monomial: _Monomial) -> str:
        names = [self._names.setdefault(symbol, f"v{len(self._names)}") for symbol in monomial]
        return names[0] if len(names) == 1 else f"(* 1 1 {' '.join(names)})"


def _variables(monomial: _Monomial) -> _Monomial:
    return tuple(symbol for symbol in monomial if symbol[0] != _CONSTANT)
