"""The header and the C source."""

from collections import Counter
from collections.abc import Mapping, Sequence

from curvesmith.generator.backends.backend import Backend, aliasing, heading, render, wrap
from curvesmith.generator.backends.c import kernel_printer, routine_printer
from curvesmith.generator.backends.c.backend import CBackend, is_in_assembly
from curvesmith.generator.backends.c.kernel_printer import c_type
from curvesmith.generator.ir.routines import (
    Clear,
    CopyBytes,
    Data,
    Names,
    Routine,
    operation_count,
)
from curvesmith.generator.ir.words import Call, Compute, Function, Lookup, Loop, Op, Opcode, walk
from curvesmith.generator.program import Program

_ITEMS_PER_LINE = 8
_COUNTED = {
    Opcode.XOR: "logic",
    Opcode.AND: "logic",
    Opcode.OR: "logic",
    Opcode.NEG: "logic",
    Opcode.ABOVE: "comparisons",
    Opcode.SHL_BY: "shifts",
    Opcode.SHR_BY: "shifts",
    Opcode.SHL: "shifts",
    Opcode.SHR: "shifts",
    Opcode.MUL: "multiplies",
    Opcode.ADD: "additions",
    Opcode.SUB: "subtractions",
}


def header(program: Program, names: Names, word: int, context: Mapping[str, object]) -> str:
    def declare(function: Function | Routine, remarks: str) -> dict[str, str]:
        comment = _comment(f"{function.summary}. {remarks}")
        return {"comment": comment, "signature": _signature(function, names, word)}

    functions = [program.routines.get(name) or program.functions[name] for name in program.exported]
    parameters = (p for routine in program.routines.values() for p in routine.parameters)
    contents = {
        "exported": [declare(f, f.method * f.method.startswith("Refuses")) for f in functions],
        "external": [declare(r, r.method) for r in program.routines.values() if r.is_external],
        "needs_stddef_h": any("size_t" in parameter.type for parameter in parameters),
    }
    return render("c", "header.h.j2", {**context, **contents})


def source(program: Program, names: Names, backend: Backend, context: Mapping[str, object]) -> str:
    word = backend.machine.word
    constants = [_data(data, names) for data in program.data()]
    prototypes, definitions = [], []

    def define(function: Function | Routine, comment: str, lines: list[str]) -> None:
        linkage = "" if function.name in program.exported else "static "
        signature = _signature(function, names, word, linkage)
        definitions.append({"comment": comment, "signature": signature, "lines": lines})

    if isinstance(backend, CBackend):
        for table in program.tables():
            symbol = names.symbol(table.name)
            constants.append(_constant(symbol, table.summary, table.bits, table.entries))
    for function in program.functions.values():
        if not is_in_assembly(backend, function):
            assert isinstance(backend, CBackend)
            body, declared = backend.compile(function), backend.declared(function)
            lines = kernel_printer.print_kernel(declared, body, names, word)
            define(function, _kernel_comment(declared, body, names, word), lines)
        elif not function.is_helper and function.name not in program.exported:
            prototypes.append(_signature(function, names, word))
    for routine in program.routines.values():
        if not routine.is_external:
            lines = routine_printer.print_routine(routine, names, program.routines)
            define(routine, _routine_comment(routine, program, names), lines)
    statements = (s for routine in program.routines.values() for s in routine.statements())
    contents = {
        "needs_string_h": any(isinstance(s, Clear | CopyBytes) for s in statements),
        "preamble": backend.preamble(program, names) if isinstance(backend, CBackend) else "",
        "types": routine_printer.print_types(program.routines.values(), names),
        "prototypes": prototypes,
        "constants": constants,
        "definitions": definitions,
    }
    return render("c", "source.c.j2", {**context, **contents})


def _signature(function: Function | Routine, names: Names, word: int, linkage: str = "") -> str:
    if isinstance(function, Routine):
        returns, parameters = function.returns, [str(p) for p in function.parameters]
    else:
        bits = function.returned_bits
        returns = c_type(bits) if bits else "void"
        parameters = kernel_printer.parameters(function, names, word)
    opening = f"{linkage}{returns} {names.symbol(function.name)}("
    lines = [opening + (parameters[0] if parameters else "void")]
    for parameter in parameters[1:]:
        if len(lines[-1]) + len(parameter) + len(", );") > routine_printer.COLUMNS:
            lines[-1] += ","
            lines.append(" " * len(opening) + parameter)
        else:
            lines[-1] += f", {parameter}"
    return "\n".join(lines) + ")"


def _kernel_comment(function: Function, body: list[Op], names: Names, word: int) -> str:
    counts: Counter[str] = Counter()
    for op, times in walk(body):
        if isinstance(op, Compute) and op.opcode in _COUNTED:
            counts[_COUNTED[op.opcode]] += times
        elif isinstance(op, Call) and op.callee.is_primitive:
            counts[op.callee.name] += times
        elif isinstance(op, Lookup | Call):
            counts["calls" if isinstance(op, Call) else "look-ups"] += times
    operations = ", ".join(f"{kind} {n}" for kind, n in counts.most_common())
    if any(isinstance(op, Loop) and op.count for op in body):
        operations = ""  # they depend on the count
    arrays = sum(array.size for array in function.locals) * (function.word or word) // 8
    return _comment(
        *heading(names.symbol(function.name), function),
        f"{function.method} {aliasing(function)}".strip(),
        (f"Operations: {operations}." if operations else "")
        + (f" Arrays on the stack: {arrays} bytes." if arrays else ""),
    )


def _routine_comment(routine: Routine, program: Program, names: Names) -> str:
    count = operation_count(routine.name, program.routines)
    has_count = any(parameter.name == "count" for parameter in routine.parameters)
    return _comment(
        *heading(names.symbol(routine.name), routine),
        routine.method,
        f"Field operations: {count}." if count and not has_count else "",
    )


def _comment(*paragraphs: str) -> str:
    lines = wrap(*paragraphs)
    if len(lines) == 1:
        return f"/* {lines[0]} */"
    return "\n".join(["/*", *(f" * {line}" for line in lines), " */"])


def _data(data: Data, names: Names) -> dict[str, object]:
    symbol = names.symbol(data.name)
    printed = _constant(symbol, data.summary, data.bits, data.items)
    as_element = {"declaration": f"{names.element} {symbol}", "braces": 2}
    return printed | as_element if data.is_element else printed


def _constant(symbol: str, summary: str, bits: int, items: Sequence[int]) -> dict[str, object]:
    spelled = [f"0x{item:0{bits // 4}x}" for item in items]
    step = _ITEMS_PER_LINE if bits < 32 else _ITEMS_PER_LINE // 2
    return {
        "summary": summary,
        "braces": 1,
        "declaration": f"{c_type(bits)} {symbol}[{len(items)}]",
        "rows": [", ".join(spelled[start : start + step]) for start in range(0, len(items), step)],
    }
