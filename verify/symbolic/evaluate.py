"""A term as a Python function, for trying it on thousands of inputs."""

from collections.abc import Callable, Mapping
from typing import Any, cast

from curvesmith.verify.symbolic.terms import Op, Term, const, mask
from curvesmith.verify.symbolic.walks import postorder, rebuild

_OPERATORS = {
    Op.XOR: "^",
    Op.AND: "&",
    Op.OR: "|",
    Op.ADD: "+",
    Op.SUB: "-",
    Op.MUL: "*",
    Op.EQUAL: "==",
    Op.BELOW: "<",
}


def evaluator(root: Term) -> Callable[[Mapping[str, int]], int]:
    """The function takes the value of each variable. Its text holds numbers alone."""
    order = postorder([root])
    index = {term: i for i, term in enumerate(order)}
    lines = ["def evaluate(values):"]
    for i, term in enumerate(order):
        value = _expression(term, i, [f"t{index[arg]}" for arg in term.args])
        lines.append(f" t{i} = ({value}) & {mask(term.width):#x}")
    scope: dict[str, Any] = {"order": order, "slowly": _slowly}
    exec("\n".join([*lines, f" return t{len(order) - 1}"]), scope)
    return cast(Callable[[Mapping[str, int]], int], scope["evaluate"])


def _expression(term: Term, index: int, args: list[str]) -> str:
    match term.op:
        case Op.CONST:
            return hex(term.ones)
        case Op.VAR:
            return f"values[order[{index}].detail]"
        case Op.EXTRACT:
            return f"{args[0]} >> {term.detail}"
        case Op.CONCAT:
            parts, position = [], 0
            for name, part in zip(args, term.args, strict=True):
                parts.append(f"{name} << {position}")
                position += part.width
            return f"sum(({', '.join(parts)}))"
        case op if op in _OPERATORS:
            return f"{args[0]} {_OPERATORS[op]} {args[1]}"
    return f"slowly(order[{index}], {', '.join(args)})"


def _slowly(term: Term, *values: int) -> int:
    args = [const(value, arg.width) for value, arg in zip(values, term.args, strict=True)]
    return rebuild(term, args).ones
