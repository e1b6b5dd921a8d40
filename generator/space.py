"""The designs that one kernel leaves open. Each part is built when it is first needed, and once."""

from collections import ChainMap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, NamedTuple

from curvesmith.generator import options, sharing, watchdog
from curvesmith.generator.algorithms import api, halving, multiples, rolled
from curvesmith.generator.algorithms.kernels import FieldKernels
from curvesmith.generator.algorithms.oef.kernels import ExtensionKernels
from curvesmith.generator.algorithms.protocols import library
from curvesmith.generator.algorithms.vector import fused, scans
from curvesmith.generator.backends import aarch64, mac2424, x86_64
from curvesmith.generator.backends.arm import ArmBackend
from curvesmith.generator.backends.avr import AvrBackend
from curvesmith.generator.backends.backend import Backend
from curvesmith.generator.backends.c import CBackend
from curvesmith.generator.backends.riscv import RiscvBackend
from curvesmith.generator.backends.vector.backend import VectorBackend
from curvesmith.generator.choices import extension, field, inversion, points
from curvesmith.generator.choices.arithmetic import Arithmetic
from curvesmith.generator.choices.points import Method
from curvesmith.generator.costs.counting import PriceList
from curvesmith.generator.costs.model import Prices, Work
from curvesmith.generator.footprint import Footprint, Meter
from curvesmith.generator.ir.routines import Names, Routine, Tally, tally
from curvesmith.generator.ir.words import Function
from curvesmith.generator.powers import Planner, Powers
from curvesmith.generator.program import Program, link
from curvesmith.generator.sharing import Sharer, Sharing
from curvesmith.model import Algorithm, BinaryField, Choices, Kernel, binary
from curvesmith.targets import is_mac2424

_VECTOR_CORES = {"x86_64": x86_64.CORE, "aarch64": aarch64.CORE}


class Plan(NamedTuple):
    """The choices that shape the routines above them."""

    inv: Algorithm
    method: Method | None  # None where no points are multiplied


class Speed(NamedTuple):
    """Cycles by the model. The second decides where there are no points."""

    cycles: float  # of point_mul; without it, of one fe_mul and one fe_sqr
    inversion: float


@dataclass(frozen=True)
class Design:
    arithmetic: Arithmetic
    plan: Plan
    option: multiples.Option
    choices: Choices
    speed: Speed
    program: Program
    footprint: Footprint
    interval: watchdog.Interval | None  # if there is a hook
    sharing: Sharing | None = None


class Space:
    """Raises InputError if the kernel's choices conflict."""

    def __init__(self, kernel: Kernel, names: Names) -> None:
        self.kernel = kernel = options.settle(kernel)
        self.names = names
        self.backend = _backend_for(kernel, names)
        tiers = field.tiers if isinstance(kernel.field, BinaryField) else extension.tiers
        self.tiers = tiers(kernel, self.backend.machine)
        self.inverters, self.methods = inversion.inverters(kernel), points.methods(kernel)
        methods: list[Method | None] = [*self.methods] or [None]
        self.plans = [Plan(inv, method) for method in methods for inv in self.inverters]
        self._exported = api.exported(kernel)
        self._meter = Meter(kernel, self.backend)
        self._kernels = cache(self._build_kernels)
        self._routines = cache(self._build_routines)
        self._multiples = cache(self._build_multiples)
        self._price_list = cache(lambda a: PriceList(kernel, self.backend, self._kernels(a)))
        self.inversion = cache(self._tally_inversion)
        self.point_mul = cache(self._tally_point_mul)
        self.prices = cache(self._prices)
        self.work = cache(self._work)
        self._sharer = Sharer(names)
        self._sharings = cache(self._list_sharings)
        self._shared_point_mul = cache(self._tally_shared_point_mul)
        self._fused_point_mul = cache(self._tally_fused_point_mul)
        self.design = cache(self._design)

    def speed(self, arithmetic: Arithmetic, plan: Plan, shared: Sharing | None = None) -> Speed:
        """It takes counts and the cycles of the kernels, and links nothing."""
        prices = self.prices(arithmetic, plan.inv)
        if plan.method is None:
            return Speed(prices.mul + prices.sqr, prices.inv)
        if fused.is_asked(arithmetic.reduce):
            work = self._price_list(arithmetic).work(self._fused_point_mul(plan.method))
            return Speed(work.cost(prices), prices.inv)
        if shared:
            work = self._price_list(arithmetic).work(self._shared_point_mul(plan.method, shared))
            return Speed(work.cost(prices), prices.inv)
        return Speed(self.work(arithmetic, plan.method).cost(prices), prices.inv)

    def best_speed(self, arithmetic: Arithmetic, plan: Plan) -> Speed:
        """With products that share work, if the multiplier is among the fastest."""
        is_fast = self.prices(arithmetic, plan.inv).mul <= self._fastest_mul * sharing.MOST_GAIN
        ways = self._sharings(arithmetic) if is_fast else []
        return min(self.speed(arithmetic, plan, way) for way in (None, *ways[:1]))

    @cached_property
    def _fastest_mul(self) -> float:
        return min(self.prices(arithmetic, self.inverters[0]).mul for arithmetic in self.tiers[0])

    def with_sharing(self, design: Design) -> Iterator[Design]:
        """The same design with products that share work, from the one that takes most memory."""
        most = self.speed(design.arithmetic, design.plan).cycles * (1 - sharing.LEAST_GAIN)
        for shared in self._sharings(design.arithmetic):
            if self.speed(design.arithmetic, design.plan, shared).cycles < most:
                yield self.design(design.arithmetic, design.plan, design.option, shared)

    def footprint(self, arithmetic: Arithmetic) -> Footprint:
        """Of the multiplier and the squarer alone."""
        return self._meter.measure(link(("fe_mul", "fe_sqr"), self._kernels(arithmetic), {}))

    def with_tables(self, design: Design) -> Iterator[Design]:
        """The same design with faster multiples of G, from the one that takes most memory."""
        if "base_multiply" in design.program.routines:
            for option in multiples.options(self._resolved(design.plan)):
                yield self.design(design.arithmetic, design.plan, option, design.sharing)

    def with_least_table(self, design: Design) -> Design:
        if "joint_add_base" not in design.program.routines:
            return design
        *tables, plain = multiples.options(self._resolved(design.plan))
        return self.design(design.arithmetic, design.plan, tables[-1] if tables else plain)

    def with_powers(self, design: Design, flash: float) -> Iterator[Design]:
        """The same design with kernels for many squarings in so much flash, the fastest first."""
        kernels, (_, sqr, reduce, _) = self._field_kernels, design.arithmetic
        if not isinstance(kernels, FieldKernels) or sqr is None:
            return
        ways = kernels.repeated_squares(sqr, reduce) + inversion.tables(self.kernel, kernels)
        prices, cycles = self._price_list(design.arithmetic), design.speed
        planner = Planner(design.program, design.plan.inv, kernels.field, self.backend, prices)
        hot = cycles.cycles if design.plan.method else cycles.inversion
        tables = sum(map(self.backend.table_size, design.program.tables()))
        for powers in planner.plans(ways, hot, flash, inversion.table_room(self.kernel) - tables):
            yield self.design(design.arithmetic, design.plan, design.option, design.sharing, powers)

    def _design(
        self,
        arithmetic: Arithmetic,
        plan: Plan,
        option: multiples.Option = multiples.PLAIN,
        shared: Sharing | None = None,
        powers: Powers | None = None,
    ) -> Design:
        protocols, of_base = self._protocols, self._multiples(plan, option)
        # A ChainMap builds no kernel until it is asked for, and writes to none of its maps.
        maps: Any = self._kernels(arithmetic), protocols.kernels, of_base.kernels
        routines = self._routines(plan) | protocols.routines | of_base.routines
        program = link(self._exported, ChainMap(*maps), routines)
        if shared:
            program = self._sharer.program(program, self._kernels(arithmetic), shared)
        if powers:
            program = powers.apply(program, self.names, binary(self.kernel.field))
        if fused.is_asked(arithmetic.reduce):
            program = self._fuser.program(program, arithmetic.mul)
        program = self._meter.with_wiping(program)
        interval = None
        if self.kernel.choices.watchdog == "hook":
            element = self.backend.machine.element_bytes(self.kernel.field)
            prices = self._price_list(arithmetic)
            program, interval = watchdog.add_calls(self.kernel, program, prices, element)
        mul, sqr, reduce, _ = arithmetic
        choices = replace(self._choices(plan), mul=mul, sqr=sqr, reduce=reduce)
        speed, size = self.speed(arithmetic, plan, shared), self._meter.measure(program)
        if powers:
            cycles = speed.cycles - (powers.saved if plan.method else 0)
            speed = Speed(cycles, speed.inversion - powers.saved_of_inversion)
        return Design(arithmetic, plan, option, choices, speed, program, size, interval, shared)

    def _list_sharings(self, arithmetic: Arithmetic) -> list[Sharing]:
        if not self.methods:
            return []
        kernels, prices = self._kernels(arithmetic), self._price_list(arithmetic)
        word, exports_mul = self.backend.machine.word, "fe_mul" in self._exported
        return sharing.ways(kernels, prices, self.names, word, exports_mul)

    def _tally_shared_point_mul(self, method: Method, shared: Sharing) -> Tally:
        routines = self._routines(Plan(self.inverters[0], method))
        routines = self._sharer.routines(["point_mul"], routines, shared)
        return tally("point_mul", routines, ("fe_inv",))

    def _tally_fused_point_mul(self, method: Method) -> Tally:
        routines = self._fuser.outline(self._routines(Plan(self.inverters[0], method)))
        return tally("point_mul", routines, ("fe_inv",))

    @cached_property
    def _fuser(self) -> fused.Fuser:
        return fused.Fuser(binary(self.kernel.field), self.backend.machine, self.names)

    def _prices(self, arithmetic: Arithmetic, inv: Algorithm) -> Prices:
        return self._price_list(arithmetic).prices(self.inversion(inv))

    def _work(self, arithmetic: Arithmetic, method: Method) -> Work:
        return self._price_list(arithmetic).work(self.point_mul(method))

    def _tally_inversion(self, inv: Algorithm) -> Tally:
        return tally("fe_inv", self._routines(Plan(inv, self.plans[0].method)))

    def _tally_point_mul(self, method: Method) -> Tally:
        return tally("point_mul", self._routines(Plan(self.inverters[0], method)), ("fe_inv",))

    @cached_property
    def _field_kernels(self) -> FieldKernels | ExtensionKernels:
        if isinstance(self.kernel.field, BinaryField):
            return FieldKernels(self.kernel.field, self.backend.machine)
        return ExtensionKernels(self.kernel.field, self.kernel.curve, self.backend.machine)

    @cached_property
    def _rolled_kernels(self) -> rolled.RolledKernels:
        return rolled.RolledKernels(binary(self.kernel.field), self.backend.machine)

    def _build_kernels(self, arithmetic: Arithmetic) -> Mapping[str, Function]:
        mul, sqr, reduce, loops = arithmetic
        if reduce.get("fused") is not None:
            return self._kernels(arithmetic._replace(reduce=Algorithm(reduce.name)))
        if isinstance(kernels := self._field_kernels, ExtensionKernels):
            return kernels.get(mul, reduce, loops)
        assert sqr is not None
        if rolled.has_loops(mul):
            return self._rolled_kernels.get(mul, sqr, reduce) | self._method_kernels
        return kernels.get(mul, sqr, reduce) | self._method_kernels

    @cached_property
    def _method_kernels(self) -> dict[str, Function]:
        scalars = (method.scalar for method in self.methods)
        machine = self.backend.machine
        of_scans = scans.kernels(machine, binary(self.kernel.field))
        return halving.kernels(self.kernel, machine, scalars) | of_scans

    def _build_routines(self, plan: Plan) -> dict[str, Routine]:
        return api.build_routines(self._resolved(plan), self.names, self.backend.machine)

    @cached_property
    def _protocols(self) -> library.Library:
        return library.of_protocols(self.kernel, self.names, self.backend.machine)

    def _build_multiples(self, plan: Plan, option: multiples.Option) -> library.Library:
        return library.of_multiples(self._resolved(plan), self.names, self.backend.machine, option)

    def _resolved(self, plan: Plan) -> Kernel:
        return replace(self.kernel, choices=self._choices(plan))

    def _choices(self, plan: Plan) -> Choices:
        choices = replace(self.kernel.choices, inv=plan.inv)
        if plan.method is None:
            return choices
        return replace(choices, coordinates=plan.method.coordinates, scalar=plan.method.scalar)


def _backend_for(kernel: Kernel, names: Names) -> Backend:
    if is_mac2424(kernel.target):
        mac2424.check(kernel)
        return mac2424.Mac2424Backend(kernel.target)
    choices, may_multiply = kernel.choices, options.may_multiply(kernel)
    if choices.language == "asm" and (core := _VECTOR_CORES.get(kernel.target.isa or "")):
        if x86_64.EXTENSION in kernel.target.extensions and core is x86_64.CORE:
            core = x86_64.WIDE_CORE
        return VectorBackend(core, kernel.target, names, may_multiply)
    if choices.language == "asm" and kernel.target.isa == "riscv":
        return RiscvBackend(kernel.target, names, may_multiply)
    if choices.language == "asm" and kernel.target.isa != "avr":
        return ArmBackend(kernel.target, names, may_multiply)
    if choices.language == "asm":
        return AvrBackend(names, may_multiply, kernel.target.opcodes)
    assert choices.word is not None
    return CBackend(kernel.target, choices.word, may_multiply)
