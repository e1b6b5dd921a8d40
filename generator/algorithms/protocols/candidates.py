"""What the embeddings of both families of fields share: the counter, and the routines' frames."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log2

from curvesmith.generator.ir.routines import (
    Assign,
    Break,
    For,
    If,
    Local,
    Names,
    Parameter,
    Return,
    Routine,
    Statement,
)
from curvesmith.model import BinaryField, Curve

# How many candidates are tried, where one in so many works. It is part of the format.
_TRIES = {2: 48, 4: 104, 6: 160, 8: 216}
_BINARY_COUNTER_BITS = 7  # with the bit that sets the trace, the last byte of x

ATTEMPT = Parameter("uint8_t ", "attempt")
# `fails` is 0 or 1. Counting the failures before the first success needs no mask.
COUNT_FAILURE = (
    Assign("missing", "fails", operator="&="),
    Assign("attempt", "(uint8_t)(attempt + missing)"),
)


@dataclass(frozen=True)
class Candidates:
    curve: Curve
    stops_early: bool = False

    @property
    def tries(self) -> int:
        return _TRIES[self._odds]

    @property
    def failure_bits(self) -> int:
        """Were the candidates independent, all would fail with a chance of at most 2^-this."""
        return int(-self.tries * log2(1 - 1 / self._odds))

    @property
    def counter_bits(self) -> int:
        return _BINARY_COUNTER_BITS if self._is_binary else self.tries.bit_length()

    @property
    def message_bytes(self) -> int:
        bits = self.curve.field.size.bit_length() - 1 - self.counter_bits - self._is_binary
        return max(bits, 0) // 8

    def search(
        self,
        names: Names,
        method: str,
        elements: tuple[str, ...],
        turn: Sequence[Statement],
        *,
        batch: int = 1,
        start: Sequence[Statement] = (),
        locals: tuple[Local, ...] = (),
    ) -> Routine:
        """Each turn tries `batch` candidates, and runs `COUNT_FAILURE` after each."""
        leave = [If("missing == 0", [Break()], chance=0)] * self.stops_early
        body: list[Statement] = [
            Assign("missing", "1", "uint8_t"),
            Assign("attempt", "0", "uint8_t"),
            *start,
            For("turn", self.tries // batch, [*turn, *leave]),
            Return("attempt"),
        ]
        summary = (
            f"the first attempt whose x is that of a point of order n; {self.tries} if none is"
        )
        parameters = (names.input("base"),)
        return Routine(
            "embed_search", summary, parameters, body, elements, (), "uint8_t", method, locals
        )

    @property
    def _is_binary(self) -> bool:
        return isinstance(self.curve.field, BinaryField)

    @property
    def _odds(self) -> int:
        """Half of all x have points. In a binary field, the right trace makes up for that."""
        return self.curve.cofactor * (1 if self._is_binary else 2)


def base(names: Names, body: Sequence[Statement]) -> Routine:
    parameters = names.output("base"), names.bytes_in("message", "MESSAGE_BYTES")
    return Routine("embed_base", "base = what the candidates of a message share", parameters, body)


def candidate(names: Names, body: Sequence[Statement]) -> Routine:
    parameters = names.output("x"), names.input("base"), ATTEMPT
    return Routine("embed_candidate", "x = the candidate of this attempt", parameters, body)


def message(names: Names, body: Sequence[Statement]) -> Routine:
    parameters = names.bytes_out("message", "MESSAGE_BYTES"), names.output("x")
    summary = "takes the message out of x, which is left 0 unless it held more"
    return Routine("embed_message", summary, parameters, body)
