"""Runs the hash, the nonces and DER alone, for any order, with no curve under them."""

from dataclasses import replace

from curvesmith.dsl import load_kernel
from curvesmith.generator.algorithms import validate
from curvesmith.generator.algorithms.protocols import der, nonces, sha256
from curvesmith.generator.backends.c import files
from curvesmith.generator.footprint import Meter
from curvesmith.generator.ir.routines import Names
from curvesmith.generator.program import link
from curvesmith.generator.space import Space
from curvesmith.measure import open_session
from tests.support.kernels import STRICT

NAMES = Names("ec")
ENCODING, SIGNATURE = 1, 5


class Probe:
    """A session calls only the names of the API, so a test's own `routines` must take those."""

    def __init__(self, order, target, exported, routines=(), settings=()):
        space = Space(load_kernel("k163", target=target, settings=("api=field", *settings)), NAMES)
        curve = replace(space.kernel.curve, order=order)
        self.kernel = kernel = replace(space.kernel, curve=curve)
        backend, machine = space.backend, space.backend.machine
        known = [validate.scalar_check(NAMES, curve)]
        for module in (sha256, nonces, der):
            known += module.routines(kernel, NAMES, machine)
        known += routines
        program = link(exported, sha256.kernels(kernel, machine), {r.name: r for r in known})
        self.footprint = Meter(kernel, backend).measure(program)
        context = {"prefix": "ec", "title": "", "field": [], "layout": [], "guard": None}
        context |= {"words": 1, "degree": 8}
        self.files = {
            "ec.h": _header(curve, [program.routines[name] for name in exported]),
            "ec.c": files.source(program, NAMES, backend, context),
            "ec_asm.S": backend.assembly(program, context),
        }

    def start(self, flags=(), **options):
        return open_session(self.kernel, "ec", self.files, flags=(*STRICT, *flags), **options)


def _header(curve, exported):
    macros = {
        "SCALAR_BYTES": curve.scalar_bytes,
        "SIGNATURE_BYTES": 2 * curve.scalar_bytes,
        "DER_MAX_BYTES": der.max_bytes(curve),
        "ERROR_ENCODING": ENCODING,
        "ERROR_SCALAR": 2,
        "ERROR_SIGNATURE": SIGNATURE,
    }
    lines = ["#include <stddef.h>", "#include <stdint.h>", "typedef struct { char w; } ec_fe;"]
    lines += [f"#define EC_{name} {value}" for name, value in macros.items()]
    lines += [f"int ec_{r.name}({', '.join(map(str, r.parameters))});" for r in exported]
    return "\n".join(lines) + "\n"
