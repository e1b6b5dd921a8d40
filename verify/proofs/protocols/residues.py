"""Arithmetic modulo n, taken out of a claim about bits.

Each sum, product and inverse is a polynomial in the numbers that enter it. Those with one
polynomial become one variable, whatever the order of their operations and their powers of
Montgomery's radix. Z3 checks each step from the operands' polynomials to the result's.
"""

from collections.abc import Iterator, Sequence

from curvesmith.verify.proofs.protocols.vocabulary import any_of, implies
from curvesmith.verify.reference.residues import Residues
from curvesmith.verify.solve import obligation
from curvesmith.verify.solve.integers import polynomials
from curvesmith.verify.solve.integers.polynomials import Monomial, Polynomial
from curvesmith.verify.solve.obligation import Obligation, Strategy
from curvesmith.verify.symbolic import terms, walks
from curvesmith.verify.symbolic.terms import Op, Term
from curvesmith.verify.trouble import UnreadableError

_MOST_MONOMIALS, _HIGHEST_DEGREE = 2000, 16
_Form = tuple[tuple[Monomial, int], ...]


class Congruences:
    def __init__(self, prime: int) -> None:
        self._prime = prime  # any other modulus may have divisors
        self._unique: dict[tuple[object, ...], Term] = {}
        self._atoms: dict[Term | _Form, int] = {}  # a number, or what is inverted
        self._names: dict[tuple[int, _Form], Term] = {}
        self._meanings: dict[Term, tuple[int, Polynomial]] = {}
        self._vanishing: dict[_Form, Term] = {}
        self._steps: dict[str, None] = {}

    def abstract(self, roots: Sequence[Term]) -> list[Term]:
        """The same terms, with variables for residues. Those built alike are one object."""
        done: dict[Term, Term] = {}
        for term in walks.postorder(roots):
            args = [done[arg] for arg in term.args]
            is_residue = term.op in terms.FIELD_OPS and isinstance(term.detail, Residues)
            new = self._residue(term, args) if is_residue else walks.rebuild(term, args)
            done[term] = self._intern(new)
        return [done[root] for root in roots]

    def facts(self, roots: Sequence[Term]) -> Iterator[Term]:
        """What is known of the variables in these terms."""
        numbers = list(self._atoms)
        for name in filter(self._meanings.__contains__, walks.postorder(roots)):
            modulus, polynomial = self._meanings[name]
            yield _is_below(name, modulus)
            if modulus == self._prime:
                yield terms.equal(terms.is_zero(name), self._vanishes(polynomial))
            match list(polynomial.items()):
                case [((atom,), 1)] if isinstance(number := numbers[atom], Term):
                    width = max(name.width, number.width)
                    same = terms.equal(terms.resize(name, width), terms.resize(number, width))
                    yield implies(_is_below(number, modulus), same)
        for atom, source in enumerate(numbers):
            if isinstance(source, Term) and (flag := self._vanishing.get((((atom,), 1),))):
                is_zero = terms.equal(flag, terms.is_zero(source))
                yield implies(_is_below(source, self._prime), is_zero)

    def lemma(self) -> Obligation | None:
        if not self._steps:
            return None
        declarations = [f"(declare-const a{atom} Int)" for atom in self._atoms.values()]
        text = obligation.script(declarations, [], obligation.any_of(list(self._steps)))
        return Obligation("the equations modulo n", text, Strategy.EXPAND)

    def _intern(self, root: Term) -> Term:
        """Only the top of a term that `rebuild` made can be new, so this does not go deep."""
        key = (root.op, root.width, root.ones, root.args, root.detail)
        if key in self._unique:
            return self._unique[key]
        args = tuple(map(self._intern, root.args))
        if args != root.args:
            return self._intern(Term(root.op, root.width, root.ones, args, root.detail))
        self._unique[key] = root
        return root

    def _residue(self, term: Term, args: Sequence[Term]) -> Term:
        ring: Residues = term.detail
        n = ring.prime
        match term.op, [self._operand(arg, n) for arg in args]:
            case Op.FIELD_ADD, [a, b]:
                result = self._step(f"(+ {_spell(a)} {_spell(b)})", polynomials.plus(a, b), n)
            case Op.FIELD_MUL, [a, b]:
                product = polynomials.combine([(ring.scale, polynomials.times(a, b))])
                result = self._step(f"(* {ring.scale} {_spell(a)} {_spell(b)})", product, n)
            case Op.FIELD_INV, [a] if n == self._prime > 2 and a:
                # (c f)^(n - 2) = c^(n - 2) f^(n - 2), and the ring inverts the constant.
                factor, form = self._monic(a)
                result = {(self._atom(form),): ring.inv(factor)}
            case _:
                raise UnreadableError("this operation on residues")
        if len(result) > _MOST_MONOMIALS or max(map(len, result), default=0) > _HIGHEST_DEGREE:
            raise UnreadableError("its arithmetic modulo n is too long")
        return terms.resize(self._name(result, n), term.width)

    def _step(self, text: str, exact: Polynomial, modulus: int) -> Polynomial:
        result = {monomial: c % modulus for monomial, c in exact.items() if c % modulus}
        quotient = {monomial: c // modulus for monomial, c in exact.items()}
        difference = f"(- {text} {_spell(result)} (* {modulus} {_spell(quotient)}))"
        self._steps[f"(distinct {difference} 0)"] = None
        return result

    def _name(self, polynomial: Polynomial, modulus: int) -> Term:
        width = modulus.bit_length()
        if not any(polynomial):
            return terms.const(polynomial.get((), 0), width)
        key = modulus, _form(polynomial)
        if key not in self._names:
            self._names[key] = name = self._intern(terms.var(f"residue {len(self._names)}", width))
            self._meanings[name] = modulus, polynomial
        return self._names[key]

    def _operand(self, term: Term, modulus: int) -> Polynomial:
        if term.known is not None:
            return polynomials.constant(term.ones % modulus)
        number = self._intern(terms.resize(term, term.ones.bit_length()))
        if number in self._meanings and self._meanings[number][0] == modulus:
            return self._meanings[number][1]
        return polynomials.variable(self._atom(number))

    def _atom(self, source: Term | _Form) -> int:
        return self._atoms.setdefault(source, len(self._atoms))

    def _monic(self, polynomial: Polynomial) -> tuple[int, _Form]:
        factor = polynomial[max(polynomial)]
        inverse = pow(factor, -1, self._prime)
        scaled = polynomials.combine([(inverse, polynomial)])
        monic = self._step(f"(* {inverse} {_spell(polynomial)})", scaled, self._prime)
        return factor, _form(monic)

    def _vanishes(self, polynomial: Polynomial) -> Term:
        """Modulo a prime, a product is 0 just if a factor is, and only 0 has the inverse 0."""
        if len(polynomial) > 1:
            return self._flag(self._monic(polynomial)[1])
        sources = list(self._atoms)
        return any_of(
            self._flag((((atom,), 1),))
            if isinstance(source := sources[atom], Term)
            else self._vanishes(dict(source))
            for monomial in polynomial
            for atom in monomial
        )

    def _flag(self, form: _Form) -> Term:
        return self._vanishing.setdefault(form, terms.var(f"zero {len(self._vanishing)}", 1))


def _is_below(number: Term, bound: int) -> Term:
    if number.ones < bound:
        return terms.TRUE
    return terms.below(number, terms.const(bound, number.width))


def _form(polynomial: Polynomial) -> _Form:
    return tuple(sorted(polynomial.items()))


def _spell(polynomial: Polynomial) -> str:
    """No coefficient is negative."""
    products = (" ".join([str(c), *(f"a{atom}" for atom in m)]) for m, c in polynomial.items())
    return f"(+ 0 0 {' '.join(f'(* 1 {product})' for product in products)})"
