"""Runs `base_multiply`, `joint_multiply` and `affine_sum` alone, with any option.

A session calls only the names of the API, so each stands behind one whose buffers are large enough.
"""

import tempfile
from collections import ChainMap
from dataclasses import replace
from functools import cache
from pathlib import Path

from curvesmith.dsl import load_kernel
from curvesmith.generator import Generated, emit, search
from curvesmith.generator.algorithms import multiples
from curvesmith.generator.algorithms.api import build_routines
from curvesmith.generator.footprint import Meter
from curvesmith.generator.ir.routines import Assign, Names, Return, Routine, invoke
from curvesmith.generator.program import link
from curvesmith.generator.space import Space
from tests.support.kernels import Sources, spell

_NAMES = Names("ec")
_OUT, _K = _NAMES.bytes_out("out", "POINT_BYTES"), _NAMES.bytes_in("k", "SCALAR_BYTES")
_P, _Q = (_NAMES.bytes_in(name, "POINT_BYTES") for name in "pq")
_TWO = replace(_P, length="2 * EC_POINT_BYTES")


def _read(x, y, point):
    return [
        invoke("fe_from_bytes", x, f"{point} + 1"),
        invoke("fe_from_bytes", y, f"{point} + 1 + EC_FE_BYTES"),
    ]


def _probe(name, inputs, body, elements, status="0"):
    written = [
        Assign("out[0]", "4"),
        invoke("fe_to_bytes", "out + 1", "&x"),
        invoke("fe_to_bytes", "out + 1 + EC_FE_BYTES", "&y"),
    ]
    body = [*body, *written, Return(status)]
    return Routine(name, "a probe", (_OUT, *inputs), body, ("x", "y", *elements), returns="int")


_JOINT = Assign("status", invoke("joint_multiply", "&x", "p", "k", "&x", "&y"), "const int")
_SUM = Assign("status", invoke("affine_sum", "&x", "&y", "&qx", "&qy", "k[0]"), "const int")
_BOTH = [*_read("&x", "&y", "p"), *_read("&qx", "&qy", "p + EC_POINT_BYTES")]
_PROBES = (
    _probe("public_key", [_K], [invoke("base_multiply", "&x", "&y", "k")], ()),
    _probe("elgamal_encrypt", [_P, _Q, _K], [*_read("&x", "&y", "q"), _JOINT], (), "status"),
    _probe("elgamal_decrypt", [_TWO, _K], [*_BOTH, _SUM], ("qx", "qy"), "status"),
)


class Multiples:
    """Points are encoded, and None is the point at infinity."""

    def __init__(self, session):
        self._session, self._curve = session, session.kernel.curve
        self._element = self._curve.field.element_bytes
        self.cycles = {"base": set(), "joint": set(), "sum": set()}

    def base(self, k):
        return self._call("base", "public_key", self._scalar(k))

    def joint(self, u1, u2, q):
        """Its x alone."""
        padded = self._scalar(u1).ljust(len(q), b"\0")
        point = self._call("joint", "elgamal_encrypt", padded, q, self._scalar(u2))
        return point and point[1 : 1 + self._element]

    def sum(self, p, q, subtract):
        flag = bytes([subtract]) * self._curve.scalar_bytes
        return self._call("sum", "elgamal_decrypt", p + q, flag)

    def _scalar(self, k):
        return k.to_bytes(self._curve.scalar_bytes)

    def _call(self, what, name, *inputs):
        result = self._session.call(name, *inputs)
        self.cycles[what].add(result.cycles)
        assert result.status in (0, 1)
        return None if result.status else result.output


@cache
def _design(curve, target, settings):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "test.curve")
        path.write_text(spell(curve))
        kernel = load_kernel(str(path), target=target, settings=(*settings, "api=field,point"))
    space = Space(kernel, _NAMES)
    return space, search.shortlist(space)[0]


def options(curve, target, *settings):
    space, design = _design(curve, target, settings)
    return multiples.options(replace(space.kernel, choices=replace(design.choices, api=None)))


def probes(curve, target, option, *settings):
    space, design = _design(curve, target, settings)
    kernel, backend = replace(space.kernel, choices=design.choices), space.backend
    added = [*multiples.routines(kernel, _NAMES, backend.machine, option), *_PROBES]
    routines = build_routines(kernel, _NAMES, backend.machine) | {r.name: r for r in added}
    table = multiples.kernels(kernel, backend.machine, option)
    kernels = ChainMap(table, space._kernels(design.arithmetic))
    program = link(["point_mul", *(probe.name for probe in _PROBES)], kernels, routines)
    meter = Meter(kernel, backend)
    program = meter.with_wiping(program)
    size = meter.measure(program)
    files = emit.emit(kernel, _NAMES, backend, replace(design, program=program, footprint=size))
    return Sources("ec", Generated(kernel, files, size.flash, size.ram, size.asm_flash, 0, None))
