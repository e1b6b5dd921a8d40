"""AVR instructions and tables as text."""

from collections.abc import Set
from dataclasses import replace

from curvesmith.generator.backends.avr.steps import (
    ARGUMENT_REGISTERS,
    RESULT_REGISTER,
    SPILLS,
    Action,
    Counter,
    Instruction,
    Step,
    Stream,
)
from curvesmith.generator.ir.words import PAGE, Function, Table

_BYTES_PER_LINE = 16
_REMARK_COLUMN = 28


def print_code(code: list[Instruction]) -> list[str]:
    lines = []
    for line in code:
        if line.label:
            lines.append(_remarked(f"{line.label}:", line.remark))
            continue
        if not line.mnemonic:
            lines += ["", f"    ; {line.remark}"]
            continue
        operands = ", ".join(f"r{x}" if isinstance(x, int) else x for x in line.operands)
        lines.append(_remarked(f"    {line.mnemonic:<5} {operands}", line.remark))
    return lines


def _remarked(text: str, remark: str) -> str:
    return f"{text:<{_REMARK_COLUMN}}; {remark}" if remark else text.rstrip()


def table_bytes(table: Table) -> list[int]:
    """The low bytes of the entries, and then a page on, the next bytes."""
    laid_out: list[int] = []
    for shift in range(0, table.bits, 8):
        laid_out += [0] * (-len(laid_out) % PAGE)
        laid_out += [entry >> shift & 0xFF for entry in table.entries]
    return laid_out


def print_table(table: Table) -> list[str]:
    spelled = [f"0x{byte:02x}" for byte in table_bytes(table)]
    starts = range(0, len(spelled), _BYTES_PER_LINE)
    return [", ".join(spelled[start : start + _BYTES_PER_LINE]) for start in starts]


def convention(function: Function) -> str:
    registers = iter(ARGUMENT_REGISTERS)
    places = [
        f"{a.name} in r{r + 1}:r{r}" for a, r in zip(function.arrays, registers, strict=False)
    ]
    places += [f"{s.name} in r{r}" for s, r in zip(function.scalars, registers, strict=False)]
    if function.returned_bits:
        places.append(f"result in r{RESULT_REGISTER}")
    saves = " Saves Y alone, and may leave r1 set." if function.is_helper else ""
    return f"{', '.join(places)}.{saves}"


def describe(step: Step, ended: Set[Counter]) -> str:
    """The word that an access reaches."""
    array, offset = step.array, step.number
    assert array is not None and offset is not None
    if array is SPILLS:
        return "spill" if step.action is Action.STORE else "reload"
    if step.action is Action.LOAD_ROW or array.table:
        return ""
    if array.paged:
        row, column = divmod(offset % PAGE, array.offset(1, 0))
        return f"{array.name}[{row}][{column + offset // PAGE * array.paged}]"
    if not array.rows:
        # After its loop, a counter stands for the count.
        offset += sum(k * c.turns for c, k in step.terms if c in ended)
        terms = tuple((replace(c, name=c.count) if c in ended else c, k) for c, k in step.terms)
        return f"{array.name}[{Stream(array, terms).spell(offset)}]"
    rows = tuple((c, k // array.words) for c, k in step.terms if k % array.words == 0)
    columns = tuple((c, k) for c, k in step.terms if k % array.words)
    row, column = divmod(offset, array.words)
    return f"{array.name}[{Stream(array, rows).spell(row)}][{Stream(array, columns).spell(column)}]"
