"""Refuses what lies outside the subset of C, whether or not it would ever run.

Code that is never reached can still declare a name, size an array or plant assembly.
"""

import re
from collections.abc import Collection

from pycparser import c_ast

from curvesmith.verify.readers.c.unit import Unit, is_void, walk
from curvesmith.verify.trouble import UnreadableError

_LIBRARY = ("memcpy", "memset")
# What a compiler or a standard header may have made a macro of.
_RESERVED = re.compile(r"_\w*|[A-Z][A-Z0-9_]+|linux|unix|i386|asm|typeof|offsetof|memcpy|memset")
_STATEMENTS = (
    *(c_ast.Compound, c_ast.If, c_ast.For, c_ast.While, c_ast.DoWhile, c_ast.Return, c_ast.Break),
    *(c_ast.Continue, c_ast.EmptyStatement, c_ast.DeclList, c_ast.Assignment, c_ast.ExprList),
)
_EXPRESSIONS = (
    *(c_ast.BinaryOp, c_ast.UnaryOp, c_ast.TernaryOp, c_ast.ArrayRef, c_ast.StructRef, c_ast.ID),
    *(c_ast.Constant, c_ast.InitList),
)


def check_subset(unit: Unit) -> None:
    for top in unit.nodes:
        for node in walk(top):
            named = isinstance(node, c_ast.Decl | c_ast.Typedef) and node.name
            if named and _RESERVED.fullmatch(node.name):
                raise UnreadableError(f"the name `{node.name}`", unit.place(node))
        if isinstance(top, c_ast.FuncDef):
            locals_ = (node for node in walk(top.body) if isinstance(node, c_ast.Decl))
            _check(unit, top.body, [node.name for node in locals_ if _points_to_code(unit, node)])
        elif getattr(top, "init", None):
            _check(unit, top, ())


def _points_to_code(unit: Unit, declaration: c_ast.Node) -> bool:
    with unit.at(declaration):
        return unit.pointed_to(declaration) is not None


def _check(unit: Unit, node: c_ast.Node, pointers: Collection[str]) -> None:
    with unit.at(node):
        for part in _parts(unit, node, pointers):
            _check(unit, part, pointers)


def _parts(unit: Unit, node: c_ast.Node, pointers: Collection[str]) -> list[c_ast.Node]:
    """Checks the node itself, and gives what is left to check."""
    callable_ = (*unit.functions, *_LIBRARY, *pointers)
    match node:
        case c_ast.Decl() if node.name and not node.align and unit.pointed_to(node):
            return []
        case c_ast.Decl() if node.name and not node.align:
            unit.declared_type(node)
            mentioned = walk(node.init) if node.init else ()
            if any(isinstance(part, c_ast.ID) and part.name == node.name for part in mentioned):
                raise UnreadableError(f"`{node.name}` stands in its own initialiser")
            return [node.init] if node.init else []
        case c_ast.Cast():
            if not is_void(node.to_type.type):
                unit.declared_type(node.to_type)
            return [node.expr]
        case c_ast.FuncCall(name=c_ast.ID(name=name)) if name in callable_:
            arguments = list(node.args.exprs) if node.args else []
            if name in _LIBRARY and arguments and _is_size(arguments[-1]):
                operand = arguments.pop().expr
                if isinstance(operand, c_ast.Typename):
                    unit.declared_type(operand)
                else:
                    arguments.append(operand)
            return arguments
        case c_ast.UnaryOp(op="sizeof" | "_Alignof"):
            raise UnreadableError("a `sizeof` outside a length: its type differs between hosts")
        case c_ast.Constant() if "int" not in node.type:
            raise UnreadableError(f"the constant {node.value}")
        case c_ast.StructRef():
            return [node.name]
        case _ if isinstance(node, (*_STATEMENTS, *_EXPRESSIONS)):
            return list(node)
    raise UnreadableError("this construct")


def _is_size(node: c_ast.Node) -> bool:
    return isinstance(node, c_ast.UnaryOp) and bool(node.op == "sizeof")
