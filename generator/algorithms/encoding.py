"""Field elements from and to big-endian bytes and from constants, and points to bytes."""

from curvesmith.generator.ir.folding import ones
from curvesmith.generator.ir.routines import (
    Assign,
    Comment,
    Copy,
    For,
    Names,
    Return,
    Routine,
    Statement,
    invoke,
)
from curvesmith.generator.machine import Machine
from curvesmith.model import BinaryField


def from_bytes(names: Names, field: BinaryField, machine: Machine) -> Routine:
    word, words, size = f"uint{machine.word}_t", machine.words(field.degree), field.element_bytes
    byte = f"in[{size - 1} - i]"
    body: list[Statement] = [Comment("r may be the same buffer as in, so it is written last")]
    if machine.word == 8:
        body.append(For("i", size, [Assign("t.w[i]", byte)]))
    else:
        target, shift = _byte_position(machine)
        body += [
            For("i", words, [Assign("t.w[i]", "0")]),
            For("i", size, [Assign(target, f"({word})(({word}){byte} << {shift})", operator="|=")]),
        ]
    if field.degree % 8 == 0:
        body += [Copy("r", "&t"), Return("0")]
    else:
        body += [
            Comment(f"any bit from x^{field.degree} up refuses the input"),
            Assign("excess", f"(uint8_t)(in[0] >> {field.degree % 8})", "uint8_t"),
            *(Assign("excess", f"(uint8_t)(excess >> {n})", operator="|=") for n in (4, 2, 1)),
            Assign("refused", "(uint8_t)(excess & 1u)", "const uint8_t"),
            Assign("keep", f"({word})(0u - ({word})(refused ^ 1u))", f"const {word}"),
            For("i", words, [Assign("r->w[i]", "t.w[i] & keep")]),
            Return(f"(int)((0u - refused) & {names.macro('ERROR_ENCODING')})"),
        ]
    parameters = names.output("r"), names.bytes_in("in", "FE_BYTES")
    summary = "r = the element that these big-endian bytes encode"
    method = "Refuses what is not a field element."
    return Routine("fe_from_bytes", summary, parameters, body, ("t",), (), "int", method)


def to_bytes(names: Names, field: BinaryField, machine: Machine) -> Routine:
    size = field.element_bytes
    byte = "t.w[i]" if machine.word == 8 else "(uint8_t)({} >> {})".format(*_byte_position(machine))
    body: list[Statement] = [
        Comment("out may be the same buffer as a"),
        Copy("&t", "a"),
        For("i", size, [Assign(f"out[{size - 1} - i]", byte)]),
    ]
    parameters = names.bytes_out("out", "FE_BYTES"), names.input("a")
    return Routine("fe_to_bytes", "out = a, as big-endian bytes", parameters, body, ("t",))


def write_point(names: Names, out: str, x: str, y: str) -> list[Statement]:
    return [
        Assign(f"{out}[0]", "0x04"),
        invoke("fe_to_bytes", f"{out} + 1", x),
        invoke("fe_to_bytes", f"{out} + 1 + {names.macro('FE_BYTES')}", y),
    ]


def product(
    names: Names, body: list[Statement], x: str, y: str, elements: tuple[str, ...] = ()
) -> Routine:
    """`scalar_multiply`, around a body that leaves the affine product at `x` and `y`."""
    written = write_point(names, "out", x, y)
    parameters = (
        names.bytes_out("out", "POINT_BYTES"),
        names.bytes_in("k", "SCALAR_BYTES"),
        names.input("x"),
        names.input("y"),
    )
    summary = "out = k (x, y), for a point of order n and k in 1 .. n - 1"
    return Routine("scalar_multiply", summary, parameters, [*body, *written], elements)


def constant(names: Names, name: str, meaning: str, value: int, words: int, word: int) -> Routine:
    """Stores the words from code. On AVR a `static const` element would take up RAM."""
    used = -(-value.bit_length() // word)
    body: list[Statement] = [
        Assign(f"r->w[{i}]", f"0x{value >> i * word & ones(word):0{word // 4}x}u")
        for i in range(used)
    ]
    if used < words:
        body.append(For("i", words, [Assign("r->w[i]", "0")], start=used))
    return Routine(f"load_{name}", f"r = {meaning}", (names.output("r"),), body, constant=value)


def _byte_position(machine: Machine) -> tuple[str, str]:
    """The word of t that holds byte i, and the shift to it."""
    per_word = machine.word // 8
    return f"t.w[i / {per_word}]", f"(8 * (i % {per_word}))"
