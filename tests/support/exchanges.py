"""What the tests of the protocols share."""

from curvesmith.measure.benchmark import checked_call
from curvesmith.measure.cases import known_answers
from tests.support import nist, openssl
from tests.support.kernels import FULL_API, sources
from tests.support.oef import SHIPPED

ENCODING, SCALAR, NOT_ON_CURVE, NOT_IN_SUBGROUP, SIGNATURE = range(1, 6)


def full_kernel(curve, target, *settings, prefix="ec"):
    """`curve` is a shipped name, or OpenSSL's name of a curve that is not shipped."""
    spec = curve if curve in (*nist.CURVES, *SHIPPED) else openssl.curve(curve)
    return sources(spec, target, FULL_API, *settings, prefix=prefix, proved=False)


def openssl_name(curve):
    return nist.CURVES.get(curve, curve)


def scalar(session, k):
    return k.to_bytes(session.kernel.curve.scalar_bytes)


def answer(session, function, *inputs):
    """The output of a call that must succeed."""
    result = session.call(function, *inputs)
    assert result.status == 0, f"{function}({', '.join(data.hex() for data in inputs)})"
    return result.output


def one_of_each(session):
    """A known answer for each function that `bench` times, by the function's name."""
    return {case.function: case for case in known_answers(session.kernel, session.functions)}


def check_each_function(session):
    assert session.program.warnings == ""
    for case in one_of_each(session).values():
        checked_call(session, case, runs=1)
