"""What a spec says once it has been checked. Every other part starts from a `Kernel`."""

import dataclasses
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from curvesmith.errors import Place
from curvesmith.isa.opcodes import Opcode

APIS = ("field", "point", "ecdh", "ecdsa", "elgamal")


@dataclass(frozen=True)
class BinaryField:
    """GF(2^m). Bit i of an element, and of the polynomial, is the coefficient of x^i."""

    name: str
    polynomial: int

    @property
    def degree(self) -> int:
        return self.polynomial.bit_length() - 1

    @property
    def element_bytes(self) -> int:
        return (self.degree + 7) // 8

    @property
    def size(self) -> int:
        return 1 << self.degree


@dataclass(frozen=True)
class ExtensionField:
    """GF(p^m), modulo x^m - w. An element is the integer whose digits in base p are its
    coefficients."""

    name: str
    prime: int
    degree: int
    w: int  # from 1 to p - 1

    @property
    def coefficient_bytes(self) -> int:
        return (self.prime.bit_length() + 7) // 8

    @property
    def element_bytes(self) -> int:
        return self.degree * self.coefficient_bytes

    @property
    def size(self) -> int:
        return int(self.prime**self.degree)

    def coefficients(self, element: int) -> list[int]:
        """The lowest degree comes first."""
        return [element // self.prime**i % self.prime for i in range(self.degree)]

    def element(self, coefficients: Iterable[int]) -> int:
        return sum(c % self.prime * self.prime**i for i, c in enumerate(coefficients))


FiniteField = BinaryField | ExtensionField


def binary(field: FiniteField) -> BinaryField:
    """For code that only binary fields reach."""
    assert isinstance(field, BinaryField)
    return field


def extension(field: FiniteField) -> ExtensionField:
    """For code that only optimal extension fields reach."""
    assert isinstance(field, ExtensionField)
    return field


@dataclass(frozen=True)
class Curve:
    """y^2 + xy = x^3 + ax^2 + b over a binary field, and y^2 = x^3 + ax + b over an OEF.

    The base point has an odd prime order.
    """

    name: str
    field: FiniteField
    a: int
    b: int
    gx: int
    gy: int
    order: int
    cofactor: int

    @property
    def scalar_bytes(self) -> int:
        return (self.order.bit_length() + 7) // 8


@dataclass(frozen=True)
class Cache:
    size: int  # in bytes, as is the line
    ways: int
    line: int


@dataclass(frozen=True)
class Target:
    """A CPU, and what may be assumed of it."""

    name: str
    base: str  # the built-in target that this one is, or refines
    isa: str | None  # the instruction set of its assembly back end, if it has one
    word: int | None  # None where the kernel's `word` key decides
    int_bits: int  # the width of C's `int`
    has_cache: bool
    constant_time_multiplier: bool
    flash: int | None = None  # the part's memory in bytes, where it is known
    ram: int | None = None
    default_max_flash: int | None = None
    default_max_ram: int | None = None
    has_flash_cache: bool = False  # constants are cached, though RAM is not
    constant_time_short_multiplier: bool = False  # 32-bit products are, though long ones are not
    icache: Cache | None = None  # these three are for `bench`, where it models caches
    dcache: Cache | None = None
    memory_latency: int | None = None  # the cycles that a miss adds
    extensions: tuple[str, ...] = ()  # those that are turned on
    known_opcodes: tuple[Opcode, ...] = ()  # of every extension, built in or declared
    standard_extensions: tuple[str, ...] = ()  # those of the ISA itself, which assemblers know

    @property
    def known_extensions(self) -> tuple[str, ...]:
        """In the order of their declaration, which `extensions` keeps too."""
        added = (op.extension for op in self.known_opcodes)
        return tuple(dict.fromkeys((*self.standard_extensions, *added)))

    @property
    def opcodes(self) -> tuple[Opcode, ...]:
        return tuple(op for op in self.known_opcodes if op.extension in self.extensions)


@dataclass(frozen=True)
class Algorithm:
    """A value such as `ladder` or `comb(window = 4)`. A parameter left out is `auto`."""

    name: str
    parameters: tuple[tuple[str, "int | Algorithm"], ...] = ()

    def get(self, parameter: str) -> "int | Algorithm | None":
        return dict(self.parameters).get(parameter)

    def __str__(self) -> str:
        inside = ", ".join(f"{key} = {value}" for key, value in self.parameters)
        return f"{self.name}({inside})" if inside else self.name


@dataclass(frozen=True)
class Choices:
    """The kernel keys. None is `auto`, or a key that does not apply."""

    word: int | None = None
    language: str | None = None
    timing: str | None = None
    api: tuple[str, ...] | None = None
    sha256: str | None = None
    watchdog: str | None = None
    mul: Algorithm | None = None
    sqr: Algorithm | None = None
    reduce: Algorithm | None = None
    inv: Algorithm | None = None
    coordinates: Algorithm | None = None
    scalar: Algorithm | None = None
    max_flash: int | None = None
    max_ram: int | None = None

    def spelled(self) -> dict[str, str]:
        """The keys that are set, with their values as the language writes them."""
        return {
            key: ", ".join(value) if isinstance(value, tuple) else str(value)
            for key, value in vars(self).items()
            if value is not None
        }


@dataclass(frozen=True)
class Kernel:
    name: str
    field: FiniteField
    curve: Curve | None
    target: Target
    choices: Choices = Choices()
    # Where each key was set, for messages. "kernel" is the block itself.
    places: Mapping[str, Place] = dataclasses.field(default_factory=dict, compare=False, repr=False)

    @property
    def full_api(self) -> tuple[str, ...]:
        """All that the spec allows."""
        return APIS if self.curve else APIS[:1]

    @property
    def api(self) -> tuple[str, ...]:
        """The values of `api` that are in force, in their usual order."""
        return tuple(name for name in APIS if name in (self.choices.api or self.full_api))

    @property
    def has_points(self) -> bool:
        """Whether anything but field arithmetic is exported."""
        return self.api != APIS[:1]
