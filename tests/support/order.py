"""Arithmetic modulo any odd number, exported under names that a session can call."""

from dataclasses import replace
from functools import cache
from types import SimpleNamespace

from curvesmith.dsl import load_kernel
from curvesmith.generator import budget, emit, search
from curvesmith.generator.algorithms import order
from curvesmith.generator.ir.routines import Assign, Names, Return, Routine, invoke
from curvesmith.generator.program import link
from curvesmith.generator.space import Space
from tests.support.kernels import Sources

NAMES = Names("ec")


@cache
def probes(spec, target, *settings, n=None, cofactor=None, exported=True):
    """The field of a shipped curve, with that curve's order and cofactor or with others.

    The verifier would hold exported probes to the meanings of their names.
    """
    space, kernel, design = _field(spec, target, settings)
    curve, machine = kernel.curve, space.backend.machine
    curve = replace(curve, order=n or curve.order, cofactor=cofactor or curve.cofactor)
    kernel = replace(kernel, curve=curve)
    added = list(_probes(kernel, machine, curve.scalar_bytes))
    routines = {r.name: r for r in (*order.routines(kernel, NAMES, machine), *added)}
    program = link(
        [*design.program.exported, *(routine.name for routine in added)],
        {**design.program.functions, **order.kernels(kernel, machine)},
        {**design.program.routines, **routines},
    )
    if not exported:
        program = replace(program, exported=design.program.exported)
    files = emit.emit(kernel, NAMES, space.backend, replace(design, program=program))
    sizes = {"SCALAR": curve.scalar_bytes, "SEED": curve.scalar_bytes + 16}
    lines = "".join(f"#define EC_{name}_BYTES {size}\n" for name, size in sizes.items())
    lines += "#include <stddef.h>\n" * ("stddef.h" not in files["ec.h"])
    files["ec.h"] = files["ec.h"].replace("#define EC_FE_BYTES", f"{lines}#define EC_FE_BYTES", 1)
    return Sources("ec", SimpleNamespace(kernel=kernel, files=files))


@cache
def _field(spec, target, settings):
    """In its plainest form, which saves the search."""
    plain = "mul=shift_add" if spec[0] in "kb" else "mul=column"
    kernel = load_kernel(spec, target=target, settings=("api=field", plain, *settings))
    space = Space(kernel, NAMES)
    return space, *budget.choose(space.kernel, search.shortlist(space))


def _probes(kernel, machine, size):
    def probe(name, parameters, *body, elements=()):
        used = "".join(str(statement) for statement in body)
        residues = tuple(order.local(NAMES, kernel, machine, x) for x in "ab" if f"&{x}" in used)
        return Routine(name, "a probe", parameters, body, elements, (), "int", locals=residues)

    out, second = NAMES.bytes_out("out", 2 * size), f"out + {size}"
    k, nonce = NAMES.bytes_in("k", size), NAMES.bytes_in("nonce", size)
    digest = NAMES.string_in("digest")
    yield probe(  # k * nonce, and k + digest
        "ecdsa_sign_with_nonce",
        (out, k, *digest, nonce),
        invoke("sc_read", "&a", "k"),
        invoke("sc_read", "&b", "nonce"),
        invoke("sc_mul", "&b", "&a", "&b"),
        invoke("sc_write", "out", "&b"),
        invoke("sc_from_digest", "&b", "digest", "len"),
        invoke("sc_add", "&a", "&a", "&b"),
        invoke("sc_write", second, "&a"),
        Assign("is_zero", invoke("sc_is_zero", "&a"), "const uint8_t"),
        Return("is_zero"),
    )
    yield probe(  # 1 / k, and the cofactor times that
        "ecdsa_sign",
        (out, k, *digest),
        invoke("sc_read", "&a", "k"),
        invoke("sc_inv", "&a", "&a"),
        invoke("sc_write", "out", "&a"),
        invoke("scalar_times_cofactor", second, "out"),
        Return("len != 0 && digest[0] != 0"),
    )
    yield probe(  # the element at the start of the string, and the scalar from the seed after it
        "signature_from_der",
        (out, *digest),
        Assign("status", invoke("fe_from_bytes", "&x", "digest"), "const int"),
        invoke("sc_from_element", "&a", "&x"),
        invoke("sc_write", "out", "&a"),
        invoke("scalar_from_seed", second, "digest + EC_FE_BYTES"),
        Return("status != 0 || len == 0"),
        elements=("x",),
    )
