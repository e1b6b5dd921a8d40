"""Runs a kernel in portable C on a big-endian AArch64, under Unicorn."""

from unicorn import UC_ARCH_ARM64, UC_MODE_BIG_ENDIAN, Uc
from unicorn.arm64_const import UC_ARM64_REG_LR, UC_ARM64_REG_PC, UC_ARM64_REG_SP, UC_ARM64_REG_W0

from curvesmith.measure.elf import Elf
from tests.support import tools

_MEMORY = 1 << 22
_STRING_H = """
#include <stddef.h>
void *memcpy(void *to, const void *from, size_t n);
void *memset(void *to, int byte, size_t n);
"""
_LIBRARY = """
#include "string.h"
_Static_assert(__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__, "the point of all this");
void *memcpy(void *to, const void *from, size_t n)
{
    while (n--) ((char *)to)[n] = ((const char *)from)[n];
    return to;
}
void *memset(void *to, int byte, size_t n)
{
    while (n--) ((char *)to)[n] = byte;
    return to;
}
"""


def status_of(built, function, folder):
    """What a function with no arguments returns."""
    for name, text in {**built.files, "string.h": _STRING_H, "library.c": _LIBRARY}.items():
        (folder / name).write_text(text, "utf-8")
    symbol = f"{built.prefix}_{function}"
    flags = ["--target=aarch64_be-none-elf", "-mgeneral-regs-only", "-ffreestanding", "-O1", "-I."]
    tools.run("clang", *flags, "-c", f"{built.prefix}.c", "library.c", cwd=folder)
    objects = [f"{built.prefix}.o", "library.o"]
    tools.run("ld.lld", "--image-base=0", "-e", symbol, *objects, "-o", "elf", cwd=folder)
    program = Elf(folder / "elf")
    machine = Uc(UC_ARCH_ARM64, UC_MODE_BIG_ENDIAN)
    machine.mem_map(0, _MEMORY)
    machine.mem_write(0, program.image())
    end = _MEMORY - 16
    machine.reg_write(UC_ARM64_REG_SP, end)
    machine.reg_write(UC_ARM64_REG_LR, end)
    machine.emu_start(program.addresses()[symbol], end)
    assert machine.reg_read(UC_ARM64_REG_PC) == end
    return machine.reg_read(UC_ARM64_REG_W0)
