"""What each function of a binary field must compute."""

from functools import reduce

from curvesmith.verify.interface import (
    RESULT,
    Interface,
    Kind,
    Parameter,
    Returns,
    prepare_interface,
)
from curvesmith.verify.proofs.contracts import Contract, Method, element, selection_contracts
from curvesmith.verify.reference import Field
from curvesmith.verify.symbolic import terms
from curvesmith.verify.symbolic.terms import Term


def trace(field: Field, a: Term) -> Term:
    bits = [terms.bit(a, k) for k, counts in enumerate(field.traces_of_x) if counts]
    return reduce(terms.xor, bits)


def field_contracts(field: Field) -> list[Contract]:
    """A function may call those that stand before it, so no proof is circular."""
    m, byte_bits = field.degree, 8 * field.element_bytes
    a, b, r = (
        element(field, "a"),
        element(field, "b"),
        element(field, "r", reads=False, writes=True),
    )

    def from_bytes(data: Term) -> dict[str, Term]:
        fits = terms.is_zero(terms.shift_right(data, m))
        value = terms.choose(fits, terms.resize(data, m), terms.const(0, m))
        return {"r": value, RESULT: terms.invert(fits)}

    return [
        Contract(
            Interface("fe_add", (r, a, b)),
            "r = a + b",
            lambda a, b: {"r": terms.xor(a, b)},
            Method.BITS,
        ),
        Contract(
            Interface("fe_sub", (r, a, b)),
            "r = a - b",
            lambda a, b: {"r": terms.xor(a, b)},
            Method.BITS,
        ),
        Contract(
            Interface("fe_add3", (r, a, b, element(field, "c"))),
            "r = a + b + c",
            lambda a, b, c: {"r": terms.xor(terms.xor(a, b), c)},
            Method.BITS,
        ),
        Contract(
            prepare_interface(m),
            "t stands for b in fe_mul_prepared",
            lambda b: {"t": b},
            Method.TABLE,
        ),
        Contract(
            Interface("fe_mul_prepared", (r, a, Parameter("b", Kind.TABLE, m))),
            "r = a * b, from the table that fe_prepare made of b, which stays as it is",
            lambda a, b: {"r": terms.field_mul(field, a, b)},
            Method.PRODUCT,
        ),
        Contract(
            Interface("fe_mul", (r, a, b)),
            "r = a * b",
            lambda a, b: {"r": terms.field_mul(field, a, b)},
            Method.PRODUCT,
        ),
        Contract(
            Interface("fe_mul_add", (r, a, b, element(field, "c"), element(field, "d"))),
            "r = a * b + c * d",
            lambda a, b, c, d: {
                "r": terms.xor(terms.field_mul(field, a, b), terms.field_mul(field, c, d))
            },
            Method.PRODUCT,
        ),
        Contract(
            Interface("fe_sqr", (r, a)),
            "r = a^2",
            lambda a: {"r": terms.field_mul(field, a, a)},
            Method.BITS,
        ),
        *selection_contracts(field),
        Contract(
            Interface("fe_trace", (a,), Returns.NUMBER),
            "the result is Tr(a)",
            lambda a: {RESULT: trace(field, a)},
            Method.BITS,
        ),
        Contract(
            Interface(
                "fe_from_bytes", (r, Parameter("data", Kind.BYTES, byte_bits)), Returns.STATUS
            ),
            "r is the big-endian number, or 0 with an error if that is no element",
            from_bytes,
            Method.WORDS,
        ),
        Contract(
            Interface("fe_to_bytes", (Parameter("out", Kind.BYTES, byte_bits, False, True), a)),
            "out is a, big-endian",
            lambda a: {"out": a},
            Method.WORDS,
        ),
        # It is last because Euclid's is not proved, so no proved function may count on it.
        Contract(
            Interface("fe_inv", (r, a)),
            "r = a^(2^m - 2), the inverse by Fermat's theorem",
            lambda a: {"r": terms.field_inv(field, a)},
            Method.EXPONENT,
        ),
    ]
