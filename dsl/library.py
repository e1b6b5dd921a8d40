"""The specs that are installed with the package."""

from dataclasses import dataclass
from importlib import resources
from pathlib import Path


@dataclass(frozen=True)
class Shipped:
    name: str
    other_names: tuple[str, ...]
    description: str
    kind: str = "curve"
    folder: str = "nist-binary"


# The degrees of the NIST fields, each with the SEC 2 suffix of its pseudo-random curve.
_NIST_DEGREES = {163: "r2", 233: "r1", 283: "r1", 409: "r1", 571: "r1"}

_NIST_CURVES = tuple(
    Shipped(
        f"{letter}{m}",
        (f"{letter.upper()}-{m}", f"sect{m}{suffix}"),
        f"NIST {family} curve over GF(2^{m})",
    )
    for m, random_suffix in _NIST_DEGREES.items()
    for letter, suffix, family in (("k", "k1", "Koblitz"), ("b", random_suffix, "pseudo-random"))
)

# By the bits in the field's size.
_OEFS = {160: "GF((2^16 - 165)^10)", 186: "GF((2^31 - 1)^6)", 134: "GF(239^17)"}

_CURVES = (
    *_NIST_CURVES,
    *(
        Shipped(f"oef{n}", (), f"curve over the OEF {oef}", folder="oef")
        for n, oef in _OEFS.items()
    ),
)
_FIELDS = (
    *(Shipped(f"f{m}", (), f"NIST field GF(2^{m})", "field") for m in _NIST_DEGREES),
    *(Shipped(f"f{n}", (), f"the OEF {oef}", "field", "oef") for n, oef in _OEFS.items()),
)


def shipped() -> tuple[Shipped, ...]:
    """The shipped curves."""
    return _CURVES


def shipped_names() -> list[str]:
    return [name for spec in _CURVES + _FIELDS for name in (spec.name, *spec.other_names)]


def find_shipped(name: str) -> Shipped | None:
    """The shipped curve or field that has this among its names, in any case."""
    for spec in _CURVES + _FIELDS:
        if name.lower() in map(str.lower, (spec.name, *spec.other_names)):
            return spec
    return None


def shipped_path(spec: Shipped) -> Path:
    folder = resources.files("curvesmith.specs") / spec.folder
    return Path(str(folder / f"{spec.name}.curve")).resolve()
