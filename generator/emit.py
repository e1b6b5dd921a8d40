"""The three source files, and what their banners say."""

import textwrap

from curvesmith.algebra import gf2, oef
from curvesmith.generator import macros, options
from curvesmith.generator.backends.backend import Backend, wrap
from curvesmith.generator.backends.c import estimates, files
from curvesmith.generator.extensions import usage
from curvesmith.generator.ir.routines import Names
from curvesmith.generator.machine import Machine
from curvesmith.generator.space import Design
from curvesmith.model import BinaryField, Curve, FiniteField, Kernel

_DIGITS_PER_LINE = 72
_INVARIANT = "every function needs that, and keeps it so."
_GUARDS = {
    "x86_64": {
        "macro": "__x86_64__",
        "message": "This kernel has x86-64 assembly. Build it with a compiler for that CPU.",
    },
    "aarch64": {
        "macro": "__AARCH64EL__",
        "message": "This kernel has little-endian AArch64 assembly. Build it for that CPU.",
    },
    "avr": {
        "macro": "__AVR_HAVE_JMP_CALL__",
        "message": "This kernel has AVR assembly. Build it with avr-gcc and its -mmcu option.",
    },
    "arm": {
        "macro": "__ARM_ARCH_ISA_ARM",
        "message": "This kernel has ARM assembly. Build it with the -mcpu option of its target.",
    },
    "riscv": {
        "macro": "__riscv",
        "message": "This kernel has RISC-V assembly. Build it for rv32imc, with -mabi=ilp32.",
    },
    "thumb1": {
        "macro": "__thumb__",
        "message": "This kernel has Thumb assembly. Build it with -mthumb and its -mcpu option.",
    },
    "thumb2": {
        "macro": "__thumb2__",
        "message": "This kernel has Thumb-2 assembly. Build it with -mthumb and its -mcpu option.",
    },
}


def emit(kernel: Kernel, names: Names, backend: Backend, design: Design) -> dict[str, str]:
    field, machine = kernel.field, backend.machine
    curve = kernel.curve if kernel.has_points else None
    subject = f"the curve {curve.name}" if curve else f"the field {field.name}"
    polynomial = wrap(_describe_field(field))
    context = {
        "prefix": names.prefix,
        "PREFIX": names.prefix.upper(),
        "title": f"arithmetic on {subject}, for target {kernel.target.name}",
        "field": polynomial,
        "description": [
            polynomial,
            *([_describe_curve(curve)] if curve else []),
            _describe_choices(kernel),
            *_describe_multiples(design),
            *usage.describe(kernel, design.program, machine),
            _describe_timing(kernel),
            _describe_size(kernel, design),
        ],
        "guard": _GUARDS[kernel.target.isa or ""] if backend.writes_assembly else None,
        "degree": field.degree,
        "layout": _describe_layout(field, machine),
        "word": machine.word,
        "words": machine.element_words(field),
        "sizes": macros.sizes(kernel, design.program),
        "intervals": macros.intervals(kernel, design.interval),
        "errors": macros.errors(kernel, design.program),
    }
    return {
        f"{names.prefix}.h": files.header(design.program, names, machine.word, context),
        f"{names.prefix}.c": files.source(design.program, names, backend, context),
        f"{names.prefix}_asm.S": backend.assembly(design.program, context),
    }


def _describe_field(field: FiniteField) -> str:
    if isinstance(field, BinaryField):
        return f"GF(2^{field.degree}), modulo f = {gf2.format_polynomial(field.polynomial)}"
    n = field.prime.bit_length()
    prime = f"p = {field.prime} = 2^{n} - {(1 << n) - field.prime}"
    return f"GF(p^{field.degree}) with {prime}, modulo f = {oef.format_modulus(field)}"


def _describe_layout(field: FiniteField, machine: Machine) -> list[str]:
    if isinstance(field, BinaryField):
        return [
            "A field element. Bit i is the coefficient of x^i, and the lowest word comes first.",
            f"The bits from {field.degree} up are zero: {_INVARIANT}",
        ]
    each = machine.words(field.prime.bit_length())
    place = f"the {each} words from w[{each} * i], lowest first" if each > 1 else "w[i]"
    return [
        f"A field element. The coefficient of x^i is {place}.",
        f"Each is below {field.prime}: {_INVARIANT}",
    ]


def _describe_curve(curve: Curve) -> list[str]:
    field = curve.field
    equation = (
        "y^2 + xy = x^3 + ax^2 + b" if isinstance(field, BinaryField) else "y^2 = x^3 + ax + b"
    )
    lines = [f"{equation}, with a base point G of prime order n:"]
    values = {"a": curve.a, "b": curve.b, "Gx": curve.gx, "Gy": curve.gy, "n": curve.order}
    for name, value in values.items():
        if name != "n" and not isinstance(field, BinaryField):
            lead = f"  {name:<2} = "
            text = oef.format_element(value, field)
            lines += textwrap.wrap(
                text, len(lead) + _DIGITS_PER_LINE, initial_indent=lead, subsequent_indent=" " * 7
            )
            continue
        digits = f"{value:x}"
        for start in range(0, len(digits), _DIGITS_PER_LINE):
            lead = " " * 9 if start else f"  {name:<2} = {'0x' if value > 1 else ''}"
            lines.append(lead + digits[start : start + _DIGITS_PER_LINE])
    return [*lines, f"  cofactor {curve.cofactor}"]


def _describe_choices(kernel: Kernel) -> list[str]:
    spelled = kernel.choices.spelled()
    width = max(map(len, spelled))
    return ["Choices:", *(f"  {key:<{width}} = {value}" for key, value in spelled.items())]


def _describe_multiples(design: Design) -> list[list[str]]:
    text = f"Multiples of G: {design.option}, which is the most that max_flash and max_ram allow."
    return [wrap(text)] if "base_multiply" in design.program.routines else []


def _describe_timing(kernel: Kernel) -> list[str]:
    if kernel.choices.timing == "variable":
        return wrap("Timing: variable. The time that this code takes may reveal its operands.")
    if options.may_index_constants(kernel):
        cache = "Memory is taken to have no cache, so addresses may depend on them."
    elif options.may_index(kernel):
        cache = "Flash is taken to have a cache and RAM none, so only addresses in RAM may."
    else:
        cache = "Memory is taken to have a cache, so no address does either."
    has_protocols = {*kernel.api} - {"field", "point"}
    secrets = f"{'Keys, nonces, messages' if has_protocols else 'Scalars'} and field elements"
    multiplier = (
        "An integer multiply is taken to last the same time for all operands."
        if options.may_multiply(kernel)
        else "No integer multiply that may finish early sees one."
        if not isinstance(kernel.field, BinaryField)
        else "No integer multiply sees one."
    )
    return wrap(
        f"Timing: constant. {secrets} are secrets, and return codes are public. "
        f"No branch depends on secrets. {cache} {multiplier} "
        "The C compiler is trusted not to turn masks into branches"
        f"{'' if options.may_multiply(kernel) else ', or shifts into multiplies'}."
    )


def _describe_size(kernel: Kernel, design: Design) -> list[str]:
    size, compiler = design.footprint, estimates.compiler_for(kernel.target).name
    exact = f" The assembly is exactly {size.asm_flash} bytes." if size.asm_flash else ""
    return wrap(
        f"Size: at most {size.flash} bytes of code and constants, and {size.ram} bytes of static "
        f"data and stack. These are upper estimates for {compiler}.{exact}"
    )
