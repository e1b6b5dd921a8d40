"""Where the cycles of one call go."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from curvesmith.errors import CurvesmithError, Diagnostic
from curvesmith.measure.api import PROTOCOLS
from curvesmith.measure.benchmark import checked_call
from curvesmith.measure.cases import known_answers
from curvesmith.measure.runner import CacheUse
from curvesmith.measure.session import Session, open_session
from curvesmith.model import Kernel
from curvesmith.targets import runs_natively

_FIELD = ("fe_mul", "fe_sqr", "fe_inv")


@dataclass(frozen=True)
class Profile:
    function: str
    by_function: Mapping[str, int]  # the cycles in each one's own code, the most first
    mix: Mapping[str, int]  # how often each mnemonic ran, the most first
    caches: Mapping[str, CacheUse]  # "icache" and "dcache", where the target models them

    @property
    def cycles(self) -> int:
        return sum(self.by_function.values())

    @property
    def instructions(self) -> int:
        return sum(self.mix.values())

    @property
    def cpi(self) -> float:
        return self.cycles / self.instructions

    def to_json(self) -> dict[str, object]:
        return {
            "cycles": self.cycles,
            "instructions": self.instructions,
            "cpi": round(self.cpi, 4),
            "functions": dict(self.by_function),
            "mix": dict(self.mix),
            **{
                name: {"accesses": use.accesses, "misses": use.misses, "miss_rate": use.miss_rate}
                for name, use in self.caches.items()
            },
        }


def profile(kernel: Kernel, prefix: str, files: Mapping[str, str], function: str) -> Profile:
    """Profile `function`, such as "fe_mul", on the first input that `bench` gives it."""
    return profiles(kernel, prefix, files, [function])[0]


def profiles(
    kernel: Kernel, prefix: str, files: Mapping[str, str], functions: Sequence[str] = ()
) -> list[Profile]:
    """The default is `point_mul` and the protocols, or else the field's three costly operations."""
    if runs_natively(kernel.target):
        raise CurvesmithError(
            Diagnostic(
                f"target {kernel.target.name} runs natively, so there is no trace to profile",
                help="choose an AVR, ARM or RISC-V target, as in `--target cortex-m4`",
            )
        )
    with open_session(kernel, prefix, files, traced=True, caches=True) as session:
        default = [name for name in ("point_mul", *PROTOCOLS) if name in session.functions]
        return [_profile(session, function) for function in functions or default or _FIELD]


def _profile(session: Session, function: str) -> Profile:
    cases = [c for c in known_answers(session.kernel, session.functions) if c.function == function]
    if not cases:
        raise ValueError(f"`bench` does not time {function} in this kernel")
    trace = checked_call(session, cases[0]).trace
    assert trace and session.program.listing
    listing = session.program.listing()
    by_function: Counter[str] = Counter()
    mix: Counter[str] = Counter()
    for address, (runs, cycles) in trace.tallies.items():
        line = listing[address]
        # The harness's call instruction is counted with the function that it calls.
        by_function[line.function or f"{session.prefix}_{function}"] += cycles
        mix[line.mnemonic] += runs
    return Profile(function, dict(by_function.most_common()), dict(mix.most_common()), trace.caches)
