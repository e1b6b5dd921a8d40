"""Times each function on seeded inputs, and checks every answer that it times."""

import dataclasses
import random
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from statistics import mean

from curvesmith.measure.session import Result, Session, open_session
from curvesmith.model import Curve, ExtensionField, FiniteField, Kernel
from curvesmith.verify.reference import Group, field_of

_FORMAT = 1
_SEED = 163
# Of field operations and of point operations. With 16 scalars, the mean of double-and-add, which
# varies most, has a standard error of about 1%.
_SAMPLES = {"constant": (8, 3), "variable": (64, 16)}
_RUNS = 25


@dataclass(frozen=True)
class Spread:
    min: int
    mean: int
    max: int


@dataclass(frozen=True)
class KnownAnswer:
    """A call, and what the reference interpreter says that it gives."""

    function: str
    inputs: tuple[bytes, ...]
    output: bytes


@dataclass(frozen=True)
class Measurement:
    target: str
    method: str
    unit: str  # "cycles", or "nanoseconds" on a host with no cycle counter
    flash: int  # the kernel's code and constants, with the library routines that it pulls in
    ram: int  # its static data and its deepest stack
    cycles: Mapping[str, Spread]
    known_answer: KnownAnswer  # a public key, or a product where the kernel has no points

    def to_json(self) -> dict[str, object]:
        """The object that `bench --json` prints."""
        return {
            "format": _FORMAT,
            "target": self.target,
            "method": self.method,
            **({} if self.unit == "cycles" else {"unit": self.unit}),
            "flash": self.flash,
            "ram": self.ram,
            "cycles": {name: dataclasses.asdict(spread) for name, spread in self.cycles.items()},
        }


def bench(
    kernel: Kernel, prefix: str, files: Mapping[str, str], only: Collection[str] | None = None
) -> Measurement:
    """Build the kernel and measure it. Raises ProofFailedError if it gives a wrong answer.

    A function that is not among `only` runs once, for its answer and its stack.
    """
    with open_session(kernel, prefix, files, caches=True) as session:
        cases = known_answers(session)
        timings: dict[str, list[int]] = {}
        for case in cases:
            if only is None or case.function in only or case.function not in timings:
                timings.setdefault(case.function, []).append(checked_call(session, case).cycles)
    program = session.program
    shown = "public_key" if "public_key" in timings else "fe_mul"
    return Measurement(
        target=kernel.target.name,
        method=program.method,
        unit=program.unit,
        flash=program.flash,
        ram=program.static_ram + session.deepest_stack,
        cycles={
            name: Spread(min(times), round(mean(times)), max(times))
            for name, times in timings.items()
            if only is None or name in only
        },
        known_answer=next(case for case in cases if case.function == shown),
    )


def checked_call(session: Session, case: KnownAnswer) -> Result:
    result = session.call(case.function, *case.inputs, runs=_RUNS)
    if result.status or result.output != case.output:
        raise session.failure(
            case.function,
            case.inputs,
            "gave a wrong answer",
            f"expected: {case.output.hex() or 'status 0'}",
            f"got:      {f'status {result.status}' if result.status else result.output.hex()}",
        )
    return result


def known_answers(session: Session) -> Sequence[KnownAnswer]:
    kernel = session.kernel
    curve = kernel.curve if "public_key" in session.functions else None
    cases = _known_answers(kernel.field, curve, kernel.choices.timing or "constant")
    return [case for case in cases if case.function in session.functions]


# The reference interpreter is slow, and `explore` asks it the same for each combination.
@lru_cache(maxsize=4)
def _known_answers(field: FiniteField, curve: Curve | None, timing: str) -> Sequence[KnownAnswer]:
    rng, (field_samples, point_samples) = random.Random(_SEED), _SAMPLES[timing]
    cases = list(_field_cases(field, rng, field_samples))
    if curve:
        cases += _point_cases(curve, rng, point_samples)
    return cases


def _field_cases(spec: FiniteField, rng: random.Random, samples: int) -> Iterator[KnownAnswer]:
    field = field_of(spec)

    def case(function: str, answer: int, *operands: int) -> KnownAnswer:
        return KnownAnswer(function, tuple(map(field.encode, operands)), field.encode(answer))

    for _ in range(samples):
        a, b = (rng.randrange(1, spec.size) for _ in range(2))
        yield case("fe_add", field.add(a, b), a, b)
        if isinstance(spec, ExtensionField):  # in a binary field it is fe_add
            yield case("fe_sub", field.sub(a, b), a, b)
        yield case("fe_mul", field.mul(a, b), a, b)
        yield case("fe_sqr", field.sqr(a), a)
        yield case("fe_inv", field.inv(a), a)


def _point_cases(curve: Curve, rng: random.Random, samples: int) -> Iterator[KnownAnswer]:
    group = Group(curve)
    for _ in range(samples):
        private, k = (rng.randrange(1, curve.order) for _ in range(2))
        point = group.multiply(private, group.generator)
        public, product = group.encode(point), group.encode(group.multiply(k, point))
        yield KnownAnswer("point_mul", (k.to_bytes(curve.scalar_bytes), public), product)
        yield KnownAnswer("public_key", (private.to_bytes(curve.scalar_bytes),), public)
        yield KnownAnswer("point_check", (public,), b"")
