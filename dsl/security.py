"""What is weak about a curve that is valid."""

from collections.abc import Iterator

from curvesmith.algebra import counting, weierstrass
from curvesmith.errors import Diagnostic
from curvesmith.model import BinaryField, Curve, ExtensionField

_LEAST_MODERN_BITS = 112
_LEAST_LEGACY_BITS = 80
_EMBEDDING_DEGREES = range(1, 101)
_LARGEST_USUAL_COFACTOR = 4
# At 2 index calculus gains nothing, and its constant factor grows exponentially with the degree.
_INDEX_CALCULUS_DEGREES = range(3, 8)


def weaknesses(curve: Curve) -> list[Diagnostic]:
    """The security level first, then all that argues against the curve."""
    findings = (
        _security_level(curve),
        _standing(curve),
        _composite_degree(curve),
        *(_oef_findings(curve, curve.field) if isinstance(curve.field, ExtensionField) else ()),
        _small_embedding_degree(curve),
        _large_cofactor(curve),
        _uncertain_cofactor(curve),
    )
    return [finding for finding in findings if finding]


def _security_level(curve: Curve) -> Diagnostic:
    # Pollard's rho takes about √n steps.
    order_bits = curve.order.bit_length()
    bits = order_bits // 2
    message = f"`{curve.name}` has a {order_bits}-bit order, for at most {bits} bits of security"
    if bits >= _LEAST_MODERN_BITS:
        return Diagnostic(message)
    verdict = "for legacy use only" if bits >= _LEAST_LEGACY_BITS else "too weak to guard secrets"
    return Diagnostic(
        f"{message}: {verdict}",
        help=f"new designs need {_LEAST_MODERN_BITS} bits or more, as k233 and k283 have",
    )


def _standing(curve: Curve) -> Diagnostic:
    if isinstance(curve.field, ExtensionField):
        return Diagnostic(
            "NIST and SEC 2 have no curve over an OEF, and such curves have had less scrutiny",
            help="use them for study, or where a deployed system requires one",
        )
    return Diagnostic(
        "NIST SP 800-186 deprecates curves over binary fields",
        help="use them where a deployed system requires one",
    )


def _composite_degree(curve: Curve) -> Diagnostic | None:
    if counting.is_prime(curve.field.degree):
        return None
    return Diagnostic(
        f"the field's degree, {curve.field.degree}, is composite: "
        "Weil descent may make the curve weaker than its size suggests",
        help="choose a field of prime degree",
    )


def _oef_findings(curve: Curve, field: ExtensionField) -> Iterator[Diagnostic]:
    p, m = field.prime, field.degree
    if k := next((k for k in _INDEX_CALCULUS_DEGREES if m % k == 0), None):
        yield Diagnostic(
            f"the field has degree {k} over {_subfield(p, m // k)}: for large fields of this "
            "shape, index calculus (Gaudry, Diem) beats the generic attacks",
            help="what it gains at this size is not estimated here; "
            "a prime degree of 11 or more leaves it no small degree to work with",
        )
    if (degree := weierstrass.j_degree(curve)) < m:
        yield Diagnostic(
            f"the curve, or a twist of it, is defined over the subfield {_subfield(p, degree)}: "
            "the Frobenius map can speed up Pollard's rho",
            help="choose a and b at random from the whole field",
        )
    if curve.order == p:
        yield Diagnostic(
            "the order is the field's prime, as on an anomalous curve: "
            "discrete logarithms take polynomial time",
            help="choose another curve",
        )
    if curve.order * curve.cofactor % p == 1:
        yield Diagnostic(
            "the curve is supersingular, so its embedding degree is small",
            help="choose a curve whose number of points is not 1 modulo the prime",
        )


def _subfield(p: int, degree: int) -> str:
    return f"GF({p}^{degree})" if degree > 1 else f"GF({p})"


def _small_embedding_degree(curve: Curve) -> Diagnostic | None:
    p = 2 if isinstance(curve.field, BinaryField) else curve.field.prime
    m = curve.field.degree
    for k in _EMBEDDING_DEGREES:
        if pow(p, m * k, curve.order) == 1:
            return Diagnostic(
                f"the embedding degree is {k}: "
                f"a pairing moves the discrete logarithm into GF({p}^{m * k}), where it is easier",
                help=f"choose a curve whose embedding degree is above {_EMBEDDING_DEGREES[-1]}",
            )
    return None


def _large_cofactor(curve: Curve) -> Diagnostic | None:
    if curve.cofactor <= _LARGEST_USUAL_COFACTOR:
        return None
    return Diagnostic(
        f"the cofactor, {curve.cofactor}, is large: "
        "the field is bigger and slower than this level of security needs",
        help="choose a curve with cofactor "
        + ("2 or 4" if isinstance(curve.field, BinaryField) else "1"),
    )


def _uncertain_cofactor(curve: Curve) -> Diagnostic | None:
    if counting.certain_cofactor(curve) is not None:
        return None
    return Diagnostic(
        "the order is too small for the Hasse bound to pin down the cofactor, "
        "which was only tested on a few points",
        help="confirm the number of points with a point-counting program",
    )
