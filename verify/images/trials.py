"""The calls that each exported function is given, and what the reference answers."""

import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from curvesmith.model import Kernel
from curvesmith.verify import api
from curvesmith.verify.api import ANY_LENGTH, WRITTEN_LENGTH, Export
from curvesmith.verify.images.stand_ins import Elements
from curvesmith.verify.proofs.examples import Examples
from curvesmith.verify.proofs.powers import repeated_square
from curvesmith.verify.reference.protocols import Protocols
from curvesmith.verify.safety.claims import PUBLIC_BUFFERS, is_claimed

# The number of operands of each, with those that the others call first.
FIELD_OPERATIONS = {"fe_add": 2, "fe_sub": 2, "fe_mul": 2, "fe_sqr": 1, "fe_inv": 1}
# Each doubtful value of these would cost a multiplication, to try what other functions have tried.
_READ_LATE = {
    "elgamal_encrypt": "message_point",
    "elgamal_decrypt": "two_points",
    "ecdsa_verify": "digest",
    "ecdsa_sign": "digest",
}
_DIGESTS_TRIED = 64  # for one whose first candidate nonce is out of range


@dataclass(frozen=True)
class Trial:
    """Buffers are by name, as they lie in memory."""

    inputs: Mapping[str, bytes]
    outputs: Mapping[str, bytes]  # as expected
    fails: bool | None = False  # None where it returns nothing
    secrets: frozenset[str] = frozenset()
    same_as: Mapping[str, str] = field(default_factory=dict)  # inputs that share another's buffer
    with_length: str | None = None  # the input that its length follows
    written: tuple[str, int] | None = None  # the output that a `size_t *` follows, and its value
    passed: tuple[str, ...] = ()  # the buffers that are its arguments, if not all of them in turn
    scratch: str | None = None  # an input in which it may leave anything


class Trials:
    def __init__(self, kernel: Kernel, elements: Elements) -> None:
        self._kernel, self._elements = kernel, elements
        self._exports = {export.name: export for export in api.exports(kernel)}
        self.names = [*FIELD_OPERATIONS, "fe_from_bytes", "fe_to_bytes"] * ("field" in kernel.api)
        self.names += self._exports

    def of(self, name: str) -> Iterator[Trial]:
        if name in FIELD_OPERATIONS:
            return self._arithmetic(name)
        if name in api.FIELD:
            return self._conversions(name)
        export = self._exports[name]
        return self._protocol(export) if export.inputs else iter([Trial({}, {})])

    def sums(self) -> Iterator[Trial]:
        """For `fe_mul_add`. The result is each operand in turn, and then none."""
        field, values = self._elements.field, self._operands()
        for i in range(len(values)):
            a, b, c, d = operands = [values[i - back] for back in range(4)]
            result = {"r": self._stored(field.add(field.mul(a, b), field.mul(c, d)))}
            inputs = dict(zip("abcd", map(self._stored, operands), strict=True))
            same = dict.fromkeys("abcd"[i : i + 1], "r")
            yield Trial(inputs, result, None, self._secret(*inputs), same)

    def powers(self, count: int) -> Iterator[Trial]:
        """For `fe_sqr_N`. The result is the operand in every other one."""
        for i, a in enumerate(self._operands()):
            result = {"r": self._stored(repeated_square(self._elements.field, count, a))}
            same = {"a": "r"} if i % 2 else {}
            yield Trial({"a": self._stored(a)}, result, None, self._secret("a"), same)

    def _secret(self, *names: str) -> frozenset[str]:
        return frozenset(names if is_claimed(self._kernel) else ())

    def _stored(self, value: int) -> bytes:
        return value.to_bytes(self._elements.size, "little")

    def _operands(self) -> list[int]:
        field, generator = self._elements.field, random.Random(0)
        drawn = [generator.randrange(field.size) for _ in range(4)]
        return [field.element(number) for number in (*drawn, field.size - 1, field.size - 1, 1, 0)]

    def _arithmetic(self, name: str) -> Iterator[Trial]:
        names, values = "ab"[: FIELD_OPERATIONS[name]], self._operands()
        sharing = [{}, {"a": "r"}, {"b": "r"}, {"a": "r", "b": "r"}, {"b": "a"}]
        sharing = [same for same in sharing if same.keys() <= set(names)]
        # An inversion is long, and is made of the others.
        starts = (0, 1, len(values) - 1) if name == "fe_inv" else range(len(values))
        for i in starts:
            same = sharing[i] if i < len(sharing) else {}
            is_square = same.get("b") == same.get("a", "a")
            operands = [values[i], values[i if is_square else i - 1]][: len(names)]
            result = getattr(self._elements.field, name.removeprefix("fe_"))(*operands)
            inputs = dict(zip(names, map(self._stored, operands), strict=True))
            yield Trial(inputs, {"r": self._stored(result)}, None, self._secret(*names), same)

    def _conversions(self, name: str) -> Iterator[Trial]:
        field = self._elements.field
        if name == "fe_to_bytes":
            for a in self._operands():
                yield Trial(
                    {"a": self._stored(a)}, {"out": field.encode(a)}, None, self._secret("a")
                )
            return
        for data in (*map(field.encode, self._operands()), b"\xff" * field.element_bytes):
            value = field.decode(data)
            result = {"r": self._stored(value or 0)}
            yield Trial({"in": data}, result, value is None, self._secret("in"))

    @cached_property
    def _protocols(self) -> Protocols:
        assert self._kernel.curve
        return Protocols(self._kernel.curve)

    @cached_property
    def _examples(self) -> Examples:
        return Examples(self._protocols)

    def _protocol(self, export: Export) -> Iterator[Trial]:
        valid = self._examples.valid(export)
        inputs = dict(valid)
        if export.name == "point_extract":
            message = self._examples.valid(self._exports["point_embed"])["message"]
            inputs["point"] = self._protocols.point_embed(message) or valid["point"]
        if export.name == "ecdsa_sign":
            inputs["digest"] = self._with_a_retry(valid["k"], valid["digest"])
        yield self._answered(export, inputs)
        for edge in self._examples.edges(export):
            changed = next((name for name in edge if edge[name] != valid[name]), None)
            if changed == _READ_LATE.get(export.name):
                continue
            trial = self._answered(export, edge)
            # The one run above stands for all secrets, but a digest's length is public.
            if trial.fails or (changed == "digest" and export.name == "ecdsa_sign_with_nonce"):
                yield trial

    def _with_a_retry(self, k: bytes, digest: bytes) -> bytes:
        def is_retried(candidate: bytes) -> bool:
            first, second = map(int.from_bytes, islice(self._protocols.nonces(k, candidate), 2))
            return 0 < second < self._protocols.order <= first

        candidates = (bytes([i]) + digest[1:] for i in range(_DIGESTS_TRIED))
        return next(filter(is_retried, candidates), digest)

    def _answered(self, export: Export, inputs: Mapping[str, bytes]) -> Trial:
        answer = getattr(self._protocols, export.name)(*inputs.values())
        parts = answer if isinstance(answer, tuple) else [answer] * len(export.outputs)
        sizes, outputs, written = self._sizes, {}, None
        for (name, size), part in zip(export.outputs, parts, strict=True):
            outputs[name] = (part or b"").ljust(sizes[size], b"\0")
            written = (name, len(part or b"")) if size == WRITTEN_LENGTH else written
        public = PUBLIC_BUFFERS.get(export.name, inputs) if answer else inputs
        secrets = self._secret(*(name for name in inputs if name not in public))
        with_length = next((name for name, size in export.inputs if size == ANY_LENGTH), None)
        return Trial(inputs, outputs, not answer, secrets, {}, with_length, written)

    @cached_property
    def _sizes(self) -> dict[str, int]:
        return api.sizes(self._protocols.group.curve)
