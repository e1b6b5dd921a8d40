"""What each function modulo the curve's order n must compute."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from curvesmith.model import Curve
from curvesmith.verify.interface import RESULT, Interface, Kind, Parameter, Returns
from curvesmith.verify.program import Program
from curvesmith.verify.proofs.contracts import Contract, Method, element
from curvesmith.verify.readers.c.types import StructType
from curvesmith.verify.reference import OptimalField
from curvesmith.verify.reference.residues import Residues
from curvesmith.verify.symbolic import terms
from curvesmith.verify.symbolic.terms import Term
from curvesmith.verify.trouble import UnreadableError

POWER_OF_TWO = re.compile("scalar_times_power_([0-9]{1,4})")
_SPARE_SEED_BYTES = 16


def contracts(program: Program) -> list[Contract]:
    """A function may call those that stand before it, so no proof is circular."""
    curve, residue = program.kernel.curve, program.unit.types.get(program.symbol("sc"))
    if curve is None or not isinstance(residue, StructType):
        return []
    if residue.size < curve.scalar_bytes:
        raise UnreadableError(f"{program.symbol('sc')} is too short for the order")
    bits = 8 * residue.size
    plain, montgomery = Residues(curve.order, bits), Residues(curve.order, bits, shift=bits)
    return [
        *_steps(program, plain),
        *_arithmetic(plain, montgomery),
        *_conversions(program, curve, plain, montgomery),
        *_scalars(curve, plain),
        *_shifts(program, curve, plain),
    ]


def _contract(
    name: str, statement: str, meaning: Callable[..., Term], *parameters: Parameter
) -> Contract:
    """The first parameter is the output."""
    return Contract(
        Interface(name, parameters),
        statement,
        lambda **inputs: {parameters[0].name: meaning(**inputs)},
        Method.CONGRUENCE,
    )


def _residue(ring: Residues, name: str, *, reads: bool = True, writes: bool = False) -> Parameter:
    return Parameter(name, Kind.RESIDUE, ring.bits, reads, writes, residues=ring)


def _result(ring: Residues) -> Parameter:
    return _residue(ring, "r", reads=False, writes=True)


def _times(ring: Residues, a: Term, factor: int) -> Term:
    """a may have any width, and need not be reduced."""
    wide = terms.resize(a, max(a.width, ring.bits))
    product = terms.field_mul(ring, wide, terms.const(factor % ring.prime, wide.width))
    return terms.resize(product, ring.bits)


def _steps(program: Program, ring: Residues) -> Iterator[Contract]:
    def meaning(t: Term, a: Term, digit: Term) -> Term:
        total = terms.field_add(ring, t, terms.field_mul(ring, a, terms.resize(digit, a.width)))
        return _times(ring, total, pow(2, -digit.width, ring.prime))

    t, a = _residue(ring, "t", writes=True), _residue(ring, "a")
    pattern = re.compile(f"{program.symbol('')}(sc_step_(8|16|24|32))")
    for match in filter(None, map(pattern.fullmatch, program.definitions())):
        if int(match[2]) <= ring.bits:
            digit = Parameter("digit", Kind.ROW, int(match[2]), struct="sc")
            statement = f"t = (t + a * digit) / 2^{digit.bits} mod n"
            yield _contract(match[1], statement, meaning, t, a, digit)


def _arithmetic(plain: Residues, montgomery: Residues) -> Iterator[Contract]:
    r, a, b = _result(montgomery), _residue(montgomery, "a"), _residue(montgomery, "b")
    radix = f"R = 2^{plain.bits}"
    yield _contract("sc_add", "r = a + b mod n", partial(terms.field_add, plain), r, a, b)
    product, any_b = partial(terms.field_mul, montgomery), replace(b, residues=None)
    yield _contract("sc_mul", f"r = a * b / R mod n, with {radix}", product, r, a, any_b)
    statement = f"r / R = (a / R)^(n - 2) mod n, the inverse by Fermat's theorem, with {radix}"
    inverse = _contract("sc_inv", statement, partial(terms.field_inv, montgomery), r, a)
    yield replace(inverse, method=Method.EXPONENT)
    yield Contract(
        Interface("sc_is_zero", (a,), Returns.NUMBER),
        "the result is 1 if a = 0, else 0",
        lambda a: {RESULT: terms.is_zero(a)},
        Method.WORDS,
    )


def _conversions(
    program: Program, curve: Curve, plain: Residues, montgomery: Residues
) -> Iterator[Contract]:
    field, radix, r = program.field, 1 << plain.bits, _result(montgomery)

    def from_element(x: Term) -> Term:
        if not isinstance(field, OptimalField):
            return _times(plain, x, radix)
        total = terms.const(0, plain.bits)
        for i, coefficient in enumerate(terms.pieces(x, field.stride)):
            total = terms.field_add(
                plain, total, _times(plain, coefficient, field.prime**i * radix)
            )
        return total

    data = Parameter("data", Kind.BYTES, 8 * curve.scalar_bytes)
    yield _contract(
        "sc_read", "r = data * R mod n", lambda data: _times(plain, data, radix), r, data
    )
    yield _contract(
        "sc_write",
        "out = a / R mod n, big-endian",
        lambda a: _times(plain, a, pow(radix, -1, plain.prime)),
        _scalar_out("out", curve, plain),
        _residue(montgomery, "a"),
    )
    statement = "r = x * R mod n, with x as an integer"
    yield _contract("sc_from_element", statement, from_element, r, element(field, "x"))


def _scalars(curve: Curve, plain: Residues) -> Iterator[Contract]:
    lesser, bits = Residues(curve.order - 1, plain.bits), 8 * curve.scalar_bytes

    def shift_in(t: Term, bit: Term) -> Term:
        return terms.field_add(lesser, _times(lesser, t, 2), terms.resize(bit, t.width))

    t, bit = _residue(lesser, "t", writes=True), Parameter("bit", Kind.NUMBER, 1)
    yield _contract("sc_shift_in", "t = 2t + bit mod (n - 1)", shift_in, t, bit)
    yield _contract(
        "scalar_from_seed",
        "k = seed mod (n - 1) + 1",
        lambda seed: terms.add(_times(lesser, seed, 1), terms.const(1, lesser.bits)),
        _scalar_out("k", curve, lesser),
        Parameter("seed", Kind.BYTES, bits + 8 * _SPARE_SEED_BYTES),
    )
    yield _contract(
        "scalar_times_cofactor",
        "out = h * k mod n, for k below n",
        lambda k: _times(plain, k, curve.cofactor),
        _scalar_out("out", curve, plain),
        Parameter("k", Kind.BYTES, bits, residues=Residues(curve.order, bits)),
    )


def _shifts(program: Program, curve: Curve, plain: Residues) -> Iterator[Contract]:
    def meaning(exponent: int, k: Term) -> Term:
        return _times(plain, k, 1 << exponent)

    names = (symbol.removeprefix(program.symbol("")) for symbol in program.definitions())
    operands = _scalar_out("out", curve, plain), Parameter("k", Kind.BYTES, 8 * curve.scalar_bytes)
    for match in filter(None, map(POWER_OF_TWO.fullmatch, names)):
        statement = f"out = 2^{match[1]} * k mod n"
        yield _contract(match[0], statement, partial(meaning, int(match[1])), *operands)


def _scalar_out(name: str, curve: Curve, ring: Residues) -> Parameter:
    return Parameter(name, Kind.BYTES, 8 * curve.scalar_bytes, False, True, residues=ring)
