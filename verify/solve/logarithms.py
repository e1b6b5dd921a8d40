"""Products and powers in a field of odd characteristic, by their logarithms.

With 2^s o units for odd o, the input is w g^L, where w has odd order and g has order 2^s. Each
value is then w^e g^l. The integer e is known, and l is a vector of s bits that depends on L, so Z3
can follow the masks of Tonelli and Shanks's method. The code may look at the bits of 1 and of -1.
"""

from functools import reduce

from curvesmith.verify.reference import OptimalField
from curvesmith.verify.solve.linear_words import Linear, LinearWords
from curvesmith.verify.solve.obligation import Obligation, Strategy, any_of, script
from curvesmith.verify.solve.words import word_obligation
from curvesmith.verify.symbolic import terms, walks
from curvesmith.verify.symbolic.terms import Op, Term
from curvesmith.verify.trouble import UnreadableError

_Logarithm = tuple[str, Linear]  # e in SMT-LIB, and l


class Logarithms:
    """Follows `root`, whose one variable is (w g^L)^power."""

    def __init__(self, field: OptimalField, root: Term, power: int) -> None:
        units, order = field.size - 1, walks.postorder([root])
        if len({term.detail for term in order if term.op is Op.VAR}) > 1:
            raise UnreadableError("its result depends on more than its input")
        self._field, self._twos = field, (units & -units).bit_length() - 1
        self._odd = units >> self._twos
        self._words = LinearWords("L", self._twos)
        self.is_square = terms.invert(terms.bit(self._words.unknown.written, 0))  # of w g^L
        self._bindings: list[tuple[str, str]] = []
        self._multiples: list[str] = []  # of o
        self._zeros: list[Term] = []
        self._logarithms: dict[Term, _Logarithm] = {}
        self._bits: dict[Term, Term] = {}
        self._constants = self._roots_of_unity(order)
        self._input = self._raised(("1", self._words.unknown), power)
        for term in order:
            self._follow(term)

    def expect_square(self, term: Term) -> None:
        """That its square is the input."""
        (e, low), (wanted, wanted_low) = self._raised(self._logarithm(term), 2), self._input
        self._expect_one((f"(- {e} {wanted})", low - wanted_low))

    def expect_bits(self, term: Term, wanted: Term) -> None:
        self._zeros.append(terms.xor(self._value(term), terms.resize(wanted, term.width)))

    def obligations(self) -> list[Obligation]:
        faults = [f"(distinct (mod {e} {self._odd}) 0)" for e in self._multiples]
        odd = script([], self._bindings, any_of(faults))
        holds = reduce(terms.and_, map(terms.is_zero, self._zeros), terms.TRUE)
        return [
            Obligation("the exponents of the part of odd order", odd, Strategy.EXPAND),
            self._words.obligation(),
            word_obligation("the exponents of the part of even order", terms.invert(holds)),
        ]

    def _roots_of_unity(self, order: list[Term]) -> dict[int, int]:
        """With their l. If the code has a constant of order 2^s, then that is g."""
        field = self._field
        known = {1: 0, field.prime - 1: 1 << self._twos - 1}
        for term in order:
            if term.op is Op.CONST and term.width == field.bits:
                squares = [term.ones]
                while len(squares) < self._twos:
                    squares.append(field.sqr(squares[-1]))
                if squares[-1] == field.prime - 1:
                    return known | {square: 1 << k for k, square in enumerate(squares)}
        return known

    def _follow(self, term: Term) -> None:
        field, args = self._field, term.args
        match term.op:
            case Op.CONST:
                self._bits[term] = term
                return
            case Op.VAR if term.width == field.bits:
                e, low = self._input
            case Op.FIELD_MUL:
                (a, a_low), (b, b_low) = map(self._logarithm, args)
                e, low = f"(+ {a} {b})", a_low + b_low
            case Op.FROBENIUS:
                e, low = self._raised(self._logarithm(args[0]), field.prime ** args[1].ones)
            case Op.FIELD_BASE:  # an element of GF(p) is its own constant coefficient
                e, low = self._logarithm(args[0])
                self._expect_one(self._raised((e, low), field.prime - 1))
            case Op.CHOOSE if term.width == field.bits:
                (e, yes), (other, no) = map(self._logarithm, args[1:])
                self._multiples.append(f"(- {e} {other})")
                low = self._words.choose(self._value(args[0]), yes, no)
            case op if op in (Op.VAR, *terms.FIELD_OPS):
                raise UnreadableError("it is not made of multiplications and squarings alone")
            case _:
                self._bits[term] = walks.rebuild(term, [*map(self._value, args)])
                return
        self._bindings.append((f"e{len(self._bindings)}", e))
        self._logarithms[term] = self._bindings[-1][0], low

    def _logarithm(self, term: Term) -> _Logarithm:
        if term.op is Op.CONST and term.ones in self._constants:
            return "0", self._words.constant(self._constants[term.ones])
        if term not in self._logarithms:
            raise UnreadableError("a factor is no power of the input, or of one root of unity")
        return self._logarithms[term]

    def _value(self, term: Term) -> Term:
        if term not in self._bits:
            e, low = self._logarithms[term]
            self._expect_one(self._raised((e, low), 2))
            one, minus_one = (terms.const(n, term.width) for n in (1, self._field.prime - 1))
            is_negative = terms.bit(self._words.collected(low), self._twos - 1)
            self._bits[term] = terms.choose(is_negative, minus_one, one)
        return self._bits[term]

    def _raised(self, logarithm: _Logarithm, power: int) -> _Logarithm:
        e, low = logarithm
        return f"(* {power} {e})", low * power

    def _expect_one(self, logarithm: _Logarithm) -> None:
        self._multiples.append(logarithm[0])
        self._zeros.append(self._words.collected(logarithm[1]))
