"""Tables as text."""

from curvesmith.generator.ir.words import Table

_BYTES_PER_LINE = 16


def print_table(table: Table, directives: dict[int, str]) -> list[str]:
    """`directives` has the one for entries of each width."""
    spelled = [f"0x{entry:0{table.bits // 4}x}" for entry in table.entries]
    step = _BYTES_PER_LINE * 8 // table.bits
    rows = (", ".join(spelled[start : start + step]) for start in range(0, len(spelled), step))
    return [f"{directives[table.bits]} {row}" for row in rows]
