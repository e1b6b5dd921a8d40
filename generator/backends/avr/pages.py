"""A table whose rows lie on aligned pages, so that ZL alone picks one."""

from curvesmith.generator.backends.avr.pointers import Pointers
from curvesmith.generator.backends.avr.steps import Stream, Z, add_to_pair, op
from curvesmith.generator.ir.words import PAGE, Array
from curvesmith.isa.avr import MAX_DISPLACEMENT


class Pages:
    def __init__(self, pointers: Pointers) -> None:
        self._pointers = pointers

    def enter(self, array: Array, arrival: int) -> None:
        """Of a parameter. Z stays on it, so its address is kept nowhere else."""
        code = self._pointers.code
        code += [op("movw", Z, arrival, remark=f"Z = {array.name}"), *add_to_pair(Z, PAGE - 1)]
        self._pointers.at[Z] = Stream(array), PAGE - 1

    def point_at_row(self, array: Array, register: int) -> None:
        assert self._pointers.holds(Z, Stream(array)), "nothing else may take Z from the table"
        self._pointers.code.append(op("mov", Z, register))
        self._pointers.at[Z] = Stream(array), self._pointers.at[Z][1] // PAGE * PAGE

    def operand(self, array: Array, offset: int) -> str:
        """Of the next access. In a row, the offset is from the row's start on the first page."""
        pointers, stream = self._pointers, Stream(array)
        code, coming = pointers.code, pointers.coming[stream]
        coming.pop()
        if pointers.holds(Z, stream):
            at = pointers.at[Z][1]
        else:
            distance = PAGE - 1 - pointers.copy(Z, stream, "")
            code += add_to_pair(Z, distance)
            at = PAGE - 1  # ZH is the first page that lies wholly in the array
        if turn := at // PAGE - offset // PAGE:
            code.append(op("subi", Z + 1, f"0x{turn % PAGE:02x}", remark=f"page {offset // PAGE}"))
        low, wanted = at % PAGE, offset % PAGE
        if not 0 <= wanted - low <= MAX_DISPLACEMENT:
            low = high = wanted
            for later in (later % PAGE for later in reversed(coming)):
                if max(high, later) - min(low, later) > MAX_DISPLACEMENT:
                    break
                low, high = min(low, later), max(high, later)
            code.append(op("ldi", Z, f"0x{low:02x}"))
        pointers.at[Z] = stream, offset - wanted + low
        return f"Z+{wanted - low}"
