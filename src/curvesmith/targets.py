"""The built-in CPUs. `dsl.built_in_targets` gives them with the opcodes of their extensions."""

from curvesmith.model import Cache, Target

_KB = 1024


def _avr(name: str, flash: int, ram: int) -> Target:
    return Target(
        name,
        base=name,
        isa="avr",
        word=8,
        int_bits=16,
        has_cache=False,
        constant_time_multiplier=True,
        flash=flash,
        ram=ram,
        default_max_flash=flash // 2,
        default_max_ram=ram // 2,
    )


def _cortex_m(name: str, isa: str, *, constant_time_multiplier: bool, flash_cache: bool) -> Target:
    return Target(
        name,
        base=name,
        isa=isa,
        word=32,
        int_bits=32,
        has_cache=False,
        constant_time_multiplier=constant_time_multiplier,
        default_max_flash=64 * _KB,
        default_max_ram=8 * _KB,
        has_flash_cache=flash_cache,
        constant_time_short_multiplier=not constant_time_multiplier,
    )


def _application_core(name: str, isa: str, *extensions: str) -> Target:
    return Target(
        name,
        base=name,
        isa=isa,
        word=64,
        int_bits=32,
        has_cache=True,
        constant_time_multiplier=True,
        standard_extensions=extensions,
    )


_XSCALE = Target(
    "xscale",
    base="xscale",
    isa="arm",
    word=32,
    int_bits=32,
    has_cache=True,
    constant_time_multiplier=False,
    icache=Cache(32 * _KB, ways=32, line=32),
    dcache=Cache(32 * _KB, ways=32, line=32),
    memory_latency=24,
)

_RV32IMC = Target(
    "rv32imc",
    base="rv32imc",
    isa="riscv",
    word=32,
    int_bits=32,
    has_cache=False,
    constant_time_multiplier=True,
    default_max_flash=64 * _KB,
    default_max_ram=8 * _KB,
    standard_extensions=("zbb", "zbc"),
)

_PORTABLE_C = Target(
    "c", base="c", isa=None, word=None, int_bits=32, has_cache=True, constant_time_multiplier=True
)

# CalmRISC with its coprocessor, in the 16-bit mode. Its C is built and proved as the host's.
_MAC2424 = Target(
    "mac2424",
    base="mac2424",
    isa=None,
    word=16,
    int_bits=32,
    has_cache=False,
    constant_time_multiplier=True,
)

TARGETS = {
    target.name: target
    for target in (
        _PORTABLE_C,
        _avr("atmega128", flash=128 * _KB, ram=4 * _KB),
        _avr("atmega328p", flash=32 * _KB, ram=2 * _KB),
        _cortex_m("cortex-m0plus", "thumb1", constant_time_multiplier=True, flash_cache=False),
        # Its long multiplies finish early on small operands.
        _cortex_m("cortex-m3", "thumb2", constant_time_multiplier=False, flash_cache=False),
        _cortex_m("cortex-m4", "thumb2", constant_time_multiplier=True, flash_cache=True),
        _XSCALE,
        _application_core("x86-64", "x86_64", "vpclmulqdq"),
        _application_core("aarch64", "aarch64"),
        _RV32IMC,
        _MAC2424,
    )
}


def is_mac2424(target: Target) -> bool:
    return target.base == _MAC2424.base


def runs_natively(target: Target) -> bool:
    """Whether `bench` times it on this machine's own CPU."""
    return target.base in (_PORTABLE_C.base, "x86-64")
