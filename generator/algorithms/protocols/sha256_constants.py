"""The constants of SHA-256, from their definition, and where each target keeps them."""

from collections.abc import Mapping
from functools import cache

from flint import fmpz

from curvesmith.generator.ir.builder import Builder
from curvesmith.generator.ir.routines import (
    Assign,
    Data,
    For,
    If,
    Names,
    Parameter,
    Return,
    Routine,
    Statement,
    invoke,
)
from curvesmith.generator.ir.words import Function, Table
from curvesmith.generator.machine import Machine
from curvesmith.model import Kernel

ROUNDS = 64


def initial_state() -> tuple[int, ...]:
    return _fractions(2, 8)


def round_constant(kernel: Kernel, names: Names) -> Routine:
    constants = _fractions(3, ROUNDS)
    data: tuple[Data, ...] = ()
    method, body = "", list[Statement]()
    if _reads_flash(kernel):
        turn = [
            Assign("byte", invoke("sha256_table_byte", "(uint8_t)(4 * t + i)"), "const uint8_t"),
            Assign("k", "(k << 8) | byte"),
        ]
        body = [Assign("k", "0", "uint32_t"), For("i", 4, turn), Return("k")]
    elif kernel.target.isa == "avr":
        method, body = "A search in code, since an array would take RAM.", _search(constants, 0)
    else:
        data = (Data("sha256_table", "The round constants of SHA-256.", constants, bits=32),)
        body = [Return(f"{names.symbol('sha256_table')}[t]")]
    summary, parameters = "the constant of round t", (Parameter("uint8_t ", "t"),)
    return Routine("sha256_constant", summary, parameters, body, (), data, "uint32_t", method)


def kernels(kernel: Kernel, machine: Machine) -> Mapping[str, Function]:
    return {"sha256_table_byte": _table_byte(machine)} if _reads_flash(kernel) else {}


def _reads_flash(kernel: Kernel) -> bool:
    """On AVR a constant array of C takes RAM, and only assembly reads a table in flash."""
    return kernel.target.isa == "avr" and kernel.choices.language == "asm"


@cache
def _fractions(degree: int, count: int) -> tuple[int, ...]:
    """The first 32 bits after the point, in a root of each of the first primes."""
    primes = [p for p in range(2, 5 * ROUNDS) if fmpz(p).is_prime()][:count]
    return tuple(int(fmpz(p << 32 * degree).root(degree)) % 2**32 for p in primes)


@cache
def _table_byte(machine: Machine) -> Function:
    code = Builder(machine, "sha256_table_byte", "a byte of the round constants, from flash")
    entries = tuple(b"".join(constant.to_bytes(4) for constant in _fractions(3, ROUNDS)))
    table = Table("sha256_table", "The round constants of SHA-256, big-endian.", 8, entries)
    code.give(code.lookup(table, code.scalar("index", 8)))
    return code.function


def _search(constants: tuple[int, ...], first: int) -> list[Statement]:
    if (half := len(constants) // 2) == 0:
        return [Return(f"0x{constants[0]:08x}u")]
    lower = If(f"t < {first + half}", _search(constants[:half], first), chance=0.5)
    return [lower, *_search(constants[half:], first + half)]
