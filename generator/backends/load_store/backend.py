"""What such back ends do alike: tables, comments, and the contents of their file."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

from curvesmith.generator.backends.backend import Cost, aliasing, heading, wrap
from curvesmith.generator.backends.load_store.steps import WORD_BYTES
from curvesmith.generator.ir.routines import Names
from curvesmith.generator.ir.words import Function, Loop, Table, walk
from curvesmith.generator.program import Program

_BYTES_PER_LINE = 16


class LoadStoreBackend(ABC):
    writes_assembly = True

    def __init__(self, names: Names, argument: str, directives: Mapping[int, str]) -> None:
        """`argument` is the letter of the registers that pass them; `directives` are for data."""
        self._names, self._argument, self._directives = names, argument, directives

    @abstractmethod
    def cost(self, function: Function) -> Cost: ...

    @abstractmethod
    def _print(self, function: Function) -> list[str]: ...

    def table_size(self, table: Table) -> int:
        return len(table.entries) * table.bits // 8

    def table_padding(self) -> int:
        return WORD_BYTES

    def _contents(self, program: Program) -> dict[str, object]:
        """For the template."""
        tables = [
            {
                "symbol": self._names.symbol(table.name),
                "summary": table.summary,
                "rows": self._print_table(table),
            }
            for table in program.tables()
        ]
        functions = [
            {
                "symbol": self._names.symbol(function.name),
                "is_global": not function.is_helper,
                "comment": self._comment(function),
                "lines": self._print(function),
            }
            for function in program.functions.values()
        ]
        ops = (op for function in program.functions.values() for op, _ in walk(function.body))
        has_counts = any(isinstance(op, Loop) and op.count for op in ops)
        return {"has_counts": has_counts, "tables": tables, "functions": functions}

    def _print_table(self, table: Table) -> list[str]:
        spelled = [f"0x{entry:0{table.bits // 4}x}" for entry in table.entries]
        step = _BYTES_PER_LINE * 8 // table.bits
        rows = (", ".join(spelled[start : start + step]) for start in range(0, len(spelled), step))
        return [f"{self._directives[table.bits]} {row}" for row in rows]

    def _comment(self, function: Function) -> list[str]:
        return wrap(
            *heading(self._names.symbol(function.name), function),
            f"{function.method} {aliasing(function)}".strip(),
            self._convention(function),
            f"Code: {self.cost(function).flash} bytes. Stack: {self._stack(function)} bytes.",
        )

    def _convention(self, function: Function) -> str:
        r, names = self._argument, [p.name for p in function.arrays]
        names += [value.name for value in function.scalars]
        places = [f"{name} in {r}{n}" for n, name in enumerate(names)]
        if bits := function.returned_bits:
            places.append(f"result in {r}1:{r}0" if bits > 32 else f"result in {r}0")
        return f"{', '.join(places)}.{' Saves no register.' if function.is_helper else ''}"

    def _stack(self, function: Function) -> int:
        return self.cost(function).stack + max(map(self._stack, function.callees()), default=0)
