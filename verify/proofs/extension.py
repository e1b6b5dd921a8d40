"""What each function of an optimal extension field must compute."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from curvesmith.verify.interface import RESULT, Interface, Kind, Parameter, Returns
from curvesmith.verify.program import Program
from curvesmith.verify.proofs.contracts import Contract, Method, element, selection_contracts
from curvesmith.verify.reference import OptimalField
from curvesmith.verify.symbolic import terms
from curvesmith.verify.symbolic.run import is_reduced
from curvesmith.verify.symbolic.terms import Term

_MIXES = {1: "r = s0 r", 2: "r = s0 r - s1 g0", 3: "r = s0 r - s1 g1 - s2 g0"}


def field_contracts(program: Program, field: OptimalField) -> list[Contract]:
    """A function may call those that stand before it, so no proof is circular."""
    r = element(field, "r", reads=False, writes=True)
    contracts = [
        Contract(
            Interface(name, (r, *(element(field, operand) for operand in operands))),
            f"r = {formula}, fully reduced",
            partial(_as_result, meaning, operands),
            Method.INTEGERS,
        )
        for name, operands, formula, meaning in _arithmetic(program, field)
    ]
    # It is last because the one by Euclid's method is not proved.
    inverse = Contract(
        Interface("fe_inv", (r, element(field, "a"))),
        "r = a^(p^m - 2), the inverse by Fermat's theorem",
        lambda a: {"r": terms.field_inv(field, a)},
        Method.EXPONENT,
    )
    mixes = (_mix(field, count) for count in _MIXES)
    return [*contracts, *mixes, *selection_contracts(field), *_conversions(field), inverse]


def _arithmetic(
    program: Program, field: OptimalField
) -> Iterator[tuple[str, str, str, Callable[..., Term]]]:
    """Each function's name, operands, formula and meaning."""
    mul, base = partial(terms.field_mul, field), partial(terms.field_base, field)
    constant = partial(terms.const, width=field.bits)
    yield "fe_add", "ab", "a + b", partial(terms.field_add, field)
    yield "fe_sub", "ab", "a - b", partial(terms.field_sub, field)
    yield "fe_neg", "a", "-a", partial(terms.field_sub, field, constant(0))
    yield "fe_mul", "ab", "a * b", mul
    yield "fe_sqr", "a", "a^2", lambda a: mul(a, a)
    yield "fe_mul_base", "ab", "the constant term of a * b", lambda a, b: base(mul(a, b))
    yield "base_mul", "ab", "a[0] * b[0]", lambda a, b: mul(base(a), base(b))
    yield "fe_scale", "as", "a * s[0]", lambda a, s: mul(a, base(s))
    if curve := program.kernel.curve:
        yield "fe_mul_a", "a", "a * the curve's a", partial(mul, constant(field.element(curve.a)))
    for name, n in _numbered(program, "fe_times"):
        yield name, "a", f"{n}a", partial(mul, constant(n % field.prime))
    for name, k in _numbered(program, "fe_frobenius"):
        yield name, "a", f"a^(p^{k})", partial(terms.frobenius, field, times=terms.const(k, 8))


def _numbered(program: Program, stem: str) -> list[tuple[str, int]]:
    pattern = re.compile(f"{program.symbol('')}({stem}_([1-9][0-9]?))")
    return [(m[1], int(m[2])) for m in map(pattern.fullmatch, program.definitions()) if m]


def _as_result(meaning: Callable[..., Term], operands: str, **inputs: Term) -> dict[str, Term]:
    return {"r": meaning(*(inputs[name] for name in operands))}


def _mix(field: OptimalField, count: int) -> Contract:
    """One coefficient of a step of Euclid's method."""

    def row(name: str, length: int) -> Parameter:
        residues = OptimalField(field.prime, length, 0, field.stride)
        return Parameter(name, Kind.ROW, residues.bits, is_output=name == "r", residues=residues)

    def meaning(r: Term, s: Term, g: Term | None = None) -> dict[str, Term]:
        first, *factors = terms.pieces(s, field.stride)
        total = terms.field_mul(subfield, first, r)
        for factor, other in zip(
            factors[::-1], terms.pieces(g, field.stride) if g else (), strict=True
        ):
            total = terms.field_sub(subfield, total, terms.field_mul(subfield, factor, other))
        return {"r": total}

    subfield = OptimalField(field.prime, 1, 0, field.stride)
    parameters = row("r", 1), row("s", count), *([row("g", count - 1)] if count > 1 else [])
    interface = Interface(f"base_mix_{count}", parameters)
    return Contract(interface, f"{_MIXES[count]}, fully reduced", meaning, Method.INTEGERS)


def _conversions(field: OptimalField) -> list[Contract]:
    width = 8 * field.coefficient_bytes

    def respaced(value: Term, old: int, new: int) -> Term:
        return terms.concat(terms.resize(piece, new) for piece in terms.pieces(value, old))

    def from_bytes(data: Term) -> dict[str, Term]:
        value = respaced(data, width, field.stride)
        fits = is_reduced(value, field)
        return {
            "r": terms.choose(fits, value, terms.const(0, field.bits)),
            RESULT: terms.invert(fits),
        }

    r, bits = element(field, "r", reads=False, writes=True), 8 * field.element_bytes
    out = Parameter("out", Kind.BYTES, bits, is_input=False, is_output=True)
    return [
        Contract(
            Interface("fe_from_bytes", (r, Parameter("data", Kind.BYTES, bits)), Returns.STATUS),
            "r has these big-endian coefficients, or is 0 with an error if one is not below p",
            from_bytes,
            Method.WORDS,
        ),
        Contract(
            Interface("fe_to_bytes", (out, element(field, "a"))),
            "out is the coefficients of a, big-endian, the highest degree first",
            lambda a: {"out": respaced(a, field.stride, width)},
            Method.WORDS,
        ),
    ]
