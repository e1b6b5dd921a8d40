"""What `api` needs beyond the field and the curve. Only the selected parts are built."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from curvesmith.generator.algorithms import ladder, multiples, order
from curvesmith.generator.algorithms.protocols import (
    compression,
    der,
    ecdh,
    ecdsa,
    elgamal,
    embedding,
    nonces,
    self_test,
    sha256,
)
from curvesmith.generator.algorithms.protocols.wiping import wiped
from curvesmith.generator.ir.routines import Names, Routine
from curvesmith.generator.ir.words import Function
from curvesmith.generator.machine import Machine
from curvesmith.model import Algorithm, Kernel

_ON_PLAINTEXTS = ("point_embed", "point_extract")
_ON_X_ALONE = (Algorithm("ladder"), Algorithm("lopez_dahab"))


class Library(NamedTuple):
    routines: dict[str, Routine]
    kernels: Mapping[str, Function]

    @staticmethod
    def of(routines: Iterable[Routine], kernels: Mapping[str, Function]) -> "Library":
        return Library({routine.name: routine for routine in routines}, kernels)


def of_protocols(kernel: Kernel, names: Names, machine: Machine) -> Library:
    """The same for every design."""
    api, curve = kernel.api, kernel.curve
    routines: list[Routine] = []
    kernels: dict[str, Function] = {}
    if api == kernel.full_api:
        routines += self_test.routines(names, kernel.field, curve)
    if "point" in api or "elgamal" in api:
        routines += compression.routines(kernel, names, machine)
    if "ecdh" in api or "ecdsa" in api:
        routines += order.routines(kernel, names, machine)
        kernels |= order.kernels(kernel, machine)
    if curve and "ecdh" in api:
        routines += ecdh.routines(names, curve)
    if "ecdsa" in api:
        for module in (ecdsa, der, nonces, sha256):
            routines += module.routines(kernel, names, machine)
        kernels |= sha256.kernels(kernel, machine)
    if curve and "elgamal" in api:
        routines += elgamal.routines(names, curve)
        for routine in embedding.routines(kernel, names, machine):
            routines += wiped(routine) if routine.name in _ON_PLAINTEXTS else [routine]
    return Library.of(routines, kernels)


def of_multiples(
    kernel: Kernel, names: Names, machine: Machine, option: multiples.Option
) -> Library:
    """For a kernel whose `coordinates` and `scalar` are chosen."""
    if not kernel.has_points:
        return Library({}, {})
    routines = multiples.routines(kernel, names, machine, option)
    if (kernel.choices.scalar, kernel.choices.coordinates) == _ON_X_ALONE:
        routines = [*routines, ladder.multiply_in_place(names)]
    return Library.of(routines, multiples.kernels(kernel, machine, option))
