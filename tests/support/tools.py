"""Runs the programs that tests need. One that is missing skips the test, or fails it in CI."""

import subprocess

from curvesmith.measure.program import find_program

_PACKAGES = {"avr-gcc": "gcc-avr", "avr-g++": "gcc-avr", "clang++": "clang", "gp": "pari-gp"}
_PACKAGES |= {"ld.lld": "lld", "readelf": "binutils"}
_PACKAGES |= {"qemu-riscv32": "qemu-user", "riscv64-unknown-elf-as": "binutils-riscv64-unknown-elf"}
_PACKAGES |= dict.fromkeys(("arm-none-eabi-gcc", "arm-none-eabi-g++"), "gcc-arm-none-eabi")


def attempt(program, *arguments, stdin=b"", cwd=None):
    find_program((program,), _PACKAGES.get(program, program))
    return subprocess.run([program, *arguments], input=stdin, cwd=cwd, capture_output=True)


def run(program, *arguments, **options):
    """The standard output of a command that must succeed."""
    done = attempt(program, *arguments, **options)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout
