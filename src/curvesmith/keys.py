"""The catalogue of keys and their values, for the language and for `curvesmith list`.

Every key and parameter also takes `auto`, which is the same as leaving it out.
"""

from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial

from curvesmith.model import BinaryField, FiniteField

AUTO = "auto"


class Family(Enum):
    """A kind of field. A value without one is for both."""

    BINARY = "binary field"
    OEF = "OEF"


def family_of(field: FiniteField) -> Family:
    return Family.BINARY if isinstance(field, BinaryField) else Family.OEF


class Kind(Enum):
    """What a key holds."""

    NAME = auto()  # one of its values, as a string
    NAMES = auto()  # one or more of its values, separated by commas
    ALGORITHM = auto()  # one of its values, with parameters
    NUMBER = auto()


Numbers = range | tuple[int, ...]


def spell_numbers(numbers: Numbers) -> str:
    if isinstance(numbers, range):
        return f"{numbers[0]}..{numbers[-1]}"
    if len(numbers) > 8:  # only powers of two are so many
        return f"{numbers[0]} | {numbers[1]} | {numbers[2]} | ... | {numbers[-1]}"
    return " | ".join(map(str, numbers))


@dataclass(frozen=True)
class Parameter:
    name: str
    description: str
    numbers: Numbers | None = None  # None: another algorithm of the same key

    def __str__(self) -> str:
        return f"{self.name} = {spell_numbers(self.numbers) if self.numbers else 'ALGORITHM'}"


@dataclass(frozen=True)
class Value:
    name: str
    description: str
    parameters: tuple[Parameter, ...] = ()
    needs_curve: bool = False
    family: Family | None = None

    def __str__(self) -> str:
        inside = ", ".join(map(str, self.parameters))
        return f"{self.name}({inside})" if inside else self.name


@dataclass(frozen=True)
class Key:
    name: str
    kind: Kind
    description: str
    values: tuple[Value, ...] = ()
    numbers: Numbers = ()
    needs_curve: bool = False

    def value(self, name: str) -> Value | None:
        return next((value for value in self.values if value.name == name), None)

    def of(self, family: Family) -> "Key":
        """With only the values that this family has."""
        return replace(self, values=tuple(v for v in self.values if v.family in (None, family)))

    @property
    def accepted(self) -> str:
        """All that the key takes but `auto`, on one line."""
        if self.numbers:
            return spell_numbers(self.numbers)
        return (", " if self.kind is Kind.NAMES else " | ").join(map(str, self.values))


def _by_name(*keys: Key) -> dict[str, Key]:
    return {key.name: key for key in keys}


def _only(family: Family, *values: Value) -> tuple[Value, ...]:
    return tuple(replace(value, family=family) for value in values)


_binary, _oef = partial(_only, Family.BINARY), partial(_only, Family.OEF)

_BYTES = range(1, 2**32)
_WINDOW = Parameter("window", "bits of the multiplier taken at each step", range(1, 9))
_FUSED = Parameter("fused", "1 to reduce within each shift, 0 to reduce at the end", (0, 1))
_LOOPS = Parameter("loops", "1 to keep loops in every field kernel, for less flash", (0, 1))
_COMB_LOOPS = replace(
    _LOOPS, description=f"{_LOOPS.description}; 2 for less yet", numbers=(0, 1, 2)
)
_STRIPS = Parameter("strips", "in loops: the parts of b that take turns in the table", range(1, 9))
_FORMULAS = Parameter("fused", "1 to make each hot formula one kernel, on vectors", (0, 1))
_ALIGNED = Parameter("aligned", "1 to put the table on 256-byte pages; AVR, window 4", (0, 1))
_DIGIT = Parameter("window", "bits of the scalar taken at each step", range(2, 7))
_ROW_BITS = Parameter("bits", "bits that pick a row of its table; 1 masks the rows", (1, 2, 4))
_DEPTH = Parameter("depth", "how many times the operands are halved", range(1, 7))
_BASE = Parameter("base", "the multiplier of the smallest pieces")
_TABLES = Parameter("tables", "the most tables that do many squarings at once", range(4))
_BITS = Parameter("bits", "bits looked up at a time", (4, 8))

_LANGUAGES = (
    Value("asm", "field kernels in assembly; the default where the target has it"),
    Value("c", "C99 alone"),
)
_TIMINGS = (
    Value("constant", "no branch, latency or cached address depends on a secret; the default"),
    Value("variable", "time may depend on secrets"),
)
_APIS = (
    Value("field", "the fe_* functions"),
    Value("point", "point_mul, public_key, point_check and compression", needs_curve=True),
    Value("ecdh", "ecdh, ecdh_cofactor and public_key", needs_curve=True),
    Value("ecdsa", "signing, verification, and signatures in DER", needs_curve=True),
    Value("elgamal", "encryption of points, and messages in points", needs_curve=True),
)
_HASHES = (
    Value("builtin", "the output has its own; the default"),
    Value("external", "the program defines P_sha256, in hardware perhaps"),
)
_WATCHDOGS = (
    Value("off", "no calls and no code; the default"),
    Value("hook", "the program defines P_watchdog, which every long loop calls"),
)
_MULTIPLIERS = (
    *_binary(
        Value("shift_add", "shift b by one bit and add it, for each bit of a", (_FUSED, _LOOPS)),
        Value("comb_rl", "right-to-left comb: b is shifted between the passes"),
        Value("comb_lr", "left-to-right comb: the sum is shifted between the passes", (_LOOPS,)),
        Value(
            "comb",
            "left-to-right comb over a table of small multiples",
            (_WINDOW, _COMB_LOOPS, _STRIPS, _ALIGNED),
        ),
    ),
    Value("karatsuba", "three half-size products in place of four", (_DEPTH, _BASE)),
    *_binary(
        Value("holes", "integer multiplies, with gaps between the bits to hold the carries"),
        Value("clmul", "the target's carry-less multiply instruction"),
    ),
    *_oef(
        Value("column", "sum the products of one coefficient of the result at a time"),
        Value("row", "add one coefficient of a times all of b at a time"),
    ),
)
_SQUARERS = _binary(
    Value("table", "look up the spread bits", (_BITS,)),
    Value("spread", "spread the bits with shifts and masks"),
    Value("clmul", "the target's carry-less multiply instruction"),
)
_REDUCERS = (
    *_binary(
        Value("bit", "cancel one bit at a time, from the top"),
        Value("word", "cancel a word at a time, in a loop"),
        Value("fixed", "shifts and XORs specialised to the polynomial", (_FORMULAS,)),
    ),
    *_oef(
        Value("fold", "modulo p = 2^n - c: add c times the bits from n up to the rest"),
        Value("divide", "modulo p: division steps, one for each bit of the quotient"),
    ),
)
_INVERTERS = (
    *_binary(
        Value("eea", "extended Euclid; variable time"),
        Value("eea_opt", "extended Euclid that tracks degrees and live words; variable time"),
        Value("aia", "almost-inverse, then a division by x^k; variable time"),
        Value("maia", "almost-inverse that divides by x as it goes; variable time"),
        Value("itoh_tsujii", "a^(2^m - 2) along an addition chain", (_TABLES,)),
    ),
    *_oef(
        Value("im", "Euclid, with multiplications in place of divisions; variable time"),
        Value("bp", "Bailey and Paar: Frobenius maps, and one inverse modulo p"),
    ),
)
_COORDINATES = (
    Value("affine", "x and y, with an inversion in every step"),
    Value("projective", "x = X/Z, y = Y/Z"),
    *_binary(Value("lopez_dahab", "x = X/Z, y = Y/Z^2")),
    Value("jacobian", "x = X/Z^2, y = Y/Z^3"),
    *_binary(
        Value("lambda", "x = X/Z, x + y/x = L/Z"),
        Value("xs", "x = X/Z, y + x^2 = S/Z^2; one formula adds and doubles"),
    ),
    *_oef(
        Value("modified_jacobian", "jacobian, with aZ^4 kept for doubling"),
        Value("chudnovsky", "jacobian, with Z^2 and Z^3 kept for adding"),
        Value("mixed", "modified_jacobian to double, jacobian before adding an affine point"),
    ),
)
_SCALAR_METHODS = (
    Value("binary_lr", "double and add, from the top bit; variable time"),
    Value("binary_rl", "double and add, from the bottom bit; variable time"),
    Value("mary", "a table of multiples, and a fixed window; variable time", (_DIGIT,)),
    Value("naf", "add or subtract by the non-adjacent form; variable time"),
    Value("booth", "add or subtract by Booth's recoding, from the top; variable time"),
    Value("naf_2qp", "naf, with 2Q + P computed without the middle y; variable time"),
    Value("signed_window", "a table of odd multiples, and signed digits; variable time", (_DIGIT,)),
    Value("ladder", "Montgomery ladder: the same step for every bit"),
    *_binary(
        Value("tnaf", "Frobenius in place of doubling, on Koblitz curves", (_DIGIT,)),
        Value("halving", "halving in place of doubling, where a has trace 1", (_DIGIT, _ROW_BITS)),
    ),
)
_CACHES = (
    Value("none", "every address takes the same time"),
    Value("flash", "constants in flash are cached, and RAM is not; on Cortex-M"),
    Value("present", "the time of an access may depend on its address"),
)
_MULTIPLIER_TIMINGS = (
    Value("constant", "an integer multiply takes the same time for all operands"),
    Value("short", "a multiply with a 32-bit result does, and a long one may finish early"),
    Value("variable", "an integer multiply may finish early"),
)

# One key for each attribute of `model.Choices`.
CHOICE_KEYS = _by_name(
    Key("word", Kind.NUMBER, "bits in a word; the CPU's own if it has one", (), (8, 16, 32, 64)),
    Key("language", Kind.NAME, "what the field kernels are written in", _LANGUAGES),
    Key("timing", Kind.NAME, "whether time may depend on secrets", _TIMINGS),
    Key("api", Kind.NAMES, "the functions that are exported", _APIS),
    Key("sha256", Kind.NAME, "the hash under the nonces of ecdsa_sign", _HASHES, needs_curve=True),
    Key("watchdog", Kind.NAME, "whether long operations call back", _WATCHDOGS),
    Key("mul", Kind.ALGORITHM, "field multiplication", _MULTIPLIERS),
    Key("sqr", Kind.ALGORITHM, "field squaring", _SQUARERS),
    Key("reduce", Kind.ALGORITHM, "reduction by the polynomial", _REDUCERS),
    Key("inv", Kind.ALGORITHM, "field inversion", _INVERTERS),
    Key("coordinates", Kind.ALGORITHM, "how points are held", _COORDINATES, needs_curve=True),
    Key("scalar", Kind.ALGORITHM, "scalar multiplication", _SCALAR_METHODS, needs_curve=True),
    Key("max_flash", Kind.NUMBER, "the most bytes of code and constants", numbers=_BYTES),
    Key("max_ram", Kind.NUMBER, "the most bytes of static data and stack", numbers=_BYTES),
)

# The values of `target` are those of `targets.TARGETS`, and the spec's own target blocks.
TARGET = Key("target", Kind.NAME, "a built-in target or a target block; c by default")

KERNEL_KEYS = _by_name(TARGET, *CHOICE_KEYS.values())


def _powers_of_two(least: int, most: int) -> tuple[int, ...]:
    return tuple(1 << i for i in range(least.bit_length() - 1, most.bit_length()))


def _cache_keys(cache: str, title: str) -> tuple[Key, ...]:
    return tuple(
        Key(f"{cache}_{part}", Kind.NUMBER, f"{what} the {title} cache", numbers=numbers)
        for part, what, numbers in (
            ("size", "bytes in", _powers_of_two(64, 2**20)),
            ("ways", "lines in a set of", _powers_of_two(1, 64)),
            ("line", "bytes in a line of", _powers_of_two(4, 256)),
        )
    )


# These change what `bench` measures, and never the code.
CACHE_MODEL_KEYS = _by_name(
    *_cache_keys("icache", "instruction"),
    *_cache_keys("dcache", "data"),
    Key("memory_latency", Kind.NUMBER, "cycles that a cache miss adds", numbers=range(1001)),
)

TARGET_KEYS = _by_name(
    Key("extensions", Kind.NAMES, "opcodes added to the instruction set"),
    Key("cache", Kind.NAME, "whether memory is cached", _CACHES),
    Key("multiplier", Kind.NAME, "the timing of the integer multiplier", _MULTIPLIER_TIMINGS),
    *CACHE_MODEL_KEYS.values(),
)
