"""SHA-256 of FIPS 180-4, in one call. Only the length of the message steers a branch."""

from collections.abc import Mapping

from curvesmith.generator.algorithms.protocols import sha256_constants
from curvesmith.generator.ir.routines import (
    Assign,
    Comment,
    For,
    If,
    Invoke,
    Local,
    Names,
    Parameter,
    Return,
    Routine,
    Statement,
    While,
    invoke,
)
from curvesmith.generator.ir.words import Function
from curvesmith.generator.machine import Machine
from curvesmith.model import Kernel

DIGEST_BYTES, BLOCK_BYTES = 32, 64

_WORD = "const uint32_t"
_X = Parameter("uint32_t ", "x")
_SUMMARY = "digest = the SHA-256 of these len bytes"
# The rotations of each function of section 4.1.2, and then its shift, if it has one.
_SIGMAS = {
    "big_sigma0": ((2, 13, 22), 0),
    "big_sigma1": ((6, 11, 25), 0),
    "small_sigma0": ((7, 18), 3),
    "small_sigma1": ((17, 19), 10),
}


def routines(kernel: Kernel, names: Names, machine: Machine) -> list[Routine]:
    if kernel.choices.sha256 == "external":
        return [_external(names)]
    is_narrow = kernel.target.isa == "avr"
    return [
        *map(_rotate, ("left", "right")),
        *(_sigma(name, *amounts, is_narrow) for name, amounts in _SIGMAS.items()),
        sha256_constants.round_constant(kernel, names),
        _round(),
        _expand(),
        _compress(),
        _sha256(names, is_narrow),
    ]


def kernels(kernel: Kernel, machine: Machine) -> Mapping[str, Function]:
    return sha256_constants.kernels(kernel, machine)


def _external(names: Names) -> Routine:
    method = "The two buffers do not overlap. The data is secret: keep no trace of it."
    return Routine("sha256", _SUMMARY, _parameters(names), (), method=method, is_external=True)


def _rotated(n: int) -> str:
    return f"(x >> {n}) | (x << {32 - n})" if n else "x"


def _rotate(direction: str) -> Routine:
    turn = [Assign("x", _rotated(1 if direction == "right" else 31)), Assign("n", "1", "", "-=")]
    body: list[Statement] = [While("n != 0", turn, turns=2), Return("x")]
    summary, parameters = f"x rotated {direction} by n bits", (_X, Parameter("uint8_t ", "n"))
    return Routine(f"sha256_rotate_{direction}", summary, parameters, body, returns="uint32_t")


def _rotation(n: int, is_narrow: bool) -> str | Invoke:
    """An 8-bit CPU moves whole bytes at once, and the rest a bit at a time."""
    if not is_narrow:
        return _rotated(n)
    nearest = (n + 3) // 8 * 8
    direction = "right" if n > nearest else "left"
    return invoke(f"sha256_rotate_{direction}", _rotated(nearest), abs(n - nearest))


def _sigma(name: str, rotations: tuple[int, ...], shift: int, is_narrow: bool) -> Routine:
    terms = [f"by_{n}" for n in rotations] + [f"(x >> {shift})"] * bool(shift)
    body: list[Statement] = [
        *(Assign(f"by_{n}", _rotation(n, is_narrow), _WORD) for n in rotations),
        Return(" ^ ".join(terms)),
    ]
    summary = f"the {name.replace('_', ' ')} of FIPS 180-4, section 4.1.2"
    return Routine(f"sha256_{name}", summary, (_X,), body, returns="uint32_t")


def _round() -> Routine:
    body: list[Statement] = [
        Assign("sigma_e", invoke("sha256_big_sigma1", "v[4]"), _WORD),
        Assign("choice", "v[6] ^ (v[4] & (v[5] ^ v[6]))", _WORD),
        Assign("t1", "v[7] + sigma_e + choice + x", _WORD),
        *(Assign(f"v[{i}]", f"v[{i - 1}]") for i in (7, 6, 5)),
        Assign("v[4]", "v[3] + t1"),
        *(Assign(f"v[{i}]", f"v[{i - 1}]") for i in (3, 2, 1)),
        Comment("a, b and c have moved up by one"),
        Assign("sigma_a", invoke("sha256_big_sigma0", "v[1]"), _WORD),
        Assign("majority", "(v[1] & v[2]) | (v[3] & (v[1] | v[2]))", _WORD),
        Assign("v[0]", "t1 + sigma_a + majority"),
    ]
    summary = "one round on v = (a, ..., h), where x is its constant plus its word of the schedule"
    return Routine("sha256_round", summary, (_words("v", 8), _X), body)


def _expand() -> Routine:
    body: list[Statement] = [
        Assign("early", invoke("sha256_small_sigma0", "w[(t + 1) & 15]"), _WORD),
        Assign("late", invoke("sha256_small_sigma1", "w[(t + 14) & 15]"), _WORD),
        Assign("w[t & 15]", "early + late + w[(t + 9) & 15]", operator="+="),
    ]
    summary = "word t of the schedule takes the place of word t - 16"
    return Routine("sha256_expand", summary, (_words("w", 16), Parameter("uint8_t ", "t")), body)


def _compress() -> Routine:
    turn: list[Statement] = [
        If("t >= 16", [invoke("sha256_expand", "w", "(uint8_t)t")], chance=0.75),
        Assign("k", invoke("sha256_constant", "(uint8_t)t"), _WORD),
        invoke("sha256_round", "v", "k + w[t & 15]"),
    ]
    body: list[Statement] = [
        For("i", 8, [Assign("v[i]", "state[i]")]),
        For("t", sha256_constants.ROUNDS, turn),
        For("i", 8, [Assign("state[i]", "v[i]", operator="+=")]),
    ]
    summary = "takes the block w into the state, and overwrites w"
    parameters = _words("state", 8), _words("w", 16)
    return Routine("sha256_compress", summary, parameters, body, locals=(_local("v", 8),))


def _sha256(names: Names, is_narrow: bool) -> Routine:
    from_message = [Assign("word", "data[at]", operator="|="), Assign("at", "1", operator="+=")]
    from_padding = [Assign("word", "padding", operator="|="), Assign("padding", "0")]
    byte: list[Statement] = [
        Assign("word", "8", operator="<<="),
        If("at < len", from_message, from_padding),
    ]
    length: list[Statement] = [
        Comment("the length in bits; two shifts, since a size_t may have only 16 bits"),
        Assign("w[14]", "(uint32_t)(len >> 15 >> 14)"),
        Assign("w[15]", "(uint32_t)len << 3"),
    ]
    block: list[Statement] = [
        For("i", 16, [Assign("word", "0", "uint32_t"), For("j", 4, byte), Assign("w[i]", "word")]),
        Assign("blocks", "1", operator="-="),
        If("blocks == 0", length, chance=0.5),
        # Inlined, its variables would lie beyond the 63 bytes of a frame that AVR reaches at once.
        Invoke("sha256_compress", ("state", "w"), is_opaque=is_narrow),
    ]
    initial = sha256_constants.initial_state()
    written = [
        Assign("digest[i]", "(uint8_t)(state[i >> 2] >> 24)"),
        Assign("state[i >> 2]", "8", operator="<<="),
    ]
    body: list[Statement] = [
        *(Assign(f"state[{i}]", f"0x{word:08x}u") for i, word in enumerate(initial)),
        Comment("the padding takes at least 9 bytes"),
        Assign("blocks", "(len >> 6) + (((len & 63u) + 9u + 63u) >> 6)", "size_t"),
        Assign("at", "0", "size_t"),
        Assign("padding", "0x80", "uint8_t"),
        While("blocks != 0", block, turns=2),
        For("i", DIGEST_BYTES, written),
    ]
    stack = _local("state", 8), _local("w", 16)
    method = "FIPS 180-4. Its time depends on len alone."
    return Routine("sha256", _SUMMARY, _parameters(names), body, method=method, locals=stack)


def _parameters(names: Names) -> tuple[Parameter, ...]:
    return names.bytes_out("digest", DIGEST_BYTES), *names.string_in("data")


def _words(name: str, count: int) -> Parameter:
    return Parameter("uint32_t ", name, str(count))


def _local(name: str, count: int) -> Local:
    return Local("uint32_t", name, 4 * count, count)
