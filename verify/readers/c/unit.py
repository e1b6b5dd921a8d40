"""A translation unit: its types, constants and functions."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from pycparser import c_ast, c_parser

from curvesmith.errors import Place
from curvesmith.verify.readers.c.integers import Integers
from curvesmith.verify.readers.c.preprocess import preprocess
from curvesmith.verify.readers.c.types import (
    ArrayType,
    Integer,
    IntegerType,
    ObjectType,
    PointerType,
    StructType,
    Type,
    integers_in,
)
from curvesmith.verify.readers.source import Source
from curvesmith.verify.symbolic.run import Run
from curvesmith.verify.trouble import CodeError, UnreadableError

_SIZED = {
    f"{'' if signed else 'u'}int{bits}_t": IntegerType(bits, signed)
    for bits in (8, 16, 32, 64)
    for signed in (False, True)
}
_PRELUDE = [f"typedef int {name};" for name in (*_SIZED, "size_t")]
_MEMORY_LIMIT = 1 << 22


@dataclass(frozen=True)
class Signature:
    result: IntegerType | None
    parameters: tuple[Type, ...]


@dataclass(frozen=True)
class Function:
    name: str
    signature: Signature
    parameter_names: tuple[str, ...]
    is_static: bool
    body: c_ast.Node | None  # None for a prototype: the definition must be in assembly
    place: Place
    addressed: frozenset[str]  # the names of which it takes the address
    uses_size: bool


class Unit:
    def __init__(
        self, header: Source, code: Source, prefix: str, int_bits: int, size_bits: int | None = None
    ) -> None:
        """Without `size_bits`, the code may meet a `size_t` of any width. It is run with 64."""
        self._sources = (header, code)
        self.int_bits, self.is_portable = int_bits, size_bits is None
        self.size_type = IntegerType(size_bits or 64, signed=False)
        unsigned = IntegerType(int_bits, signed=False)
        self.types: dict[str, Type] = {
            **_SIZED,
            **dict.fromkeys(("unsigned", "unsigned int"), unsigned),
            "unsigned char": _SIZED["uint8_t"],
            "size_t": self.size_type,
            "int": IntegerType(int_bits, signed=True),
        }
        self.functions: dict[str, Function] = {}
        self.idle: set[str] = set()  # the functions that have been run, and have no effect
        self.constants: dict[str, c_ast.Node] = {}
        self._declared: dict[c_ast.Node, Type] = {}
        preprocessed = preprocess(header, code, prefix)
        self._macros = preprocessed.macros
        self.declared_in_header: set[str] = set()
        self.nodes = self._parse(preprocessed.text)
        for node in self.nodes:
            with self.at(node):
                self._add(node)

    def place(self, node: c_ast.Node) -> Place | None:
        return self._sources[int(node.coord.file)].place(node.coord.line) if node.coord else None

    @contextmanager
    def at(self, node: c_ast.Node) -> Iterator[None]:
        try:
            yield
        except CodeError as error:
            error.place = error.place or self.place(node)
            raise

    def macro(self, name: str) -> int | None:
        if name not in self._macros:
            return None
        return self._constant(self._parse(f'#line 1 "0"\nint v = {self._macros[name]};')[0].init)

    def declared_type(self, declaration: c_ast.Node) -> Type:
        if declaration not in self._declared:
            self._declared[declaration] = self._type(
                declaration.type, getattr(declaration, "init", None)
            )
        return self._declared[declaration]

    def pointed_to(self, declaration: c_ast.Node) -> Function | None:
        """For a pointer to a function, which must be given one of its own type at once."""
        if not isinstance(getattr(declaration.type, "type", None), c_ast.FuncDecl):
            return None
        function = self.functions.get(getattr(declaration.init, "name", ""))
        is_plain = isinstance(declaration.type, c_ast.PtrDecl) and not declaration.storage
        if not (is_plain and function and isinstance(declaration.init, c_ast.ID)):
            raise UnreadableError("this pointer to a function")
        if declaration.name in self.functions:
            raise UnreadableError(f"a pointer that hides the function {declaration.name}")
        if function.signature != self._signature(declaration.type.type):
            raise UnreadableError(f"the pointer does not have the type of {function.name}")
        return function

    def _parse(self, text: str) -> list[c_ast.Node]:
        try:
            tree = c_parser.CParser().parse("\n".join([*_PRELUDE, text]))
        except (c_parser.ParseError, AssertionError) as error:
            where = re.match(r"([01]):(\d+)", str(error))
            source = self._sources[int(where[1]) if where else 1]
            place = source.place(int(where[2]) if where else len(source.lines))
            raise UnreadableError("this is not plain C99", place) from None
        return list(tree.ext[len(_PRELUDE) :])

    def _add(self, node: c_ast.Node) -> None:
        if (isinstance(node, c_ast.Typedef) or is_constant(node)) and mentions_size(node):
            raise UnreadableError("a `size_t` outside a function")
        if isinstance(node, c_ast.Typedef) and node.name not in self.types:
            self.types[node.name] = self._type(node.type)
        elif isinstance(node, c_ast.FuncDef) and not node.param_decls:
            self._add_function(node.decl, node.body)
        elif isinstance(node, c_ast.Decl) and isinstance(node.type, c_ast.FuncDecl):
            self._add_function(node, None)
        elif is_constant(node) and node.name not in self.constants:
            self.constants[node.name] = node
        else:
            raise UnreadableError("only types, functions and `static const` data may stand here")

    def _add_function(self, declaration: c_ast.Node, body: c_ast.Node | None) -> None:
        name, declarator = declaration.name, declaration.type
        signature = self._signature(declarator)
        earlier = self.functions.get(name)
        is_static = "static" in declaration.storage or (earlier is not None and earlier.is_static)
        if set(declaration.funcspec) - ({"inline"} if is_static else set()):
            raise UnreadableError("this function specifier")
        if earlier and (earlier.signature != signature or (earlier.body and body)):
            raise UnreadableError(f"{name} conflicts with its declaration at {earlier.place}")
        if declaration.coord.file == "0":
            self.declared_in_header.add(name)
        if not earlier or body:
            names = tuple(p.name for p in _parameters(declarator))
            place = self.place(declaration) or self._sources[1].place(1)
            nodes = [*walk(declaration), *(walk(body) if body else ())]
            taken = [n.expr for n in nodes if isinstance(n, c_ast.UnaryOp) and n.op == "&"]
            addressed = frozenset(n.name for n in taken if isinstance(n, c_ast.ID))
            uses_size = mentions_size(declaration) or (body is not None and mentions_size(body))
            self.functions[name] = Function(
                name, signature, names, is_static, body, place, addressed, uses_size
            )

    def _signature(self, declarator: c_ast.Node) -> Signature:
        if not isinstance(declarator, c_ast.FuncDecl) or declarator.args is None:
            raise UnreadableError("a function without a prototype")
        result = None if is_void(declarator.type) else self._type(declarator.type)
        if result is not None and not isinstance(result, IntegerType):
            raise UnreadableError("a function that returns a pointer or a struct")
        return Signature(result, tuple(map(self._parameter, _parameters(declarator))))

    def _parameter(self, node: c_ast.Node) -> Type:
        declarator = getattr(node, "type", None)
        if isinstance(declarator, c_ast.ArrayDecl) and not declarator.dim_quals:
            if declarator.dim:
                self._constant(declarator.dim)
            return PointerType(self._object_type(declarator.type))
        kind = self._type(declarator)
        if not isinstance(kind, IntegerType | PointerType):
            raise UnreadableError("a parameter that is no integer and no pointer")
        return kind

    def _type(self, node: c_ast.Node, initialiser: c_ast.Node | None = None) -> Type:
        if set(getattr(node, "quals", None) or ()) - {"const", "volatile"}:
            raise UnreadableError("this qualifier")
        if isinstance(node, c_ast.TypeDecl):
            return self._type(node.type)
        if isinstance(node, c_ast.IdentifierType) and " ".join(node.names) in self.types:
            return self.types[" ".join(node.names)]
        if isinstance(node, c_ast.PtrDecl):
            return PointerType(self._object_type(node.type))
        if isinstance(node, c_ast.ArrayDecl) and not node.dim_quals:
            listed = len(getattr(initialiser, "exprs", ()))
            length = self._constant(node.dim) if node.dim else listed
            array = ArrayType(self._object_type(node.type), length)
            if 0 < array.size <= _MEMORY_LIMIT:
                return array
        if isinstance(node, c_ast.Struct) and node.decls:
            return self._struct(node)
        raise UnreadableError("this type")

    def _object_type(self, node: c_ast.Node) -> ObjectType:
        kind = self._type(node)
        if isinstance(kind, PointerType):
            raise UnreadableError("a pointer kept in memory")
        return kind

    def _struct(self, node: c_ast.Node) -> StructType:
        members, size = {}, 0
        for member in node.decls:
            if (
                not isinstance(member, c_ast.Decl)
                or member.bitsize
                or member.align
                or not member.name
            ):
                raise UnreadableError("this kind of member")
            kind = self._object_type(member.type)
            members[member.name] = (size, kind)
            size += kind.size
        struct = StructType(members, size)
        if len({leaf.bits for leaf in integers_in(struct)}) > 1:
            raise UnreadableError("a struct that may have padding")
        return struct

    def _constant(self, node: c_ast.Node) -> int:
        integers = Integers(Run({}), self.int_bits)

        def fold(part: c_ast.Node) -> Integer:
            if isinstance(part, c_ast.Constant):
                return integers.literal(part.value)
            if isinstance(part, c_ast.BinaryOp) and part.op in ("+", "-", "*", "/", "<<", ">>"):
                return integers.binary(part.op, fold(part.left), fold(part.right))
            raise UnreadableError("a size that is not a plain constant")

        return fold(node).term.ones


def is_constant(node: c_ast.Node) -> bool:
    """Whether this declares initialised, read-only data that no other file can name."""
    return (
        isinstance(node, c_ast.Decl)
        and node.storage == ["static"]
        and "const" in node.quals
        and not isinstance(node.type, c_ast.PtrDecl)
        and node.init is not None
    )


def walk(node: c_ast.Node) -> Iterator[c_ast.Node]:
    yield node
    for child in [node.name] if isinstance(node, c_ast.StructRef) else node:
        yield from walk(child)


def mentions_size(node: c_ast.Node) -> bool:
    return any("size_t" in getattr(part, "names", ()) for part in walk(node))


def _parameters(declarator: c_ast.Node) -> list[c_ast.Node]:
    return [p for p in declarator.args.params if not is_void(getattr(p, "type", None))]


def is_void(node: c_ast.Node | None) -> bool:
    return isinstance(node, c_ast.TypeDecl) and getattr(node.type, "names", None) == ["void"]
