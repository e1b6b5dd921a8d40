"""One kernel, generated, built and measured."""

from dataclasses import dataclass, replace

from curvesmith.errors import CurvesmithError, MissingToolError, ProofFailedError
from curvesmith.generator import Generated, generate
from curvesmith.measure import Measurement, bench
from curvesmith.model import Choices, Kernel

PREFIX = "ec"


@dataclass(frozen=True)
class Trial:
    kernel: Kernel  # with every choice made
    measurement: Measurement  # of the one function that is tuned
    modelled: int  # cycles

    @property
    def cycles(self) -> int:
        [spread] = self.measurement.cycles.values()
        return spread.mean

    @property
    def costs(self) -> tuple[int, int, int]:
        return self.cycles, self.measurement.flash, self.measurement.ram

    @property
    def algorithms(self) -> Choices:
        return replace(self.kernel.choices, max_flash=None, max_ram=None)


def measure(generated: Generated, function: str) -> Trial:
    measurement = bench(generated.kernel, PREFIX, generated.files, (function,))
    return Trial(generated.kernel, measurement, generated.cycles)


def attempt(kernel: Kernel, function: str, hopeless: float | None) -> Trial | None:
    """None if the choices conflict, do not fit, or have more than `hopeless` modelled cycles."""
    try:
        generated = generate(kernel, PREFIX)
        if hopeless is not None and generated.cycles > hopeless:
            return None
        return measure(generated, function)
    except (MissingToolError, ProofFailedError):
        raise
    except CurvesmithError:
        return None
