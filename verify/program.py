"""The emitted files, read back, and calls into them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

from pycparser import c_ast

from curvesmith.errors import Place
from curvesmith.model import BinaryField, FiniteField, Kernel, Target
from curvesmith.verify.hooks import callers_functions
from curvesmith.verify.interface import (
    PREPARE,
    RESULT,
    Interface,
    Kind,
    Parameter,
    Returns,
    prepare_interface,
)
from curvesmith.verify.readers.aarch64.machine import Aarch64Program
from curvesmith.verify.readers.arm.machine import ArmProgram
from curvesmith.verify.readers.assembly.program import AssemblyProgram
from curvesmith.verify.readers.avr.machine import AvrProgram
from curvesmith.verify.readers.c.machine import CMachine, Summary
from curvesmith.verify.readers.c.subset import check_subset
from curvesmith.verify.readers.c.types import (
    BYTE,
    ArrayType,
    IntegerType,
    PointerType,
    StructType,
    Type,
    integers_in,
)
from curvesmith.verify.readers.c.unit import Signature, Unit, walk
from curvesmith.verify.readers.no_assembly import check_no_assembly
from curvesmith.verify.readers.riscv.machine import RiscvProgram
from curvesmith.verify.readers.source import Source
from curvesmith.verify.readers.x86_64.machine import X86Program
from curvesmith.verify.reference import field_of
from curvesmith.verify.symbolic import terms
from curvesmith.verify.symbolic.memory import Cell, Region
from curvesmith.verify.symbolic.observations import Leak
from curvesmith.verify.symbolic.overlays import Overlaid
from curvesmith.verify.symbolic.run import Run
from curvesmith.verify.symbolic.terms import Term
from curvesmith.verify.trouble import CodeError, UnreadableError

_FEWEST_STEPS, _STEPS_PER_BIT_PRODUCT = 200_000, 12
_WIDEST_RESIDUE_WORD = 32
_READERS: Mapping[str, Callable[[Source, Target], AssemblyProgram[Any]]] = {
    "avr": AvrProgram,
    "x86_64": X86Program,
    "aarch64": Aarch64Program,
    "riscv": RiscvProgram,
    **dict.fromkeys(("arm", "thumb1", "thumb2"), ArmProgram),
}


StackBounds = tuple[tuple[str, int], ...]  # the bytes that each assembly function may use


class Image(Protocol):
    """Assembly that was decoded from an object file."""

    def program(self, target: Target) -> AssemblyProgram[Any]: ...


@dataclass(frozen=True)
class DataModel:
    int_bits: int
    size_bits: int

    def __str__(self) -> str:
        return f"an `int` of {self.int_bits} bits and a `size_t` of {self.size_bits}"


def data_models(target: Target) -> tuple[DataModel, ...]:
    """All that the target's C may be compiled with."""
    if target.base == "c":
        return DataModel(32, 64), DataModel(16, 16), DataModel(32, 32)
    if target.isa is None:
        return DataModel(32, 64), DataModel(32, 32)
    return (DataModel(target.int_bits, max(target.int_bits, target.word or 0)),)


@dataclass(frozen=True)
class Outcome:
    inputs: dict[str, Term]
    outputs: dict[str, Term]
    # The inputs that were read where the output had already been written. For any other input,
    # sharing the output's memory changes no value that the function reads.
    read_late: frozenset[str]


class _Argument(Region):
    def __init__(self, parameter: Parameter, size: int) -> None:
        super().__init__(f"`{parameter.name}`", size)
        self.kind = parameter.kind
        self.written: set[int] = set()
        self.rival: _Argument | None = None
        self.read_late = False

    def write(self, offset: int, cells: list[Cell]) -> None:
        super().write(offset, cells)
        self.written.update(range(offset, offset + len(cells)))

    def read(self, offset: int, size: int) -> list[Cell]:
        if self.rival and self.rival.written:
            # Which bytes of a word overlap those of a byte string depends on the byte order.
            apart = self.rival.written.isdisjoint(range(offset, offset + size))
            self.read_late |= self.kind is not self.rival.kind or not apart
        return super().read(offset, size)


class _Table(_Argument, Overlaid):
    """What `fe_prepare` fills. It lies at one address in that call and the next."""

    def __init__(self, parameter: Parameter, size: int) -> None:
        super().__init__(parameter, size)
        self.name, self.address_name = "the table", "start of the table"

    @property
    def leak(self) -> Leak:
        """It is never a constant, even where it may not change."""
        return Leak.ADDRESS


class Program:
    def __init__(
        self,
        kernel: Kernel,
        prefix: str,
        files: Mapping[str, str],
        model: DataModel | None = None,
        stack: StackBounds = (),
        image: Image | None = None,
    ) -> None:
        self.kernel, self.prefix, self.stack_bounds = kernel, prefix, dict(stack)
        header, code, assembly = (
            Source(prefix + suffix, files[prefix + suffix]) for suffix in (".h", ".c", "_asm.S")
        )
        self.header = header.place(1)
        target = kernel.target
        model = model or data_models(target)[0]
        self.unit = Unit(header, code, prefix, model.int_bits, model.size_bits)
        check_subset(self.unit)
        self.element = self._element_type()
        (self.word,) = integers_in(self.element)
        self.field = field_of(kernel.field, 8 * self.element.size // kernel.field.degree)
        self._step_limit = _FEWEST_STEPS + _STEPS_PER_BIT_PRODUCT * self.field.bits**2
        self.assembly: AssemblyProgram[Any] | None = None
        if target.isa and kernel.choices.language != "c":
            self.assembly = _READERS[target.isa](assembly, target)
        else:
            check_no_assembly(assembly)
        self._defined = self._find_definitions()
        if self.assembly:
            self.assembly.stack_bounds = self.stack_bounds
        self.as_written = self  # with the assembly file, where an image takes its place
        if image:
            self.as_written = copy(self)
            self.assembly = image.program(target)
            self.assembly.stack_bounds = self.stack_bounds
            built = {name: (place, True) for name, place in self.assembly.exported.items()}
            self._defined = self._defined | built

    @cached_property
    def _hooks(self) -> dict[str, Summary]:
        """A function that the output defines after all is run like any other."""
        hooks = {}
        for name, (signature, hook) in callers_functions(self.kernel, self.unit.size_type).items():
            if self.symbol(name) not in self.definitions():
                self.check_declaration(name, signature)
                hooks[self.symbol(name)] = hook
        return hooks

    def symbol(self, name: str) -> str:
        return f"{self.prefix}_{name}"

    def definitions(self) -> dict[str, tuple[Place, bool]]:
        """Each function's place, and whether other files can call it."""
        return self._defined

    def runs_itself(self, symbol: str, apart: Collection[str] = ()) -> set[str]:
        """The function and those that it leads to, short of the ones that are proved apart."""
        seen, waiting = {symbol}, [symbol]
        while waiting:
            function = self.unit.functions.get(waiting.pop())
            nodes = walk(function.body) if function and function.body else ()
            named = {node.name for node in nodes if isinstance(node, c_ast.ID)}
            waiting += (fresh := (named & self.unit.functions.keys()) - seen - {*apart})
            seen |= fresh
        prepare = self.symbol(PREPARE)
        if symbol == self.symbol("fe_mul_prepared") and prepare in self.definitions():
            seen |= self.runs_itself(prepare)  # its proof makes the table, with no stand-in
        return seen

    def may_use_size(self, symbol: str) -> bool:
        functions = map(self.unit.functions.get, self.runs_itself(symbol))
        return any(function and function.uses_size for function in functions)

    def _find_definitions(self) -> dict[str, tuple[Place, bool]]:
        found = {f.name: (f.place, not f.is_static) for f in self.unit.functions.values() if f.body}
        for name, place in self.assembly.exported.items() if self.assembly else ():
            if name in found or not (self.assembly and self.assembly.defines(name)):
                raise UnreadableError(f"{name} is not defined once, as a function", place)
            found[name] = (place, True)
        return found

    def is_internal_assembly(self, symbol: str) -> bool:
        """Assembly must export what the C calls, though the header does not offer it."""
        declared = self.unit.functions.get(symbol)
        is_offered = symbol in self.unit.declared_in_header
        is_ours = symbol.startswith(self.symbol(""))  # any other could replace a function of libc
        return declared is not None and declared.body is None and is_ours and not is_offered

    def check_declaration(self, name: str, expected: Interface | Signature) -> None:
        declared = self.unit.functions.get(self.symbol(name))
        signature = expected if isinstance(expected, Signature) else self._signature(expected)
        if declared and declared.signature != signature:
            raise UnreadableError(f"{declared.name} is declared with other types", declared.place)

    def call(
        self,
        run: Run,
        interface: Interface,
        inputs: Mapping[str, Term],
        summaries: Mapping[str, Summary],
        aliased: Collection[str] = (),
    ) -> Outcome:
        """Call a function. The inputs named in `aliased` are the same object as its output."""
        regions = self._regions(interface, aliased)
        run.step_limit = self._step_limit
        for parameter in interface.inputs:
            if parameter.kind is Kind.TABLE:
                self._prepare(run, regions[parameter.name], inputs[parameter.name])
            elif region := regions.get(parameter.name):
                value = terms.resize(inputs[parameter.name], 8 * self.size(parameter))
                region.store(0, in_memory_order(parameter, value))
                region.writable = parameter.is_output or parameter.name in aliased
                if not region.writable and interface.outputs and interface.allows_aliasing:
                    output = regions[interface.outputs[0].name]
                    region.rival = None if output.kind is Kind.TABLE else output
        for region in regions.values():
            region.written.clear()
        arguments = [regions.get(p.name) or inputs[p.name] for p in interface.parameters]
        try:
            result = self._enter(run, interface, arguments, summaries)
            outputs = {
                p.name: in_memory_order(p, regions[p.name].load(0, self.size(p)))
                for p in interface.outputs
                if p.kind is not Kind.TABLE
            }
        except CodeError as error:
            error.place = error.place or self.definitions()[self.symbol(interface.name)][0]
            raise
        if result and interface.returns is not Returns.NOTHING:
            is_status = interface.returns is Returns.STATUS
            if interface.name == "fe_from_bytes":
                self._require_code(run, result, "ENCODING")
            outputs[RESULT] = terms.invert(terms.is_zero(result)) if is_status else result
        return Outcome(
            dict(inputs), outputs, frozenset(n for n, r in regions.items() if r.read_late)
        )

    def _prepare(self, run: Run, table: Region, factor: Term) -> None:
        """Runs `fe_prepare` itself. Its operand is then gone, and its table must not change."""
        if self.symbol(PREPARE) not in self.definitions():
            raise UnreadableError(f"it takes a table, and there is no {self.symbol(PREPARE)}")
        interface = prepare_interface(self.field.bits)
        operand = self._regions(interface, ())["b"]
        operand.store(0, terms.resize(factor, 8 * self.element.size))
        operand.writable = False
        with run.apart():
            self._enter(run, interface, [table, operand], {})
        operand.alive = table.writable = False

    def _require_code(self, run: Run, result: Term, error: str) -> None:
        macro = self.symbol(f"ERROR_{error}").upper()
        is_named = terms.equal(result, terms.const(self.unit.macro(macro) or 0, result.width))
        run.require(terms.or_(terms.is_zero(result), is_named), f"its error is not {macro}")

    def _regions(self, interface: Interface, aliased: Collection[str]) -> dict[str, _Argument]:
        pointers = [p for p in interface.parameters if p.is_pointer]
        kinds = {p: _Table if p.kind is Kind.TABLE else _Argument for p in pointers}
        regions = {p.name: kind(p, self.size(p)) for p, kind in kinds.items()}
        if aliased:
            sharing = [p for p in pointers if p.is_output or p.name in aliased]
            shared = _Argument(sharing[0], max(self.size(p) for p in sharing))
            regions.update((p.name, shared) for p in sharing)
        for p in pointers:
            if p.kind is not Kind.BYTES:
                regions[p.name].alignment = self.word.size
        return regions

    def _enter(
        self,
        run: Run,
        interface: Interface,
        arguments: Sequence[Region | Term],
        summaries: Mapping[str, Summary],
    ) -> Term | None:
        name = self.symbol(interface.name)
        if self.assembly and self.assembly.defines(name):
            if interface.returns is Returns.STATUS:
                raise UnreadableError(f"{name} must be written in C")
            # Where a narrow argument ends, some conventions leave the register undefined.
            typed = [
                terms.resize(argument, kind.bits)
                if isinstance(argument, Term) and isinstance(kind, IntegerType)
                else argument
                for argument, kind in zip(
                    arguments, self._signature(interface).parameters, strict=True
                )
            ]
            return self.assembly.defined_part(self.assembly.enter(run, name, typed), BYTE.bits)
        return self.machine(run, summaries).enter(self.unit.functions[name], arguments)

    def machine(self, run: Run, summaries: Mapping[str, Summary], patience: int = 1) -> CMachine:
        run.step_limit = patience * self._step_limit
        return CMachine(self.unit, run, {**self._hooks, **summaries}, self.assembly)

    def _signature(self, interface: Interface) -> Signature:
        results = {Returns.NUMBER: BYTE, Returns.STATUS: IntegerType(self.unit.int_bits, True)}
        return Signature(
            results.get(interface.returns), tuple(map(self._type, interface.parameters))
        )

    def _type(self, parameter: Parameter) -> Type:
        if parameter.kind is Kind.POINT:
            point = self.unit.types.get(self.symbol(parameter.struct))
            members = (
                [kind for _, kind in point.members.values()]
                if isinstance(point, StructType)
                else []
            )
            count = self.size(parameter) // self.element.size // parameter.length
            if not isinstance(point, StructType) or members != [self.element] * count:
                raise UnreadableError(f"{self.symbol(parameter.struct)} is not {count} elements")
            return PointerType(point)
        limb = IntegerType(min(self.word.bits, _WIDEST_RESIDUE_WORD), False)
        if parameter.kind is Kind.ROW and parameter.struct == "sc":
            return PointerType(limb)
        if parameter.kind is Kind.RESIDUE:
            residue = self.unit.types.get(self.symbol("sc"))
            words = ArrayType(limb, parameter.bits // limb.bits)
            if not isinstance(residue, StructType) or [*residue.members.values()] != [(0, words)]:
                raise UnreadableError(f"{self.symbol('sc')} is not {words.length} words")
            return PointerType(residue)
        if parameter.kind is Kind.TABLE:
            return PointerType(self._table_type())
        if parameter.kind is Kind.SIZE:
            return self.unit.size_type
        plain = self.word if parameter.kind in (Kind.ROW, Kind.WORD) else BYTE
        if parameter.kind is Kind.ELEMENT:
            return PointerType(self.element)
        return PointerType(plain) if parameter.is_pointer else plain

    def size(self, parameter: Parameter) -> int:
        if parameter.kind is Kind.TABLE:
            return self._table_type().size
        return self.element.size if parameter.kind is Kind.ELEMENT else parameter.bits // 8

    def _table_type(self) -> StructType:
        table = self.unit.types.get(self.symbol("fe_prepared"))
        if not isinstance(table, StructType) or {*integers_in(table)} != {self.word}:
            raise UnreadableError(f"{self.symbol('fe_prepared')} is not a struct of words")
        return table

    def _element_type(self) -> StructType:
        element = self.unit.types.get(self.symbol("fe"))
        match (
            [kind for _, kind in element.members.values()]
            if isinstance(element, StructType)
            else []
        ):
            case [ArrayType(IntegerType(bits, False), length)] if isinstance(element, StructType):
                if length == _element_words(self.kernel.field, bits):
                    return element
        raise UnreadableError(f"{self.symbol('fe')} is not the words of one element", self.header)


def _element_words(field: FiniteField, word: int) -> int:
    if isinstance(field, BinaryField):
        return -(-field.degree // word)
    return field.degree * -(-field.prime.bit_length() // word)


def in_memory_order(parameter: Parameter, value: Term) -> Term:
    if parameter.kind is not Kind.BYTES:
        return value
    return terms.concat(terms.extract(value, low, 8) for low in range(value.width - 8, -8, -8))
