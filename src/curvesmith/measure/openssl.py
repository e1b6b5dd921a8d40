"""Times a kernel's protocols beside those of OpenSSL's libcrypto, in one process."""

import random
import subprocess
import tempfile
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from curvesmith.errors import CurvesmithError, Diagnostic, ProofFailedError
from curvesmith.measure import native, x86_64
from curvesmith.measure.program import HARNESS, BuildError, Workspace, host_compiler, missing, quote
from curvesmith.model import BinaryField, Curve, Kernel
from curvesmith.targets import runs_natively
from curvesmith.verify.reference import Group

ROUNDS = 50
METHOD = (
    f"Each time is the least of {ROUNDS} calls, taken in turns, and the answers agree. Ours decode",
    "and validate the point in every call. OpenSSL's are EVP_PKEY_derive, _sign and _verify alone:",
    "its keys were decoded, and the peer's point validated, before the clock started.",
)

_FUNCTIONS = ("ecdh", "ecdsa_sign", "ecdsa_verify")
_REFUSED, _DISAGREED = 10, 11  # exit codes of the race
_SEED = 233
_DIGEST_BYTES = 32


@dataclass(frozen=True)
class Race:
    ours: int
    openssl: int

    @property
    def ratio(self) -> float:
        """How many times as fast as OpenSSL ours is."""
        return self.openssl / self.ours


@dataclass(frozen=True)
class Comparison:
    version: str
    races: Mapping[str, Race]

    def to_json(self) -> dict[str, object]:
        """The member `against` of `bench --json`."""
        return {
            "library": "openssl",
            "version": self.version,
            "validation_timed": {"ours": True, "openssl": False},
            "functions": {
                name: {"ours": race.ours, "openssl": race.openssl, "ratio": round(race.ratio, 3)}
                for name, race in self.races.items()
            },
        }


def comparable_curve(kernel: Kernel) -> Curve:
    """Raises CurvesmithError if OpenSSL cannot do this kernel's work on the same CPU."""
    if not runs_natively(kernel.target):
        raise _refusal(
            f"target {kernel.target.name} does not run natively",
            "choose `--target x86-64` or `--target c`",
        )
    if not isinstance(kernel.field, BinaryField):
        raise _refusal("OpenSSL has no optimal extension fields", "choose a binary curve")
    if not kernel.curve:
        raise _refusal(f"{kernel.name} has no curve", "choose a binary curve, such as k233")
    if kernel.field.polynomial.bit_count() not in (3, 5):
        raise _refusal(
            "OpenSSL takes only fields whose polynomial has three or five terms",
            "choose a curve over such a field",
        )
    return kernel.curve


def compare(
    kernel: Kernel, prefix: str, files: Mapping[str, str], only: Collection[str] | None = None
) -> Comparison:
    """Raises ProofFailedError if the two disagree."""
    constants = _constants(comparable_curve(kernel))
    if kernel.target.isa:
        x86_64.require_host(kernel.target.extensions)
    with tempfile.TemporaryDirectory(prefix="curvesmith-") as folder:
        workspace = Workspace(Path(folder), kernel, prefix, files)
        exported = [name for name in _FUNCTIONS if name in workspace.header.functions]
        if not exported:
            raise _refusal("`api` has neither ecdh nor ecdsa", "add one, as in `--set api=ecdh`")
        raced = [name for name in exported if only is None or name in only]
        if not raced:
            raise _refusal("--only names nothing that it does", f"add one of {', '.join(exported)}")
        _build(workspace, constants, raced)
        done = subprocess.run(
            [Path(folder, "race")], capture_output=True, text=True, errors="replace"
        )
    if done.returncode == _REFUSED:
        raise _refusal("OpenSSL refuses this curve", "leave out --against", *quote(done.stderr))
    if done.returncode:
        what = "disagrees with" if done.returncode == _DISAGREED else "crashed beside"
        inputs = (f"{name}: {constants[name].hex()}" for name in ("key", "peer", "digest"))
        notes = (*quote(done.stderr), *inputs)
        raise ProofFailedError(Diagnostic(f"{kernel.name} {what} OpenSSL", notes=notes))
    version, *lines = done.stdout.splitlines()
    rows = map(str.split, lines)
    return Comparison(version, {name: Race(int(ours), int(theirs)) for name, ours, theirs in rows})


def _refusal(cause: str, way_out: str, *notes: str) -> CurvesmithError:
    message = f"cannot compare with OpenSSL: {cause}"
    return CurvesmithError(Diagnostic(message, help=way_out, notes=notes))


def _constants(curve: Curve) -> dict[str, bytes]:
    assert isinstance(curve.field, BinaryField)
    rng, group = random.Random(_SEED), Group(curve)
    key, peers_key = (rng.randrange(1, curve.order) for _ in range(2))
    numbers = {"polynomial": curve.field.polynomial, "a": curve.a, "b": curve.b}
    numbers |= {"order": curve.order, "cofactor": curve.cofactor}
    multiples = {"base": 1, "public_key": key, "peer": peers_key}
    return {
        **{name: n.to_bytes(n.bit_length() // 8 + 1) for name, n in numbers.items()},
        **{name: group.encode(group.multiply(k, group.generator)) for name, k in multiples.items()},
        "key": key.to_bytes(curve.scalar_bytes),
        "digest": rng.randbytes(_DIGEST_BYTES),
    }


def _build(workspace: Workspace, constants: Mapping[str, bytes], raced: Collection[str]) -> None:
    source = workspace.render(
        "openssl_race.c",
        constants=constants,
        raced=raced,
        rounds=ROUNDS,
        refused=_REFUSED,
        disagreed=_DISAGREED,
    )
    try:
        workspace.run(
            *(host_compiler(), "-O2", f"-DHAS_RDTSC={native.is_x86_64():d}", f"-I{HARNESS}"),
            *(source, *workspace.sources, *workspace.hook_sources, "-lcrypto", "-o", "race"),
        )
    except BuildError as error:
        if any("openssl/" in line or "-lcrypto" in line for line in error.diagnostics[0].notes):
            raise missing("libcrypto of OpenSSL 3", "libssl-dev") from error
        raise
