"""Division by powers of two, and what becomes of the carries that code throws away."""

from dataclasses import dataclass

from curvesmith.verify.solve.integers.lemmas import Lemmas
from curvesmith.verify.solve.integers.polynomials import (
    Monomial,
    Polynomial,
    combine,
    constant,
    negated,
    plus,
    variable,
    variables,
)
from curvesmith.verify.solve.integers.prover import Prover
from curvesmith.verify.solve.integers.system import Split, System

_SIGN = (-1, 0)
_SMALL = 255
_Key = frozenset[tuple[Monomial, int]]


@dataclass(frozen=True)
class _Correction:
    """A sum, up to one of its words, to which something was added under a mask."""

    flag: int
    number: Polynomial
    bits: int


class Truncations:
    def __init__(self, system: System, lemmas: Lemmas, prover: Prover) -> None:
        self._system, self._lemmas, self._prover = system, lemmas, prover
        self.used: set[int] = set()  # the variables that something has read
        self.masks: set[int] = set()  # the flags that have chosen between constants
        self.spread: set[int] = set()  # the flags of masks that shifts have cut to size
        self._made: dict[_Key, list[Split]] = {}
        self._corrections: dict[Split, _Correction] = {}
        self._settled = 0

    def divide(self, whole: Polynomial, bits: int) -> tuple[Polynomial, Polynomial]:
        """The quotient by 2^bits, and the remainder."""
        size, system = 1 << bits, self._system
        if (flag := system.flag_of(whole)) is not None:
            low, high = (divmod(value, size) for value in system.outcomes(whole, flag))
            if abs(high[1] - low[1]) > 1:
                self.spread.add(flag)
            quotient, remainder = (
                system.either(flag, constant(a), constant(b))
                for a, b in zip(low, high, strict=True)
            )
            return quotient, remainder
        bounds = system.interval(whole)
        if (fixed := bounds[0] >> bits) == bounds[1] >> bits:
            self._lemmas.within(whole, (fixed * size, fixed * size + size - 1))
            return constant(fixed), plus(whole, constant(-fixed * size))
        if parts := self._from_earlier(whole, bits) or self._from_parts(whole, bits):
            return parts
        if bounds[0] < 0 and (sign := self._as_sign(whole)):
            return self.divide(sign, bits)
        self._lemmas.within(whole, bounds)
        split = self._record(system.split(whole, size, bounds))
        self._follow_correction(split)
        return variable(split.quotient), variable(split.remainder)

    def modulo(self, whole: Polynomial, modulus: int) -> Polynomial:
        """The remainder. It is not on record, since it shares no digits with the whole."""
        bounds = self._system.interval(whole)
        self._lemmas.within(whole, bounds)
        split = self._system.split(whole, modulus, bounds)
        self.used |= {*variables(whole), split.quotient}
        self._prover.give_up(split.quotient)
        return variable(split.remainder)

    def mask_in(self, polynomial: Polynomial) -> int | None:
        """The latest borrow that this holds a multiple of."""
        system, found = self._system, None
        for monomial, coefficient in polynomial.items():
            if len(monomial) == 1 and (split := system.origins[number := monomial[0]]):
                is_sign = system.ranges[number] == _SIGN and abs(coefficient) > 1
                if is_sign or (number in self.masks and len(split.whole) > 1):
                    found = max(number, found or 0)
        return found

    def correction_in(self, polynomial: Polynomial) -> _Correction | None:
        """The one whose carry this holds."""
        for number in variables(polynomial):
            source = self._system.origins[number]
            if source and source.quotient == number and source in self._corrections:
                return self._corrections[source]
        return None

    def as_factor(self, whole: Polynomial) -> Polynomial:
        """Two kinds of factor become one variable.

        Products of p - x are then plainly not negative, and the bound of a small sum of carries can
        be rounded down before it is multiplied.
        """
        least, most = self._system.interval(whole)
        signs = [c < 0 for monomial, c in whole.items() if monomial]
        is_complement = signs == [True] and self._system.flag_of(whole) is None
        if not is_complement and (len(signs) < 2 or most > _SMALL):
            return whole
        if earlier := [split for split in self._made.get(_key(whole), ()) if split.bits == 0]:
            return plus(variable(earlier[0].quotient), plus(whole, earlier[0].whole, -1))
        self._lemmas.within(whole, (least, most))
        atom = self._record(self._system.split(whole, 1, (least, most))).quotient
        if is_complement:
            self._prover.atoms.add(atom)
        return variable(atom)

    def settle(self) -> None:
        """Accounts for each quotient that nothing has read, as far as that can be done."""
        for split in self._system.splits[self._settled :]:
            is_dropped = split.quotient not in self.used
            if is_dropped and self._settle_correction(split):
                continue
            # The high bits of a word that its bounds keep small weigh on every later bound.
            if not is_dropped and (len(split.whole) == 1 or split.bits % 8):
                self._prover.fix(split.quotient)
            elif is_dropped and not self._prover.fix(split.quotient, narrowing=True):
                self._settle_wrap(split)
        self._settled = len(self._system.splits)

    def _record(self, split: Split) -> Split:
        self._made.setdefault(_key(split.whole), []).append(split)
        self.used |= variables(split.whole)
        return split

    def _from_earlier(self, whole: Polynomial, bits: int) -> tuple[Polynomial, Polynomial] | None:
        """One number has one set of digits, however often the code takes it apart."""
        for split in self._made.get(_key(whole), ()):
            gap, is_off = divmod(whole.get((), 0) - split.whole.get((), 0), 1 << split.bits)
            if is_off:
                continue
            high = plus(variable(split.quotient), constant(gap))
            low = variable(split.remainder) if split.bits else {}
            if bits < split.bits:
                middle, low = self.divide(low, bits)
                return plus(middle, high, 1 << split.bits - bits), low
            high, middle = self.divide(high, bits - split.bits) if bits > split.bits else (high, {})
            return high, plus(low, middle, 1 << split.bits)
        return None

    def _from_parts(self, whole: Polynomial, bits: int) -> tuple[Polynomial, Polynomial] | None:
        """For numbers that lie side by side, with no carry from one to the next."""
        seams = {min(bits, (c & -c).bit_length() - 1) for m, c in whole.items() if m} - {0}
        for seam in sorted(seams, reverse=True):
            size = 1 << seam
            high = {m: c >> seam for m, c in whole.items() if m and c % size == 0}
            high |= constant(whole.get((), 0) >> seam)
            low = plus(whole, high, -size)
            least, most = self._system.interval(low)
            if least >= 0 and most < size:
                self._lemmas.within(low, (0, size - 1))
                high, middle = self.divide(high, bits - seam) if bits > seam else (high, {})
                return high, plus(low, middle, size)
            if seam == bits and list(low.values()) == [1] and least >= 0:
                carry, low = self.divide(low, bits)
                return plus(high, carry), low
        return None

    def _as_sign(self, whole: Polynomial) -> Polynomial | None:
        """The top word of a difference, if it can only be 0 or -1, as a flag."""
        samples = self._system.samples(whole)
        if not set(samples) <= set(_SIGN):
            return None
        self.used |= variables(whole)
        self.settle()
        is_natural = not any(samples) and self._prover.at_most(negated(whole), 0)
        if is_natural or not self._prover.within(whole, _SIGN):
            return None
        split = self._record(self._system.split(whole, 1, _SIGN))
        equation = plus(whole, variable(split.quotient), -1)
        self._prover.equations[split.remainder] = variable(split.remainder)
        borrows = [m[0] for m, c in whole.items() if len(m) == c == 1 and self._is_borrow(m[0])]
        if borrows:
            self._prover.equations.setdefault(max(borrows), equation)
        self.used.add(split.quotient)
        return variable(split.quotient)

    def _is_borrow(self, number: int) -> bool:
        return self._system.ranges[number][0] < 0

    def _follow_correction(self, split: Split) -> None:
        word = variable(split.remainder)
        if below := self.correction_in(split.whole):
            total = plus(below.number, word, 1 << below.bits)
            self._corrections[split] = _Correction(below.flag, total, below.bits + split.bits)
        elif (flag := self.mask_in(split.whole)) is not None:
            self._corrections[split] = _Correction(flag, word, split.bits)

    def _settle_wrap(self, top: Split) -> None:
        """A difference that fits fewer words than its operands is computed without their tops."""
        system, prover = self._system, self._prover
        if not self._is_borrow(top.quotient):
            return
        number, bits, split = variable(top.remainder), top.bits, top
        while lower := [
            s
            for n in variables(split.whole)
            if (s := system.origins[n]) and s.quotient == n and self._is_borrow(n)
        ]:
            split = max(lower, key=lambda s: s.index)
            number, bits = (
                plus(variable(split.remainder), number, 1 << split.bits),
                bits + split.bits,
            )
        tops = {
            monomial: c >> bits
            for monomial, c in prover.expanded(number).items()
            if c % (1 << bits) == 0 and any(system.origins[n] for n in monomial)
        }
        if (
            (top.quotient,) in tops
            and not any(system.samples(tops))
            and prover.within(tops, (0, 0))
        ):
            prover.equations[top.quotient] = tops

    def _settle_correction(self, split: Split) -> bool:
        """Adding the modulus back carries out just when subtracting it borrowed."""
        correction = self._corrections.get(split)
        if correction is None or self._prover.fix(correction.flag):
            return False
        system, prover, flag = self._system, self._prover, correction.flag
        cases, carries = [(flag, value) for value in system.ranges[flag]], []
        for case, first in zip(cases, (1, 0), strict=True):
            share = split.whole.get((flag,), 0)
            whole = combine(
                [(1, split.whole), (-share, variable(flag)), (share, constant(case[1]))]
            )
            ends = [end >> split.bits for end in system.interval(whole)]
            guesses = dict.fromkeys((ends[first], ends[1 - first]))
            proved = (g for g in guesses if prover.within(variable(split.quotient), (g, g), case))
            if (carry := next(proved, None)) is None:
                return False
            carries.append(constant(carry))
        carried = system.either(flag, *carries)
        prover.equations[split.quotient] = plus(variable(split.quotient), carried, -1)
        origin = system.origins[flag]
        assert origin
        limit = prover.estimate(correction.number, cases[0], origin)
        if all(prover.at_most(correction.number, limit, case) for case in cases):
            prover.limits[split.remainder] = plus(correction.number, constant(-limit))
        return True


def _key(whole: Polynomial) -> _Key:
    return frozenset(item for item in whole.items() if item[0])
