"""What a y takes beyond its x: a root of z^2 + z = c in a binary field, a square root in an OEF.

No branch and no address depends on the operand. Where there is no root the result means nothing.
"""

from itertools import count

from curvesmith.algebra import oef
from curvesmith.generator.algorithms.encoding import constant
from curvesmith.generator.algorithms.linear import traces_of_powers
from curvesmith.generator.algorithms.oef import bailey_paar
from curvesmith.generator.algorithms.oef.encoding import loader
from curvesmith.generator.ir.routines import (
    Assign,
    Comment,
    Copy,
    For,
    If,
    Names,
    Parameter,
    Return,
    Routine,
    Statement,
    invoke,
)
from curvesmith.generator.machine import Machine
from curvesmith.model import BinaryField, ExtensionField

_PIECE_BITS = 16  # of an exponent: an `unsigned` holds so many on every target
_COUNT = Parameter("unsigned ", "count")


def lowest_trace_bit(field: BinaryField) -> int:
    """The least i with Tr(x^i) = 1. It is 0 exactly where the degree is odd."""
    traces = traces_of_powers(field)
    return (traces & -traces).bit_length() - 1


def quadratic(names: Names, field: BinaryField, machine: Machine) -> list[Routine]:
    """`fe_solve`, and what it needs."""
    m, parameters = field.degree, (names.output("r"), names.input("c"))
    summary = "r = a root of z^2 + z = c, for c of trace 0; r must not be c"
    if m % 2:
        horner = [invoke("fe_sqr_times", "r", "r", 2), invoke("fe_add", "r", "r", "c")]
        body: list[Statement] = [Copy("r", "c"), For("i", m // 2, horner)]
        method = "The half-trace: the sum of c^(4^i), for i up to (m - 1) / 2."
        return [Routine("fe_solve", summary, parameters, body, method=method)]
    turn = [
        invoke("fe_sqr", "&sum", "&sum"),
        invoke("fe_mul", "&t", "&sum", "c"),
        invoke("fe_sqr", "r", "r"),
        invoke("fe_add", "r", "r", "&t"),
        invoke("load_trace_one", "&t"),
        invoke("fe_add", "&sum", "&sum", "&t"),
    ]
    body = [invoke("load_zero", "r"), invoke("load_trace_one", "&sum"), For("i", m - 1, turn)]
    method = "The sum of c^(2^i) t^(2^j) over i < j < m, for a t of trace 1."
    bit, words = lowest_trace_bit(field), machine.words(m)
    return [
        constant(names, "trace_one", f"x^{bit}, whose trace is 1", 1 << bit, words, machine.word),
        Routine("fe_solve", summary, parameters, body, ("sum", "t"), method=method),
    ]


def squares(names: Names, field: ExtensionField, machine: Machine) -> list[Routine]:
    """`fe_sqrt` and `fe_is_square`, and what they need."""
    twos = _twos(field.size - 1)
    meaning = f"an element of order 2^{twos}"
    return [
        loader(names, "root_of_unity", meaning, _root_of_unity(field, twos), field, machine),
        _raise(names),
        _repeated_frobenius(names),
        _square_root(names, field),
        bailey_paar.norm(names, field),
        bailey_paar.subfield_power(names, "base_legendre", "a^((p - 1) / 2)", field.prime // 2),
        _is_square(names),
    ]


def _square_root(names: Names, field: ExtensionField) -> Routine:
    """With m = d k for odd k, the norm down to GF(p^d) is a times a square that is known.

    So the exponents are those of the subfield, and the rest is Frobenius maps.
    """
    d, twos = 1 << _twos(field.degree), _twos(field.size - 1)
    k, subfield = field.degree // d, field.prime**d
    body: list[Statement] = [Copy("r", "a"), Copy("&norm", "a")]
    if k > 1:
        horner = [invoke("fe_frobenius_times", "&t", 2 * d), invoke("fe_mul", "&t", "&t", "a")]
        body = [
            Comment(f"norm = a u^2 = a^(1 + q + ... + q^{k - 1}), for q = p^{d}; r = a u"),
            Copy("&t", "a"),
            *[For("i", (k - 3) // 2, horner)] * (k > 3),
            invoke("fe_frobenius_times", "&t", d),
            *_power("&u", "&t", (subfield + 1) // 2),
            invoke("fe_mul", "r", "a", "&u"),
            invoke("fe_mul", "&norm", "r", "&u"),
        ]
    body += [
        Comment(f"u = norm^((e - 1) / 2), for p^{d} - 1 = 2^{twos} e"),
        *_power("&u", "&norm", subfield >> twos + 1),
        invoke("fe_mul", "r", "r", "&u"),
    ]
    if twos > 1:
        body += _corrections(twos)
    elements = ("norm", "u", "t") if k > 1 or twos > 1 else ("norm", "u")
    summary = "r = a square root of a, if it has one; r must not be a"
    method = f"Tonelli and Shanks's method on the norm down to GF(p^{d}), with masks."
    parameters = names.output("r"), names.input("a")
    return Routine("fe_sqrt", summary, parameters, body, elements, method=method)


def _corrections(twos: int) -> list[Statement]:
    squarings = For("j", f"{twos - 2} - i", [invoke("fe_sqr", "&t", "&t")], turns=(twos - 2) / 2)
    turn: list[Statement] = [
        Copy("&t", "&norm"),
        *[squarings] * (twos > 2),
        Comment("t is 1, which is odd, or p - 1, which is even"),
        Assign("is_off", "(uint8_t)((t.w[0] & 1u) ^ 1u)", "const uint8_t"),
        invoke("fe_mul", "&t", "r", "&u"),
        invoke("fe_cmov", "r", "&t", "is_off"),
        invoke("fe_sqr", "&u", "&u"),
        invoke("fe_mul", "&t", "&norm", "&u"),
        invoke("fe_cmov", "&norm", "&t", "is_off"),
    ]
    return [
        Comment("r^2 = a norm from here on, and each turn halves the order that norm can have"),
        invoke("fe_sqr", "&u", "&u"),
        invoke("fe_mul", "&norm", "&norm", "&u"),
        invoke("load_root_of_unity", "&u"),
        For("i", twos - 1, turn),
    ]


def _power(result: str, base: str, exponent: int) -> list[Statement]:
    if exponent == 0:
        return [invoke("load_one", result)]
    rest = f"{exponent:b}"[1:]
    pieces = (rest[at : at + _PIECE_BITS] for at in range(0, len(rest), _PIECE_BITS))
    calls = (invoke("fe_raise", result, base, f"{int(bits, 2):#x}u", len(bits)) for bits in pieces)
    return [Copy(result, base), *calls]


def _raise(names: Names) -> Routine:
    turn: list[Statement] = [
        invoke("fe_sqr", "r", "r"),
        If("((bits >> (count - 1 - i)) & 1u) != 0", [invoke("fe_mul", "r", "r", "a")], chance=0.5),
    ]
    parameters = names.output("r"), names.input("a"), Parameter("unsigned ", "bits"), _COUNT
    summary = "r = r^(2^count) a^bits, for public bits below 2^count; r must not be a"
    return Routine("fe_raise", summary, parameters, [For("i", "count", turn)])


def _repeated_frobenius(names: Names) -> Routine:
    body = [For("i", "count", [invoke("fe_frobenius_1", "r", "r")])]
    return Routine("fe_frobenius_times", "r = r^(p^count)", (names.output("r"), _COUNT), body)


def _is_square(names: Names) -> Routine:
    body: list[Statement] = [
        invoke("fe_norm", "&t", "a"),
        invoke("base_legendre", "&t", "&t"),
        Comment("of 0, 1 and p - 1, only 1 is odd"),
        Return("(uint8_t)(t.w[0] & 1u)"),
    ]
    summary = "1 if a is a square other than 0, and otherwise 0"
    method = "It is one exactly if its norm is a square in GF(p)."
    return Routine(
        "fe_is_square", summary, (names.input("a"),), body, ("t",), (), "uint8_t", method
    )


def _root_of_unity(field: ExtensionField, twos: int) -> int:
    elements = (oef.to_flint(number, field) for number in count(field.prime))
    non_square = next(element for element in elements if not element.is_square())
    return oef.from_flint(non_square ** (field.size >> twos), field)


def _twos(number: int) -> int:
    """How many times 2 divides it."""
    return (number & -number).bit_length() - 1
