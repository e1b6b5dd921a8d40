"""Which added opcodes a program runs, and why it does not run the others."""

from curvesmith.errors import Diagnostic
from curvesmith.generator.backends.backend import wrap
from curvesmith.generator.extensions.recognise import recognise
from curvesmith.generator.ir.primitives import Primitive
from curvesmith.generator.ir.words import Intrinsic, walk
from curvesmith.generator.machine import Machine
from curvesmith.generator.options import place_of
from curvesmith.generator.program import Program
from curvesmith.isa.opcodes import Opcode
from curvesmith.model import Kernel

_KNOWN = (
    "selection knows carry-less products and their halves, carry-less multiply-accumulate, "
    "variable shifts, leading-bit search, bit reversal and bit interleave"
)
_EUCLID = "Euclid's inversion uses it: `inv = eea_opt` with `timing = variable`"
_SHIFTS = (
    "on a core with no shift by a count; it needs both directions, each taking one cycle and "
    "giving 0 for a shift by the whole width"
)
_PRODUCTS = (
    "`mul = clmul` uses a whole product, both halves, or the low half with a bit reversal; "
    "`sqr = clmul` needs only the low half"
)


def opcodes_used(program: Program, machine: Machine) -> list[Opcode]:
    ops = (op for function in program.functions.values() for op, _ in walk(function.body))
    primitives = {op.primitive for op in ops if isinstance(op, Intrinsic)}
    return list(dict.fromkeys(m.opcode for m in machine.matches if m.primitive in primitives))


def describe(kernel: Kernel, program: Program, machine: Machine) -> list[list[str]]:
    """The header's paragraph on the extensions that the code needs, if it needs any."""
    names, target = {opcode.extension for opcode in opcodes_used(program, machine)}, kernel.target
    if kernel.choices.language == "asm":
        names |= {*target.extensions} & {*target.standard_extensions}
    needed = ", ".join(sorted(names))
    text = f"Extensions: {needed}. The code runs only on a core that has their opcodes."
    return [wrap(text)] if needed else []


def warnings(kernel: Kernel, program: Program, machine: Machine) -> tuple[Diagnostic, ...]:
    used = opcodes_used(program, machine)
    return tuple(_why_not(kernel, op, machine) for op in kernel.target.opcodes if op not in used)


def _why_not(kernel: Kernel, opcode: Opcode, machine: Machine) -> Diagnostic:
    place = place_of(kernel, "extensions", "target")
    useless = f"the opcode `{opcode.name}` is of no use to instruction selection"
    unused = f"the opcode `{opcode.name}` is not used by this kernel"
    primitives = [match.primitive for match in recognise(opcode, machine.word)]
    if not primitives:
        return Diagnostic(useless, place, "it computes no operation that the kernels have", _KNOWN)
    if kernel.choices.language == "c":
        return Diagnostic(unused, place, "C cannot use added opcodes", "set `language = asm`")
    if any(match.opcode == opcode for match in machine.matches):
        cause = "the algorithms that were chosen do not need it"
        return Diagnostic(unused, place, cause, _served_by(primitives[0]))
    for rival in machine.matches:
        if rival.primitive in primitives and rival.opcode.cycles <= opcode.cycles:
            return Diagnostic(unused, place, f"`{rival.opcode.name}` does the same, and no slower")
    if primitives[0].is_shift and machine.carry_chain is None:
        return Diagnostic(useless, place, "this instruction set already shifts by a register")
    cause = "the back end cannot give it the registers that it needs"
    way_out = "let its operands range over more registers, and keep it off the pointer registers"
    return Diagnostic(useless, place, cause, way_out)


def _served_by(primitive: Primitive) -> str:
    if primitive.is_shift:
        return f"{_EUCLID}, {_SHIFTS}"
    if primitive is Primitive.TOP_BIT:
        return _EUCLID
    if primitive.is_product or primitive is Primitive.REVERSE:
        return _PRODUCTS
    return "`sqr = clmul` uses it"
