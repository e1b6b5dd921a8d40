"""How an exported function gives up: it zeroes its output, and says why."""

from curvesmith.generator.ir.routines import Assign, Clear, If, Invoke, Return, Statement


def first_failure(*checks: Invoke) -> list[Statement]:
    """Declares `status`: that of the first check that fails, or 0."""
    first, *others = checks
    later = (If("status == 0", [Assign("status", check)]) for check in others)
    return [Assign("status", first, "int" if others else "const int"), *later]


def refuse(output: str, size: str) -> Statement:
    """Ends the function if `status` is an error."""
    return If("status != 0", [Clear(output, size), Return("status")], chance=0)
