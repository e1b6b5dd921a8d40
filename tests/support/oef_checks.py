"""Holds a running OEF kernel to PARI's answers."""

import random
from collections import defaultdict

from tests.support import oef
from tests.support.checks import check_constant_time, check_refused
from tests.support.points import bad_scalars


def check_answers(session, answers):
    """Every field function, aliased in every way."""
    field, cycles = session.kernel.field, defaultdict(set)
    for case in answers:
        for function, operands, expected in (
            ("fe_from_bytes", [case.u], case.u),
            ("fe_to_bytes", [case.u], case.u),
            ("fe_add", [case.u, case.v], case.sum),
            ("fe_sub", [case.u, case.v], case.difference),
            ("fe_mul", [case.u, case.v], case.product),
            ("fe_sqr", [case.u], case.square),
            ("fe_inv", [case.u], case.inverse),
        ):
            inputs = [oef.encode(field, operand) for operand in operands]
            for alias in (None, *range(len(inputs))):
                result = session.call(function, *inputs, alias=alias)
                call = f"{function}({', '.join(data.hex() for data in inputs)}), {alias=}, {field}"
                wanted = oef.encode(field, expected).hex()
                assert (result.status, result.output.hex()) == (0, wanted), call
                cycles[function].add(result.cycles)
    if session.kernel.choices.timing != "variable":
        check_constant_time(session, cycles)


def operand_pairs(field, samples):
    """The edges of the range of each sum and carry, and then seeded random ones."""
    p, m, rng = field.prime, field.degree, random.Random(str(field))
    full, top, ones = field.size - 1, p ** (m - 1), field.element([1] * m)
    edges = (0, 1, p // 2, p // 2 + 1, p - 2, p - 1)

    def of_edges():
        return field.element(rng.choices(edges, k=m))

    pairs = [(full, full), (0, full), (full, 0), (1, p - 1), (top, top * (p - 1)), (ones, full)]
    pairs += [(p - 1, full), (p, full - 1)]
    pairs += [(of_edges(), of_edges()) for _ in range(samples)]
    return pairs + [(rng.randrange(full), rng.randrange(full)) for _ in range(samples)]


def bad_encodings(field, element):
    """The element, with one coefficient out of range. Some reduce or mask to the right one."""
    p, limit = field.prime, 256**field.coefficient_bytes
    coefficients = field.coefficients(element)
    for i in {0, field.degree // 2, field.degree - 1}:
        for wrong in {p, limit - 1, coefficients[i] + p, coefficients[i] | 1 << p.bit_length()}:
            if wrong < limit:
                yield oef.pack(field, [*coefficients[:i], wrong, *coefficients[i + 1 :]])


def check_field(session, samples=4):
    field = session.kernel.field
    check_answers(session, oef.answers(field, operand_pairs(field, samples)))
    for data in (*bad_encodings(field, 0), *bad_encodings(field, field.size - 1)):
        check_refused(session, "fe_from_bytes", data)


def check_multiples(session, multiples, point=None):
    """`multiples` has k·point by k. Without a point they are G's, and `public_key` is run too."""
    curve, cycles = session.kernel.curve, defaultdict(set)
    start = oef.encode_point(curve.field, point or (curve.gx, curve.gy))
    for k, multiple in multiples.items():
        scalar, product = k.to_bytes(curve.scalar_bytes), oef.encode_point(curve.field, multiple)
        calls = [("point_mul", [scalar, start], product), ("point_check", [product], b"")]
        calls += [] if point else [("public_key", [scalar], product)]
        for function, inputs, expected in calls:
            result = session.call(function, *inputs, alias=1 if inputs[1:] and k % 2 else None)
            call = f"{function}, {k=:#x}, {point=}, {curve}"
            assert (result.status, result.output.hex()) == (0, expected.hex()), call
            cycles[function].add(result.cycles)
    if session.kernel.choices.timing != "variable":
        check_constant_time(session, cycles)


def check_points(session, samples=4):
    """Edge and random scalars, on G and on another point; and all that must be refused."""
    curve = session.kernel.curve
    n, rng = curve.order, random.Random(curve.order)
    scalars = [1, 2, 3, n // 2, n // 2 + 1, n - 3, n - 2, n - 1]
    scalars = [k for k in scalars if 0 < k < n] + [rng.randrange(1, n) for _ in range(samples)]
    of_g = oef.multiples(curve, scalars)
    check_multiples(session, dict(zip(scalars, of_g, strict=True)))
    of_another = oef.multiples(curve, scalars, of_g[-1])
    check_multiples(session, dict(zip(scalars, of_another, strict=True)), of_g[-1])
    check_refusals(session)


def check_refusals(session):
    curve = session.kernel.curve
    field, g = curve.field, (curve.gx, curve.gy)
    for scalar in bad_scalars(curve):
        check_refused(session, "public_key", scalar)
        check_refused(session, "point_mul", scalar, oef.encode_point(field, g))

    x, y = (oef.encode(field, coordinate) for coordinate in g)
    # Only y and -y lie above x, so any other value is off the curve.
    minus_y = field.element(-c for c in field.coefficients(curve.gy))
    off = (curve.gx, min({0, 1, 2} - {curve.gy, minus_y}))
    outside = oef.outside_the_subgroup(curve) if curve.cofactor > 1 else []
    for point in (
        *(oef.encode_point(field, point) for point in (off, *outside)),
        *(b"\4" + wrong + y for wrong in bad_encodings(field, curve.gx)),
        *(b"\4" + x + wrong for wrong in bad_encodings(field, curve.gy)),
        *(bytes([tag]) + x + y for tag in (0, 2, 6, 0x84)),
        b"\4" + bytes(2 * len(x)),
    ):
        check_refused(session, "point_check", point)
        check_refused(session, "point_mul", (1).to_bytes(curve.scalar_bytes), point)
