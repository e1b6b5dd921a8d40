"""What a compiler will make of the C.

Sizes are upper estimates for one compiler and its flags, and the tests hold them against it. Cycles
serve only to rank designs.
"""

from dataclasses import dataclass, replace

from curvesmith.generator.backends.backend import Cost
from curvesmith.generator.ir.words import (
    Call,
    Compute,
    Function,
    Load,
    Lookup,
    Loop,
    Op,
    Opcode,
    Storage,
    Store,
    Value,
    walk,
)
from curvesmith.generator.machine import Machine
from curvesmith.model import Target


@dataclass(frozen=True)
class Detail:
    """Bytes of code for the parts of a routine, on the cores whose flash is short."""

    function: int  # without a frame
    frame: int
    thin: int
    name: int  # an argument that is a parameter or a number
    address: int  # one that is a local, or a part of something
    computed: int  # any other
    opaque: int  # what a call through a volatile pointer adds
    near_constant: int  # stored in an element that displacements reach
    far_constant: int
    loop: int
    block: int  # a copy or a clearing
    statement: int
    operator: int
    subscript: int
    wide: int  # what a statement on 32 or 64 bits adds


@dataclass(frozen=True)
class Compiler:
    """Bytes of code for each construct, and bytes of stack."""

    name: str
    register_bits: int
    function: int  # prologue and epilogue
    operation: int
    shift: int
    near_access: int  # at a fixed offset that fits in the instruction
    reach: int  # the largest such offset
    computed_access: int
    loop: int
    call: int
    argument: int
    statement: int  # on integers, in a routine
    constant_store: int
    library: int  # memset, memcpy, and start-up code for constants
    alignment: int
    saved: int  # stack: the return address, saved registers and a few spills
    thin: int  # the same, where next to none are saved
    constants_take_ram: bool
    multiply_cycles: int  # with the spills that its many operands bring
    # Stack for each sum that is longer than a register: gcc does not use such spill slots again.
    wide_spill: int = 0
    detail: Detail | None = None


_AVR_GCC = Compiler(
    "avr-gcc -Os",
    register_bits=8,
    function=60,
    operation=3,
    shift=8,
    near_access=5,
    reach=48,
    computed_access=14,
    loop=20,
    call=4,
    argument=6,
    statement=16,
    constant_store=6,
    library=80,
    alignment=2,
    saved=24,
    thin=14,
    constants_take_ram=True,
    multiply_cycles=4,
    wide_spill=1,
    detail=Detail(
        function=20,
        frame=40,
        thin=32,
        name=2,
        address=7,
        computed=12,
        opaque=8,
        near_constant=5,
        far_constant=13,
        loop=12,
        block=14,
        statement=5,
        operator=3,
        subscript=5,
        wide=56,
    ),
)
_HOST_GCC = Compiler(
    "gcc -O2 on a 64-bit host",
    register_bits=64,
    function=80,
    operation=7,
    shift=7,
    near_access=7,
    reach=2**31,
    computed_access=16,
    loop=60,
    call=6,
    argument=8,
    statement=32,
    constant_store=16,
    library=256,
    alignment=32,
    saved=128,
    thin=96,
    constants_take_ram=False,
    multiply_cycles=1,
)
_THUMB_GCC = Compiler(
    "arm-none-eabi-gcc -Os",
    register_bits=32,
    function=32,
    operation=5,
    shift=5,
    near_access=4,
    reach=30,
    computed_access=10,
    loop=20,
    call=4,
    argument=4,
    statement=16,
    constant_store=8,
    library=512,
    alignment=4,
    saved=56,
    thin=48,
    constants_take_ram=False,
    multiply_cycles=7,
    wide_spill=8,
    detail=Detail(
        function=12,
        frame=8,
        thin=20,
        name=2,
        address=3,
        computed=8,
        opaque=8,
        near_constant=8,
        far_constant=8,
        loop=12,
        block=20,
        statement=3,
        operator=3,
        subscript=2,
        wide=6,
    ),
)
_THUMB2_GCC = replace(_THUMB_GCC, multiply_cycles=2, wide_spill=2)
_ARM_GCC = replace(
    _THUMB_GCC, wide_spill=2, loop=28, argument=5, statement=24, constant_store=12, detail=None
)
_RISCV_CLANG = replace(
    _THUMB2_GCC,
    name="clang -Os",
    function=64,
    call=8,
    statement=20,
    saved=80,
    thin=64,
    detail=Detail(
        function=28,
        frame=8,
        thin=20,
        name=2,
        address=4,
        computed=10,
        opaque=12,
        near_constant=12,
        far_constant=12,
        loop=16,
        block=24,
        statement=3,
        operator=3,
        subscript=2,
        wide=8,
    ),
)
_SUMS = (Opcode.ADD, Opcode.SUB)
_ACCESS_CYCLES = {8: 3, 32: 2, 64: 1}  # by the width of a register
_COMPILERS = {"avr": _AVR_GCC, "thumb1": _THUMB_GCC, "thumb2": _THUMB2_GCC, "arm": _ARM_GCC}
_COMPILERS |= {"riscv": _RISCV_CLANG, "x86_64": _HOST_GCC, "aarch64": _HOST_GCC}


def compiler_for(target: Target) -> Compiler:
    return _COMPILERS[target.isa] if target.isa else _HOST_GCC


def of_kernel(compiler: Compiler, function: Function, body: list[Op], machine: Machine) -> Cost:
    def cycles_at(count: int) -> int:
        ops = walk(body, count=count)
        return compiler.function // 4 + sum(n * _cycles(compiler, op, count) for op, n in ops)

    arrays = sum(array.size for array in function.locals) * machine.word // 8
    flash = compiler.function + sum(_code(compiler, op, arrays) for op, _ in walk(body))
    cycles = cycles_at(0)
    sums = [op for op, _ in walk(body) if isinstance(op, Compute) and op.opcode in _SUMS]
    widest = max([machine.word, compiler.register_bits, *(op.defined()[0].bits for op in sums)])
    spills = _most_alive(body) * widest // 8
    spills += compiler.wide_spill * sum(_registers(compiler, op) > 1 for op in sums)
    padding = compiler.alignment * len(function.locals)
    return Cost(cycles, flash, compiler.saved + arrays + padding + spills, cycles_at(1) - cycles)


def unoptimised_stack(compiler: Compiler, function: Function, body: list[Op], word: int) -> int:
    """At -O0, where every value has a place of its own."""
    values = (value for op, _ in walk(body) for value in op.defined())
    slots = sum(max(value.bits, min(compiler.register_bits, 32)) // 8 for value in values)
    arrays = sum(array.size * word // 8 + compiler.alignment for array in function.locals)
    return compiler.saved + arrays + slots


def _code(compiler: Compiler, op: Op, frame: int) -> int:
    match op:
        case Load() | Store():
            cell = op.cell
            offset = frame if cell.array.storage is Storage.LOCAL else cell.index
            is_near = cell.is_fixed and isinstance(offset, int) and offset <= compiler.reach
            return compiler.near_access if is_near else compiler.computed_access
        case Lookup():
            return compiler.computed_access
        case Loop():
            return compiler.loop
        case Call():
            return compiler.call + compiler.argument * (len(op.pointers) + len(op.operands))
        case Compute(opcode=Opcode.SHL | Opcode.SHR | Opcode.MUL):
            return compiler.shift
        case Compute(opcode=Opcode.SHL_BY | Opcode.SHR_BY | Opcode.ABOVE):
            return 2 * compiler.shift
        case Compute(opcode=Opcode.SUB):  # with the long constant of a division step
            return 2 * compiler.operation * _registers(compiler, op)
        case Compute():
            return compiler.operation * _registers(compiler, op)
    return 0


def _cycles(compiler: Compiler, op: Op, count: int) -> int:
    is_narrow = compiler.register_bits == 8
    match op:
        case Load() | Store() | Lookup():
            return _ACCESS_CYCLES[compiler.register_bits]
        case Loop():
            return op.turns_at(count) * (4 if is_narrow else 1)
        case Call():
            return 2 + len(op.pointers) + len(op.operands)
        case Compute(opcode=Opcode.MUL):
            return compiler.multiply_cycles
        case Compute(opcode=Opcode.SHL | Opcode.SHR):
            return 4 if is_narrow else 1
        case Compute(opcode=Opcode.SHL_BY | Opcode.SHR_BY):
            return 24 if is_narrow else 1  # a loop over an int, at the mean shift
        case Compute() if op.opcode is not Opcode.RESIZE:
            return _registers(compiler, op)
    return 0


def _registers(compiler: Compiler, op: Compute) -> int:
    return -(-op.defined()[0].bits // compiler.register_bits)


def _most_alive(body: list[Op]) -> int:
    alive: set[Value] = set()
    most = 0
    for op, _ in reversed(list(walk(body))):
        alive.difference_update(op.defined())
        alive.update(op.used())
        most = max(most, len(alive))
    return most
