"""Elements from and to bytes, and from constants. The highest coefficient is encoded first."""

from curvesmith.generator.algorithms.encoding import constant
from curvesmith.generator.ir.routines import (
    Assign,
    Comment,
    Copy,
    For,
    Names,
    Return,
    Routine,
    Statement,
)
from curvesmith.generator.machine import Machine
from curvesmith.model import Curve, ExtensionField


def from_bytes(names: Names, field: ExtensionField, machine: Machine) -> Routine:
    word, size = f"uint{machine.word}_t", field.coefficient_bytes
    # The difference from p needs one bit more, for its sign.
    bits = 16 if size == 1 else 32 if size < 4 else 64
    wide = f"uint{bits}_t"
    terms = (_shifted(f"({wide})in[{_byte(field, n)}]", "<<", 8 * n) for n in range(size))
    coefficient: list[Statement] = [
        Assign("c", f"({wide})({' | '.join(terms)})" if size > 1 else next(terms), f"const {wide}"),
        Assign("valid", f"(uint8_t)(({wide})(c - {field.prime}u) >> {bits - 1})", operator="&="),
        *stores(coefficient_words("t.w", field, machine), "c", machine),
    ]
    body: list[Statement] = [
        Comment("r may be the same buffer as in, so it is written last"),
        Assign("valid", "1", "uint8_t"),
        For("i", field.degree, coefficient),
        Comment("a coefficient of p or more refuses the input"),
        Assign("keep", f"({word})(0u - ({word})valid)", f"const {word}"),
        For("i", machine.element_words(field), [Assign("r->w[i]", "t.w[i] & keep")]),
        Return(f"(int)((0u - (valid ^ 1u)) & {names.macro('ERROR_ENCODING')})"),
    ]
    parameters = names.output("r"), names.bytes_in("in", "FE_BYTES")
    summary = "r = the element whose coefficients these bytes encode, the highest first"
    method = "Refuses what is not a field element."
    return Routine("fe_from_bytes", summary, parameters, body, ("t",), (), "int", method)


def to_bytes(names: Names, field: ExtensionField, machine: Machine) -> Routine:
    coefficient: list[Statement] = []
    for n in range(field.coefficient_bytes):
        word, shift = divmod(8 * n, machine.word)
        value = _shifted(f"t.w[{_word(field, machine, word)}]", ">>", shift)
        coefficient.append(Assign(f"out[{_byte(field, n)}]", f"(uint8_t){value}"))
    body: list[Statement] = [
        Comment("out may be the same buffer as a"),
        Copy("&t", "a"),
        For("i", field.degree, coefficient),
    ]
    parameters = names.bytes_out("out", "FE_BYTES"), names.input("a")
    summary = "out = the coefficients of a, the highest first, each big-endian"
    return Routine("fe_to_bytes", summary, parameters, body, ("t",))


def constants(
    names: Names, field: ExtensionField, curve: Curve | None, machine: Machine
) -> list[Routine]:
    values = {"zero": ("0", 0), "one": ("1", 1)}
    if curve:
        values |= {
            "a": ("the coefficient a", curve.a),
            "b": ("the coefficient b", curve.b),
            "gx": ("the x of G", curve.gx),
            "gy": ("the y of G", curve.gy),
        }
    return [
        loader(names, name, meaning, value, field, machine)
        for name, (meaning, value) in values.items()
    ]


def loader(
    names: Names, name: str, meaning: str, value: int, field: ExtensionField, machine: Machine
) -> Routine:
    """`load_<name>`, which gives a constant."""
    words = machine.element_words(field)
    stride = words // field.degree * machine.word
    packed = sum(c << i * stride for i, c in enumerate(field.coefficients(value)))
    return constant(names, name, meaning, packed, words, machine.word)


def coefficient_words(array: str, field: ExtensionField, machine: Machine) -> list[str]:
    """The words of coefficient i in an element's array, the lowest first."""
    count = machine.words(field.prime.bit_length())
    return [f"{array}[{_word(field, machine, n)}]" for n in range(count)]


def joined(words: list[str], wide: str, machine: Machine) -> str:
    """Their value, as a C type that holds it."""
    terms = [_shifted(f"({wide}){w}", "<<", n * machine.word) for n, w in enumerate(words)]
    return f"({wide})({' | '.join(terms)})" if len(terms) > 1 else terms[0]


def stores(words: list[str], value: str, machine: Machine) -> list[Statement]:
    word = f"uint{machine.word}_t"
    return [
        Assign(target, f"({word}){_shifted(value, '>>', n * machine.word)}")
        for n, target in enumerate(words)
    ]


def _byte(field: ExtensionField, n: int) -> str:
    """Where byte n of coefficient i is encoded."""
    return f"{field.element_bytes - 1 - n} - {_times_i(field.coefficient_bytes)}"


def _word(field: ExtensionField, machine: Machine, n: int) -> str:
    return _times_i(machine.words(field.prime.bit_length())) + (f" + {n}" if n else "")


def _times_i(factor: int) -> str:
    return f"{factor} * i" if factor > 1 else "i"


def _shifted(value: str, operator: str, amount: int) -> str:
    return f"({value} {operator} {amount})" if amount else value
